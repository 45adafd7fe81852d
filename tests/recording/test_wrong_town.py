"""A case that was opened in the wrong town moves, with its number, and its past stays as it was known."""

import pytest

from ms4_es import Ledger, Refused
from tests.recording.test_voids import APPROVAL, void
from tests.support import ROOT, fact, norwich_cited, opening, run_ms4, windsor_cited

IN_WINDSOR = [opening("2026-02-25T10:00"), fact("NoticeServed", "2026-02-26T10:00", method="hand")]
CITED = norwich_cited()[1]
FAR_AWAY = (ROOT / "tests/towns/everytown.toml").read_text(encoding="utf-8")
NEXT_DOOR = FAR_AWAY.replace("America/Denver", "America/New_York")


def figures(ledger, **options):
    statement = ledger.statement("X-1", as_of="2026-04-01", **options)
    return statement.town, statement.money, [(each.rule, each.due) for each in statement.deadlines]


def cases_in(ledger, town, **options):
    return [row[0] for row in ledger.report("cases", town=town, **options).rows]


def test_a_moved_case_is_as_if_it_had_been_opened_there(ledger, tmp_path, clock):
    ledger.import_facts(IN_WINDSOR)
    ledger.project()
    as_opened = figures(ledger)
    ledger.correct(4, {"town": "Norwich", "id": "move"}, **APPROVAL)
    assert ledger.correct(4, {"town": "Norwich", "id": "move"}, **APPROVAL).duplicates == 2
    ledger.record(CITED)
    right = Ledger.create(tmp_path / "right.ms4", operator="clerk", clock=clock)
    right.import_facts([opening("2026-02-25T10:00", "norwich"), IN_WINDSOR[1], CITED])

    assert figures(ledger) == figures(right) != as_opened
    assert figures(ledger, known_at=5) == as_opened
    assert ledger.statement("X-1").timeline[1].summary.endswith("moved the case from windsor")
    assert (cases_in(ledger, "windsor"), cases_in(ledger, "norwich")) == ([], ["X-1"])
    assert (cases_in(ledger, "windsor", known_at=5), cases_in(ledger, "norwich", known_at=5)) == (["X-1"], [])
    moving, voiding = list(ledger.entries(after=5))[:2]
    assert (moving["format"], moving["moved_from"], "moved_from" in voiding) == (3, "windsor", False)
    assert ledger.import_facts(IN_WINDSOR).duplicates == 2 and ledger.statement("X-1").town == "norwich"


def test_all_that_reads_its_history_follows_it_to_a_town_that_was_adopted_later(ledger, path, tmp_path):
    ledger.import_facts(IN_WINDSOR)
    ledger.adopt(NEXT_DOOR)
    moved = ledger.correct(4, {"town": "everytown"}, **APPROVAL).head
    ledger.project()
    ledger.record(
        {"type": "OfficeClosed", "town": "everytown", "date": "2026-02-27", "at": "2026-02-27", "reason": "x"}
    )
    packet = tmp_path / "packet.zip"
    for command in (
        ["replay"],
        ["verify"],
        ["replay", "--case", "X-1"],
        ["diff", "--from", 5, "--to", moved, "--as-of", "2026-04-01"],
        ["report", "reductions"],
        ["report", "deadlines", "--format", "ics"],
        ["packet", "X-1", "--out", packet],
    ):
        ran = run_ms4(*command, "--ledger", path)
        assert ran.code == 0, (command, ran.err)
    assert run_ms4("verify", packet).code == 0
    assert "late_entries" in run_ms4("audit", "--ledger", path, "--json").out


def test_a_case_that_was_voided_whole_is_opened_again_elsewhere(ledger):
    ledger.record(IN_WINDSOR[0])
    ledger.record(void(4))
    ledger.import_facts(norwich_cited())
    assert (ledger.statement("X-1").town, str(ledger.statement("X-1").money.fines)) == ("norwich", "100.00")


def test_a_second_sighting_that_names_another_town_moves_nothing(ledger):
    ledger.record(opening("2026-02-24", type="ComplaintReceived"))
    with pytest.raises(Refused, match="the case has 'windsor', not 'norwich'"):
        ledger.record(opening("2026-02-25", "norwich"))
    ledger.record(fact("DischargeObserved", "2026-02-25"))
    with pytest.raises(Refused, match="entry 4 names windsor; correct that entry instead"):
        ledger.correct(5, {"town": "norwich"}, **APPROVAL)
    assert ledger.head() == 5


@pytest.mark.parametrize("voided", [False, True])
def test_no_fine_leaves_a_towns_books_by_a_move(ledger, voided):
    ledger.import_facts(windsor_cited())
    if voided:
        ledger.record(void(7))
    with pytest.raises(Refused, match="entry 7 put it in the books of windsor"):
        ledger.correct(4, {"town": "norwich"}, **APPROVAL)


def test_every_fact_that_stays_must_be_one_that_the_new_town_takes(ledger):
    ledger.adopt(NEXT_DOOR)
    ledger.import_facts([opening("2026-02-25", "everytown"), fact("StepTaken", "2026-02-26", step="conference")])
    with pytest.raises(Refused, match=r"entry 6 could not be recorded there \(step: windsor has no step"):
        ledger.correct(5, {"town": "windsor"}, **APPROVAL)


def test_times_are_not_carried_into_another_zone(ledger):
    ledger.adopt(FAR_AWAY)
    ledger.import_facts(IN_WINDSOR)
    with pytest.raises(Refused, match="the time of entry 6 is in America/New_York"):
        ledger.correct(5, {"town": "everytown"}, **APPROVAL)
