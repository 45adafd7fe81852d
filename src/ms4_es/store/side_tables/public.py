"""The public pages' address and key, and what the public has sent. None of it is in the log."""

import secrets
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from ms4_es.store.database import Database

Kind = Literal["compliance", "plan", "hearing", "discharge"]


class PublicSite(NamedTuple):
    url: str  # empty until it is set
    key: bytes  # it signs every link


def public_site(database: Database) -> PublicSite | None:
    with database.reading():
        rows = database.query("SELECT url, link_key FROM public_site") if database.has_table("public_site") else []
    return PublicSite(rows[0][0], bytes.fromhex(rows[0][1])) if rows else None


def save_public_site(database: Database, url: str | None) -> PublicSite:
    """The key is made once. None leaves the address as it is."""
    with database.writing():
        site = public_site(database) or PublicSite("", secrets.token_bytes(32))
        site = site if url is None else site._replace(url=url)
        database.query("DELETE FROM public_site")
        database.query("INSERT INTO public_site VALUES (?, ?)", [site.url, site.key.hex()])
    return site


class SubmissionRow(NamedTuple):
    receipt: str
    secret: str  # the address of the sender's receipt holds it
    kind: Kind
    town: str
    case_id: str  # this and the next three are empty for a resident's report
    party: str
    person: str  # who was that party then
    violations: str  # a JSON list
    sent: int  # seconds
    digest: str
    photos: int  # how many were sent
    is_open: int  # 1 until its outcome is in the log
    words: str
    place: str
    sender: str  # a resident's name and contact, which are confidential


class SubmissionTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def rows(self, **equal: str | int) -> list[SubmissionRow]:
        """Those whose columns have these values, oldest first."""
        where = "".join(f" AND {column} = ?" for column in equal)
        found = self._read(f"SELECT * FROM submissions WHERE 1 = 1{where} ORDER BY sent, receipt", [*equal.values()])
        return [SubmissionRow(*row) for row in found]

    def add(self, row: SubmissionRow, photos: Sequence[bytes]) -> None:
        self._database.query(f"INSERT INTO submissions VALUES ({', '.join('?' * len(row))})", row)
        for number, photo in enumerate(photos, 1):
            values = [row.receipt, number, sha256(photo).hexdigest(), len(photo), photo]
            self._database.query("INSERT INTO submission_photos VALUES (?, ?, ?, ?, ?)", values)

    def update(self, receipt: str, **values: str | int) -> None:
        changes = ", ".join(f"{column} = ?" for column in values)
        self._database.query(f"UPDATE submissions SET {changes} WHERE receipt = ?", [*values.values(), receipt])

    def photo_hashes(self, receipt: str) -> dict[int, str]:
        """Those that are still stored, by their numbers."""
        sql = "SELECT ordinal, digest FROM submission_photos WHERE receipt = ? ORDER BY ordinal"
        return {row[0]: row[1] for row in self._read(sql, [receipt])}

    def photo(self, receipt: str, number: int) -> bytes | None:
        rows = self._read("SELECT content FROM submission_photos WHERE receipt = ? AND ordinal = ?", [receipt, number])
        return rows[0][0] if rows else None

    def photo_bytes(self) -> dict[tuple[str, str], int]:
        """The room that photos take, by case and party."""
        sql = "SELECT case_id, party, SUM(size) FROM submission_photos JOIN submissions USING (receipt) GROUP BY 1, 2"
        return {(case, party): int(size) for case, party, size in self._read(sql, [])}

    def delete_photos(self, **equal: str) -> None:
        where = " AND ".join(f"{column} = ?" for column in equal)
        self._database.query(f"DELETE FROM submission_photos WHERE {where}", [*equal.values()])

    def delete_closed_photos(self, sent_before: int) -> None:
        closed = "SELECT receipt FROM submissions WHERE is_open = 0 AND sent < ?"
        self._database.query(f"DELETE FROM submission_photos WHERE receipt IN ({closed})", [sent_before])

    def _read(self, sql: str, parameters: Sequence[Any]) -> Sequence[Sequence[Any]]:
        with self._database.reading():
            return self._database.query(sql, parameters) if self._database.has_table("submission_photos") else []
