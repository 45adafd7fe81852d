"""`make demo` and `make test`, for a machine that has no make. Each does its own set-up, from the locked versions.

Usage: py scripts/run.py demo, or py scripts/run.py test [PYTEST ARGUMENTS]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALL = ("pip", "install", "--quiet", "--disable-pip-version-check")


def run(*module_and_arguments: str) -> None:
    if status := subprocess.run([PYTHON, "-m", *module_and_arguments], cwd=ROOT).returncode:
        sys.exit(status)


def set_up(stamp: str, requirements: str) -> None:
    """The stamps are those of the Makefile, so neither repeats the other's work."""
    done, sources = VENV / stamp, (ROOT / requirements, ROOT / "pyproject.toml")
    if done.exists() and all(source.stat().st_mtime <= done.stat().st_mtime for source in sources):
        return
    print(f"Installing {requirements} into {VENV}", flush=True)
    if not (VENV / ".runs").exists():
        venv.create(VENV, with_pip=True)
    run(*INSTALL, "-r", requirements)
    run(*INSTALL, "--no-deps", "--no-build-isolation", "--editable", ".")
    done.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before pip can refuse an older Python)
        sys.exit("ms4-es needs Python 3.11 or later; install one, and run this again")
    if arguments != ["demo"] and arguments[:1] != ["test"]:
        sys.exit(__doc__)
    set_up(".runs", "requirements.txt")
    if arguments == ["demo"]:
        run("ms4_es", "demo", "--ledger", "demo.ms4")
    else:
        set_up(".develops", "requirements-dev.txt")
        run("pytest", *(arguments[1:] or ["-n", "auto"]))


if __name__ == "__main__":
    main(sys.argv[1:])
