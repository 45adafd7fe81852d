from uuid import NAMESPACE_URL, uuid5

from icalendar import Calendar

from tests.support import fact, session_of, windsor_cited

GROUNDS = {"reason": "Mistyped", "approved_by": "supervisor"}


def exported(ms4, *options):
    return Calendar.from_ical(ms4("report", "deadlines", "--format", "ics", "--as-of", "2026-03-08", *options).out)


def events(ms4, *options):
    return {str(each["uid"]): each for each in exported(ms4, *options).walk("VEVENT")}


def test_an_event_keeps_its_id_through_corrections_with_a_higher_sequence(ledger, ms4):
    ledger.import_facts(windsor_cited()[:2])
    cure, before, entry = str(uuid5(NAMESPACE_URL, f"{session_of(ledger).origin()}/5/cure/1")), events(ms4), 5
    for at, due in (("2026-03-06T12:00", "2026-03-09T17:00"), ("2026-03-07T10:00", "2026-03-10T15:00")):
        entry = ledger.correct(entry, {"at": at}, **GROUNDS).entries[0]
        after = events(ms4)
        assert after.keys() == before.keys()
        assert after[cure]["sequence"] > before[cure]["sequence"]
        assert (f"{after[cure].decoded('dtstart'):%Y-%m-%dT%H:%M}", after[cure]["status"]) == (due, "CONFIRMED")
        before = after


def test_an_event_that_a_void_did_away_with_is_cancelled_in_its_own_cases_calendar(ledger, ms4):
    ledger.import_facts(windsor_cited()[:2])
    before = events(ms4)
    ledger.import_facts(windsor_cited("X-2")[:1])
    ledger.record(fact("EntryVoided", "2026-12-01", entry=5, **GROUNDS))
    assert {uid: each["status"] for uid, each in events(ms4).items()} == dict.fromkeys(before, "CANCELLED")
    assert before and not events(ms4, "--case", "X-2") and not events(ms4, "--town", "norwich")


def test_a_calendar_with_no_events_still_has_a_component(ms4):
    assert [each.name for each in exported(ms4).subcomponents] == ["VTIMEZONE"]
