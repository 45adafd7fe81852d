"""The accounts. Each request reads its account afresh, so a change holds at once."""

import secrets
import threading

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from ms4_es.access.commit import transaction
from ms4_es.access.roles import READ_ONLY, ROLES, SUPERVISOR, TOKEN_DAYS, Account, login_of
from ms4_es.access.roster import Roster, unlisted_accounts
from ms4_es.domain.events import AccountChanged, ProposalMade
from ms4_es.domain.events.controls import Change
from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.domain.zone import HORIZON, HOUR, instant_of
from ms4_es.errors import Forbidden, LedgerError, NotFound, Problem, Refused
from ms4_es.session import Actor, LedgerSession, named
from ms4_es.store.side_tables.accounts import AccountRow, AccountTables, PassKind, as_bytes, digest_of
from ms4_es.store.side_tables.controls import controls_in_force

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 200
SESSION_HOURS = 12
FAILURES_BY_NAME, FAILURES_BY_ADDRESS, FAILURE_MINUTES = 5, 30, 15
_HASHER = PasswordHasher()
_HASHING = threading.Semaphore(2)  # each hash takes 64 MiB

_OF_SECRETS = ("password", "email", "token", "token_revoked")
_CHANGES = {
    "added": "was added, as {role}",
    "listed": "was listed, as {role}",
    "role": "was given the role {role}",
    "password": "was given a new password",
    "email": "was given a new email address",
    "token": "was given a new token",
    "token_revoked": "had its token ended",
    "removed": "was removed",
}


class WrongPassword(LedgerError):
    """The name or the password is wrong. The message never says which."""


class LockedOut(LedgerError):
    """Too many sign-ins have failed for this name, or from this address."""


class Accounts:
    def __init__(self, session: LedgerSession) -> None:
        self._session, self._database, self._tables = session, session.database, AccountTables(session.database)
        self.pending: int | None = None  # the proposal that asks a second person to confirm the last change

    def all(self) -> list[Account]:
        with self._database.reading():
            return [_account(row) for row in self._tables.all()]

    def find(self, name: str) -> Account:
        with self._database.reading():
            return _account(self._row(name))

    def add(self, name: str, role: str, password: str | None, email: str | None = None) -> Account:
        """With no password, the account signs in only by single sign-on, and so needs an address."""
        name = named("name", name)
        if not name.isprintable():
            raise Refused([Problem("", "name", f"{quoted(name)} has characters that can't be shown; type it again")])
        row = AccountRow(_login(name), name, _role(role), "" if password is None else _hashed(password))
        with self._database.writing():
            if self._tables.named(row.login):
                raise LedgerError(f"{name} has an account already; change its role or password")
            self._record(row, "added")
            self._tables.put(row)
            self._put_email(row, email)
            self._require_a_supervisors_password()
        return _account(row)

    def set_role(self, name: str, role: str) -> None:
        with self._database.writing():
            self._record(row := self._row(name)._replace(role=_role(role)), "role")
            self._tables.put(row)
            self._require_a_supervisors_password()

    def set_password(self, name: str, password: str) -> None:
        """Also ends the account's sessions and its token, and lifts its lock."""
        hashed = _hashed(password)
        with self._database.writing():
            self._record(row := self._row(name), "password")
            self._tables.put(row._replace(password_hash=hashed))
            self._tables.end_passes(row.login, "session", "token")
            self._tables.forget_failures(digest_of(f"name:{row.login}"))

    def set_email(self, name: str, email: str | None) -> None:
        """Single sign-on trusts the address, so changing it counts as handing out a password.

        If someone has signed in by the earlier address, this also ends the account's sessions and its token.
        """
        with self._database.writing():
            self._record(row := self._row(name), "email")
            if row.login in self._tables.subjects():
                self._tables.end_passes(row.login, "session", "token")
            self._put_email(row, email)

    def emails(self) -> dict[Account, str]:
        with self._database.reading():
            emails = self._tables.emails()
            return {_account(row): emails[row.login] for row in self._tables.all() if row.login in emails}

    def token_ends(self) -> dict[str, int]:
        """By login, the instant at which each token expires."""
        with self._database.reading():
            return self._tables.token_ends()

    def remove(self, name: str) -> None:
        with self._database.writing():
            self._record(row := self._row(name), "removed")
            self._tables.end_passes(row.login, "session", "token")
            self._tables.remove(row.login)
            self._require_a_supervisors_password()

    def new_token(self, name: str, days: int | None = TOKEN_DAYS) -> str:
        """An account has one token, so this ends any earlier one. With no `days`, it never expires."""
        with self._database.writing():
            self._record(row := self._row(name), "token")
            self._tables.end_passes(row.login, "token")
            return self._issue(row, "token", HORIZON if days is None else self._now() + days * 24 * HOUR)

    def revoke_token(self, name: str) -> None:
        with self._database.writing():
            self._record(row := self._row(name), "token_revoked")
            self._tables.end_passes(row.login, "token")

    def as_holder_of(self, name: str, password: str) -> "Accounts":
        """The same accounts, managed by someone who has shown a password in place of a token."""
        self.sign_out(self.sign_in(name, password, "the command line"))
        account = self.find(name)
        return Accounts(self._session.acting_as(Actor(account.name, signed_in=True)))

    def sign_in(self, name: str, password: str, address: str) -> str:
        """A new session's secret. An attempt counts as failed until it is checked, so many at once gain nothing."""
        login, now = _login(name), self._now()
        by_name, by_address = digest_of(f"name:{login}"), digest_of(f"address:{address}")
        counts_until = now + FAILURE_MINUTES * HOUR // 60
        with self._database.writing():
            if not self._tables.exist():
                raise WrongPassword("this ledger has no accounts; add one", code="no_accounts")
            self._tables.sweep(now)
            for subject, most in ((by_name, FAILURES_BY_NAME), (by_address, FAILURES_BY_ADDRESS)):
                if self._tables.failures(subject) >= most:
                    raise LockedOut(f"too many sign-ins have failed; wait {FAILURE_MINUTES} minutes, and try again")
                self._tables.add_failure(subject, counts_until)
            row = self._tables.named(login)
        if _matches(row, password) and row:
            with self._database.writing():
                if self._tables.named(login) == row:  # it was not changed meanwhile
                    self._tables.forget_failures(by_name)
                    self._tables.forget_failures(by_address, since=counts_until)
                    return self._issue(row, "session", now + SESSION_HOURS * HOUR)
        raise WrongPassword("the name or the password is wrong; check both, and try again")

    def sign_in_by_provider(self, subject: str, email: str) -> str:
        """A new session's secret, for someone whom the provider of single sign-on has identified.

        The address finds the account only the first time. From then on the account and the subject belong to each
        other, so an address that passes to someone else opens nothing, and one person never holds two accounts.
        """
        digest, now = digest_of(subject.encode(errors="backslashreplace").hex()), self._now()  # hex: nothing is folded
        with self._database.writing():
            subjects = self._tables.subjects()
            login = _key_of(digest, subjects) or _key_of(email, self._tables.emails())
            if not login or not (row := self._tables.named(login)):
                raise Forbidden(f"no account here has the address {quoted(email)}; ask a supervisor for one")
            if login not in subjects:
                self._tables.put_subject(login, digest)
            elif subjects[login] != digest:
                fix = "if it is now yours, ask a supervisor to set the account's email address again"
                raise Forbidden(f"another work account has signed in here as {quoted(email)}; {fix}")
            self._tables.sweep(now)
            return self._issue(row, "session", now + SESSION_HOURS * HOUR)

    def sign_out(self, secret: str) -> None:
        with self._database.writing():
            self._tables.end_pass(digest_of(secret))

    def holder(self, secret: str, kind: PassKind) -> Account | None:
        with self._database.reading():
            row = self._tables.holding(digest_of(secret), kind, self._now())
            return _account(row) if row else None

    def _record(self, row: AccountRow, change: Change) -> None:
        """Checks who may, and logs the change before the table has it. Under controls it may need confirming."""
        role, of_secrets = None if change == "removed" else row.role, change in _OF_SECRETS
        with transaction(self._session, start_controls=not of_secrets) as tx:
            fact, self.pending = AccountChanged(at=tx.now(), account=row.name, change=change, role=role), None
            controlled = controls_in_force(self._database) is not None
            supervisors = {account.login for account in self._tables.all() if account.role == SUPERVISOR}
            if controlled and not supervisors:  # as after a restore, since an export holds no passwords
                if role != SUPERVISOR or change != "added":
                    raise Forbidden("the ledger is under controls, and has no supervisor; add one first")
                tx.record_access(*unlisted_accounts(self._database, fact.at), fact)
                return
            if (controlled or tx.writer.role) and not (of_secrets and login_of(tx.writer.account.name) == row.login):
                tx.writer.account.require(SUPERVISOR, "changing an account")
            if not controlled:
                if not of_secrets:
                    tx.record_access(fact)
                return
            if supervisors == {row.login} and role != SUPERVISOR:
                raise Forbidden(f"{row.name} is the only supervisor, and controls need one; add another first")
            roster = Roster(self._database)
            if of_secrets and roster.roles.get(row.login) != role:
                raise Forbidden(f"the log does not give {row.name} the role {role}; set the role first")
            if role == READ_ONLY or not roster.hands_over(fact, tx.writer.name):
                tx.record_access(fact)
                return
            summary = f"Confirm that the account {row.name} is one person's alone. It {describe_change(fact)}"
            payload = ({"account": row.name},)
            ask = ProposalMade(at=fact.at, action="confirm_account", summary=summary, amount="0.00", held=payload)
            self.pending = tx.record_access(fact, ask)

    def _put_email(self, row: AccountRow, email: str | None) -> None:
        from ms4_es.settings import read_email

        try:
            email = email and read_email(email).lower()
        except ValueError as error:
            raise Refused([Problem("", "email", str(error))]) from None
        if not (email or row.password_hash):
            raise Refused([Problem("", "email", "an account with no password signs in by its address; give it one")])
        if email and email in (taken for login, taken in self._tables.emails().items() if login != row.login):
            raise Refused([Problem("", "email", f"another account has {email}; give each person their own")])
        self._tables.put_email(row.login, email)

    def _require_a_supervisors_password(self) -> None:
        """A password is how a supervisor gets a token, without which nobody could manage accounts under controls."""
        supervisors = [row for row in self._tables.all() if row.role == SUPERVISOR]
        if supervisors and not any(row.password_hash for row in supervisors):
            raise Forbidden("one supervisor needs a password, to manage the accounts; give a supervisor one first")

    def _row(self, name: str) -> AccountRow:
        if row := self._tables.named(_login(name)):
            return row
        hint = suggestion(name, (row.name for row in self._tables.all()), most=0)
        raise NotFound(f"there is no account {quoted(name)}; {hint}", code="unknown_account")

    def _issue(self, row: AccountRow, kind: PassKind, expires: int) -> str:
        secret = f"ms4_{secrets.token_urlsafe(32)}"
        self._tables.add_pass(digest_of(secret), row.login, kind, expires)
        return secret

    def _now(self) -> int:
        return instant_of(self._session.clock())


def describe_change(fact: AccountChanged) -> str:
    return _CHANGES[fact.change].format(role=fact.role)


def _account(row: AccountRow) -> Account:
    return Account(row.name, row.role, has_password=bool(row.password_hash))


def _key_of(value: str, by_login: dict[str, str]) -> str | None:
    return next((login for login, stored in by_login.items() if stored == value), None)


def _login(name: str) -> str:
    return login_of(named("name", name))


def _role(role: str) -> str:
    if role not in ROLES:
        raise Refused([Problem("", "role", f"{quoted(role)} is no role; use {listed(ROLES, 'or')}")])
    return role


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        message = f"it needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters; a few unrelated words do well"
        raise Refused([Problem("", "password", message)])
    with _HASHING:
        return _HASHER.hash(as_bytes(password))


def _matches(row: AccountRow | None, password: str) -> bool:
    with _HASHING:
        if row is None or not row.password_hash:  # take as long as for a real password
            _HASHER.hash(as_bytes(password))
            return False
        try:
            return _HASHER.verify(row.password_hash, as_bytes(password))
        except (VerificationError, InvalidHashError):
            return False
