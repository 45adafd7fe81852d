"""Each audit test passes on a clean ledger, and has a case that makes it fail."""

import csv
from datetime import UTC, datetime, timedelta

import pytest

from ms4_es import Attachment, Ledger
from ms4_es.audit.running import checks
from ms4_es.demo.building import build
from tests.books.desk import GROUNDS, taken
from tests.support import NOW, fact, norwich_cited, opening, run_ms4, windsor_cited

pytestmark = pytest.mark.slow

W, N = windsor_cited(), norwich_cited()
PAID = fact("FinePaid", "2026-03-12", amount="100")
WAIVED = fact("FineWaived", "2026-03-13", amount="100", reason="Hardship", approved_by="manager")
ABATED = fact("AbatementCompleted", "2026-04-01T10:00")
LIENED = [*N, ABATED, fact("CostsBilled", "2026-04-02", number="B", amount="900", method="hand")]
HELD = fact("HearingHeld", "2026-04-01", "X-2", officer="Town Engineer", appeared=True)
# The test, facts that fail it, and the entries at fault.
FAULTY = [
    ("citation_numbers", [*W, W[3] | {"number": "C-3", "at": "2026-03-11"}], (7, 8)),
    ("citation_numbers", [*W, *(cited | {"case": "X-2"} for cited in W)], (10, 11)),
    ("receipt_numbers", [*W, PAID | {"receipt": "0099"}, PAID | {"receipt": "0101"}], (8, 9)),
    ("receipt_numbers", [*W, PAID | {"receipt": "cash"}, PAID | {"receipt": "CASH"}], (8, 9)),
    ("approvals", [*W, WAIVED | {"approved_by": "Clerk"}], (8,)),
    ("approvals", [*W, WAIVED | {"approved_by": "n/a"}], (8,)),
    ("approvals", [*W, WAIVED | {"by": "manager"}], (8,)),
    ("separate_duties", [*W, PAID | {"by": "manager"}, WAIVED], (9, 8)),
    ("hearing_officers", [*W[:3], W[3] | {"by": "town engineer"}, opening("2026-03-20", case="X-2"), HELD], (9, 7)),
    ("town_deadlines", W[:2], (5,)),
    ("findings", [W[0], W[3]], (5,)),
    ("complaints", [opening("2026-11-16", type="ComplaintReceived")], (4,)),
    ("uncited_failures", W[:3], (6,)),
    ("unbilled_abatement", [*N, ABATED], (6,)),
    ("liens", [*LIENED, fact("LienRecorded", "2026-04-03", amount="900")], (8,)),
    ("liens", [*LIENED, fact("LienRecorded", "2026-06-01", amount="901")], (8,)),
    (
        "liens",
        [*LIENED, fact("LienRecorded", "2026-06-01", amount="900"), fact("FinePaid", "2026-07-01", amount="1000")],
        (8,),
    ),
    ("credits", [*N, PAID | {"amount": "101"}], (6,)),
    ("expiring_debts", [opening("2026-01-02"), fact("CitationIssued", "2026-01-15", number="C", method="hand")], (5,)),
    ("closed_owing", [*N, fact("CaseClosed", "2026-05-01")], (6,)),
]


def named(ledger, name, **options):
    [test] = [each for each in ledger.audit(**options).tests if each.name == name]
    return test


@pytest.mark.parametrize(("name", "facts", "entries"), FAULTY, ids=[each[0] for each in FAULTY])
def test_a_fault_is_found_with_its_entries(ledger, name, facts, entries):
    ledger.import_facts(facts)
    test = named(ledger, name)
    assert test.result == "failed" and test.examined > 0 and [each.entries for each in test.faults] == [entries]


def test_nothing_to_examine_is_no_pass(ledger):
    audit = ledger.audit()
    assert audit.passed and [each.name for each in audit.tests if each.result != "untested"] == ["clock"]


def test_a_voided_number_is_no_gap_and_no_repeat(ledger):
    ledger.import_facts([*W, *(PAID | {"receipt": f"R-{number}"} for number in (1, 2, 3))])
    ledger.correct(8, {"amount": "5"}, reason="Mistyped", approved_by="manager")
    ledger.record(
        {"type": "EntryVoided", "at": "2026-04-01", "entry": 9, "reason": "Spoiled", "approved_by": "manager"}
    )
    assert named(ledger, "receipt_numbers").result == "passed"


def test_imported_history_is_told_apart_from_what_is_slipped_in_later(ledger):
    ledger.import_facts([*W[:2], fact("AppealFiled", "2026-03-20")])
    assert "3 entries of imported history" in named(ledger, "late_entries").note
    ledger.record(fact("NoteAdded", "2026-10-31", note="A call"))
    ledger.record(fact("NoteAdded", "2026-11-01", note="Thirty days ago"))
    ledger.import_facts([W[2]])
    first, second = named(ledger, "late_entries").faults
    assert (first.entries, second.entries) == ((9,), (7,))
    assert "cures a missed deadline (reinspection) and follows an appeal" in first.message


def test_an_override_is_a_fault(ledger):
    ledger.record(W[0])
    ledger.record(W[3], anyway="It was served")
    assert [each.entries for each in named(ledger, "overrides").faults] == [(5,)]
    assert (
        named(ledger, "overrides", known_at=4).result
        == named(ledger, "overrides", as_of="2026-03-09").result
        == "passed"
    )
    assert named(ledger, "overrides", town="norwich").result == "untested"


def test_a_receipt_that_was_recorded_anyway_is_a_fault_too(ledger):
    ledger.record(taken("R-1", applied=None, reference="555"))
    [entry] = ledger.record(taken("R-2", applied=None, reference="555"), anyway="Two checks came").entries
    assert [fault.entries for fault in named(ledger, "overrides").faults] == [(entry,)]
    assert not named(ledger, "overrides", as_of="2026-03-09").faults
    assert not named(ledger, "overrides", town="windsor").faults


def test_one_partys_credit_hides_no_debt_and_anothers_debt_hides_no_credit(ledger):
    owner = fact("PartyAdded", "2026-03-03", party="2", name="Sample Owner", role="owner")
    bill = fact("CostsBilled", "2026-03-04", party="2", number="B-1", amount="50", method="hand")
    overpaid = fact("FinePaid", "2026-03-12", party="2", amount="150")
    ledger.import_facts([*N, owner, bill, overpaid, fact("CaseClosed", "2026-05-01")])
    assert ledger.statement("X-1").money.balance == 0
    messages = {test.name: [fault.message for fault in test.faults] for test in ledger.audit(as_of="2027-03-01").tests}
    assert messages["credits"] == ["A credit of $100.00 has not been refunded."]
    assert messages["closed_owing"] == ["The case is closed, and $100.00 is owed."]


def test_a_debt_near_its_time_limit_is_quoted_for_the_party_that_owes_it(ledger):
    owner = fact("PartyAdded", "2026-01-03", party="2", name="Sample Owner", role="owner")
    bill = fact("CostsBilled", "2026-01-20", party="2", number="B-1", amount="5000", method="hand")
    cited = fact("CitationIssued", "2026-01-15", number="C", method="hand")
    ledger.import_facts([opening("2026-01-02"), owner, cited, fact("ReinspectionPassed", "2026-01-15T23:00"), bill])
    [fault] = named(ledger, "expiring_debts").faults
    assert fault.message.startswith(f"${ledger.statement('X-1').parties[0].unpaid:,} is owed.")


def test_one_towns_audit_leaves_out_the_other_towns_purges(ledger):
    ledger.import_facts(W)
    [entry] = ledger.attach("X-1", [Attachment("outfall.txt", b"Suds at the outfall")]).entries
    ledger.purge(entry, **GROUNDS)
    assert [named(ledger, "purges", town=town).result for town in ("windsor", "norwich")] == ["failed", "untested"]


def test_the_demo_without_its_planted_cases_is_clean(tmp_path):
    audit = build(str(tmp_path / "clean.ms4"), NOW, planted=False).audit(as_of=NOW)
    assert [each.name for each in audit.tests if each.result != "passed"] == [
        "offence_numbers",
        "purges",
        "backdated_log",
        "submissions",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("day", ["2026-12-13", "2027-06-22", "2031-03-10"])
def test_the_demo_is_as_good_on_any_later_day(tmp_path, day):
    now = datetime.fromisoformat(f"{day}T15:00Z")
    ledger = Ledger(build(str(tmp_path / "clean.ms4"), now, planted=False).label, clock=lambda: now)
    assert not [fault for test in ledger.audit().tests for fault in test.faults]
    assert not [finding for row in ledger.report("cases").rows for finding in ledger.statement(row[0]).findings]
    [hearing] = ledger.today().lists["hearings"] or ledger.today(as_of=now + timedelta(days=5)).lists["hearings"]
    assert hearing.when.weekday() < 5 and ledger.today().approvals == 1
    assert [row["reconciled"] for row in ledger.report("reconciliations").to_dicts()] == [True]


def test_the_demos_planted_faults_are_found_in_every_format(tmp_path):
    path = tmp_path / "demo.ms4"
    audit = build(str(path), datetime.now(UTC)).audit()
    expected = {each.name for each in checks()} - {"projections", "offence_numbers", "purges", "clock", "backdated_log"}
    expected -= {"payers", "like_cases", "controls", "submissions"}
    assert {each.name for each in audit.tests if each.result == "failed"} == expected
    table, rows = (run_ms4("audit", "--ledger", path, "--format", format) for format in ("table", "csv"))
    assert (table.code, rows.code) == (1, 1) and "could not be tested" in table.out
    assert {row["test"] for row in csv.DictReader(rows.out.splitlines()) if row["result"] == "failed"} == expected


def test_an_auditor_with_an_export_and_an_old_checkpoint_finds_a_back_dated_waiver(ledger, clock, tmp_path):
    ledger.import_facts(W)
    signed = ledger.checkpoint()
    clock.advance(days=200)
    ledger.record(WAIVED)
    ledger.export(tmp_path / "log.jsonl")
    with Ledger(tmp_path / "log.jsonl", clock=clock) as export:
        size = export.verify(checkpoint=signed.note, key=signed.verifier_key).checkpoint_size
        changes = [(each.what, each.before, each.after, each.entries) for each in export.diff(size)]
        assert ("adjustments", "0.00", "-100.00", (8,)) in changes
        assert "lowers the balance by $100.00" in named(export, "late_entries").faults[0].message


def test_a_later_void_is_audited_with_the_period_that_it_changes(ledger):
    ledger.import_facts([*W, PAID])
    ledger.record({"type": "EntryVoided", "at": "2026-12-01", "entry": 8, "reason": "None", "approved_by": "n/a"})
    for name in ("approvals", "late_entries"):
        assert [each.entries for each in named(ledger, name, as_of="2026-06-30").faults] == [(9,)]
