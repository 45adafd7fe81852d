"""The books are the same on both databases, by report and by view."""

from ms4_es import Ledger
from tests.books.desk import GROUNDS, as_in_sql, deposited, refunded, returned, taken
from tests.store.conftest import sql
from tests.support import fact, norwich_cited, opening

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
        ledger.close_books(town=town, through="2026-03-31")
    head = ledger.project()
    ledger.record({"type": "AccountMapped", "at": "2026-06-01", "town": "windsor", "account": "fines", "code": "4100"})
    ledger.record(fact("AccrualExcused", "2026-01-05", "M", since="2025-11-01", until="2025-11-03", **GROUNDS))
    lines = Ledger(location).report("journal").to_dicts()
    assert any(each["prior_period"] for each in lines) and sorted(sql(location, JOURNAL), key=str) == as_in_sql(lines)
    assert sql(location, f"SELECT DISTINCT case_id FROM ms4_v1_changes WHERE entry > {head + 1}") == [("M",)]
