"""A wrong clock is named, and the way back keeps what was known at any time a prefix of the log."""

import json
from datetime import timedelta

import pytest

from ms4_es import Damaged, Ledger, Refused, Unlawful
from ms4_es.domain.zone import zone_named
from ms4_es.law.ordinance.pack_file import built_in_packs
from ms4_es.store.merkle import leaf_hash
from tests.store.conftest import sql
from tests.store.test_readers import on_sqlite
from tests.support import NOW, fact, windsor_cited

GROUNDS = {"reason": "The year was wrong", "approved_by": "Director"}
PAYMENT = fact("FinePaid", "2026-03-12", amount="1")


@pytest.fixture
def leapt(ledger, clock, caplog):
    """Entry 8 was recorded a year ahead, and it is now a day after entry 7."""
    ledger.import_facts(windsor_cited())
    clock.advance(days=365)
    ledger.record(fact("NoteAdded", clock().isoformat(), note="Called"), anyway="The year is right")
    clock.now = NOW + timedelta(days=1)
    return ledger


def known(ledger, days):
    return ledger.report("cases", known_at=NOW + timedelta(days=days)).known_at


def clock_test(ledger):
    return next(each for each in ledger.audit().tests if each.name == "clock")


@on_sqlite
def test_a_clock_behind_the_log_is_named_by_each_write_by_verify_and_by_audit(leapt, caplog):
    for act in (lambda: leapt.record(PAYMENT), lambda: leapt.import_facts([PAYMENT | {"amount": "2"}]), leapt.verify):
        caplog.clear()
        act()
        assert [("behind the ledger" in each and "clock from entry 8" in each) for each in caplog.messages] == [True]
    assert "entries 8 to 10" in clock_test(leapt).faults[0].message


@on_sqlite
def test_clocks_that_differ_a_little_are_no_matter(ledger, clock, caplog):
    ledger.import_facts(windsor_cited())
    clock.advance(minutes=-5)
    ledger.record(PAYMENT)
    assert ledger.verify() and clock_test(ledger).result == "passed" and not caplog.text
    with pytest.raises(Refused, match="nothing to correct"):
        ledger.correct_clock(4, **GROUNDS)


@on_sqlite
def test_the_way_back(leapt, clock, caplog, tmp_path):
    leapt.record(PAYMENT)
    before = [leapt.statement("X-1", as_of="2026-06-30", known_at=each) for each in (7, 8, 9)]
    clock.advance(days=1)
    with pytest.raises(Refused, match="entries 8 to 9"):
        leapt.correct_clock(4, **GROUNDS)
    done = leapt.correct_clock(8, **GROUNDS)
    assert (done.entry, done.still_to_come) == (10, (8,))
    caplog.clear(), clock.advance(days=1)
    leapt.record(PAYMENT | {"amount": "2"})
    assert [known(leapt, days) for days in (0, 1.5, 2, 2.5, 3, 400)] == [7, 7, 10, 10, 11, 11]
    assert [leapt.statement("X-1", as_of="2026-06-30", known_at=each) for each in (7, 8, 9)] == before
    assert leapt.verify() == leapt.export(tmp_path / "log.jsonl") and not caplog.text
    assert known(Ledger.restore(tmp_path / "log.jsonl", tmp_path / "new.ms4"), 2) == 10
    assert [each.entries for each in clock_test(leapt).faults] == [(8, 10)]


@on_sqlite
def test_only_a_correction_may_go_back_in_time(leapt, location, meddle):
    leapt.record(PAYMENT)
    ((line,),) = sql(location, "SELECT state FROM stored_events WHERE notification_id = 9")
    forged = line.replace(json.loads(line)["recorded_at"].encode(), b"2026-12-02T17:00:00.000000Z")
    meddle("UPDATE stored_events SET state = ?, leaf = ? WHERE notification_id = 9", forged, leaf_hash(forged))
    with pytest.raises(Damaged, match="before the last entry's"):
        leapt.verify()


@pytest.mark.parametrize("location", ["postgres"], indirect=True)
def test_the_databases_own_clock_catches_a_leap(ledger, location, clock):
    ((now,),) = sql(location, "SELECT now()")
    clock.now = now + timedelta(days=2)
    closure = fact("OfficeClosed", "2020-01-06", None, town="windsor", date="2026-03-12")
    with pytest.raises(Unlawful, match="ahead of the database's"):
        ledger.record(closure)
    ledger.record(closure, anyway="The day is right")
    clock.now = now - timedelta(days=2)
    with pytest.raises(Refused, match="behind the database's"):
        ledger.correct_clock(4, **GROUNDS)
    clock.now = now
    assert ledger.correct_clock(4, **GROUNDS).entry == ledger.verify().entries == 5


@on_sqlite
def test_a_miscapitalised_zone_is_refused_but_a_stored_one_opens(ledger):
    with pytest.raises(Refused, match="write it as America/New_York"):
        ledger.adopt(built_in_packs()[0].replace("America/New_York", "america/new_york"))
    assert zone_named("america/new_york").name == "America/New_York"
