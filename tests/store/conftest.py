"""Every store test runs on SQLite, and on a PostgreSQL server of its own that listens on a private socket only."""

import itertools
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

from ms4_es import Ledger

PASSWORD = "made-up-secret"


class Server:
    def __init__(self, programs, folder):
        self.programs, self.folder, self.names = programs, folder, itertools.count()
        self.user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None  # it won't run as root
        if self.user:
            shutil.chown(folder, self.user)
        self.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        settings = f"listen_addresses = ''\nunix_socket_directories = '{folder}'\n"
        with (folder / "data" / "postgresql.conf").open("a") as file:
            file.write(settings)
        (folder / "data" / "pg_hba.conf").write_text("local all postgres trust\nlocal all all password\n")
        self.control("start")

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def control(self, action, *options):
        self.run("pg_ctl", "-w", "-l", self.folder / "log", *options, action)

    def url(self, database, role="postgres", password=PASSWORD):
        return f"postgresql://{role}:{password}@/{database}?host={quote(str(self.folder))}"

    def new_database(self):
        name = f"ledger_{next(self.names)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name}")
        return name


def sql(location, statement, *parameters):
    """Plain SQL, as a reporting job or a meddler would send it."""
    if "://" in str(location):
        with psycopg.connect(location, autocommit=True) as connection:
            cursor = connection.execute(statement.replace("?", "%s"), parameters or None)
            return cursor.fetchall() if cursor.description else []
    with closing(sqlite3.connect(location, isolation_level=None)) as connection:
        return connection.execute(statement, parameters).fetchall()


@pytest.fixture(scope="session")
def server():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    if not found[0]:
        message = "PostgreSQL is not installed, so its tests were not run"
        pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)
    with tempfile.TemporaryDirectory(prefix="ms4-pg-") as folder:
        running = Server(Path(found[0]).resolve().parent, Path(folder))
        yield running
        running.control("stop", "-m", "immediate")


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
