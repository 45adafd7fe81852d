"""The parts that an office really runs, each started on loopback."""

import pytest

from tests import servers


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as running:
        yield running


@pytest.fixture(scope="session")
def pooled(postgres):
    """Makes an empty database, and gives its URL through PgBouncer. All its clients share two connections."""
    with servers.pgbouncer(postgres, connections=2) as port:
        yield lambda: f"postgresql://postgres:{servers.PASSWORD}@127.0.0.1:{port}/{postgres.new_database()}"
