import sqlite3

import psycopg
import pytest

from ms4_es import Attachment, Damaged
from ms4_es.store.merkle import leaf_hash
from ms4_es.store.verifying import checking
from tests.store.conftest import sql
from tests.support import fact, opening, run_ms4, session_of, windsor_cited

AT = "WHERE notification_id ="


@pytest.fixture(params=[3, 1000], ids=["in parts", "in one pass"], autouse=True)
def _parts(request, monkeypatch):
    monkeypatch.setattr(checking, "PART", request.param)


@pytest.fixture
def lines(ledger, location):
    """Entries 4 to 7 are a case, 8 a payment, 9 a complaint and 10 its photograph."""
    ledger.import_facts(windsor_cited())
    ledger.record(fact("FinePaid", "2026-03-12", amount="100"))
    complaint = opening("2026-03-04", type="ComplaintReceived", case="X-2", complainant="A neighbour")
    ledger.record(complaint, attachments=[Attachment("photo.jpg", b"made up")])
    return dict(sql(location, "SELECT notification_id, state FROM stored_events"))


def broken(ledger, message):
    for check in (ledger.verify, ledger.replay, ledger.audit, ledger.checkpoint):
        with pytest.raises(Damaged, match=message):
            check()


@pytest.mark.parametrize("table", ["stored_events", "attachments", "confidential"])
def test_the_database_refuses_to_update_or_delete(lines, location, table):
    column = {"stored_events": "topic", "attachments": "sha256", "confidential": "value"}[table]
    for statement in (f"UPDATE {table} SET {column} = 'x'", f"DELETE FROM {table}"):
        with pytest.raises((sqlite3.Error, psycopg.Error), match="append-only"):
            sql(location, statement)


def test_a_changed_entry_is_named_even_with_its_hash_recomputed(ledger, lines, meddle, location):
    forged = lines[8].replace(b"100.00", b"900.00")
    meddle(f"UPDATE stored_events SET state = ? {AT} 8", forged)
    broken(ledger, "entry 8 was changed")
    meddle(f"UPDATE stored_events SET leaf = ? {AT} 8", leaf_hash(forged))
    broken(ledger, "entry 8 was changed")
    ran = run_ms4("verify", "--ledger", location)
    assert (ran.code, ran.out) == (1, "") and "entry 8" in ran.err


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ([f"DELETE FROM stored_events {AT} 6"], "entry 6 was removed"),
        ([f"DELETE FROM stored_events {AT} 10"], "entry 10 was removed"),
        ([f"UPDATE stored_events SET originator_id = 'case:hidden' {AT} 8"], "entry 8 was changed"),
        ([f"UPDATE stored_events SET topic = 'RefundIssued.1' {AT} 8"], "entry 8 was changed"),
        (
            [f"UPDATE stored_events SET notification_id = {new} {AT} {old}" for old, new in ((5, 99), (6, 5), (99, 6))],
            "entry 5 was removed or moved",
        ),
        (
            [f"INSERT INTO stored_events SELECT 'x', 9, topic, state, 11, 'copy', leaf FROM stored_events {AT} 8"],
            "entry 11 was displaced",
        ),
        (
            ["UPDATE attachments SET content = (SELECT leaf FROM stored_events LIMIT 1)"],
            "entry 10 has an attachment, photo.jpg, that was changed",
        ),
        (["DELETE FROM attachments"], "entry 10 has an attachment"),
        (["UPDATE confidential SET salt = 'text'"], "entry 9 has a confidential value"),
        (["UPDATE confidential SET value = 'Someone else'"], "entry 9 has a confidential value"),
    ],
)
def test_the_first_damaged_entry_is_named(ledger, lines, meddle, statements, message):
    for statement in statements:
        meddle(statement)
    broken(ledger, message)


def test_a_skipped_version_is_found_in_a_rewritten_log(ledger, lines, meddle):
    """Entry 7 starts a part, so only the join with the earlier parts can tell."""
    meddle("DELETE FROM stored_events WHERE notification_id > 7")
    forged = lines[7].replace(b'"version":4', b'"version":5')
    meddle(f"UPDATE stored_events SET state = ?, leaf = ?, originator_version = 5 {AT} 7", forged, leaf_hash(forged))
    broken(ledger, "entry 7 was changed: it is version 5")


def test_a_case_with_a_missing_entry_is_never_stated(ledger, lines, meddle):
    meddle(f"DELETE FROM stored_events {AT} 6")
    with pytest.raises(Damaged, match="missing"):
        ledger.statement("X-1")


def test_only_a_checkpoint_catches_a_truncated_or_rewritten_ledger(ledger, lines, meddle):
    signed = ledger.checkpoint()
    meddle("DELETE FROM stored_events WHERE notification_id > 7")
    with pytest.raises(Damaged, match="trigger stored_events_"):
        ledger.verify()
    ledger.project()  # which puts the triggers back, as a careful meddler would
    assert ledger.verify().entries == 7
    with pytest.raises(Damaged, match="truncated: entries 8 to 10"):
        ledger.verify(checkpoint=signed.note, key=signed.verifier_key)
    ledger.import_facts([fact("FinePaid", "2026-03-12", amount=amount) for amount in "1234"])
    assert ledger.verify().entries == 11
    with pytest.raises(Damaged, match="rewritten"):
        ledger.verify(checkpoint=signed.note, key=signed.verifier_key)


def test_replay_finds_a_changed_projection_but_not_lag(ledger, lines, location):
    session_of(ledger).database.after_append = None  # as for a role that may not store projections
    ledger.record(fact("NoteAdded", "2026-03-20", "X-2", note="Called"))
    assert (ledger.replay().compared, ledger.replay().mismatches) == (1, ())
    sql(location, "UPDATE projection_postings SET cents = 1 WHERE kind = 'payment'")
    assert [(each.case, each.table) for each in ledger.replay().mismatches] == [("X-1", "postings")]
    assert run_ms4("replay", "--ledger", location).code == 1
    ledger.project(rebuild=True)
    assert (ledger.replay().compared, ledger.replay().mismatches) == (2, ())


def test_replay_finds_a_projection_changed_for_a_past_date(ledger, lines, location):
    ledger.project()
    sql(location, "UPDATE projection_postings SET since = since - 86400000 WHERE kind = 'daily' AND case_id = 'X-1'")
    assert [(each.case, each.table) for each in ledger.replay().mismatches] == [("X-1", "postings")]
    assert ledger.audit().tests[0].result == "failed"
