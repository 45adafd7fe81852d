"""A town's books: receipts, deposits, account codes and closed months. They belong to no case."""

from typing import Annotated, Literal

from ms4_es.domain.events.base import Approver, Event, Reason, Stage
from ms4_es.domain.events.payments import Amount
from ms4_es.domain.fields import Date, EntryNumber, Help, Name, Names, Text, Token

RECEIPTS, DEPOSITS, CHARTS, CLOSES = "receipt:", "deposits:", "chart:", "closes:"  # how their streams' ids begin
Tender = Literal["cash", "check", "card", "transfer"]
LedgerAccount = Literal[
    "cash",
    "receivable",
    "unapplied",
    "fines",
    "penalties",
    "costs",
    "interest",
    "adjustments",
    "bad_debt",
    "recoveries",
    "over_short",
]
# A stretch of the journal, as `books.stretches.stored` writes it.
ClosedLines = tuple[int, str, str, str, str, str, str, str, str, str, str, int, int]


def receipt_stream(town: str, number: str) -> str:
    return f"{RECEIPTS}{town}:{number}"


class Bookkeeping(Event):
    """An event in a town's books. Each has an aggregate apart from the town's, which every command reads."""

    of_town = True
    town: Annotated[Token, Help("The town")]

    @property
    def stream(self) -> str:
        raise NotImplementedError


class OfReceipt(Bookkeeping):
    receipt: Annotated[Name, Help("The receipt's number")]

    @property
    def stream(self) -> str:
        return receipt_stream(self.town, self.receipt)


class ReceiptTaken(OfReceipt):
    """The town took one payment, for any number of cases. What is not applied to a case is held as unapplied."""

    stage = Stage.PAY
    amount: Amount
    payer: Annotated[Name, Help("Who paid")]
    tender: Annotated[Tender, Help("How it was paid")]
    reference: Annotated[Name | None, Help("The check's number, or the bank's reference")] = None
    applied: Annotated[
        Names, Help("What each case gets, as CASE=AMOUNT, CASE=AMOUNT for NUMBER or CASE=AMOUNT party ID")
    ] = ()


class ReceiptReturned(OfReceipt):
    """A receipt's payment bounced. It is taken back from every case that it paid."""

    stage = Stage.REPAY
    reason: Annotated[Text | None, Help("What the bank said")] = None


class ReceiptRefunded(OfReceipt):
    """The town paid back some or all of what a receipt left unapplied."""

    stage = Stage.REPAY
    amount: Amount
    reason: Reason
    approved_by: Approver
    reference: Annotated[Name | None, Help("The number of the town's check")] = None


class DepositMade(Bookkeeping):
    """The town took some receipts to the bank."""

    stage = Stage.REPAY
    deposit: Annotated[Name, Help("The deposit slip's number")]
    receipts: Annotated[Names, Help("The receipts' numbers")]
    amount: Amount
    discrepancy: Annotated[Text | None, Help("Why the amount is not what the receipts add up to, if it is not")] = None

    @property
    def stream(self) -> str:
        return DEPOSITS + self.town


class AccountMapped(Bookkeeping):
    """The town gave one of the journal's accounts its own code, for all months that are still open."""

    stage = Stage.CLOSE
    account: Annotated[LedgerAccount, Help("The journal's account")]
    code: Annotated[Name, Help("Its code in the town's general ledger")]

    @property
    def stream(self) -> str:
        return CHARTS + self.town


class BooksClosed(Bookkeeping):
    """The town closed its books through a month's end. A close with very many lines takes several such entries."""

    stage = Stage.CLOSE
    through: Annotated[Date, Help("The last day closed")]
    known_at: Annotated[EntryNumber, Help("The last entry that its lines were worked out from")]
    root: Annotated[Name, Help("The Merkle root of the entries up to that one")]
    totals: Annotated[dict[str, str], Help("Each account's balance on that day. A credit is negative")]
    codes: Annotated[dict[str, str], Help("The town's account codes, as they stood")]
    lines: Annotated[tuple[ClosedLines, ...], Help("What was booked since the last close")]

    @property
    def stream(self) -> str:
        return CLOSES + self.town
