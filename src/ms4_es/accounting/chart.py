"""The journal's accounts, and a town's codes for them. The SQL view `ms4_v1_bookings` has the same table."""

from collections.abc import Sequence

from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import AccountMapped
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


def sides_of(kind: str, account: Account = "paid") -> tuple[str, str]:
    return _OF_KIND.get(kind) or SIDES[account]


def codes_in(entries: Sequence[AnyEntry]) -> dict[str, str]:
    """The last that was recorded for an account holds."""
    return {item.fact.account: item.fact.code for item in of_kind(live_items(entries), AccountMapped)}
