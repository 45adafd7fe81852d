"""Works out what to record of one case in an export, given what the ledger holds of it."""

from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any

from ms4_es.domain import events as e
from ms4_es.domain.catalog import fields_of, title_of
from ms4_es.domain.money import decimal, dollars
from ms4_es.domain.wording import brief, quoted
from ms4_es.domain.zone import Zone
from ms4_es.errors import Problem
from ms4_es.importing.maps.diff import Diff, StoredCase, StoredFact, diff_of, is_stored
from ms4_es.importing.maps.respondents import AS_PARTY, Party, changed_details
from ms4_es.importing.maps.rows import RowFact
from ms4_es.importing.maps.series import ADJUSTMENTS, DOCUMENTS, Series, choose_facts, differences, disagreements
from ms4_es.importing.maps.tickets import SAY_WHICH, Ticket

UNKNOWN = "Not in the export"


@dataclass(frozen=True, slots=True)
class Change:
    """A value that is not what an earlier export, or an earlier row of its ticket, gave."""

    where: str
    case: str
    column: str
    was: str | None
    now: str | None
    recorded: str | None  # the type of the fact that records it, or None if it was not recorded
    outcome: str  # in words, with the fix if it was not

    @property
    def description(self) -> str:
        was, now = (quoted(value) if value else "empty" for value in (self.was, self.now))
        done = "new fact:" if self.recorded else "NOT RECORDED:"
        return f"case {self.case}: {self.column} went from {was} to {now}; {done} {self.outcome}"


@dataclass(frozen=True, slots=True)
class NewFact:
    kind: type[e.Event]
    id: str
    values: dict[str, Any]
    estimated: tuple[str, ...]
    origin: RowFact | Series


@dataclass
class CasePlan:
    case: str
    stored_case: StoredCase
    zone: Zone | None  # None for a new case
    exported: date | None
    latest_export: str  # the date of the latest one in the ledger
    steps: list[NewFact | tuple[RowFact, StoredFact]] = field(default_factory=list)  # each fact, new or already stored
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def build(self, all_series: list[Series], parties: list[Party]) -> None:
        known = {series.ticket.key for series in all_series if self.stored_case.as_imported(series.id)}
        for series in all_series:
            self._choose_facts(series)
        for series in all_series:
            self._report_rivals(series)
            self._plan_series(series, series.ticket.key in known)
        openings = [series for series in all_series if issubclass(series.rule.kind, e.Opening)]
        if any(self.stored_case.as_imported(opening.id) for opening in openings):
            self._plan_details(openings, parties)
        for party in parties:
            row = party.origin.row
            row.used = True
            cause = f"{quoted(party.details['respondent'])} is a new respondent on a ticket that the ledger has"
            if party.is_new and (row.ticket not in known or self._may_change(row.where, cause)):
                values = {AS_PARTY[name]: value for name, value in party.details.items()}
                values |= {"at": party.at, "party": party.number, "role": "other"}
                self.steps.append(NewFact(e.PartyAdded, party.id_in(self.case), values, ("at", "role"), party.origin))

    def _choose_facts(self, series: Series) -> None:
        versions = self.stored_case.as_imported(series.id), self.stored_case.corrected(series.id)
        is_later = self.exported is not None and self.exported.isoformat() > self.latest_export
        choose_facts(
            series,
            lambda fact: any(is_stored(fact, entries, self.zone) for entries in versions),
            ledger_settles=not is_later,
        )

    def _plan_series(self, series: Series, known: bool) -> None:
        entries = self.stored_case.corrected(series.id)
        diff = diff_of(series, entries, self.zone)
        if diff and entries:
            states = self.stored_case.past_states(series.id, self.exported)
            diff = next((past for state in states if not (past := diff_of(series, state, self.zone))), diff)
        self.steps += [
            (fact, diff.known.get(fact) or entries[-1]) for fact in series.facts if fact in diff.known or not diff
        ]
        for fact in diff.new:
            if fact.faulty or self._may_add(series, fact, known=known, stored=bool(entries)):
                self._add(series, fact, known=known, stored=bool(entries))
        for altered in diff.superseding + diff.altered:
            fact, earlier, (name, *_) = altered
            cause = self._went(fact.column(name) or name, earlier.values[name], fact.values[name], earlier)
            if self._may_change(fact.row.where, cause):
                self._alter(series, *altered, supersedes=altered in diff.superseding)
        if diff.gap:
            self._adjust(series, diff, entries, known)

    def _report_rivals(self, series: Series) -> None:
        """Refuse rows that conflict, and list the values of a used row that gave way to another row's."""
        per_row = f'if each row is a fact of its own, give {series.rule.key} per = "row"'
        for fact, rival in series.conflicts:
            name = next(disagreements(fact, rival))
            values = f"{quoted(fact.values[name])} here and {quoted(rival.values[name])} in {rival.row.where}"
            cause = f"ticket {fact.row.ticket} has {values}, and nothing shows which is later"
            self.problems.append(
                Problem(fact.row.where, fact.column(name) or name, f"{cause}; {per_row}, or else {SAY_WHICH}")
            )
        for fact, first in series.unused:
            for name in differences(fact, first) if fact.row.used else ():
                why = "a decision fixes the sum" if series.decided and name == "amount" else per_row
                self._report(fact, name, first.values.get(name), None, f"{first.row.where} was used instead; {why}")

    def _went(self, column: str, was: object, now: object, earlier: StoredFact | None = None) -> str:
        entry = f" (entry {earlier.entry.entry})" if earlier else ""
        return f"in case {self.case}, {column} went from {quoted(was) if was else 'empty'}{entry} to {quoted(now)}"

    def _may_change(self, where: str, cause: str) -> bool:
        """A ticket that the ledger has changes only by an export that is dated, and is the latest."""
        if self.exported is None:
            fix = "if this is a later export, give its date, and if not, correct the ledger or the row"
            self.problems.append(Problem(where, "exported", f"{cause}; {fix}"))
        elif self.exported.isoformat() < self.latest_export:
            later = f"the ledger holds a later export, of {brief(date.fromisoformat(self.latest_export))}"
            self.problems.append(Problem("", "exported", f"{later}, so this one can change nothing; check its date"))
        else:
            return True
        return False

    def _may_add(self, series: Series, fact: RowFact, *, known: bool, stored: bool) -> bool:
        """A ticket's first fact under a rule needs no export date."""
        if not known or (self.exported is None and not stored):
            return True
        return self._may_change(fact.row.where, f"case {self.case} has no such {series.rule.name} in the ledger")

    def _day(self, ticket: Ticket) -> date:
        """The export's date, for a change that has no date of its own."""
        assert self.exported
        if (latest := max(ticket.rows, key=lambda row: row.day)).day > self.exported:
            cause = f"it has a fact of {brief(latest.day)}, which is after the export's date"
            self.problems.append(Problem(latest.where, "exported", f"{cause}; check both"))
        return max(self.exported, latest.day)

    def _add(self, series: Series, fact: RowFact, *, known: bool, stored: bool) -> None:
        values, kind = fact.values, series.rule.kind
        if known and self.exported and "at" in fact.estimated:
            values = values | {"at": self._day(series.ticket)}
        dated = stored or (kind in ADJUSTMENTS and kind not in DOCUMENTS) or (known and kind is e.DecisionEntered)
        id = self.stored_case.new_id(series.id, self.exported if dated else None)
        self.steps.append(NewFact(kind, id, values, fact.estimated, fact))

    def _alter(self, series: Series, fact: RowFact, earlier: StoredFact, names: list[str], *, supersedes: bool) -> None:
        kind = series.rule.kind
        if supersedes:
            id = self.stored_case.new_id(series.id, self.exported)
            values = fact.values | {"at": self._day(series.ticket)}
            self.steps.append(NewFact(kind, id, values, tuple(dict.fromkeys([*fact.estimated, "at"])), fact))
        fix = f"no new fact can record it; if the export is right, correct entry {earlier.entry.entry}"
        for name in names:
            self._report(fact, name, earlier.values[name], kind if supersedes else None, "" if supersedes else fix)

    def _adjust(self, series: Series, diff: Diff, entries: list[StoredFact], known: bool) -> None:
        """Record a rise or a fall in a sum."""
        last = max(series.restated.values(), key=lambda fact: fact.row.latest, default=None)
        fact = last or next(iter(series.facts), None)
        where = fact.row.where if fact else series.ticket.where
        was, now = series.total - diff.gap, series.total
        column = " and ".join(series.rule.columns("amount", "costs"))
        if known and not self._may_change(where, self._went(column or "the sum", str(decimal(was)), str(decimal(now)))):
            return
        kind, before = ADJUSTMENTS[series.rule.kind][diff.gap < 0], entries[-1].values if entries else {}
        if diff.dating:
            at = diff.dating.values["at"]
        else:
            at = last.row.day if last and not known else self._day(series.ticket)
        why = f"The source's {column or 'sum'} went from {dollars(was)} to {dollars(now)}."
        given = fact.values if fact else {}
        if kind is series.rule.kind:
            values = {name: value for name, value in given.items() if name != "receipt" or value != before.get(name)}
        else:
            paired = {name: before.get(name) or given.get(name) for name in ("number", "party", "receipt")}
            values = {**paired, "reason": why, "approved_by": UNKNOWN}
        values |= {
            "at": at,
            "amount": str(decimal(abs(diff.gap))),
            "note": None if values.get("reason") == why else why,
        }
        values = {name: value for name, value in values.items() if value and name in fields_of(kind)}
        estimated = ("amount" if diff.dating else "at", *(name for name in values if values[name] == UNKNOWN))
        id = self.stored_case.new_id(series.id, self.exported)
        self.steps.append(NewFact(kind, id, values, estimated, fact or series))
        outcome = f"{title_of(kind.__name__)}, {dollars(abs(diff.gap))}, on {brief(at)}"
        self.changes.append(
            Change(where, self.case, column, str(decimal(was)), str(decimal(now)), kind.__name__, outcome)
        )

    def _plan_details(self, openings: list[Series], parties: list[Party]) -> None:
        """Record a change in a party's name or address, or in the premises."""
        facts = [fact for series in openings for fact in series.facts if not fact.faulty]
        id, changed = f"{self.case}/particulars", partial(changed_details, facts, parties, self.stored_case)
        if not all(any(changed(state)) for state in self.stored_case.past_states(id, self.exported)):
            return
        tickets = {series.ticket.key: series.ticket for series in openings}
        for kind, origin, values, was, party in changed(self.stored_case.as_imported(id)):
            name = next(iter(was))
            if self._may_change(origin.row.where, self._went(origin.column(name) or name, was[name], values[name])):
                dated = values | {"at": self._day(tickets.get(origin.row.ticket, openings[0].ticket)), "party": party}
                self.steps.append(NewFact(kind, self.stored_case.new_id(id, self.exported), dated, ("at",), origin))
                for name, value in was.items():
                    self._report(origin, name, value, kind, now=values[name])

    def _report(
        self, fact: RowFact, name: str, was: object, kind: type[e.Event] | None, fix: str = "", now: object = None
    ) -> None:
        outcome = f"{title_of(kind.__name__)} on {brief(self.exported)}" if kind and self.exported else fix
        old, new = (None if value is None else str(value) for value in (was, now or fact.values.get(name)))
        recorded = kind.__name__ if kind else None
        self.changes.append(Change(fact.row.where, self.case, fact.column(name) or name, old, new, recorded, outcome))
