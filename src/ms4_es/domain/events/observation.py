"""Complaints, discharges, other violations, spills and what an investigation learns."""

from typing import Annotated, Literal

from ms4_es.domain.events.base import Approver, Covering, Description, Event, Party, Reason, Stage
from ms4_es.domain.fields import (
    Circumstance,
    Flag,
    Help,
    Moment,
    Name,
    PremisesUse,
    ReportMethod,
    RespondentKind,
    Text,
    Token,
)

_Kind = Annotated[RespondentKind | None, Help("A person, a business or the state, which includes its staff on duty")]
_Address = Annotated[Name | None, Help("The respondent's mailing address")]
_Id = Annotated[Name | None, Help("The town's own id for the respondent, which links repeat offenses")]
_Use = Annotated[PremisesUse | None, Help("How the premises are used; some duties depend on it")]
_Volume = Annotated[Name | None, Help("Estimated volume, with its unit")]
_Cause = Annotated[Text | None, Help("The known or suspected cause")]
_Action = Annotated[Text | None, Help("The corrective action taken")]


class Opening(Event):
    """An event that can open a case."""

    town: Annotated[Token | None, Help("The town; needed on a case's first fact")] = None
    premises: Annotated[Name | None, Help("The address or place; needed on a case's first fact")] = None
    respondent: Annotated[Name | None, Help("The person or business held responsible")] = None
    respondent_kind: _Kind = None
    respondent_address: _Address = None
    respondent_id: _Id = None
    parcel_id: Annotated[Name | None, Help("The assessor's parcel number")] = None
    premises_use: _Use = None


class Sighting(Opening):
    """An event that finds a violation, or sees an open one again."""

    description: Description = None
    violation: Annotated[
        Name | None, Help("An open violation's number if this is a second sighting; 'new' or an unused name if not")
    ] = None
    circumstances: Annotated[tuple[Circumstance, ...], Help("Facts that bear on an exemption or a defense")] = ()


class ComplaintReceived(Opening):
    """Someone reported a possible violation."""

    stage = Stage.COMPLAIN
    description: Description = None
    complainant: Annotated[Name | None, Help("Who complained; the name is kept in confidence")] = None


class DischargeObserved(Sighting):
    """A discharge into the storm system was seen."""

    stage = Stage.OBSERVE
    category: Annotated[Token | None, Help("What was discharged, such as sewage, oil or water line flushing")] = None
    volume: _Volume = None
    cause: _Cause = None


class ViolationFound(Sighting):
    """A violation other than a discharge was found, such as an illicit connection."""

    stage = Stage.OBSERVE
    provision: Annotated[Name, Help("The section broken, such as 3-169(b)")]


class SpillDiscovered(Opening):
    """The person responsible learned of a known or suspected release."""

    stage = Stage.OBSERVE
    hazardous: Annotated[Flag, Help("Whether the material is hazardous")]
    description: Description = None
    volume: _Volume = None
    cause: _Cause = None


class SpillReported(Event):
    """The person responsible told the town of a spill. For a letter, give the time of mailing."""

    stage = Stage.REPORT
    method: Annotated[ReportMethod, Help("How the town was told")]


class EmergencyServicesNotified(Event):
    """The person responsible told emergency services of a hazardous release."""

    stage = Stage.REPORT


class SpillCleanedUp(Event):
    """A release was contained and cleaned up."""

    stage = Stage.REPORT
    action: _Action = None


class SpillRecordMade(Event):
    """The business made its on-site written record of a release."""

    stage = Stage.REPORT


class InspectionMade(Event):
    """The town inspected, as after a complaint. Record what it found as a discharge or a violation."""

    stage = Stage.INVESTIGATE
    outcome: Annotated[Literal["nothing_found", "violation_found", "inconclusive"], Help("What came of it")]
    description: Description = None


class SampleTaken(Event):
    """A sample was taken, or its result came in."""

    stage = Stage.INVESTIGATE
    parameter: Annotated[Name, Help("What was measured, such as E. coli")]
    result: Annotated[Name | None, Help("The result, with its unit")] = None
    location: Annotated[Name | None, Help("Where it was taken")] = None


class SourceConfirmed(Covering):
    """The town confirmed where a discharge comes from."""

    stage = Stage.INVESTIGATE
    cause: _Cause = None


class RespondentIdentified(Event):
    """Who is responsible became known, or their name or address changed."""

    stage = Stage.INVESTIGATE
    respondent: Annotated[Name, Help("The person or business held responsible")]
    respondent_kind: _Kind = None
    respondent_address: _Address = None
    respondent_id: _Id = None
    party: Party = None
    another: Annotated[Flag | None, Help("Whether this is another person; by default, if the name differs")] = None


class OwnerIdentified(Event):
    """The owner of the premises became known or changed. Abatement costs are billed to the owner."""

    stage = Stage.INVESTIGATE
    owner: Annotated[Name, Help("The owner's name")]
    owner_address: Annotated[Name | None, Help("The owner's mailing address")] = None


class PremisesIdentified(Event):
    """The address, parcel or use of the premises became known, or was corrected."""

    stage = Stage.INVESTIGATE
    premises: Annotated[Name | None, Help("The address or place")] = None
    parcel_id: Annotated[Name | None, Help("The assessor's parcel number")] = None
    premises_use: _Use = None


class ExemptionGranted(Event):
    """The town expressly exempted discharges from these premises."""

    stage = Stage.INVESTIGATE
    reason: Reason
    approved_by: Approver
    since: Annotated[Moment | None, Help("Exempts discharges seen from then; by default, earlier ones too")] = None
    until: Annotated[Moment | None, Help("Exempts discharges seen until then")] = None


class ComplianceReported(Covering):
    """The town received the respondent's written report that the violation is corrected."""

    stage = Stage.REPORT
    action: _Action = None


class ReinspectionFailed(Covering):
    """The town re-inspected and found the violation uncorrected."""

    stage = Stage.INSPECT


class ReinspectionPassed(Covering):
    """The town re-inspected and found the violation corrected."""

    stage = Stage.INSPECT
    action: _Action = None
