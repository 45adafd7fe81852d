"""Whether like cases were treated alike."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from ms4_es.access.roles import RULINGS
from ms4_es.audit.check import Check, Subject
from ms4_es.domain import events as e
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.money import Cents, dollars
from ms4_es.domain.wording import counted, normalized

T = TypeVar("T")
TIMES = 3  # how many times more or less than the others it takes to stand out
FEWEST = 3  # others to compare with, and reductions that make a pattern
_MOST_NAMED = 20


class _Fine(NamedTuple):
    kind: tuple[str, str, int, tuple[object, ...]]  # the town, the violation, the offence, and the pack's limits
    case: str
    entry: int
    number: str
    amount: Cents


class _Cited(NamedTuple):
    town: str
    officer: str
    reductions: tuple[int, ...]  # in that case, beyond the routine


class _Reduced(NamedTuple):
    kind: tuple[str, bool]  # the town, and whether it is a ruling on an appeal
    person: str
    entry: int
    amount: Cents


class LikeCases(Check):
    """A fine that an officer chose, and that is under a third, or over three times, three in four of the others for
    the same kind of violation and offence. An officer whose citations are reduced three times as often as the
    others'. Someone who makes three times as many reductions as the next person, or for three times the dollars."""

    name, title = "like_cases", "Unequal treatment of like cases"

    def __init__(self) -> None:
        super().__init__()
        self.fines: list[_Fine] = []
        self.cited: list[_Cited] = []
        self.reduced: list[_Reduced] = []

    def see(self, subject: Subject) -> None:
        position, town = subject.position, subject.file.town
        if not (position.citations or subject.reductions):
            return
        for charge in position.account.charges:
            fact, violation = charge.act.fact, position.violations.get(charge.violation or "")
            if charge.kind == "citation" and type(fact) is e.CitationIssued and violation and not charge.capped_by:
                rule = town.pack_at(charge.act.at).fine
                if fact.amount is not None and rule.amount(fact.offence or 1) is None:
                    kind = town.id, violation.title, fact.offence or 1, (violation.cite.law, rule.maximum)
                    self.fines.append(
                        _Fine(kind, subject.case, charge.act.entry, fact.number, charge.gross(subject.now))
                    )
        unusual = [reduction for reduction in subject.reductions if not reduction.routine and reduction.entry.case]
        officers = {_person(entry) for entry in subject.live if type(entry.fact) is e.CitationIssued} - {""}
        self.cited += [_Cited(town.id, officer, tuple(r.entry.entry for r in unusual)) for officer in sorted(officers)]
        for reduction in unusual:
            is_ruling = reduction.entry.type in RULINGS and reduction.approver is not None
            if person := reduction.approver if is_ruling else _person(reduction.entry):
                self.reduced.append(_Reduced((town.id, is_ruling), person, reduction.entry.entry, reduction.amount))

    def finish(self) -> None:
        for fines in _grouped(self.fines, lambda fine: fine.kind):
            self._compare_fines(fines)
        for cited in _grouped(self.cited, lambda citation: citation.town):
            self._compare_officers(cited)
        for reduced in _grouped(self.reduced, lambda reduction: reduction.kind):
            self._compare_reducers(reduced)
        if not self.examined and (self.fines or self.cited):
            self.note = "There are too few like cases to compare."

    def _compare_fines(self, fines: list[_Fine]) -> None:
        amounts, others = sorted(fine.amount for fine in fines), len(fines) - 1
        for fine in fines if others >= FEWEST else ():
            self.examined += 1
            above = len(amounts) - bisect_right(amounts, fine.amount * TIMES)
            below = bisect_left(amounts, -(-fine.amount // TIMES))
            if 4 * max(above, below) >= 3 * others:
                usual = dollars(amounts[len(amounts) // 2])
                message = (
                    f"Citation {fine.number} fines {dollars(fine.amount)} for: {fine.kind[1]}. "
                    f"The median of {len(fines):,} like fines is {usual}."
                )
                self.fault(fine.case, message, fine.entry, gist=f"{fine.number} fines {fine.amount}")

    def _compare_officers(self, cited: list[_Cited]) -> None:
        all_reduced = sum(bool(citation.reductions) for citation in cited)
        for own in _grouped(cited, lambda citation: normalized(citation.officer)):
            reduced, others = sum(bool(citation.reductions) for citation in own), len(cited) - len(own)
            if others >= FEWEST:
                self.examined += 1
                if reduced >= FEWEST and reduced * others >= TIMES * max(1, all_reduced - reduced) * len(own):
                    message = (
                        f"Of {counted(len(own), 'case')} that {own[0].officer} cited, {reduced:,} were reduced. "
                        f"Of the other officers' {others:,}, it was {all_reduced - reduced:,}."
                    )
                    entries = [entry for citation in own for entry in citation.reductions]
                    self.fault(None, message, *entries[:_MOST_NAMED], gist=f"{own[0].officer} cited {entries}")

    def _compare_reducers(self, reduced: list[_Reduced]) -> None:
        people = _grouped(reduced, lambda reduction: normalized(reduction.person))
        sums = [sum(reduction.amount for reduction in own) for own in people]
        for place, own in enumerate(people) if len(people) > 1 else ():
            self.examined += 1
            count = max(len(other) for other in people if other is not own)
            amount = max(sums[:place] + sums[place + 1 :])
            if len(own) >= FEWEST and (len(own) > TIMES * count or sums[place] > TIMES * amount):
                message = (
                    f"{own[0].person} made {len(own):,} reductions, of {dollars(sums[place])} in all. "
                    f"Nobody else made more than {count:,}, or took off more than {dollars(amount)}."
                )
                entries = [reduction.entry for reduction in own]
                self.fault(None, message, *entries[:_MOST_NAMED], gist=f"{own[0].person} made {entries}")


def _person(entry: AnyEntry) -> str:
    """The person who acted, or else the one who entered it. Someone who only imported it does not count."""
    return entry.fact.by or ("" if entry.channel == "import" else entry.operator)


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: defaultdict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return [*groups.values()]
