"""Programs written against a release keep working, and what was stored with one still opens."""

import json
import shutil

import pytest

from ms4_es import Ledger
from ms4_es.application.users import Accounts
from ms4_es.domain.catalog import EVENT_TYPES
from ms4_es.ledger import session_of
from tests import surface
from tests.support import ROOT, fact

FROZEN = ROOT / "tests" / "format1"
CORRECTIONS = json.loads((ROOT / "tests" / "format1-corrections.json").read_text(encoding="utf-8"))
ANSWERS = json.loads((FROZEN / "answers.json").read_text(encoding="utf-8"))


def test_the_promised_surface_is_all_there_and_nothing_is_added_by_accident():
    current, promised = surface.current(), surface.promised()
    assert sorted(promised - current) == [], "a promise is broken"
    assert sorted(current - promised) == [], "if these are meant to last, run `python -m tests.surface`"


def holds(expected, found):
    """Later releases may add fields, and reword what is not frozen here."""
    if isinstance(expected, dict):
        return {name: holds(value, found.get(name)) for name, value in expected.items()}
    if isinstance(expected, list) and len(expected) == len(found):
        return [holds(*pair) for pair in zip(expected, found, strict=True)]
    return found


def as_first_answered(statement):
    """Less the findings that are recorded as corrections, which must be there once their entries have happened."""
    happened = {each["entry"] for each in statement["timeline"]}
    for each in CORRECTIONS:
        if each["case"] == statement["case"] and happened >= set(each["entries"]):
            [added] = [
                f for f in statement["findings"] if (f["code"], f["entries"]) == (each["finding"], each["entries"])
            ]
            statement["findings"].remove(added)
    return statement


@pytest.fixture(params=["ledger", "export", "restored"])
def frozen(request, tmp_path):
    folder = shutil.copytree(FROZEN, tmp_path / "format1")
    if request.param == "restored":
        Ledger.restore(folder / "ledger.jsonl", folder / "restored.ms4")
    with Ledger(
        folder / {"ledger": "ledger.ms4", "export": "ledger.jsonl", "restored": "restored.ms4"}[request.param]
    ) as ledger:
        yield ledger


def test_format_1_verifies_and_gives_the_same_answers(frozen):
    checked = frozen.verify(
        checkpoint=(FROZEN / "ledger.checkpoint").read_text(encoding="utf-8"), key=ANSWERS["verifier_key"]
    )
    assert (checked.root, checked.attachments_checked) == (ANSWERS["root"], True)
    assert frozen.replay().mismatches == ()
    for asked, expected in ANSWERS["statements"]:
        assert holds(expected, as_first_answered(frozen.statement(**asked).to_dict())) == expected, asked
    for asked, expected in ANSWERS["reports"]:
        assert holds(expected, frozen.report(**asked).to_dicts()) == expected, asked


def test_format_1_has_every_event_type_that_is_written_in_it():
    """A later type must say `format = 2`, or release 1 would take its entries for damage."""
    frozen = {json.loads(line)["type"] for line in (FROZEN / "ledger.jsonl").read_bytes().splitlines()}
    assert frozen == {name for name, kind in EVENT_TYPES.items() if kind.format == 1}


def test_a_format_1_ledger_knows_its_own_rows_and_accounts_and_takes_more(tmp_path):
    ledger = Ledger(shutil.copy(FROZEN / "ledger.ms4", tmp_path))
    assert ledger.import_file(FROZEN / "facts.jsonl").recorded == 0  # the derived ids and the complainant still match
    assert Accounts(session_of(ledger)).sign_in("front desk", "a made-up password", "127.0.0.1")
    ledger.record(fact("NoteAdded", "2026-12-01", "W-1", note="Added later"))
    assert (
        ledger.project()
        == ledger.verify(
            checkpoint=(FROZEN / "ledger.checkpoint").read_text("utf-8"), key=ANSWERS["verifier_key"]
        ).entries
    )
