"""`ms4 import`, `ms4 template` and `ms4 schema`."""

import tomllib

import openpyxl
import pytest
from jsonschema import Draft202012Validator

from ms4_es.cli.commands import importing
from ms4_es.domain.catalog import FACT_TYPES
from ms4_es.importing.schema import schema
from tests.importing.samples import CLEAN, FACTS, swapped
from tests.support import OPENING, ROOT, fact


def test_a_dry_run_shows_the_facts_and_findings_and_stores_nothing(ms4, load, ledger):
    ran = ms4("import", load.write(swapped(CLEAN, "03-10T14", "03-06T14"), "facts.csv"), "--dry-run")
    assert ran.out.startswith("Dry run: nothing was stored. It would record 5 facts in 2 cases.")
    for part in ("1  FinePaid", "4  W-1", "2026-03-20 W-1 FinePaid; amount: 1250.10", "[citation_premature;"):
        assert part in ran.out
    assert (ran.code, ran.err, ledger.head()) == (0, "", 3)


def test_a_dry_run_keeps_a_complainant_confidential(ms4, load):
    text = "type,case,at,town,premises,complainant\nComplaintReceived,W-1,2026-03-01,windsor,1 Example Road,a neighbour"
    assert (
        ms4("import", load.write(text, "f.csv"), "--dry-run", "--json").json["facts"][0]["complainant"]
        == "(confidential)"
    )


def test_json_stays_alone_on_standard_output(ms4, load, monkeypatch):
    monkeypatch.setattr(importing, "LONG_IMPORT", 5)
    ran = ms4("import", load.write("Made up\n" + CLEAN, "facts.csv"), "--json")
    assert {"recorded": 5, "duplicates": 0, "head": 8}.items() <= ran.json.items()
    assert "Reading" in ran.err and "Note: line 1 is above the header" in ran.err


def test_skipped_money_is_listed_and_an_id_forces_it(ms4, load):
    ms4("import", load.write(CLEAN, "facts.csv"))
    out = ms4("import", "facts.csv").out
    assert "line 5: FinePaid of $1,250.10 in case W-1" in out and "`id` column" in out
    load.write(swapped(CLEAN, ",note\n", ",note,id\n", "1250.10,,,", "1250.10,,,,second"), "facts.csv")
    assert ms4("import", "facts.csv").out.startswith("Recorded 1 fact in 1 case. Already in the ledger: 4.")


def test_a_reconciliation_lists_each_repeat_and_difference(ms4):
    folder = ROOT / "examples" / "tickets"
    out = ms4("import", folder / "tickets.csv", "--map", folder / "map.toml").out
    assert "line 5: ticket 0000000501 repeats line 2" in out
    assert "line 7: case 0000000505 owes $125.00 here, and the source says $115.00 ($10.00 more here)" in out


def test_a_filled_in_template_imports(ms4, load, clean, tmp_path):
    assert ms4("template", "--out", "blank.xlsx", "--ledger", "absent.ms4").code == 0
    assert load((tmp_path / "blank.xlsx").read_bytes(), "blank.xlsx").notes == ("blank.xlsx has no rows",)
    workbook = openpyxl.load_workbook(tmp_path / "blank.xlsx")
    columns = {cell.value: cell.column_letter for cell in workbook["Facts"][1]}
    for row, each in enumerate(FACTS, 2):
        for name, value in each.items():
            workbook["Facts"][f"{columns[name]}{row}"] = value
    assert load(workbook, "blank.xlsx").facts == clean
    assert ms4("template", "--out", "blank.xlsx").code == 1  # and the work in it is kept
    assert ms4("import", "blank.xlsx", "--json").json["recorded"] == 5


def test_the_template_offers_choices_and_keeps_ids_as_text(ms4, tmp_path):
    ms4("template", "--out", "blank.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "blank.xlsx")
    sheet = workbook["Facts"]
    offered = {
        sheet.cell(1, next(iter(rule.sqref)).min_col).value: [
            cell.value for (cell,) in workbook["Lists"][rule.formula1.partition("!")[2].replace("$", "")]
        ]
        for rule in sheet.data_validations.dataValidation
    }
    assert (offered["type"], sorted(offered["town"])) == ([*FACT_TYPES], ["norwich", "windsor"])
    assert {"hand", "phone"} <= {*offered["method"]}
    assert sheet["B1"].value == "case" and sheet.column_dimensions["B"].number_format == "@"
    assert FACT_TYPES.keys() <= {cell.value for cell in workbook["Help"]["A"]}


def test_the_worked_cases_follow_the_schema(ms4):
    validator = Draft202012Validator(printed := ms4("schema", "--ledger", "absent.ms4").json)
    validator.check_schema(printed)
    cases = [tomllib.loads(file.read_text("utf-8")) for file in (ROOT / "tests" / "cases").glob("*.toml")]
    assert cases
    for case in cases:
        first, *rest = [each if each["type"] == "OfficeClosed" else {"case": "X-1", **each} for each in case["facts"]]
        for each in [{"town": case["town"], **OPENING, **first}, *rest]:
            validator.validate(each)


@pytest.mark.parametrize(
    "change",
    [
        {"type": "FinePayd"},
        {"amount": "0.00"},
        {"amount": "1.005"},
        {"amount": None},
        {"at": "soon"},
        {"recorded_at": "x"},
    ],
    ids=str,
)
def test_the_schema_refuses_a_faulty_fact(change):
    validator, paid = Draft202012Validator(schema()), fact("FinePaid", "2026-03-20", amount="5.00")
    assert validator.is_valid(paid)
    assert not validator.is_valid({name: value for name, value in (paid | change).items() if value})
