"""Deposits and returns against a bank's file."""

import contextlib
import io
import itertools
import random
import sqlite3

import openpyxl
import pytest
from pypdf import PdfReader

from ms4_es import Ledger, Refused
from ms4_es.accounting.matching import Expected, Posted, paired
from ms4_es.errors import Damaged
from tests.books.desk import GROUNDS, banking, deposited, problems, refunded, returned, taken
from tests.support import fact

HEADER = "Posting Date,Description,Debit,Credit\n"
ROWS = ["03/13/2026,BRANCH DEPOSIT,,250.00", '03/18/2026,DEPOSIT,,"1,040.00"', "03/19/2026,RETURNED ITEM 0077,250.00,"]


@pytest.fixture
def banked(books):
    facts = [taken(reference="77"), deposited(), returned(), taken("R-2", "1040", None, "2026-03-12")]
    books.import_facts([*facts, deposited("R-2", "1040", "D-2", "2026-03-17"), refunded("40", "R-2", "2026-03-25")])
    return books


def test_a_bounced_check_is_one_item_and_days_in_transit_are_allowed(banked, ms4, tmp_path):
    (tmp_path / "bank.csv").write_text(HEADER + "\n".join(ROWS))
    found = ms4("reconcile", "bank.csv", "--town", "norwich", "--json").json
    assert [(each["book"]["number"], each["book"]["kind"], each["bank"]["where"]) for each in found["matched"]] == [
        *(("D-1", "deposit", "line 2"), ("D-2", "deposit", "line 3"), ("R-1", "return", "line 4"))
    ]
    assert [found[name] for name in ("bank", "outstanding", "books", "difference")] == [
        *("1040.00", "40.00", "1000.00", "0.00")
    ]
    hurried = ms4("reconcile", "bank.csv", "--town", "norwich", "--days", "1")
    assert hurried.code == 1 and "missing at the bank: $250.00" in hurried.out


def test_each_side_lists_what_the_other_lacks(banked, tmp_path):
    banked.import_facts([taken("R-3", "5", None, "2026-03-30"), deposited("R-3", "5", "D-3", "2026-03-31")])
    banked.import_facts([taken("R-4", "6", None, "2026-04-20"), deposited("R-4", "6", "D-4", "2026-04-21")])
    book = openpyxl.Workbook()
    for row in [["Date", "Description", "Amount"], *(["2026-03-13", "Deposit", 250], ["2026-03-18", "Deposit", 1004])]:
        book.active.append(row)
    book.active.append(["2026-03-31", "Check 501", -40])
    book.save(tmp_path / "bank.xlsx")
    found = banked.reconcile(tmp_path / "bank.xlsx", town="norwich")
    assert [(each.number, each.in_transit) for each in found.only_in_books] == [
        *(("D-2", False), ("R-1", False), ("D-3", True))
    ]
    assert ([each.amount for each in found.only_at_bank], found.reconciled) == ([1004], False)
    assert [each.book.kind for each in found.matched] == ["deposit", "refund"]


def test_a_part_that_came_back_first_is_not_expected_again_with_the_rest(banked, tmp_path):
    part = fact("PaymentReturned", "2026-03-22", "A", amount="30", receipt="R-5")
    banked.import_facts([taken("R-5", "90", "A=50", "2026-03-21"), part, returned("R-5", "2026-03-28")])
    banked.record(deposited("R-5", "90", "D-5", "2026-03-21"))
    more = ["03/21/2026,DEPOSIT,,90", "03/23/2026,RETURN,30,", "03/27/2026,RETURN,60,"]
    (tmp_path / "bank.csv").write_text(HEADER + "\n".join([*ROWS, *more]))
    assert banked.reconcile(tmp_path / "bank.csv", town="norwich").reconciled


def test_a_row_that_names_a_deposit_is_that_deposits():
    items = [Expected(100, 1, 1, 8, ["D-7"]), Expected(100, 2, 2, 9, ["D-8"])]
    assert paired(items, [Posted(100, 3, "DEP d 0008")]) == {0: 1}
    assert paired(items, [Posted(100, 3, "DEP D-80")]) == {}
    assert paired(items, [Posted(100, 3, "DEP 4410")]) == {0: 0}


def test_as_many_are_matched_as_any_pairing_could():
    chance = random.Random(1)
    for _ in range(200):
        days = [chance.randrange(8) for _ in range(4)]
        items = [Expected(1, day, day - chance.randrange(3), day + 2, []) for day in days]
        rows = [Posted(1, chance.randrange(10), "") for _ in range(4)]

        def fits(place, index, items=items, rows=rows):
            return items[index].earliest <= rows[place].day <= items[index].latest

        pairs, most = paired(items, rows), max(sum(map(fits, range(4), o)) for o in itertools.permutations(range(4)))
        assert all(map(fits, pairs, pairs.values())) and len({*pairs.values()}) == len(pairs) == most


def explained(pattern, **fields):
    return {"type": "BankRowsExplained", "town": "norwich", "pattern": pattern, "reason": "Tax collector", **fields}


def test_an_honest_month_with_a_fee_and_a_deposit_in_transit_is_proved(books, prove):
    books.import_facts([*banking(1, "1000", "03-10"), *banking(2, "600", "03-31")])
    found = prove("03-11,DEPOSIT,,1000", "03-31,MONTHLY SERVICE CHARGE,,-15", "03-31,INTEREST PAID,,2", opening=5000)
    assert (found.bank, found.in_transit, found.outstanding, found.books, found.difference) == (5987, 600, 0, 6587, 0)
    assert (found.reconciled, found.cash, found.brought_forward, found.fees, found.interest) == (
        True,
        1600,
        5000,
        -15,
        2,
    )


@pytest.mark.parametrize(
    "pocketed", [fact("FinePaid", "2026-03-12", "A", amount="40"), taken("R-9", "40", None, tender="card")]
)
def test_a_pocketed_payment_is_named_and_is_the_difference(books, prove, pocketed):
    books.import_facts(banking(1, "1000", "03-10"))
    entry = books.record(pocketed).entries[0]
    found = prove("03-11,DEPOSIT,,1000")
    assert (found.reconciled, found.difference, problems(found)) == (False, -40, [("undeposited", 40)])
    assert [line.entry for line in found.lines if line.section == "undeposited"] == [entry]


@pytest.mark.parametrize("row", ["RETURNED ITEM,105", "RETURNED ITEM 105,", "NSF 00105,", "RETURNED CHECK #999,"])
def test_the_return_of_another_check_is_never_matched_or_explained(books, prove, row):
    checks = [taken(f"R-{n}", "400", None, reference=str(n)) for n in (104, 105)]
    books.import_facts([*checks, deposited("R-104,R-105", "800"), returned("R-104")])
    books.import_facts([explained(word, at="2026-03-01") for word in ("ITEM", "105", "CHECK")])
    found = prove("03-12,DEPOSIT,,800", f"03-20,{row},-400")
    assert (found.reconciled, problems(found)) == (False, [("missing", -400), ("unexplained", -400)])
    assert prove("03-12,DEPOSIT,,800", "03-20,RETURNED ITEM,0104,-400").reconciled


def test_a_count_of_returned_items_is_no_checks_number(books, prove):
    books.import_facts([taken("R-1", "400", None, reference="104"), deposited("R-1", "400"), returned("R-1")])
    assert prove("03-12,DEPOSIT,,400", "03-20,RETURNED ITEM 1 OF 1,,-400").reconciled


def test_a_deposit_is_missing_once_its_days_have_passed_by_the_periods_end(books, prove):
    books.import_facts([*banking(1, "10", "03-09"), *banking(2, "20", "03-17")])
    assert problems(prove("03-10,DEPOSIT,,10", end="2026-03-31")) == [("missing", 20)]
    assert prove("03-10,DEPOSIT,,10", end="2026-03-20").in_transit == 20


def test_other_funds_are_explained_once_and_never_stand_in_for_a_deposit(books, prove):
    books.import_facts(banking(1, "250", "03-10"))
    rows = "03-11,TAX LOCKBOX 0311,,250", "03-12,Tax-Lockbox 0312,,900", "03-13,RETURNED ITEM TAX LOCKBOX,,-70"
    books.record(explained("tax lockbox"))
    assert problems(prove(*rows)) == [("missing", 250), ("unexplained", -70)]
    with pytest.raises(Refused, match="never explained by a pattern"):
        books.record(explained("returned item"))
    books.record(explained("returned item", date="2026-03-13", amount="70"))
    found = prove(*rows, "03-11,DEPOSIT,,250")
    assert (found.reconciled, found.other_funds) == (True, 1080)
    assert not prove(*rows, "03-11,DEPOSIT,,250", "03-20,RETURNED ITEM TAX LOCKBOX,,-70").reconciled


def test_two_deposits_in_one_row_a_check_deposited_again_and_a_settlement_are_matched(books, prove):
    books.import_facts(
        [*banking(1, "100", "03-10", reference="7"), *banking(2, "50", "03-11"), returned(at="2026-03-16")]
    )
    cards = [
        taken("R-4", "200", None, "2026-03-18", tender="card"),
        deposited("R-4", "194", "S-1", "2026-03-19", fee="6"),
    ]
    books.import_facts([*banking(3, "100", "03-17", reference="7"), *cards])
    rows = "03-12,DEPOSIT,,150", "03-16,RETURNED ITEM,7,-100", "03-18,REDEPOSIT,7,100", "03-20,CARDS NET OF FEES,,194"
    found = prove(*rows)
    assert (found.reconciled, len(found.matched), found.cash) == (True, 5, 344)


def test_a_signed_proof_carries_its_open_items_and_its_balance_forward(books, prove):
    books.import_facts([*banking(1, "100", "03-10"), *banking(2, "60", "03-31"), *banking(3, "5", "04-10")])
    books.record(returned(at="2026-04-02"))
    march = "03-11,DEPOSIT,,100", "03-30,RETURNED ITEM,,-100"
    signed = prove(*march, opening=900, record=True)
    assert (signed.reconciled, signed.early, prove(*march, opening=900, record=True).entry) == (
        True,
        -100,
        signed.entry,
    )
    april = "04-01,DEPOSIT,,60", "04-11,DEPOSIT,,5"
    assert prove(*april, opening=900).reconciled
    assert problems(prove(april[1], opening=900)) == [("missing", 60)]
    assert prove(*april, opening=800).difference == -100
    books.record(fact("FinePaid", "2026-03-12", "A", amount="40"))
    assert (prove(*april, opening=900).difference, books.reconciliation(signed.entry).difference) == (-40, 0)


def test_a_signed_proof_keeps_the_banks_file_through_export_restore_and_verify(books, prove, tmp_path):
    books.import_facts(banking(1, "100", "03-10"))
    signed = prove("03-11,DEPOSIT,,100", record=True)
    (row,) = books.report("reconciliations").to_dicts()
    assert (row["entry"], row["end"], row["bank"], row["reconciled"]) == (signed.entry, "2026-03-31", "100.00", True)
    books.export(tmp_path / "log.jsonl")
    again = Ledger.restore(tmp_path / "log.jsonl", tmp_path / "again.ms4")
    assert again.verify() and again.attachment(signed.sha256) == (tmp_path / "bank.csv").read_bytes()
    stored = again.reconciliation(signed.entry)
    assert stored.to_dict().items() <= signed.to_dict().items()
    text = PdfReader(io.BytesIO(again.printed_reconciliation(stored))).pages[0].extract_text()
    assert all(words in text for words in ("Reconciled", books.operator, "Difference", "Deposit D-1"))
    with pytest.raises(Refused, match="stays on record"):
        books.record({"type": "EntryVoided", "entry": signed.entry, **GROUNDS})
    with contextlib.closing(sqlite3.connect(tmp_path / "again.ms4", isolation_level=None)) as database:
        for (name,) in database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = 'attachments'"
        ).fetchall():
            database.execute(f"DROP TRIGGER {name}")
        database.execute("UPDATE attachments SET content = x'00'")
    with pytest.raises(Damaged, match=r"bank\.csv, that was changed"):
        again.verify()


def test_a_file_for_another_month_or_a_proof_that_has_changed_stores_nothing(books, prove):
    books.import_facts(banking(1, "100", "03-10"))
    shown = prove("03-11,DEPOSIT,,100")
    books.record(taken("R-2", "5", None))
    head = books.head()
    with pytest.raises(Refused, match="the file is for 2026-03-01 to 2026-03-31"):
        prove("03-11,DEPOSIT,,100", start="2026-04-01", end="2026-04-30", record=True)
    with pytest.raises(Refused, match="have changed since"):
        prove("03-11,DEPOSIT,,100", record=True, known_at=shown.known_at)
    assert books.head() == head


def test_two_equal_deposits_in_one_row_give_up_the_rows_of_later_ones(books, prove):
    days = "03-10", "03-11", "03-16", "03-20", "03-26"
    books.import_facts([fact for number, day in enumerate(days) for fact in banking(number, "100", day)])
    rows = "03-11,DEPOSIT,,200", "03-16,DEPOSIT,,100", "03-20,DEPOSIT,,100", "03-26,DEPOSIT,,100"
    found = prove(*rows)
    assert (found.reconciled, [each.bank.date.day for each in found.matched]) == (True, [11, 11, 16, 20, 26])
    assert problems(prove(*rows, "03-12,DEPOSIT,,200")) == [("unexplained", 200)]


def test_a_check_that_came_back_in_two_entries_is_one_row(books, prove):
    part = fact("PaymentReturned", "2026-03-20", "A", amount="100", receipt="R-1")
    books.import_facts([taken(reference="7"), deposited(), part, returned()])
    assert prove("03-11,DEPOSIT,,250", "03-20,RETURNED ITEM,7,-250").reconciled
    assert not prove("03-11,DEPOSIT,,250", "03-20,RETURNED ITEM,8,-250").reconciled


@pytest.mark.parametrize("after", ["100.00", "03/10/26", "2026-03-10", "03-10-26", "$100.00 3/10"])
def test_a_date_or_a_sum_after_a_checks_number_does_not_hide_it(books, prove, after):
    books.import_facts([*banking(1, "100", "03-10", reference="1042"), returned()])
    for number, agrees in (("1042", True), ("1043", False)):
        assert prove("03-11,DEPOSIT,,100", f"03-20,RETURNED CHECK {number} {after},,-100").reconciled is agrees


@pytest.mark.parametrize(
    ("number", "row"), [("12", "TAX LOCKBOX 03/12"), ("D-2026-007", "DEPOSIT D-2026-008"), ("3", "TAX LOCKBOX 3.50")]
)
def test_a_row_that_is_anothers_never_clears_a_deposit(books, prove, number, row):
    books.import_facts([taken("R-1", "100", None), deposited("R-1", "100", number)])
    books.record(explained("tax lockbox"))
    assert ("missing", 100) in problems(prove(f"03-12,{row},,100"))
    assert prove(f"03-12,DEPOSIT {number},,100").reconciled


@pytest.mark.parametrize("words", ["DEPOSIT CHGBACK", "DEPOSIT CHG BACK", "DEPOSIT CHARGED BACK", "DEPOSIT ITEM RETN"])
def test_no_pattern_explains_a_return_in_any_spelling(books, prove, words):
    books.record(explained("deposit"))
    assert problems(prove(f"03-20,{words},,-100")) == [("unexplained", -100)]


def test_a_fee_and_its_reversal_explain_themselves(prove):
    rows = "NSF CHARGE,,-12", "OVERDRAFT CHARGE,,-30", "SERVICE CHARGE REVERSAL,,15", "FEE REFUND,,5"
    found = prove(*(f"03-20,{row}" for row in rows))
    assert (found.reconciled, found.fees) == (True, -22)
    assert problems(prove("03-20,PERMIT FEES,,50", "03-20,NSF CHARGE BACK,,-60")) == [
        *(("unexplained", 50), ("unexplained", -60))
    ]


def test_a_charge_that_is_named_for_a_balance_is_a_row(prove):
    rows = "AVERAGE BALANCE SERVICE CHARGE,,-5", "DAILY BALANCE INTEREST,,1", "ACCOUNT BALANCE SWEEP,,-90"
    found = prove(*(f"03-20,{row}" for row in rows))
    assert (found.fees, found.interest, problems(found)) == (-5, 1, [("unexplained", -90)])


@pytest.mark.parametrize("row", ["CHECK,777", "CHECK 777,", "CHECK PAID 777,"])
def test_a_check_that_the_town_wrote_is_no_bounce_and_no_other_refund(books, prove, row):
    refund = refunded("40") | {"reference": "501"}
    books.import_facts([*banking(1, "100", "03-10"), refund, returned()])
    found = prove("03-11,DEPOSIT,,100", f"03-20,{row},-100", f"03-20,{row},-40")
    assert [each.book.kind for each in found.matched] == ["deposit"]


def test_a_check_that_the_reference_names_must_agree(books, tmp_path):
    books.import_facts([*banking(1, "100", "03-10", reference="1042"), returned()])
    for number, agrees in (("1042", True), ("1043", False)):
        rows = f"2026-03-11,DEPOSIT,,100\n2026-03-20,RETURNED ITEM,CHECK {number},-100"
        (tmp_path / "bank.csv").write_text(f"Date,Description,Reference,Amount\n{rows}")
        assert books.reconcile(tmp_path / "bank.csv", town="norwich").reconciled is agrees


def test_the_towns_refund_of_a_fee_is_no_bank_fee(books, prove):
    books.import_facts([*banking(1, "100", "03-10"), refunded("40")])
    found = prove("03-11,DEPOSIT,,100", "03-20,ACH REFUND OF FEE,,-40")
    assert (found.reconciled, found.fees, found.outstanding) == (True, 0, 0)
