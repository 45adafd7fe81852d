"""The register of reductions, and the proposals that wait. Both reports are worked out from the entries alone."""

from collections.abc import Iterator, Set
from typing import cast

from ms4_es import approvals
from ms4_es.access import proposals
from ms4_es.access.reductions import Reduction
from ms4_es.access.register import cash_reductions_in, reductions_in
from ms4_es.domain.money import cents
from ms4_es.law.case_file import CaseFile
from ms4_es.reports.projection import Projection, Reader, Row
from ms4_es.reports.query import TableReader
from ms4_es.reports.reductions import row_of
from ms4_es.workers import chunks


def _all_reductions(reader: Reader) -> Iterator[Reduction]:
    session, question = cast(TableReader, reader).session, reader.question
    for names in chunks([question.case] if question.case else session.log.case_ids(question.known_at)):
        for case in session.log.cases(names, question.known_at):
            if town := reader.towns.get(case.town):
                yield from reductions_in(CaseFile(case, town))
    if not question.case:
        yield from (cash for cash in cash_reductions_in(session, question.known_at) if cash.town in reader.towns)


def _reductions(reader: Reader) -> list[Row]:
    rows: list[Row] = []
    for reduction in _all_reductions(reader):
        since, _, entry, kind, amount, at, *rest = row_of(reduction, reader.towns[reduction.town])
        if since <= reader.nows[reduction.town] and reader.question.wants(at):
            rows.append((entry, reduction.case, reduction.town, kind, amount, at, *rest))
    return sorted(rows, key=lambda row: (row[0], row[1] or ""))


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
        "in_a_year": "money",
    },
    (),
    _reductions,
    totals=("amount",),
)


def _approvals(reader: Reader) -> Iterator[Row]:
    session, question = cast(TableReader, reader).session, reader.question
    for made in proposals.waiting(session, question.known_at):
        found, payload = approvals.described(session, made, question.known_at), proposals.payload_of(session, made)
        cases = {*found.cases, *(effect.case for effect in found.effects)} - {None}
        towns = {item["town"] for item in payload if "town" in item}
        towns |= {case.town for case in session.log.cases(found.cases, question.known_at)}
        at = session.home_zone().store(found.recorded_at)
        if question.wants(at) and question.case in (None, *cases) and question.town in (None, *towns):
            kind = _only({item["type"] for item in payload if "type" in item})
            what = found.entry, _only(cases), _only(towns), kind, cents(str(found.amount)), at, found.operator
            yield *what, found.action, found.summary, found.obstacle


def _only(values: Set[str | None]) -> str | None:
    return next(iter(values)) if len(values) == 1 else None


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
