"""What the ledger says of a case at one time, on what was known at one entry."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

from ms4_es.domain.answer import Answer, as_json
from ms4_es.domain.money import decimal
from ms4_es.law.findings import Finding as Finding
from ms4_es.law.ordinance.pack import Basis
from ms4_es.law.ordinance.rules import DeadlineKind, Side
from ms4_es.law.ordinance.rules import Status as Status
from ms4_es.law.procedure.collecting.standing import StandingName
from ms4_es.law.receivables.postings import Totals

ENGINE = 3  # raise it whenever a change corrects an answer: stored projections then rebuild themselves
NEVER_HAPPENED = "Found never to have happened"  # an entry's `as_found`


@dataclass(frozen=True, slots=True)
class Money:
    """balance = fines + adjustments + costs - paid. A negative balance is a credit."""

    fines: Decimal
    adjustments: Decimal
    costs: Decimal
    paid: Decimal
    balance: Decimal
    written_off: Decimal  # still owed, but off the town's books
    penalties: Decimal  # a part of the fines
    interest: Decimal  # a part of the costs


def money_of(totals: Totals) -> Money:
    return Money(*map(decimal, (*totals[:4], totals.balance, *totals[4:])))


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
    party: str | None = None  # whose process it is part of. A joint bill's has several ids, with commas between
    kind: DeadlineKind = "duty"
    still_unpaid: Decimal | None = None  # for a citation whose own fine is paid: its daily fines and other charges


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
    continuing_as_found: int | None = None  # where findings of fact give another number of periods


@dataclass(frozen=True, slots=True)
class Line:
    """One part of the balance. `amount` is signed as it moves its account."""

    account: Literal["fines", "adjustments", "costs", "paid", "written_off"]
    kind: str
    title: str
    amount: Decimal
    at: date | datetime
    entry: int
    law: str
    basis: Basis
    working: tuple[str, ...]
    party: str = "1"


@dataclass(frozen=True, slots=True)
class Standing:
    """How far what is unpaid can be enforced. The five sums add up to it."""

    claimed: Decimal  # the respondent can still contest it, or that time has not begun
    contested: Decimal  # a request for a hearing, a protest or an appeal on it is undecided
    established: Decimal  # the right to contest it lapsed, or a decision fixed it
    secured: Decimal  # by a judgment or a lien
    barred: Decimal  # the town let a limit pass


@dataclass(frozen=True, slots=True)
class StandingLine:
    """Unpaid amounts of one charge that have one standing. They were charged from `since` through `until`."""

    standing: StandingName
    kind: str
    title: str
    amount: Decimal
    since: date
    until: date
    entry: int
    law: str
    basis: Basis
    working: tuple[str, ...]
    party: str


@dataclass(frozen=True, slots=True)
class Allocation:
    """Where part of a payment went. `charge` is citation, daily, penalty, bill, cost, interest or credit."""

    payment: int
    receipt: str | None
    charge: str
    number: str | None
    amount: Decimal


@dataclass(frozen=True, slots=True)
class Reduced:
    """What an entry took off the case, as of the moment at which it was recorded."""

    entry: int
    type: str
    at: date | datetime
    recorded_at: datetime
    amount: Decimal
    undid: str
    operator: str
    approver: str | None
    authenticated: bool  # the approver is an account, and not a name that was typed
    routine: bool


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
    party: str | None = None  # none for a fact that concerns everyone
    found_by: tuple[int, ...] = ()  # the findings of fact that say otherwise
    reduced: Reduced | None = None
    found_at: date | datetime | None = None  # when it is found to have happened, where `at` does not say that
    as_found: str | None = None  # the fact as found. `summary` is then the town's version, or the finding itself

    @property
    def happened(self) -> date | datetime:
        """Its time as found, by which a timeline is ordered."""
        return self.found_at or self.at


@dataclass(frozen=True, slots=True, kw_only=True)
class Owing:
    """What a case or a party has unpaid. A credit in one account never covers a debt in another."""

    unpaid: Decimal
    credit: Decimal  # the balance is `unpaid` less this
    standing: Standing
    standing_lines: tuple[StandingLine, ...]
    next_barred_on: date | None  # the first day on which more is barred, if nothing is done
    next_barred: Decimal


@dataclass(frozen=True, slots=True)
class Party(Owing):
    """One person's part in a case. A joint bill is in the money of each who owes it, and once in the case's."""

    id: str
    name: str | None
    role: str  # the first party's is respondent
    kind: str | None
    address: str | None
    respondent_id: str | None
    released: date | datetime | None
    money: Money


@dataclass(frozen=True, slots=True)
class Statement(Owing, Answer):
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
    parties: tuple[Party, ...]
    reductions: tuple[Reduced, ...] = ()  # those by the town's packs and closures too
    lines_as_found: tuple[Line, ...] = ()  # after findings of fact: the same balance, from the facts as found alone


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
