"""A rule pack: one town's ordinance as data. Each part that a pack leaves out switches that procedure off."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from ms4_es.domain.fields import Circumstance, Method, PremisesUse, ReportMethod
from ms4_es.domain.money import Cents, cents

Basis = Literal["text", "reading", "assumed"]
Unit = Literal["hours", "days", "business_days", "months"]
Dollars = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9}\.[0-9]{2}$")]
Slug = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$", max_length=60)]
Line = Annotated[str, StringConstraints(min_length=1, max_length=500)]
Length = Annotated[int, Field(ge=1, le=3660, strict=True)]
Day = Annotated[date, Field(strict=True)]

PeriodName = Literal[
    "cure",
    "reinspection",
    "compliance_check",
    "payment",
    "demand_notice",
    "hearing_request",
    "hearing_notice",
    "hearing",
    "court_filing",
    "court_appeal",
    "elimination",
    "schedule_limit",
    "cost_notice",
    "cost_protest",
    "cost_payment",
    "cost_hearing",
    "cost_after_decision",
    "spill_notice",
    "spill_written",
    "spill_records",
]
SectionName = Literal[
    "prohibition",
    "exemption",
    "remediation",
    "plan",
    "state_immunity",
    "warning",
    "appeal",
    "default",
    "hearing_officer",
    "decision",
    "abatement",
    "lien",
    "lien_release",
    "suspension",
    "termination",
    "monitoring",
    "permit_proof",
    "practices",
    "clear_access",
    "warrant",
    "injunction",
    "compensatory_action",
    "nuisance",
    "referral",
    "spill_cleanup",
    "spill_emergency",
]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Cite(Part):
    """Where a rule comes from, and how sure that is."""

    law: Line
    basis: Basis
    note: str = ""


class Span(Part):
    length: Length
    unit: Unit


class Period(Cite, Span):
    runs_from: Literal["receipt", "date", "postmark"] = "receipt"


class Service(Cite):
    """How a document may be served, and when it counts as received."""

    in_person: tuple[Method, ...] = ("hand",)
    by_mail: tuple[Method, ...] = ()
    not_for_individuals: tuple[Method, ...] = ()
    mail_allowance: Span | None = None  # without one, mail is received when its delivery is confirmed


class Sum(Cite):
    amount: Dollars


class Cap(Sum):
    per: Literal["violation", "case"] = "violation"


class Scale(Cite):
    """An amount for each violation. Lists go by offence number, and the last item holds for later offences."""

    amounts: tuple[Dollars, ...] = ()  # without any, each citation states its own
    minimums: tuple[Dollars, ...] = ()
    maximum: Sum | None = None

    def amount(self, offence: int) -> Cents | None:
        return _tier(self.amounts, offence)

    def minimum(self, offence: int) -> Cents | None:
        return _tier(self.minimums, offence)


def _tier(amounts: tuple[str, ...], offence: int) -> Cents | None:
    return cents(amounts[min(offence, len(amounts)) - 1]) if amounts else None


class Fine(Scale):
    once_per_violation: bool = False
    lookback_months: Length | None = None
    cap: Cap | None = None


class Daily(Scale):
    unit: Literal["24_hours", "calendar_day", "week"] = "24_hours"


class Readings(Part):
    accrual_start: Literal["cure_end", "citation_received"] = "cure_end"
    part_period: Literal["ignored", "charged"] = "ignored"
    accrual_stop: Literal["report", "inspection"] = "report"
    appeal_stays_accrual: Literal["no", "yes"] = "no"


class Exemption(Cite):
    requires: tuple[Circumstance, ...] = ()
    unless: tuple[Circumstance, ...] = ()


class Provision(Cite):
    title: Line
    also_cited_as: tuple[Line, ...] = ()
    reaches: tuple[PremisesUse, ...] = ()  # without any, all premises
    defences: tuple[Circumstance, ...] = ()


class Hearings(Part):
    requested_after: Literal["citation", "demand_notice"] = "citation"
    tolerated_day: Length | None = None  # a first hearing on this day after the notice is only advised against
    court_costs: Sum | None = None


class Abatement(Part):
    early_entry: Literal["unlawful", "advice"] = "unlawful"


class Spills(Part):
    hazardous_only: bool = False
    notice_by: tuple[ReportMethod, ...] = ("phone", "in_person", "written")


class Dropped(Part):
    name: Line
    before: int | None = None


class Holidays(Part):
    """Read once, on adoption, when the holidays are written into the ledger as dates."""

    through: Annotated[int, Field(ge=1970, le=2098)]
    country: Line | None = None
    subdivision: Line | None = None
    drop: tuple[Dropped, ...] = ()
    add: dict[date, Line] = {}


class Letterhead(Part):
    office: str = ""
    address: tuple[Line, ...] = ()
    contact: str = ""
    signer: str = ""
    payable_to: str = ""
    remit_to: str = ""
    appeals_to: str = ""
    basis: Basis = "assumed"


class Pack(Part):
    town: Slug
    name: Line
    ordinance: Line
    zone: Line
    effective: Day
    holidays: Holidays
    fine: Fine
    daily: Daily | None = None
    readings: Readings = Field(default_factory=Readings)
    service: dict[Literal["notice", "citation", "bill"], Service] = {}
    periods: dict[PeriodName, Period] = {}
    sections: dict[SectionName, Cite] = {}
    exempt: dict[Slug, Exemption] = {}
    provisions: dict[Line, Provision] = {}
    hearings: Hearings = Field(default_factory=Hearings)
    abatement: Abatement = Field(default_factory=Abatement)
    spills: Spills = Field(default_factory=Spills)
    letterhead: Letterhead = Field(default_factory=Letterhead)

    @property
    def tiered(self) -> bool:
        """Whether any amount depends on the offence number."""
        scales = [self.fine, self.daily] if self.daily else [self.fine]
        return any(len(scale.amounts) > 1 or len(scale.minimums) > 1 for scale in scales)

    def section(self, name: SectionName) -> Cite:
        """A section, or the ordinance as a whole where the pack names none."""
        return self.sections.get(name) or self.unsettled

    def cited(self, key: str | None) -> Cite:
        """What stands at a key such as "sections.lien" or "periods.cure", or else the ordinance as a whole."""
        table, _, name = (key or "").partition(".")
        tables: dict[str, Mapping[Any, Cite]] = {"sections": self.sections, "periods": self.periods}
        return self.fine if key == "fine" else tables.get(table, {}).get(name) or self.unsettled

    @property
    def unsettled(self) -> Cite:
        """For what the ledger does where the ordinance is silent."""
        return Cite(law=self.ordinance, basis="reading")
