"""A town's books: receipts, deposits, account codes and closed months. They belong to no case."""

from typing import Annotated, Literal

from msgspec import Struct

from ms4_es.domain.events.base import Approver, Event, Reason, Stage
from ms4_es.domain.events.payments import Amount
from ms4_es.domain.fields import Count, Date, EntryNumber, Flag, Help, Money, Name, Names, Text, Token

RECEIPTS, DEPOSITS, CHARTS, CLOSES = "receipt:", "deposits:", "chart:", "closes:"  # how their streams' ids begin
BANKS = "bank:"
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
    "unenforceable",
    "allowance",
    "provision",
    "card_fees",
]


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
    """Some payments went to the bank, on a deposit slip or in a card processor's settlement."""

    stage = Stage.REPAY
    deposit: Annotated[Name, Help("The number of the deposit slip, or of the settlement")]
    receipts: Annotated[Names, Help("The receipts' numbers")] = ()
    amount: Amount
    discrepancy: Annotated[Text | None, Help("Why the amount is not what the receipts add up to, if it is not")] = None
    payments: Annotated[Names | None, Help("The entry numbers of payments that were recorded only in a case")] = None
    fee: Annotated[Money | None, Help("What the card processor kept. The amount is what reached the bank")] = None
    from_cases: Annotated[
        Money | None, Help("The sum of its payments that were recorded only in a case. The ledger fills it in")
    ] = None

    @property
    def stream(self) -> str:
        return DEPOSITS + self.town


class PaymentsBanked(Bookkeeping):
    """The payments through some day that no deposit holds were banked before the ledger tracked deposits."""

    stage = Stage.REPAY
    through: Annotated[Date, Help("The last day of those payments")]
    amount: Annotated[Money, Help("What they add up to")]
    reason: Annotated[Text, Help("What shows that they were banked")]
    approved_by: Approver

    @property
    def stream(self) -> str:
        return DEPOSITS + self.town


class BankRowsExplained(Bookkeeping):
    """The bank's rows with some words in their description belong to another of the town's funds."""

    stage = Stage.CLOSE
    pattern: Annotated[Name, Help("Words that the rows' descriptions have. Capitals and punctuation don't count")]
    reason: Annotated[Name, Help("Whose money it is, such as Tax collector")]
    date: Annotated[Date | None, Help("To explain a single row, such as a returned item: the day it was posted")] = None
    amount: Annotated[Money | None, Help("To explain a single row: its amount, with no sign")] = None

    @property
    def stream(self) -> str:
        return BANKS + self.town


class ProofLine(Struct, frozen=True, array_like=True):
    """A line of a reconciliation's workpaper."""

    section: str
    date: str | None
    description: str
    amount: str
    entry: int | None = None


class BankReconciled(Bookkeeping):
    """Someone signed off a proof of the town's cash against a bank's statement, which is stored with it."""

    stage = Stage.CLOSE
    start: Annotated[Date, Help("The period's first day")]
    end: Annotated[Date, Help("The period's last day")]
    known_at: Annotated[EntryNumber, Help("The last entry that it was worked out from")]
    days: Annotated[int, Help("The most days in transit that it allowed")]
    reconciled: Annotated[Flag, Help("Whether everything was accounted for")]
    figures: Annotated[dict[str, str], Help("The proof's amounts, by name")]
    lines: Annotated[tuple[ProofLine, ...], Help("The workpaper's lines")]
    notes: Annotated[tuple[str, ...], Help("What was assumed")]
    uncleared: Annotated[tuple[int, ...], Help("The entries through the last day that the bank had not yet shown")]
    cleared_early: Annotated[tuple[int, ...], Help("The entries of later days that the bank had shown already")]
    filename: Annotated[Name, Help("The name of the bank's file")]
    sha256: Annotated[Name, Help("The SHA-256 hash of its content")]
    size: Annotated[Count, Help("Its size in bytes")]

    @property
    def stream(self) -> str:
        return BANKS + self.town


class AccountMapped(Bookkeeping):
    """The town gave one of the journal's accounts its own code, for all months that are still open."""

    stage = Stage.CLOSE
    account: Annotated[LedgerAccount, Help("The journal's account")]
    code: Annotated[Name, Help("Its code in the town's general ledger")]

    @property
    def stream(self) -> str:
        return CHARTS + self.town
