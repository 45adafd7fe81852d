import subprocess
import sys

from tests.support import ROOT, fact, windsor_cited

W = windsor_cited()


def test_a_diff_names_each_restated_figure_and_the_entries_that_moved_it(ledger):
    ledger.import_facts([*W, *windsor_cited("X-2")])
    ledger.record(fact("FinePaid", "2026-04-01", amount="100"))  # after the date in question
    ledger.record(fact("ReinspectionPassed", "2026-03-12T12:00"))
    ledger.record({"type": "OfficeClosed", "at": "2026-03-13", "town": "windsor", "date": "2026-03-13"})
    found = {(e.case, e.what): (e.before, e.after, e.entries) for e in ledger.diff(11, 14, as_of="2026-03-14")}
    assert found["X-1", "balance"] == ("1500.00", "1000.00", (13,))
    assert found["X-1", "continuing"] == ("5", "3", (13,)) and found["X-1", "open"] == ("1", "0", (13,))
    assert found["X-2", "payment (citation C-2)"] == ("open, due 2026-03-24", "open, due 2026-03-25", (14,))
    assert ("X-1", "paid") not in found and ("X-2", "balance") not in found


def test_what_happened_after_the_earlier_point_is_no_restatement(ledger, clock, ms4):
    clock.now = clock.now.replace(month=3, day=20)
    ledger.import_facts(W)
    clock.advance(days=10)
    ledger.record(fact("FinePaid", "2026-03-25", amount="100"))
    assert ms4("diff", "--from", "7", "--to", "8").out == "Nothing was restated.\n"
    assert "paid" in ms4("diff", "--from", "2026-03-26").out
    assert ms4("diff", "--from", "8", "--to", "7").code == 1


def test_replay_steps_through_a_case(ledger, ms4):
    ledger.import_facts([*W, fact("FinePaid", "2026-03-12", amount="100")])
    steps = ms4("replay", "--case", "X-1", "--json").json
    assert [each["money"]["balance"] for each in steps] == ["0.00", "0.00", "0.00", "500.00", "900.00"]
    assert [each["status"] for each in steps[1]["deadlines"]] == ["open", "open"]
    assert "Entry 8" in ms4("replay", "--case", "X-1").out


def test_a_correction_is_stepped_with_its_void(ledger):
    ledger.import_facts([*W, fact("FinePaid", "2026-03-12", amount="100")])
    ledger.correct(8, {"amount": "1000"}, reason="Mistyped", approved_by="manager")
    assert [str(each.money.balance) for each in ledger.steps("X-1")[-3:]] == ["900.00", "0.00", "0.00"]


def test_the_replay_script(ledger, path):
    ledger.import_facts(W)
    ran = subprocess.run(
        [sys.executable, ROOT / "scripts" / "replay.py", path, "--as-of", "2026-03-14"], capture_output=True, text=True
    )
    assert ran.returncode == 0 and "$1,500.00" in ran.stdout
