"""Adds to a statement what each reduction undid."""

from dataclasses import replace

from ms4_es.application.controls.reductions import reductions_in
from ms4_es.domain.case import Case
from ms4_es.domain.money import decimal
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.model import Reduced, Statement


def with_reductions(statement: Statement, case: Case, town: Town) -> Statement:
    """Those that had happened by the statement's time, with their amounts as of when each was recorded."""
    zone = town.zone
    found = {
        each.entry.entry: Reduced(
            entry=each.entry.entry,
            type=each.entry.type,
            at=zone.read(each.entry.fact.at),
            recorded_at=each.recorded.astimezone(zone.info),
            amount=decimal(each.amount),
            undid=each.undid,
            operator=each.entry.operator,
            approver=each.approver,
            authenticated=each.authenticated,
            routine=each.routine,
        )
        for each in reductions_in(CaseFile(case, town))
        if zone.span(each.entry.fact.at)[0] <= zone.through(statement.as_of)
    }
    if not found:
        return statement
    timeline = tuple(replace(each, reduced=found.get(each.entry)) for each in statement.timeline)
    return replace(statement, timeline=timeline, reductions=(*found.values(),))
