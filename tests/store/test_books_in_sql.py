"""The books are the same on both databases, by report and by view."""

from decimal import Decimal
from random import Random

from ms4_es import Ledger
from tests.books.desk import GROUNDS, as_in_sql, deposited, refunded, returned, taken
from tests.store.conftest import sql
from tests.support import fact, norwich_cited, opening, windsor_cited
from tests.test_properties import appends

JOURNAL = """SELECT id, booked, effective, case_id, town, account, debit_cents, credit_cents, entry, prior_period, code,
             kind, party, receipt FROM ms4_v1_journal"""


def test_the_journal_view_is_the_report_across_a_close_and_a_change_of_the_clocks(ledger, location):
    mailed = fact("NoticeServed", "2025-10-01", "M", method="certified_and_first_class")  # periods end at midnight
    cited = fact("CitationIssued", "2025-10-20", "M", number="1", method="hand")
    desk = [taken(), refunded("5"), deposited(amount="251", discrepancy="Found"), returned(at="2026-04-02")]
    passed = fact("ReinspectionPassed", "2026-04-10T12:00", "M")
    ledger.import_facts(
        [opening("2025-09-30", case="M"), mailed, cited, passed, *norwich_cited("A"), *norwich_cited("B")]
    )
    ledger.import_facts(desk)
    for town in ("windsor", "norwich"):
        ledger.close_books(town=town, through="2026-03-31", anyway="A made-up month")
    head = ledger.project()
    ledger.record({"type": "AccountMapped", "at": "2026-06-01", "town": "windsor", "account": "fines", "code": "4100"})
    ledger.record(fact("AccrualExcused", "2026-01-05", "M", since="2025-11-01", until="2025-11-03", **GROUNDS))
    lines = Ledger(location).report("journal").to_dicts()
    assert any(line["account"] == "unenforceable" for line in lines)
    assert any(each["prior_period"] for each in lines) and sorted(sql(location, JOURNAL), key=str) == as_in_sql(lines)
    assert sql(location, f"SELECT DISTINCT case_id FROM ms4_v1_changes WHERE entry > {head + 1}") == [("M",)]


def test_the_aging_and_receipts_views_are_the_reports_and_a_due_date_is_a_date(ledger, location):
    assert [*appends(ledger, Random(5), 40)]
    ledger.import_facts([*windsor_cited("P"), fact("FinePaid", "2026-04-01", "P", amount="9000.01")])
    live = Ledger(location)

    def in_cents(rows):
        return sorted((tuple(int(x * 100) if isinstance(x, Decimal) else x for x in row) for row in rows), key=str)

    for _ in range(2):  # a period may end between the two readings, but not twice running
        aged = in_cents(row[:3] + row[4:12] for row in live.report("aging-by-party").rows)
        if (found := sorted(sql(location, "SELECT * FROM ms4_v1_aging"), key=str)) == aged:
            break
    assert found == aged and len(aged) > 1
    cash = in_cents((str(row[0]), *row[1:8], row[9]) for row in live.report("receipts").rows if row[6])
    assert sorted((row[:-1] for row in sql(location, "SELECT * FROM ms4_v1_receipts")), key=str) == cash
    dues = sql(
        location, "SELECT due_date, due_utc FROM ms4_v1_deadlines WHERE case_id = 'P' AND rule IN ('cure', 'payment')"
    )
    assert {tuple(map(str, row)) for row in dues} == {
        ("2026-03-09", "2026-03-09 15:00:00"),
        ("2026-03-24", "2026-03-25 03:59:59"),
    }
