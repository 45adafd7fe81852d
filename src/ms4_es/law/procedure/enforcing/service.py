"""Whether each notice, citation and bill was served in a way that the ordinance allows."""

from collections.abc import Iterator

from ms4_es.domain import events as e
from ms4_es.domain.wording import listed, plain
from ms4_es.law.enforcement.service_of_process import Served, deemed_receipt, is_in_person, served
from ms4_es.law.findings import Found, case_rule
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.reckoning import past_the_calendar
from ms4_es.law.record import CaseRecord


@case_rule("service")
def properly_served(position: PartyPosition) -> Iterator[Found]:
    """A document is served by a method allowed for its kind and its respondent, and again if it comes back."""
    record = position.record
    services = [citation.served for citation in position.citations] + [notice.served for notice in position.notices]
    for service in services + [served(record, bill, "bill") for bill in record.of(e.CostsBilled)]:
        yield from _by_an_allowed_method(record, service)
        if service.received is None:
            yield from _not_returned(record, service)


def _by_an_allowed_method(record: CaseRecord, service: Served) -> Iterator[Found]:
    rule = service.rule
    for attempt in service.attempts if rule else ():
        assert rule is not None
        method = attempt.fact.method
        if method in rule.not_for_individuals and record.particulars.respondent_kind == "individual":
            message = f"The {service.paper} was served by {plain(method)}, which is allowed only for an entity."
            yield Found("service_defective", message, attempt, cite=rule)
        if is_in_person(rule, attempt):
            continue
        if method not in rule.by_mail:
            allowed = listed(map(plain, rule.in_person + rule.by_mail), "or")
            message = (
                f"The {service.paper} was served by {plain(method)}, and is timed as mail. The ways allowed: {allowed}."
            )
            yield Found("service_defective", message, attempt, cite=rule)
        if rule.mail_allowance and not deemed_receipt(record, attempt, rule.mail_allowance, rule):
            yield past_the_calendar(record, attempt)


def _not_returned(record: CaseRecord, service: Served) -> Iterator[Found]:
    number = service.document.fact.number
    if failed := [act for act in record.by_document.get(number or "", ()) if type(act.fact) is e.DeliveryFailed]:
        message = f"The {service.paper} {number} came back undelivered, so its periods have not begun. Serve it again."
        yield Found("citation_unserved", message, service.document, failed, cite=service.rule)
