"""The sum that a paper states: what a decision assessed, and which unpaid amounts a notice or certificate covers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ms4_es.documents.notices.draft import Letter
from ms4_es.documents.rendering.content import Column, Table, cell, strong
from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import is_a
from ms4_es.domain.money import Cents, dollars
from ms4_es.domain.wording import counted, listed
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.collecting.demand import assessed_by, beside_and_added
from ms4_es.law.procedure.collecting.standing import Portion, portions_of, standing_at
from ms4_es.law.receivables.adjustments import Adjustment
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.statement.standing_lines import title_of_charge
from ms4_es.law.time.runs import total

Row = tuple[str, Cents]
_UNITS = {"24_hours": "day", "calendar_day": "day", "week": "week"}


def sum_table(rows: Sequence[Row], label: str) -> Table:
    body = [(cell(what), cell(dollars(amount))) for what, amount in rows]
    last = cell(strong(label)), cell(strong(dollars(sum_of(rows))))
    return Table((Column("Item", 82), Column("Amount", 18, right=True)), (*body, last))


def sum_of(rows: Iterable[Row]) -> Cents:
    return sum(amount for _, amount in rows)


class Assessment:
    """What one decision fixed. It is worked out from the facts as found alone."""

    def __init__(self, letter: Letter, decision: int) -> None:
        self.letter = letter
        self.amount: Cents = 0
        self._found: tuple[PartyPosition, Adjustment] | None = None
        for party in letter.position.parties:
            self.amount += assessed_by(party, decision)
            found = party.as_found or party
            for made in found.account.adjustments:
                if made.act.entry == decision:
                    self._found = found, made
        earlier, self._added = beside_and_added(*self._found) if self._found else (0, [])
        self._repeats = earlier > 0 and not self._added  # a default that adds nothing states the earlier sum again

    @property
    def is_on_a_demand(self) -> bool:
        """Whether it is a default that assesses only what the demand notices covered."""
        return bool(self._found and self._found[1].demand)

    def unpaid(self) -> Cents:
        if not self._found:
            return 0
        party, made = self._found
        runs = [
            portion.run
            for portion in portions_of(party)
            if is_assessed(portion) or portion.charge.kind == "bill"  # another party's protest may keep it contested
            if portion.charge in made.scope or portion.charge.act is made.act
            if portion.ground.decision in (None, made.act) or self._repeats
        ]
        return total(runs, self.letter.now)

    def rows(self) -> list[Row]:
        """They add up to the amount."""
        if not self._found:
            return []
        party, made = self._found
        assert is_a(made.act, e.DecisionEntered)
        through, dismissed = (made.demand or made.act).at, made.act.fact.dismissed
        charges = self._added or made.scope
        rows = [row for charge in charges if charge.violation not in dismissed for row in _charged(charge, through)]
        if difference := self.amount - sum_of(rows):
            rows.append((_why_it_differs(party, made, difference), difference))
        return rows


def _charged(charge: Charge, through: int) -> Iterator[Row]:
    if charge.accrual:
        by_rate = Counter[Cents]()
        for run in charge.runs:
            by_rate[run.each] += run.before(through + 1).times
        for rate, count in (+by_rate).items():
            periods = counted(count, _UNITS[charge.accrual.rule.unit])
            yield (
                f"Daily fines, violation {charge.violation}: {periods} \N{MULTIPLICATION SIGN} {dollars(rate)}",
                rate * count,
            )
    elif amount := charge.gross(through):
        named = f", violation {charge.violation}" if charge.violation else ""
        yield title_of_charge(charge, 1) + named, amount


def _why_it_differs(party: PartyPosition, made: Adjustment, difference: Cents) -> str:
    assert is_a(made.act, e.DecisionEntered)
    waived = any(act.index < made.act.index for act in party.record.of(e.FineWaived))
    if made.act.fact.amount and difference > 0:
        return "Added by this decision"
    if made.act.fact.amount:
        return "Reduced by this decision, earlier waivers included" if waived else "Reduced by this decision"
    causes = {
        "waived by the town": waived,
        "changed by an earlier decision": any(act.index < made.act.index for act in party.record.decisions),
        "not demanded in time": made.demand is not None and _some_barred(party, made),
    }
    return f"Less what was {listed([cause for cause, holds in causes.items() if holds] or ['not assessed'], 'or')}"


def _some_barred(party: PartyPosition, made: Adjustment) -> bool:
    return any(portion.ground.course.barred_at <= made.act.at for portion in portions_of(party))


def is_assessed(portion: Portion) -> bool:
    """Whether a decision or a judgment has fixed it, be that under appeal or not."""
    cause = portion.ground.cause
    if cause and is_a(cause, e.AppealFiled):
        return cause.fact.kind == "court"
    return cause is not None and isinstance(cause.fact, e.DecisionEntered | e.JudgmentEntered)


def unpaid_on_citations(letter: Letter) -> list[Portion]:
    """The party's unpaid fines and costs at the paper's time, without what is barred and without abatement bills."""
    own = letter.position.parties[0]
    return [
        portion._replace(run=run)
        for portion in portions_of(own)
        if not isinstance(portion.charge.act.fact, e.CostsBilled)
        for standing, run in standing_at(own.record.town, portion.run, portion.ground.course, letter.now)
        if standing != "barred"
    ]


def itemized(letter: Letter, portions: Iterable[Portion]) -> list[Row]:
    """A row for each charge."""
    amounts, counts = Counter[Charge](), Counter[Charge]()
    for charge, run, _ in portions:
        amounts[charge] += total((run,), letter.now)
        counts[charge] += run.times
    rows = Counter[str]()
    for charge, amount in amounts.items():
        rows[title_of_charge(charge, counts[charge])] += amount
    return [*(+rows).items()]


def demanded(letter: Letter) -> list[Row]:
    """What a demand notice covers: the fines charged by the instant at which the ledger places it, with their costs."""
    sent = next(act.at for act in letter.position.record.acts if act.entry == letter.entry.entry)
    letter = replace(letter, now=sent)
    return itemized(letter, (portion for portion in unpaid_on_citations(letter) if not is_assessed(portion)))
