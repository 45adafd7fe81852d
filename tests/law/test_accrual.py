"""Which periods are charged, and at what rate. In CITED, they count from March 9, 2026 at 11:00."""

from tests.law.facts import CITED, cited


def test_under_the_other_reading_fines_count_from_the_first_receipt_of_any_citation(given):
    then = given(*CITED, cited("2026-03-20T14:00", "C-2"))
    assert then("2026-03-31", accrual_start="citation_received").balance == "5500.00"  # 21 periods from March 10
