"""Programs written against a release keep working, and what was stored with one still opens."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from ms4_es import Ledger
from ms4_es.access.accounts import Accounts
from ms4_es.domain.catalog import EVENT_TYPES
from ms4_es.reports.drafts import waiting_drafts
from tests import surface
from tests.support import ROOT, Clock, fact, opening, run_ms4, session_of

FROZEN = ROOT / "tests" / "format1"
CORRECTIONS = json.loads((ROOT / "tests" / "format1-corrections.json").read_text(encoding="utf-8"))
SECOND = ROOT / "tests" / "format2"  # the first ledger, carried on
THIRD = ROOT / "tests" / "format3"  # the second, carried on
SECOND_CORRECTIONS = json.loads((ROOT / "tests" / "format2-corrections.json").read_text(encoding="utf-8"))


def answers_in(folder):
    return json.loads((folder / "answers.json").read_text(encoding="utf-8"))


ANSWERS = answers_in(FROZEN)


def test_the_promised_surface_is_all_there_and_nothing_is_added_by_accident():
    current, promised = surface.current(), surface.promised()
    assert [*surface.broken(promised, current)] == [], "a promise is broken"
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


def as_second_answered(asked, statement):
    """Undo the changes that are recorded as corrections, which must be there."""
    for correction in [correction for correction in SECOND_CORRECTIONS if correction["asked"] == asked]:
        if added := correction.get("added_deadline"):
            [deadline] = [deadline for deadline in statement["deadlines"] if added.items() <= deadline.items()]
            statement["deadlines"].remove(deadline)
        if moved := correction.get("moved_entry"):
            order = [entry["entry"] for entry in statement["timeline"]]
            assert order[order.index(moved["entry"]) + 1] == moved["before"]
            entry = statement["timeline"].pop(order.index(moved["entry"]))
            earlier = [other["entry"] for other in statement["timeline"]].index(moved["was_after"])
            statement["timeline"].insert(earlier + 1, entry)
    return statement


@pytest.mark.parametrize("form", ["ledger.ms4", "ledger.jsonl", "restored.ms4"])
@pytest.mark.parametrize("format", ["format1", "format2", "format3"])
def test_each_format_verifies_and_gives_the_same_answers(format, form, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / format, tmp_path / format)
    answers = answers_in(folder)
    if form == "restored.ms4":
        Ledger.restore(folder / "ledger.jsonl", folder / form)
    with Ledger(folder / form) as frozen:
        checked = frozen.verify(
            checkpoint=(folder / "ledger.checkpoint").read_text(encoding="utf-8"),
            key=answers["verifier_key"],
            witness_keys=answers.get("witness_key", ()),
        )
        assert (checked.root, checked.attachments_checked) == (answers["root"], True)
        assert frozen.replay().mismatches == ()
        for asked, expected in answers["statements"]:
            statement = frozen.statement(**asked).to_dict()
            if format != "format3":
                statement = as_second_answered(asked, as_first_answered(statement))
            assert holds(expected, statement) == expected, asked
        for asked, expected in answers["reports"]:
            for change in (row for c in SECOND_CORRECTIONS if c["asked"] == asked for row in c.get("changed_rows", ())):
                [row] = [row for row in expected if all(row[name] == change[name] for name in change.keys() - {"now"})]
                row.update(change["now"])
            assert holds(expected, frozen.report(**asked).to_dicts()) == expected, asked


def test_every_type_of_event_that_a_release_stored_is_still_read():
    for folder in (FROZEN, SECOND, THIRD):
        stored = {json.loads(line)["type"] for line in (folder / "ledger.jsonl").read_bytes().splitlines()}
        assert stored <= EVENT_TYPES.keys()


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


def test_a_format_2_ledger_extends_its_old_checkpoints_and_its_waiting_proposal_can_be_approved(tmp_path):
    answers, clock = answers_in(SECOND), Clock(datetime(2026, 12, 3, 15, tzinfo=UTC))
    path = shutil.copy(SECOND / "ledger.ms4", tmp_path)
    accounts = Accounts(session_of(Ledger(path, clock=clock))).as_holder_of("director", "a made-up password")
    ledger = Ledger(path, clock=clock, token=accounts.new_token("director"))
    assert ledger.import_file(SECOND / "facts.jsonl").recorded == 0
    ledger.approve(answers["waiting"], amount="25")
    statement = ledger.statement("H-1")
    assert str(statement.money.balance) == "1925.00"
    letter = max((each for each in statement.timeline if "sha256" in each.fields), key=lambda each: each.entry)
    assert ledger.attachment(letter.fields["sha256"]) == b"A made-up letter."
    for folder in (FROZEN, SECOND):
        checked = ledger.verify(checkpoint_files=folder / "ledger.checkpoint", key=answers_in(folder)["verifier_key"])
        assert checked.entries > checked.checkpoint_size


def test_a_format_3_ledger_keeps_its_links_numbers_drafts_and_what_waits(tmp_path):
    answers, clock = answers_in(THIRD), Clock(datetime(2026, 12, 8, 15, tzinfo=UTC))
    path, case = shutil.copy(THIRD / "ledger.ms4", tmp_path), answers["case"]
    accounts = Ledger(path, clock=clock).accounts().as_holder_of("director", "a made-up password")
    ledger = Ledger(path, clock=clock, token=accounts.new_token("director"))
    assert ledger.link(case) == answers["link"] and [*accounts.emails().values()] == ["desk@example.org"]
    assert [draft.case for draft in ledger.ask(waiting_drafts)] == [case]
    assert ledger.approve(answers["waiting"], amount="100").status == "approved"
    assert ledger.accept_submission(answers["submission"]).recorded
    assert ledger.statement(case).violations[0].status == "reported_corrected"
    assert ledger.record(opening("2026-12-08", case=None)).number == "SW-2026-015"


@pytest.mark.parametrize("folder", [SECOND, THIRD], ids=["format2", "format3"])
def test_a_stored_packet_is_still_proven(folder):
    ran = run_ms4("verify", folder / "packet.zip", "--key", answers_in(folder)["verifier_key"])
    assert ran.code == 0, ran.err
