"""Real servers for tests. Each has a folder of its own, and listens on a private socket or on loopback only."""

import itertools
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

from tests.support import ROOT

PASSWORD = "made-up-secret"
_ACCOUNT = "postgres" if os.name == "posix" and os.geteuid() == 0 else None  # the databases won't run as root


def program(name, *folders):
    """Where a program is. Without it the test skips, or in CI fails."""
    if found := shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"], "/usr/sbin"])):
        return Path(found)
    message = f"{name} is not installed, so its tests were not run"
    return pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)


def sql(location, statement, *parameters):
    """Plain SQL, as a reporting job or a meddler would send it."""
    if "://" in str(location):
        with psycopg.connect(location, autocommit=True) as connection:
            cursor = connection.execute(statement.replace("?", "%s"), parameters or None)
            return cursor.fetchall() if cursor.description else []
    with closing(sqlite3.connect(location, isolation_level=None)) as connection:
        return connection.execute(statement, parameters).fetchall()


def postgres_programs():
    return program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)).resolve().parent


class Postgres:
    def __init__(self, folder, settings, primary=None):
        self.programs, self.folder, self.names = postgres_programs(), folder, itertools.count()
        self.user = _ACCOUNT
        if primary:
            self.run("pg_basebackup", "-h", primary.folder, "-U", "postgres", "-R", "-c", "fast", "--no-sync")
        else:
            self.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        with (folder / "data" / "postgresql.conf").open("a") as file:
            file.write(f"listen_addresses = ''\nunix_socket_directories = '{folder}'\n{settings}")
        access = "local all,replication postgres trust\nlocal all all password\n"
        (folder / "data" / "pg_hba.conf").write_text(access)

    def run(self, name, *arguments):
        command = [self.programs / name, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def control(self, action, *options):
        self.run("pg_ctl", "-w", "-l", self.folder / "log", *options, action)

    def url(self, database, role="postgres", password=PASSWORD):
        return f"postgresql://{role}:{password}@/{database}?host={quote(str(self.folder))}"

    def new_database(self, options=""):
        name = f"ledger_{next(self.names)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return name

    def grant_as_documented(self, database):
        """Gives the writer and the reporter the sample's grants."""
        url = self.url(database)
        for role in ("ms4_writer", "ms4_reporter"):
            if not sql(url, "SELECT 1 FROM pg_roles WHERE rolname = ?", role):
                sql(url, f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
        sql(url, (ROOT / "examples/grants.sql").read_text("utf-8"))


@contextmanager
def _folder(parent=None):
    with tempfile.TemporaryDirectory(prefix="ms4-pg-", dir=parent) as folder:
        if _ACCOUNT:
            shutil.chown(folder, _ACCOUNT)
        yield Path(folder)


@contextmanager
def postgres(settings="", parent=None, primary=None):
    with _folder(parent) as folder:
        server = Postgres(folder, settings, primary)
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop", "-m", "immediate")


def standby(primary):
    """A hot standby that tells the primary what its readers still need."""
    return postgres("hot_standby_feedback = on\nwal_receiver_status_interval = 1\n", primary=primary)


@contextmanager
def reserved_port():
    """A loopback port that stays ours while servers start and stop on it. The socket is bound, and never listens."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@contextmanager
def listening(command, port, **options):
    """Runs a server for as long as the block lasts, which begins once it accepts connections."""
    with subprocess.Popen([*map(str, command)], **options) as process:
        try:
            while not _accepts(port):
                assert process.poll() is None, f"{command[0]} stopped before it listened"
                time.sleep(0.02)
            yield process
        finally:
            process.terminate()


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def pgbouncer(server, connections, settings=""):
    """In transaction mode, with that many connections to each database. Yields the port."""
    with _folder() as folder, reserved_port() as port:
        (folder / "users").write_text(f'"postgres" "{PASSWORD}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={server.folder}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = plain\nauth_file = {folder / 'users'}\n"
            f"pool_mode = transaction\ndefault_pool_size = {connections}\n{settings}"
        )
        with listening([program("pgbouncer"), "--quiet", folder / "pgbouncer.ini"], port, user=_ACCOUNT):
            yield port
