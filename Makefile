# Each target does its own set-up, from the locked versions. It needs Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test test-slow test-windows soak check bench docs lock

demo: .venv/.runs
	$(BIN)/ms4 demo --ledger demo.ms4

test: .venv/.develops
	$(BIN)/python -m pytest -n auto -m "not slow"

test-slow: .venv/.develops
	$(BIN)/python -m pytest -n auto -m slow

test-windows:
	PYTHON=$(PYTHON) tests/windows/under-wine

soak: .venv/.develops
	$(BIN)/python -m tests.simulation --sqlite 7500 --postgres 2500 $(SOAK)

check: .venv/.develops
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.develops
	$(BIN)/python -m compileall -q src projections
	$(BIN)/python -m bench $(BENCH)

docs: .venv/.develops
	$(BIN)/python scripts/reference.py

# Needs uv. The lock files hold for every platform, and for every Python from 3.11.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --extra build -o requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras -c requirements.txt -o requirements-dev.txt

.venv/.runs: requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) -r requirements.txt
	$(INSTALL) --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q src projections
	touch $@

.venv/.develops: .venv/.runs requirements-dev.txt
	$(INSTALL) -r requirements-dev.txt
	touch $@
