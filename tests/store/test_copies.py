import json
import random
import shutil
import subprocess
import sys

import pytest

from ms4_es import Attachment, Damaged, Ledger, LedgerError, NotFound, Unavailable
from tests.store.conftest import sql
from tests.support import ROOT, fact, opening, run_ms4, session_of, windsor_cited

pytestmark = pytest.mark.slow

AS_OF = "2026-06-30"


@pytest.fixture
def export(ledger, tmp_path):
    odd = 'X "2" \\ é\N{SNOWMAN}'
    ledger.import_facts(
        [*windsor_cited(), opening("2026-03-04", type="ComplaintReceived", case=odd, complainant="A neighbour", id=odd)]
    )
    ledger.attach("X-1", [Attachment("photo.jpg", b"made up")])
    ledger.record(fact("FinePaid", "2026-03-12", amount="100", note="one\u2028two\nthree"))
    (tmp_path / "out").mkdir()
    ledger.export(tmp_path / "out" / "log.jsonl")
    return tmp_path / "out" / "log.jsonl"


def secrets(ledger):
    with session_of(ledger).database.reading():
        return [each.value for each in session_of(ledger).blobs.secrets()]


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def test_a_restored_ledger_has_the_same_root_and_answers(ledger, export, tmp_path):
    restored = Ledger.restore(export, tmp_path / "restored.ms4")
    assert restored.verify() == ledger.verify()
    assert restored.explain("X-1", as_of=AS_OF) == ledger.explain("X-1", as_of=AS_OF)
    assert restored.report("timeline", as_of=AS_OF) == ledger.report("timeline", as_of=AS_OF)
    assert restored.attachment([*ledger.entries()][8]["fact"]["sha256"]) == b"made up"
    assert secrets(restored) == ["A neighbour"] and b"neighbour" not in export.read_bytes()


def test_a_backup_is_a_whole_ledger_and_replaces_nothing(ledger, export, tmp_path):
    assert ledger.backup(tmp_path / "copy.ms4") == ledger.verify()
    assert secrets(Ledger(tmp_path / "copy.ms4")) == ["A neighbour"]
    for overwrite in (ledger.backup, ledger.export, lambda target: Ledger.restore(export, target), Ledger.create):
        with pytest.raises(LedgerError, match="left as it is"):
            overwrite(tmp_path / "copy.ms4")


def test_names_are_in_a_third_file_and_a_restore_never_drops_them_unasked(ledger, export, tmp_path):
    assert [name for name, content in contents(export.parent).items() if b"neighbour" in content] == [
        "log.jsonl.confidential"
    ]
    restore = "restore", export, "--ledger", tmp_path / "restored.ms4"
    export.with_name("log.jsonl.confidential").write_bytes(b"")
    assert "belongs to another export" in run_ms4(*restore).err
    ledger.export(export, confidential=False)
    assert len(contents(export.parent)) == 2 and run_ms4("verify", export).code == 0
    ran = run_ms4(*restore)
    assert ran.code == 1 and "--without-confidential" in ran.err and not (tmp_path / "restored.ms4").exists()
    assert run_ms4(*restore, "--without-confidential").code == 0
    restored = Ledger(tmp_path / "restored.ms4")
    assert restored.verify() == ledger.verify() and secrets(restored) == []


def test_an_export_in_an_older_format_restores_with_its_names(tmp_path):
    assert secrets(Ledger.restore(ROOT / "tests" / "format2" / "ledger.jsonl", tmp_path / "restored.ms4"))


@pytest.mark.skipif(sys.platform == "win32", reason="on Windows a file has its folder's permissions")
def test_only_its_owner_can_read_a_new_ledger_backup_export_or_key(ledger, export):
    folder = export.parent
    Ledger.create(folder / "new.ms4")
    Ledger.restore(export, folder / "restored.ms4")
    ledger.backup(folder / "copy.ms4")
    ledger.checkpoint(key_file=folder / "town.key")
    modes = [file.stat().st_mode & 0o777 for file in folder.iterdir() if file.is_file()]
    assert modes == [0o600] * 7


def test_the_standard_library_recomputes_an_exports_root(ledger, export):
    printed = subprocess.run(
        [sys.executable, "-I", "-S", ROOT / "examples" / "root.py", export], capture_output=True, text=True
    ).stdout
    assert printed.split()[:2] == ["10", ledger.verify().root]
    assert [json.loads(line)["entry"] for line in export.read_text().splitlines()] == [*range(1, 11)]


def test_checks_work_on_an_export_and_a_read_only_copy_and_change_no_byte(ledger, export):
    folder = export.parent
    for name in ("plain.ms4", "locked.ms4"):
        ledger.backup(folder / name)
    (folder / "locked.ms4").chmod(0o444)
    before, expected = contents(folder), ledger.replay(as_of=AS_OF).to_dict()["money"]
    for source in (export, folder / "plain.ms4", folder / "locked.ms4"):
        assert run_ms4("replay", source, "--as-of", AS_OF, "--json").json["money"] == expected
        assert run_ms4("verify", source).code == 0
        assert run_ms4("audit", source, "--format", "csv").out.startswith("test,result")
        assert len(run_ms4("replay", source, "--case", "X-1", "--json").json) == 6
    locked = Ledger(folder / "locked.ms4")
    assert locked.report("balances", as_of=AS_OF) == ledger.report("balances", as_of=AS_OF)
    with pytest.raises(Unavailable, match="read-only"):
        locked.record(fact("FinePaid", "2026-03-12", amount="1"))
    assert contents(folder) == before


def test_an_export_without_its_companion_replays_but_does_not_restore_without_attachments(export, tmp_path):
    alone = shutil.copy(export, tmp_path / "alone.jsonl")
    with Ledger(alone) as ledger:
        assert not ledger.verify().attachments_checked and ledger.replay().entries == ledger.prove(entry=3).size == 10
        with pytest.raises(LedgerError, match="no companion"):
            ledger.backup(tmp_path / "copy.ms4")
    with pytest.raises(NotFound, match="companion"):
        Ledger.restore(alone, tmp_path / "restored.ms4")
    assert not (tmp_path / "restored.ms4").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines[:4], lines[4].replace(b"clerk", b"other"), *lines[5:]], "entry 5 was changed"),
        (lambda lines: [*lines[:9], lines[9].replace(b"100.00", b"900.00")], "entry 10 was changed"),
        (lambda lines: lines[:4] + lines[5:], "entry 5 was removed"),
        (lambda lines: lines[:9], "entry 10 was removed"),
        (lambda lines: [*lines[:4], lines[5], lines[4], *lines[6:]], "entry 5 was removed or moved"),
        (lambda lines: lines[:5] + lines[4:], "entry 6 was displaced"),
        (lambda lines: [line[:-1] + b"\r\n" for line in lines], "Windows text"),
    ],
)
def test_a_changed_export_names_its_first_damaged_entry(export, change, message):
    export.write_bytes(b"".join(change(export.read_bytes().splitlines(keepends=True))))
    with pytest.raises(Damaged, match=message):
        Ledger(export)


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_a_mangled_export_is_refused_clearly_and_leaves_no_ledger(ledger, export, tmp_path):
    chance, sound, root = random.Random(11), contents(export.parent), ledger.verify().root
    for _ in range(80):
        name, content = chance.choice(sorted(sound.items()))
        at = len(content) - 1 - chance.randrange(min(len(content), 3000))
        piece = chance.choice([b"", b"\n", b"\xff", b"\0", b'"', b"\\", b"[" * 5000, b"99999999999999999999"])
        (export.parent / name).write_bytes(content[:at] + piece + content[at + chance.choice([1, 1, 500]) :])
        try:
            assert Ledger.restore(export, tmp_path / "new.ms4").verify().root == root  # only a zip's slack may differ
            (tmp_path / "new.ms4").unlink()
        except LedgerError:
            assert not (tmp_path / "new.ms4").exists()
        (export.parent / name).write_bytes(content)


def test_a_newer_format_says_to_upgrade(export, location):
    sql(location, "UPDATE ledger_format SET format = 4")
    export.write_bytes(export.read_bytes().replace(b'{"format":3', b'{"format":4'))
    for source in (location, export):
        with pytest.raises(LedgerError, match=r"format 4.*upgrade"):
            Ledger(source)


def test_a_wrong_path_gets_a_clear_error_and_creates_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PERSISTENCE_MODULE", "eventsourcing.nonsense")
    (tmp_path / "notes.txt").write_text("These are notes, and no ledger at all. " * 50)
    (tmp_path / "empty").touch()
    sql(tmp_path / "other.db", "CREATE TABLE other (x)")
    before = contents(tmp_path)
    causes = {
        "ledgr.ms4": "no ledger at",
        "notes.txt": "not an ms4",
        "empty": "not an ms4",
        "other.db": "not an ms4",
        ".": "not a file",
    }
    for name, cause in causes.items():
        ran = run_ms4("report", "balances", "--ledger", tmp_path / name)
        assert ran.code == 1 and cause in ran.err
    assert contents(tmp_path) == before
    assert Ledger.create(tmp_path / "what? #1 100%.ms4").head() == 3
