"""Each violation, with the days on which it counts as open."""

from bisect import bisect_left
from collections.abc import Iterable
from operator import attrgetter

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.zone import Zone
from ms4_es.law.case_file import CasePosition
from ms4_es.law.enforcement.violations import ViolationState
from ms4_es.reports.projection import Row, Snapshot, iso_day

_NUMBER = attrgetter("entry")


def _last_open(violation: ViolationState, zone: Zone) -> str | None:
    """The last day on which it was open. Ending at midnight leaves out the next day, and a bare date counts."""
    days = []
    for ended in (violation.corrected_on, violation.dismissed_by and violation.dismissed_by.fact.at):
        if ended:
            days.append(iso_day(zone.day_of(zone.span(ended)[0] - 1)) if ended[11:19] == "00:00:00" else ended[:10])
    return min(days, default=None)


def category_of(violation: ViolationState) -> str | None:
    """What was discharged, or the section that was broken."""
    return getattr(violation.seen.fact, "category", None) or getattr(violation.seen.fact, "provision", None)


def officer_of(position: CasePosition, act: AnyFact) -> str | None:
    """The person who acted, or else the one who entered it. Someone who only imported it does not count."""
    entries = position.case.entries
    entry = entries[bisect_left(entries, act.entry, key=_NUMBER)]
    return act.fact.by or (None if entry.channel == "import" else entry.operator)


def _rows(position: CasePosition) -> Iterable[Row]:
    for violation in position.violations.values():
        seen, by = violation.seen.fact, violation.corrected_by
        cited = violation.citations[0].fact.at[:10] if violation.citations else None
        first_open = cited if violation.exempt else seen.at[:10]
        corrected = violation.corrected_on[:10] or None
        volume, cause = (seen.volume, seen.cause) if isinstance(seen, e.DischargeObserved) else (None, None)
        action = remedy = None
        for act in violation.acts:  # later facts replace earlier values
            if isinstance(fact := act.fact, (e.NoticeServed, e.CitationIssued)):
                remedy = fact.remedy or remedy
            elif isinstance(fact, (e.ComplianceReported, e.ReinspectionPassed)):
                action = fact.action or action
            elif isinstance(fact, e.SourceConfirmed):
                cause = fact.cause or cause
        if by and type(by.fact) is e.AbatementCompleted:
            action = by.fact.description or "Abated by the town"
        yield (
            *(violation.id, first_open, _last_open(violation, position.record.zone), cited),
            *(int(type(seen) is e.DischargeObserved), violation.title, seen.at[:10], corrected),
            *(volume, cause, action or remedy),
            *(category_of(violation), officer_of(position, violation.seen), violation.status, violation.seen.entry),
        )


VIOLATIONS = Snapshot(
    "violations",
    {
        **dict.fromkeys(("violation", "first_open", "last_open", "cited"), str),
        "is_discharge": int,
        **dict.fromkeys(("title", "observed", "corrected", "volume", "cause", "action"), str),
        **dict.fromkeys(("category", "officer", "status"), str),
        "entry": int,
    },
    _rows,
)
