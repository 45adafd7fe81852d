"""Demands, appeals, hearings, decisions and court."""

from typing import Annotated, Literal

from ms4_es.domain.events.base import Event, Party, Reason, Stage
from ms4_es.domain.fields import (
    AppealKind,
    EntryNumber,
    Flag,
    Help,
    Method,
    Moment,
    Money,
    MoneyOrZero,
    Name,
    Names,
    Text,
    Token,
)

_Number = Annotated[Name | None, Help("The citation or bill, if it concerns that one only")]
_Docket = Annotated[Name | None, Help("The court's docket number")]
_HearingAt = Annotated[Moment, Help("When the hearing is to be held")]
_Officer = Annotated[Name, Help("The hearing officer")]
_Agreed = Annotated[Flag | None, Help("Yes, if the respondent agreed to it before the time set for the hearing")]
_Side = Literal["town", "respondent"]
_FoundOtherwise = Annotated[EntryNumber, Help("The id or number of the entry that is found otherwise")]
_Particulars = Annotated[Text, Help("The fields as found, as a JSON object in their stored form")]


class InAppeal(Event):
    """A step in an appeal. Its kind is settled when it is recorded."""

    kind: Annotated[AppealKind, Help("Which appeal; by default the only one that is undecided, else hearing")] = (
        "hearing"
    )
    party: Party = None


class DemandNoticeSent(Event):
    """The town sent notice of an unpaid citation and of the right to a hearing."""

    stage = Stage.DEMAND
    amount: Annotated[Money | None, Help("The sum that the notice demands")] = None
    party: Party = None


class AppealFiled(Event):
    """The town or the court received a demand for a hearing, a protest or an appeal."""

    stage = Stage.APPEAL
    kind: Annotated[AppealKind, Help("What is appealed; hearing, the default, contests a citation")] = "hearing"
    mailed_at: Annotated[Moment | None, Help("When it was mailed, which decides whether it was in time")] = None
    number: _Number = None
    party: Party = None


class AppealWithdrawn(InAppeal):
    """The respondent withdrew an appeal."""

    stage = Stage.HEAR
    mailed_at: Annotated[Moment | None, Help("When the withdrawal was mailed")] = None
    number: _Number = None


class HearingScheduled(InAppeal):
    """The town mailed notice of a hearing."""

    stage = Stage.SCHEDULE
    hearing_at: _HearingAt
    place: Annotated[Name | None, Help("Where it is to be held")] = None
    officer: Annotated[Name | None, Help("Who is to hear it")] = None


class HearingContinued(InAppeal):
    """A hearing was put off to another time."""

    stage = Stage.CONTINUE
    hearing_at: _HearingAt
    place: Annotated[Name | None, Help("Where it is to be held, if that changes")] = None
    officer: Annotated[Name | None, Help("Who is to hear it, if that changes")] = None


class HearingHeld(InAppeal):
    """A hearing took place."""

    stage = Stage.HEAR
    officer: _Officer
    appeared: Annotated[Flag, Help("Whether the respondent appeared")]
    officer_role: Annotated[
        Literal["independent", "police", "town_employee"] | None, Help("The officer's tie to the town")
    ] = None
    respondent_agreed: _Agreed = None


class AppearanceEntered(InAppeal):
    """A person appeared at a hearing."""

    stage = Stage.HEAR
    name: Annotated[Name, Help("Who appeared")]
    side: Annotated[_Side, Help("For whom")]
    capacity: Annotated[Literal["party", "counsel", "representative", "witness", "interpreter"], Help("As what")]


class ExhibitRuled(InAppeal):
    """A hearing officer admitted or excluded an exhibit. The last ruling on it stands."""

    stage = Stage.HEAR
    entry: Annotated[EntryNumber, Help("The id or number of the attachment's entry")]
    officer: _Officer
    ruling: Annotated[Literal["admitted", "excluded"], Help("The ruling")]
    reason: Annotated[Text | None, Help("Why. An exclusion needs it")] = None
    offered_by: Annotated[_Side | None, Help("Who offered it")] = None


class DecisionEntered(InAppeal):
    """A hearing officer or a court decided. It fixes what is owed up to its own time, and that sum holds."""

    stage = Stage.DECIDE
    outcome: Annotated[Literal["liable", "not_liable", "default"], Help("The result")]
    amount: Annotated[MoneyOrZero | None, Help("The whole sum assessed so far, before payments")] = None
    dismissed: Annotated[Names, Help("The violations dismissed")] = ()
    daily_amount: Annotated[MoneyOrZero | None, Help("The daily fine from now on")] = None
    corrected_at: Annotated[Moment | None, Help("When it finds that the violations were corrected")] = None
    number: _Number = None
    respondent_agreed: _Agreed = None


class DecisionVacated(Event):
    """A decision was set aside. Its effect is reversed on that day."""

    stage = Stage.ASSESS
    entry: Annotated[EntryNumber, Help("The decision's id or entry number")]
    reason: Reason
    party: Party = None


class AssessmentNoticeSent(Event):
    """The town mailed notice of the assessment."""

    stage = Stage.ASSESS
    docket: _Docket = None
    party: Party = None


class AssessmentFiled(Event):
    """The town filed the assessment with the court."""

    stage = Stage.ASSESS
    docket: _Docket = None
    party: Party = None
    filed_with: Annotated[
        Name | None, Help("The case that bears the court's costs, if this one was gathered into its record")
    ] = None


class JudgmentEntered(Event):
    """The court entered judgment on the assessment, with its costs."""

    stage = Stage.ASSESS
    docket: _Docket = None
    party: Party = None


class HearingFinding(Event):
    """What a hearing officer found. From its own time on, the case is worked out that way."""

    officer: _Officer
    reason: Reason


class FactFound(HearingFinding):
    """A hearing officer found that a fact happened at another time, in another way, or not at all. Its entry stands."""

    stage = Stage.HEAR
    entry: _FoundOtherwise
    found_at: Annotated[Moment | None, Help("When it is found to have happened")] = None
    found_method: Annotated[Method | None, Help("How it is found to have been served")] = None
    happened: Annotated[Flag | None, Help("No, if it is found never to have happened")] = None


class DetailsFound(HearingFinding):
    """A hearing officer found that a fact's details, other than its time and service, were not as recorded."""

    stage = Stage.HEAR
    entry: _FoundOtherwise
    particulars: _Particulars


class OmissionFound(HearingFinding):
    """A hearing officer found that something happened which the town never recorded."""

    stage = Stage.HEAR
    fact_type: Annotated[Name, Help("The type of the fact")]
    found_at: Annotated[Moment, Help("When it is found to have happened")]
    particulars: _Particulars


class ReadingTaken(HearingFinding):
    """A hearing officer answered, for this case, a question that the ordinance leaves open."""

    stage = Stage.HEAR
    reading: Annotated[Token, Help("The question, such as accrual_start")]
    answer: Annotated[Token, Help("The answer, such as citation_received")]
