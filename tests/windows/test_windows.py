import ctypes
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ms4_es import Ledger
from tests.support import windsor_cited

PAY = ("record", "FinePaid", "X-1", "--at", "2026-03-12", "--amount", "25")


def typed(*arguments):
    """A process of its own, since arguments are expanded only when they come from the system."""
    ran = subprocess.run([sys.executable, "-m", "ms4_es", *arguments], capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@pytest.fixture(autouse=True)
def _a_case(ledger):
    ledger.import_facts(windsor_cited())


def test_arguments_are_stored_as_typed(ms4, ledger):
    said = {"volume": "~50 gallons", "cause": "%PATH% or $PATH", "note": "*.ms4", "by": "Nguyễn 王"}
    options = [each for name, value in said.items() for each in (f"--{name}", value)]
    typed("record", "DischargeObserved", "X-1", "--at", "2026-03-12", "--violation", "new", *options)
    assert said.items() <= next(ledger.entries(after=7))["fact"].items()
    assert "Nguyễn 王" in typed("show", "X-1")


def test_a_folders_read_only_attribute_does_not_stop_a_write(ms4, path):
    folder = Path(os.environ.get("MS4_TEST_MARKED_FOLDER", path.parent))
    folder.chmod(stat.S_IREAD)  # as on Documents
    if not folder.stat().st_file_attributes & stat.FILE_ATTRIBUTE_READONLY:
        pytest.skip("Wine can give a folder that attribute only for root")
    marked = shutil.copy(path, folder / "marked.ms4")
    assert (ms4(*PAY, "--ledger", marked).code, Ledger(marked).head()) == (0, 8)


def test_a_files_read_only_attribute_stops_a_write_and_no_read(ms4, path):
    path.chmod(stat.S_IREAD)
    try:
        assert "read-only" in ms4(*PAY).err and ms4("show", "X-1").code == 0
    finally:
        path.chmod(stat.S_IWRITE)


@pytest.mark.skipif("MS4_TEST_SHARE" not in os.environ, reason=r"set MS4_TEST_SHARE to a \\server\share of your own")
def test_a_backup_goes_to_a_share_and_a_live_ledger_there_is_not_written(ms4, monkeypatch):
    monkeypatch.setattr(os.path, "realpath", lambda path, **_: str(Path(path).absolute()))  # Wine's finds a drive
    with tempfile.TemporaryDirectory(dir=os.environ["MS4_TEST_SHARE"]) as folder:
        copy = Path(folder, "monday #1.ms4")
        assert copy.resolve().drive.startswith("\\\\")
        for ran in (ms4("backup", "--out", copy), ms4("verify", copy)):
            assert (ran.code, "network share" in ran.err) == (0, False), ran.err
        paid = ms4(*PAY, "--ledger", copy)
        assert paid.code == 1 and "network share" in paid.err


def permissions(path):
    descriptor, size, text = ctypes.create_string_buffer(4096), ctypes.c_ulong(), ctypes.c_wchar_p()
    system, access_list = ctypes.windll.advapi32, 4
    assert system.GetFileSecurityW(str(path), access_list, descriptor, len(descriptor), ctypes.byref(size))
    to_text = system.ConvertSecurityDescriptorToStringSecurityDescriptorW
    assert to_text(descriptor, 1, access_list, ctypes.byref(text), None)
    return text.value.partition("(")[2]


def test_a_new_file_has_the_permissions_that_its_folder_gives(ms4):
    """Only Windows itself can fail this. Wine keeps no access lists."""
    Path("plain").touch()
    ms4("init", "--ledger", "new.ms4")
    ms4("backup", "--out", "copy.ms4")
    ms4("report", "balances", "--out", "balances.xlsx")
    assert {permissions(name) for name in ("new.ms4", "copy.ms4", "balances.xlsx")} == {permissions("plain")}


def test_a_zone_that_only_windows_would_find_is_not_adopted(ms4, ledger):
    pack = ledger.rules()[0].pack.replace('"windsor"', '"exampleton"').replace("America/New_York", "america/new_york")
    Path("pack.toml").write_text(pack, "utf-8")
    ran = ms4("rules", "adopt", "pack.toml")
    assert (ran.code, ledger.head()) == (1, 7) and "America/New_York" in ran.err


def test_a_workbook_that_is_open_is_said_to_be(ms4):
    report = ("report", "balances", "--out", "balances.xlsx")
    assert ms4(*report).code == 0
    with Path("balances.xlsx").open("rb") as workbook:
        ran = ms4(*report)
        assert workbook.read(2) == b"PK"
    assert ran.code == 1 and "balances.xlsx is open in another program" in ran.err and ".ms4-" not in ran.err
    assert ms4(*report).code == 0 and not [*Path().glob(".ms4-*")]


def test_commands_at_once_each_store_their_payment(ms4, path):
    commands = [(*PAY, "--id", f"payment-{number}") for number in range(4)] + [("backup", "--out", "copy.ms4")]
    with ThreadPoolExecutor(len(commands)) as pool:
        assert all(pool.map(lambda arguments: typed(*arguments), commands))
    assert (Ledger(path).statement("X-1").money.paid, Ledger(path).verify().entries) == (100, 11)
