"""Who holds which role, by the log, and who may be acting through someone else's account.

Whoever adds an account, raises its role or gives it a password, an address or a token could use it. So under
controls that account counts as the same person, until someone independent of both confirms it.
"""

from ms4_es.access.roles import OFFICER, READ_ONLY, Account, login_of
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import AccountChanged, ProposalApproved, ProposalMade
from ms4_es.store.database import Database
from ms4_es.store.lookups.own_entries import own_entries
from ms4_es.store.side_tables.accounts import AccountTables


class Roster:
    def __init__(self, database: Database, known_at: int = 2**62) -> None:
        self.changes = [entry for entry in own_entries(database, AccountChanged) if entry.entry <= known_at]
        self.roles: dict[str, str] = {}  # by login, as are the rest
        self.names: dict[str, str] = {}
        self._handed: list[Entry[AccountChanged]] = []
        for change in self.changes:
            login = login_of(change.fact.account)
            under_controls = change.authority and change.authority.role and change.authority.routine_days is not None
            if under_controls and self.hands_over(change.fact, change.operator):
                self._handed.append(change)
            self.names[login] = change.fact.account
            self.roles.pop(login, None)
            self.roles |= {login: change.fact.role} if change.fact.role else {}
        self._confirmed: dict[str, int] = {}  # each account's latest confirmed proposal
        if self._handed:
            approved = {
                entry.fact.entry for entry in own_entries(database, ProposalApproved) if entry.entry <= known_at
            }
            for made in own_entries(database, ProposalMade):
                if made.fact.action == "confirm_account" and made.entry in approved:
                    self._confirmed[login_of(made.fact.held[0]["account"])] = made.entry

    def unconfirmed(self, name: str, before: int = 2**62) -> list[Entry[AccountChanged]]:
        login = login_of(name)
        since = self._confirmed.get(login, 0)
        return [
            entry for entry in self._handed if login_of(entry.fact.account) == login and since < entry.entry < before
        ]

    def people_behind(self, name: str, before: int = 2**62) -> set[str]:
        """Returns this login, and everyone who issued it credentials that were unconfirmed at `before`."""
        found = {login_of(name)}
        for entry in self.unconfirmed(name, before):
            found |= self.people_behind(entry.operator, entry.entry)
        return found

    def hands_over(self, fact: AccountChanged, operator: str) -> bool:
        """Whether the next change, made under controls, would need confirming."""
        login = login_of(fact.account)
        if fact.change == "role":
            return not Account(login, self.roles.get(login, READ_ONLY)).acts_as(fact.role or READ_ONLY) or (
                fact.role == OFFICER
            )
        return fact.change in ("added", "password", "email", "token") and login_of(operator) != login


def unlisted_accounts(database: Database, at: str) -> list[AccountChanged]:
    """The entries that would make the log agree with the table of accounts."""
    roster, rows = Roster(database), {row.login: row for row in AccountTables(database).all()}
    removed = [login for login in roster.roles if login not in rows]
    unlisted = [row for row in rows.values() if roster.roles.get(row.login) != row.role]
    return [
        *(AccountChanged(at=at, account=roster.names[login], change="removed") for login in removed),
        *(AccountChanged(at=at, account=row.name, change="listed", role=row.role) for row in unlisted),
    ]
