"""What the ledger says of rival versions of a case."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from ms4_es.domain.answer import Answer, as_json
from ms4_es.law.statement.model import Finding, Money


@dataclass(frozen=True, slots=True)
class Version:
    """The case if some contentions are true, and the rest are not. One that is `impossible` has no money."""

    assuming: tuple[str, ...]
    money: Money | None = None
    findings: tuple[Finding, ...] = ()
    difference: Decimal | None = None  # from the balance on the record
    made_unlawful: tuple[Finding, ...] = ()  # the findings of an unlawful act that the record lacks
    made_lawful: tuple[Finding, ...] = ()  # those that the record has, and this lacks
    late: tuple[str, ...] = ()  # the deadlines that are late, missed or lapsed, by title and subject
    orphaned: tuple[str, ...] = ()  # the recorded facts that no longer fit. It is priced with them left in
    impossible: tuple[str, ...] = ()  # why these can't all be true


@dataclass(frozen=True, slots=True)
class Weight:
    """What one contention changes, when it is added to each combination of the others."""

    name: str
    statement: str
    matters: bool  # whether it ever changes the balance, or which acts are unlawful or late
    alone: Decimal | None  # its change to the balance. None if it can be true only with others
    least: Decimal  # of all its changes, the nearest to zero
    most: Decimal  # and the farthest
    most_with: tuple[str, ...]  # the fewest others with which it changes the most
    contrary: Decimal | None  # its largest change the other way, if it has one
    made_unlawful: tuple[Finding, ...]  # in any combination
    made_lawful: tuple[Finding, ...]
    deadlines: tuple[str, ...]  # those of which it may decide whether they were kept


@dataclass(frozen=True, slots=True)
class WhatIf(Answer):
    case: str
    as_of: date | datetime
    known_at: int
    party: str | None
    contentions: tuple[Weight, ...]
    versions: tuple[Version, ...]  # the record first, then by the number of contentions assumed

    def to_dicts(self) -> list[dict[str, Any]]:
        """The versions, as `ms4 whatif --json` prints them."""
        return [as_json(version) for version in self.versions]
