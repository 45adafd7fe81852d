"""Notices, plans, citations and their service."""

from typing import Annotated, Literal

from ms4_es.domain.events.base import Covering, Description, Event, Party, Reason, Stage
from ms4_es.domain.fields import Count, Date, Help, Method, Moment, Money, MoneyOrZero, Name, Names, Text

How = Annotated[Method, Help("How it was served")]
Postmark = Annotated[Date | None, Help("The postmark's date, if it differs from the date of the document")]
_Document = Annotated[Name, Help("The number of the citation, bill or notice")]
_Remedy = Annotated[Text | None, Help("The steps that the respondent must take")]
_Until = Annotated[Moment | None, Help("The deadline for remediation; a date means through its end")]


class NoticeServed(Covering):
    """The town served a written notice to correct, or an order to remediate."""

    stage = Stage.NOTICE
    method: How
    kind: Annotated[Literal["correction", "order"], Help("A correction notice (the default), or an order")] = (
        "correction"
    )
    until: _Until = None
    number: Annotated[Name | None, Help("The notice's number")] = None
    remedy: _Remedy = None
    postmarked: Postmark = None
    party: Party = None


class PlanSubmitted(Covering):
    """The respondent submitted a written plan for correction."""

    stage = Stage.PLAN
    description: Description = None
    party: Party = None


class PlanApproved(Covering):
    """The town agreed to a plan for correction."""

    stage = Stage.ANSWER_PLAN
    until: Annotated[Moment, Help("When the plan's time runs out; a date means through its end")]
    party: Party = None


class PlanRejected(Covering):
    """The town rejected a plan for correction."""

    stage = Stage.ANSWER_PLAN
    reason: Annotated[Text | None, Help("Why")] = None
    party: Party = None


class ScheduleSet(Covering):
    """The town set a schedule for eliminating a discharge."""

    stage = Stage.PLAN
    until: Annotated[Moment, Help("When the schedule ends; a date means through its end")]
    party: Party = None


class CitationIssued(Covering):
    """The town issued a citation."""

    stage = Stage.CITE
    number: Annotated[Name, Help("The citation's number")]
    method: How
    amount: Annotated[MoneyOrZero | None, Help("The total fine, where the ordinance sets none")] = None
    costs: Annotated[MoneyOrZero | None, Help("Costs and fees charged with it, apart from the fine")] = None
    until: _Until = None
    remedy: _Remedy = None
    postmarked: Postmark = None
    daily_amount: Annotated[Money | None, Help("The daily fine, where the officer chooses it")] = None
    offence: Annotated[Count | None, Help("Which offense this is, where fines are tiered; the ledger proposes it")] = (
        None
    )
    prior_citations: Annotated[Names, Help("The earlier citations relied on, each as CASE/NUMBER")] = ()
    party: Party = None
    grounds: Annotated[Names | None, Help("What the officer found that raises the fine's ceiling, such as harm")] = None
    missed_deadline: Annotated[
        Name | None, Help("An earlier missed deadline that raises the ceiling, as CASE/DATE; the ledger proposes it")
    ] = None
    cited_before: Annotated[
        Name | None, Help("An earlier citation that makes a notice needless, as CASE/NUMBER; the ledger proposes it")
    ] = None


class CitationServed(Event):
    """A citation, bill or notice was served again, as after a failed delivery."""

    stage = Stage.SERVE
    number: _Document
    method: How
    party: Party = None


class CitationWithdrawn(Event):
    """The town withdrew a citation. Its fines are reversed on that day."""

    stage = Stage.SERVE
    number: Annotated[Name, Help("The citation's number")]
    reason: Reason
    approved_by: Annotated[Name | None, Help("The second person who approved it")] = None
    party: Party = None


class DeliveryConfirmed(Event):
    """A mailed citation, bill or notice was received. Give the date on the return receipt."""

    stage = Stage.SERVE
    number: _Document
    party: Party = None


class DeliveryFailed(Event):
    """A mailed citation, bill or notice came back undelivered."""

    stage = Stage.SERVE
    number: _Document
    party: Party = None
