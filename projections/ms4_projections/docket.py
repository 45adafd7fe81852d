"""Every hearing that is awaited, set or held."""

from collections.abc import Iterable

from ms4_es.domain.zone import HORIZON
from ms4_es.law.case_file import CasePosition
from ms4_es.law.procedure.hearings.docket import hearing_status, hearings_in
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot


def _rows(position: CasePosition) -> Iterable[Row]:
    for party in position.parties:
        record, who = party.record, party.record.particulars
        for hearing in hearings_in(record):
            if hearing.outcome != "cancelled":
                span = record.zone.span(hearing.hearing_at) if hearing.hearing_at else (None, None)
                name = who.respondent or (who.owner if hearing.kind == "abatement_cost" else None)
                set_for = (hearing.hearing_at, hearing.place, hearing.officer)
                trigger = (hearing.trigger.fact.at[:10], hearing.trigger.entry)
                yield *span, hearing.outcome, record.debtor, hearing.kind, *set_for, name, who.premises, *trigger


_SHOWN = ("party", "kind", "hearing_at", "place", "officer", "respondent", "premises", "noticed")
HEARINGS = Snapshot(
    "hearings", {"starts_at": int, "over_at": int, "outcome": str, **dict.fromkeys(_SHOWN, str), "entry": int}, _rows
)


def _answer(reader: Reader) -> Iterable[Row]:
    """By time, place and officer. Those with no time come last, the longest awaited first.

    No choice of days hides a hearing that is overdue or was never scheduled.
    """
    found = []
    for case, town, starts_at, over_at, outcome, party, kind, at, place, officer, *rest in reader.rows(HEARINGS):
        status = hearing_status(outcome, over_at, reader.nows[town])
        if status in ("overdue", "unscheduled") or reader.question.wants(at):
            order = (starts_at or HORIZON, place or "", officer or "", rest[-2], case, rest[-1])
            found.append((order, (case, town, party, kind, at, place, officer, status, *rest)))
    return [row for _, row in sorted(found, key=lambda item: item[0])]


PROJECTION = Projection(
    "docket",
    "Docket of hearings",
    {
        **dict.fromkeys(("case", "town", "party", "kind"), "text"),
        "hearing_at": "when",
        **dict.fromkeys(("place", "officer", "status", "respondent", "premises"), "text"),
        "since": "when",
        "entry": "count",
    },
    (HEARINGS,),
    _answer,
)
