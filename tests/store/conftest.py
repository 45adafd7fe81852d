"""Every store test runs on SQLite, and on a PostgreSQL server of its own that listens on a private socket only."""

import pytest

from ms4_es import Ledger
from tests.servers import PASSWORD, postgres, sql

__all__ = ["PASSWORD", "sql"]


@pytest.fixture(scope="session")
def server():
    with postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, path, clock):
    if request.param == "sqlite":
        return str(path)
    running = request.getfixturevalue("server")
    url = running.url(running.new_database())
    Ledger.create(url, operator="setup", clock=lambda: clock().replace(year=2020))
    return url


@pytest.fixture
def ledger(location, clock):
    return Ledger(location, operator="clerk", clock=clock)


@pytest.fixture
def meddle(location):
    """Runs SQL as someone who has switched the log's triggers off."""

    def run(statement, *parameters):
        for table in ("stored_events", "attachments", "confidential"):
            if "://" in location:
                sql(location, f"DROP TRIGGER IF EXISTS {table}_append_only ON {table}")
            for change in ("update", "delete") if "://" not in location else ():
                sql(location, f"DROP TRIGGER IF EXISTS {table}_no_{change}")
        sql(location, statement, *parameters)

    return run
