"""Adds to a statement what each reduction undid."""

from dataclasses import replace

from ms4_es.access.reductions import reductions_in
from ms4_es.domain.case import Case
from ms4_es.domain.money import decimal
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.model import Reduced, Statement


def with_reductions(statement: Statement, case: Case, town: Town) -> Statement:
    """Those that had happened by the statement's time, with their amounts as of when each was recorded."""
    zone = town.zone
    found = {
        reduction.entry.entry: Reduced(
            entry=reduction.entry.entry,
            type=reduction.entry.type,
            at=zone.read(reduction.entry.fact.at),
            recorded_at=reduction.recorded.astimezone(zone.info),
            amount=decimal(reduction.amount),
            undid=reduction.undid,
            operator=reduction.entry.operator,
            approver=reduction.approver,
            authenticated=reduction.authenticated,
            routine=reduction.routine,
        )
        for reduction in reductions_in(CaseFile(case, town))
        if zone.span(reduction.entry.fact.at)[0] <= zone.through(statement.as_of)
    }
    if not found:
        return statement
    timeline = tuple(replace(entry, reduced=found.get(entry.entry)) for entry in statement.timeline)
    return replace(statement, timeline=timeline, reductions=(*found.values(),))
