"""The ledger as an `eventsourcing` application, used through that library's own tools."""

import pytest
from eventsourcing.application import AggregateNotFoundError, Application
from eventsourcing.system import NotificationLogReader

from ms4_es import LedgerError
from ms4_es.domain.case import Case


@pytest.fixture
def application(ledger):
    for case in ("W-1", "W-2"):
        opening = {"type": "DischargeObserved", "town": "windsor", "premises": "1 Example Road"}
        ledger.record(opening | {"case": case, "at": "2026-03-05T09:00"})
        ledger.record({"type": "NoticeServed", "case": case, "at": "2026-03-06T10:00", "method": "hand"})
    return ledger.application()


def test_a_reader_follows_the_log_from_where_it_left_off(application, ledger):
    assert isinstance(application, Application)
    reader = NotificationLogReader(application.notification_log, section_size=3)
    assert [notification.id for notification in reader.read(start=1)] == [1, 2, 3, 4, 5, 6, 7]
    ledger.record({"type": "NoteAdded", "case": "W-2", "at": "2026-03-07", "note": "Called."})
    entries = [application.mapper.to_domain_event(notification) for notification in next(reader.select(start=7))]
    assert [(entry.entry, entry.type) for entry in entries] == [(7, "NoticeServed"), (8, "NoteAdded")]
    assert application.recorder.max_notification_id() == 8


def test_the_repository_gives_a_case_at_any_version(application):
    case = application.repository.get("case:W-2")
    assert isinstance(case, Case)
    assert (case.id, case.version, application.repository.get("case:W-2", version=1).version) == ("W-2", 2, 1)
    assert "case:W-1" in application.repository
    with pytest.raises(AggregateNotFoundError):
        application.repository.get("case:W-3")


def test_it_can_not_write(application, ledger):
    with pytest.raises(LedgerError, match="read"):
        application.save(application.repository.get("case:W-1").entries[0])
    assert len([*ledger.entries()]) == 7
