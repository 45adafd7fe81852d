"""The journal's accounts, and a town's codes for them. The SQL view `ms4_v1_bookings` has the same table."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import AccountMapped
from ms4_es.domain.wording import plain, sentence
from ms4_es.law.receivables.postings import SIDES, Account

# What a positive amount debits, and what it credits: by its kind, or else by the case's account.
_OF_KIND = {
    "penalty": ("receivable", "penalties"),
    "interest": ("receivable", "interest"),
    "recovery": ("recoveries", "receivable"),
    "applied": ("unapplied", "receivable"),
    "receipt": ("cash", "unapplied"),
    "rest_refunded": ("unapplied", "cash"),
    "rest_returned": ("unapplied", "cash"),
    "over_short": ("cash", "over_short"),
    "card_fee": ("card_fees", "cash"),
}
_TITLES = {
    "unapplied": "Money held, and not applied",
    "costs": "Costs billed",
    "bad_debt": "Bad debts written off",
    "over_short": "Cash over or short",
    "unenforceable": "Receivable, not enforceable",
    "allowance": "Allowance for doubtful accounts",
    "provision": "Provision for uncollectible debts",
}


def account_title(account: str) -> str:
    return _TITLES.get(account) or sentence(plain(account))


def titled(totals: Mapping[str, Decimal | str]) -> dict[str, Decimal]:
    """A close's balances, by their accounts' titles."""
    return {account_title(account): Decimal(amount) for account, amount in totals.items()}


def sides_of(kind: str, account: Account = "paid") -> tuple[str, str]:
    return _OF_KIND.get(kind) or SIDES[account]


def codes_in(entries: Sequence[AnyEntry]) -> dict[str, str]:
    """Each account's latest code."""
    return {item.fact.account: item.fact.code for item in of_kind(live_items(entries), AccountMapped)}
