"""A new ledger for each epoch, copied from one that has an account and a case."""

import io
import re
import shutil
import sys
import tempfile
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from unittest.mock import patch

from ms4_es import Ledger
from tests import servers
from tests.simulation.jobs import SHARED_CASE
from tests.support import run_ms4, windsor_cited

# Commits are lost in a crash unless the ledger asks for better. The rest makes a restart quick.
POSTGRES_SETTINGS = (
    "synchronous_commit = off\nshared_buffers = 8MB\nmax_connections = 30\nautovacuum = off\njit = off\n"
)


def short_packs():
    """The built-in packs with calendars of a few years, so that a ledger's table of days is quick to copy."""
    with tempfile.TemporaryDirectory() as folder:
        packs = [each.pack for each in Ledger.create(Path(folder, "ledger.ms4")).rules()]
    packs = [re.sub(r"(?m)^effective = \S+", "effective = 2023-12-01", each) for each in packs]
    return [re.sub(r"(?m)^through = \d+", f"through = {date.today().year + 2}", each) for each in packs]


def furnish(location):
    """Returns the last entry, and a supervisor's token."""
    ledger = Ledger.create(location, packs=short_packs(), operator="setup")
    ledger.import_facts(windsor_cited(SHARED_CASE))
    with patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a made-up password\n"))):
        added = run_ms4("user", "add", "job", "--role", "supervisor", "--ledger", location)
    token = run_ms4("user", "token", "job", "--never-expires", "--ledger", location)
    assert (added.code, token.code) == (0, 0), added.err + token.err
    return ledger.project(), token.out.strip()


class SQLite:
    server = None

    def __init__(self, disk):
        self.original = str(disk / "original.ms4")
        self.start, self.token = furnish(self.original)

    @contextmanager
    def ledger(self, folder):
        yield str(shutil.copy(self.original, folder / "ledger.ms4"))

    def recover(self):
        """The next command does."""


class Postgres:
    def __init__(self, server):
        self.server, self.original = server, server.new_database()
        self.start, self.token = furnish(server.url(self.original))

    @contextmanager
    def ledger(self, _):
        name = self.server.new_database(f"TEMPLATE {self.original} STRATEGY FILE_COPY")
        yield self.server.url(name)
        servers.sql(self.server.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")

    def restart(self, mode):
        self.server.control("restart", "-m", mode)

    def recover(self):
        """A full disk can crash the server. One more crash leaves only what was durable."""
        self.restart("immediate")


@contextmanager
def opened(name, disk):
    if name == "sqlite":
        yield SQLite(disk)
        return
    with servers.postgres(POSTGRES_SETTINGS, disk) as server:
        yield Postgres(server)
