"""Money taken in and paid back, which agrees with cash. Voided entries are listed, with an `amount` of zero."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import cast

from ms4_es.accounting.cash_movements import movements_of
from ms4_es.domain.cashiering.deposits import over_or_short
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import Bookkeeping, Cash, DepositMade, EntryVoided, FinePaid
from ms4_es.domain.events.books import DEPOSITS
from ms4_es.domain.events.books import RECEIPTS as TAKEN
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import HORIZON
from ms4_es.law.case_file import CaseFile
from ms4_es.law.receivables.account import KINDS
from ms4_es.reports.projection import History, Projection, Reader, Row


def _rows(file: CaseFile) -> Iterable[Row]:
    for act, amount in file.latest.account.cash:
        fact = act.fact
        yield act.at, HORIZON, act.at, act.entry, fact.at, fact.receipt, KINDS[type(fact)], fact.number, amount, fact.by


RECEIPTS = History(
    "receipts",
    {
        "instant": int,
        "entry": int,
        **dict.fromkeys(("at", "receipt", "kind", "number"), str),
        "cents": int,
        "taken_by": str,
    },
    _rows,
)


def voided_cash(reader: Reader) -> Iterator[tuple[Entry[Cash], int, int | None]]:
    """Each voided entry of cash that is dated by `as_of`, with its void and any entry that corrected it."""
    voids = {x.fact.entry: x for x in reader.of_type("EntryVoided") if type(x.fact) is EntryVoided and x.case}
    for entry in sorted(reader.entries(voids), key=lambda entry: entry.entry):
        town = reader.towns.get(entry.town or "")
        if isinstance(entry.fact, Cash) and town and reader.question.case in (None, entry.case):
            first, last = (void := voids[entry.entry]).transaction
            beside = reader.entries(range(first, last + 1)) if last == first + 1 else ()  # a correction is two entries
            if town.zone.span(entry.fact.at)[0] <= reader.nows[town.id]:
                yield cast(Entry[Cash], entry), void.entry, next((x.entry for x in beside if x.replaces), None)


def _signed(fact: Cash) -> Cents:
    return cents(fact.amount) if type(fact) is FinePaid else -cents(fact.amount)


def _outside_cases(reader: Reader) -> Iterator[Row]:
    """The rows that make each day's total the change in cash: what no case got, a shortage, and a processor's fee."""
    parts: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in reader.rows(RECEIPTS):
        if row[6] == "payment":
            parts[row[1], row[5]].append(row)
    found: list[tuple[int, Bookkeeping, str | None, str, Cents]] = []
    taken: dict[tuple[str, str], Cents] = {}
    for kind, entry, fact, amount in (step for entries in reader.streams(TAKEN) for step in movements_of(entries)):
        paid = parts[fact.town, fact.receipt]
        if kind == "receipt":
            taken[fact.town, fact.receipt] = amount
            later = [row for row in paid if row[4][:10] != fact.at[:10]]
            yield from ((None, *row[1:6], "applied", None, -row[8], row[9]) for row in later)
            found.append(
                (entry, fact, fact.receipt, "unapplied", amount - sum(row[8] for row in paid if row not in later))
            )
        elif kind == "rest_refunded":
            found.append((entry, fact, fact.receipt, "refund", -amount))
        else:
            found.append((entry, fact, fact.receipt, "returned", sum(row[8] for row in paid) - amount))
    for made in (item for entries in reader.streams(DEPOSITS) for item in of_kind(live_items(entries), DepositMade)):
        slip = made.fact
        over = over_or_short(slip, sum(taken.get((slip.town, number), 0) for number in slip.receipts))
        found.append((made.entry, slip, None, "over_short", over if slip.discrepancy else 0))
        found.append((made.entry, slip, None, "card_fee", -cents(slip.fee or "0.00")))
    for entry, event, receipt, kind, amount in found:
        if amount and (at := reader.towns[event.town].zone.span(event.at)[0]) <= reader.nows[event.town]:
            yield None, event.town, at, entry, event.at, receipt, kind, None, amount, event.by


def _answer(reader: Reader) -> Iterable[Row]:
    """A corrected entry is shown in the row of its correction, if that is listed and is of the same day."""
    rows = [row for row in reader.rows(RECEIPTS) if reader.question.wants(row[4])]
    days, voided = {row[3]: row[4][:10] for row in rows}, {}
    for stored, void, replacement in voided_cash(reader):
        fact, town = stored.fact, reader.towns[stored.town or ""]
        if replacement and days.get(replacement) == fact.at[:10]:
            voided[replacement] = _signed(fact), void
        elif reader.question.wants(fact.at):
            what = fact.receipt, f"voided_{KINDS[type(fact)]}", fact.number, 0, fact.by
            rows.append((stored.case, town.id, town.zone.span(fact.at)[0], stored.entry, fact.at, *what))
            voided[stored.entry] = _signed(fact), void
    if not reader.question.case:
        rows += [row for row in _outside_cases(reader) if reader.question.wants(row[4])]
    operators = {entry.entry: entry.operator for entry in reader.entries(row[3] for row in rows)}
    for case, town, _, entry, at, *rest in sorted(rows, key=lambda row: row[2:4]):
        yield at[:10], town, case, *rest, operators.get(entry), entry, *voided.get(entry, (0, None))


PROJECTION = Projection(
    "receipts",
    "Receipts",
    {
        "date": "when",
        **dict.fromkeys(("town", "case", "receipt", "kind", "number"), "text"),
        "amount": "money",
        "taken_by": "text",
        "operator": "text",
        "entry": "count",
        "voided": "money",
        "voided_by": "count",
    },
    (RECEIPTS,),
    _answer,
    totals=("amount", "voided"),
)
