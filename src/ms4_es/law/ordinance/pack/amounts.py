"""What a pack charges: fines, daily fines, late penalties and interest."""

# ruff: noqa: RUF012 - pydantic copies a default

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from ms4_es.domain.fields import PremisesUse
from ms4_es.domain.money import Cents, cents
from ms4_es.law.ordinance.pack.parts import Cite, Length, Line, Part, Slug, Span

Dollars = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9}\.[0-9]{2}$")]
Percent = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,3}(\.[0-9]{1,3})?$")]
Debt = Literal["citation", "bill"]
WHOLE = 100_000  # in thousandths of a percent


def thousandths(percent: str) -> int:
    return int(Decimal(f"{percent}e3"))


class Sum(Cite):
    amount: Dollars


class Cap(Sum):
    per: Literal["violation", "case"] = "violation"


class Amounts(Cite):
    """An amount for each violation. Lists go by offense number, and the last item holds for later offenses."""

    amounts: tuple[Dollars, ...] = ()  # without any, each citation states its own
    minimums: tuple[Dollars, ...] = ()
    maximums: tuple[Dollars, ...] = ()

    def amount(self, offence: int) -> Cents | None:
        return _tier(self.amounts, offence)

    def minimum(self, offence: int) -> Cents | None:
        return _tier(self.minimums, offence)

    def ceiling(self, offence: int) -> Cents | None:
        return _tier(self.maximums, offence)

    @property
    def tiered(self) -> bool:
        return max(len(self.amounts), len(self.minimums), len(self.maximums)) > 1


def _tier(amounts: tuple[str, ...], offence: int) -> Cents | None:
    return cents(amounts[min(offence, len(amounts)) - 1]) if amounts else None


class Special(Amounts):
    """Other amounts, for a discharge of one of some categories, or a breach of one of some provisions."""

    categories: tuple[Slug, ...] = ()
    provisions: tuple[Line, ...] = ()
    premises: tuple[PremisesUse, ...] = ()  # without any, all premises


class Scale(Amounts):
    maximum: Sum | None = None  # whatever the offense, where other law sets it
    special: tuple[Special, ...] = ()  # the first that fits a violation holds

    @property
    def has_ceiling(self) -> bool:
        return any(amounts.maximums for amounts in (self, *self.special))


class Fine(Scale):
    once_per_violation: bool = False
    lookback_months: Length | None = None
    cap: Cap | None = None

    @property
    def levied(self) -> bool:
        """Whether a citation can bear a fine of its own."""
        return any(not amounts.amounts or any(map(cents, amounts.amounts)) for amounts in (self, *self.special))


class Daily(Scale):
    unit: Literal["24_hours", "calendar_day", "week"] = "24_hours"
    counts_from: Literal["notice_deadline", "violation", "citation"] | None = None  # None: see `Pack.daily_from`
    fine_covers_its_period: bool | None = None  # by default, only where they count from the violation

    @property
    def spares_cited_periods(self) -> bool:
        chosen = self.fine_covers_its_period
        return self.counts_from == "violation" if chosen is None else chosen


class Lookback(Cite):
    """What counts in a respondent's past."""

    within_months: Length | None = None
    same_provision: bool = False
    same_violation_counts: bool = False  # citing a continuing violation again makes a repeat


class Repeats(Lookback):
    """Which earlier citations make this one a repeat."""

    only_admitted_or_adjudged: bool = False
    between: Literal["citations", "violations"] = "citations"  # what the window's two ends are


class HigherCeiling(Cite):
    """Multiplies the `maximums`, once, where any of its grounds holds."""

    times: Annotated[int, Field(ge=2, le=100, strict=True)]
    on: tuple[Literal["fine", "daily"], ...] = ("fine", "daily")
    grounds: Annotated[dict[Slug, Line], Field(max_length=20)] = {}  # what an officer may find, each in words
    missed_deadline: Lookback | None = None


class LatePenalty(Cite):
    on: Debt = "citation"
    percent: Percent | None = None  # of what is unpaid
    amount: Dollars | None = None
    after: Span | None = None  # from where the time to pay starts. By default, when that time ends
    every_months: Annotated[int, Field(ge=1, le=12, strict=True)] | None = None  # by default, it is charged once
    most_times: Length | None = None
    most_in_all: Dollars | None = None


class Interest(Cite):
    percent: Percent  # a year
    on: tuple[Debt, ...] = ("bill",)
    secured_by_lien: bool = False  # a lien for a bill stands for its interest too


class Installments(Cite):
    count: Annotated[int, Field(ge=1, le=1200, strict=True)]


class Collections(Part):
    late_penalties: Annotated[tuple[LatePenalty, ...], Field(max_length=24)] = ()
    interest: Interest | None = None
    most_installments: Installments | None = None
    payment_covers: Literal["fine", "daily_fines_too"] = "fine"
