"""Groups the facts that a ticket's rows give. Rows repeat the ticket's details, which must count once."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import product
from typing import Any

from ms4_es.domain import events as e
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.wording import normalized
from ms4_es.importing.maps.map_file import Rule, TicketMap
from ms4_es.importing.maps.rows import RowFact, TicketRow
from ms4_es.importing.maps.tickets import Ticket

DOCUMENTS = (e.CitationIssued, e.CostsBilled)
# For each type that states a sum: what records a rise in it, and what a fall.
ADJUSTMENTS: dict[type[e.Event], tuple[type[e.Event], type[e.Event]]] = {
    e.FinePaid: (e.FinePaid, e.PaymentReturned),
    e.PaymentReturned: (e.PaymentReturned, e.FinePaid),
    e.RefundIssued: (e.RefundIssued, e.FinePaid),
    e.FineWaived: (e.FineWaived, e.CostCharged),
    **dict.fromkeys((e.CostCharged, *DOCUMENTS), (e.CostCharged, e.FineWaived)),
}
_MOST_COMPARED = 20  # the rows of one time with which each later one is compared
SUMS = ("amount", "costs")
RESPONDENT = ("respondent", "respondent_kind", "respondent_address", "respondent_id")


@dataclass(slots=True, eq=False)
class Series:
    """What one [[fact]] of the map gives for a ticket."""

    id: str  # of its first fact
    ticket: Ticket
    rule: Rule
    facts: list[RowFact] = field(default_factory=list)
    restated: dict[RowFact, RowFact] = field(default_factory=dict)  # by a later row, with another sum
    unused: list[tuple[RowFact, RowFact]] = field(default_factory=list)  # each, and the fact that it differs from
    conflicts: list[tuple[RowFact, RowFact]] = field(default_factory=list)  # pairs of which neither is later
    decided: bool = False  # a decision fixes its sum

    @property
    def total(self) -> Cents:
        return sum(sum_of(self.restated.get(fact, fact).values) for fact in self.facts)

    @property
    def once(self) -> bool:
        """Whether a fact at another time is still the same one. A sum with no date of its own is a running total."""
        rule = self.rule
        if rule.per:
            return rule.per == "ticket"
        undated = rule.kind in ADJUSTMENTS and any("at" in fact.estimated for fact in self.facts)
        return issubclass(rule.kind, e.Opening) or undated


def sum_of(values: Mapping[str, Any]) -> Cents:
    return sum(cents(values[name]) for name in SUMS if values.get(name))


def name_of(kind: type[e.Event], values: Mapping[str, Any]) -> str | None:
    """What tells a fact from others of its type whatever its time, if it has such a thing."""
    if kind in (*DOCUMENTS, e.NoticeServed):
        return values.get("number")
    return values.get("party") if kind is e.PartyAdded else None


def series_in(ticket_map: TicketMap, tickets: list[Ticket], stored_ids: Collection[str]) -> list[Series]:
    """Make the series of one case. Unless the key is one column, its tickets may share a violation or a citation.

    `stored_ids` name the series that the ledger holds. Each series still needs `choose_facts`.
    """
    found: dict[str, Series] = {}
    shared = len(ticket_map.key) != 1 and ticket_map.case is not None

    def series_of(ticket: Ticket, rule: Rule, party: str | None) -> Series:
        common = shared and not rule.per and (issubclass(rule.kind, e.Opening) or rule.kind in DOCUMENTS)
        id = "/".join([*dict.fromkeys([ticket.case, ticket.case if common else ticket.key]), rule.name])
        id += f"/{party}" if party and "party" not in rule.fields else ""  # so that two parties' changes never net
        return found.get(id) or found.setdefault(id, Series(id, ticket, rule))

    parties: dict[str, list[str]] = {}
    for stem, _, party in (id.rpartition("/") for id in stored_ids):
        parties.setdefault(stem, []).append(party)
    for ticket, rule in product(tickets, ticket_map.rules):  # a sum that no row gives any longer has fallen
        for party in parties.get(series_of(ticket, rule, None).id, ()):
            series_of(ticket, rule, party)
    decisions = set()
    for ticket in tickets:
        for fact in (fact for row in ticket.rows for fact in row.facts):
            series_of(ticket, fact.rule, fact.values.get("party")).facts.append(fact)
            if _fixes(fact):
                decisions.add((None if shared else ticket, fact.values.get("party")))
    for series in found.values():
        if decisions and series.facts and series.rule.kind in DOCUMENTS:
            owner = None if shared else series.ticket
            series.decided = all((owner, fact.values.get("party")) in decisions for fact in series.facts)
    return [*found.values()]


def _fixes(fact: RowFact) -> bool:
    return fact.rule.kind is e.DecisionEntered and (
        fact.values.get("outcome") == "not_liable" or "amount" in fact.values
    )


def choose_facts(series: Series, is_stored: Callable[[RowFact], bool], *, ledger_settles: bool) -> None:
    """Leave one fact for each occasion: the one that the ledger already has, or else the earliest.

    Rows that disagree at one time are a conflict, unless `ledger_settles` and the ledger has one of them.
    """
    if len(series.facts) < 2:
        for fact in series.facts:
            fact.row.used = True
        return
    once, occasions = series.once, dict[Hashable, list[RowFact]]()
    first_rows: dict[str, TicketRow] = {}
    for fact in series.facts:
        first_row = first_rows.setdefault(fact.row.ticket, fact.row)
        occasions.setdefault(_occasion(fact, once, first_row), []).append(fact)
    series.facts = []
    for facts in occasions.values():
        sound = sorted((fact for fact in facts if not fact.faulty), key=lambda fact: (_time_of(fact), fact.row.rank))
        if sound:
            stored = [fact for fact in sound if is_stored(fact)] if len(sound) > 1 else []
            _choose(series, sound, stored, ledger_settles=ledger_settles)
        series.facts += [fact for fact in facts if fact.unreadable or not sound]  # recording reports their faults


def _choose(series: Series, facts: list[RowFact], stored: list[RowFact], *, ledger_settles: bool) -> None:
    """`facts` are one occasion's, earliest first."""

    def at_time_of(other: RowFact) -> RowFact:
        rivals = [fact for fact in facts if _time_of(fact) == _time_of(other)]
        rivals = [*filter(_has_sum, rivals)] or rivals
        if known := [fact for fact in rivals if fact in stored and ledger_settles]:
            return min(known, key=lambda fact: len(fact.values))
        chosen, *others = (fact for fact in rivals if fact.row.rank == rivals[0].row.rank)
        for position, fact in enumerate(others, 1):
            if rival := next(
                (one for one in rivals[: min(position, _MOST_COMPARED)] if any(disagreements(fact, one))), None
            ):
                series.conflicts.append((fact, rival))
        return chosen

    first = at_time_of(stored[0] if stored else facts[0])
    first.row.used = True
    series.facts.append(first)
    last, sums = None, [fact for fact in facts if _has_sum(fact)]
    if series.rule.kind in ADJUSTMENTS and not series.decided and sums and sums[-1].row.latest > first.row.latest:
        last = at_time_of(sums[-1])
        last.row.used = True
    for fact in facts:
        if first not in stored:  # an empty cell says nothing, so another row may fill it
            for name in [name for name in fact.values if name not in first.values]:
                first.values[name], first.patterns[name] = fact.values[name], fact.patterns.get(name, "")
                first.estimated += (name,) if name in fact.estimated else ()
        if fact not in (first, last) and any(differences(fact, first)):
            series.unused.append((fact, first))
    if last and sum_of(last.values) != sum_of(first.values):
        series.restated[first] = last


def _has_sum(fact: RowFact) -> bool:
    return any(name in fact.values for name in SUMS)


def _time_of(fact: RowFact) -> tuple[datetime, datetime]:
    """A violation goes by its own time, and any other fact by the latest time in its row."""
    if issubclass(fact.rule.kind, e.Opening):
        return fact.moment, fact.row.latest
    return fact.row.latest, fact.moment


def _occasion(fact: RowFact, once: bool, first_row: TicketRow) -> Hashable:
    rule, values = fact.rule, fact.values
    if rule.per:
        return fact.row if rule.per == "row" else None
    if name := name_of(rule.kind, values):
        return str(name)
    if issubclass(rule.kind, e.Opening):  # a ticket has one violation, which it shares with a ticket that has the same
        columns = rule.columns(*(name for name in rule.fields if name not in RESPONDENT))
        return tuple(str(first_row.cells.get(column)) for column in columns)
    return values.get("party"), str(values.get("number")), None if once else str(values.get("at"))


def disagreements(fact: RowFact, other: RowFact) -> Iterator[str]:
    """The fields that both facts fill, with values that differ in more than case or punctuation."""
    for name in differences(fact, other):
        if name in other.values and normalized(str(fact.values[name])) != normalized(str(other.values[name])):
            yield name


def differences(fact: RowFact, first: RowFact) -> Iterator[str]:
    """The fields in which a fact that is left out says something else."""
    for name, value in fact.values.items():
        if str(value) != str(first.values.get(name)) and not (name == "at" and "at" in fact.estimated):
            yield name
