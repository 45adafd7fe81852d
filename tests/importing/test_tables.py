"""CSV and TSV as people save them."""

import csv
import json
import unicodedata

import pytest

from ms4_es import Refused
from ms4_es.domain.dates import read_when
from ms4_es.importing.files.reading import read_file
from ms4_es.importing.files.source import fact_columns
from ms4_es.importing.files.text import decode
from tests.importing.samples import CLEAN, FACTS, delimited, swapped

HEAD, BODY = CLEAN.split("\n", 1)
SEMICOLONS = delimited(";")
SLASHED = swapped(
    CLEAN,
    *(
        "2026-03-05T09:00",
        "3/5/2026 9:00 AM",
        "2026-03-06T10:00",
        "03/06/26 10:00",
        "2026-03-10T14:00",
        "3/10/2026 2pm",
    ),
    *("2026-03-20", "3/20/2026", "2026-04-02T08:30", "4/2/2026 8:30:00\u202fAM"),
)
DAY_FIRST = swapped(SLASHED, "3/5/", "5/3/", "03/06/", "06/03/", "3/10/", "10/3/", "3/20/", "20/3/", "4/2/", "2/4/")
SAME = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16 with tabs": delimited("\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "bars": delimited("|"),
    "declared separator": "sep=;\r\n" + SEMICOLONS,
    "all quoted, with spaces": delimited(",", quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "titles": "Enforcement log; made up\nTown:,Windsor,2026-05-01\n\n" + CLEAN,
    "empty rows": swapped(CLEAN, "\nFinePaid", "\n\n , ,\nFinePaid") + ",,,,\n",
    "empty unnamed columns": CLEAN.replace("\n", ",,\n"),
    "short rows": swapped(CLEAN, "1250.10,,,", "1250.10"),
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "total and note": CLEAN + "Total,,,,,,,,1250.10\n\nPrepared by the clerk, May 2026\n",
    "unlabelled total": CLEAN + ',,,,,,,,"$1,250.10"\n',
    "units": f"{HEAD}\n,,(date),,,,,,$,,-,\n{BODY}",
    "header again": swapped(CLEAN, "\nFinePaid", f"\n{HEAD}\nFinePaid"),
    "header sorted down": swapped(BODY, "\nFinePaid", f"\n{HEAD}\nFinePaid"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "case and spacing": swapped(CLEAN, "type,case", " TYPE , Case", "amount", "Amount (USD)", "FinePaid", "Fine Paid"),
    "keywords": swapped(CLEAN, "hand", " Hand.", "true", "YES", "windsor", "Windsor"),
    "no-break spaces": swapped(CLEAN, "made up", "made\xa0up", "W-1,", "W-1\u200b\xa0,"),
    "a column twice": swapped(CLEAN, ",note\n", ",note,Amount\n", "1250.10,,,", ",,,,1250.10"),
    "a column left out": swapped(CLEAN, ",note\n", ",note,# checked\n", "made up", "made up,yes"),
    "an extra column": swapped(CLEAN, ",note\n", ",note,Remarks\n", "made up", "made up,call back"),
    "dates with no marks": swapped(CLEAN, "2026-03-20", "20260320", "2026-03-06T10:00", "20260306 1000"),
    "dollars": swapped(CLEAN, "1250.10", '"$1,250.10"'),
    "float noise": swapped(CLEAN, "1250.10", "1250.0999999999999"),
    "exponent": swapped(CLEAN, "1250.10", "1.2501E+03"),
    "decimal comma": swapped(SEMICOLONS, "1250.10", "1.250,1"),
    "decimal comma and spaces": swapped(SEMICOLONS, "1250.10", "1\xa0250,10"),
    "1.0 for 1": swapped(CLEAN, ",1,\n", ",1.0,\n"),
    "zeros kept by a formula": swapped(CLEAN, "0042", '="0042"'),
    "slashed dates": SLASHED,
    "named months": swapped(CLEAN, "2026-03-20", '"March 20, 2026"', "2026-03-06T10:00", "6-Mar-26 10:00 AM EST"),
    "the year, then a named month": swapped(CLEAN, "2026-03-06T10:00", "2026 Mar 06 10:00:00 AM"),
    "serial dates": swapped(CLEAN, "2026-03-20", "46101", "2026-03-06T10:00", "46087.4167"),
}


def test_the_clean_file_gives_what_the_api_gives(load, ledger, clean):
    assert [(fact["type"], fact["at"]) for fact in clean[2:4]] == [
        ("CitationIssued", "2026-03-10T14:00:00-04:00"),
        ("FinePaid", "2026-03-20"),
    ]
    assert (clean[3]["amount"], clean[3]["number"], clean[0]["respondent"]) == ("1250.10", "0042", "Café Example LLC")
    assert ledger.import_facts(FACTS).recorded == 5
    again = load(CLEAN, dry_run=False)
    assert (again.recorded, again.duplicates, [each.where for each in again.skipped]) == (0, 5, ["line 5"])


@pytest.mark.parametrize("form", SAME)
def test_each_form_gives_the_same_facts_and_ids(form, load, clean):
    assert load(SAME[form]).facts == clean


@pytest.mark.parametrize("words", ["José Muñoz", "§ 12\u20133 “x”", "½ gal ±5°", "\u2212$1", "a\u200bb", "王伟"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_short_file_is_decoded_as_it_was_saved(words, encoding):
    content = f"a,b\n1,{words}\n".encode(encoding, "replace")
    assert decode(content, "short.csv") == content.decode(encoding)


def test_a_file_is_decoded_as_it_was_saved_whatever_encoding_its_text_names():
    text = '{"type": "NoteAdded", "note": "The page said charset=windows-1252, at the café"}'
    assert decode(text.encode(), "facts.json") == decode(text.encode("cp1252"), "facts.json") == text


def test_content_decides_the_format(load, clean):
    assert load(delimited("\t"), "facts.xlsx").facts == load(CLEAN, "facts.json").facts == clean


def test_what_is_skipped_or_assumed_is_noted(load):
    assert load(("Made up\n" + CLEAN + "Total,,,,,,,,5\n").encode("cp1252")).notes == (
        "line 1 is above the header, and was skipped: 'Made up'",
        "line 8 is a total, and was skipped: 'Total, 5'",
    )


def test_an_extra_column_is_named_unless_it_is_close_to_a_field(load):
    assert load(SAME["an extra column"]).notes == ("column 'Remarks' is no field of any fact, and was ignored",)
    assert "did you mean note?" in load.fault(swapped(SAME["an extra column"], "Remarks", "Notes"))


@pytest.mark.parametrize(
    ("text", "read"),
    [("19990312", "1999-03-12"), ("3/12/1999 1400", "1999-03-12 14:00:00"), ("3/12/1999 Noon", "1999-03-12 12:00:00")],
)
def test_dates_as_old_systems_write_them(text, read):
    assert str(read_when(text)) == read


@pytest.mark.parametrize("text", [CLEAN + BODY * 30, "\n".join(map(json.dumps, FACTS))], ids=["csv", "jsonl"])
def test_rows_are_read_only_as_they_are_asked_for(text, load):
    source = read_file(load.write(f"{text}\n{'x' * 2**21}", "facts"), fact_columns())
    assert next(source.rows).fields == FACTS[0]
    with pytest.raises(Refused, match="the limit is"):
        list(source.rows)


def test_a_number_taken_for_a_date_is_noted(load):
    assert load(SAME["serial dates"]).notes[0].endswith("46087.4167 (line 3) is 2026-03-06 10:00:00")


@pytest.mark.parametrize("text", [DAY_FIRST, DAY_FIRST.replace("/", ".")])
def test_a_day_first_file_needs_the_option(text, load, clean):
    fault = load.fault(text)
    assert fault.startswith("line 5: dates: '20") and "give day-first" in fault
    assert load(text, dates="day-first").facts == clean
    assert any("can't be month-first" in each for each in load.faults(text, dates="month-first"))


def test_a_file_that_mixes_date_orders_names_a_cell_of_each(load):
    fault = load.fault(swapped(SLASHED, "4/2/", "22/4/"))
    assert fault.startswith("line 6: dates: '22/4/2026") and "'3/20/2026' (line 5)" in fault


def test_dotted_dates_that_prove_nothing_are_not_guessed(load):
    text = "type,case,at,town,premises\nDischargeObserved,W-1,05.03.2026,windsor,1 Example Road\n"
    assert load.fault(text).startswith("line 2: dates: ")
    assert load(text, dates="day-first").facts[0]["at"] == "2026-03-05"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            swapped(CLEAN, "amount", "ammount"),
            "line 1: ammount: column I is no field of any fact; did you mean amount?",
        ),
        (swapped(CLEAN, ",note\n", ",note,reciept\n"), "line 1: reciept: column M is no field of any fact; did you"),
        (swapped(CLEAN, ",at,", ",When,"), "line 1: When: column C is no field of any fact; did you mean at?"),
        (swapped(CLEAN, "amount", "amount (cents)"), "line 1: amount (cents): column I is no field"),
        (swapped(CLEAN, ",at,", ",date,"), "line 1: at: there is no such column"),
        (swapped(CLEAN, ",note\n", ",\n"), "line 2: 'made up' is in column L, which has no name"),
        (swapped(CLEAN, "made up", "made, up"), "line 2: 'up' is in column M, which has no name; if a value holds ','"),
        (swapped(CLEAN, "violations,", "method,"), "line 3: method: two columns have this name, with 'hand' and '1'"),
        (swapped(CLEAN, "1250.10", '"1,25"'), "line 5: amount: '1,25' is no amount"),
        (swapped(CLEAN, "1250.10", "1250.105"), "line 5: amount: '1250.105' is not whole cents"),
        (swapped(SEMICOLONS, "1250.10", "1.250"), "line 5: amount: '1.250' may have a decimal point or a thousands"),
        (swapped(CLEAN, "made up", "#REF!"), "line 2: note: '#REF!' is a spreadsheet's error"),
        (swapped(CLEAN, ",0042,1250", ",1.23457E+11,1250"), "line 5: number: '1.23457E+11' is a number that a spread"),
        (swapped(CLEAN, "true,,", 'true,,"cut short'), "line 6: a quote is not closed"),
        (CLEAN + "Reinspection Faild,W-1,2026-03-11\n", "line 7: type: 'Reinspection Faild' is no type of fact; did"),
        (CLEAN + "Reinspection Faild,W-1\n", "line 7: type: 'Reinspection Faild' is no type of fact"),
        (CLEAN + ",,,,,,,,100\n", "line 7: type: it is missing"),
        (BODY, "facts.csv: map: no header row was found (it begins with 'DischargeObserved, W-1"),
        (" \n", "facts.csv: it is empty"),
        (b"%PDF-1.7", "facts.csv: it is a PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "facts.csv: the workbook is damaged or cut short"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_one_fault_is_reported_once(text, fault, load):
    assert load.fault(text).startswith(fault)


def test_an_amount_with_a_bare_comma_is_not_read_as_its_first_part(load):
    text = "type,case,at,amount,note,town,premises\nComplaintReceived,W-1,2026-03-01,,,windsor,1 Example Road\n"
    assert "'1,250.00' falls into two cells" in load.fault(text + "FinePaid,W-1,2026-03-20,1,250.00,,,\n")


def test_every_fault_comes_at_once_in_the_order_of_the_lines(load):
    text = swapped(CLEAN, "made up", '"two\nlines"', "hand,,", "pigeon,,", "1250.10", "-5", "true,,", "maybe,,,x")
    assert [fault.split(": ")[:2] for fault in load.faults(text)] == [
        ["line 4", "method"],
        ["line 6", "amount"],
        [
            "line 7",
            "'x' is in column M, which has no name; if a value holds ',', put it in quotes, or else name the column",
        ],
        ["line 7", "hazardous"],
    ]


def test_a_grown_file_adds_only_its_new_rows(load):
    load(CLEAN, dry_run=False)
    grown = load(SEMICOLONS + "Fine Paid;W-1;3/20/2026;;;;;0042;$1,250.10\n", dry_run=False)
    assert (grown.recorded, grown.duplicates, grown.types) == (1, 5, {"FinePaid": 1})
