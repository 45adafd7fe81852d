"""The docs' examples run and print what is shown, their links lead somewhere, and their references are fresh."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

from ms4_es.domain.catalog import EVENT_TYPES
from ms4_es.law.ordinance.rules import FINDINGS, RULES
from tests.support import ROOT

PAGES = {path: path.read_text(encoding="utf-8") for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])}
EXAMPLE = re.compile(r"^```(sh|python)\n([^`]*)^```\n(?:[^`]*^```output\n([^`]*)^```)?", re.MULTILINE)
EXAMPLES = {
    path.relative_to(ROOT).as_posix(): found for path, text in PAGES.items() if (found := EXAMPLE.findall(text))
}
needs_bash = pytest.mark.skipif(not shutil.which("bash") or sys.platform == "win32", reason="they need a POSIX shell")


def first_not_printed(shown, printed):
    """Each line that is shown must be a whole printed line, in order. Spacing is free, and `...` is any text."""
    remaining = (" ".join(line.split()) for line in printed.splitlines())
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
        if not any(re.fullmatch(pattern, candidate) for candidate in remaining):
            return line
    return None


def run_examples(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    for language, block, shown in EXAMPLES[page]:
        command = ["bash", "-e", "-o", "pipefail", "-c"] if language == "sh" else [sys.executable, "-c"]
        ran = subprocess.run([*command, block], cwd=folder, env=env, **streams)
        assert ran.returncode == 0, f"{block}\n{ran.stdout}"
        assert first_not_printed(shown, ran.stdout) is None, f"{block}\n{ran.stdout}"


@needs_bash
@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(EXAMPLES.keys() - {"README.md"}))
def test_the_examples_print_what_is_shown(page, tmp_path):
    run_examples(page, tmp_path)


@needs_bash
@pytest.mark.slow
def test_the_readme_goes_from_nothing_to_a_notice_on_the_towns_letterhead(tmp_path):
    run_examples("README.md", tmp_path)
    letter = " ".join(PdfReader(tmp_path / "notice.pdf").pages[0].extract_text().split())
    assert "Stormwater Office" in letter
    assert "1 Example Street, Windsor, CT 06095" in letter


@pytest.mark.parametrize(
    ("shown", "missing"),
    [
        ("$1,250.00 Owed\nPaid ...", None),
        ("$1,250.01 Owed", "$1,250.01 Owed"),
        ("250.00 Owed", "250.00 Owed"),
        ("Paid in May\n$1,250.00 Owed", "$1,250.00 Owed"),
        ("Paid in May\nPaid in May", "Paid in May"),
    ],
)
def test_shown_output_must_be_whole_lines_in_order(shown, missing):
    assert first_not_printed(shown, "  $1,250.00   Owed\nA note\nPaid in May\n") == missing


def test_no_example_or_output_is_left_out_of_the_run():
    for page, text in PAGES.items():
        found = EXAMPLE.findall(text)
        assert len(found) == len(re.findall(r"^ *```(?:sh|python)$", text, re.MULTILINE)), page
        assert sum(bool(shown) for _, _, shown in found) == text.count("```output"), page


def test_the_index_leads_to_every_page():
    index = ROOT / "docs" / "README.md"
    linked = {index.parent / name for name in re.findall(r"\]\(([^)#]+)", PAGES[index])}
    assert linked == {page for page in PAGES if index.parent in page.parents} - {index}


def test_every_link_leads_to_a_file_and_its_heading():
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), f"{page.name}: {name}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_reference_is_what_the_code_gives():
    ran = subprocess.run([sys.executable, ROOT / "scripts" / "reference.py", "--check"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


def test_the_table_of_sections_has_every_section_deadline_and_legal_event():
    table = PAGES[ROOT / "docs" / "explanation" / "law.md"].partition("## Every section")[2]
    sections = {f"3-{number}" for number in range(166, 180)} | {f"21-{number}" for number in range(135, 157)}
    assert set(re.findall(r"\b(?:3|21)-1\d\d", table)) == sections
    bookkeeping = {"LedgerCreated", "EntryVoided", "EvidenceAttached", "NoteAdded", "CaseClosed", "CaseReopened"}
    bookkeeping |= {
        "ClockCorrected",
        "ContentPurged",
        "WithholdingMarked",
        "ExhibitReleased",
        "TextReleased",
        "AnnualReportFiled",
        "CaseAssigned",
        "DischargeLocated",
    }
    bookkeeping |= {
        name
        for name, kind in EVENT_TYPES.items()
        if kind.__module__.endswith((".books", ".closing", ".controls", ".office", ".public"))
    }
    elsewhere = {"case_closed", "closed_with_outstanding", "calendar_exceeded", "under_minimum", "notice_too_short"}
    elsewhere |= {"StepTaken", "notice_appeal", "step_skipped", "step_premature", "too_many_installments"}
    named = set(re.findall(r"`(\w+)`", table)) - {"by", "receipts"}
    assert named == {*EVENT_TYPES, *RULES, *FINDINGS} - bookkeeping - elsewhere
