"""The docs' examples run, their links lead somewhere, and their references are fresh."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ms4_es.domain.catalog import EVENT_TYPES
from ms4_es.law.ordinance.rules import FINDINGS, RULES
from tests.support import ROOT

PAGES = {path: path.read_text(encoding="utf-8") for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])}
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLES = {path.name: BLOCK.findall(text) for path, text in PAGES.items() if BLOCK.search(text)}


@pytest.mark.skipif(not shutil.which("bash") or sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.slow
@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, block in EXAMPLES[page]:
        command = ["bash", "-e", "-o", "pipefail", "-c"] if language == "sh" else [sys.executable, "-c"]
        ran = subprocess.run([*command, block], cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")
        assert ran.returncode == 0, f"{block}\n{ran.stderr}"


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
    table = PAGES[ROOT / "docs" / "law.md"].partition("## Every section")[2]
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
