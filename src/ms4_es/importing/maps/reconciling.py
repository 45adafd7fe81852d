"""Compares the ledger with the source, both ways. It reports, and never records."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from ms4_es.domain.case import Case
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, fields_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.money import Cents, decimal
from ms4_es.domain.values import read_value
from ms4_es.domain.wording import quoted
from ms4_es.domain.zone import Instant, When, instant_of
from ms4_es.errors import Problem, Refused
from ms4_es.importing.files.source import place_order
from ms4_es.importing.limits import refusal
from ms4_es.importing.maps.diff import split_id
from ms4_es.importing.maps.export import Export
from ms4_es.importing.maps.map_file import COLUMN, Rule
from ms4_es.importing.maps.rows import Unmatched
from ms4_es.importing.maps.sync_plan import Change
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town
from ms4_es.session import LedgerSession
from ms4_es.workers import Progress

ABSENT = "absent from the source"  # a difference's place, if its case has no row
_REWRITTEN = ("violation", CONFIDENTIAL_FIELD)  # the ledger stores something else in these


@dataclass(frozen=True, slots=True)
class Repeat:
    """A row for a ticket that another row gave. It adds nothing."""

    where: str
    ticket: str
    first: str  # the row that was used
    differs: tuple[str, ...]  # the columns in which the two disagree


@dataclass(frozen=True, slots=True)
class Absence:
    """A ticket that an earlier export imported, and that this one lacks."""

    ticket: str
    case: str
    ours: Decimal  # the whole case's balance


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
    as_of: When | None  # the export's date, else the map's; None for the time of the import
    ours: Decimal
    theirs: Decimal | None  # None if the map names no balance column
    differences: tuple[Difference, ...]
    repeats: tuple[Repeat, ...]
    exported: date | None = None
    absent: tuple[Absence, ...] = ()
    changes: tuple[Change, ...] = ()
    unmatched: tuple[Unmatched, ...] = ()


def reconcile(session: LedgerSession, export: Export, new: Sequence[AnyEntry], progress: Progress) -> Reconciliation:
    """Counts what the ledger holds and the entries that would be added, so a dry run gives the same answer."""
    books, compared = _Books(session, export, new), export.map.balance is not None
    our_total, their_total, differences = 0, 0, []
    for done, (case, tickets) in enumerate(export.cases.items(), 1):
        ours, given = books.balance(case), [balance for ticket in tickets if (balance := ticket.balance) is not None]
        our_total, their_total = our_total + ours, their_total + sum(given)
        if compared and ours != sum(given):
            theirs = decimal(sum(given)) if given else None
            differences.append(Difference(tickets[0].where, case, decimal(ours), theirs, decimal(ours - sum(given))))
        progress("Reconciling", done, len(export.cases))
    absent = books.in_force([*_missing_tickets(session, export)])
    _check_spellings(export, [key for key, _ in absent])
    balances = {case: books.balance(case) for case in dict.fromkeys(case for _, case in absent)}
    for case, ours in balances.items():
        if ours and case not in export.cases:
            our_total += ours
            differences += [Difference(ABSENT, case, decimal(ours), None, decimal(ours))] if compared else []
    return Reconciliation(
        rows=export.source.count,
        tickets=sum(map(len, export.cases.values())),
        as_of=books.as_of,
        ours=decimal(our_total),
        theirs=decimal(their_total) if compared else None,
        differences=tuple(differences),
        repeats=tuple(sorted(_repeats(export), key=lambda repeat: place_order(repeat.where))),
        exported=export.exported,
        absent=tuple(Absence(key, case, decimal(balances[case])) for key, case in absent),
        changes=tuple(change for plan in export.plans for change in plan.changes),
        unmatched=export.matcher.unmatched(),
    )


def _check_spellings(export: Export, absent: list[str]) -> None:
    """A spreadsheet drops leading zeros, and every ticket would then come in a second time."""
    gone = {key.lstrip("0").casefold(): key for key in absent}
    for ticket in (ticket for name, tickets in export.cases.items() if name not in export.stored for ticket in tickets):
        if (key := gone.get(ticket.key.lstrip("0").casefold(), ticket.key)) != ticket.key:
            cause = f"{quoted(ticket.key)} is new, and the ledger's {quoted(key)} is absent"
            fix = "if a spreadsheet changed the keys, export again and don't open the file"
            problem = Problem(ticket.where, " and ".join(export.map.key), f"{cause}; {fix}")
            if export.exported:
                raise Refused([problem])
            export.source.note(str(problem))
            return


def _repeats(export: Export) -> Iterator[Repeat]:
    for ticket in (ticket for tickets in export.cases.values() for ticket in tickets):
        first = next((row for row in ticket.rows if row.used), ticket.rows[0])
        others = [row for row in ticket.rows if row is not first]
        earliest = {row.content: row for row in reversed(ticket.rows)} if others else {}
        for row in others:
            if not row.used:
                like = twin if (twin := earliest[row.content]).used else first
                differs = (
                    name for name in like.cells | row.cells if str(like.cells.get(name)) != str(row.cells.get(name))
                )
                yield Repeat(row.where, ticket.key, like.where, tuple(differs))


class _Books:
    def __init__(self, session: LedgerSession, export: Export, new: Sequence[AnyEntry]) -> None:
        self.session = session
        self.head = session.log.head()
        self.towns = session.towns(self.head)
        self.name, self.as_of = export.map.name, export.exported or export.map.as_of
        self.now = instant_of(session.clock())
        self.entries: dict[str | None, list[AnyEntry]] = {name: [*case.entries] for name, case in export.stored.items()}
        for entry in new:
            self.entries.setdefault(entry.case, []).append(entry)

    def in_force(self, tickets: list[tuple[str, AnyEntry]]) -> list[tuple[str, str]]:
        """The key and case of the tickets that had begun by the day compared, and were not voided."""
        wanted = {entry.case or "" for _, entry in tickets if entry.case not in self.entries}
        self.entries |= {case.id: [*case.entries] for case in self.session.log.cases(wanted, self.head)}
        found = []
        for key, entry in tickets:
            case = Case(self.entries[entry.case])
            town = self.towns[case.town]
            live = entry.entry not in case.voids or any(stored.replaces == entry.entry for stored in case.entries)
            if live and town.zone.span(entry.fact.at)[0] <= self._moment(town):
                found.append((key, case.id))
        return found

    def balance(self, name: str) -> Cents:
        if name not in self.entries:
            return 0
        case = Case(self.entries[name])
        moment = self._moment(town := self.towns[case.town])
        return CaseFile(case, town).at(moment).totals(moment).balance

    def _moment(self, town: Town) -> Instant:
        try:
            return self.now if self.as_of is None else town.zone.through(self.as_of)
        except ValueError as error:  # a time that the clocks skip or repeat
            raise refusal(f"{self.name}: as_of", str(error)) from None


def _missing_tickets(session: LedgerSession, export: Export) -> Iterator[tuple[str, AnyEntry]]:
    """Yield the key and first entry of each ticket that an earlier export had, and that this one lacks.

    The ledger does not store maps. It knows a map's entries by their ids, by the fixed text in their case's id, and by
    the town and other values that the map fixes.
    """
    rule = export.map.opening or export.map.rules[0]
    parts = COLUMN.split(export.map.case or "{key}")
    start, end = (parts[0], parts[-1]) if len(parts) > 1 else (parts[0], "")
    present = {
        (name, key) for name, tickets in export.cases.items() for key in (name, *(ticket.key for ticket in tickets))
    }
    towns = {case.town for case in export.stored.values()} if rule.columns("town") else None
    fixed = _fixed(rule)
    for entry in session.log.of_type(rule.kind.__name__, session.log.head()):
        case = entry.case or ""
        found = re.fullmatch(rf"(?:/(.+))?/{re.escape(rule.name)}", split_id(entry.id)[0].removeprefix(case))
        if not (found and entry.id.startswith(case) and entry.channel == "import"):
            continue
        key, values = found[1] or case, {name: getattr(entry.fact, name) for name in fixed} | {"town": entry.town}
        if (
            (case, key) not in present
            and (case.startswith(start) and case.endswith(end) and (export.map.case or key == case))
            and (not towns or entry.town in towns)
            and all(values[name] in (None, value) for name, value in fixed.items())
        ):
            present.add((case, key))
            yield key, entry


def _fixed(rule: Rule) -> dict[str, object]:
    specs = fields_of(rule.kind)
    return {
        name: read_value(specs[name], patterns[0])
        for name, patterns in rule.fields.items()
        if not rule.columns(name) and specs[name].kind in ("token", "name", "text") and name not in _REWRITTEN
    }
