"""The register of reductions, and the proposals that wait. Both are worked out from the entries, and never stored."""

from collections.abc import Iterator
from typing import cast

from ms4_es import approvals
from ms4_es.access import proposals
from ms4_es.access.reductions import reductions_in
from ms4_es.domain.money import cents
from ms4_es.law.case_file import CaseFile
from ms4_es.reports.projection import Projection, Reader, Row
from ms4_es.reports.query import TableReader
from ms4_es.workers import chunks


def _reductions(reader: Reader) -> list[Row]:
    session, question, rows = cast(TableReader, reader).session, reader.question, list[Row]()
    for some in chunks([question.case] if question.case else session.log.case_ids(question.known_at)):
        for case in session.log.cases(some, question.known_at):
            if town := reader.towns.get(case.town):
                for reduction in reductions_in(CaseFile(case, town)):
                    entry, zone = reduction.entry, town.zone
                    at = entry.fact.at if entry.case else zone.store(zone.read(entry.fact.at))
                    if zone.span(at)[0] <= reader.nows[town.id] and question.wants(at):
                        what = (
                            entry.entry,
                            case.id,
                            town.id,
                            entry.type,
                            reduction.amount,
                            at,
                            zone.store(reduction.recorded),
                        )
                        who = entry.operator, reduction.approver, reduction.authenticated, reduction.routine
                        rows.append((*what, *who, reduction.delay_days, reduction.undid))
    return sorted(rows, key=lambda row: row[:2])


REDUCTIONS = Projection(
    "reductions",
    "Register of reductions",
    {
        "entry": "count",
        **dict.fromkeys(("case", "town", "type"), "text"),
        "amount": "money",
        **dict.fromkeys(("at", "recorded_at"), "when"),
        **dict.fromkeys(("operator", "approver"), "text"),
        **dict.fromkeys(("authenticated", "routine"), "flag"),
        "delay_days": "count",
        "undid": "text",
    },
    (),
    _reductions,
    totals=("amount",),
)


def _approvals(reader: Reader) -> Iterator[Row]:
    session, question = cast(TableReader, reader).session, reader.question
    for made in proposals.waiting(session.database, question.known_at):
        found, held = approvals.described(session, made, question.known_at), proposals.held_by(session, made)
        cases = {*found.cases, *(effect.case for effect in found.effects)}
        towns = {each["town"] for each in held if "town" in each}
        towns |= {case.town for case in session.log.cases(found.cases, question.known_at)}
        at = session.home_zone().store(found.recorded_at)
        if question.wants(at) and question.case in (None, *cases) and question.town in (None, *towns):
            kind = _only({each["type"] for each in held if "type" in each})
            what = found.entry, _only(cases), _only(towns), kind, cents(str(found.amount)), at, found.operator
            yield *what, found.action, found.summary, found.obstacle


def _only(values: set[str]) -> str | None:
    return min(values) if len(values) == 1 else None


APPROVALS = Projection(
    "approvals",
    "Proposals that wait for approval",
    {
        "entry": "count",
        **dict.fromkeys(("case", "town", "type"), "text"),
        "amount": "money",
        "recorded_at": "when",
        **dict.fromkeys(("operator", "action", "summary", "obstacle"), "text"),
    },
    (),
    _approvals,
    totals=("amount",),
)
