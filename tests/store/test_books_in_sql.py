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


def test_parties_places_and_deposits_have_views(ledger, location):
    owner = fact("PartyAdded", "2026-03-01", "A", party="2", name="Sample Owner", role="owner")
    bill = fact("CostsBilled", "2026-03-04", "A", number="B-1", amount="700", method="hand", parties="1,2")
    located = fact("DischargeLocated", "2026-03-06", "B", latitude="41.8525", longitude="-72.6437")
    ledger.import_facts([*norwich_cited("A"), *norwich_cited("B"), owner, bill, located, taken(applied="B=100")])
    [paid] = ledger.record(fact("FinePaid", "2026-03-10", "A", amount="20", party="2")).entries
    [deposit] = ledger.record(deposited(amount="270", payments=str(paid))).entries
    ledger.project()
    parties = [(*row[:7], *(int(each * 100) for each in row[8:])) for row in ledger.report("parties").rows]
    assert sql(location, "SELECT * FROM ms4_v1_parties ORDER BY case_id, party") == parties
    assert [row[-2] for row in parties] == [78_000, 68_000, 0]
    assert sql(location, "SELECT case_id, latitude, longitude FROM ms4_v1_places") == [("B", 41.8525, -72.6437)]
    assert sql(location, "SELECT deposit, date, amount_cents, fee_cents, entry FROM ms4_v1_deposits") == [
        ("D-1", "2026-03-11", 27_000, 0, deposit)
    ]
    assert set(sql(location, "SELECT receipt, payment_entry FROM ms4_v1_deposit_items")) == {
        ("R-1", None),
        (None, paid),
    }


def test_the_audit_checks_the_stored_reductions(ledger, location):
    ledger.import_facts([*norwich_cited("A"), *norwich_cited("B"), taken()])
    ledger.record(refunded("5"))
    ledger.record(fact("FineWaived", "2026-03-05", "A", amount="40", **GROUNDS))
    ledger.project()
    assert sql(location, "SELECT case_id, amount_cents FROM ms4_v1_reductions ORDER BY entry") == [
        (None, 500),
        ("A", 4000),
    ]
    for table in ("reductions", "cash_reductions"):
        sql(location, f"DELETE FROM projection_{table}")
    assert len(ledger.audit().tests[0].faults) == 2
    ledger.project(rebuild=True)
    assert ledger.audit().tests[0].result == "passed"
