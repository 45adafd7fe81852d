"""A cashier's day and a month's end, on the pages and through the API."""

import re

import pytest

from tests.books.desk import GROUNDS, deposited, taken, void
from tests.support import fact, norwich_cited, windsor_cited
from tests.web.office import hidden, words

TAKE = "/record/ReceiptTaken?town=windsor"
CHECK = {"town": "windsor", "at": "2026-03-12", "receipt": "R-09", "payer": "<b>Example</b>", "tender": "check"}
BANK = {"file": ("bank.csv", b"date,description,amount\n2026-03-16,Deposit,1300.00\n")}


def parts(page):
    """The names of a split payment's boxes."""
    return re.findall(r'name="(part-\w+)"', page.text)


def test_a_check_is_taken_applied_deposited_reconciled_and_closed(office, clerk, supervisor):
    office.ledger.import_facts(windsor_cited("X-2"))
    split = TAKE + "&find=Example&split=yes"
    sent = (
        CHECK | {"amount": "1,300", "_id": "once"} | dict(zip(parts(clerk.get(split)), ("1,000", "200"), strict=True))
    )
    assert "Whole amount: The parts add up to $1,200.00" in words(clerk.send_form(split, sent, amount="1100"))
    shown, again = (words(clerk.get(clerk.send_form(split, sent).headers["location"])) for _ in range(2))
    assert "Recorded as entry" in shown and "Not applied$100.00" in shown and "Nothing was added" in again
    assert "<b>Example" not in clerk.get("/books").text
    rest, apply = {"debt": "X-2 party 1", "at": "2026-03-13", "amount": "100"}, "/books/apply?number=R-09&find=X-2"
    assert clerk.send_form(apply, rest).status_code == 303
    assert "use $100.00 less" in words(clerk.send_form(apply, rest))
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
    assert "Balances as closed on Mar 31, 2026" in words(
        supervisor.get(supervisor.send_form(closing, seen, anyway="Unbanked").headers["location"])
    )
    entry = words(clerk.get(f"/entries/{head + 1}"))
    assert "Root" in entry and "Cash$1,305.00" in entry and "1305.00" not in entry


def test_a_receipt_is_corrected_from_its_entry_and_a_voided_one_says_so(office, supervisor):
    entry = office.ledger.record(taken(applied="X-1=100", town="windsor", at="2026-03-12")).entries[0]
    form = supervisor.get(address := f"/entries/{entry}/correct")
    assert "Example LLC owes" in words(form) and 'value="100.00"' in form.text and "=AMOUNT" not in form.text
    assert "$100.00 to case X-1" in words(supervisor.get(f"/entries/{entry}"))
    fields = CHECK | {"receipt": "R-1", "amount": "250", parts(form)[0]: "150"} | hidden(form)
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
    codes = [
        supervisor.post(f"/api/v1/closes{query}", json=month).status_code
        for query in ("?dry_run=1", "?anyway=Unbanked", "")
    ]
    assert codes == [200, 201, 422]
    assert "\n    cash " in clerk.get("/api/v1/reports/journal?format=ledger&to=2026-03-31").text


@pytest.fixture
def two_parties(office):
    """In Norwich's case N-1, Example LLC owes $100 and Sample Owner owes $2,700."""
    owner = fact("PartyAdded", "2026-03-02", "N-1", party="2", name="Sample Owner", role="owner")
    cost = fact("CostCharged", "2026-03-03", "N-1", amount="2700", reason="Sampling", party="2")
    office.ledger.import_facts([*norwich_cited("N-1"), owner, cost])
    return lambda: [(party.unpaid, party.credit) for party in office.ledger.statement("N-1").parties]


def test_a_debt_beside_another_partys_credit_is_offered_before_paid_cases(office, clerk, two_parties, monkeypatch):
    monkeypatch.setattr("ms4_es.web.pages.books.payments.MOST_CASES", 1)
    paid = [fact("FinePaid", "2026-03-12", "N-0", amount="100"), fact("FinePaid", "2026-03-12", "N-1", amount="2800")]
    office.ledger.import_facts([*norwich_cited("N-0"), *paid])
    assert "Sample Owner owes $2,700.00" in words(clerk.get("/record/ReceiptTaken?town=norwich&find=example"))


def test_a_payment_asks_whose_debt_it_is_and_asks_before_a_credit(office, clerk, two_parties):
    address = clerk.get("/record/FinePaid?case=N-1").headers["location"]
    assert "Sample Owner owes $2,700.00" in words(clerk.get(address))
    assert "Sample Owner owes $2,700.00" in words(clerk.get("/record/ReceiptTaken?town=norwich&find=sample+owner"))
    sent = CHECK | {"amount": "2700", "_id": "once"}
    assert "tick whose debt" in words(clerk.send_form(address, sent, do="preview"))
    sent["debts"] = "N-1 party 2"
    shown = words(clerk.send_form(address, sent, do="preview"))
    assert "from owing $2,700.00 to $0.00" in shown and "still owes $100.00" in shown
    assert [clerk.send_form(address, sent).status_code for _ in range(2)] == [303, 303]
    assert two_parties() == [(100, 0), (0, 0)]

    more = CHECK | {"receipt": "R-10", "amount": "130", "debts": "N-1 party 1"}
    assert "$30.00 more than is owed" in words(clerk.send_form(address, more))
    assert "gets a credit of $30.00" in words(clerk.send_form(address, more, over="credit", do="preview"))
    assert clerk.send_form(address, more, over="hold").status_code == 303
    rest, apply = {"debt": "N-1 party 2", "at": "2026-03-13"}, "/books/apply?number=R-10&find=N-1"
    assert "$30.00 more than is owed" in words(clerk.send_form(apply, rest))
    assert (two_parties(), office.ledger.receipt("R-10").unapplied) == ([(0, 0), (0, 0)], 30)


def test_a_payment_starts_by_finding_who_owes_and_each_error_names_its_own_box(office, clerk, two_parties):
    first = clerk.get("/record/ReceiptTaken?town=norwich")
    assert "Who owes the money?" in words(first) and 'name="amount"' not in first.text
    assert 'value="hold" checked' in clerk.get("/record/ReceiptTaken?town=norwich&hold=yes").text
    address, sent = "/record/ReceiptTaken?case=N-1", CHECK | {"amount": "50", "debts": "N-1 party 2", "receipt": ""}
    wrong = [("amount", "abc"), ("amount", "0"), ("amount", ""), ("payer", ""), ("tender", ""), ("at", "2026-01-05")]
    for name, value in wrong:
        page = clerk.send_form(address, sent | {name: value})
        assert re.findall(r'name="(\w+)"[^>]* aria-invalid', page.text) == [name], words(page)
    assert "tick whose debt" in words(clerk.send_form(address, sent | {"debts": ""}))
    receipt = clerk.get(clerk.send_form(address, sent).headers["location"])
    assert "Receipt NR-2026-001" in words(receipt) and "Sample Owner now owes $2,650.00" in words(receipt)


def test_a_payer_may_name_the_citation_that_a_payment_is_for(office, clerk):
    second = fact("CitationIssued", "2026-03-04", "N-1", number="C-7", method="hand", amount="200", until="2026-03-25")
    office.ledger.import_facts([*norwich_cited("N-1"), second])
    form = clerk.get(address := "/record/ReceiptTaken?case=N-1&split=yes")
    assert "Example LLC, for C-7 only" in words(form)
    assert clerk.send_form(address, CHECK | {"amount": "60", parts(form)[-1]: "60"}).status_code == 303
    assert [(use.number, use.debtor) for use in office.ledger.receipt("R-09").uses] == [("C-7", "Example LLC")]


def test_a_check_or_payer_is_found_and_a_short_deposit_shows_on_books(office, clerk, supervisor):
    office.ledger.record(
        taken(applied="X-1=100", town="windsor", reference="7714", payer="Sham Paving", at="2026-03-11")
    )
    for said in ("7714", "sham"):
        assert "R-1" in words(clerk.get(f"/books/find?town=windsor&q={said}"))
        assert "X-1" in words(clerk.get(f"/cases?q={said}", follow_redirects=True))
    slip = deposited(amount="50", town="windsor", discrepancy="Counted short")
    assert clerk.send_form("/record/DepositMade?town=windsor", slip).headers["location"].startswith("/approvals/")
    assert "Waiting for approval" in words(clerk.get("/books?town=windsor"))
    office.ledger.record(slip, anyway="The supervisor counted it too")
    assert "Deposit D-1 was $200.00 short" in words(clerk.get("/books?town=windsor"))
    assert "$200.00 short" in words(clerk.get("/books/deposits?town=windsor"))
    assert clerk.get("/books/deposit?town=windsor&number=d1&format=pdf").content.startswith(b"%PDF")


def test_a_job_signs_a_proof_off_and_reads_it_back(office):
    clerk = office.job("clerk")
    signed = clerk.post("/api/v1/reconciliations?town=windsor&record=true", files=BANK)
    stored = clerk.get(f"/api/v1/reconciliations/{signed.json()['entry']}").json()
    assert (signed.status_code, stored["signed_by"], stored["difference"]) == (201, "front desk", "1300.00")
    entry = office.signed_in("clerk").get(f"/entries/{stored['entry']}")
    assert f'href="/books/reconciliation?entry={stored["entry"]}"' in entry.text and "1300.00" not in words(entry)


def test_a_payment_put_to_the_wrong_debt_is_moved_by_a_correction(office, supervisor, two_parties):
    office.ledger.import_facts(norwich_cited("N-2"))
    entry = office.ledger.record(taken(applied="N-2=100", at="2026-03-12")).entries[0]
    form = supervisor.get(address := f"/entries/{entry}/correct?find=sample+owner")
    wrong, _, right = parts(form)
    sent = CHECK | {"receipt": "R-1", "payer": "Example LLC", "amount": "250.00"} | hidden(form)
    sent |= {f"_{name}": value for name, value in GROUNDS.items()}
    assert "Nothing differs" in words(supervisor.send_form(address, sent | {wrong: "100"}))
    assert "The parts add up to $350.00" in words(supervisor.send_form(address, sent | {wrong: "100", right: "250"}))
    assert supervisor.send_form(address, sent | {right: "250"}).headers["location"].startswith("/books/receipt?")
    assert (two_parties(), office.ledger.statement("N-2").money.paid) == ([(100, 0), (2450, 0)], 0)
    corrected = supervisor.get(f"/entries/{office.ledger.receipt('R-1').entry}")
    assert "$250.00 to case N-1, for Sample Owner" in words(corrected)
