"""In every report and format, a number is a number, and what a user typed is text."""

import csv
import io
import json
import re
from datetime import UTC, datetime
from decimal import Decimal

import openpyxl
import pytest

from ms4_es import Ledger, Refused
from ms4_es.demo.building import build
from ms4_es.documents.exports.tabular import render
from ms4_es.domain.events.closing import AGE_BANDS
from ms4_es.reports.registry import BUILT_IN
from tests.books.desk import GROUNDS
from tests.reports.plugin import installed
from tests.support import fact, opening, session_of

TYPES = {"text": {str}, "count": {int}, "number": {float}, "money": {Decimal}, "flag": {bool}}
# These name things, though they may be written in digits. The last two are typed as numbers by this test.
NAMES = {"party", "violation", "violations", "subject", "outfall", "reference", "code", "remark", "volume"}
NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    build(path := str(tmp_path_factory.mktemp("numbers") / "demo.ms4"), datetime.now(UTC))
    ledger = Ledger(path)
    ledger.import_facts([opening("2025-05-01", case="Z-1", premises="=1+1", volume="-5")])
    [located] = ledger.record(fact("DischargeLocated", "2025-05-02", "Z-1", latitude="0", longitude="-72.64")).entries
    ledger.record({"type": "AnnualReportFiled", "town": "windsor", "at": "now", "year": 2025}, anyway="Made up")
    ledger.correct(located, {"longitude": "-72.6437001"}, **GROUNDS)
    rates = dict.fromkeys(AGE_BANDS, "12.1") | {AGE_BANDS[0]: "0"}
    ledger.record({"type": "AllowanceRatesSet", "town": "windsor", "at": "2025-05-01", **rates})
    return ledger


@pytest.mark.parametrize("name", [*BUILT_IN, "measures", "follow-ups"])
def test_every_report_in_every_format(demo, name):
    with installed("MEASURES"):
        report = demo.report(name, year=2025 if name.startswith("annual") else None)
    lines = [*csv.DictReader(io.StringIO(render(report, "csv").decode()))]
    objects = json.loads(render(report, "json"))
    _, *sheet = openpyxl.load_workbook(io.BytesIO(render(report, "xlsx"))).active.iter_rows()
    try:
        mapped = [each["properties"] for each in json.loads(render(report, "geojson", session_of(demo)))["features"]]
    except Refused:
        mapped = [{}] * len(lines)
    assert objects == report.to_dicts()
    for row, line, members, cells, properties in zip(report.rows, lines, objects, sheet, mapped, strict=True):
        for (column, kind), value, cell in zip(report.columns.items(), row, cells, strict=True):
            assert value is None or kind not in TYPES or type(value) in TYPES[kind], column
            if type(value) in (int, float, Decimal):
                assert Decimal(line[column]) == Decimal(str(value)), column
                assert members[column] == (str(value) if kind == "money" else value), column
                assert (cell.data_type, cell.value) == ("n", float(value)) and cell.number_format != "@", column
                assert properties.get(column, float(value)) == float(value), column
            elif value and isinstance(value, str):
                assert column in NAMES or not NUMBER.fullmatch(value), column
                assert line[column] == "'" * (value[0] in "=+-@") + value and cell.data_type == "s", column


def test_coordinates_and_rates_are_numbers_and_a_typed_number_stays_text(demo):
    def text(name, format="csv", **question):
        return render(demo.report(name, **question), format, session_of(demo)).decode()

    assert re.search(r"'=1\+1,,,0\.0,-72\.6437001,.*,'-5,", text("annual-discharges", year=2025))
    assert ",longitude,-72.64,-72.6437001\n" in text("annual-changes")
    assert [row[5] for row in demo.report("allowance-rates", town="windsor").rows[:2]] == [0, 12.1]
    [feature] = json.loads(text("places", "geojson", case="Z-1"))["features"]
    assert feature["geometry"]["coordinates"] == [-72.6437001, 0]
    assert " -72.6437001\n" in text("places", "table", case="Z-1")
