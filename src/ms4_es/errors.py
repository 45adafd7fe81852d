"""The errors that a user can cause. Each message names the cause and the mend."""

from collections.abc import Iterable
from dataclasses import dataclass


class LedgerError(Exception):
    """The base of every error that this package raises on purpose."""


class NotFound(LedgerError):
    """The case, entry, town, report or ledger that was asked for does not exist."""


class Damaged(LedgerError):
    """Stored history fails a check."""


class Unavailable(LedgerError):
    """The database is busy, full, read-only or out of reach. A retry with the same ids is safe."""


@dataclass(frozen=True, slots=True)
class Problem:
    """One reason why input was refused. `where` is a place in a file, such as "line 7", or is empty."""

    where: str
    field: str
    message: str

    def __str__(self) -> str:
        return ": ".join(part for part in (self.where, self.field, self.message) if part)


class Refused(LedgerError):
    """Input that is malformed or impossible. Nothing was stored."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
