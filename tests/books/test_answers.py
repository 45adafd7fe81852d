"""What the money reports and the audit say of parties, due dates, voids and receipts."""

from tests.books.desk import GROUNDS, deposited, refunded, returned, taken, void
from tests.support import fact, norwich_cited, opening, windsor_cited


def figures(ledger, name, key, **question):
    """Each row's amounts that are not zero."""
    report = ledger.report(name, **question)
    rows = [dict(zip(report.columns, row, strict=True)) for row in report.rows]
    return {row[key]: {column: row[column] for column in report.totals if row[column]} for row in rows}


def test_a_joint_bill_is_aged_once_and_one_partys_credit_covers_no_others_debt(ledger):
    ledger.import_facts(
        [
            *norwich_cited(),
            fact("PartyAdded", "2026-02-26", party="2", name="Sample Owner", role="owner"),
            fact("FinePaid", "2026-03-05", amount="130", party="1"),
            fact("CitationIssued", "2026-04-20", number="C-2", method="hand", amount="50", party="2"),
            fact("PartyAdded", "2026-02-26", party="3", name="Sample Digger", role="contractor"),
            fact("CostsBilled", "2026-04-21", number="B-1", method="hand", amount="900", parties="2,3"),
        ]
    )
    aged = figures(ledger, "aging-by-party", "name", as_of="2026-05-01")
    assert {name: each.get("days_0_30", each.get("credit")) for name, each in aged.items()} == {
        "Example LLC": -30,
        "Sample Owner": 50,
        "Sample Owner and Sample Digger": 900,
    }
    whole = figures(ledger, "aging", "case", as_of="2026-05-01")["X-1"]
    assert whole == {"days_0_30": 950, "credit": -30, "balance": 920, "receivable": 920}


def test_a_debt_is_overdue_from_its_due_date_and_not_while_it_is_stayed(ledger):
    def bands(day):
        return {
            name: amount
            for name, amount in figures(ledger, "overdue", "case", as_of=day)["X-1"].items()
            if "d" in name[:5]
        }

    ledger.import_facts([*windsor_cited(), fact("ReinspectionPassed", "2026-03-12T12:00")])  # $1,000, due on March 24
    assert [bands(day) for day in ("2026-03-24", "2026-03-25", "2026-04-23", "2026-04-24")] == [
        *({"not_due": 1000}, {"days_1_30": 1000}, {"days_1_30": 1000}, {"days_31_60": 1000})
    ]
    ledger.record(fact("InstallmentsAgreed", "2026-05-01", count=2, first_due="2026-06-01", approved_by="director"))
    assert (bands("2026-06-01"), bands("2026-06-02")) == ({"not_due": 1000}, {"days_61_90": 1000})
    ledger.import_facts([fact("AppealFiled", "2026-07-01"), fact("DecisionEntered", "2026-08-03", outcome="liable")])
    assert (bands("2026-08-02"), bands("2026-08-04")) == ({"not_due": 1000}, {"days_1_30": 1000})


def test_charges_that_a_late_plan_takes_back_are_an_adjustment(ledger):
    ledger.import_facts([*windsor_cited(), fact("PlanApproved", "2026-11-05T12:00", until="2026-12-31")])
    november = figures(ledger, "roll-forward", "case", start="2026-11-01", end="2026-11-30")["X-1"]
    assert (november["opening"], november["charged"], november["adjusted"]) == (59_250, 1250, -60_250)
    year = figures(ledger, "roll-forward", "case", start="2026-01-01", end="2026-11-30")["X-1"]
    assert (year["charged"], year["adjusted"], year["closing"]) == (60_500, -60_250, 250)


def test_a_voided_payment_stays_in_sight_and_out_of_the_total(ledger):
    payments = [fact("FinePaid", "2026-03-05", amount=amount) for amount in ("10", "200", "30")]
    first, second, third = ledger.import_facts([opening("2026-03-01", "norwich"), *payments]).entries[1:]
    struck = ledger.record(void(first)).entries[0]
    mended, its_void = ledger.correct(second, {"amount": "20"}, **GROUNDS).entries
    rows = ledger.report("receipts").to_dicts()
    assert [(each["entry"], each["kind"], each["amount"], each["voided"], each["voided_by"]) for each in rows] == [
        (first, "voided_payment", "0.00", "10.00", struck),
        (third, "payment", "30.00", "0.00", None),
        (mended, "payment", "20.00", "200.00", its_void),
    ]
    assert len(ledger.report("receipts", known_at=third).rows) == 3


def test_the_day_sheet_counts_money_when_it_changes_hands(books):
    facts = [taken(applied="A=100"), taken("R-2", "20", None, tender="cash"), taken("R-3", "9", None, tender="cash")]
    books.import_facts([*facts, deposited(), refunded("5", "R-2"), returned()])
    books.record(void(books.receipt("R-3").entry))
    books.record(fact("FinePaid", "2026-03-11", "B", amount="15", receipt="R-2"))
    assert figures(books, "day-sheet", "tender", end="2026-03-11") == {
        "cash": {"receipts": 1, "taken": 20, "net": 20, "undeposited": 20, "voided": 9},
        "check": {"receipts": 1, "taken": 250, "net": 250},
    }
    assert figures(books, "day-sheet", "tender", start="2026-03-12") == {
        "cash": {"refunded": 5, "net": -5},
        "check": {"returned": 250, "net": -250},
    }
    assert [*figures(books, "receipt-book", "receipt", case="B")] == ["R-2"]
    assert [*figures(books, "receipt-book", "receipt", status="unapplied", as_of="2026-03-11")] == ["R-1", "R-2"]


def test_the_audit_counts_a_receipt_once_and_finds_what_never_reached_the_bank(books):
    facts = [taken(), taken("R-2", "9", None, tender="cash"), taken("R-4", "5", None, tender="card")]
    books.import_facts([*facts, deposited(amount="240", discrepancy="Unexplained")])
    faults = {test.name: [each.message for each in test.faults] for test in books.audit().tests}
    assert faults["receipt_numbers"] == ["1 number missing between R-2 and R-4."]
    assert [each[:19] for each in faults["deposits"]] == [
        "Receipt R-2 ($9.00,",
        "Receipt R-4 ($5.00,",
        "Deposit D-1 is $10.",
    ]


def test_the_rest_of_a_receipt_is_no_repeat_of_it(books):
    books.record(taken(applied="A=40"))
    again = books.record(fact("FinePaid", "2026-03-10", "A", amount="40", receipt="R-1"), anyway="Again")
    assert [each.finding.code for each in again.findings] == ["receipt_repeated"]
    books.record(void(again.entries[0]))
    assert books.record(fact("FinePaid", "2026-03-15", "A", amount="40", receipt="R-1")).findings == ()
    assert books.record(fact("FinePaid", "2026-03-10", "A", amount="5", receipt="R-1")).findings == ()
