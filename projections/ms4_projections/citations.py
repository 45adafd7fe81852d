"""Each citation and each violation, with its officer, its category and its amounts."""

from collections import Counter
from collections.abc import Iterable

from ms4_es.law.case_file import CasePosition
from ms4_es.law.time.runs import fallen_due, total
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot
from ms4_projections.cases import CASES
from ms4_projections.postings import POSTINGS, columns_of, run_of
from ms4_projections.violations import VIOLATIONS, category_of, officer_of


def _rows(position: CasePosition) -> Iterable[Row]:
    for party in position.parties:
        if not party.citations:
            continue
        account, adjusted = party.account, Counter[int]()
        for adjustment in account.adjustments:
            for charge, share in adjustment.shares.items():
                adjusted[charge.act.entry] += share
        for citation in party.citations:
            act, fact = citation.act, citation.act.fact
            who = party.record.debtor, party.record.particulars.respondent, officer_of(position, act)
            categories = ", ".join(dict.fromkeys(filter(None, map(category_of, citation.violations)))) or None
            what = ", ".join(violation.id for violation in citation.violations), categories, fact.offence, fact.method
            withdrawn = citation.withdrawn.fact.at if citation.withdrawn else None
            yield citation.number, act.entry, fact.at, *who, *what, withdrawn, adjusted[act.entry]


CITATIONS = Snapshot(
    "citations",
    {
        "number": str,
        "entry": int,
        **dict.fromkeys(("at", "party", "respondent", "officer", "violations", "category"), str),
        "offence": int,
        **dict.fromkeys(("method", "withdrawn"), str),
        "adjusted": int,
    },
    _rows,
)
_PARTS = ("citation", "daily", "cost")


def _charged(reader: Reader, column: str) -> Counter[tuple[str, object, str]]:
    """By case, the column's value and the kind of charge. The kind `periods` counts the daily fines."""
    sums, about = Counter[tuple[str, object, str]](), columns_of(column, "kind", "counts")
    for row in reader.rows(POSTINGS):
        key, kind, counts = about(row)
        if kind in _PARTS:
            run, now = run_of(row), reader.nows[row[1]]
            sums[row[0], key, kind] += total((run,), now)
            if kind == "daily" and counts:
                sums[row[0], key, "periods"] += fallen_due(run.first, run.step, run.times, now)
    return sums


def _citations(reader: Reader) -> Iterable[Row]:
    charged = _charged(reader, "entry")
    for case, town, number, entry, at, *details, adjusted in sorted(reader.rows(CITATIONS), key=lambda row: row[:4]):
        if reader.question.wants(at):
            amounts = [charged[case, entry, kind] for kind in _PARTS]
            yield case, town, number, at, *details, *amounts, adjusted, sum(amounts) + adjusted, entry


_AMOUNTS = ("fine", "daily_fines", "costs", "adjustments", "net")
PROJECTION = Projection(
    "citations",
    "Citations",
    {
        **dict.fromkeys(("case", "town", "number"), "text"),
        "at": "when",
        **dict.fromkeys(("party", "respondent", "officer", "violations", "category"), "text"),
        "offence": "count",
        "method": "text",
        "withdrawn": "when",
        **dict.fromkeys(_AMOUNTS, "money"),
        "entry": "count",
    },
    (CITATIONS, POSTINGS),
    _citations,
    totals=_AMOUNTS,
)


def _violations(reader: Reader) -> Iterable[Row]:
    charged, premises = _charged(reader, "violation"), {row[0]: row[4] for row in reader.rows(CASES)}
    names = ("case", "town", *VIOLATIONS.columns)
    for row in sorted(reader.rows(VIOLATIONS), key=lambda row: (row[0], len(row[2]), row[2])):
        own = dict(zip(names, row, strict=True))
        if reader.question.wants(own["observed"]):
            case, name = own["case"], own["violation"]
            details = (
                own[column] for column in ("observed", "category", "title", "officer", "status", "cited", "corrected")
            )
            amounts = (charged[case, name, kind] for kind in ("periods", "citation", "daily"))
            yield case, own["town"], name, premises.get(case), *details, *amounts, own["entry"]


BY_VIOLATION = Projection(
    "violations",
    "Violations",
    {
        **dict.fromkeys(("case", "town", "violation", "premises"), "text"),
        "observed": "when",
        **dict.fromkeys(("category", "title", "officer", "status"), "text"),
        **dict.fromkeys(("cited", "corrected"), "when"),
        "periods": "count",
        **dict.fromkeys(("fine", "daily_fines"), "money"),
        "entry": "count",
    },
    (CASES, VIOLATIONS, POSTINGS),
    _violations,
    totals=("periods", "fine", "daily_fines"),
)
