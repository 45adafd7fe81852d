"""A ledger holds its zones' rules, so a new `tzdata` moves no date until the town adopts its pack again."""

from datetime import UTC, date, datetime, timedelta

import pytest

from ms4_es import Ledger
from ms4_es.domain import zone
from tests.support import fact, session_of, windsor_cited

# Made up: the clocks go forward in March 2026, and never go back.
SUMMER_FOR_GOOD = {"1969-12-31T19:00:00-05:00": "EST", "2026-03-08T03:00:00-04:00": "EDT"}


@pytest.mark.parametrize("name", ["America/New_York", "America/Vancouver", "Australia/Lord_Howe", "Asia/Kabul", "UTC"])
def test_written_out_offsets_agree_with_tzdata(name):
    offsets, installed = zone.write_out_offsets(name), zone.zone_named(name)
    stored = zone.adopted_zone(name, [(date(2020, 1, 1), offsets), (date(2026, 7, 1), offsets)])
    for written in offsets:
        for step in (-3_600_000, -1000, 0, 1_800_000, 3_600_000, 40 * zone.DAY):
            at = max(0, zone.instant_of(datetime.fromisoformat(written)) + step)
            ours, theirs = stored.local(at), installed.local(at)
            assert (ours.isoformat(), ours.tzname(), ours.fold) == (theirs.isoformat(), theirs.tzname(), theirs.fold)
            assert stored.start_of(ours.toordinal()) == installed.start_of(ours.toordinal())


@pytest.mark.slow
def test_new_rules_come_only_by_adopting_again_and_hold_from_that_date(ledger, location, clock, monkeypatch):
    def offset_on(day, known_at=None):
        session = session_of(Ledger(location, clock=clock))
        town = session.town("windsor", known_at or session.log.head())
        return datetime.fromisoformat(day).replace(tzinfo=UTC).astimezone(town.zone.info).utcoffset()

    ledger.import_facts(windsor_cited())
    ledger.project()
    pack, before = ledger.rules()[0].pack, ledger.head()
    monkeypatch.setattr(zone, "zone_named", lambda name: zone.adopted_zone(name, [(date.min, SUMMER_FOR_GOOD)]))
    monkeypatch.setattr("ms4_es.recording.adoption.write_out_offsets", lambda _: SUMMER_FOR_GOOD)
    assert offset_on("2026-11-20") == timedelta(hours=-5)
    ledger.adopt(pack, effective="2026-11-15")
    assert [offset_on("2026-11-10"), offset_on("2026-11-20")] == [timedelta(hours=-5), timedelta(hours=-4)]
    assert offset_on("2026-11-20", before) == timedelta(hours=-5)
    ledger.record(fact("NoteAdded", "2026-11-20T10:00", note="Called"))
    assert [*ledger.entries()][-1]["fact"]["at"] == "2026-11-20T10:00:00-04:00"
    ledger.project()
    assert not [test.name for test in ledger.audit().tests if "town_days" in repr(test)]
