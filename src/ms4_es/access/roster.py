"""Who holds which role, by the log, and who may be acting through someone else's account.

Whoever adds an account, raises its role or hands it a password or a token could use it. So under controls that account
counts as the same person, until someone independent of both confirms it.
"""

from ms4_es.access.roles import login_of
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import AccountChanged, ProposalApproved, ProposalMade
from ms4_es.store.database import Database
from ms4_es.store.lookups.own_entries import own_entries


class Roster:
    def __init__(self, database: Database, known_at: int = 2**62) -> None:
        self.changes = [entry for entry in own_entries(database, AccountChanged) if entry.entry <= known_at]
        self.roles: dict[str, str] = {}  # by login, as are the rest
        self.names: dict[str, str] = {}
        self._handed: list[Entry[AccountChanged]] = []
        for change in self.changes:
            login = login_of(change.fact.account)
            if change.authority and change.authority.role and self.hands_over(change.fact, change.operator):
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

    def hands(self, name: str, before: int = 2**62) -> set[str]:
        """The account, and all who could have been using it just before an entry."""
        found = {login_of(name)}
        for entry in self.unconfirmed(name, before):
            found |= self.hands(entry.operator, entry.entry)
        return found

    def hands_over(self, fact: AccountChanged, operator: str) -> bool:
        """Whether the next change, made under controls, would need confirming."""
        login = login_of(fact.account)
        if fact.change == "role":
            return fact.role != "read-only" and (self.roles.get(login), fact.role) != ("supervisor", "clerk")
        return fact.change in ("added", "password", "token") and login_of(operator) != login
