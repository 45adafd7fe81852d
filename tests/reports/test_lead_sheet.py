"""The auditor's workbook ties, by its stored results and when a spreadsheet program works it out again."""

import io
import os
import shutil
import subprocess

import openpyxl
import pytest

from ms4_es import Ledger, Refused
from tests import storm
from tests.books.desk import GROUNDS, deposited, returned, taken
from tests.reports.test_closed_periods import RATES
from tests.support import ROOT, Clock, fact, norwich_cited, opening

CASH_TIE = "Last reconciliation: its book balance, to the journal's cash"
ODD = '=1+1 "*'


@pytest.fixture(scope="module")
def workbook(blank, tmp_path_factory):
    ledger = Ledger(shutil.copy(blank, tmp_path_factory.mktemp("year")), operator="clerk", clock=Clock())
    ledger.import_facts([cited for case in ("A", "B", ODD) for cited in norwich_cited(case)])
    late = fact("CitationIssued", "2026-06-25", "C", number="C-9", method="hand", amount="250", until="2026-07-20")
    ledger.import_facts([opening("2026-06-24", "norwich", case="C"), late, RATES | {"at": "2026-07-01"}])
    ledger.import_facts([taken(amount="60", applied="A=50"), deposited(amount="60")])
    ledger.record(fact("DebtWrittenOff", "2026-05-01", "B", amount="30", **GROUNDS))
    (bank := tmp_path_factory.mktemp("bank") / "march.csv").write_text(
        "date,description,amount\n2026-03-12,Deposit,60\n"
    )
    ledger.reconcile(bank, town="norwich", record=True)
    months = ledger.close_books(town="norwich", through="2026-06-30").months
    assert {month.month: month.reconciled for month in months} == {f"2026-0{n}": n == 3 for n in range(3, 7)}
    ledger.record(fact("FineWaived", "2026-06-20", ODD, amount="5", **GROUNDS))
    ledger.record(taken("R-2", "90", "B=80", at="2026-07-06"))
    return ledger.workpapers(town="norwich", period="FY2026")


def lead(content):
    return {row[0]: row[1:] for row in openpyxl.load_workbook(io.BytesIO(content), data_only=True)["Lead"].values}


def untied(content):
    rows = lead(content)
    assert sum(row[3] in ("Ties", "DIFFERS") for row in rows.values()) >= 12
    return {label: row for label, row in rows.items() if row[3] == "DIFFERS"}


def test_the_lead_sheet_goes_from_gross_to_net_and_ties(workbook):
    rows = lead(workbook)
    assert "Every total ties." in rows and not untied(workbook)
    labels = "Gross receivable", "Claimed, and not yet enforceable", "Allowance on the rest", "Net receivable"
    assert [rows[label][0] for label in labels] == [470, -250, -73.33, 146.67]
    assert rows["Entered into the period since its close, net"][0] == -5
    assert rows["Of what was owed at the period's end, collected since"][0] == 80
    assert rows["Reconciliations: their differences, to zero"][3] == "Ties"
    assert rows[CASH_TIE] == (60, 60, 0, "Ties")
    assert any("February 2026, April 2026" in str(label) for label in rows)
    book = openpyxl.load_workbook(io.BytesIO(workbook))
    assert all(cell.data_type == "f" for cell in book["Lead"]["B"] if cell.value not in (None, "Amount", "This"))
    odd = [cell for sheet in book for row in sheet for cell in row if ODD in str(cell.value)]
    assert len(odd) > 3 and {cell.data_type for cell in odd} == {"s"}


@pytest.mark.parametrize("period", ["2026-03", "FY2026"])
def test_cash_that_was_entered_after_the_last_reconciliation_does_not_tie(ledger, tmp_path, period):
    ledger.import_facts([*norwich_cited("A"), taken(amount="60", applied="A=50"), deposited(amount="60")])
    rows = "2026-03-12,Deposit,60,5060\n2026-03-31,Service charge,-15,5045\n"
    (bank := tmp_path / "march.csv").write_text(f"date,description,amount,balance\n{rows}")
    assert ledger.reconcile(bank, town="norwich", record=True).books == 5045
    assert not untied(ledger.workpapers(town="norwich", period=period))
    ledger.record(fact("FinePaid", "2026-03-20", "A", amount="25"))
    assert untied(ledger.workpapers(town="norwich", period=period)) == {CASH_TIE: (60, 85, -25, "DIFFERS")}


@pytest.mark.parametrize("period", ["2026-03", "FY2026"])
def test_a_bounce_that_the_statement_brings_after_the_close_ties(ledger, tmp_path, period):
    ledger.import_facts([*norwich_cited("A"), taken(amount="60", applied="A=50"), deposited(amount="60")])
    ledger.close_books(town="norwich", through="2026-03-31")
    ledger.record(returned(at="2026-03-30"))
    (bank := tmp_path / "march.csv").write_text("date,description,amount\n2026-03-12,Deposit,60\n2026-03-30,NSF,-60\n")
    assert ledger.reconcile(bank, town="norwich", record=True).reconciled
    ledger.record(fact("FinePaid", "2026-03-20", "A", amount="25"))
    content = ledger.workpapers(town="norwich", period=period)
    assert not untied(content)
    assert lead(content)["Cash that the last reconciliation has, and a later month booked"][0] == -60


def test_a_period_must_have_begun_and_have_both_days(ledger):
    for period, cause in [("FY2028", "no day of it has ended"), ("..2026-06-30", "a first and a last day")]:
        with pytest.raises(Refused, match=cause):
            ledger.workpapers(town="norwich", period=period)
    assert not untied(ledger.workpapers(town="norwich", period="FY2027"))


def test_a_close_with_no_valuation_still_ties_and_says_so(tmp_path):
    ledger = Ledger(shutil.copy(ROOT / "tests" / "format2" / "ledger.ms4", tmp_path))
    content = ledger.workpapers(town="norwich", period="2026-10")
    assert not untied(content) and any("No close booked a valuation" in str(label) for label in lead(content))


@pytest.mark.slow
def test_it_ties_on_a_random_walk(tmp_path):
    storm.build(tmp_path / "walk.ms4", 3, 12, later=True)
    ledger = Ledger(tmp_path / "walk.ms4")
    for town in ("windsor", "norwich"):
        for period in ("2024-01-01..2024-06-30", "2024-07-01..2025-06-30"):
            assert untied(ledger.workpapers(town=town, period=period)) == {}


def recalculated(book, folder):
    """Saving it with openpyxl drops the stored results, so LibreOffice must work out every formula."""
    book.save(folder / "papers.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "papers.xlsx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
    return (folder / "out" / "papers.xlsx").read_bytes()


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("soffice") or os.environ.get("CI")), reason="LibreOffice is not installed")
def test_libreoffice_gets_the_same_results_and_sees_a_changed_cell(workbook, tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook))
    ours, theirs = (
        openpyxl.load_workbook(io.BytesIO(content), data_only=True)
        for content in (workbook, recalculated(book, tmp_path))
    )
    formulas = [
        (sheet.title, cell.coordinate) for sheet in book for row in sheet for cell in row if cell.data_type == "f"
    ]
    assert len(formulas) > 100
    for sheet, cell in formulas:
        assert theirs[sheet][cell].value == pytest.approx(ours[sheet][cell].value, abs=1e-6), (sheet, cell)
    book["Aging"]["E6"].value += 0.01
    changed = recalculated(book, tmp_path)
    assert len(untied(changed)) == 2 and "Every total ties." not in lead(changed)
