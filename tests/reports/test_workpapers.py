"""A period means one thing, and a report stands alone."""

import io
from datetime import UTC, datetime
from decimal import Decimal

import openpyxl
import pytest

from ms4_es import Refused
from ms4_es.demo.building import build
from ms4_es.documents.exports.tabular import render
from ms4_es.documents.exports.totals import totals_of
from ms4_es.reports.projection import Report
from tests.support import NOW, run_ms4


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.ms4"
    return build(str(path), datetime.now(UTC)), path


def total(report, column):
    return totals_of(report)[[*report.columns].index(column)]


@pytest.mark.parametrize("period", ["FY2026", "fy 2026", "2025-07-01..2026-06-30", "2026-06", "..6/30/2026"])
def test_the_reports_of_one_period_tie(demo, period):
    columns = {"balances": "balance", "aging": "balance", "overdue": "balance", "roll-forward": "closing"}
    assert {total(demo[0].report(name, period=period), column) for name, column in columns.items()} == {70_600}


@pytest.mark.parametrize(
    "name", ["aging", "balances", "standing", "valuation", "receipts", "deadlines", "roll-forward"]
)
def test_from_and_to_are_the_period(demo, name):
    by_days = demo[0].report(name, start="2025-07-01", end="2026-06-30")
    assert by_days == demo[0].report(name, period="FY2026") and by_days.rows


def test_cases_are_chosen_by_when_they_opened_and_a_bad_period_is_refused(demo):
    asked = "report", "aging", "--from", "2026-01-01", "--to", "2026-06-30", "--json", "--ledger", demo[1]
    assert "W-2025-014" in run_ms4(*asked).out and "W-2025-014" not in run_ms4(*asked, "--opened", "2026").out
    for question, cause in [
        ({"opened": "2026"}, "does not take it"),
        ({"period": "last year"}, "is no period"),
        ({"period": "2026-07-01..2026-06-30"}, "swap them"),
        ({"period": "2026", "start": "2026-02-01"}, "one or the other"),
    ]:
        with pytest.raises(Refused, match=cause):
            demo[0].report("receipts", **question)


def test_a_workpaper_has_its_question_totals_and_root(demo, tmp_path):
    asked = "report", "aging", "--period", "FY2026", "--town", "windsor", "--known-at", "60", "--ledger", demo[1]
    root, owed = (
        demo[0].prove(entry=1, size=60).root,
        total(demo[0].report("aging", period="FY2026", town="windsor", known_at=60), "balance"),
    )
    for name, flags in (("paper.xlsx", ["--workpaper"]), ("plain.xlsx", [])):
        assert run_ms4(*asked, *flags, "--out", tmp_path / name).code == 0
        cells = [value for sheet in openpyxl.load_workbook(tmp_path / name) for row in sheet.values for value in row]
        assert {root, "60", "Jul 1, 2025 to Jun 30, 2026 (fiscal year 2026)", owed} <= {*cells}
        assert ("0 to 30 days" in cells, "days_0_30" in cells) == (bool(flags), not flags)
    assert root in run_ms4(*asked, "--workpaper").out and run_ms4(*asked, "--workpaper", "--json").code == 2


@pytest.mark.parametrize("text", ["0123456789" * 5000, "\U0001f30a" * 17_000], ids=["long", "wide"])
def test_a_cell_that_is_too_long_is_continued_and_never_cut(text):
    report = Report("long", "Long", NOW, 1, {"cases": "text", "sum": "money"}, [(text, Decimal(1))])
    book = openpyxl.load_workbook(io.BytesIO(render(report, "xlsx")))
    notice, _, first = book.active["A2"].value.partition("] ")
    assert "row 1 of the sheet continued" in notice and first + "".join(next(book["continued"].values)) == text


def test_an_audits_workbook_names_its_town_and_root(demo, tmp_path):
    run_ms4("audit", "--town", "Norwich", "--out", tmp_path / "audit.xlsx", "--ledger", demo[1])
    about = dict(openpyxl.load_workbook(tmp_path / "audit.xlsx")["about"].values)
    assert (about["town"], about["root"]) == ("City of Norwich", demo[0].verify().root)
