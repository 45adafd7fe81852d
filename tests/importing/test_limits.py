"""Files past the limits, and files that are damaged in any way."""

import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings

from ms4_es import LedgerError, NotFound
from ms4_es.importing import limits
from ms4_es.importing.template import template
from tests.importing.samples import CLEAN, EDITS, FACTS, book, damaged, parts_of, swapped, zipped
from tests.support import ROOT

pytestmark = pytest.mark.slow

SHEET, STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
MAP, TICKETS = ((ROOT / "examples" / "tickets" / name).read_bytes() for name in ("map.toml", "tickets.csv"))


@pytest.fixture(scope="module")
def parts():
    book().save(out := io.BytesIO())
    return {name: content for name, content in parts_of(out.getvalue()).items() if "theme" not in name}


def test_the_limits_hold_a_million_facts():
    assert limits.ROWS >= 10**6 and limits.FILE_BYTES >= 200 * 10**6


def test_a_file_that_is_too_large_or_missing_is_named(ledger, tmp_path):
    with pytest.raises(NotFound, match=r"there is no file .*big\.csv"):
        ledger.import_file(tmp_path / "big.csv")
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(LedgerError, match="over the limit of 400 MB"):
        ledger.import_file(tmp_path / "big.csv")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: CLEAN + "x\n" * limits.ROWS, "more than 2,000,000 rows"),
        (lambda: "{}\n" * (limits.ROWS + 1), "more than 2,000,000 rows"),
        (lambda: CLEAN + "x," * 501, "over 500 columns"),
        (lambda: json.dumps(dict.fromkeys(range(501), 1)), "over 500 keys"),
        (lambda: CLEAN + "," * 2**21, "the limit is 1,048,576"),
        (lambda: swapped(CLEAN, "made up", "x" * 32_768), "the limit is 32,767"),
        (lambda: "[" * 100_000, "nested over 20 deep"),
        (lambda: '{}\n{"note": ' + "[" * 100_000, "line 2: it is nested over 20 deep"),
    ],
)
def test_text_past_a_limit_is_refused(make, cause, load):
    assert cause in load.fault(make())


def test_brackets_in_text_are_no_nesting(load):
    facts = [FACTS[0] | {"note": '"[{' * 50}, FACTS[1]]
    for text in (json.dumps(facts), "\n".join(map(json.dumps, facts))):
        assert load(text).facts[0]["note"] == '"[{' * 50


def test_a_workbook_that_unpacks_to_far_more_than_its_size_is_refused(load, parts):
    assert "it unpacks to 20 MB" in load.fault(zipped(parts | {SHEET: parts[SHEET] + b" " * 20 * 2**20}))


def test_a_long_text_that_many_cells_share_counts_each_time(load):
    parts = parts_of(template([]))
    parts[STRINGS] = parts[STRINGS].replace(b">type<", b">" + b"x" * 2**20 + b"<")
    parts[SHEET] = parts[SHEET].replace(b"</row>", b"</row>" + b'<row><c t="s"><v>0</v></c></row>' * 500)
    assert "its text unpacks to over 400 MB" in load.fault(zipped(parts))


def test_a_declared_extent_costs_nothing(load, parts, clean):
    assert load(zipped(parts | {SHEET: swapped(parts[SHEET], b"A1:L6", b"A1:XFD1048576")})).facts == clean


def test_a_zip_that_is_no_whole_workbook_is_refused(load, parts):
    assert "no .xlsx workbook" in load.fault(zipped({"facts.csv": CLEAN}))
    assert "damaged or cut short" in load.fault(zipped(parts)[:-30])


@pytest.mark.parametrize("target", ["csv", "json", "jsonl", "sheet", "zip", "map", "tickets"])
@settings(max_examples=60)
@given(edits=EDITS)
def test_a_damaged_file_is_read_or_refused_and_stores_nothing_in_a_dry_run(target, load, parts, edits):
    content, mapping = {
        "csv": lambda: (damaged(CLEAN.encode(), edits), None),
        "json": lambda: (damaged(json.dumps({"facts": FACTS}, indent=1).encode(), edits), None),
        "jsonl": lambda: (damaged("\n".join(map(json.dumps, FACTS)).encode(), edits), None),
        "sheet": lambda: (zipped(parts | {SHEET: damaged(parts[SHEET], edits)}), None),
        "zip": lambda: (damaged(zipped(parts), edits), None),
        "map": lambda: (TICKETS, damaged(MAP, edits)),
        "tickets": lambda: (damaged(TICKETS, edits), MAP),
    }[target]()
    with suppress(LedgerError):
        json.dumps(load(content, f"facts.{target}", map=mapping).to_dict())
    assert load.ledger.head() == 3
