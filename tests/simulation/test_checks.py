"""Each of the simulation's checks fails on the harm that it looks for."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from ms4_es import Ledger
from tests.servers import sql
from tests.simulation import checks, desks, stores
from tests.simulation.jobs import DONE, FAILED, REFUSED, SHARED_CASE, Agenda, Backup, History, Question, Write
from tests.support import fact, windsor_cited

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "ledger.ms4"
    ledger = Ledger.create(path, packs=stores.short_packs())
    ledger.import_facts(windsor_cited(SHARED_CASE))
    ledger.project()
    return path


@pytest.fixture
def office(original, tmp_path):
    """After a quiet day: a payment, a backup, an import and a question. `stale` is the ledger before them."""
    path, stale = (shutil.copy(original, tmp_path / name) for name in ("ledger.ms4", "stale.ms4"))
    ledger = Ledger(path)
    history = History(ledger.head())
    agenda = Agenda(1, history)
    history.writes += (agenda.payment("payment"), agenda.batch("batch"))
    for write in history.writes:
        agenda.settle(write, DONE, [*desks.write(ledger, write).entries])
        if not history.backups:
            history.backups.append(Backup(str(tmp_path / "backup.ms4"), agenda.head, done=True))
            ledger.backup(history.backups[0].path)
    question = Question("statement", SHARED_CASE, "2026-03-31", ledger.project())
    history.answers.append(replace(question, answer=desks.ask(ledger, question)[1]))
    payment, batch = history.writes
    return SimpleNamespace(path=path, stale=stale, ledger=ledger, history=history, payment=payment, batch=batch)


def lose_a_payment(office):
    office.path = office.stale


def store_another_amount(office):
    office.path = office.stale
    Ledger(office.stale).record(office.payment.facts[0] | {"amount": "9999"})
    office.history.writes.remove(office.batch)


def double_a_payment(office):
    office.ledger.record(office.payment.facts[0] | {"id": "another"}, anyway="twice")


def store_half_an_import(office):
    office.path, office.batch.attempts = office.stale, [FAILED]
    Ledger(office.stale).import_facts(office.batch.facts[:-1])


def store_an_import_in_two_parts(office):
    store_half_an_import(office)
    Ledger(office.stale).import_facts(office.batch.facts)


def lose_a_file(office):
    attach = Write("attach", "scan", [fact("EvidenceAttached", "2026-03-12", note="scan")], content=b"made up")
    desks.write(office.ledger, attach)
    office.history.writes.append(replace(attach, content=b"what was sent"))


def store_what_was_refused(office):
    office.payment.attempts = [REFUSED]


def break_an_index(office):
    """The log is whole, and its index of ids is that of the ledger before the day's writes."""
    index = "SELECT rootpage FROM sqlite_master WHERE tbl_name = 'stored_events' AND type = 'index'"
    with closing(sqlite3.connect(office.path)) as live, closing(sqlite3.connect(office.stale)) as stale:
        page, size = live.execute(index).fetchone()[0], live.execute("PRAGMA page_size").fetchone()[0]
        content, old, span = bytearray(live.serialize()), stale.serialize(), slice((page - 1) * size, page * size)
    content[span] = old[span]
    office.path = office.path.with_name("broken.ms4")
    office.path.write_bytes(content)


def lose_a_backup(office):
    Path(office.history.backups[0].path).unlink()


def back_up_too_little(office):
    office.history.backups[0].path = str(office.stale)


def alter_a_projection(office):
    sql(office.path, "UPDATE projection_postings SET cents = cents + 1 WHERE account = 'paid'")


def rewrite_history(office):
    """As many entries as before, and a sound log, with another amount in it."""
    store_another_amount(office)
    Ledger(office.stale).import_facts(office.batch.facts)


def lose_a_residents_report(office):
    Agenda(1, office.history).sending().receipt = "1234-5678-9012"


def lose_a_residents_photo(office):
    desks.send(office.ledger, Agenda(1, office.history).sending())
    sql(office.path, "DELETE FROM submission_photos")


def skip_a_number(office):
    receipt = {"type": "ReceiptTaken", "town": "windsor", "at": "2026-03-12", "payer": "P", "tender": "cash"}
    office.ledger.record(receipt | {"amount": "5", "receipt": "WR-2026-002"})


def raise_a_false_alarm(office):
    office.history.errors.append("the server said: damaged")


def test_a_quiet_day_passes_every_check(office):
    assert checks.failures(office.path, office.history) == {}


def test_a_purge_moves_no_answer_but_its_files_name(office):
    scan = Write("attach", "scan", [fact("EvidenceAttached", "2026-03-12", note="scan")], content=b"made up")
    [entry] = desks.write(office.ledger, scan).entries
    question = Question("report", "timeline", "2026-03-31", entry)
    answer = desks.ask(office.ledger, question)[1]
    office.ledger.purge(entry, reason="A test", approved_by="Another")
    assert desks.ask(office.ledger, question)[1] != answer
    for asked, moved in ((answer, 0), (answer.replace("Fine paid", "Fine waived"), 1)):
        office.history.answers[:] = [replace(question, answer=asked)]
        assert len([*checks.no_answer_moved(checks.Aftermath(office.path, office.history))]) == moved


HARMS = [
    (lose_a_payment, checks.acknowledged_writes_are_there, "is lost"),
    (store_another_amount, checks.acknowledged_writes_are_there, "payment was for"),
    (double_a_payment, checks.nothing_is_doubled, "2 times"),
    (store_half_an_import, checks.nothing_is_half_there, "in 1 transactions"),
    (store_an_import_in_two_parts, checks.nothing_is_half_there, "in 2 transactions"),
    (lose_a_file, checks.nothing_is_half_there, "the file of scan is lost"),
    (store_what_was_refused, checks.nothing_else_is_there, "refused or never sent"),
    (lose_a_residents_report, checks.reports_from_the_public_are_there_once, "is stored as []"),
    (lose_a_residents_photo, checks.reports_from_the_public_are_there_once, "with 0 photos"),
    (skip_a_number, checks.given_numbers_have_no_gap_or_double, "runs [2]"),
    (break_an_index, checks.the_file_is_sound, "SQLite finds"),
    (lose_a_backup, checks.backups_are_whole, "is missing"),
    (back_up_too_little, checks.backups_are_whole, "had been acknowledged"),
    (store_another_amount, checks.backups_are_whole, "that the ledger has not"),
    (alter_a_projection, checks.reports_equal_a_replay, "replay"),
    (rewrite_history, checks.no_answer_moved, "has moved"),
    (raise_a_false_alarm, checks.the_office_carries_on, "damaged"),
]


@pytest.mark.parametrize(("harm", "check", "words"), HARMS, ids=[each[0].__name__ for each in HARMS])
def test_a_check_names_its_harm(office, harm, check, words):
    harm(office)
    assert words in next(check(checks.Aftermath(office.path, office.history)))


def test_every_check_is_shown_to_fail():
    assert {check for _, check, _ in HARMS} == set(checks.CHECKS)
