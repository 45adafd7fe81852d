"""What one signed proof hands on to the next."""

import pytest

from tests.books.desk import GROUNDS, banking, deposited, problems, returned, taken, void

FEE = "04-30,SERVICE CHARGE,,-5"


@pytest.fixture
def statement(books, tmp_path):
    """Signs off a statement with no rows, whose period is that of its balances."""

    def signed(first, last):
        rows = f"2026-{first},Beginning balance,,500\n2026-{last},Ending balance,,500"
        (tmp_path / "bank.csv").write_text(f"Date,Description,Amount,Balance\n{rows}")
        return books.reconcile(tmp_path / "bank.csv", town="norwich", record=True)

    return signed


def test_a_cleared_deposit_that_is_voided_and_entered_again_is_still_cleared(books, prove):
    books.import_facts(banking(1, "100", "03-10"))
    deposit = books.head()
    prove("03-11,DEPOSIT,,100", record=True)
    books.record(void(deposit))
    books.record(deposited("R-1", "100", at="2026-03-10"))
    assert prove(FEE).reconciled
    books.import_facts(banking(2, "100", "03-10", payer="Another LLC"))
    assert problems(prove(FEE, record=True)) == [("missing", 100)]
    assert problems(prove("05-29,SERVICE CHARGE,,-5")) == [("missing", 100)]


def test_a_deposit_that_is_corrected_into_a_signed_month_has_yet_to_clear(books, prove):
    books.import_facts([taken("R-1", "100", None, "2026-03-30"), deposited("R-1", "100", at="2026-04-01")])
    deposit = books.head()
    prove("03-31,SERVICE CHARGE,,-5", record=True)
    books.correct(deposit, {"at": "2026-03-31"}, **GROUNDS)
    assert prove("04-01,DEPOSIT,,100").reconciled
    assert problems(prove(FEE)) == [("missing", 100)]


def test_a_cleared_return_that_is_corrected_out_of_a_signed_month_is_still_cleared(books, prove):
    books.import_facts([*banking(1, "100", "03-10"), returned(at="2026-03-30")])
    bounce = books.head()
    prove("03-11,DEPOSIT,,100", "03-30,RETURNED ITEM,,-100", record=True)
    books.correct(bounce, {"at": "2026-04-01"}, **GROUNDS)
    assert prove(FEE).reconciled


def test_a_row_of_the_previous_proof_clears_no_second_deposit(books, prove):
    books.import_facts([*banking(1, "100", "03-27"), *banking(2, "100", "03-30")])
    march = "03-30,DEPOSIT,,100"
    prove(march, record=True)
    assert prove(march, "04-01,DEPOSIT,,100", start="2026-04-01").reconciled
    assert problems(prove(march, FEE, start="2026-04-01")) == [("missing", 100)]


@pytest.mark.parametrize(("last", "first"), [("05-31", "05-31"), ("05-29", "06-01")], ids=["same day", "weekend"])
def test_a_deposit_in_transit_is_followed_into_the_next_statement(books, statement, last, first):
    books.import_facts(banking(1, "100", "05-29"))
    assert statement("05-01", last).in_transit == 100
    june = statement(first, "06-30")
    assert (str(june.start), problems(june)) == ("2026-06-01", [("missing", 100)])
    months = books.close_books(town="norwich", through="2026-06-30", dry_run=True).months
    assert [month.reconciled for month in months] == [True, False]


def test_a_month_is_not_reconciled_while_a_banking_day_is_left_out(books, statement):
    statement("05-01", "05-28")
    (may,) = books.close_books(town="norwich", through="2026-05-31", dry_run=True).months
    assert not may.reconciled
    assert any("leaves a gap" in note for note in statement("06-01", "06-30").notes)
