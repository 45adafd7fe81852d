import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from ms4_es.cli.main import COMMANDS
from ms4_es.domain.catalog import FACT_TYPES, fields_of
from tests.support import fact, windsor_cited

OPEN = ["--town", "windsor", "--premises", "1 Example Road"]


def test_a_windsor_case_from_complaint_to_closure(ms4):
    def record(kind, at, *options):
        return ms4("record", kind, "W-1", "--at", at, *options)

    record("ComplaintReceived", "3/4/2026", *OPEN)
    record("DischargeObserved", "March 5, 2026 9:00 AM")
    noticed = record("NoticeServed", "2026-03-06 10:00", "--method", "hand")
    assert "Recorded entry 6" in noticed.out and "by Mar 9, 2026 11:00 AM" in noticed.out
    early = record("CitationIssued", "2026-03-09T10:30", "--number", "C-1", "--method", "hand")
    assert (early.code, early.out) == (1, "") and "§ 3-176(b)(1)" in early.err and "--anyway" in early.err
    record("ReinspectionFailed", "2026-03-10T09:00", "--violations", "1")
    record("CitationIssued", "2026-03-10T14:00", "--number", "C-1", "--method", "hand")
    record("ReinspectionPassed", "2026-03-11T12:00")
    assert "Owed: $675.00" in record("FinePaid", "2026-03-12", "--amount", "$75", "--id", "check").out
    assert record("CaseClosed", "2026-03-13").code == 1
    assert (
        "Owed: $0.00" in ms4("correct", "check", "amount=750", "--reason", "Mistyped", "--approved-by", "manager").out
    )
    assert record("CaseClosed", "2026-03-13").code == 0
    shown = ms4("show", "W-1").out
    assert shown.index("closed") < shown.index("Owed") < shown.index("Due next") < shown.index("VOIDED by entry 12")


def test_the_operator_comes_from_the_option_then_the_environment(ms4, ledger, monkeypatch):
    monkeypatch.setenv("MS4_OPERATOR", "from the environment")
    ms4("record", "SpillDiscovered", "W-1", "--at", "2026-03-05", "--hazardous", *OPEN)
    ms4(
        "record",
        "--operator",
        "from the option",
        "spill reported",
        "W-1",
        "--at",
        "2026-03-06",
        "--method",
        "In person",
    )
    assert [each["operator"] for each in ledger.entries(after=3)] == ["from the environment", "from the option"]


def test_closures_and_voids_need_no_case_or_time_and_can_be_retried(ms4, ledger):
    closure = ["record", "OfficeClosed", "--town", "windsor", "--date", "2040-11-23", "--id", "holiday"]
    assert "Recorded entry 4" in ms4(*closure).out and "Nothing added" in ms4(*closure).out
    assert ms4("record", "EntryVoided", "--entry", "holiday", "--reason", "Open", "--approved_by", "manager").code == 0
    assert ledger.head() == 5


def test_evidence_goes_in_and_comes_out(ms4, ledger, tmp_path):
    ledger.import_facts(windsor_cited())
    (tmp_path / "photo.jpg").write_bytes(b"made up")
    assert ms4("attach", "X-1", "photo.jpg", "--entry", "4").code == ms4("evidence", "8", "--out", "copy.jpg").code == 0
    assert (tmp_path / "copy.jpg").read_bytes() == b"made up"


def test_a_forecast_is_labelled_and_its_json_is_free_of_the_clock(ms4, ledger):
    ledger.import_facts(windsor_cited())
    assert "FORECAST" in ms4("show", "X-1", "--as-of", "2059-01-01").out
    ran = ms4("show", "X-1", "--as-of", "2059-01-01", "--json")
    assert "FORECAST" in ran.err and ran.json["as_of"] == "2059-01-01"
    assert "FORECAST" not in ms4("show", "X-1").out


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["show", "X-l"], 1, "no case 'X-l'"),
        (["show", "x1"], 1, "did you mean X-1"),
        (["show", "X-1", "--as-of", "2026-02-30"], 1, "no real date"),
        (["show", "X-1", "--as-of", "9999-01-01"], 1, "outside the years"),
        (["show", "X-1", "--known-at", "99"], 1, "entries 1 to 7"),
        (["show", "X-1", "--known-at", "9" * 30], 1, "no date"),
        (["show", "X-1", "--reading", "part_period=half"], 1, "ignored or charged"),
        (["show", "X-1", "--reading", "part_period"], 2, "NAME=VALUE"),
        (["show", "\udcff"], 1, "not text"),
        (["report", "balance"], 1, "did you mean balances"),
        (["report", "balances", "--format", "ics"], 1, "only the deadlines"),
        (["report", "balances", "--out", "no/such/folder.csv"], 1, "no folder"),
        (["record", "FinePayed", "X-1"], 2, "did you mean Fine paid"),
        (["record", "FinePaid", "X-1", "--at", "2026-03-12"], 1, "amount: this entry needs it"),
        (["record", "FinePaid", "X-1", "--amout", "1"], 2, "--amount"),
        (["attach", "X-1", "missing.jpg"], 1, "missing.jpg"),
        (["verify", "--key", "k"], 1, "give both"),
        (["prove", "--entry", "0"], 1, "from 1 to 7"),
        (["restore", "ledger.ms4"], 1, "already exists"),
        (["init"], 1, "already exists"),
        (["demo"], 1, "already exists"),
    ],
)
def test_a_mistake_gets_its_cause_and_its_exit_status(ms4, ledger, arguments, code, cause):
    ledger.import_facts(windsor_cited())
    ran = ms4(*arguments)
    assert (ran.code, ran.out) == (code, "") and cause in ran.err and ledger.head() == 7


def test_every_command_has_an_example_and_every_type_lists_its_fields(ms4):
    for name in (name for group in COMMANDS.values() for name in group):
        assert f"ms4 {name}" in ms4(name, "--help").out.partition("Example")[2]
    for name, kind in FACT_TYPES.items():
        out = ms4("record", name, "--help").out
        assert all(f"--{field.replace('_', '-')}" in out for field in fields_of(kind))


def test_the_demo_can_be_run_again(ms4):
    first, second = (ms4("demo", "--ledger", "demo.ms4") for _ in range(2))
    assert ("Built" in first.err, "Using" in second.err, "ms4 today --ledger demo.ms4" in second.out) == (True,) * 3


def test_a_job_follows_the_log(ms4, ledger):
    ledger.import_facts(windsor_cited())
    assert [json.loads(line)["entry"] for line in ms4("entries", "--after", "4", "--limit", "2").out.splitlines()] == [
        5,
        6,
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")
def test_project_follows_new_entries_until_it_is_stopped(ledger, path):
    ledger.import_facts(windsor_cited())
    command = [sys.executable, "-m", "ms4_es", "project", "--follow", "--every", "0.05", "--ledger", path]
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background shell ignores it)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=default) as follower:
        first = follower.stderr.readline()
        ledger.record(fact("FinePaid", "2026-03-12", amount="1"))
        second = follower.stderr.readline()
        follower.send_signal(signal.SIGINT)
    assert (first, second) == ("Current to entry 7\n", "Current to entry 8\n")


def test_output_never_replaces_an_export_or_another_ledgers_checkpoint(ms4, tmp_path):
    ms4("export", "--out", "log.jsonl")
    ms4("init", "--ledger", "other.ms4")
    assert [ms4("checkpoint", "--out", "kept").code for _ in range(2)] == [0, 0]
    before = [(tmp_path / name).read_bytes() for name in ("log.jsonl", "kept")]
    assert ms4("audit", "log.jsonl", "--format", "csv", "--out", "log.jsonl").code == 1
    assert ms4("checkpoint", "--out", "kept", "--ledger", "other.ms4").code == 1
    assert [(tmp_path / name).read_bytes() for name in ("log.jsonl", "kept")] == before


def test_unforeseen_damage_gets_advice_and_no_traceback(ms4, ledger, path, monkeypatch):
    ledger.import_facts(windsor_cited())
    ledger.project()
    with closing(sqlite3.connect(path, isolation_level=None)) as meddler:
        meddler.execute("UPDATE projection_postings SET step = 0")
    monkeypatch.delenv("MS4_TRACEBACK")
    assert "ms4 project --rebuild" in ms4("report", "balances").err
    assert ms4("project", "--rebuild").code == ms4("report", "balances").code == 0
