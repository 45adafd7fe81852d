"""The kinds of value that events hold, in their stored form."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

Kind = Literal["name", "text", "token", "when", "date", "money", "flag", "count", "entry", "names", "choice", "choices"]

NAME_LIMIT = 500
TEXT_LIMIT = 32_767  # the most that a spreadsheet's cell holds
LIST_LIMIT = 1000
WEB_ADDRESS = r"https://[A-Za-z0-9.-]+(:[0-9]+)?([/?][!-~]*)?"


@dataclass(frozen=True)
class Is:
    """Marks a field's kind, which says how people's input for it is read."""

    kind: Kind
    may_be_zero: bool = False


@dataclass(frozen=True)
class Help:
    """What a field means, for help pages, forms and templates."""

    text: str


_MONEY = Meta(pattern=r"^[0-9]{1,9}\.[0-9]{2}$")
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"

Name = Annotated[str, Is("name")]
Names = Annotated[tuple[str, ...], Is("names")]
Text = Annotated[str, Is("text")]
Token = Annotated[str, Is("token")]
Flag = Annotated[bool, Is("flag")]
Count = Annotated[int, Is("count"), Meta(ge=1)]
EntryNumber = Annotated[int, Is("entry")]
Money = Annotated[str, Is("money"), _MONEY]
MoneyOrZero = Annotated[str, Is("money", may_be_zero=True), _MONEY]
Date = Annotated[str, Is("date"), Meta(pattern=f"^{_DATE}$")]
Moment = Annotated[str, Is("when"), Meta(pattern=f"^{_DATE}(T[0-9:]{{8}}[+-][0-9:]{{5}})?$")]

Method = Literal[
    "hand",
    "certified_and_first_class",
    "certified_mail",
    "first_class_mail",
    "abode",
    "business_address",
    "statutory_agent",
]
ReportMethod = Literal["phone", "in_person", "written"]
RespondentKind = Literal["individual", "business", "state", "other"]
PremisesUse = Literal["residential", "commercial", "industrial", "construction", "other"]
AppealKind = Literal["hearing", "court", "abatement_cost", "suspension", "order"]
Requirement = Literal["monitoring", "permit_proof", "practices", "clear_access"]
EntryGround = Literal["immediate_danger", "nuisance", "court_order", "consent"]
Circumstance = Literal[
    "contaminated",
    "not_from_sweeping",
    "notice_beforehand",
    "permit",
    "state_permit",
    "permit_complied",
    "written_approval",
    "health_and_safety_letter",
    "industrial_permit_complied",
    "permitted_under_plan",
]
