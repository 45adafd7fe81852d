"""Sorts out the facts that a ticket's rows give. Rows repeat the ticket's own details, which must count once."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from ms4_es.domain import events as e
from ms4_es.domain.money import Cents, cents
from ms4_es.importing.maps.map_file import Recipe, TicketMap
from ms4_es.importing.maps.recipes import Given
from ms4_es.importing.maps.tickets import Ticket

DOCUMENTS = (e.CitationIssued, e.CostsBilled)
# For each type that states a sum: what records a rise in it, and what a fall.
MOVES: dict[type[e.Event], tuple[type[e.Event], type[e.Event]]] = {
    e.FinePaid: (e.FinePaid, e.PaymentReturned),
    e.PaymentReturned: (e.PaymentReturned, e.FinePaid),
    e.RefundIssued: (e.RefundIssued, e.FinePaid),
    e.FineWaived: (e.FineWaived, e.CostCharged),
    **dict.fromkeys((e.CostCharged, *DOCUMENTS), (e.CostCharged, e.FineWaived)),
}
SUMS = ("amount", "costs")
RESPONDENT = ("respondent", "respondent_kind", "respondent_address", "respondent_id")


@dataclass(slots=True, eq=False)
class Series:
    """What one [[fact]] of the map gives for a ticket."""

    id: str  # of its first fact
    ticket: Ticket
    recipe: Recipe
    facts: list[Given] = field(default_factory=list)
    restated: dict[Given, Given] = field(default_factory=dict)  # by a later row, with another sum
    passed_over: list[tuple[Given, Given]] = field(default_factory=list)  # each, and the fact that it differs from
    decided: bool = False  # a decision fixes its sum

    @property
    def total(self) -> Cents:
        return sum(sum_of(self.restated.get(fact, fact).values) for fact in self.facts)

    @property
    def once(self) -> bool:
        """Whether a fact at another time is still the same one. A sum with no date of its own is a running total."""
        recipe = self.recipe
        if recipe.per:
            return recipe.per == "ticket"
        undated = recipe.kind in MOVES and any("at" in fact.estimated for fact in self.facts)
        return issubclass(recipe.kind, e.Opening) or undated


def sum_of(values: Mapping[str, Any]) -> Cents:
    return sum(cents(values[name]) for name in SUMS if values.get(name))


def name_of(kind: type[e.Event], values: Mapping[str, Any]) -> str | None:
    """What tells a fact from others of its type whatever its time, if it has such a thing."""
    if kind in (*DOCUMENTS, e.NoticeServed):
        return values.get("number")
    return values.get("party") if kind is e.PartyAdded else None


def series_in(ticket_map: TicketMap, tickets: list[Ticket], facts: list[Given], held: Collection[str]) -> list[Series]:
    """Of one case. Unless the key is one column, tickets that share a case may share a violation or a citation.

    `held` are the ids of the series that the ledger holds.
    """
    found: dict[str, Series] = {}
    given: dict[str, list[Given]] = {}
    shared = len(ticket_map.key) != 1 and ticket_map.case is not None

    def series_of(ticket: Ticket, recipe: Recipe, party: str | None) -> Series:
        common = shared and not recipe.per and (issubclass(recipe.kind, e.Opening) or recipe.kind in DOCUMENTS)
        id = "/".join([*dict.fromkeys([ticket.case, ticket.case if common else ticket.key]), recipe.name])
        id += f"/{party}" if party and "party" not in recipe.fields else ""  # so that two parties' changes never net
        return found.get(id) or found.setdefault(id, Series(id, ticket, recipe))

    parties: dict[str, list[str]] = {}
    for stem, _, party in (each.rpartition("/") for each in held):
        parties.setdefault(stem, []).append(party)
    for ticket, recipe in product(tickets, ticket_map.recipes):  # a sum that no row gives any longer has fallen
        for party in parties.get(series_of(ticket, recipe, None).id, ()):
            series_of(ticket, recipe, party)
    for fact in facts:
        given.setdefault(series_of(fact.row.ticket, fact.recipe, fact.values.get("party")).id, []).append(fact)
    decisions = {(None if shared else fact.row.ticket, fact.values.get("party")) for fact in facts if _fixes(fact)}
    for id, own in given.items():
        series = found[id]
        series.decided = series.recipe.kind in DOCUMENTS and all(
            (None if shared else series.ticket, fact.values.get("party")) in decisions for fact in own
        )
        _sort_out(series, own)
    return [*found.values()]


def _fixes(fact: Given) -> bool:
    return fact.recipe.kind is e.DecisionEntered and (
        fact.values.get("outcome") == "not_liable" or "amount" in fact.values
    )


def _sort_out(series: Series, given: list[Given]) -> None:
    series.facts = given
    once, taken = series.once, dict[Hashable, Given]()
    for fact in given:
        first = taken.setdefault(_occasion(fact, once), fact)
        latest = series.restated.get(first, first)
        if first is fact:
            fact.row.used = True
        elif _restates(fact, latest) and not series.decided:
            series.restated[first], fact.row.used = fact, True
        elif any(differences(fact, first)):
            series.passed_over.append((fact, first))
    series.facts = [*taken.values()]
    series.restated = {
        first: fact for first, fact in series.restated.items() if sum_of(first.values) != sum_of(fact.values)
    }


def _occasion(fact: Given, once: bool) -> Hashable:
    recipe, values = fact.recipe, fact.values
    if recipe.per:
        return fact.row if recipe.per == "row" else None
    if name := name_of(recipe.kind, values):
        return str(name)
    if issubclass(recipe.kind, e.Opening):  # the same on two tickets is one violation; on two rows of one, any is
        first = fact.row.ticket.rows[0].cells
        return tuple(
            str(first.get(name)) for name in recipe.columns(*(n for n in recipe.fields if n not in RESPONDENT))
        )
    return values.get("party"), str(values.get("number")), None if once else str(values.get("at"))


def _restates(fact: Given, earlier: Given) -> bool:
    return fact.recipe.kind in MOVES and not (fact.faulty or earlier.faulty) and fact.row.day > earlier.row.day


def differences(fact: Given, first: Given) -> Iterator[str]:
    """The fields in which a fact that is left out says something else."""
    for name, value in fact.values.items():
        if str(value) != str(first.values.get(name)) and not (name == "at" and "at" in fact.estimated):
            yield name
