"""Checkpoints on disk, each with its timestamp beside it, and the town's own folder of those that were witnessed."""

import os
from pathlib import Path

from ms4_es.files import open_file
from ms4_es.integrity.settings_folder import file_name_for, in_settings
from ms4_es.session import LedgerSession
from ms4_es.store.sqlite import SQLite

MOST_REPLY = 2**17  # bytes, from an authority or a witness
SUFFIX = ".checkpoint"
LATEST = f"latest{SUFFIX}"


def timestamp_file(checkpoint: Path) -> Path:
    return Path(f"{checkpoint}.tsr")


def timestamp_beside(checkpoint: Path) -> bytes | None:
    if not timestamp_file(checkpoint).is_file():
        return None
    with open_file(timestamp_file(checkpoint)) as file:
        return file.read(MOST_REPLY)


def checkpoints_in(folder: Path) -> list[Path]:
    """The checkpoints in a folder and its subfolders. Names begin with the size, so they sort oldest first."""
    return sorted(Path(top, name) for top, _, names in os.walk(folder) for name in names if name.endswith(SUFFIX))


def beside_ledger(session: LedgerSession) -> Path | None:
    """None for PostgreSQL, and for an export, which is read through a temporary file."""
    database = session.database
    if isinstance(database, SQLite) and os.path.realpath(database.label) == str(database.path):
        return Path(f"{database.path}.checkpoints")
    return None


def town_folders(session: LedgerSession) -> list[Path]:
    """The first that can be written to is used. One path may hold one ledger after another, so each has a subfolder."""
    name, beside = file_name_for(session.origin()), beside_ledger(session)
    return [*([beside / name] if beside else []), *in_settings(f"{name}.checkpoints")]


def witnessed(session: LedgerSession) -> list[Path]:
    """The witnessed checkpoints in the town's folders."""
    return [path for folder in town_folders(session) for path in checkpoints_in(folder) if path.name != LATEST]
