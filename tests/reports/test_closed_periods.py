"""A closed period reports as it was closed, and each close books the valuation."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from ms4_es import Refused, Unlawful
from tests.books.desk import GROUNDS, accounts, deposited, taken
from tests.support import fact, norwich_cited, windsor_cited

RATES = {"days_0_30": 5, "days_31_60": "10%", "days_61_90": 20, "days_91_180": "33.33", "days_181_365": 60}
RATES |= {"type": "AllowanceRatesSet", "town": "norwich", "over_365": 100}


def totals(ledger, name, columns, **question):
    rows = ledger.report(name, **{"town": "norwich"} | question).to_dicts()
    return [sum(Decimal(row[column]) for row in rows) for column in columns.split()]


def waived(amount, at, case="A"):
    return fact("FineWaived", at, case, amount=amount, **GROUNDS)


@pytest.fixture
def books(ledger):
    """Norwich's A and B each owe $100 from March 2, 2026, and can contest it until later that month."""
    ledger.import_facts([*norwich_cited("A"), *norwich_cited("B")])
    return ledger


def test_a_closed_year_stays_as_closed_and_the_next_opens_there(ledger, clock):
    clock.now = datetime(2026, 3, 5, tzinfo=UTC)
    ledger.import_facts([*norwich_cited("A"), *norwich_cited("B")])
    clock.now = datetime(2026, 7, 8, tzinfo=UTC)
    ledger.record(waived("10", "2026-06-20"))  # after the year's end, and before its close
    closed = ledger.close_books(town="norwich", through="2026-06-30")
    assert "Nothing has changed since" in ledger.report("aging", town="norwich", period="FY2026").notes[0]
    clock.now = datetime(2026, 9, 9, tzinfo=UTC)
    ledger.record(waived("50", "2026-06-25"))
    for name, column in [("roll-forward", "closing"), ("aging", "balance"), ("valuation", "gross")]:
        assert totals(ledger, name, column, period="FY2026") == [closed.totals["receivable"]] == [190]
        assert totals(ledger, name, column, period="FY2026", known_at="now") == [140]
    assert totals(ledger, "aging", "balance", as_of="2026-06-30") == [140]
    assert totals(ledger, "roll-forward", "opening restated closing", period="FY2027") == [190, -50, 140]
    note = ledger.report("balances", town="norwich", period="FY2026").notes[0]
    assert "changed A since" in note and "balance from $190.00 to $140.00" in note
    assert len(ledger.report("reductions", period="FY2026").rows) == 2


def test_each_town_is_as_its_own_close_left_it(books):
    books.import_facts(windsor_cited("W"))
    books.close_books(town="norwich", through="2026-03-31")
    before = totals(books, "balances", "balance", town=None, period="2026-03")[0]
    books.import_facts([waived("7", "2026-03-25"), waived("20", "2026-03-25", "W")])
    assert totals(books, "balances", "balance", town=None, period="2026-03") == [before - 20]
    with pytest.raises(Refused, match="choose one"):
        books.sample("balances", size=1, seed=1, period="2026-03")


def test_write_offs_and_recoveries_roll_forward(books):
    books.record(fact("DebtWrittenOff", "2026-05-01", "A", amount="100", **GROUNDS))
    books.close_books(town="norwich", through="2026-06-30")
    books.record(fact("DebtWrittenOff", "2026-06-01", "B", amount="30", **GROUNDS))
    books.record(fact("FinePaid", "2026-08-01", "A", amount="40"))
    columns = "opening_written_off restated_written_off write_offs recoveries written_off receivable"
    assert totals(books, "roll-forward", columns, period="FY2026") == [0, 0, 100, 0, 100, 100]
    assert totals(books, "roll-forward", columns, period="FY2027") == [100, 30, 0, 40, 90, 70]
    assert totals(books, "valuation", "gross enforceable credit") == [70, 70, 0]


def test_a_town_has_its_own_fiscal_year(books):
    before = books.head()
    books.record({"type": "FiscalYearSet", "town": "norwich", "ends": "September"})
    report = books.report("aging", town="norwich", period="FY2026")
    assert report.asked["Period"] == "Oct 1, 2025 to Sep 30, 2026 (fiscal year 2026)"
    assert str(books.report("aging", town="windsor", period="FY2026").end) == "2026-06-30"
    assert str(books.report("aging", period="FY2026", known_at=before).end) == "2026-06-30"
    with pytest.raises(Refused, match="fiscal years differ"):
        books.report("aging", period="FY2026")


def test_each_close_books_the_change_in_the_valuation(books):
    books.import_facts(windsor_cited("W"))
    claimed = books.close_books(town="windsor", through="2026-03-31")
    assert -claimed.totals["unenforceable"] == claimed.totals["receivable"] > 0 == claimed.net_receivable
    assert "auditor confirms" in claimed.notes[0] and "No allowance rates" in claimed.notes[1]
    books.record(RATES)
    april = books.close_books(town="norwich", through="2026-04-30")
    assert (april.totals["receivable"], april.totals["allowance"], april.net_receivable) == (200, -20, 180)
    books.record(waived("50", "2026-04-10"))
    june = books.close_books(town="norwich", through="2026-06-30")
    assert (june.totals["allowance"], june.totals["provision"]) == (
        Decimal("-50.00"),
        Decimal("50.00"),
    )  # 33.33 + 16.67
    assert accounts(books.report("journal", town="norwich", period="2026-06").to_dicts()) == {
        "allowance": -30,
        "provision": 30,
    }
    assert books.report("journal", town="norwich", start="2026-07-01").rows == []
    books.record(RATES | {"days_91_180": 0})
    assert totals(books, "valuation", "allowance net", period="FY2026") == [50, june.net_receivable]


@pytest.mark.parametrize("rate", ["100.01", "-1", "ten", "1.234", "nan", "1e999999"])
def test_a_rate_is_a_percentage(ledger, rate):
    with pytest.raises(Refused, match="no percentage"):
        ledger.record(RATES | {"over_365": rate})


def test_the_proposed_rate_is_what_was_not_collected(books):
    books.record(fact("FinePaid", "2026-09-01", "A", amount="50"))
    rows = books.report("allowance-rates", town="norwich", as_of="2027-04-15").to_dicts()
    assert [
        (row["age"], row["owed"], row["collected"], row["proposed_percent"]) for row in rows if row["proposed_percent"]
    ] == [("days_31_60", "200.00", "50.00", 75.0)]


def test_a_close_stops_while_its_money_is_undeposited(books, ms4):
    books.record(taken(applied="A=100", amount="100", at="2026-03-31"))
    books.record(fact("FinePaid", "2026-04-02", "B", amount="60"))
    head = books.head()
    with pytest.raises(Unlawful, match=r"\$100.00 taken in these months, in 1 payment"):
        books.close_books(town="norwich", through="2026-03-31")
    assert books.head() == head
    books.record(deposited(amount="100", at="2026-04-01"))
    assert [month.reconciled for month in books.close_books(town="norwich", through="2026-03-31").months] == [False]
    april = "close", "--town", "norwich", "--through", "2026-04-30"
    assert "--anyway REASON" in ms4(*april).err and "would stop the close" in ms4(*april, "--dry-run").out
    assert "Not reconciled: 2026-04" in ms4(*april, "--anyway", "The police have it").out
    [overrides] = [test for test in books.audit().tests if test.name == "overrides"]
    assert overrides.faults[0].message.endswith("The police have it")
    assert ms4("close", "--town", "norwich", "--through", "2026-05-31").code == 0  # April's was answered for
