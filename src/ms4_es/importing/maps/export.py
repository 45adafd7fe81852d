"""Another system's export, read through its map and set against the ledger."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date

from ms4_es.domain.case import Case
from ms4_es.domain.wording import counted
from ms4_es.errors import Problem
from ms4_es.importing.files.source import Source
from ms4_es.importing.maps.map_file import COLUMN, TicketMap
from ms4_es.importing.maps.recipes import Given, Recipes
from ms4_es.importing.maps.respondents import sort_out_respondents
from ms4_es.importing.maps.series import series_in
from ms4_es.importing.maps.stored_facts import Holdings
from ms4_es.importing.maps.sync_plan import Bringing, Fact
from ms4_es.importing.maps.tickets import read_tickets
from ms4_es.recording.outcome import Recorded, Skipped
from ms4_es.recording.parse import Submission
from ms4_es.session import LedgerSession
from ms4_es.workers import Progress


class Export:
    def __init__(self, ticket_map: TicketMap, source: Source, exported: date | None) -> None:
        self.map = ticket_map
        self.source = source
        self.exported = exported
        self.cases = read_tickets(ticket_map, source)
        self.recipes = Recipes(ticket_map)
        self.stored: dict[str, Case] = {}
        self.brought: list[Bringing] = []
        self.origins: dict[str, tuple[str, Fact]] = {}  # each new fact and its case, by its submission's place

    def compare(self, session: LedgerSession, progress: Progress, first_rows_only: Collection[str] = ()) -> None:
        """Call it in the transaction that records the result. `first_rows_only` names cases to narrow so."""
        head = session.log.head()
        towns, self.recipes, self.brought = session.towns(head), Recipes(self.map), []
        self.stored = {case.id: case for case in session.log.cases(self.cases, head)}
        holdings = {name: Holdings(case) for name, case in self.stored.items()}
        latest = max((holding.latest_export for holding in holdings.values()), default="")
        for done, (name, tickets) in enumerate(self.cases.items(), 1):
            held = holdings.pop(name, None) or Holdings(None)
            zone = towns[self.stored[name].town].zone if name in self.stored else None
            rows = [row for ticket in tickets for row in ticket.rows if not row.copy]
            for row in rows:
                row.used = False
            facts = [fact for row in rows for fact in self.recipes.facts_of(row)]
            parties = sort_out_respondents(facts, held, self.map.separator)
            self.brought.append(Bringing(name, held, zone, self.exported, latest, name in first_rows_only))
            self.brought[-1].bring(series_in(self.map, tickets, facts, held.series_ids), parties)
            progress("Comparing", done, len(self.cases))

    def submissions(self) -> Iterator[Submission]:
        self.origins = {}
        for own in self.brought:
            for fact in own.steps:
                if isinstance(fact, Fact):
                    where = f"{_where(fact)} ({fact.origin.recipe.name})"
                    where = where if where not in self.origins else f"{_where(fact)} ({fact.id})"
                    self.origins[where] = own.case, fact
                    fields = {"type": fact.kind.__name__, "case": own.case, "id": fact.id, **fact.values}
                    yield Submission(fields, where, fact.estimated)

    @property
    def problems(self) -> list[Problem]:
        return [*self.source.problems, *(problem for own in self.brought for problem in own.problems)]

    def with_known(self, recorded: Recorded) -> Recorded:
        """Counts in the facts that the ledger already held, which were never submitted."""
        new, numbers, skipped, count = iter(recorded.entries), list[int](), [*recorded.skipped], recorded.duplicates
        for own in self.brought:
            for step in own.steps:
                if isinstance(step, Fact):
                    numbers.append(next(new))
                    continue
                fact, held = step
                numbers.append(held.entry.entry)
                count += 1
                if amount := fact.values.get("amount"):
                    where = f"{fact.row.where} ({fact.recipe.name})"
                    skipped.append(Skipped(where, own.case, fact.recipe.kind.__name__, amount, held.entry.id))
        return replace(recorded, duplicates=count, entries=tuple(numbers), skipped=tuple(skipped))

    def notes(self) -> Iterator[str]:
        yield from self.recipes.notes() if self.source.count else ()
        if places := [*dict.fromkeys(where for own in self.brought for where in own.withheld)]:
            rows = f"{counted(len(places), 'row')} (first: {places[0]})"
            yield f"tickets that are already in the ledger have news in {rows}; to record it, give --exported DATE"

    def cases_to_narrow(self, problems: Collection[Problem]) -> set[str]:
        """The cases with these faults, if each has facts beyond its tickets' first rows, and nothing asked for those.

        A plain map has always brought in such a file's first rows, whatever its other rows held, and must still.
        """
        asked = self.exported or self.map.separator or len(self.map.key) != 1 or any(r.per for r in self.map.recipes)
        if asked or any(problem.where not in self.origins for problem in problems):
            return set()
        cases = {self.origins[problem.where][0] for problem in problems}
        return cases if cases <= {case for case, fact in self.origins.values() if fact.further} else set()

    def blame(self, problem: Problem) -> Problem:
        """Lays a fact's fault to the source's column, or to the map if the value is fixed there."""
        if problem.where not in self.origins:
            return problem
        fact = self.origins[problem.where][1]
        if problem.field == "case":
            column = " and ".join(COLUMN.findall(self.map.case) if self.map.case else self.map.key)
        else:
            column = fact.origin.column(problem.field) if isinstance(fact.origin, Given) else ""
        if column:
            return Problem(_where(fact), column, problem.message)
        if problem.field in ("town", "premises"):
            return Problem(self.map.name, f"{fact.origin.recipe.key}.{problem.field}", problem.message)
        return problem


def _where(fact: Fact) -> str:
    return fact.origin.row.where if isinstance(fact.origin, Given) else fact.origin.ticket.where
