"""A right to appeal, and whether an appeal used it in time."""

from collections.abc import Iterator, Sequence

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.standing import Appeal
from ms4_es.domain.wording import spoken, violations_named
from ms4_es.domain.zone import Instant
from ms4_es.law.enforcement.service_of_process import deadline_from, served
from ms4_es.law.findings import Found, case_rule
from ms4_es.law.ordinance.pack import Period
from ms4_es.law.position import PartyPosition
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState

Right = tuple[DeadlineState, Sequence[Appeal]]  # a period in which to appeal, and the appeals that may use it


def _filed_at(record: CaseRecord, deadline: DeadlineState, appeal: Appeal) -> Instant:
    """A mailed appeal counts from its mailing (reading), unless the pack says that it must be received in time."""
    on_receipt = isinstance(deadline.cite, Period) and deadline.cite.in_time_if == "received"
    return record.zone.soonest(appeal.filed.fact.at if on_receipt else appeal.sent_at)


def _in_time(record: CaseRecord, deadline: DeadlineState, appeal: Appeal) -> bool:
    return deadline.due is None or _filed_at(record, deadline, appeal) <= deadline.due.at


def _timely(record: CaseRecord, rights: Sequence[Right]) -> set[AnyFact]:
    """An appeal is late only if it is in time for none of the rights that it may use."""
    return {appeal.filed for deadline, appeals in rights for appeal in appeals if _in_time(record, deadline, appeal)}


def exercised(record: CaseRecord, rights: Sequence[Right]) -> Iterator[DeadlineState]:
    """Each right, as its first appeal settles it."""
    timely = _timely(record, rights)
    for deadline, appeals in rights:
        for appeal in appeals:
            if deadline.answer is None and (appeal.filed not in timely or _in_time(record, deadline, appeal)):
                deadline = deadline.done(appeal.filed, _filed_at(record, deadline, appeal))
        yield deadline


def late_appeals(record: CaseRecord, rights: Sequence[Right]) -> Iterator[Found]:
    timely = _timely(record, rights)
    for deadline, appeals in rights:
        for appeal in appeals:
            if appeal.filed not in timely and deadline.due:
                due = spoken(deadline.due.when(record.zone))
                message = f"{record.describe(appeal.filed)} came after its deadline, {due}."
                yield Found("appeal_late", message, appeal.filed, cite=deadline.cite)


def appeals_of_orders(record: CaseRecord) -> list[Appeal]:
    """Those filed as such, and any demand for a hearing while there is no citation for it to contest."""
    return [
        appeal for appeal in record.appeals if appeal.kind == "order" or (appeal.kind == "hearing" and not appeal.parts)
    ]


def _rights_on_notices(record: CaseRecord) -> Iterator[Right]:
    for notice in record.of(e.NoticeServed):
        service, subject = served(record, notice, "notice"), violations_named(notice.fact.violations)
        if right := deadline_from(record, "notice_appeal", service, f"the notice for {subject}"):
            yield right, [order for order in appeals_of_orders(record) if order.filed.may_follow(notice)]


def notice_appeals(position: PartyPosition) -> Iterator[DeadlineState]:
    return exercised(position.record, [*_rights_on_notices(position.record)])


@case_rule("periods.notice_appeal", e.AppealFiled)
def notice_appealed_in_time(position: PartyPosition) -> Iterator[Found]:
    """A notice or an order is appealed within its period."""
    return late_appeals(position.record, [*_rights_on_notices(position.record)])
