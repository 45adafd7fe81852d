"""The roles, and the types of entry that each may record or propose."""

from dataclasses import dataclass, field

from ms4_es.domain.catalog import EVENT_TYPES, title_of
from ms4_es.errors import Forbidden

READ_ONLY, SUPERVISOR, OFFICER = "read-only", "supervisor", "hearing-officer"
TOKEN_DAYS = 90  # how long a new API token lasts, unless its maker says otherwise

RULINGS = frozenset({"FactFound", "DetailsFound", "OmissionFound", "ReadingTaken", "DecisionEntered"})
_IN_A_HEARING = {"HearingScheduled", "HearingContinued", "HearingHeld", "AppearanceEntered", "ExhibitRuled"}
_NOTES_AND_FIXES = {"NoteAdded", "EvidenceAttached", "EntryVoided"}
_FIELD_WORK = {
    *("ComplaintReceived", "DischargeObserved", "ViolationFound", "DischargeLocated", "InspectionMade", "SampleTaken"),
    *("SpillDiscovered", "SpillReported", "EmergencyServicesNotified", "SpillCleanedUp", "SpillRecordMade"),
    *("SourceConfirmed", "RespondentIdentified", "OwnerIdentified", "PremisesIdentified", "PartyAdded"),
    *("NoticeServed", "PlanSubmitted", "ComplianceReported", "ReinspectionFailed", "ReinspectionPassed"),
    *("CitationIssued", "CitationServed", "DeliveryConfirmed", "DeliveryFailed", "RequirementImposed"),
    *("RequirementMet", "AccessRefused", "ReconnectionFound", "PremisesEntered", "AbatementCompleted", "CaseAssigned"),
    "SubmissionRefused",
}
_CASH = {
    *("FinePaid", "PaymentReturned", "RefundIssued"),
    *("ReceiptTaken", "ReceiptReturned", "ReceiptRefunded", "DepositMade"),
}
_SUPERVISORS_ONLY = {
    *("BooksClosed", "AccountMapped", "ContentPurged", "ClockCorrected", "ControlsAdopted", "ControlsEnded"),
    *("FiscalYearSet", "AllowanceRatesSet", "LetterheadSet", "NumberSeriesSet"),
}

# What each role may record. Whether that then waits for approval is for `policy` to say.
MAY_RECORD: dict[str, frozenset[str]] = {
    READ_ONLY: frozenset(),
    "inspector": frozenset(_FIELD_WORK | _NOTES_AND_FIXES),
    "cashier": frozenset(_CASH | _NOTES_AND_FIXES),
    "clerk": frozenset(EVENT_TYPES.keys() - _SUPERVISORS_ONLY),
    SUPERVISOR: frozenset(EVENT_TYPES),
    OFFICER: frozenset(RULINGS | _IN_A_HEARING | {"EntryVoided"}),
}
ROLES = tuple(MAY_RECORD)


def login_of(name: str) -> str:
    return name.casefold()


def role_for(type_name: str) -> str:
    return SUPERVISOR if type_name in _SUPERVISORS_ONLY else "clerk"


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    role: str
    has_password: bool = field(default=True, compare=False)

    def acts_as(self, role: str) -> bool:
        """Whether it may record all that the other role may."""
        return MAY_RECORD[role] <= MAY_RECORD.get(self.role, frozenset())

    def may_record(self, type_name: str) -> bool:
        return type_name in MAY_RECORD.get(self.role, ())

    def require(self, role: str, what: str = "this") -> None:
        if not self.acts_as(role):
            fix = f"ask a {role} to do it, or have your role changed"
            raise Forbidden(f"{what} needs a {role}, and the role of {self.name} is {self.role}; {fix}", code="role")

    def require_type(self, type_name: str) -> None:
        if not self.may_record(type_name):
            self.require(role_for(type_name), f'recording "{title_of(type_name)}"')
