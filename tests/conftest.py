import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from ms4_es import Ledger
from tests.support import Clock, run_ms4

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the processors, since many tests wait for a disk, a server or a browser."""
    return min(8, (os.cpu_count() or 1) + 1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever starts a browser, a web server or PostgreSQL is slow, with no need to mark it."""
    for item in items:
        if {"browser", "server"} & {*item.fixturenames} or "postgres" in item.nodeid.lower():
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path):
    for name in ("MS4_LEDGER", "MS4_OPERATOR", "MS4_KEY_FILE", "MS4_SETTINGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MS4_TRACEBACK", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def blank(tmp_path_factory):
    """A new ledger's file, to copy."""
    path = tmp_path_factory.mktemp("blank") / "ledger.ms4"
    Ledger.create(path, operator="setup", clock=lambda: Clock()().replace(year=2020)).project()
    return path


@pytest.fixture
def path(blank, tmp_path):
    return shutil.copy(blank, tmp_path / "ledger.ms4")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ledger(path, clock):
    """An empty ledger with both towns' rules. Its first case entry is number 4."""
    return Ledger(path, operator="clerk", clock=clock)


@pytest.fixture
def ms4(path, monkeypatch):
    """The command line, on the same file as `ledger`, and on the machine's own clock."""
    monkeypatch.setenv("MS4_LEDGER", str(path))
    monkeypatch.chdir(path.parent)
    return run_ms4
