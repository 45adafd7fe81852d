"""Made-up bank statements, in the shapes that banks export."""

import os
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from ms4_es import Refused
from ms4_es.importing.bank.bank_file import read_bank_file
from tests.importing.samples import swapped

RIGHT = [(5, "DEPOSIT", 125_000), (7, "RETURNED ITEM", -10_000), (20, "DEPOSIT", 7_550)]
PLAIN = "Date,Description,Amount\n3/5/2026,DEPOSIT,1250.00\n3/7/2026,RETURNED ITEM,-100.00\n3/20/2026,DEPOSIT,75.50\n"
APART = """\
Date,Description,Withdrawals,Deposits,Balance
03/05/2026,DEPOSIT,,"$1,250.00","$1,750.00"
03/07/2026,RETURNED ITEM,$100.00,,"$1,650.00"
03/20/2026,DEPOSIT,0.00,$75.50,"$1,725.50"
"""
TYPED = """\
Account Number,Transaction Description,Transaction Date,Transaction Type,Transaction Amount
1234,DEPOSIT,03/05/26,Credit,1250.00
1234,RETURNED ITEM,03/07/26,Debit,100.00
1234,DEPOSIT,03/20/26,Credit,75.50
"""
SUMMARY = """\
Description,,Summary Amt.
Beginning balance as of 03/01/2026,,"500.00"
Total credits,,"1,325.50"
03/01/2026,to,03/31/2026,Account 1234

Date,Description,Amount,Running Bal.
03/01/2026,Beginning balance as of 03/01/2026,,"500.00"
03/05/2026,"DEPOSIT","1,250.00","1,750.00"
03/07/2026,"RETURNED ITEM","-100.00","1,650.00"
03/20/2026,"DEPOSIT","75.50","1,725.50"
03/31/2026,Ending Balance,"1,725.50","1,725.50"
,Total deposits,"1,325.50",
"""
BARE = """\
"03/05/2026","1250.00","*","","DEPOSIT"
"03/07/2026","-100.00","*","1042","RETURNED ITEM"
"03/20/2026","75.50","*","","DEPOSIT"
"""
SAME = {
    "plain": PLAIN,
    "parentheses": swapped(PLAIN, "-100.00", "($100.00)"),
    "a trailing minus": swapped(PLAIN, "-100.00", "100.00-", "75.50", "+75.50"),
    "a true minus": swapped(PLAIN, "-100.00", "\u2212$100.00"),
    "CR and DR": swapped(PLAIN, "-100.00", "100.00 DR", "75.50", "75.50CR", "1250.00", "CR 1250.00"),
    "only CR": swapped(PLAIN, "-100.00", "100.00", "75.50", "75.50 CR", "1250.00", "1250.00 CR"),
    "only DR": swapped(PLAIN, "-100.00", "100.00 Dr."),
    "debits and credits": APART,
    "debits below zero": swapped(APART, "$100.00", "-100.00", "Withdrawals", "Debit (USD)"),
    "a type": TYPED,
    "kinds of transaction": swapped(TYPED, "Credit", "Check deposit", "Debit", "Returned deposit"),
    "BAI codes": swapped(TYPED, "Transaction Type", "BAI Code", "Credit", "301", "Debit", "555"),
    "signs and a type": swapped(TYPED, "Debit,", "DEBIT_CARD,-", "Credit", "DEBIT_CARD"),
    "the posting date": swapped(PLAIN, "Date,", "Trans Date,Post Date,", "\n3/", "\n3/1/2026,3/"),
    "a summary and balance rows": SUMMARY,
    "signs from the balance": swapped(SUMMARY, "-100", "100"),
    "pending": swapped(PLAIN, "Date", "Status,Date", "\n3/", "\nCleared,3/") + "Pending,3/31/2026,DEPOSIT,5.00\n",
    "a long description": swapped(PLAIN, "RETURNED ITEM,-100.00", "RETURNED,-100.00\n,ITEM,"),
    "decimal commas": swapped(PLAIN, ",", ";", "1250.00", "1.250,00", "100.00", "100,00", "75.50", "75,50"),
    "no header": BARE,
    "no header, but a title": "Account,1234\nFrom 3/1/2026\n" + BARE,
    "no header, and two columns": APART.split("\n", 1)[1],
    "no header, and a type": TYPED.split("\n", 1)[1].replace(",", "\t"),
}


@pytest.fixture
def read(load):
    return lambda content, **options: read_bank_file(load.write(content, "bank.csv"), **options)


def short(statement):
    return [(row.date.day, row.description, row.amount * 100) for row in statement.lines]


@pytest.mark.parametrize("form", SAME)
def test_each_form_gives_the_same_rows(form, read):
    statement = read(SAME[form])
    assert short(statement) == RIGHT
    assert not any("the rows give" in note or "reversed" in note for note in statement.notes)


def test_a_row_has_its_reference_and_its_place(read):
    text = "Details,Posting Date,Description,Amount,Balance,Check or Slip #\nDSLIP,3/5/2026,DEPOSIT,5, ,007,\n"
    assert [(row.date, row.reference, row.where) for row in read(text).lines] == [(date(2026, 3, 5), "007", "line 2")]
    assert [row.reference for row in read(BARE).lines] == ["", "1042", ""]


def test_a_workbook_may_be_newest_first_and_have_no_header(read):
    workbook = openpyxl.Workbook()
    for (day, words, cents), balance in zip(RIGHT[::-1], (1725.5, 1650, 1750), strict=True):
        workbook.active.append([date(2026, 3, day), words, cents / 100, balance])
    statement = read(workbook)
    assert short(statement) == RIGHT[::-1]
    assert statement.notes[0].endswith("A as date, B as description, C as amount and D as balance")


def test_a_statement_of_deposits_alone_is_not_misread_by_its_words(read):
    assert short(read("date,description,amount\n2026-03-05,Permit fees by check,5\n")) == [
        (5, "Permit fees by check", 500)
    ]


def test_sections_and_a_date_that_is_given_once(read):
    text = "Date,Description,Amount\nDeposits\n3/5/2026,A,1.00\n,B,2.00\nWithdrawals\n3/7/2026,Balance transfer,3.00\n"
    assert short(read(text)) == [(5, "A", 100), (5, "B", 200), (7, "Balance transfer", -300)]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (swapped(APART, "1,650", "1,600"), "the balance in line 3 is $1,600.00, and the rows give $1,650.00"),
        (swapped(APART, "Withdrawals,Deposits", "Deposits,Withdrawals"), "the running balance falls when money comes"),
        (swapped(PLAIN, "-", ""), "nothing but its description gives the sign of 3 of the amounts"),
        (SUMMARY, "2 rows skipped as a balance or a total (first: line 7)"),
        ("Date,Description,Amount\n", "bank.csv has no transactions"),
    ],
    ids=range(5),
)
def test_what_is_doubtful_is_noted(text, note, read):
    assert any(each.startswith(note) for each in read(text).notes)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (swapped(PLAIN, "75.50", "seventy"), "line 4: amount: 'seventy' is no amount"),
        (swapped(PLAIN, "1250.00", "#REF!"), "line 2: amount: '#REF!' is a spreadsheet's error"),
        (swapped(PLAIN, "75.50", "-75.50 CR"), "line 4: amount: '-75.50 CR' is both a credit and below zero"),
        (swapped(PLAIN, "-100.00", "-(100.00)"), "line 3: amount: '-(100.00)' has two signs"),
        (swapped(PLAIN, "3/7/2026", "3/7"), "line 3: date: '3/7' is no date"),
        (swapped(PLAIN, "1250.00", "1,250.00"), "line 2: "),
        (swapped(TYPED, "Debit", "Misc", "RETURNED ", ""), "line 3: amount: nothing shows whether it came in or went"),
        ("Name,Town\nA,B\n", "bank.csv: no header row was found"),
    ],
    ids=range(8),
)
def test_a_fault_names_its_line_and_column(text, fault, read):
    with pytest.raises(Refused) as refusal:
        read(text)
    assert str(refusal.value).startswith(fault)


def sample(name):
    return (Path(__file__).with_name("statements") / name).read_text("utf-8")


def summary(statement):
    return statement.opening, statement.closing, statement.start, statement.end


MARCH = (date(2026, 3, 1), date(2026, 3, 31))
BAI2 = """\
01,000000000,TOWN,260401,0600,1,,,2/
02,TOWN,000000000,1,260305,,USD,2/
03,1234,USD,010,50000,,,015,175000,,/
16,301,125000,0,B1,17,BRANCH/
49,350000,3/
98,350000,1,5/
02,TOWN,000000000,1,260307,,USD,2/
03,1234,USD,010,175000,,,015,165000,,/
16,555,10000,0,B2,1042,SAMPLE, PAT
49,350000,3/
98,350000,1,5/
99,700000,2,12/
"""


def test_quotes_and_commas_that_a_bank_leaves_in_a_description(read):
    quotes, comma = read(sample("bank-quotes.csv")), read(sample("bank-comma.csv"))
    assert short(quotes)[0] == (5, 'Zelle payment from PAT SAMPLE for "fine C-1"; Conf# a1b2c3', 25_000)
    assert short(comma) == [(13, "DEPOSIT", 50_000), (10, "RETURNED ITEM SAMPLE, PAT", -25_000), (5, "DEPOSIT", 25_000)]
    assert (summary(quotes), summary(comma)) == ((100_000, 175_000, *MARCH), (75_000, 125_000, None, None))


@pytest.mark.parametrize("row", ["3/5/2026,A,memo,1,250.00", '3/5/2026,"A,memo,"1.00",5.00'])
def test_a_split_amount_or_an_open_quote_is_not_taken_for_a_description(row, read):
    with pytest.raises(Refused, match="line 2"):
        read(f"Date,Description,Memo,Amount\n{row}\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PLAIN, (None, None, None, None)),
        (APART, (50_000, 172_550, None, None)),
        (SUMMARY, (50_000, 172_550, *MARCH)),
        (
            'Statement period: March 1, 2026 - March 31, 2026\n"Opening balance: $500.00"\n'
            + PLAIN
            + ",Closing balance,1725.50\n",
            (50_000, 172_550, *MARCH),
        ),
        (
            "Previous balance,500.00,New balance,1725.50\nAvailable balance,9.00\n" + PLAIN,
            (50_000, 172_550, None, None),
        ),
        (PLAIN + "3/7/2026,Ending balance,1650.00\n", (None, None, None, None)),
        (
            "Date,Description,Amount,Balance\n3/7/2026,C,4.00,17.00\n3/5/2026,A,1.00,11.00\n3/5/2026,B,2.00,13.00\n",
            (1000, 1700, None, None),
        ),
        ("Date,Description,Amount,Balance\n3/5/2026,B,-2.00,9.00\n3/5/2026,A,1.00,11.00\n", (1000, 900, None, None)),
    ],
    ids=["none", "running", "summary", "titles", "one line", "one day's", "days newest first", "one day, newest first"],
)
def test_the_balances_and_the_period(text, expected, read):
    assert summary(read(text)) == expected


def test_a_check_number_is_told_from_the_banks_own_reference(read):
    rows = read("Date,Amount,Check Number,Reference\n3/5/2026,5.00,0,B1\n3/6/2026 2:00,-5.00,104,B2\n").lines
    assert [(row.reference, row.check_number) for row in rows] == [("B1", ""), ("104", "104")]


def test_bai2(read):
    statement = read(BAI2.replace("\n", "\r\n"))
    assert [
        (row.date.day, row.amount * 100, row.reference, row.check_number, row.where) for row in statement.lines
    ] == [
        (5, 125_000, "17", "", "line 4"),
        (7, -10_000, "1042", "1042", "line 9"),
    ]
    assert statement.lines[1].description == "Deposited Item Returned SAMPLE, PAT"
    assert summary(statement) == (50_000, 165_000, date(2026, 3, 5), date(2026, 3, 7))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (swapped(BAI2, "555,10000", "555,20000"), "BAI2 file that can't be read .Invalid account control total"),
        (BAI2[:200], "BAI2 file that can't be read"),
        (BAI2.replace("1234", "5678", 1), "several accounts, ending in 1234 and 5678"),
        (
            "OFXHEADER:100\nDATA:OFXSGML\n\n<OFX>",
            "OFX, QFX or QBO file; download the same statement from the bank as CSV",
        ),
        ('<?xml version="1.0"?>\n<?OFX OFXHEADER="200"?>\n<OFX></OFX>', "OFX, QFX or QBO file"),
    ],
    ids=range(5),
)
def test_a_format_that_is_not_read_is_named(text, cause, read):
    with pytest.raises(Refused, match=cause):
        read(text)


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="it needs a pipe with a path")
def test_a_statement_from_a_pipe_is_kept_as_it_was_read():
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write(PLAIN)
    with os.fdopen(reading):
        assert read_bank_file(Path(f"/dev/fd/{reading}"), dates=None, sheet=None).content == PLAIN.encode()
