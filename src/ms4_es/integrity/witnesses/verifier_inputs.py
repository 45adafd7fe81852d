"""What a verifier brings from outside. It imports no cryptography, which a plain check never needs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

_Place = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Brought:
    note: str | None = None  # a checkpoint's text
    paths: tuple[Path, ...] = ()  # checkpoints, and folders of them
    keys: tuple[str, ...] = ()  # the town's; it has several once it has changed its key
    witness_keys: tuple[str, ...] = ()
    timestamp_roots: Path | None = None

    @classmethod
    def of(
        cls,
        note: str | None,
        paths: _Place | Iterable[_Place],
        keys: str | Iterable[str] | None,
        witness_keys: str | Iterable[str],
        timestamp_roots: _Place | None,
    ) -> Self:
        """Wherever several may be given, so may one."""
        places = [paths] if isinstance(paths, str | os.PathLike) else paths
        roots = None if timestamp_roots is None else Path(timestamp_roots)
        return cls(note, tuple(map(Path, places)), several(keys), several(witness_keys), roots)

    @property
    def checkpoints(self) -> bool:
        return self.note is not None or bool(self.paths)

    @property
    def trusts_outsiders(self) -> bool:
        return bool(self.witness_keys or self.timestamp_roots)


NOTHING = Brought()


def several(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())
