"""When a notice, citation or bill was received (Windsor § 3-176(b); Norwich §§ 21-147(b), 21-150)."""

from datetime import date
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import DatedFact
from ms4_es.domain.wording import plain
from ms4_es.law.ordinance.pack import Period, PeriodName, Service, Span
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, period_deadline
from ms4_es.law.time.periods import TimePoint, describe_act, describe_day, describe_span, period_end

Document = DatedFact[e.NoticeServed] | DatedFact[e.CitationIssued] | DatedFact[e.CostsBilled]
Attempt = Document | DatedFact[e.CitationServed]
Paper = Literal["notice", "citation", "bill"]
_PAPERS: dict[type[e.Event], Paper] = {e.NoticeServed: "notice", e.CitationIssued: "citation", e.CostsBilled: "bill"}


class Served(Struct, frozen=True, eq=False, gc=False):
    document: Document
    paper: Paper
    rule: Service | None
    attempts: tuple[Attempt, ...]
    received: TimePoint | None = None
    deemed: bool = False  # mail was taken to have arrived


def is_in_person(rule: Service | None, attempt: Attempt) -> bool:
    return attempt.fact.method in (rule.in_person if rule else ("hand",))


def served(record: CaseRecord, document: Document, paper: Paper) -> Served:
    """The earliest receipt among all the attempts to serve a document."""
    rule = record.pack(document).service.get(paper)
    later = record.by_document.get(document.fact.number or "", ())
    attempts = (document, *[act for act in later if type(act.fact) is e.CitationServed]) if later else (document,)
    allowance = rule and rule.mail_allowance
    receipts: list[tuple[TimePoint, bool]] = []
    for attempt in attempts:
        if is_in_person(rule, attempt):
            receipts.append((record.point(attempt), False))
        elif rule and allowance and (arrival := deemed_receipt(record, attempt, allowance, rule)):
            receipts.append((arrival, True))
    if len(receipts) < len(attempts) and not allowance:
        receipts += [(record.point(act), False) for act in later if type(act.fact) is e.DeliveryConfirmed]
    if len(receipts) > 1:
        receipts.sort(key=lambda receipt: receipt[0].at)
    return Served(document, paper, rule, attempts, *receipts[0] if receipts else ())


def deemed_receipt(record: CaseRecord, attempt: Attempt, allowance: Span, rule: Service) -> TimePoint | None:
    end = period_end(allowance, _postmark(record, attempt), record.town)
    if end is None:
        return None
    counting = end.working
    return replace(
        end,
        working=lambda: [*counting(), f"Mail is taken to arrive when {describe_span(allowance)} end ({rule.basis})."],
    )


def _postmark(record: CaseRecord, act: Attempt) -> TimePoint:
    """The end of the day of mailing. A mailing needs no time."""
    stamped = None if isinstance(act.fact, e.CitationServed) else act.fact.postmarked
    day, zone = date.fromisoformat(stamped).toordinal() if stamped else act.day, record.zone
    extra = f", postmarked {describe_day(day)}" if stamped else ""
    return TimePoint(
        zone.end_of(day), day, False, lambda: [f"{describe_act(act, zone)}, by {plain(act.fact.method)}{extra}."]
    )


def start_of(record: CaseRecord, period: Period | None, service: Served) -> TimePoint | None:
    """A period that a document starts runs from its receipt, its date or its postmark, as the pack says."""
    document = service.document
    if period is None or period.runs_from == "receipt":
        return service.received
    if period.runs_from == "postmark" and document.fact.method != "hand":
        return _postmark(record, document)
    return record.point(document)


def start_after(record: CaseRecord, period: Period, act: DatedFact[Any]) -> TimePoint | None:
    """The start of a period that any fact sets off, be it a document or not."""
    paper = _PAPERS.get(type(act.fact))
    return start_of(record, period, served(record, act, paper)) if paper else record.point(act)


def deadline_from(record: CaseRecord, rule: PeriodName, service: Served, subject: str) -> DeadlineState | None:
    start = start_of(record, record.pack(service.document).periods.get(rule), service)
    deadline = period_deadline(record.town, rule, service.document, start, subject)
    if deadline and start is None:
        return deadline.noting("It starts on receipt, and no delivery is on record yet.")
    return deadline
