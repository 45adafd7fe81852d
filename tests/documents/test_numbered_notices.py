"""A citation that the command line drafts with no number."""

import pytest

from ms4_es import Ledger
from ms4_es.privacy.links import set_public_url
from tests.documents.samples import seen, text_of
from tests.support import windsor_cited


@pytest.fixture
def cite(ledger, ms4):
    for case in ("X-1", "X-2"):
        ledger.import_facts([seen(case=case), *windsor_cited(case)[1:-1]])

    def run(case, *options, at="2026-03-10T14:00", out="citation.pdf"):
        return ms4("notice", "citation", case, "--at", at, "--method", "hand", "--out", out, *options)

    return run


def numbers(ledger):
    return [entry["fact"]["number"] for entry in ledger.entries() if entry["type"] == "CitationIssued"]


def test_a_citation_that_is_stopped_holds_no_number(cite, ledger, tmp_path):
    assert "citation_premature" in cite("X-1", "--serve", at="2026-03-07T14:00").err
    assert not (tmp_path / "citation.pdf").exists()
    assert cite("X-2", "--serve").code == 0
    assert numbers(ledger) == ["WC-2026-001"]


def test_serving_twice_issues_one_citation_and_leaves_no_gap(cite, ledger, tmp_path):
    ledger.ask(set_public_url, "https://public.example.org")
    assert "WC-2026-001 is held" in cite("X-1").err
    drafted = (tmp_path / "citation.pdf").read_bytes()
    assert cite("X-1", "--serve", "--id", "first").code == 0
    assert "Nothing added" in cite("X-1", "--serve", "--id", "first").out
    assert "Nothing added" in cite("X-1", "--serve", "--id", "first", out="again.pdf").out
    assert "likely_repeat" in cite("X-1", "--serve").err
    assert "likely_repeat" in cite("X-1", "--serve", out="other.pdf").err
    assert (tmp_path / "citation.pdf").read_bytes() == drafted and "/my/" in text_of(drafted)
    assert cite("X-2", "--serve").code == 0
    assert numbers(ledger) == ["WC-2026-001", "WC-2026-002"]


def test_a_draft_that_cannot_hold_its_number_says_what_to_do(cite, path, tmp_path):
    Ledger(path).export(tmp_path / "copy.jsonl")
    refused = cite("X-1", "--ledger", "copy.jsonl")
    assert refused.code == 1 and "--number" in refused.err
    assert cite("X-1", "--ledger", "copy.jsonl", "--number", "C-1").code == 0
