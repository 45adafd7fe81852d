"""A large import applies the law after it is stored, and gives what a small one gives."""

import shutil

from ms4_es import Ledger
from ms4_es.recording import pipeline
from tests.support import fact, windsor_cited


def test_its_findings_and_projections_are_the_same(ledger, path, clock, tmp_path, monkeypatch):
    ledger.import_facts([*windsor_cited(), fact("FinePaid", "2026-03-11", amount="999999")])
    other = Ledger(shutil.copy(path, tmp_path / "other.ms4"), operator="clerk", clock=clock)
    uninspected = [row for row in windsor_cited("X-2") if row["type"] != "ReinspectionFailed"]
    facts = [fact("NoteAdded", "2026-03-12", note="Called"), *uninspected]
    small = ledger.import_facts(facts)
    monkeypatch.setattr(pipeline, "LARGE_IMPORT", 4)
    monkeypatch.setattr(pipeline.legality, "review", None)
    assert other.import_facts(facts) == small
    assert {found.case for found in small.findings} == {"X-2"}  # the credit in X-1 is no news
    replayed = other.replay()
    assert (replayed.compared, replayed.mismatches) == (2, ())
