import json
import shutil
from datetime import timedelta

import pytest

from ms4_es import Damaged, Ledger, LedgerError
from tests.audit.test_audit import named
from tests.support import NOW, fact, norwich_cited, windsor_cited
from tests.witnessing.outside import real_time


def backdated_log(ledger, **options):
    return named(ledger, "backdated_log", **options)


def at_fault(test):
    return [(each.case, each.entries) for each in test.faults]


@pytest.fixture
def forged(ledger, clock, witness):
    """Three entries are witnessed. Then a false clock gives two cases a time nine months before that."""
    ledger.checkpoint(witnesses=witness.url)
    clock.now = NOW - timedelta(days=265)
    ledger.import_facts(windsor_cited())
    ledger.import_facts(norwich_cited("X-2"))
    clock.now = NOW + timedelta(days=1)
    ledger.record(fact("FinePaid", "2026-12-02", amount="250"))
    ledger.checkpoint(witnesses=witness.url)
    return ledger


def test_with_no_witness_it_is_untested(ledger, key):
    assert backdated_log(ledger).result == "untested"
    with pytest.raises(LedgerError, match="no witnessed checkpoint"):
        ledger.audit(timestamp_roots="roots.pem")


def test_an_honest_log_passes_and_the_note_says_how_far_that_goes(ledger, clock, witness, key):
    ledger.checkpoint(witnesses=witness.url)
    clock.advance(days=1)
    ledger.import_facts(windsor_cited())
    ledger.checkpoint(witnesses=witness.url)
    ledger.record(fact("FinePaid", "2026-03-11", amount="250"))
    test = backdated_log(ledger)
    assert (test.result, test.examined) == ("passed", 8)
    for words in (
        "entries 1 to 3 claim",
        "from 2026-12-01 17:00:00 UTC to 2026-12-02",
        "last 1 entry",
        "chose to keep",
    ):
        assert words in test.note
    own = backdated_log(ledger, checkpoint_files=witness.folder, key=key, witness_keys=witness.key)
    assert own.result == "passed" and "could be forged" in test.note and "could be forged" not in own.note


def test_it_names_the_backdated_entries_and_no_others(forged):
    assert at_fault(backdated_log(forged)) == [("X-1", (4, 5, 6, 7)), ("X-2", (8, 9))]
    assert at_fault(backdated_log(forged, town="norwich")) == [("X-2", (8, 9))]
    assert at_fault(backdated_log(forged, known_at=7)) == [("X-1", (4, 5, 6, 7))]


def test_an_auditor_needs_nothing_that_the_town_kept(ms4, forged, witness, key):
    shutil.rmtree("ledger.ms4.checkpoints")
    forged.export("log.jsonl")
    assert backdated_log(forged).result == "untested"
    ran = ms4(
        "audit", "log.jsonl", "--checkpoint", witness.folder, "--key", key, "--witness-key", witness.key, "--json"
    )
    [test] = [each for each in json.loads(ran.out)["tests"] if each["name"] == "backdated_log"]
    assert (ran.code, [each["entries"] for each in test["faults"]]) == (1, [[4, 5, 6, 7], [8, 9]])
    with pytest.raises(LedgerError, match="another ledger, or was replaced"):
        Ledger.create("other.ms4", packs=[]).audit(checkpoint_files=witness.folder)


def test_a_timestamp_shows_a_clock_behind_and_a_clock_ahead(ms4, ledger, clock, authority):
    assert ms4("checkpoint", "--out", "a", "--timestamp", authority.url).code == 0
    clock.now = real_time() - timedelta(hours=1)
    ledger.import_facts(windsor_cited())
    clock.advance(days=365)
    ledger.record(fact("FinePaid", "2026-03-11", amount="250"), anyway="The year is right")
    assert ms4("checkpoint", "--out", "a", "--timestamp", authority.url).code == 0
    test = backdated_log(ledger, timestamp_roots=authority.roots)
    assert at_fault(test) == [("X-1", (4, 5, 6, 7)), ("X-1", (8,))] and "clock was ahead" in test.faults[1].message
    clock.now = real_time()
    ledger.correct_clock(8, reason="The year was wrong", approved_by="supervisor")
    test = backdated_log(ledger)
    assert at_fault(test) == [("X-1", (4, 5, 6, 7))] and "correction of the clock covers 1 entry" in test.note


def test_a_log_that_was_cut_short_or_a_changed_checkpoint_is_a_fault(ledger, witness, key, path, blank, tmp_path):
    ledger.import_facts(windsor_cited())
    ledger.checkpoint(witnesses=witness.url)
    shutil.copy(blank, path)
    assert "truncated" in backdated_log(ledger).faults[0].message
    [kept] = tmp_path.glob("ledger.ms4.checkpoints/*/*")
    kept.write_bytes(kept.read_bytes().replace(b"\n7\n", b"\n3\n"))
    assert "can't be relied on" in backdated_log(ledger, witness_keys=witness.key).faults[0].message
    with pytest.raises(Damaged, match="signature is wrong"):
        ledger.audit(checkpoint_files=kept, key=key)
