"""Another system's export, read through its map and set against the ledger."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from ms4_es.domain.case import Case
from ms4_es.errors import Problem
from ms4_es.importing.files.source import Source, fact_columns
from ms4_es.importing.maps.diff import StoredCase, match_twins
from ms4_es.importing.maps.map_file import COLUMN, TicketMap
from ms4_es.importing.maps.respondents import assign_parties
from ms4_es.importing.maps.rows import RowFact, RuleMatcher
from ms4_es.importing.maps.series import SUMS, series_in
from ms4_es.importing.maps.sync_plan import CasePlan, NewFact
from ms4_es.importing.maps.tickets import TicketReader
from ms4_es.recording.outcome import Recorded, Skipped
from ms4_es.recording.parse import Submission
from ms4_es.session import LedgerSession
from ms4_es.workers import Progress


class Export:
    def __init__(self, ticket_map: TicketMap, source: Source, exported: date | None) -> None:
        self.map = ticket_map
        self.source = source
        self.exported = exported
        self.matcher = RuleMatcher(ticket_map)
        reader = TicketReader(ticket_map, source, self.matcher)
        self.cases, self.twins = reader.read(), reader.twins
        self.stored: dict[str, Case] = {}
        self.plans: list[CasePlan] = []
        self.origins: dict[str, NewFact] = {}  # by its submission's place

    def compare(self, session: LedgerSession, progress: Progress) -> None:
        """Plan each case. Call it in the transaction that records the result."""
        head = session.log.head()
        towns = session.towns(head)
        self.stored = {case.id: case for case in session.log.cases(self.cases, head)}
        stored_cases = {name: StoredCase(case) for name, case in self.stored.items()}
        latest = max((case.latest_export for case in stored_cases.values()), default="")
        for twins in self.twins:
            match_twins(twins, stored_cases, self.map.rules)
        for done, (name, tickets) in enumerate(self.cases.items(), 1):
            stored_case = stored_cases.pop(name, None) or StoredCase(None)
            zone = towns[self.stored[name].town].zone if name in self.stored else None
            facts = [fact for ticket in tickets for row in ticket.rows for fact in row.facts]
            parties = assign_parties(facts, stored_case, self.map.separator)
            plan = CasePlan(name, stored_case, zone, self.exported, latest)
            plan.build(series_in(self.map, tickets, stored_case.series_ids), parties)
            self.plans.append(plan)
            progress("Comparing", done, len(self.cases))

    def submissions(self) -> Iterator[Submission]:
        for plan in self.plans:
            for fact in plan.steps:
                if isinstance(fact, NewFact):
                    where = f"{_where(fact)} ({fact.origin.rule.name})"
                    where = where if where not in self.origins else f"{_where(fact)} ({fact.id})"
                    self.origins[where] = fact
                    fields = {"type": fact.kind.__name__, "case": plan.case, "id": fact.id, **fact.values}
                    yield Submission(fields, where, fact.estimated)

    @property
    def problems(self) -> list[Problem]:
        return [*self.source.problems, *(problem for plan in self.plans for problem in plan.problems)]

    def money_columns(self) -> dict[tuple[str, str], str]:
        """The source's column for each sum, by the id of its new fact and the name of its field."""
        return {
            (fact.id, name): " and ".join(fact.origin.rule.columns(name) or fact.origin.rule.columns(*SUMS))
            or "a value in the map"
            for fact in self.origins.values()
            for name in fact_columns().of_kind("money")
            if name in fact.values
        }

    def with_known(self, recorded: Recorded) -> Recorded:
        """Counts in the facts that the ledger already had, which were never submitted."""
        new, numbers, skipped, count = iter(recorded.entries), list[int](), [*recorded.skipped], recorded.duplicates
        for plan in self.plans:
            for step in plan.steps:
                if isinstance(step, NewFact):
                    numbers.append(next(new))
                    continue
                fact, stored = step
                numbers.append(stored.entry.entry)
                count += 1
                if amount := fact.values.get("amount"):
                    where = f"{fact.row.where} ({fact.rule.name})"
                    skipped.append(Skipped(where, plan.case, fact.rule.kind.__name__, amount, stored.entry.id))
        return replace(recorded, duplicates=count, entries=tuple(numbers), skipped=tuple(skipped))

    def notes(self) -> Iterator[str]:
        return self.matcher.notes() if self.source.count else iter(())

    def locate(self, problem: Problem) -> Problem:
        """Report a fact's fault on the source's column, or on the map if the value is fixed there."""
        if problem.where not in self.origins:
            return problem
        fact = self.origins[problem.where]
        if problem.field == "case":
            column = " and ".join(COLUMN.findall(self.map.case) if self.map.case else self.map.key)
        else:
            column = fact.origin.column(problem.field) if isinstance(fact.origin, RowFact) else ""
        if column:
            return Problem(_where(fact), column, problem.message)
        if problem.field in ("town", "premises"):
            return Problem(self.map.name, f"{fact.origin.rule.key}.{problem.field}", problem.message)
        return problem


def _where(fact: NewFact) -> str:
    return fact.origin.row.where if isinstance(fact.origin, RowFact) else fact.origin.ticket.where
