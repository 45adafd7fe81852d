"""Workbooks, written here by another library than the one that reads them."""

from datetime import datetime

import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.importing.samples import HEADER, book


def edited(**cells):
    """A cell is a value, or a value and its number format."""
    workbook = book()
    for name, given in cells.items():
        value, code = given if isinstance(given, tuple) else (given, None)
        workbook.active[name] = value
        if code:
            workbook.active[name].number_format = code
    return workbook


@pytest.mark.parametrize(
    "cells",
    [
        {},
        {"I5": (1250.3 - 0.2, '"$"#,##0.00')},
        {"I5": 101250.1 - 100000},
        {"I5": "$1,250.10"},
        {"C3": (46087.41666666, "m/d/yy h:mm")},
        {"C5": (46101, "General")},
        {"C5": (datetime(2026, 3, 20), '[$-409]mmmm d"th", yyyy')},
        {"C5": "March 20, 2026"},
        {"H4": (42, "0000"), "H5": (42, "0000")},
        {"K3": 1.0},
        {"A8": "Total", "I8": "=SUM(I2:I6)"},
        {"XFD1048576": (None, "0.00")},
    ],
    ids=str,
)
def test_each_form_gives_the_same_facts_and_ids(cells, load, clean):
    assert load(edited(**cells), "facts.xlsx").facts == clean


def test_a_table_may_start_anywhere_and_count_from_1904(load, clean):
    workbook = edited(C5=(46101 - 1462, "General"))
    workbook.epoch = CALENDAR_MAC_1904
    workbook.active.move_range("A1:L6", rows=3, cols=2)
    workbook.active["A1"] = "Made-up log"
    assert load(workbook, "misnamed.csv").facts == clean


def test_midnight_is_a_time_only_where_the_cell_shows_it(load):
    result = load(edited(C5=(datetime(2026, 3, 20), "m/d/yyyy h:mm AM/PM")), "facts.xlsx")
    assert result.facts[3]["at"] == "2026-03-20T00:00:00-04:00"
    assert "midnight in 1 cell (first: row 5, cell C5)" in result.notes[0]


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        ({"L3": "#N/A"}, "row 3, cell L3: note: the cell shows an error"),
        ({"I5": "=1000+250"}, "row 5, cell I5: amount: its formula was saved with no result"),
        ({"A7": "=A5"}, "row 7, cell A7: type: '=...' is no type"),
        ({"I5": 1250.105}, "row 5, cell I5: amount: '1250.105' is not whole cents"),
        ({"H5": datetime(2026, 1, 2)}, "row 5, cell H5: number: '2026-01-02 00:00:00' is a date"),
        ({"H5": 1234567890123456789}, "row 5, cell H5: number: Excel keeps only 15 digits"),
        ({"C5": "20/3/2026"}, "row 5, cell C5: dates: '20/3/2026' under at has the day first"),
        ({"XFD1048576": "x"}, "sheet Sheet, cell XFD1048576: it takes the workbook past the limit"),
        ({"CV1": "#x", "A1000000": "x"}, "sheet Sheet, cell A1000000: it takes the workbook past the limit"),
    ],
    ids=str,
)
def test_a_fault_names_its_cell(cells, fault, load):
    assert load.fault(edited(**cells), "facts.xlsx").startswith(fault)


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#FIELD!"])
def test_a_newer_error_is_a_cell_at_fault_and_no_damage(error, load):
    workbook = edited(L3=error)
    workbook.active["L3"].data_type = "e"
    assert load.fault(workbook, "facts.xlsx").startswith("row 3, cell L3: note: the cell shows an error")


def test_the_sheet_with_the_table_is_found(load, clean):
    workbook = book()
    workbook.create_sheet("Cover", 0)["A1"] = "Made up"
    workbook.create_sheet("Next year").append(HEADER)
    result = load(workbook, "facts.xlsx")
    assert result.facts == clean
    assert result.notes == ("sheet 'Sheet' was read, and not 'Cover' or 'Next year'",)


def test_two_tables_need_the_option(load, clean):
    workbook = book()
    other = workbook.copy_worksheet(workbook.active)
    other.title = "Windsor"
    other.delete_rows(6)
    assert "facts.xlsx: sheet: " in load.fault(workbook, "facts.xlsx")
    assert load(workbook, "facts.xlsx", sheet="windsor").facts == clean[:4]
    assert "did you mean Windsor?" in load.fault(workbook, "facts.xlsx", sheet="Winsor")
