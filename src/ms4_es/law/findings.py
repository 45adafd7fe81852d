"""What a rule is, and what it finds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Generic, Protocol, TypeVar

from msgspec import Struct

from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.events import Event
from ms4_es.domain.money import Cents, decimal
from ms4_es.domain.zone import When
from ms4_es.law.ordinance.pack import Basis, Cite
from ms4_es.law.ordinance.rules import FINDINGS, Level
from ms4_es.law.record import CaseRecord


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that a reader of the case should know. It never changes an amount."""

    code: str
    level: Level
    law: str
    basis: Basis
    message: str
    entries: tuple[int, ...]  # the first is the act at fault
    amount: Decimal | None = None
    lawful_from: date | datetime | None = None


class Found(Struct, frozen=True):
    """What a rule yields. There is one finding for each code, act at fault and thing that it is `about`."""

    code: str
    message: str
    act: AnyFact
    also: Sequence[AnyFact] = ()
    about: str = ""
    cite: Cite | None = None  # where it is not the rule's own section, as in force at the act
    level: Level | None = None  # where it is not the code's usual one
    amount: Cents | None = None
    lawful_from: When | None = None

    def finding(self, cite: Cite) -> Finding:
        entries = tuple(dict.fromkeys(act.entry for act in (self.act, *self.also)))
        amount, level = None if self.amount is None else decimal(self.amount), self.level or FINDINGS[self.code][0]
        return Finding(self.code, level, cite.law, cite.basis, self.message, entries, amount, self.lawful_from)


class _Position(Protocol):
    @property
    def record(self) -> CaseRecord: ...


P = TypeVar("P", bound=_Position, contravariant=True)


@dataclass(frozen=True)
class Rule(Generic[P]):
    """A legal test. `section` is the key of the pack that cites it, or None where the ordinances are silent."""

    name: str
    meaning: str
    section: str | None
    on: tuple[type[Event], ...]  # it runs only on a case that has one of these; with none, on every case
    test: Callable[[P], Iterable[Found]]


def case_rule(section: str | None, *on: type[Event]) -> Callable[[Callable[[P], Iterable[Found]]], Rule[P]]:
    """A test of the case as a whole."""
    return lambda test: Rule(test.__name__, test.__doc__ or "", section, on, test)


def rule(section: str | None, *on: type[Event]) -> Callable[[Callable[[DatedFact[Any], P], Iterable[Found]]], Rule[P]]:
    """A test of each fact of some types."""

    def declare(test: Callable[[DatedFact[Any], P], Iterable[Found]]) -> Rule[P]:
        def each(position: P) -> Iterator[Found]:
            for act in position.record.of(*on):
                yield from test(act, position)

        return Rule(test.__name__, test.__doc__ or "", section, on, each)

    return declare
