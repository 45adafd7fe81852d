"""What is unpaid, by the days since it was charged. Within a debt, the oldest part is paid first."""

from collections import defaultdict
from collections.abc import Iterable

from ms4_es.law.case_file import CasePosition
from ms4_es.law.time.runs import fallen_due
from ms4_es.projection import Projection, Reader, Row, Snapshot
from ms4_projections.cases import CASES, cases_opened
from ms4_projections.postings import POSTINGS

_AGES = (365, 180, 90, 60, 30)  # each band is older than this many days; the last band is the rest
_BANDS = ("days_0_30", "days_31_60", "days_61_90", "days_91_180", "days_181_365", "over_365")


def _rows(position: CasePosition) -> Iterable[Row]:
    """How much of each debt is paid or adjusted away, and what credit is left."""
    for allocation in [party.allocation for party in position.parties]:
        for debt, paid in allocation.paid.items():
            if covered := paid - allocation.adjusted[debt]:
                yield debt.kind, debt.act.entry, debt.act.at, covered
        if credit := allocation.credit:
            yield "credit", 0, 0, credit


COVERED = Snapshot("covered", {"kind": str, "entry": int, "instant": int, "cents": int}, _rows)


def _spend(bands: list[int], amount: int) -> int:
    for index, owed in enumerate(bands):
        bands[index] -= (part := min(owed, amount))
        amount -= part
    return amount


def _answer(reader: Reader) -> Iterable[Row]:
    edges = {}  # the last instant of each band, oldest first
    for town, now in reader.nows.items():
        zone = reader.towns[town].zone
        edges[town] = [*(zone.end_of(zone.day_of(now) - age - 1) for age in _AGES), now]
    debts: defaultdict[str, defaultdict[tuple[str, int], list[int]]] = defaultdict(lambda: defaultdict(lambda: [0] * 6))

    def charge(case: str, town: str, debt: tuple[str, int], first: int, step: int, times: int, cents: int) -> None:
        before, bands = 0, debts[case][debt[0], 0 if debt[0] == "daily" else debt[1]]
        for index, edge in enumerate(edges[town]):
            owed = fallen_due(first, step, times, edge)
            bands[index] += (owed - before) * cents
            before = owed

    for case, town, account, first, step, times, cents, kind, entry, *_ in reader.rows(POSTINGS):
        if account in ("fines", "costs"):
            charge(case, town, (kind, entry), first, step, times, cents)
    credits: defaultdict[str, int] = defaultdict(int)
    for case, town, kind, entry, instant, cents in reader.rows(COVERED):
        if cents < 0:  # a decision raised it
            charge(case, town, (kind, entry), instant, 1, 1, -cents)
        else:
            credits[case] += _spend(debts[case][kind, 0 if kind == "daily" else entry], cents)
    for case, town, _, _, _, respondent, _ in cases_opened(reader):
        bands = [sum(band) for band in zip([0] * 6, *debts[case].values(), strict=True)]
        credit = _spend(bands, credits[case])
        if credit or any(bands):
            yield case, town, respondent, *reversed(bands), -credit, sum(bands) - credit


PROJECTION = Projection(
    "aging",
    "Aging of what is unpaid",
    {"case": "text", "town": "text", "respondent": "text", **dict.fromkeys((*_BANDS, "credit", "balance"), "money")},
    (CASES, POSTINGS, COVERED),
    _answer,
    totals=(*_BANDS, "credit", "balance"),
)
