"""Which role may record what."""

from collections.abc import Sequence

from ms4_es.application.users import Account
from ms4_es.domain.catalog import title_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.errors import LedgerError
from ms4_es.store.database import Database
from ms4_es.store.log import Log

SUPERVISED = frozenset(
    {"FineWaived", "AccrualExcused", "EntryVoided", "ReceiptRefunded", "BooksClosed", "AccountMapped"}
)  # a correction includes a void


class Forbidden(LedgerError):
    """The account's role does not allow it."""


def role_for(type_name: str) -> str:
    return "supervisor" if type_name in SUPERVISED else "clerk"


def require(account: Account, role: str, what: str = "this") -> None:
    if not account.acts_as(role):
        mend = f"ask a {role} to do it, or have your role changed"
        raise Forbidden(f"{what} needs a {role}, and the role of {account.name} is {account.role}; {mend}")


def require_for(account: Account, type_name: str) -> None:
    require(account, role_for(type_name), f'recording "{title_of(type_name)}"')


class RoleLog(Log):
    """Checks the entries themselves as they are stored, so that no form, file or spelling gets round a role."""

    def __init__(self, database: Database, account: Account) -> None:
        super().__init__(database)
        self._account = account

    def append(self, entries: Sequence[AnyEntry]) -> None:
        for type_name in dict.fromkeys(entry.type for entry in entries):
            require_for(self._account, type_name)
        super().append(entries)
