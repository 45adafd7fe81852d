"""The server's own backups: one a day in a private folder, thinned as they age, and replaced after a purge.

The log only grows, so a new verified backup holds every entry of an older one. A backup that holds entries which the
ledger lacks, as after a restore, is never deleted.
"""

import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from ms4_es.advisories import advise
from ms4_es.domain.events import ContentPurged
from ms4_es.errors import LedgerError
from ms4_es.integrity.backup import backup
from ms4_es.integrity.keys import locked
from ms4_es.integrity.settings_folder import file_name_for
from ms4_es.integrity.signing import KEY_COPY, copy_key
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import own_entry_numbers
from ms4_es.store.opening import open_log

EVERY = timedelta(days=1)
KEPT = {"%Y-%m-%d": 7, "%G-%V": 5, "%Y-%m": 12}  # the last backup of each of so many days, weeks and months
_NAME = re.compile(r"(\d{4}-\d\d-\d\dT\d{6})Z-(\d+)-([0-9a-f]{12})\.ms4")


class Backup(NamedTuple):
    at: datetime
    entries: int
    mark: str  # the start of its last entry's hash, which covers all the entries before it
    path: Path


def usual_folder() -> Path:
    """In the user's own data folder, so that deleting or sharing the ledger's folder does not reach it."""
    from platformdirs import user_data_path

    return user_data_path("ms4", appauthor=False) / "backups"


class Rotation:
    def __init__(self, session: LedgerSession, folder: Path | None = None) -> None:
        """Each ledger has a subfolder of `folder`."""
        self._session = session
        self.folder = (folder or usual_folder()).absolute() / file_name_for(session.origin())

    def backups(self) -> list[Backup]:
        """The newest first."""
        names = filter(None, map(_NAME.fullmatch, os.listdir(self.folder) if self.folder.exists() else ()))  # noqa: PTH208
        return sorted((Backup(_time_in(n[1]), int(n[2]), n[3], self.folder / n[0]) for n in names), reverse=True)

    def latest(self) -> Backup | None:
        """The newest that is a copy of this very history, and was not taken under a clock that was ahead."""
        now = self._session.clock()
        return next((found for found in self.backups() if found.at <= now and self._is_covered(found)), None)

    def keep_up(self, key_file: Path | None = None) -> Backup | None:
        """Takes a backup if the last is a day old or from before a purge, and deletes those no longer wanted."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self.folder / "backup.lock"):
            last, purged = self.latest(), max(own_entry_numbers(self._session.database, ContentPurged), default=0)
            is_due = last is None or last.entries < purged or self._session.clock() - last.at >= EVERY
            if is_due and key_file and key_file.exists():  # first, so that the backup has all that the key has signed
                copy_key(key_file, self.folder / KEY_COPY)
            taken = self._take() if is_due else None
            self._register()  # after the backup, since a write upgrades an older ledger
            self._thin(purged)
        return taken

    def _take(self) -> Backup:
        draft, at = self.folder / "unfinished.ms4", self._session.clock().astimezone(UTC).replace(microsecond=0)
        draft.unlink(missing_ok=True)
        entries = backup(self._session, draft).entries
        mark = _mark_of(self._session, entries)
        return Backup(at, entries, mark, draft.replace(self.folder / f"{at:%Y-%m-%dT%H%M%S}Z-{entries}-{mark}.ms4"))

    def _thin(self, purged: int) -> None:
        found = self.backups()
        covered = [old for old in found if self._is_covered(old)]
        current = [old for old in covered if old.entries >= purged]
        kept = {old for period, most in KEPT.items() for old in _last_of_each(current, period)[:most]}
        for old in {*covered} - kept - {self.latest()}:
            for ending in ("", "-wal", "-shm"):
                Path(f"{old.path}{ending}").unlink(missing_ok=True)
        if purged and (others := [old.path for old in found if old not in covered and self._lacks(old, purged)]):
            raise LedgerError(
                f"the backup {others[0]} has entries that the ledger lacks, so a purge can't replace it; recover "
                "those entries, and then move it away or delete it"
            )

    def _lacks(self, old: Backup, entry: int) -> bool:
        """Whether a backup is without one of the ledger's entries, as one from before a purge is."""
        if old.entries < entry:
            return True
        copy = LedgerSession(open_log(str(old.path), read_only=True), self._session.clock)
        return _mark_of(copy, entry) != _mark_of(self._session, entry)

    def _is_covered(self, old: Backup) -> bool:
        return _mark_of(self._session, old.entries) == old.mark

    def _register(self) -> None:
        """Notes the folder in the ledger, so that a purge from any program finds it."""
        database, row = self._session.database, (str(self.folder.parent), _place_of(self._session))
        if Path(row[0]) not in folders_of(self._session) and not database.read_only:
            with database.writing():
                database.query("INSERT INTO backup_folders VALUES (?, ?)", row)


def folders_of(session: LedgerSession) -> list[Path]:
    """Where this ledger is backed up. A copy of the ledger somewhere else has none of its original's."""
    database, sql = session.database, "SELECT folder FROM backup_folders WHERE ledger = ?"
    with database.reading():
        rows = database.query(sql, [_place_of(session)]) if database.has_table("backup_folders") else []
    return [Path(folder) for (folder,) in rows]


def after_purge(session: LedgerSession) -> None:
    """The purge is stored whatever happens here. What this account or machine can't reach is left to the server."""
    for folder in folders_of(session):
        try:
            if (rotation := Rotation(session, folder)).backups():
                rotation.keep_up()
        except (LedgerError, OSError) as error:
            advise("storage", f"The backups in {folder} still hold what was purged ({error}). The server tries again.")


def _place_of(session: LedgerSession) -> str:
    """On PostgreSQL it leaves out who connects, since the server and a clerk may use different roles."""
    database = session.database
    if database.dialect == "sqlite":
        return os.path.realpath(database.label)
    return ".".join(database.query("SELECT current_database(), current_schema()")[0])


def _mark_of(session: LedgerSession, entry: int) -> str:
    rows = session.database.query("SELECT leaf FROM stored_events WHERE notification_id = ?", [entry])
    return bytes(rows[0][0]).hex()[:12] if rows else ""


def _time_in(text: str) -> datetime:
    return datetime.strptime(text, "%Y-%m-%dT%H%M%S").replace(tzinfo=UTC)


def _last_of_each(newest_first: Iterable[Backup], period: str) -> list[Backup]:
    last: dict[str, Backup] = {}
    for found in newest_first:
        last.setdefault(found.at.strftime(period), found)
    return [*last.values()]
