"""Whether a notice, citation or bill was properly served, and when it was received."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from ms4_es.domain.acts import Act, AnyAct
from ms4_es.domain.events import (
    CitationIssued,
    CitationServed,
    CostsBilled,
    DeliveryConfirmed,
    DeliveryFailed,
    NoticeServed,
)
from ms4_es.domain.wording import listed, plain
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.pack import PeriodName, Service
from ms4_es.law.time.deadlines import Term
from ms4_es.law.time.periods import Mark, day_told, span_told, told

Document = Act[NoticeServed] | Act[CitationIssued] | Act[CostsBilled]
Paper = Literal["notice", "citation", "bill"]


@dataclass(slots=True)
class Served:
    document: Document
    received: Mark | None
    deemed: Service | None = None  # the rule under which mail was taken to have arrived


def serve(matter: Matter, document: Document, paper: Paper) -> Served:
    """The earliest receipt among all the attempts to serve a document."""
    pack, number = matter.pack(document), document.fact.number
    rule = pack.service.get(paper)
    attempts: list[Document | Act[CitationServed]] = [document]
    attempts += [act for act in matter.of(CitationServed) if act.fact.number == number]
    receipts: list[tuple[Mark, Service | None]] = []
    for attempt in attempts:
        method = attempt.fact.method
        if rule and method in rule.not_for_individuals and matter.parties.respondent_kind == "individual":
            message = f"The {paper} was served by {plain(method)}, which is allowed only for an entity."
            matter.find("service_defective", rule, message, attempt)
        if method in (rule.in_person if rule else ("hand",)):
            receipts.append((matter.mark(attempt), None))
            continue
        if rule and method not in rule.by_mail:
            allowed = listed(map(plain, rule.in_person + rule.by_mail), "or")
            message = f"The {paper} was served by {plain(method)}, and is timed as mail. The ways allowed: {allowed}."
            matter.find("service_defective", rule, message, attempt)
        if rule and rule.mail_allowance and (deemed := _deemed(matter, attempt, rule)):
            receipts.append((deemed, rule))
    if len(receipts) < len(attempts) and not (rule and rule.mail_allowance):
        receipts += [(matter.mark(act), None) for act in matter.of(DeliveryConfirmed) if act.fact.number == number]
    if receipts:
        return Served(document, *min(receipts, key=lambda receipt: receipt[0].at))
    if failed := [act for act in matter.of(DeliveryFailed) if act.fact.number == number]:
        message = f"The {paper} {number} came back undelivered, so its periods have not begun. Serve it again."
        matter.find("citation_unserved", rule or pack.unsettled, message, document, *failed)
    return Served(document, None)


def _deemed(matter: Matter, attempt: AnyAct, rule: Service) -> Mark | None:
    allowance = rule.mail_allowance
    assert allowance is not None
    mailed = _postmark(matter, attempt)
    mark = matter.run(allowance, mailed, attempt)
    if mark:
        counting = mark.working
        mark.working = lambda: [*counting(), f"Mail is taken to arrive when {span_told(allowance)} end ({rule.basis})."]
    return mark


def _postmark(matter: Matter, act: AnyAct) -> Mark:
    """The end of the day of mailing. A mailing needs no time."""
    stamped = act.fact.__dict__.get("postmarked")
    day = date.fromisoformat(stamped).toordinal() if stamped else act.day
    how, zone = act.fact.__dict__["method"], matter.zone
    extra = f", postmarked {day_told(day)}" if stamped else ""
    return Mark(zone.end_of(day), day, False, lambda: [f"{told(act, zone)}, by {plain(how)}{extra}."])


def period_from(matter: Matter, rule: PeriodName, served: Served, subject: str) -> Term | None:
    """Adds the deadline of a period that a document starts: on its receipt, its date or its postmark."""
    start = start_of(matter, rule, served)
    term = matter.period(rule, served.document, start, subject)
    if term and start is None:
        term.notes.append("It starts on receipt, and no delivery is on record yet.")
    return term


def start_of(matter: Matter, rule: PeriodName, served: Served) -> Mark | None:
    document = served.document
    period = matter.pack(document).periods.get(rule)
    if period is None or period.runs_from == "receipt":
        return served.received
    if period.runs_from == "postmark" and document.fact.method != "hand":
        return _postmark(matter, document)
    return matter.mark(document)
