"""Compares our balance of each imported case with the source's. It reports, and never records."""

from dataclasses import dataclass
from decimal import Decimal

from ms4_es.application.recording.batch import Batch
from ms4_es.domain.case import Case
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.money import Cents, decimal
from ms4_es.domain.zone import When
from ms4_es.intake.limits import refusal
from ms4_es.intake.maps.tickets import Repeat, Ticket, Tickets
from ms4_es.law.case_file import CaseFile


@dataclass(frozen=True, slots=True)
class Difference:
    """A case whose balance is not the source's. `theirs` is None where the source gives none."""

    where: str
    case: str
    ours: Decimal
    theirs: Decimal | None
    difference: Decimal  # ours less theirs


@dataclass(frozen=True, slots=True)
class Reconciliation:
    rows: int
    tickets: int
    as_of: When | None  # None for the time of the import
    ours: Decimal
    theirs: Decimal | None  # None if the map names no balance column
    differences: tuple[Difference, ...]
    repeats: tuple[Repeat, ...]


def reconcile(tickets: Tickets, batch: Batch) -> Reconciliation:
    """Counts what the ledger holds and what the batch would add, so a dry run gives the same answer."""
    entries: dict[str | None, list[AnyEntry]] = {name: [*case.entries] for name, case in batch.stored.items()}
    for entry in batch.entries:
        entries.setdefault(entry.case, []).append(entry)
    by_case: dict[str, list[Ticket]] = {}
    for ticket in tickets.by_key.values():
        by_case.setdefault(ticket.case, []).append(ticket)
    compared, as_of = tickets.map.balance is not None, tickets.map.as_of
    our_total, their_total, differences = 0, 0, []
    for done, (case, own) in enumerate(by_case.items(), 1):
        try:
            ours = _balance(Case(entries[case]), batch, as_of) if case in entries else 0
        except ValueError as error:  # a time that the clocks skip or repeat
            raise refusal(f"{tickets.map.name}: as_of", str(error)) from None
        given = [ticket.balance for ticket in own if ticket.balance is not None]
        our_total, their_total = our_total + ours, their_total + sum(given)
        if compared and ours != sum(given):
            theirs = decimal(sum(given)) if given else None
            differences.append(Difference(own[0].row.where, case, decimal(ours), theirs, decimal(ours - sum(given))))
        batch.progress("Reconciling", done, len(by_case))
    return Reconciliation(
        rows=tickets.source.count,
        tickets=len(tickets.by_key),
        as_of=as_of,
        ours=decimal(our_total),
        theirs=decimal(their_total) if compared else None,
        differences=tuple(differences),
        repeats=tuple(tickets.repeats),
    )


def _balance(case: Case, batch: Batch, as_of: When | None) -> Cents:
    town = batch.towns[case.town]
    moment = batch.now if as_of is None else town.zone.through(as_of)
    return CaseFile(case, town).at(moment).totals(moment).balance
