"""Where payments go, and which of them gives way. In CORRECTED, C-1's fine is $250 and the daily fines are $1,000."""

from tests.law.facts import CORRECTED, paid, refunded, waived


def parts(seen):
    return [(each["receipt"], each["charge"], each["amount"]) for each in seen.data["allocations"]]


def test_what_was_overpaid_is_freed_from_the_latest_payment_first(given):
    payments = [paid("2026-03-16", "750", receipt="R-1"), paid("2026-03-17", "500", receipt="R-2")]
    assert parts(given(*CORRECTED, *payments, waived("2026-03-20", "600"))()) == [
        ("R-1", "citation", "250.00"),
        ("R-1", "daily", "400.00"),
        ("R-1", "credit", "100.00"),
        ("R-2", "credit", "500.00"),
    ]


def test_a_payment_is_taken_back_from_where_it_went_last(given):
    seen = given(*CORRECTED, paid("2026-03-16", "750", receipt="R-1"), refunded("2026-03-30", "400"))()
    assert parts(seen) == [("R-1", "citation", "250.00"), ("R-1", "daily", "100.00")]
    assert seen.status("payment") == "met"
