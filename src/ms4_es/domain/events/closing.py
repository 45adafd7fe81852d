"""A town's accounting policies, its closed months, and the audit faults that were reviewed."""

from decimal import Decimal, InvalidOperation
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from ms4_es.domain.events.base import Approver, Event, Reason, Stage
from ms4_es.domain.events.books import CLOSES, Bookkeeping
from ms4_es.domain.fields import Date, EntryNumber, Help, Is, Name, Text
from ms4_es.domain.wording import quoted

POLICIES = "policies:"  # how the id of a town's stream of accounting policies begins
AGE_BANDS = ("days_0_30", "days_31_60", "days_61_90", "days_91_180", "days_181_365", "over_365")
Month = Literal[
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
Percent = Annotated[str, Is("name"), Meta(pattern=r"^([0-9]{1,2}\.[0-9]{2}|100\.00)$")]


def read_percent(value: object) -> str:
    """The stored form of a percentage, such as 12.5 or "12.5%". Raises ValueError."""
    try:
        percent = Decimal(str(value).strip().removesuffix("%"))
        if 0 <= percent <= 100 and percent == round(percent, 2):
            return f"{abs(percent):.2f}"
    except InvalidOperation:
        pass
    raise ValueError(f"{quoted(value)} is no percentage; give one from 0 to 100, with at most two decimals")


class AccountingPolicy(Bookkeeping):
    """Of each type, the last one that was recorded holds."""

    @property
    def stream(self) -> str:
        return POLICIES + self.town


class FiscalYearSet(AccountingPolicy):
    """The town said when its fiscal year ends. Until it does, the year runs from July to June."""

    stage = Stage.CLOSE
    ends: Annotated[Month, Help("The last month of the fiscal year")]


class AllowanceRatesSet(AccountingPolicy):
    """The town said what percent of its enforceable debts it expects not to collect, by age, for closes from now on."""

    stage = Stage.CLOSE
    days_0_30: Annotated[Percent, Help("The percent for what is up to 30 days old")]
    days_31_60: Annotated[Percent, Help("The percent for what is 31 to 60 days old")]
    days_61_90: Annotated[Percent, Help("The percent for what is 61 to 90 days old")]
    days_91_180: Annotated[Percent, Help("The percent for what is 91 to 180 days old")]
    days_181_365: Annotated[Percent, Help("The percent for what is 181 to 365 days old")]
    over_365: Annotated[Percent, Help("The percent for what is over 365 days old")]


class ClosedLine(NamedTuple):
    """One amount, posted for each of some days in a row. It is stored as an array, and what does not apply is empty."""

    entry: int  # the entry that caused it
    kind: str
    party: str
    violation: str
    case: str
    receipt: str
    debit: str  # the account that a positive amount debits
    credit: str
    mark: str  # "reversed" or "prior"
    booked: str  # the day on which all the days are booked; empty if each is booked on itself
    first: str  # the first day
    days: int
    cents: int  # for each day


class BooksClosed(Bookkeeping):
    """The town closed its books through a month's end. A close with very many lines takes several such entries."""

    stage = Stage.CLOSE
    through: Annotated[Date, Help("The last day closed")]
    known_at: Annotated[EntryNumber, Help("The last entry that its lines were worked out from")]
    root: Annotated[Name, Help("The Merkle root of the entries up to that one")]
    totals: Annotated[dict[str, str], Help("Each account's balance on that day. A credit is negative")]
    codes: Annotated[dict[str, str], Help("The town's account codes, as they stood")]
    lines: Annotated[tuple[ClosedLine, ...], Help("What was booked since the last close")]

    @property
    def stream(self) -> str:
        return CLOSES + self.town


class FaultReviewed(Event):
    """Two people looked into a fault that the audit found, and accepted it. The mark lapses if the fault changes."""

    stage = Stage.CLOSE
    fault: Annotated[Name, Help("The fault's id, which is a hash of what it says")]
    test: Annotated[Name, Help("The audit test that found it")]
    message: Annotated[Text, Help("What the fault said")]
    reason: Reason
    approved_by: Approver
