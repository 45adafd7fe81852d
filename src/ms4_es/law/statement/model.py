"""What the ledger says of a case at one time, on what was known at one entry."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

from ms4_es.domain.answer import Answer, as_json
from ms4_es.domain.money import decimal
from ms4_es.law.findings import Finding as Finding
from ms4_es.law.ordinance.pack import Basis
from ms4_es.law.ordinance.rules import Side
from ms4_es.law.ordinance.rules import Status as Status
from ms4_es.law.receivables.postings import Totals

ENGINE = 1  # raise it whenever a change corrects an answer: stored projections then rebuild themselves


@dataclass(frozen=True, slots=True)
class Money:
    """balance = fines + adjustments + costs - paid. A negative balance is a credit."""

    fines: Decimal
    adjustments: Decimal
    costs: Decimal
    paid: Decimal
    balance: Decimal


def money_of(totals: Totals) -> Money:
    return Money(*map(decimal, (*totals, totals.balance)))


@dataclass(frozen=True, slots=True)
class Deadline:
    rule: str
    title: str
    subject: str
    runs_from: date | datetime | None  # a date means from its end
    due: date | datetime | None
    not_before: date | None
    status: Status
    owed_by: Side
    law: str
    basis: Basis
    entries: tuple[int, ...]  # its trigger, then what answered it
    working: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AccrualSpan:
    """Periods of daily fines that follow each other, and are all charged or all passed over."""

    since: datetime
    until: datetime
    periods: int
    charged: bool


@dataclass(frozen=True, slots=True)
class Violation:
    id: str
    title: str
    description: str | None
    law: str
    basis: Basis
    status: Literal["open", "exempt", "reported_corrected", "corrected", "dismissed"]
    observed: date | datetime
    corrected: date | datetime | None
    citations: tuple[str, ...]
    continuing: int  # the periods charged
    accruing: Decimal | None  # the next period's fine, while fines still run
    spans: tuple[AccrualSpan, ...]
    working: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Line:
    """One part of the balance. `amount` is signed as it moves its account."""

    account: Literal["fines", "adjustments", "costs", "paid"]
    kind: str
    title: str
    amount: Decimal
    at: date | datetime
    entry: int
    law: str
    basis: Basis
    working: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Allocation:
    """Where part of a payment went. `charge` is citation, daily, bill, cost or credit."""

    payment: int
    receipt: str | None
    charge: str
    number: str | None
    amount: Decimal


@dataclass(frozen=True, slots=True)
class TimelineEntry:
    entry: int
    type: str
    at: date | datetime
    recorded_at: datetime
    voided: bool
    voided_by: int | None
    id: str
    operator: str
    channel: str
    summary: str
    fields: dict[str, Any]
    replaces: int | None
    override: str | None
    estimated: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Statement(Answer):
    case: str
    town: str
    town_name: str
    as_of: date | datetime
    known_at: int
    engine: int
    status: str
    premises: str
    parcel_id: str | None
    premises_use: str | None
    respondent: str | None
    respondent_kind: str | None
    respondent_address: str | None
    respondent_id: str | None
    owner: str | None
    owner_address: str | None
    readings: dict[str, str]
    money: Money
    lines: tuple[Line, ...]
    allocations: tuple[Allocation, ...]
    violations: tuple[Violation, ...]
    deadlines: tuple[Deadline, ...]
    findings: tuple[Finding, ...]
    next_steps: tuple[str, ...]  # the types of fact most likely to be recorded next
    timeline: tuple[TimelineEntry, ...]


@dataclass(frozen=True, slots=True)
class Alternative:
    """The balance if one open question were read the other way."""

    reading: str
    value: str
    meaning: str
    instead_of: str
    balance: Decimal
    difference: Decimal


@dataclass(frozen=True, slots=True)
class Explanation(Answer):
    statement: Statement
    alternatives: tuple[Alternative, ...]

    def to_dict(self) -> dict[str, Any]:
        return self.statement.to_dict() | {"alternatives": as_json(self.alternatives)}
