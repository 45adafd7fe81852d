"""A purge destroys what an entry keeps beside the log, everywhere in the database, and changes nothing else."""

import os
import random
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from ms4_es import Attachment, Damaged, Ledger, NotFound, Refused, Unavailable
from ms4_es.access.commit import transaction
from ms4_es.documents.packet import dossier
from ms4_es.integrity.purge import purge
from ms4_es.store import sqlite, transfer
from tests.store.conftest import sql
from tests.store.test_postgres import roles  # noqa: F401
from tests.store.test_readers import long_read, on_sqlite
from tests.support import ROOT, fact, opening, run_ms4, session_of, windsor_cited

pytestmark = pytest.mark.slow

PHOTO = Attachment("bedroom.jpg", random.Random(1).randbytes(30_000), "Another household's window")
NAME = "A made-up neighbour"
COMPLAINT = opening("2026-03-04", type="ComplaintReceived", case="X-2", complainant=NAME)
GROUNDS = {"reason": "Ordered", "approved_by": "Town attorney"}


@pytest.fixture(autouse=True)
def _entries(ledger):
    """Entry 8 is the photograph, and 9 the complaint."""
    ledger.import_facts(windsor_cited())
    ledger.attach("X-1", [PHOTO], at="2026-03-11", id="photo")
    ledger.import_facts([COMPLAINT])


def traces(location, request):
    """Which of the two are anywhere in the database's files."""
    if "://" in location:
        sql(location, "CHECKPOINT")
        ((oid,),) = sql(location, "SELECT oid FROM pg_database WHERE datname = current_database()")
        files = (request.getfixturevalue("server").folder / "data" / "base" / str(oid)).iterdir()
    else:
        files = Path(location).parent.glob("ledger.ms4*")
    stored = b"".join(each.read_bytes() for each in files)
    pieces = [PHOTO.content[at : at + 24] for at in range(0, 30_000, 1500)]
    return any(each in stored for each in pieces), NAME.encode() in stored


def test_nothing_is_left_in_the_files_and_no_answer_or_root_moves(ledger, location, request, caplog):
    if "://" in location:
        sql(location, "ALTER TABLE confidential ALTER value SET STATISTICS -1")
        sql(location, "INSERT INTO confidential VALUES ('a', 'a', 'a'), ('b', 'b', 'b'); ANALYZE confidential")
    before = ledger.statement("X-1", known_at=9), ledger.replay(known_at=9).root
    assert traces(location, request) == (True, True)
    assert ledger.purge("photo/1", **GROUNDS).entry == 10 and traces(location, request) == (False, True)
    assert ledger.purge(9, **GROUNDS).kind == "confidential" and traces(location, request) == (False, False)
    assert (ledger.statement("X-1", known_at=9), ledger.replay(known_at=9).root) == before
    assert "traces" not in caplog.text


def test_a_purged_ledger_verifies_and_is_copied_and_repeats_bring_nothing_back(ledger, location, tmp_path):
    for entry in (8, 9):
        ledger.purge(entry, **GROUNDS)
    assert ledger.attach("X-1", [PHOTO], at="2026-03-11", id="photo").duplicates == 1
    assert ledger.import_facts([COMPLAINT]).duplicates == 1 and ledger.purge(8, **GROUNDS).duplicate
    assert sql(location, "SELECT 1 FROM attachments UNION SELECT 2 FROM confidential") == []
    sound = ledger.verify()
    assert ledger.backup(tmp_path / "copy.ms4") == ledger.export(tmp_path / "log.jsonl") == sound
    assert zipfile.ZipFile(tmp_path / "log.jsonl.companion.zip").namelist() == ["leaves", "confidential.sha256"]
    assert Ledger.restore(tmp_path / "log.jsonl", tmp_path / "new.ms4").verify() == sound


@on_sqlite
def test_a_file_that_another_case_holds_stays_for_that_one_alone(ledger, ms4, meddle):
    ledger.attach("X-2", [PHOTO])
    digest = next(ledger.entries(after=7))["fact"]["sha256"]
    ran = ms4("purge", 8, "--reason", "Wrong case", "--approved-by", "Town attorney")
    assert "still holds the same for entry 10" in ran.out and "other backups" in " ".join(ran.out.split())
    assert "was purged by entry 11" in ms4("evidence", 8, "--out", "a.jpg").err
    assert ms4("evidence", 10, "--out", "b.jpg").code == 0 and ledger.attachment(digest) == PHOTO.content
    shown = ms4("show", "X-1", "--known-at", 8).out
    assert "purged by entry 11" in shown and "window" not in shown and "bedroom" not in shown
    assert ledger.purge(10, **GROUNDS).still_held_by == ()
    with pytest.raises(NotFound, match="purged by entry 12"):
        ledger.attachment(digest)
    assert ledger.attach("X-2", [PHOTO]).recorded == 1 and ledger.attachment(digest) == PHOTO.content
    meddle("DELETE FROM attachments")
    with pytest.raises(Damaged, match="entry 13 has an attachment"):
        ledger.verify()


@on_sqlite
def test_a_name_is_purged_from_the_entry_that_a_correction_voided_too(ledger, location):
    replacement = ledger.correct(9, {"at": "2026-03-03"}, reason="Wrong day", approved_by="Director").entries[0]
    elsewhere = ledger.record(COMPLAINT | {"case": "X-3"}).head
    done = ledger.purge(replacement, **GROUNDS)
    assert (done.purged, done.still_held_by) == ((replacement, 9), (elsewhere,))
    assert sql(location, "SELECT COUNT(*) FROM confidential") == [(1,)] and ledger.verify()


@on_sqlite
def test_what_is_refused_destroys_nothing(ledger, location):
    for entry, grounds, error in [
        (4, GROUNDS, "holds no attachment"),
        (99, GROUNDS, "no entry"),
        (8, GROUNDS | {"reason": " "}, "reason"),
        (8, GROUNDS | {"approved_by": "CLERK"}, "second person"),
    ]:
        with pytest.raises((Refused, NotFound), match=error):
            ledger.purge(entry, **grounds)
    with pytest.raises(ZeroDivisionError), transaction(session_of(ledger)) as tx:
        purge(tx, 8, **GROUNDS).entry / 0
    assert ledger.verify().entries == 9
    with pytest.raises(Refused, match="can't be undone"):
        ledger.record(fact("EntryVoided", "2026-12-01", None, entry=ledger.purge(8, **GROUNDS).entry, **GROUNDS))
    (test,) = [each for each in ledger.audit().tests if each.name == "purges"]
    assert test.result == "failed"


@on_sqlite
def test_a_reader_that_keeps_the_old_pages_is_named(ledger, location, request, monkeypatch):
    monkeypatch.setattr(sqlite, "_SCRUB_TRIES", 3)
    command = "purge", 8, "--reason", "Ordered", "--approved-by", "Town attorney", "--ledger", location
    with long_read(location) as job:
        assert "traces may remain" in run_ms4(*command).err
        job.execute("COMMIT")  # it keeps its connection, and so the -wal file
        assert run_ms4(*command).err == ""
        assert traces(location, request) == (False, True)


@on_sqlite
def test_a_ledger_of_release_1_can_be_purged(tmp_path):
    old = Ledger(shutil.copy(ROOT / "tests" / "format1" / "ledger.ms4", tmp_path / "old.ms4"), operator="clerk")
    old.purge(next(each["entry"] for each in old.entries() if each["type"] == "EvidenceAttached"), **GROUNDS)
    assert old.verify()


@on_sqlite
def test_a_writers_role_purges_and_scrubs_and_a_reporters_cannot(roles, caplog):  # noqa: F811
    writer = Ledger(roles[0], operator="clerk")
    writer.import_facts([COMPLAINT])
    with pytest.raises(Unavailable):
        Ledger(roles[1], operator="reporter").purge(4, **GROUNDS)
    assert writer.purge(4, **GROUNDS).entry == writer.verify().entries == 5 and "may remain" not in caplog.text
    assert sql(roles[0], "SELECT COUNT(*) FROM confidential") == [(0,)]


@on_sqlite
def test_no_temporary_copy_leaves_the_ledgers_folder(ledger, location, tmp_path):
    ledger.attach("X-1", [Attachment("large.jpg", random.Random(2).randbytes(8_000_000))])
    (elsewhere := tmp_path / "elsewhere").mkdir()
    os.utime(elsewhere, (0, 0))  # a file that is created and deleted there would change this
    command = [sys.executable, "-m", "ms4_es", "purge", "8", "--reason", "Ordered", "--approved-by", "Town attorney"]
    subprocess.run([*command, "--ledger", location], env=os.environ | {"SQLITE_TMPDIR": str(elsewhere)}, check=True)
    assert elsewhere.stat().st_mtime == 0


def test_a_purge_during_a_packet_or_an_export_is_no_damage(ledger, location, tmp_path, monkeypatch):
    def purge_after(module, name, entry):
        check = getattr(module, name)

        def check_then_purge(*arguments, **options):
            monkeypatch.setattr(module, name, check)
            result = check(*arguments, **options)
            Ledger(location, operator="clerk").purge(entry, **GROUNDS)
            return result

        monkeypatch.setattr(module, name, check_then_purge)

    purge_after(dossier, "checked_tree", 8)
    ran = run_ms4("packet", "X-1", "--out", tmp_path / "packet.zip", "--ledger", location)
    assert ran.code == 0, ran.err
    assert run_ms4("verify", tmp_path / "packet.zip").code == 0
    purge_after(transfer, "check_log", ledger.attach("X-2", [Attachment("other.jpg", b"made up")]).head)
    assert ledger.export(tmp_path / "log.jsonl") == Ledger(tmp_path / "log.jsonl").verify() == ledger.verify()
