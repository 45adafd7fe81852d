"""Receipts and deposits stay in step with the cases, whichever side is changed."""

import io

import pytest
from pypdf import PdfReader

from ms4_es import Ledger, Refused
from ms4_es.domain.cashiering.shares import read_shares
from tests.books.desk import GROUNDS, deposited, paid, refunded, returned, taken, void
from tests.support import fact, norwich_cited, session_of


def payment(case, amount, at="2026-03-15", type="FinePaid"):
    return fact(type, at, case, amount=amount, receipt="R-1")


def test_one_check_pays_two_cases_in_one_transaction_and_a_retry_adds_nothing(books):
    head = books.head()
    assert books.record(taken(id="till-1")).recorded == 3
    entries = [*books.entries(after=head)]
    assert [(each["type"], each["case"]) for each in entries] == [
        *(("ReceiptTaken", None), ("FinePaid", "A"), ("FinePaid", "B"))
    ]
    assert {tuple(each["transaction"]) for each in entries} == {(head + 1, head + 3)}
    assert books.record(taken(id="till-1", applied=["B=$100.00", "A=100"])).duplicates == 1
    assert (paid(books), books.receipt("R-1").unapplied, books.head()) == ({"A": 100, "B": 100}, 50, head + 3)
    assert len(session_of(books).log.town_lines(books.head())) == 2


def test_the_rest_is_applied_or_refunded_later_and_never_twice(books):
    books.record(taken(applied="A=100"))
    books.record(payment("B", "100"))
    books.project()  # the part is now found through the projection, and no longer in the log's tail
    books.record(refunded("50"))
    assert (paid(books), books.receipt("R-1").unapplied) == ({"A": 100, "B": 100}, 0)
    for more in (payment("A", "0.01"), refunded("0.01")):
        with pytest.raises(Refused, match=r"use \$0.01 less"):
            books.record(more)


def test_a_bounce_takes_back_all_that_still_stands_and_its_void_restores_that(books):
    books.import_facts([taken(), refunded("50"), payment("A", "30", type="PaymentReturned")])
    bounce = books.record(returned()).entries[0]
    found = books.receipt("R-1")
    assert (paid(books), found.status, found.unapplied) == ({"A": 0, "B": 0}, "returned", -50)
    with pytest.raises(Refused, match="the whole receipt was returned"):
        books.record(void(found.uses[-1].entry))
    books.record(void(bounce))
    assert (paid(books), books.receipt("R-1").status) == ({"A": 70, "B": 100}, "taken")


def test_a_voided_part_is_unapplied_again_and_a_voided_receipt_takes_its_parts_along(books):
    entry = books.record(taken()).entries[0]
    books.record(void(entry + 1))
    assert (paid(books), books.receipt("R-1").unapplied) == ({"A": 0, "B": 100}, 150)
    later = books.record(payment("A", "20")).entries[0]
    with pytest.raises(Refused, match=f"needed by entry {later}"):
        books.record(void(entry))
    books.import_facts([void(entry), void(later)])
    assert (paid(books), books.receipt("R-1").status) == ({"A": 0, "B": 0}, "void")
    with pytest.raises(Refused, match="already voided"):
        books.record(void(entry))
    books.record(taken())
    assert paid(books) == {"A": 100, "B": 100}


@pytest.mark.parametrize(
    ("changes", "entries", "now"),
    [
        ({"payer": "Other LLC"}, 2, {"A": 100, "B": 100}),
        ({"applied": "A=100,B=60"}, 4, {"A": 100, "B": 60}),
        ({"applied": None}, 4, {"A": 0, "B": 0}),
        ({"at": "2026-03-09"}, 6, {"A": 100, "B": 100}),
        ({"receipt": "R-2"}, 6, {"A": 100, "B": 100}),
    ],
)
def test_a_correction_changes_only_the_parts_that_differ(books, changes, entries, now):
    entry = books.record(taken()).entries[0]
    assert books.correct(entry, changes | {"id": "fix"}, **GROUNDS).recorded == entries
    assert books.correct(entry, changes | {"id": "fix"}, **GROUNDS).recorded == 0
    assert paid(books) == now


def test_bad_input_names_its_cause_and_stores_nothing(books):
    books.import_facts([taken(), deposited(), taken("R-2", "40", "A=10"), returned("R-2", "2026-03-12")])
    entry, head = books.receipt("R-1").entry, books.head()
    for bad, cause in [
        (taken("R-3", "150"), r"applied: .* is for \$150.00, and \$200.00 of it would be used"),
        (taken(), "taken already"),
        (taken("R-3", applied="Z=1"), "no case 'Z'"),
        (taken("R-3", applied="W=1"), "case W is in windsor"),
        (taken("R-3", applied="A=1,A=1"), "listed twice"),
        (taken("R-3", applied="A"), "not CASE=AMOUNT"),
        (taken("R-3", applied="A=1 for C-9"), "case A.*no citation or bill numbered 'C-9'"),
        (taken("R-3", at="2026-01-01"), "the case opens on"),
        (taken("R-3", case="A"), 'name the case under "applied"'),
        (taken("R" * 101), "at most 100"),
        (returned("R-9"), "has no receipt 'R-9'"),
        (returned("R-2"), "returned already"),
        (returned(at="2026-03-09"), "is dated Mar 10, 2026"),
        (refunded("1", "R-2", "2026-03-13"), "was returned on"),
        (payment("A", "1", "2026-03-09"), "is dated Mar 10, 2026"),
        (payment("A", "101", type="PaymentReturned"), r"paid \$100.00 to case A"),
        (deposited(number="D-2"), "in deposit 'D-1' already"),
        (deposited("R-2", "40"), "made already"),
        (deposited("R-9", number="D-2"), "does not have"),
        (deposited("R-2", "41", "D-2"), r"is for \$41.00, its receipts \$40.00"),
        (deposited("R-2", "40", "D-2", "2026-03-09"), "was taken on"),
        (deposited("R-2", "40", "D-2", "2026-03-13"), "was returned on"),
        (void(entry), "take it out of the deposit"),
    ]:
        with pytest.raises(Refused, match=cause):
            books.record(bad)
    with pytest.raises(Refused, match=r"its receipts \$260.00"):
        books.correct(entry, {"amount": "260"}, **GROUNDS)
    assert books.head() == head


def test_a_payment_entered_by_hand_is_not_entered_again_by_its_receipt(books):
    books.record(payment("A", "100", "2026-03-10"))
    with pytest.raises(Refused, match=r"\$200.00 of it would be used"):
        books.record(taken(amount="100", applied="A=100"))
    entry = books.record(taken(amount="100", applied=None)).entries[0]
    assert books.receipt("R-1").unapplied == 0
    books.record(void(entry))
    assert paid(books) == {"A": 100, "B": 0}


def test_a_file_holds_them_in_any_order_and_the_log_still_verifies_and_restores(ledger, tmp_path):
    odd = 'R "é":1\\'
    facts = [returned(odd), deposited([odd]), taken(odd), *norwich_cited("A"), *norwich_cited("B")]
    assert (ledger.import_facts(facts).recorded, ledger.import_facts(facts).recorded) == (11, 0)
    ledger.export(tmp_path / "log.jsonl")
    again = Ledger.restore(tmp_path / "log.jsonl", tmp_path / "again.ms4")
    assert (again.verify().root, again.receipt(odd)) == (ledger.verify().root, ledger.receipt(odd))


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("A=$1,250.00,200=5", ("200=5.00", "A=1250.00")),
        ("a=b=1; Elm, 2=3 for C-1 party 2\n", ("Elm, 2=3.00 for C-1 party 2", "a=b=1.00")),
        ({"A": 1.5}, ("A=1.50",)),
    ],
)
def test_shares_are_read_as_people_write_them(given, stored):
    assert read_shares(given) == stored == read_shares(stored)


def test_the_command_line_takes_and_prints_a_receipt(books, ms4, tmp_path):
    fields = "--town norwich --at 2026-03-10T15:00 --receipt R-1 --amount 1,250 --payer Example --tender check"
    ran = ms4("record", "ReceiptTaken", *fields.split(), "--applied", "A=1,000", "--applied", "B=100")
    assert ran.code == 0 and "unapplied $150.00" in " ".join(ran.out.split())
    assert ms4("receipt", "R-1", "--json", "--out", "r.pdf").json["applied"] == "1100.00"
    text = PdfReader(io.BytesIO((tmp_path / "r.pdf").read_bytes())).pages[0].extract_text()
    assert all(each in text for each in ("Receipt R-1", "3:00 PM EDT", "$1,250.00", "Paid on case B", "$150.00"))
