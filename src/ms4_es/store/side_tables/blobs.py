"""Attachments and confidential values, which are stored beside the log and named in it by a hash."""

import secrets
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from ms4_es.store.codec import decode, topic_of
from ms4_es.store.database import Database
from ms4_es.store.lookups.own_entries import bank_files, digest_in, purges

_SALT_BYTES = 32


class Secret(NamedTuple):
    commitment: str
    salt: bytes
    value: str

    @property
    def is_sound(self) -> bool:
        whole = isinstance(self.salt, bytes) and isinstance(self.value, str)
        return whole and commitment_to(self.salt, self.value) == self.commitment


def commitment_to(salt: bytes, value: str) -> str:
    return sha256(salt + value.encode()).hexdigest()


def seal(value: str) -> Secret:
    salt = secrets.token_bytes(_SALT_BYTES)
    return Secret(commitment_to(salt, value), salt, value)


def value_in(enclosure: bytes) -> str:
    """A proposal keeps a confidential value after its salt."""
    return enclosure[_SALT_BYTES:].decode()


class Blobs:
    def __init__(self, database: Database) -> None:
        self.database = database

    def keep_secrets(self, sealed: Iterable[Secret]) -> None:
        self.database.execute_many("INSERT INTO confidential VALUES (?, ?, ?)", sealed)

    def reveal(self, commitment: str) -> str | None:
        rows = self.database.query("SELECT value FROM confidential WHERE commitment = ?", [commitment])
        return rows[0][0] if rows else None

    def secrets(self) -> list[Secret]:
        return [Secret(*row) for row in self.database.query("SELECT * FROM confidential ORDER BY commitment")]

    def keep_file(self, content: bytes) -> str:
        """Call it after appending the entry that names the file. A retry does not bring a purged file back."""
        digest = sha256(content).hexdigest()
        if not self._is_purged(digest) or digest in bank_files(self.database, 2**62).values():
            self.database.query("INSERT INTO attachments VALUES (?, ?) ON CONFLICT DO NOTHING", [digest, content])
        return digest

    def _is_purged(self, digest: str) -> bool:
        """Whether it was purged from every entry that names it."""
        purged = {number for number, purge in purges(self.database).items() if purge.fact.digest == digest}
        sql = "SELECT state FROM stored_events WHERE topic = ?"
        attached = (
            (decode(line) for (line,) in self.database.query(sql, [topic_of("EvidenceAttached")])) if purged else ()
        )
        return bool(purged) and all(entry.entry in purged for entry in attached if digest_in(entry) == digest)

    def file(self, digest: str) -> bytes | None:
        rows = self.database.query("SELECT content FROM attachments WHERE sha256 = ?", [digest])
        return rows[0][0] if rows else None
