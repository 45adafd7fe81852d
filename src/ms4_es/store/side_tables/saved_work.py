"""The tables of unfinished work: drafts of notices, saved forms, pending uploads, and answers to forms that waited.

Methods run inside the caller's transaction. Times are whole seconds since 1970. What users typed is stored as JSON,
since PostgreSQL's text can't hold every character.
"""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from ms4_es.store.database import Database, Rows

Kind = Literal["file", "form", "answer", "contentions"]
MOST_ITEMS, MOST_BYTES = 2000, 2**29  # of each kind. Past these, the oldest are deleted


@dataclass(frozen=True, slots=True)
class Draft:
    """A notice that was downloaded."""

    key: str  # the SHA-256 of its PDF
    case: str
    kind: str
    owner: str  # who downloaded it
    form: str  # the id of the form that it was downloaded from
    values: dict[str, list[str]]  # as they were typed
    downloaded: datetime


class ItemId(NamedTuple):
    owner: str  # a hash of the account's name
    kind: Kind
    key: str


class DraftTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def put(self, draft: Draft, pdf: bytes) -> None:
        self.delete(draft.key)
        row = [draft.key, draft.case, draft.kind, draft.owner, json.dumps(draft.form), json.dumps(draft.values)]
        row_end = [int(draft.downloaded.timestamp()), _next_in_sequence(self.database, "notice_drafts"), pdf]
        self.database.query("INSERT INTO notice_drafts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*row, *row_end])

    def since(self, downloaded: int, case: str | None = None) -> list[Draft]:
        """The newest first."""
        sql = "SELECT digest, case_id, kind, owner, form, typed, downloaded FROM notice_drafts WHERE downloaded >= ?"
        return [
            Draft(key, case_id, kind, owner, json.loads(form), json.loads(typed), datetime.fromtimestamp(at, UTC))
            for key, case_id, kind, owner, form, typed, at in self._read(f"{sql} ORDER BY sequence DESC", downloaded)
            if case in (None, case_id)
        ]

    def pdf(self, key: str) -> bytes | None:
        rows = self._read("SELECT pdf FROM notice_drafts WHERE digest = ?", key)
        return rows[0][0] if rows else None

    def delete(self, key: str) -> None:
        self.database.query("DELETE FROM notice_drafts WHERE digest = ?", [key])

    def delete_before(self, downloaded: int) -> None:
        self.database.query("DELETE FROM notice_drafts WHERE downloaded < ?", [downloaded])

    def _read(self, sql: str, *parameters: object) -> Rows:
        return self.database.query(sql, parameters) if self.database.has_table("notice_drafts") else []


class ItemTable:
    _ONE = "WHERE owner = ? AND kind = ? AND digest = ?"

    def __init__(self, database: Database) -> None:
        self.database = database

    def put(self, item: ItemId, name: str, content: bytes, expires: int) -> None:
        self.delete(item)
        row = [*item, expires, _next_in_sequence(self.database, "saved_items"), json.dumps(name), content]
        self.database.query("INSERT INTO saved_items VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def get(self, item: ItemId, now: int) -> tuple[str, bytes] | None:
        """Its name and content."""
        rows = self._read(f"SELECT name, content FROM saved_items {self._ONE} AND expires > ?", *item, now)
        return (json.loads(rows[0][0]), rows[0][1]) if rows else None

    def newest(self, owner: str, kind: Kind, now: int) -> str | None:
        sql = "SELECT digest FROM saved_items WHERE owner = ? AND kind = ? AND expires > ? ORDER BY sequence DESC"
        return next((key for (key,) in self._read(sql, owner, kind, now)), None)

    def sizes(self, kind: Kind) -> dict[ItemId, int]:
        """The newest first."""
        sql = "SELECT owner, digest, LENGTH(content) FROM saved_items WHERE kind = ? ORDER BY sequence DESC"
        return {ItemId(owner, kind, key): size for owner, key, size in self._read(sql, kind)}

    def delete(self, item: ItemId) -> None:
        self.database.query(f"DELETE FROM saved_items {self._ONE}", item)

    def trim(self, kind: Kind, now: int) -> None:
        """Deletes what has expired, and what is past the limits of this kind."""
        self.database.query("DELETE FROM saved_items WHERE expires <= ?", [now])
        total = 0
        for count, (item, size) in enumerate(self.sizes(kind).items(), 1):
            total += size
            if count > MOST_ITEMS or total > MOST_BYTES:
                self.delete(item)

    def _read(self, sql: str, *parameters: object) -> Rows:
        return self.database.query(sql, parameters) if self.database.has_table("saved_items") else []


def _next_in_sequence(database: Database, table: str) -> int:
    """Rows are ordered by this, since two servers' clocks may differ."""
    return int(database.query(f"SELECT COALESCE(MAX(sequence), 0) + 1 FROM {table}")[0][0])
