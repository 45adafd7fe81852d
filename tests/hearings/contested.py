"""A made-up case that has been heard. On the record it owes $2,750: the citation's $250, and ten days at $250."""

from tests.support import fact, opening

NOTICE, FAILED, CITATION = 5, 6, 7  # their entry numbers in a new ledger
SERVED_LATER = {"name": "served later", "entry": "notice", "changes": {"at": "2026-10-12T10:00"}}
NEVER_INSPECTED = {"name": "never inspected", "entry": FAILED, "without": True}
STOPPED_SOONER = {"name": "stopped sooner", "fact": {"type": "ReinspectionPassed", "at": "2026-10-17T12:00"}}
FROM_RECEIPT = {"name": "from receipt", "reading": "accrual_start=citation_received"}
FOUR = [SERVED_LATER, NEVER_INSPECTED, STOPPED_SOONER, FROM_RECEIPT]
OFFICER = {"officer": "Example Officer", "reason": "The delivery log"}


def appealed(case="X-1", prefix=""):
    number = "C-1" if case == "X-1" else f"C-{case}"  # a town uses a number once
    return [
        opening("2026-10-08T09:00", case=case),
        fact("NoticeServed", "2026-10-09T10:00", case, method="hand", id=f"{prefix}notice"),
        fact("ReinspectionFailed", "2026-10-13T09:00", case),
        fact("CitationIssued", "2026-10-13T14:00", case, number=number, method="hand"),
        fact("ReinspectionPassed", "2026-10-22T11:00", case),
        fact("DemandNoticeSent", "2026-11-05", case),
        fact("AppealFiled", "2026-11-09", case),
    ]


def scheduled(hearing_at, case="X-1", at="2026-11-10", **fields):
    return fact("HearingScheduled", at, case, hearing_at=hearing_at, **fields)


def heard(case="X-1"):
    return [
        *appealed(case),
        scheduled("2026-12-01T10:00", case, place="Room 2"),
        fact("HearingHeld", "2026-12-01T10:00", case, officer="Example Officer", appeared=True),
    ]
