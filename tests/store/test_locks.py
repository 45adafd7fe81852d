"""Nothing opens and closes a live ledger behind SQLite's back, which would drop the process's locks on it."""

import ast
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

import ms4_es
from ms4_es import Ledger, LedgerError
from ms4_es.files import open_file
from tests.support import run_ms4, session_of, windsor_cited

pytestmark = pytest.mark.slow

SOURCE = Path(ms4_es.__file__).parent
OPENS = {"open", "FileIO", "read_bytes", "read_text", "write_bytes", "write_text", "copyfile", "copy2"}
# A draft from `new_file`, a file of the package or of a temporary folder, a member of an open zip, or no file at all.
OUR_OWN = re.compile(
    r"draft|__file__|__package__|BUILT_IN|\bfolder\b|self\._path\(|file\.content|\bzip\b|archive|Image\.|browser|opener"
)
EXCUSE = "# never a ledger"


def raw_opens(text):
    lines = text.splitlines()
    for node in ast.walk(ast.parse(text)):
        if not isinstance(node, ast.Call):
            continue
        method = isinstance(node.func, ast.Attribute) and node.func.attr in OPENS
        if method or (isinstance(node.func, ast.Name) and node.func.id == "open"):
            written = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            if not OUR_OWN.search(written) and EXCUSE not in written:
                yield node.lineno


def test_the_scan_sees_each_way_to_open_a_file():
    ways = ["open(p)", "p.open('rb')", "p.read_text()", "os.open(p, 0)", "shutil.copyfile(p, q)"]
    assert sorted(raw_opens("\n".join([*ways, "open_file(p)", f"p.open()  {EXCUSE}"]))) == [1, 2, 3, 4, 5]


def test_no_source_opens_a_path_that_a_user_could_have_named():
    """Use `files.open_file` or `files.first_bytes`. Where it truly can't be a ledger, say so with the comment."""
    sources = [each for each in SOURCE.rglob("*.py") if each != SOURCE / "files.py"]
    assert [f"{each}:{line}" for each in sources for line in raw_opens(each.read_text(encoding="utf-8"))] == []


def can_be_locked(path):
    """By another process."""
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    return subprocess.run([sys.executable, "-S", "-c", script, path], capture_output=True).returncode == 0


@pytest.fixture
def aliases(tmp_path):
    path = tmp_path / "ledger.ms4"
    Ledger.create(path)
    (tmp_path / "soft.csv").symlink_to(path)
    os.link(path, tmp_path / "hard.json")
    return [path, tmp_path / "soft.csv", tmp_path / "hard.json"]


def test_a_write_keeps_its_lock_whatever_is_done_with_the_ledgers_names(aliases, tmp_path):
    path, _, hard = aliases
    other = Ledger.create(tmp_path / "other.ms4")
    hard.unlink()  # so that the write is in WAL mode
    with session_of(Ledger(path)).database.writing():
        os.link(path, hard)
        os.link(f"{path}-shm", tmp_path / "index.csv")
        for alias in [*aliases, *tmp_path.glob("ledger.ms4-*"), tmp_path / "index.csv"]:
            with suppress(LedgerError):
                Ledger(alias)
            with open_file(alias) as file:
                file.read(100)
            with suppress(LedgerError):
                Ledger.restore(alias, tmp_path / f"from {alias.name}.ms4")
            for act in (other.export, other.backup):
                with pytest.raises(LedgerError):
                    act(alias)
        assert not can_be_locked(path)
    assert can_be_locked(path)


def test_a_programs_own_connection_keeps_its_lock(aliases):
    with closing(sqlite3.connect(aliases[0], isolation_level=None)) as own:
        own.execute("BEGIN IMMEDIATE")
        Ledger(aliases[0]).verify()
        assert not can_be_locked(aliases[0])


def test_a_database_is_read_whole_through_one_descriptor(aliases):
    for alias in aliases:
        with open_file(alias) as file:
            assert file.read() == aliases[0].read_bytes()
    before = len([*Path("/dev/fd").iterdir()])
    for _ in range(20):
        with open_file(aliases[0]), suppress(LedgerError):
            Ledger(aliases[0])
    assert len([*Path("/dev/fd").iterdir()]) <= before


@pytest.mark.parametrize("ending", ["-journal", "-wal", "-shm"])
def test_nothing_is_written_under_a_side_files_name(aliases, ending):
    with pytest.raises(LedgerError, match="SQLite keeps the name"):
        Ledger(aliases[0]).export(f"{aliases[0]}{ending}")


NAMING_A_FILE = """
    attach X-1 FILE; import FILE; import facts.csv --map FILE; rules check FILE; rules adopt FILE; verify FILE
    verify --checkpoint FILE --key k; checkpoint --out FILE; checkpoint --out c --key-file FILE; restore FILE --ledger n
    report cases --format csv --out FILE; export --out FILE; backup --out FILE; template --out FILE; replay FILE
    evidence 8 --out FILE; init --pack FILE --ledger n
"""


def test_no_command_opens_the_ledger_itself_even_through_a_library(aliases, tmp_path, monkeypatch):
    """Python's audit hook sees every file that Python opens. A hook can't be removed, so it is switched off."""
    monkeypatch.chdir(tmp_path)
    Ledger(aliases[0]).import_facts(windsor_cited())
    Path("facts.csv").write_text("a,b\n1,2\n")
    Path("soft.xlsx").symlink_to(aliases[0])
    watched, openers = {aliases[0].stat().st_ino}, set()

    def watch(event, arguments):
        if watched and event == "open" and isinstance(arguments[0], str | Path):
            with suppress(OSError):
                if Path(arguments[0]).stat().st_ino in watched:
                    openers.add(Path(sys._getframe(1).f_code.co_filename))

    monkeypatch.setattr("ms4_es.files._left_open", {})
    sys.addaudithook(watch)
    try:
        for command in re.split("[;\n]", NAMING_A_FILE.strip()):
            assert run_ms4(*command.replace("FILE", "soft.xlsx").split()).code in (0, 1), command
    finally:
        watched.clear()
    assert openers == {SOURCE / "files.py"} and Ledger(aliases[0]).verify()
