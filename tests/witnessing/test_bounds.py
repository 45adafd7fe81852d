"""What witnessed checkpoints say of when an entry was made."""

import subprocess
import sys
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ms4_es.integrity.witnesses.attestations import Attestation, intervals
from tests.support import NOW, fact, windsor_cited


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 5)), min_size=1, max_size=6), st.integers(1, 12))
def test_each_entry_gets_the_tightest_bounds_that_there_are(seen, entries):
    said = [Attestation("cosignature", "w", NOW + timedelta(days), size, True) for size, days in seen]
    found = [(n, each) for each in intervals(said, entries) for n in range(each.first, each.last + 1)]
    assert [number for number, _ in found] == [*range(1, entries + 1)]
    for number, each in found:
        assert getattr(each.existed_by, "at", None) == min((a.at for a in said if a.size >= number), default=None)
        assert getattr(each.not_before, "at", None) == max((a.at for a in said if a.size < number), default=None)


def test_verify_gives_an_entrys_two_bounds_and_what_each_rests_on(ms4, ledger, clock, witness, key):
    ledger.checkpoint(witnesses=witness.url)
    clock.advance(days=1)
    ledger.import_facts(windsor_cited())
    clock.advance(days=1)
    ledger.checkpoint(witnesses=witness.url)
    ledger.record(fact("FinePaid", "2026-03-11", amount="250"))
    verify = ("verify", "--checkpoint", witness.folder, "--key", key, "--witness-key", witness.key)
    told, by = ms4(*verify, "--entry", 5).out, "17:00:00 UTC (cosignature by auditor.example)"
    assert f"Entry 5 existed by 2026-12-03 {by}, and not before 2026-12-01 {by}." in told
    assert "recorded at 2026-12-02 17:00:00 UTC" in told and "whole ledger when it was witnessed" in told
    assert f"Entry 8 came not before 2026-12-03 {by}." in ms4(*verify).out
    result = ms4(*verify, "--json").json
    assert [(each["first"], each["last"]) for each in result["intervals"]] == [(1, 3), (4, 7), (8, 8)]
    assert (result["checkpoint_size"], result["misdated"]) == (7, [])
    assert "no entry 9" in ms4(*verify, "--entry", 9).err


@pytest.mark.parametrize(("seconds", "faults"), [(-601, ["backdated"]), (-600, []), (600, []), (601, ["ahead"])])
def test_the_allowance_is_ten_minutes_either_way(ledger, clock, witness, key, seconds, faults):
    witness.clock = lambda: NOW
    ledger.checkpoint(witnesses=witness.url)
    clock.advance(seconds=seconds)
    ledger.import_facts(windsor_cited())
    ledger.checkpoint(witnesses=witness.url)
    found = ledger.verify(checkpoint_files=witness.folder, key=key, witness_keys=witness.key).misdated
    assert [(each.first, each.last, each.fault) for each in found] == [(4, 7, fault) for fault in faults]


def test_a_time_that_was_not_checked_never_tightens_one_that_was(ledger, clock, witness, key, authority, tmp_path):
    clock.advance(days=36500)
    ledger.checkpoint(out=tmp_path / "a", timestamp=authority.url, witnesses=witness.url)
    [only] = ledger.verify(checkpoint_files=tmp_path / "a", key=key, witness_keys=witness.key).intervals
    assert only.existed_by.at == clock()


def test_a_plain_verify_loads_no_cryptography_and_no_http(path):
    script = (
        "import sys; from ms4_es.cli.main import cli; cli(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script, "verify", path], capture_output=True, text=True, check=True)
    assert not {"cryptography", "rfc3161_client", "urllib.request", "ssl", "fastapi"} & set(loaded.stdout.split())
