"""What a case is asked to record, and what it answers."""

from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain.events import Event


class Draft(Struct, frozen=True, gc=False):
    """A fact that is not yet an entry. Its number is provisional, and above those of the stored entries."""

    entry: int
    fact: Event
    stated: Container[str]  # the fields that were given, and not left to their defaults
    details: Mapping[str, str]  # what its row says of the case as a whole
    declared_new: bool = False  # it says that it is a new violation
    replaces: int | None = None
    resolved: tuple[str, ...] = ()

    def filled(self, **values: Any) -> "Draft":
        """A copy with the values that the ledger worked out for fields that were left out."""
        return replace(self, fact=replace(self.fact, **values), resolved=(*self.resolved, *values))


class Objection(NamedTuple):
    """Why a case refuses a draft, and the fix."""

    entry: int
    field: str
    message: str
