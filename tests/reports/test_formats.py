import csv
from datetime import datetime

import openpyxl
import pytest
from icalendar import Calendar

from tests.support import fact, opening, windsor_cited

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)"]


@pytest.fixture(autouse=True)
def _cases(ledger):
    odd = [opening("2026-03-05", case=case, premises="\x1b[2Jgone\u202e") for case in FORMULAS]
    ledger.import_facts([*windsor_cited(), *odd, fact("FinePaid", "2026-03-06", "=1+1", amount="12.50")])


def test_csv_and_json_have_the_same_columns_and_formulas_stay_text(ms4):
    asked = ("report", "balances", "--as-of", "2026-03-14", "--format")
    table, objects = [*csv.DictReader(ms4(*asked, "csv").out.splitlines())], ms4(*asked, "json").json
    assert [*table[0]] == [*objects[0]] == ["case", "town", "fines", "adjustments", "costs", "paid", "balance"]
    assert {row["case"] for row in table} == {"X-1", *(f"'{each}" for each in FORMULAS)}
    assert {row["balance"] for row in table} == {row["balance"] for row in objects} == {"1500.00", "0.00", "-12.50"}


def test_a_workbook_has_real_dates_and_currency_and_no_formula(ms4, tmp_path):
    for name in ("balances", "timeline"):
        assert ms4("report", name, "--as-of", "2026-03-14", "--out", f"{name}.xlsx").code == 0
    cells = {row[0].value: row for row in openpyxl.load_workbook(tmp_path / "balances.xlsx").active.iter_rows()}
    assert {cells[each][0].data_type for each in FORMULAS} == {"s"}
    assert cells["=1+1"][6].value == -12.5 and "$" in cells["=1+1"][6].number_format
    times = {row[1] for row in openpyxl.load_workbook(tmp_path / "timeline.xlsx").active.values}
    assert {datetime(2026, 3, 9, 11), datetime(2026, 3, 24)} <= times
    assert ms4("report", "balances", "--format", "xlsx").code == 2


def test_a_calendar_event_keeps_its_id_when_its_date_moves(ms4, ledger):
    def events():
        found = Calendar.from_ical(ms4("report", "deadlines", "--format", "ics", "--as-of", "2026-03-14").out).walk(
            "VEVENT"
        )
        return {str(each["uid"]): each.decoded("dtstart").isoformat() for each in found}

    before = events()
    ledger.record({"type": "OfficeClosed", "at": "2026-03-13", "town": "windsor", "date": "2026-03-13"})
    after = events()
    assert before.keys() == after.keys() and "2026-03-09T15:00:00+00:00" in after.values()
    assert ("2026-03-24", "2026-03-25") in [(before[each], after[each]) for each in before]


@pytest.mark.parametrize(
    "command", [["report", "cases"], ["report", "cases", "--format", "csv"], ["show", "+1"], ["show", "+1", "--json"]]
)
def test_users_text_cannot_steer_the_terminal(ms4, command):
    out = ms4(*command).out
    assert "gone" in out and "\x1b" not in out and "\u202e" not in out


def test_a_report_never_replaces_a_ledger(ms4, path, ledger):
    assert ms4("report", "balances", "--format", "csv", "--out", path).code == 1 and ledger.verify().entries == 12
