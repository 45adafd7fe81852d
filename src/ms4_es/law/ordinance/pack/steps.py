"""A plain step: what starts it, how long it runs, what meets it, who owes it, and what it must come before."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from ms4_es.domain.catalog import FACT_TYPES
from ms4_es.domain.events import Event
from ms4_es.law.ordinance.pack.parts import Cite, Length, Line, Part, Period, RunsFrom, Unit
from ms4_es.law.ordinance.rules import DeadlineKind, DeadlineRule, Side, Status

CORRECTION = "correction"  # stands for whatever fact corrects a violation
_EXPIRED: dict[str, Status] = {"duty": "missed", "right": "lapsed", "wait": "moot"}


class Pattern(Part):
    """A type of fact. Each other key is one of its fields, with the value or values that it must have."""

    model_config = ConfigDict(extra="allow")
    type: Line

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        return {name: value if isinstance(value, list) else [value] for name, value in (self.model_extra or {}).items()}

    def fits(self, fact: Event) -> bool:
        if type(fact).__name__ != self.type:
            return False
        return all(getattr(fact, name) in allowed for name, allowed in self.values.items())


def spelled_out(given: object) -> list[Any]:
    """One fact needs no list, and a type alone needs no table."""
    several = given if isinstance(given, list | tuple) else [given]
    return [{"type": item} if isinstance(item, str) else item for item in several]


Patterns = Annotated[tuple[Pattern, ...], BeforeValidator(spelled_out)]


def types_in(patterns: Patterns) -> tuple[type[Event], ...]:
    return tuple(dict.fromkeys(FACT_TYPES[pattern.type] for pattern in patterns if pattern.type in FACT_TYPES))


class Step(Cite):
    title: Line
    owed_by: Side
    kind: DeadlineKind = "duty"
    starts: Patterns = Field(
        default_factory=lambda: (Pattern(type="DischargeObserved"), Pattern(type="ViolationFound"))
    )
    as_stated: bool = False  # it is due at the `until` of the fact that starts it
    met_by: Patterns | None = None  # by default, a StepTaken that names it
    earlier_counts: bool = False  # even what came before its start meets it
    moot_by: Patterns = ()
    moot_note: str = ""
    remark: str = ""  # a line of its working
    length: Length | None = None
    unit: Unit | None = None
    runs_from: RunsFrom = "receipt"
    runs_on: bool | None = None
    before: Patterns = ()
    only_if_started: bool = False  # where it never started, nothing has to wait for it
    out_of_order: Literal["unlawful", "advice"] = "unlawful"

    @cached_property
    def terms(self) -> DeadlineRule:
        return DeadlineRule(self.title, self.owed_by, _EXPIRED[self.kind], "no" if self.owed_by == "town" else "yes")

    @cached_property
    def period(self) -> Period | None:
        if self.length is None:
            return None
        return Period.model_validate(self.model_dump(include={*Period.model_fields}))

    def answers(self, name: str) -> Patterns:
        if self.met_by is None and self.kind != "wait":
            return (Pattern.model_validate({"type": "StepTaken", "step": name}),)
        return self.met_by or ()
