"""The server's own backups and checkpoints, what a purge does to them, and SQL that is never stale."""

import shutil
import subprocess
import sys
import time
from hashlib import sha256
from pathlib import Path

import pytest

from ms4_es import Attachment, Damaged, Ledger, LedgerError
from ms4_es.integrity.rotation import Rotation
from ms4_es.operations.upkeep import Upkeep
from ms4_es.reports.drafts import Draft, waiting_drafts
from ms4_es.settings import Settings
from tests.servers import postgres, sql
from tests.support import ROOT, fact, opening, windsor_cited

NAME = "Maria Sample"
PURGE = {"reason": "A court's order", "approved_by": "director"}


def note(ledger):
    ledger.record({"type": "NoteAdded", "case": "X-1", "note": "A call"})


def holding(folder, text):
    return [path.name for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_a_backup_is_taken_when_the_last_is_a_day_old(ledger, clock):
    rotation = ledger.ask(Rotation)
    assert rotation.keep_up().entries == ledger.head()
    clock.advance(hours=23)
    assert rotation.keep_up() is None
    clock.advance(hours=1)
    assert Ledger(rotation.keep_up().path).verify() == ledger.verify()


def test_older_backups_are_thinned_to_weeks_and_months(ledger, clock):
    rotation = ledger.ask(Rotation)
    first = rotation.keep_up()
    for days in range(1, 500):
        day = first.at.date().fromordinal(first.at.toordinal() - days)
        first.path.with_name(f"{day}{first.path.name[10:]}").touch()
    (stranger := rotation.folder / "monday.ms4").touch()
    rotation.keep_up()
    assert [str(kept.at.date())[5:] for kept in rotation.backups()] == [
        *("12-01", "11-30", "11-29", "11-28", "11-27", "11-26", "11-25", "11-22", "11-15", "11-08"),
        *("10-31", "09-30", "08-31", "07-31", "06-30", "05-31", "04-30", "03-31", "02-28", "01-31"),
    ]
    assert stranger.exists()


def purge_reaches_backups(ledger, clock, tmp_path):
    complaint = ledger.record(opening("2026-03-05", type="ComplaintReceived", complainant=NAME)).entries[0]
    photo = ledger.attach("X-1", [Attachment("a.jpg", b"a made-up photograph")]).entries[0]
    rotation = ledger.ask(Rotation, tmp_path / "elsewhere")
    for _ in range(2):
        rotation.keep_up()
        clock.advance(days=1)
    assert len(holding(rotation.folder, NAME)) == 2
    ledger.purge(complaint, **PURGE)
    assert not holding(rotation.folder, NAME) and holding(rotation.folder, "a made-up photograph")
    ledger.purge(photo, **PURGE)
    assert not holding(rotation.folder, "a made-up photograph")
    [kept] = rotation.backups()
    assert Ledger(kept.path).verify() == ledger.verify()


def test_a_purge_replaces_the_backups(ledger, clock, tmp_path):
    purge_reaches_backups(ledger, clock, tmp_path)


def test_backups_on_postgres_are_purged_and_restored(clock, tmp_path):
    with postgres() as server:
        ledger = Ledger.create(server.url(server.new_database()), clock=clock)
        purge_reaches_backups(ledger, clock, tmp_path)
        again = Ledger.restore(
            ledger.ask(Rotation, tmp_path / "elsewhere").latest().path, server.url(server.new_database())
        )
        assert again.verify() == ledger.verify()


def test_a_purge_in_a_copy_of_the_ledger_leaves_the_real_backups(ledger, path, clock, tmp_path):
    complaint = ledger.record(opening("2026-03-05", type="ComplaintReceived", complainant=NAME)).entries[0]
    taken = (rotation := ledger.ask(Rotation)).keep_up()
    Ledger(shutil.copy(path, tmp_path / "copy.ms4"), clock=clock).purge(complaint, **PURGE)
    assert rotation.backups() == [taken]


def test_a_backup_with_entries_that_the_ledger_lost_is_never_deleted(ledger, path, clock, tmp_path):
    complaint = ledger.record(opening("2026-03-05", type="ComplaintReceived", complainant=NAME)).entries[0]
    ledger.backup(tmp_path / "earlier.ms4")
    note(ledger)
    fuller = ledger.ask(Rotation).keep_up()
    restored = Ledger.restore(tmp_path / "earlier.ms4", tmp_path / "restored.ms4")
    restored = Ledger(restored.label, operator="clerk", clock=clock)
    assert restored.ask(Rotation).keep_up().entries == fuller.entries - 1
    restored.purge(complaint, **PURGE)
    with pytest.raises(LedgerError, match="has entries that the ledger lacks"):
        restored.ask(Rotation).keep_up()
    assert fuller.path.exists()


def test_a_restore_on_a_new_machine_has_the_key_accounts_and_drafts(set_up, clock, tmp_path, monkeypatch):
    set_up.import_facts(windsor_cited())
    draft = Draft(sha256(b"%PDF").hexdigest(), "X-1", "demand", "director", "form-1", {}, clock())
    set_up.saved_work().save_draft(draft, b"%PDF")
    signed = set_up.checkpoint()
    clock.advance(days=1)
    older = (rotation := set_up.ask(Rotation)).latest()
    taken = rotation.keep_up(Path(signed.key_file))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "new machine"))
    restored = Ledger(Ledger.restore(taken.path, tmp_path / "restored.ms4").label, clock=clock)
    assert restored.checkpoint().verifier_key == signed.verifier_key
    assert restored.verify(checkpoint=signed.note, key=signed.verifier_key).entries == set_up.head()
    assert restored.ask(waiting_drafts) == [draft]
    assert [*restored.accounts().emails().values()] == ["director@example.org"]
    assert sql(restored.label, "SELECT case_id FROM ms4_v1_balances") == [("X-1",)]
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "third machine"))
    with pytest.raises(Damaged, match="never signs two histories"):
        Ledger.restore(older.path, tmp_path / "too old.ms4").checkpoint()


def test_a_backup_of_the_last_release_is_restored(tmp_path):
    old = shutil.copy(ROOT / "tests/format2/ledger.ms4", tmp_path / "old.ms4")
    assert Ledger.restore(old, tmp_path / "new.ms4").verify().root == Ledger(old).verify().root


def test_a_job_that_fails_is_known_everywhere_until_it_works(set_up, clock, tmp_path):
    (tmp_path / "in the way").touch()
    upkeep = set_up.ask(Upkeep, Settings(backups={"folder": tmp_path / "in the way"}), "http://127.0.0.1")
    upkeep.do_what_is_due()
    assert [failed.job for failed in upkeep.failures()] == ["backup"]
    assert any("not being backed up" in found.message for found in set_up.doctor().checks)
    assert upkeep.schedule.last.size == set_up.head()
    (tmp_path / "in the way").unlink()
    clock.advance(minutes=5)
    upkeep.do_what_is_due()
    assert upkeep.failures() == [] and set_up.doctor().ready


@pytest.mark.slow
def test_with_no_option_the_server_backs_up_and_signs(ledger, path):
    with subprocess.Popen([sys.executable, "-m", "ms4_es", "serve", "--port", "0", "--ledger", path]) as server:
        try:
            rotation, deadline = Ledger(path).ask(Rotation), time.monotonic() + 120
            while not rotation.backups() and server.poll() is None and time.monotonic() < deadline:
                time.sleep(0.1)
        finally:
            server.terminate()
    assert [backup.entries for backup in rotation.backups()] == [ledger.head()]
    assert (rotation.folder / "signing.key").exists() and [*path.parent.glob("*.checkpoints/*/latest.checkpoint")]


def test_every_kind_of_write_leaves_sql_current(ledger, path, tmp_path):
    def paid():
        assert sql(path, "SELECT DISTINCT entry FROM projection_positions WHERE entry > 0") == [(ledger.head(),)]
        return sql(path, "SELECT paid_cents FROM ms4_v1_balances")

    ledger.import_facts(windsor_cited())
    payment = ledger.record(fact("FinePaid", "2026-03-11", amount="100")).entries[0]
    assert paid() == [(10000,)]
    ledger.correct(payment, {"amount": "40"}, reason="A typing slip", approved_by="director")
    assert paid() == [(4000,)]
    ledger.close_books(town="windsor", through="2026-03-31", anyway="It is in the safe")
    ledger.accounts().add("director", "supervisor", "a made-up password")
    assert paid() == [(4000,)]


def test_a_purge_from_before_a_restore_does_not_fail_every_later_backup(ledger, clock, tmp_path):
    ledger.purge(ledger.record(opening("2026-03-05", type="ComplaintReceived", complainant=NAME)).entries[0], **PURGE)
    ledger.backup(tmp_path / "earlier.ms4")
    note(ledger)
    fuller = ledger.ask(Rotation).keep_up()
    restored = Ledger(Ledger.restore(tmp_path / "earlier.ms4", tmp_path / "restored.ms4").label, clock=clock)
    assert restored.ask(Rotation).keep_up().entries == fuller.entries - 1
    assert fuller.path.exists()


def test_a_writer_role_numbers_backs_up_and_purges(clock, tmp_path):
    with postgres() as server:
        Ledger.create(server.url(name := server.new_database()), clock=clock)
        server.grant_as_documented(name)
        writer = Ledger(server.url(name, "ms4_writer"), operator="clerk", clock=clock)
        assert writer.record(opening("2026-03-05", case=None, premises="Elsewhere")).number == "W-2026-001"
        purge_reaches_backups(writer, clock, tmp_path)
        assert {found.check for found in writer.doctor().checks if found.status == "ready"} >= {"ledger", "projections"}
