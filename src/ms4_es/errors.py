"""The errors that a user can cause.

A message names the cause and the fix in words that fit every interface. An interface that can say more, such as which
command to run, adds its own hint for the error's `code` and `details`.
"""

from collections.abc import Iterable
from dataclasses import dataclass


class LedgerError(Exception):
    """The base of every error that this package raises on purpose."""

    code = "error"

    def __init__(self, *args: object, code: str | None = None, **details: object) -> None:
        super().__init__(*args)
        self.code = code or self.code
        self.details = details


class NotFound(LedgerError):
    """The case, entry, town, report or ledger that was asked for does not exist."""

    code = "not_found"


class Damaged(LedgerError):
    """Stored history fails a check."""

    code = "damaged"


class Unavailable(LedgerError):
    """The database is busy, full, read-only or out of reach. A retry with the same ids is safe."""

    code = "unavailable"


class Forbidden(LedgerError):
    """No account is given where one is needed, or the account's role does not allow it."""

    code = "forbidden"


@dataclass(frozen=True, slots=True)
class Problem:
    """One reason why input was refused. `where` is a place in a file, such as "line 7", or is empty."""

    where: str
    field: str
    message: str
    code: str = "invalid"

    def __str__(self) -> str:
        return ": ".join(part for part in (self.where, self.field, self.message) if part)


class Refused(LedgerError):
    """Input that is malformed or impossible. Nothing was stored."""

    code = "refused"

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
