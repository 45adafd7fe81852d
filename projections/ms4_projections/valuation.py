"""From the gross receivable to the net, and the allowance rates that the town's own collections suggest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date

from dateutil.relativedelta import relativedelta

from ms4_es.accounting.daily_postings import UNENFORCEABLE_STANDINGS
from ms4_es.domain.cashiering.items import Item, live_items, of_kind
from ms4_es.domain.events import AllowanceRatesSet
from ms4_es.domain.events.closing import AGE_BANDS, POLICIES
from ms4_es.domain.money import Cents, cents, decimal
from ms4_es.law.procedure.collecting.standing import STANDINGS
from ms4_es.law.receivables.postings import Totals
from ms4_es.reports.projection import Projection, Reader, Row
from ms4_projections.aging import band_edges
from ms4_projections.cases import CASES, cases_opened
from ms4_projections.parties import PARTIES, name_of
from ms4_projections.postings import POSTINGS, totals_by_debtor
from ms4_projections.standing import PORTIONS, unpaid_portions

POLICY = "The town's auditor confirms this policy: a fine counts as a receivable once it is an enforceable claim."
_ENFORCEABLE = ("established", "secured")
_FIGURES = ("gross", *UNENFORCEABLE_STANDINGS, "credit", "enforceable", "allowance", "net", *AGE_BANDS)
_WHOLE = 10_000  # a rate is in hundredths of a percent
_LOOK_BACK_MONTHS = (12, 18, 24)
_OLDEST_FIRST = [(standing, band) for band in reversed(AGE_BANDS) for standing in STANDINGS]
_BARRED_FIRST = sorted(_OLDEST_FIRST, key=lambda cell: cell[0] != "barred")

Debtor = tuple[str, str]  # a case, and a party or the parties to a joint bill
Cells = Counter[tuple[str, str]]  # cents by standing and age band


def _take(cells: Cells, amount: Cents, order: Iterable[tuple[str, str]]) -> Cells:
    """Removes an amount from the cells in some order, and returns what it removed from each."""
    taken: Cells = Counter()
    for cell in order:
        if amount <= 0:
            break
        taken[cell] = min(amount, cells[cell])
        amount -= taken[cell]
    cells.subtract(taken)
    return taken


def _on_the_books(reader: Reader, totals: Mapping[Debtor, Totals]) -> defaultdict[Debtor, Cells]:
    """What is unpaid and not written off. A write-off names no dollars, so it takes the barred and then the oldest."""
    edges = band_edges(reader)
    unpaid: defaultdict[Debtor, Cells] = defaultdict(Counter)
    for portion in unpaid_portions(reader):
        older = 0
        for band, edge in zip(reversed(AGE_BANDS), edges[portion.town], strict=True):
            charged = portion.charged_by(edge)
            unpaid[portion.case, portion.debtor][portion.standing, band] += charged - older
            older = charged
    for debtor, cells in unpaid.items():
        _take(cells, totals.get(debtor, Totals()).written_off, _BARRED_FIRST)
    return unpaid


def _enforceable(cells: Cells, band: str) -> Cents:
    return sum(cells[standing, band] for standing in _ENFORCEABLE)


def _recorded_rates(reader: Reader) -> dict[str, Item[AllowanceRatesSet]]:
    settings = (item for stream in reader.streams(POLICIES) for item in of_kind(live_items(stream), AllowanceRatesSet))
    return {item.fact.town: item for item in settings}


def _valuation(reader: Reader) -> Iterator[Row]:
    totals, rates = totals_by_debtor(reader), _recorded_rates(reader)
    unpaid, towns = _on_the_books(reader, totals), {row[0]: row[1] for row in cases_opened(reader)}
    names = {(row[0], row[2]): row[3] for row in reader.rows(PARTIES)}
    for (case, debtor), sums in sorted(totals.items()):
        if case not in towns:
            continue
        cells, gross, town = unpaid[case, debtor], sums.balance - sums.written_off, towns[case]
        unenforceable = [sum(cells[standing, band] for band in AGE_BANDS) for standing in UNENFORCEABLE_STANDINGS]
        aged = {band: _enforceable(cells, band) for band in AGE_BANDS}
        doubtful = sum(aged[band] * cents(getattr(rates[town].fact, band)) for band in aged) if town in rates else 0
        allowance = (doubtful + _WHOLE // 2) // _WHOLE
        net = gross - sum(unenforceable) - allowance
        figures = gross, *unenforceable, gross - cells.total(), sum(aged.values()), allowance, net, *aged.values()
        if any(figures):
            yield case, town, debtor, name_of(names, case, debtor), *figures


def _valuation_notes(reader: Reader) -> Iterator[str]:
    yield POLICY
    rates = _recorded_rates(reader)
    for town in sorted(reader.towns.keys() - rates.keys()):
        name = reader.towns[town].adoptions[-1].pack.name
        yield f"No allowance rates are recorded for the {name}, so its allowance is zero. A supervisor records them."


def _proposed_rates(reader: Reader) -> Iterator[Row]:
    """Of what was enforceable on some earlier days, the share that has not been paid since."""
    today, paid_by_now = date(*reader.question.as_of.timetuple()[:3]), totals_by_debtor(reader)
    owed: Counter[tuple[str, str]] = Counter()
    collected: Counter[tuple[str, str]] = Counter()
    for months in _LOOK_BACK_MONTHS:
        earlier = reader.at(today - relativedelta(months=months))
        totals, towns = totals_by_debtor(earlier), {row[0]: row[1] for row in earlier.rows(CASES)}
        for debtor, cells in _on_the_books(earlier, totals).items():
            town = towns[debtor[0]]
            owed.update({(town, band): _enforceable(cells, band) for band in AGE_BANDS})
            paid_since = paid_by_now.get(debtor, Totals()).paid - totals.get(debtor, Totals()).paid
            paid = _take(cells, paid_since, _OLDEST_FIRST)
            collected.update({(town, band): _enforceable(paid, band) for band in AGE_BANDS})
    rates = _recorded_rates(reader)
    for town in sorted(reader.towns):
        for band in AGE_BANDS:
            whole, part = owed[town, band], collected[town, band]
            proposed = decimal(((whole - part) * _WHOLE + whole // 2) // whole) if whole else None
            recorded = (getattr(rates[town].fact, band), rates[town].entry) if town in rates else (None, None)
            yield town, band, whole, part, proposed, *recorded


PROJECTION = Projection(
    "valuation",
    "Valuation of the receivable",
    {**dict.fromkeys(("case", "town", "party", "name"), "text"), **dict.fromkeys(_FIGURES, "money")},
    (CASES, PARTIES, POSTINGS, PORTIONS),
    _valuation,
    totals=_FIGURES,
    notes=_valuation_notes,
)
RATES = Projection(
    "allowance-rates",
    "Allowance rates",
    {
        **dict.fromkeys(("town", "age"), "text"),
        **dict.fromkeys(("owed", "collected"), "money"),
        **dict.fromkeys(("proposed_percent", "recorded_percent"), "number"),
        "entry": "count",
    },
    (CASES, POSTINGS, PORTIONS),
    _proposed_rates,
    notes=lambda _: [
        "Each proposed rate is the share of what was enforceable 12, 18 and 24 months ago, at that age, that has not "
        "been collected since. An age with nothing owed then has no proposal. The town's auditor confirms the rates."
    ],
)
