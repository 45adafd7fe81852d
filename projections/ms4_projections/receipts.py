"""Each case's money taken in and paid back. What was voided stays in sight, and is in no `amount`."""

from collections.abc import Iterable, Iterator
from typing import cast

from ms4_es.domain.entry import Entry
from ms4_es.domain.events import Cash, EntryVoided, FinePaid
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
