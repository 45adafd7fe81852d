"""A cashier's day and a month's end, on the pages and through the API."""

import re

from tests.books.desk import GROUNDS, taken, void
from tests.support import windsor_cited
from tests.web.office import hidden, words

TAKE = "/record/ReceiptTaken?town=windsor"
CHECK = {"town": "windsor", "at": "2026-03-12", "receipt": "R-09", "payer": "<b>Example</b>", "tender": "check"}
BANK = {"file": ("bank.csv", b"date,description,amount\n2026-03-16,Deposit,1300.00\n")}


def test_a_check_is_taken_applied_deposited_reconciled_and_closed(office, clerk, supervisor):
    office.ledger.import_facts(windsor_cited("X-2"))
    sent = CHECK | {"amount": "1,300", "case_1": "X-1", "amount_1": "1,000", "applied": "X-2=200", "_id": "once"}
    assert "give both" in words(clerk.send_form(TAKE, sent, amount_1=""))
    shown, again = (words(clerk.get(clerk.send_form(TAKE, sent).headers["location"])) for _ in range(2))
    assert "Recorded as entry" in shown and "Not applied$100.00" in shown and "Nothing was added" in again
    assert 'value="R-10"' in clerk.get(TAKE).text and "<b>Example" not in clerk.get("/books").text
    rest = {"case": "X-2", "at": "2026-03-13", "amount": "100"}
    assert clerk.send_form("/books/apply?number=R-09", rest).status_code == 303
    assert "use $100.00 less" in words(clerk.send_form("/books/apply?number=R-09", rest))
    assert 'value="R-09" checked' in clerk.get("/record/DepositMade?town=windsor").text
    slip = {"town": "windsor", "at": "2026-03-13", "deposit": "D-1", "receipts": "R-09", "amount": "1300"}
    assert clerk.send_form("/record/DepositMade?town=windsor", slip).status_code == 303
    assert "Reconciled from Mar 1" in words(clerk.send_form("/books/reconcile?town=windsor", files=BANK))

    closing = "/books/close?town=windsor&through=2026-03-31"
    seen = dict(re.findall(r'name="(through|totals)" value="([^"]*)"', supervisor.get(closing).text))
    office.ledger.record(taken("R-10", "5", None, town="windsor"))
    head, stale = office.ledger.head(), supervisor.send_form(closing, seen)
    assert "have changed since they were shown" in words(stale) and office.ledger.head() == head
    seen = dict(re.findall(r'name="(through|totals)" value="([^"]*)"', stale.text))
    assert "Closed throughMar 31, 2026" in words(
        supervisor.get(supervisor.send_form(closing, seen).headers["location"])
    )
    assert "Root" in words(clerk.get(f"/entries/{head + 1}"))


def test_a_receipt_is_corrected_from_its_entry_and_a_voided_one_says_so(office, supervisor):
    entry = office.ledger.record(taken(applied="X-1=100", town="windsor", at="2026-03-12")).entries[0]
    form = supervisor.get(address := f"/entries/{entry}/correct")
    fields = CHECK | {"receipt": "R-1", "amount": "250", "applied": "X-1=150"} | hidden(form)
    assert supervisor.send_form(address, fields, **{f"_{k}": v for k, v in GROUNDS.items()}).status_code == 303
    assert office.ledger.statement("X-1").money.paid == 150 and "Voided by" in words(
        supervisor.get(f"/entries/{entry}")
    )
    office.ledger.record(void(office.ledger.receipt("R-1").entry))
    assert "Receipt R-1 Void" in words(supervisor.get("/books/receipt?number=R-1"))


def test_a_job_does_the_same_through_the_api(office):
    clerk, supervisor = office.job("clerk"), office.job("supervisor")
    receipt = CHECK | {"type": "ReceiptTaken", "amount": "1300", "applied": ["X-1=250"], "receipt": "R/9"}
    assert clerk.post("/api/v1/facts", json=receipt).json()["recorded"] == 2
    assert clerk.get("/api/v1/receipts/R%2F9").json()["unapplied"] == "1050.00"
    assert clerk.post("/api/v1/reconciliations?town=windsor", files=BANK).json()["reconciled"] is False
    month = {"town": "windsor", "through": "2026-03-31"}
    codes = [supervisor.post(f"/api/v1/closes{query}", json=month).status_code for query in ("?dry_run=1", "", "")]
    assert codes == [200, 201, 422]
    assert "\n    cash " in clerk.get("/api/v1/reports/journal?format=ledger&to=2026-03-31").text
