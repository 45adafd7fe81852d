""".xls and .ods, as LibreOffice Calc saved the made-up sample, and web pages that pass for workbooks.

In `facts`, the citation's number is 42 shown as 0042, and the amount is a formula. `errors` has two error cells, a time
of midnight that is shown, and a hidden sheet.
"""

import html
import struct
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings

from ms4_es import LedgerError
from tests.importing.samples import EDITS, HEADER, ROWS, damaged, parts_of, swapped, zipped

FILES = {path.name: path.read_bytes() for path in Path(__file__).with_name("workbooks").iterdir()}
ODS = parts_of(FILES["facts.ods"])
PAGE = "<html><style>td {}</style><!-- <td>x --><table><tr><th colspan=12>Made up</tr>" + "".join(
    "<tr>" + "".join(f"<td>{html.escape(cell) or '&nbsp;'}</td>" for cell in row) for row in [HEADER, *ROWS]
)


def ods(*pairs):
    return zipped(ODS | {"content.xml": swapped(ODS["content.xml"], *pairs)})


@pytest.mark.parametrize("name", ["facts.xls", "facts.ods"])
def test_each_gives_the_same_facts_and_ids_whatever_its_name(name, load, clean):
    assert load(FILES[name], name).facts == load(FILES[name], "facts.csv").facts == clean


@pytest.mark.parametrize("name", ["errors.xls", "errors.ods"])
def test_an_error_cell_is_no_empty_one(name, load):
    assert [fault.split("; ")[0] for fault in load.faults(FILES[name], name)] == [
        f"row {row}, cell L{row}: note: the cell shows an error, such as #N/A or #REF!" for row in (3, 4)
    ] + ["row 5, cell L5: note: '09:30:00' is not text"]
    assert "it begins with 'x'" in load.fault(FILES[name], name, sheet="hid")


def test_a_comment_is_no_part_of_its_cell(load, clean):
    comment = (
        b"<office:annotation><text:p>Ask</text:p></office:annotation><text:p>made<text:s/><text:span>up</text:span>"
    )
    assert load(ods(b"<text:p>made up", comment)).facts == clean


@pytest.mark.parametrize(
    "repeat", [b'table:number-columns-repeated="999999999"', b'table:number-columns-repeated="-1"']
)
def test_a_vast_count_of_repeats_is_refused(repeat, load):
    fault = load.fault(ods(b'office:value-type="string"', repeat + b' office:value-type="string"'))
    assert "past the limit" in fault or "out of range" in fault


def test_sectors_that_run_in_a_circle_are_damage(load):
    chain = struct.pack("<4i", 1, 2, 3, 4)
    assert "run in a circle" in load.fault(swapped(FILES["facts.xls"], chain, struct.pack("<4i", 1, 2, 3, 0)))


def test_a_web_page_named_xls_is_read(load, clean):
    assert load(PAGE, "facts.xls").facts == clean
    tall = swapped(
        PAGE,
        "<td>CitationIssued</td><td>W-1",
        "<td>CitationIssued<td rowspan=2>W-1",
        "FinePaid</td><td>W-1",
        "FinePaid",
    )
    assert load(tall, "facts.xls").facts == clean
    assert "web page with no table" in load.fault("<html>" + "<a " * 50_000)


@settings(max_examples=40)
@given(edits=EDITS)
def test_a_damaged_one_is_read_or_refused(load, edits):
    content = damaged(ODS["content.xml"], edits)
    for each in (damaged(FILES["facts.xls"], edits), zipped({"content.xml": content}), damaged(PAGE.encode(), edits)):
        with suppress(LedgerError):
            assert load(each).dry_run
