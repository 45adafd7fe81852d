"""What is unpaid, by the days since it was charged or fell due. Within a debt, the oldest part is paid first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from ms4_es.domain.events.closing import AGE_BANDS
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.case_file import CasePosition
from ms4_es.law.time.runs import Run, once, total
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot
from ms4_projections.cases import CASES, cases_opened
from ms4_projections.parties import PARTIES, name_of
from ms4_projections.postings import POSTINGS, columns_of, run_of

_AGES = (365, 180, 90, 60, 30)  # each band is older than this many days; the last band is the rest
_SUMS = ("credit", "balance", "written_off", "receivable")
_SINCE_CHARGED, _SINCE_DUE = (*AGE_BANDS, *_SUMS), ("not_due", "days_1_30", *AGE_BANDS[1:], *_SUMS)
_ABOUT = columns_of("account", "kind", "entry", "debtor")
DueAt = Callable[[str, str, int], Instant]  # of a case, a town, and the entry of a citation or bill


def _rows(position: CasePosition) -> Iterable[Row]:
    """How much of each debt is paid or adjusted away, and what credit is left."""
    for party in position.parties:
        allocation, debtor = party.allocation, party.record.debtor
        for debt, paid in allocation.paid.items():
            if covered := paid - allocation.adjusted[debt]:
                yield debt.kind, debt.act.entry, debt.act.at, covered, debtor
        if credit := allocation.credit:
            yield "credit", 0, 0, credit, debtor


def _dues(position: CasePosition) -> Iterable[Row]:
    """When each citation and bill falls due, if the pack gives a time to pay. After an appeal, that is its end."""
    for deadline in position.deadlines:
        if deadline.rule in ("payment", "cost_payment"):
            due = HORIZON if deadline.outcome == "stayed" or deadline.due is None else deadline.due.at
            if deadline.outcome == "moot" and deadline.answer:
                due = deadline.answer.at if due == HORIZON else max(due, deadline.answer.at)
            yield deadline.trigger.entry, due, deadline.stayed_until


COVERED = Snapshot("covered", {"kind": str, "entry": int, "instant": int, "cents": int, "debtor": str}, _rows)
DUES = Snapshot("dues", {"entry": int, "due_at": int, "stayed_until": int}, _dues)


def _spend(bands: list[Cents], amount: Cents) -> Cents:
    for index, owed in enumerate(bands):
        bands[index] -= (part := min(owed, amount))
        amount -= part
    return amount


class _Account:
    """One debtor's account in one case. Each debt has an amount for each age band, oldest first."""

    def __init__(self, edges: Sequence[Instant]) -> None:
        self.edges = edges  # the last instant of each band
        self.debts: dict[tuple[str, int], list[Cents]] = {}
        self.credit = self.written_off = 0

    def bands_of(self, kind: str, entry: int) -> list[Cents]:
        return self.debts.setdefault((kind, 0 if kind == "daily" else entry), [0] * len(self.edges))

    def charge(self, bands: list[Cents], run: Run, due_at: Instant) -> None:
        before, now = 0, self.edges[-1]
        for index, edge in enumerate(self.edges):
            owed = total((run,), edge) if due_at <= edge or edge == now else 0
            bands[index] += owed - before
            before = owed

    def figures(self) -> list[Cents]:
        bands = [sum(band) for band in zip([0] * len(self.edges), *self.debts.values(), strict=True)]
        credit = _spend(bands, self.credit)
        balance = sum(bands) - credit
        return [*reversed(bands), -credit, balance, self.written_off, balance - self.written_off]


def band_edges(reader: Reader, ages: Sequence[int] = _AGES) -> dict[str, list[Instant]]:
    """In each town, the last instant of each age band, oldest first."""
    edges = {}
    for town, now in reader.nows.items():
        zone = reader.towns[town].zone
        edges[town] = [*(zone.end_of(zone.day_of(now) - age - 1) for age in ages), now]
    return edges


def _aged(reader: Reader, ages: Sequence[int], due_at: DueAt) -> dict[str, dict[str, list[Cents]]]:
    """The figures of each case, by debtor. One party's credit never covers another's debt."""
    edges = band_edges(reader, ages)
    accounts: defaultdict[str, dict[str, _Account]] = defaultdict(dict)

    def account_of(case: str, town: str, debtor: str) -> _Account:
        return accounts[case].get(debtor) or accounts[case].setdefault(debtor, _Account(edges[town]))

    for row in reader.rows(POSTINGS):
        (case, town), (account, kind, entry, debtor) = row[:2], _ABOUT(row)
        if account in ("fines", "costs"):
            own = account_of(case, town, debtor)
            own.charge(own.bands_of(kind, entry), run_of(row), due_at(case, town, entry))
        elif account == "written_off":
            account_of(case, town, debtor).written_off += total((run_of(row),), reader.nows[town])
    for case, town, kind, entry, instant, cents, debtor in reader.rows(COVERED):
        own = account_of(case, town, debtor)
        if cents < 0:  # a decision raised it
            own.charge(own.bands_of(kind, entry), once(instant, -cents), due_at(case, town, entry))
        else:
            own.credit += _spend(own.bands_of(kind, entry), cents)
    return {case: {debtor: account.figures() for debtor, account in own.items()} for case, own in accounts.items()}


def _by_case(reader: Reader) -> Iterable[Row]:
    aged = _aged(reader, _AGES, lambda *_: 0)
    for case, town, _, _, _, respondent, _ in cases_opened(reader):
        if any(figures := [*map(sum, zip(*aged.get(case, {}).values(), strict=True))]):
            yield case, town, respondent, *figures


def _by_debtor(reader: Reader, ages: Sequence[int], due_at: DueAt) -> Iterator[Row]:
    """A joint bill has a row of its own, so that it is counted once."""
    aged, names = _aged(reader, ages, due_at), {(row[0], row[2]): row[3] for row in reader.rows(PARTIES)}
    for case, town, *_ in cases_opened(reader):
        for debtor, figures in sorted(aged.get(case, {}).items()):
            if any(figures):
                yield case, town, debtor, name_of(names, case, debtor), *figures


def _overdue(reader: Reader) -> Iterable[Row]:
    dues = {
        (case, entry): HORIZON if reader.nows[town] < stayed_until else due
        for case, town, entry, due, stayed_until in reader.rows(DUES)
    }
    return _by_debtor(reader, (*_AGES, 0), lambda case, _, entry: dues.get((case, entry), 0))


PROJECTION = Projection(
    "aging",
    "Aging of what is unpaid",
    {"case": "text", "town": "text", "respondent": "text", **dict.fromkeys(_SINCE_CHARGED, "money")},
    (CASES, POSTINGS, COVERED),
    _by_case,
    totals=_SINCE_CHARGED,
)
BY_PARTY = Projection(
    "aging-by-party",
    "Aging by party",
    {**dict.fromkeys(("case", "town", "party", "name"), "text"), **dict.fromkeys(_SINCE_CHARGED, "money")},
    (CASES, PARTIES, POSTINGS, COVERED),
    lambda reader: _by_debtor(reader, _AGES, lambda *_: 0),
    totals=_SINCE_CHARGED,
)
OVERDUE = Projection(
    "overdue",
    "Aging from the due date",
    {**dict.fromkeys(("case", "town", "party", "name"), "text"), **dict.fromkeys(_SINCE_DUE, "money")},
    (CASES, PARTIES, POSTINGS, COVERED, DUES),
    _overdue,
    totals=_SINCE_DUE,
)
