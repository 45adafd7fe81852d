"""A right to appeal, and whether an appeal used it in time."""

from collections.abc import Iterator, Sequence

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.standing import Appeal
from ms4_es.domain.wording import spoken
from ms4_es.domain.zone import Instant
from ms4_es.law.findings import Found
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState

Right = tuple[DeadlineState, Sequence[Appeal]]  # a period in which to appeal, and the appeals that may use it


def _filed_at(record: CaseRecord, appeal: Appeal) -> Instant:
    """A mailed appeal counts from its mailing (reading)."""
    return record.zone.soonest(appeal.filed.fact.mailed_at or appeal.filed.fact.at)


def _in_time(record: CaseRecord, deadline: DeadlineState, appeal: Appeal) -> bool:
    return deadline.due is None or _filed_at(record, appeal) <= deadline.due.at


def _timely(record: CaseRecord, rights: Sequence[Right]) -> set[AnyFact]:
    """An appeal is late only if it is in time for none of the rights that it may use."""
    return {each.filed for deadline, appeals in rights for each in appeals if _in_time(record, deadline, each)}


def exercised(record: CaseRecord, rights: Sequence[Right]) -> Iterator[DeadlineState]:
    """Each right, as its first appeal settles it."""
    timely = _timely(record, rights) if record.appeals else ()
    for deadline, appeals in rights:
        for appeal in appeals:
            if deadline.answer is None and (appeal.filed not in timely or _in_time(record, deadline, appeal)):
                deadline = deadline.done(appeal.filed, _filed_at(record, appeal))
        yield deadline


def late_appeals(record: CaseRecord, rights: Sequence[Right]) -> Iterator[Found]:
    timely = _timely(record, rights)
    for deadline, appeals in rights:
        for appeal in appeals:
            if appeal.filed not in timely and deadline.due:
                message = (
                    f"{record.told(appeal.filed)} came after its deadline, {spoken(deadline.due.when(record.zone))}."
                )
                yield Found("appeal_late", message, appeal.filed, cite=deadline.cite)
