"""A rule pack: one town's ordinance as data. Each part that a pack leaves out switches that procedure off."""

# ruff: noqa: RUF012 - pydantic copies a default

from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from ms4_es.domain.fields import WEB_ADDRESS, Circumstance, Method, PremisesUse, ReportMethod
from ms4_es.law.ordinance.pack.amounts import (
    Amounts,
    Cap,
    Collections,
    Daily,
    Fine,
    HigherCeiling,
    Lookback,
    Repeats,
    Scale,
    Sum,
)
from ms4_es.law.ordinance.pack.examples import Example
from ms4_es.law.ordinance.pack.parts import Basis, Cite, Day, Length, Line, Part, Period, Slug, Span
from ms4_es.law.ordinance.pack.steps import Step

__all__ = ["Amounts", "Basis", "Cap", "Cite", "Daily", "Fine", "Pack", "Period", "Scale", "Span", "Step"]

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
    "notice_appeal",
    "payment_after_decision",
    "entry_after_decision",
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


class Service(Cite):
    """How a document may be served, and when it counts as received."""

    in_person: tuple[Method, ...] = ("hand",)
    by_mail: tuple[Method, ...] = ()
    not_for_individuals: tuple[Method, ...] = ()
    mail_allowance: Span | None = None  # without one, mail is received when its delivery is confirmed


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
    counted_from: Literal["notice_of_hearing", "appeal"] = "notice_of_hearing"  # periods.hearing
    online_requests: Cite | None = None  # where the town takes a demand for a hearing on a party's own page
    every_citation: Cite | None = None  # where each is heard, with no appeal


class Notices(Part):
    least_time: Period | None = None  # a notice then states its own time to correct, which is at least this
    not_needed_once_cited: Repeats | None = None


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
    payment_page: Annotated[str, Field(pattern=rf"^({WEB_ADDRESS})?$")] = ""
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
    repeats: Repeats | None = None
    higher_ceiling: HigherCeiling | None = None
    notices: Notices = Field(default_factory=Notices)
    collections: Collections = Field(default_factory=Collections)
    steps: Annotated[dict[Slug, Step], Field(max_length=100)] = {}
    examples: Annotated[tuple[Example, ...], Field(max_length=50)] = ()

    @model_validator(mode="before")
    @classmethod
    def _no_fine_unless_given(cls, keys: Any) -> Any:
        """With no fine of its own, a citation's time to pay is for its daily fines."""
        if "fine" in keys:
            return keys
        if isinstance(collections := keys.get("collections", {}), dict):
            keys = keys | {"collections": {"payment_covers": "daily_fines_too"} | collections}
        law = keys.get("ordinance")
        law = law if isinstance(law, str) and 0 < len(law) <= 500 else "?"  # that key then gets its own error
        return {"fine": {"amounts": ["0.00"], "once_per_violation": True, "law": law, "basis": "reading"}} | keys

    @property
    def scales(self) -> dict[str, Scale]:
        return {"fine": self.fine, "daily": self.daily} if self.daily else {"fine": self.fine}

    @property
    def lookback_months(self) -> int | None:
        return (self.repeats and self.repeats.within_months) or self.fine.lookback_months

    @cached_property
    def daily_from(self) -> Literal["cure", "violation", "citation"]:
        """Unless the pack says, daily fines count from the end of the cure period, or with none from the citation."""
        said = self.daily.counts_from if self.daily else None
        if said is None:
            return "cure" if "cure" in self.periods else "citation"
        return "cure" if said == "notice_deadline" else said

    @cached_property
    def notice_sets_cure(self) -> bool:
        """Whether the deadline that a notice states is the time to correct."""
        return self.daily_from_the_notice or self.notices.least_time is not None

    @property
    def daily_from_the_notice(self) -> bool:
        return self.daily is not None and self.daily.counts_from == "notice_deadline"

    @cached_property
    def payment_covers_daily_fines(self) -> bool:
        return self.daily is not None and self.collections.payment_covers == "daily_fines_too"

    @property
    def tiered(self) -> bool:
        """Whether any amount depends on the offense number."""
        return any(amounts.tiered for scale in self.scales.values() for amounts in (scale, *scale.special))

    @property
    def missed_deadlines(self) -> Lookback | None:
        """Which missed deadlines raise a ceiling."""
        return self.higher_ceiling.missed_deadline if self.higher_ceiling else None

    @property
    def looks_back(self) -> bool:
        """Whether a citation depends on the respondent's other cases."""
        return bool(self.tiered or self.missed_deadlines or self.notices.not_needed_once_cited)

    def higher_ceiling_on(self, scale: Scale) -> HigherCeiling | None:
        rule = self.higher_ceiling
        return rule if rule and scale.has_ceiling and any(self.scales.get(key) is scale for key in rule.on) else None

    def section(self, name: SectionName) -> Cite:
        """A section, or the ordinance as a whole where the pack names none."""
        return self.sections.get(name) or self.unsettled

    def cited(self, key: str | None) -> Cite:
        """What stands at a key such as "sections.lien" or "periods.cure", or else the ordinance as a whole."""
        table, _, name = (key or "").partition(".")
        tables: dict[str, Mapping[Any, Cite]] = {"sections": self.sections, "periods": self.periods}
        return self.fine if key == "fine" else tables.get(table, {}).get(name) or self.unsettled

    @cached_property
    def unsettled(self) -> Cite:
        """For what the ledger does where the ordinance is silent."""
        return Cite(law=self.ordinance, basis="reading")
