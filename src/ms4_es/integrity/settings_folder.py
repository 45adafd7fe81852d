"""The default place for a ledger's key and checkpoints."""

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path


def settings_folder() -> Path:
    """The user's folder, so that a copy of the ledger's folder never carries a key."""
    from platformdirs import user_config_path

    folder = user_config_path("ms4", appauthor=False, roaming=True)
    if not folder.is_absolute():
        raise RuntimeError("this account has no home folder")
    # On macOS, keys may still be in ~/.config. They are moved once, with their records of what they signed.
    old = Path(os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or Path.home() / ".config", "ms4")
    if os.path.isdir(old) and not os.path.exists(folder):  # noqa: PTH110, PTH112 (these never raise)
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            old.rename(folder)
        except OSError:
            return folder if folder.exists() else old
    return folder


def in_settings(name: str) -> list[Path]:
    """That place in the settings folder, or none if the account has no home."""
    try:
        return [settings_folder() / name]
    except RuntimeError:
        return []


def file_name_for(origin: str) -> str:
    return sha256(origin.encode()).hexdigest()[:16]


def first_writable(folders: Iterable[Path]) -> Path | None:
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None
