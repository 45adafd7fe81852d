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
from ms4_es.importing.maps.diff import News, differing, news_of
from ms4_es.importing.maps.particulars import changed_particulars
from ms4_es.importing.maps.recipes import Given
from ms4_es.importing.maps.respondents import AS_PARTY, Party
from ms4_es.importing.maps.series import DOCUMENTS, MOVES, Series, differences
from ms4_es.importing.maps.stored_facts import Held, Holdings
from ms4_es.importing.maps.tickets import Ticket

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
    outcome: str  # in words, with the mend if it was not

    @property
    def told(self) -> str:
        was, now = (quoted(each) if each else "empty" for each in (self.was, self.now))
        done = "new fact:" if self.recorded else "NOT RECORDED:"
        return f"case {self.case}: {self.column} went from {was} to {now}; {done} {self.outcome}"


@dataclass(frozen=True, slots=True)
class Fact:
    """One to record."""

    kind: type[e.Event]
    id: str
    values: dict[str, Any]
    estimated: tuple[str, ...]
    origin: Given | Series
    further: bool


@dataclass
class Bringing:
    case: str
    holdings: Holdings
    zone: Zone | None  # None for a new case
    exported: date | None
    latest_export: str  # of those in the ledger
    first_rows_only: bool = False
    steps: list[Fact | tuple[Given, Held]] = field(default_factory=list)  # each new fact, or one already held
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)  # the places of what only --exported would bring in

    def bring(self, series: list[Series], parties: list[Party]) -> None:
        known = {each.ticket for each in series if self.holdings.said(each.id)}
        for each in series:
            self._series(each, each.ticket in known)
        openings = [each for each in series if issubclass(each.recipe.kind, e.Opening)]
        if any(self.holdings.said(opening.id) for opening in openings):
            self._particulars([fact for opening in openings for fact in opening.facts if not fact.faulty], parties)
        for party in parties:
            row = party.origin.row
            row.used = True
            if party.is_new and self._may_bring(row.where, further=True, known=row.ticket in known):
                values = {AS_PARTY[name]: value for name, value in party.details.items()}
                values |= {"at": party.at, "party": party.number, "role": "other"}
                self.steps.append(
                    Fact(e.PartyAdded, party.id_in(self.case), values, ("at", "role"), party.origin, True)
                )

    def _series(self, series: Series, known: bool) -> None:
        held = self.holdings.corrected(series.id)
        news = news_of(series, held, self.zone)
        if news and held:
            states = (
                news_of(series, account, self.zone) for account in self.holdings.accounts_of(series.id, self.exported)
            )
            news = next((state for state in states if not state), news)
        self.steps += [
            (fact, news.known.get(fact) or held[-1]) for fact in series.facts if fact in news.known or not news
        ]
        for fact, first in series.passed_over:
            for name in differences(fact, first) if fact.row.used else ():
                fix = f'if each row is a fact of its own, give {series.recipe.key} per = "row"'
                why = "a decision fixes the sum" if series.decided and name == "amount" else fix
                self._tell(fact, name, first.values.get(name), None, f"{first.row.where} was used instead; {why}")
        if not news or (self.exported is None and held and not self._only_further(series, news, held)):
            return
        for fact in news.new:
            self._new(series, fact, known, bool(held))
        for fact, earlier, names in news.superseding + news.altered:
            if self._may_bring(fact.row.where, further=True, known=True):
                self._altered(series, fact, earlier, names, (fact, earlier, names) in news.superseding)
        if news.gap:
            self._move(series, news, held, known)

    def _only_further(self, series: Series, news: News, held: list[Held]) -> bool:
        """With no date for a change, a ticket's first row must still say what it said."""
        first = series.facts[0] if series.facts else None
        if first is None or first.further or first.faulty or first in news.known:
            return True
        earlier = next((stored for stored in held if stored.kind is series.recipe.kind), held[0])
        for name in [*differing(first, earlier, self.zone)][:1] if earlier.kind is series.recipe.kind else ["at"]:
            taken = f"id {quoted(series.id)} is taken by entry {earlier.entry.entry}"
            self._refuse(first, name, f"{taken}, whose {name} differs ({quoted(earlier.values[name])} there)")
            return False
        return True

    def _refuse(self, fact: Given, name: str, cause: str) -> None:
        fix = "if this is a later export, give its date with --exported, and if not, correct that entry"
        self.problems.append(Problem(fact.row.where, fact.column(name) or name, f"{cause}; {fix}"))

    def _may_bring(self, where: str, *, further: bool, known: bool) -> bool:
        if self.exported is None:
            if further and known:
                self.withheld.append(where)
            return not (further and (known or self.first_rows_only))
        if known and self.exported.isoformat() < self.latest_export:
            later = f"the ledger holds a later export, of {brief(date.fromisoformat(self.latest_export))}"
            self.problems.append(Problem("", "exported", f"{later}, so this one can change nothing; check its date"))
            return False
        return True

    def _day(self, ticket: Ticket) -> date:
        """The export's, for a change that has no date of its own."""
        assert self.exported
        if (latest := max(ticket.rows, key=lambda row: row.day)).day > self.exported:
            cause = f"it has a fact of {brief(latest.day)}, which is after the export's date"
            self.problems.append(Problem(latest.where, "exported", f"{cause}; check both"))
        return max(self.exported, latest.day)

    def _new(self, series: Series, fact: Given, known: bool, later: bool) -> None:
        if self._may_bring(fact.row.where, further=fact.further or (later and not fact.faulty), known=known):
            values, kind = fact.values, series.recipe.kind
            if known and self.exported and "at" in fact.estimated:
                values = values | {"at": self._day(fact.row.ticket)}
            dated = later or (kind in MOVES and kind not in DOCUMENTS) or (known and kind is e.DecisionEntered)
            id = self.holdings.new_id(series.id, self.exported if dated else None)
            self.steps.append(Fact(kind, id, values, fact.estimated, fact, fact.further))

    def _altered(self, series: Series, fact: Given, earlier: Held, names: list[str], supersedes: bool) -> None:
        kind = series.recipe.kind
        if supersedes:
            values, id = fact.values | {"at": self._day(series.ticket)}, self.holdings.new_id(series.id, self.exported)
            self.steps.append(Fact(kind, id, values, tuple({*fact.estimated, "at"}), fact, True))
        fix = f"no new fact can record it; if the export is right, run `ms4 correct {earlier.entry.entry}`"
        for name in names:
            self._tell(fact, name, earlier.values[name], kind if supersedes else None, "" if supersedes else fix)

    def _move(self, series: Series, news: News, held: list[Held], known: bool) -> None:
        """Records a rise or a fall in a sum."""
        last = max(series.restated.values(), key=lambda fact: fact.row.day, default=None)
        fact = last or next(iter(series.facts), None)
        where = fact.row.where if fact else series.ticket.where
        if not self._may_bring(where, further=True, known=known):
            return
        kind, before = MOVES[series.recipe.kind][news.gap < 0], held[-1].values if held else {}
        at = (
            news.dating.values["at"]
            if news.dating
            else last.row.day
            if last and not known
            else self._day(series.ticket)
        )
        was, now, column = series.total - news.gap, series.total, " and ".join(series.recipe.columns("amount", "costs"))
        why = f"The source's {column or 'sum'} went from {dollars(was)} to {dollars(now)}."
        said = fact.values if fact else {}
        if kind is series.recipe.kind:
            values = {name: value for name, value in said.items() if name != "receipt" or value != before.get(name)}
        else:
            paired = {name: before.get(name) or said.get(name) for name in ("number", "party", "receipt")}
            values = {**paired, "reason": why, "approved_by": UNKNOWN}
        values |= {
            "at": at,
            "amount": str(decimal(abs(news.gap))),
            "note": None if values.get("reason") == why else why,
        }
        values = {name: value for name, value in values.items() if value and name in fields_of(kind)}
        estimated = ("amount" if news.dating else "at", *(name for name in values if values[name] == UNKNOWN))
        self.steps.append(
            Fact(kind, self.holdings.new_id(series.id, self.exported), values, estimated, fact or series, True)
        )
        outcome = f"{title_of(kind.__name__)}, {dollars(abs(news.gap))}, on {brief(at)}"
        self.changes.append(
            Change(where, self.case, column, str(decimal(was)), str(decimal(now)), kind.__name__, outcome)
        )

    def _particulars(self, openings: list[Given], parties: list[Party]) -> None:
        id, changed = f"{self.case}/particulars", partial(changed_particulars, openings, parties, self.holdings)
        if not all(any(changed(account)) for account in self.holdings.accounts_of(id, self.exported)):
            return
        for kind, origin, values, was, party in changed(self.holdings.said(id)):
            if self.exported is None and party is None:
                for name, value in was.items():
                    has = f"the case has {quoted(value)}" if value else "the case has none"
                    self._refuse(origin, name, f"{has}, not {quoted(values[name])}")
            elif self._may_bring(origin.row.where, further=True, known=True):
                dated = values | {"at": self._day(origin.row.ticket), "party": party}
                self.steps.append(Fact(kind, self.holdings.new_id(id, self.exported), dated, ("at",), origin, True))
                for name, value in was.items():
                    self._tell(origin, name, value, kind, now=values[name])

    def _tell(
        self, fact: Given, name: str, was: object, kind: type[e.Event] | None, fix: str = "", now: object = None
    ) -> None:
        outcome = f"{title_of(kind.__name__)} on {brief(self.exported)}" if kind and self.exported else fix
        texts = (None if each is None else str(each) for each in (was, now or fact.values.get(name)))
        column, recorded = fact.column(name) or name, kind.__name__ if kind else None
        self.changes.append(Change(fact.row.where, self.case, column, next(texts), next(texts), recorded, outcome))
