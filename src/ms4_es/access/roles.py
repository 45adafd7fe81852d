"""Who is acting, and what each role may record."""

from dataclasses import dataclass
from typing import NamedTuple

from ms4_es.domain.catalog import title_of
from ms4_es.errors import LedgerError

ROLES = ("read-only", "clerk", "supervisor")  # each may do all that those before it may
OFFICER = "hearing-officer"  # reads, and records nothing but what `IN_A_HEARING` lists
ALL_ROLES = (*ROLES, OFFICER)
# A clerk may only propose these, and only under controls. A correction includes a void.
SUPERVISED = frozenset({"FineWaived", "AccrualExcused", "EntryVoided", "DebtWrittenOff", "ReceiptRefunded"})
_RESERVED = frozenset({"BooksClosed", "AccountMapped"})  # a supervisor's, with or without controls
RULINGS = frozenset({"FactFound", "DetailsFound", "OmissionFound", "ReadingTaken", "DecisionEntered"})
IN_A_HEARING = RULINGS | {"HearingScheduled", "HearingContinued", "HearingHeld", "AppearanceEntered", "ExhibitRuled"}


class Forbidden(LedgerError):
    """No account is given where one is needed, or the account's role does not allow it."""


def role_for(type_name: str) -> str:
    return "supervisor" if type_name in SUPERVISED or type_name in _RESERVED else "clerk"


def login_of(name: str) -> str:
    return name.casefold()


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    role: str
    under_controls: bool = False

    def acts_as(self, role: str) -> bool:
        if OFFICER in (role, self.role):
            return role in (self.role, "read-only")
        return ROLES.index(self.role) >= ROLES.index(role)

    def may_record(self, type_name: str) -> bool:
        """Or propose."""
        if self.role == OFFICER:
            return type_name in IN_A_HEARING
        return self.acts_as("clerk" if self.under_controls and type_name in SUPERVISED else role_for(type_name))


class Approved(NamedTuple):
    proposal: int
    approver: str


@dataclass(frozen=True, slots=True)
class Caller:
    """What the edge knows of whoever is using a session."""

    token: str | None = None  # as given; it is checked at each write
    account: Account | None = None  # if the edge has authenticated one itself
    on_a_form: bool = False
    approved: Approved | None = None  # while a proposal is being carried out


def require(account: Account, role: str, what: str = "this") -> None:
    if not account.acts_as(role):
        raise _needing(account, role, what)


def require_for(account: Account, type_name: str) -> None:
    if not account.may_record(type_name):
        raise _needing(account, role_for(type_name), f'recording "{title_of(type_name)}"')


def _needing(account: Account, role: str, what: str) -> Forbidden:
    fix = f"ask a {role} to do it, or have your role changed"
    return Forbidden(f"{what} needs a {role}, and the role of {account.name} is {account.role}; {fix}")
