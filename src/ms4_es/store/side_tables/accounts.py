"""Accounts, their sessions and tokens, and failed sign-ins. These side tables are in no export."""

from hashlib import sha256
from typing import Literal, NamedTuple
from unicodedata import normalize

from ms4_es.domain.zone import HOUR
from ms4_es.store.database import Database

PassKind = Literal["session", "token", "visitor"]  # a visitor's pass signs nobody in. It says whose browser this is
REMEMBERED_FOR = 4 * 24 * HOUR  # after a session ends, its browser may still have a form saved


def as_bytes(text: str) -> bytes:
    return normalize("NFKC", text).encode(errors="backslashreplace")


def digest_of(text: str) -> str:
    return sha256(as_bytes(text)).hexdigest()


class AccountRow(NamedTuple):
    login: str  # the name, with its case folded
    name: str
    role: str
    password_hash: str  # empty if the account has no password


class AccountTables:
    """Methods run inside the caller's transaction. Times are instants, and a pass is stored only as its digest."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def exist(self) -> bool:
        return bool(self._accounts("LIMIT 1"))

    def all(self) -> list[AccountRow]:
        return self._accounts("ORDER BY login")

    def named(self, login: str) -> AccountRow | None:
        return next(iter(self._accounts("WHERE login = ?", login)), None)

    def holding(self, digest: str, kind: PassKind, now: int) -> AccountRow | None:
        clause = "WHERE login IN (SELECT login FROM account_passes WHERE digest = ? AND kind = ? AND expires > ?)"
        return next(iter(self._accounts(clause, digest, kind, now)), None)

    def last_holder(self, digest: str, now: int) -> str | None:
        """The login that used this browser lately, whether or not it is still signed in."""
        sql = "SELECT login FROM account_passes WHERE digest = ? AND kind <> 'token' AND expires > ?"
        exists = self.database.has_table("account_passes")
        rows = self.database.query(sql, [digest, now - REMEMBERED_FOR]) if exists else []
        return rows[0][0] if rows else None

    def put(self, account: AccountRow) -> None:
        self.database.query("DELETE FROM accounts WHERE login = ?", [account.login])
        self.database.query("INSERT INTO accounts VALUES (?, ?, ?, ?)", [*account])

    def emails(self) -> dict[str, str]:
        exists = self.database.has_table("account_emails")
        return dict(self.database.query("SELECT login, email FROM account_emails")) if exists else {}

    def put_email(self, login: str, email: str | None) -> None:
        """It also forgets who the provider of single sign-on said that the earlier address was."""
        self.database.query("DELETE FROM account_emails WHERE login = ?", [login])
        if email:
            self.database.query("INSERT INTO account_emails VALUES (?, ?, '')", [login, email])

    def subjects(self) -> dict[str, str]:
        """By login, who the provider of single sign-on said that each account was, at its first sign-in."""
        sql = "SELECT login, subject FROM account_emails WHERE subject <> ''"
        return dict(self.database.query(sql)) if self.database.has_table("account_emails") else {}

    def put_subject(self, login: str, subject: str) -> None:
        self.database.query("UPDATE account_emails SET subject = ? WHERE login = ?", [subject, login])

    def token_ends(self) -> dict[str, int]:
        sql = "SELECT login, expires FROM account_passes WHERE kind = 'token'"
        return dict(self.database.query(sql)) if self.database.has_table("account_passes") else {}

    def remove(self, login: str) -> None:
        self.put_email(login, None)
        self.database.query("DELETE FROM accounts WHERE login = ?", [login])

    def add_pass(self, digest: str, login: str, kind: PassKind, expires: int) -> None:
        self.database.query("INSERT INTO account_passes VALUES (?, ?, ?, ?)", [digest, login, kind, expires])

    def end_pass(self, digest: str) -> None:
        self.database.query("DELETE FROM account_passes WHERE digest = ?", [digest])

    def end_passes(self, login: str, *kinds: PassKind) -> None:
        self.database.query_in("DELETE FROM account_passes WHERE login = ? AND kind IN", kinds, login)

    def failures(self, subject: str) -> int:
        return int(self.database.query("SELECT COUNT(*) FROM account_failures WHERE subject = ?", [subject])[0][0])

    def add_failure(self, subject: str, expires: int) -> None:
        self.database.query("INSERT INTO account_failures VALUES (?, ?)", [subject, expires])

    def forget_failures(self, subject: str, since: int = 0) -> None:
        self.database.query("DELETE FROM account_failures WHERE subject = ? AND expires >= ?", [subject, since])

    def sweep(self, now: int) -> None:
        self.database.query("DELETE FROM account_passes WHERE expires <= ?", [now - REMEMBERED_FOR])
        self.database.query("DELETE FROM account_failures WHERE expires <= ?", [now])

    def _accounts(self, clause: str, *parameters: object) -> list[AccountRow]:
        sql = f"SELECT login, name, role, password_hash FROM accounts {clause}"
        rows = self.database.query(sql, parameters) if self.database.has_table("accounts") else []
        return [AccountRow(*row) for row in rows]
