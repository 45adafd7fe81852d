"""Abatement, liens, access, requirements and the town's other remedies."""

from typing import Annotated, Literal

from ms4_es.domain.events.base import Approver, Covering, Description, Event, Party, Reason, Stage
from ms4_es.domain.events.notices import How, Postmark
from ms4_es.domain.events.payments import Amount
from ms4_es.domain.fields import EntryGround, Help, Moment, Name, Names, Requirement, Text

_Requirement = Annotated[Requirement, Help("Monitoring, proof of permit compliance, management practices or access")]
_Until = Annotated[Moment | None, Help("The deadline; a date means through its end")]
_Docket = Annotated[Name | None, Help("The court's docket number")]


class Abating(Covering):
    """The town went onto private property."""

    reason: Annotated[EntryGround | None, Help("The ground for entering without waiting for a deadline")] = None
    description: Description = None


class PremisesEntered(Abating):
    """The town entered the premises to begin abating."""

    stage = Stage.ACT


class AbatementCompleted(Abating):
    """The town or its contractor finished abating."""

    stage = Stage.COMPLETE


class CostsBilled(Event):
    """The town billed the owner for abatement, administrative costs included."""

    stage = Stage.CITE
    number: Annotated[Name, Help("The bill's number")]
    amount: Amount
    method: How
    postmarked: Postmark = None
    party: Party = None
    parties: Annotated[Names | None, Help("The parties who owe it jointly and severally, if several")] = None


class LienRecorded(Event):
    """The town recorded a lien for unpaid abatement costs."""

    stage = Stage.ASSESS
    amount: Amount
    reference: Annotated[Name | None, Help("Its volume and page in the land records")] = None


class LienReleased(Event):
    """The town released its lien."""

    stage = Stage.REPAY


class AccessSuspended(Event):
    """The town suspended access to the storm system in an emergency, without notice."""

    stage = Stage.ACT
    reason: Annotated[Text, Help("The imminent and substantial danger")]


class TerminationNoticeServed(Event):
    """The town gave notice that it proposes to end access to the storm system."""

    stage = Stage.NOTICE
    method: How


class AccessTerminated(Event):
    """The town ended access to the storm system."""

    stage = Stage.ACT
    reason: Reason


class AccessRestored(Event):
    """The town approved reconnection to the storm system."""

    stage = Stage.COMPLETE
    approved_by: Approver


class ReconnectionFound(Event):
    """The premises were found connected again after access was cut."""

    stage = Stage.COMPLETE
    description: Description = None


class RequirementImposed(Event):
    """The town required monitoring, proof of permit compliance, management practices or the clearing of access."""

    stage = Stage.NOTICE
    requirement: _Requirement
    description: Description = None
    until: _Until = None
    party: Party = None


class RequirementMet(Event):
    """The respondent did what the town required."""

    stage = Stage.REPORT
    requirement: _Requirement
    description: Description = None
    party: Party = None


class AccessRefused(Event):
    """The town was refused entry, or unreasonably delayed."""

    stage = Stage.INVESTIGATE
    purpose: Annotated[Literal["inspection", "abatement"], Help("Why the town sought entry")] = "inspection"
    description: Description = None


class WarrantSought(Event):
    """The town applied for a search warrant."""

    stage = Stage.ACT
    reason: Annotated[Text, Help("The probable cause or other ground")]


class WarrantIssued(Event):
    """A court issued a search warrant."""

    stage = Stage.COMPLETE
    docket: _Docket = None


class InjunctionSought(Event):
    """The town asked a court for an injunction."""

    stage = Stage.ACT
    docket: _Docket = None


class InjunctionDecided(Event):
    """A court ruled on an injunction."""

    stage = Stage.DECIDE
    outcome: Annotated[Literal["preliminary", "permanent", "denied", "dissolved"], Help("The ruling")]
    until: Annotated[Moment | None, Help("The court's deadline for abating")] = None
    docket: _Docket = None


class CompensatoryActionOrdered(Event):
    """The town required work such as a stream cleanup in place of a penalty. Only a waiver removes a fine."""

    stage = Stage.ACT
    description: Annotated[Text, Help("The work required")]
    until: _Until = None
    party: Party = None


class CompensatoryActionCompleted(Event):
    """The respondent finished the compensatory work."""

    stage = Stage.COMPLETE
    party: Party = None


class NuisanceDeclared(Covering):
    """The town found a violation to be a public nuisance that it may abate summarily."""

    stage = Stage.INVESTIGATE
    reason: Reason


class ReferralMade(Event):
    """The town referred the case to another authority. Record the costs that it recovers as a cost charged."""

    stage = Stage.ACT
    agency: Annotated[Literal["state", "epa", "prosecutor", "other"], Help("To whom")]
    description: Description = None
