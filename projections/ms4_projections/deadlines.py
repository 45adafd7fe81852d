"""Every deadline, and who owes it."""

from collections.abc import Iterable, Iterator

from ms4_es.domain.zone import HORIZON
from ms4_es.law.case_file import CasePosition
from ms4_es.law.time.deadlines import is_renewed, status_at
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot, iso_day


def _rows(position: CasePosition) -> Iterable[Row]:
    zone = position.record.zone
    for deadline in position.deadlines:
        due, rule = deadline.due, deadline.terms
        yield (
            deadline.rule,
            due and (zone.local(due.at).isoformat() if due.timed else iso_day(due.day)),
            due and due.at,
            deadline.outcome,
            rule.expired,
            deadline.moot_until,
            rule.owed_by,
            deadline.subject,
            deadline.not_before and iso_day(deadline.not_before),
            deadline.cite.law,
            deadline.basis,
            deadline.trigger.entry,
            deadline.stayed_until,
            deadline.debtor,
            deadline.renewed_until,
        )


DEADLINES = Snapshot(
    "deadlines",
    {
        "rule": str,
        "due": str,
        "due_at": int,
        "outcome": str,
        "expired": str,
        "moot_until": int,
        **dict.fromkeys(("owed_by", "subject", "not_before", "law", "basis"), str),
        "entry": int,
        "stayed_until": int,
        "debtor": str,
        "renewed_until": int,
    },
    _rows,
)


def deadlines_wanted(reader: Reader) -> Iterator[tuple[int, Row]]:
    """Each deadline as its report row, after the instant at which it falls due."""
    question = reader.question
    for row in reader.rows(DEADLINES):
        case, town, rule, due, due_at, outcome, expired, moot_until, owed_by = row[:9]
        stayed_until, _, renewed_until = row[-3:]
        now = reader.nows[town]
        dates = [(due, due_at, status := status_at(now, expired, outcome, due_at, moot_until, stayed_until))]
        if is_renewed(status, renewed_until, now):
            zone = reader.towns[town].zone
            dates.append((iso_day(zone.day_of(now)), zone.end_of(zone.day_of(now)), "open"))
        for due, due_at, status in dates:
            if (not question.status or status in question.status) and question.wants(due):
                title = reader.towns[town].rules[rule].title
                yield due_at or HORIZON, (case, town, rule, due, status, owed_by, title, *row[9:-3])


def _answer(reader: Reader) -> Iterable[Row]:
    found = sorted(
        deadlines_wanted(reader), key=lambda item: (item[0], item[1][0], item[1][-1], item[1][2], item[1][7])
    )
    return [row for _, row in found]


PROJECTION = Projection(
    "deadlines",
    "Deadlines",
    {
        **dict.fromkeys(("case", "town", "rule"), "text"),
        "due": "when",
        **dict.fromkeys(("status", "owed_by", "title", "subject"), "text"),
        "not_before": "when",
        "law": "text",
        "basis": "text",
        "entry": "count",
    },
    (DEADLINES,),
    _answer,
    options=("status",),
)
