"""What every format of statement is read into."""

from dataclasses import dataclass
from datetime import date

from ms4_es.domain.money import Cents


@dataclass(frozen=True, slots=True)
class BankRow:
    date: date  # on which the bank posted it
    description: str
    amount: Cents  # above zero for money in
    reference: str  # the number of the check or slip, or else the bank's own; may be empty
    where: str  # "line 7" or "row 7"
    check_number: str = ""  # the reference, if the file calls it a check's number


@dataclass(frozen=True, slots=True)
class BankStatement:
    """A balance, or an end of the period, is None if the file does not give it."""

    rows: tuple[BankRow, ...]  # in the file's order
    notes: tuple[str, ...]  # what was skipped or assumed
    opening: Cents | None = None  # the balance before the first row
    closing: Cents | None = None  # and after the last
    start: date | None = None  # the period's first day
    end: date | None = None  # and its last
