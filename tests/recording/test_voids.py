import pytest

from ms4_es import Attachment, Refused
from tests.support import fact, opening, windsor_cited

W = windsor_cited()
APPROVAL = {"reason": "Mistyped", "approved_by": "supervisor"}


def void(entry, **fields):
    return {"type": "EntryVoided", "at": "2026-11-01", "entry": entry, **APPROVAL, **fields}


def balance(ledger, **options):
    return str(ledger.statement("X-1", as_of="2026-03-14", **options).money.balance)


def test_a_correction_is_one_transaction_and_leaves_the_past_as_it_was_known(ledger):
    ledger.import_facts(W)
    result = ledger.correct(5, {"at": "2026-03-05T10:00"}, **APPROVAL)
    assert result.entries == (8, 9) and [each["transaction"] for each in ledger.entries(after=7)] == [[8, 9]] * 2
    assert (balance(ledger), balance(ledger, known_at=8)) == ("1750.00", "1500.00")
    timeline = {each.entry: each for each in ledger.statement("X-1").timeline}
    assert (timeline[5].voided_by, timeline[8].replaces) == (9, 5)


def test_a_correction_with_an_id_can_be_retried(ledger, clock):
    ledger.import_facts(W)
    ledger.correct(5, {"note": "At the door", "id": "fix"}, **APPROVAL)
    clock.advance(minutes=5)
    assert ledger.correct(5, {"note": "At the door", "id": "fix"}, **APPROVAL).duplicates == 2


def test_correcting_the_first_fact_keeps_its_violation_and_may_mend_the_address(ledger):
    ledger.import_facts(W)
    ledger.correct(4, {"premises": "2 Example Road"}, **APPROVAL)
    assert (ledger.statement("X-1").premises, balance(ledger)) == ("2 Example Road", "1500.00")
    with pytest.raises(Refused, match="put it in the books of windsor"):
        ledger.correct(8, {"town": "norwich"}, **APPROVAL)


def test_a_void_that_would_orphan_facts_is_refused_unless_the_transaction_fixes_them(ledger):
    ledger.import_facts([*W, fact("FinePaid", "2026-03-12", amount="100", number="C-1")])
    for entry in (4, 7):
        with pytest.raises(Refused, match="would leave entry"):
            ledger.record(void(entry))
    ledger.import_facts([void(7), W[3] | {"at": "2026-03-10T15:00"}])
    assert balance(ledger) == "1400.00"


def test_a_case_keeps_its_town_and_premises_and_never_reuses_a_number(ledger):
    ledger.record(W[0])
    ledger.record(void(4))
    with pytest.raises(Refused, match="never reused"):
        ledger.record(fact("DischargeObserved", "2026-03-06", violation="1"))
    ledger.record(fact("DischargeObserved", "2026-03-06"))
    statement = ledger.statement("X-1")
    assert (statement.town, statement.premises, [each.id for each in statement.violations]) == (
        "windsor",
        "1 Example Road",
        ["2"],
    )


def test_a_voided_id_stays_taken(ledger):
    ledger.import_facts([W[0], W[1] | {"id": "n"}, void("n")])
    assert ledger.record(W[1] | {"id": "n"}).duplicates == 1
    assert ledger.statement("X-1").status == "observed"


def test_a_discharge_voided_in_its_own_file_is_in_no_list(ledger):
    ledger.import_facts([*W, fact("DischargeObserved", "2026-03-05T10:00", id="extra"), void("extra")])
    assert balance(ledger) == "1500.00"


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (void(8), "can't be voided"),
        (void(7), "already voided"),
        (void(2), "adopt the right rules"),
        (void(99), "no entry"),
        (void(5, case="X-2"), "belongs to case X-1"),
    ],
)
def test_what_cannot_be_voided(ledger, second, cause):
    ledger.import_facts(W)
    ledger.record(void(7))
    with pytest.raises(Refused, match=cause):
        ledger.record(second)


def test_an_id_that_looks_like_an_entry_number_must_be_told_apart(ledger):
    ledger.import_facts([W[0], W[1] | {"id": "6"}, W[2]])
    with pytest.raises(Refused, match="id:6 or #6"):
        ledger.record(void("6"))
    ledger.record(void("#6"))
    assert [each.entry for each in ledger.statement("X-1").timeline if each.voided] == [6]


def test_a_vacated_decision_stays_vacated_when_it_is_corrected(ledger):
    decision = fact("DecisionEntered", "2026-03-11", outcome="not_liable", id="d")
    ledger.import_facts([*W, decision, fact("DecisionVacated", "2026-03-12", entry="d", reason="No notice")])
    ledger.correct("d", {"by": "officer"}, **APPROVAL)
    assert balance(ledger) == "1500.00"


def test_correcting_a_complaint_keeps_its_complainant_confidential(ledger):
    ledger.record(opening("2026-03-04", type="ComplaintReceived", complainant="A neighbour", id="c"))
    ledger.correct("c", {"at": "2026-03-03", "id": "c2"}, **APPROVAL)
    assert (
        ledger.record(opening("2026-03-03", type="ComplaintReceived", complainant="A neighbour", id="c2")).duplicates
        == 1
    )
    assert "neighbour" not in str([*ledger.entries()])


def test_a_correction_can_remove_a_detail_of_the_case(ledger):
    ledger.import_facts([W[0] | {"respondent_kind": "state", "respondent_address": "9 Wrong Road"}, *W[1:]])
    ledger.correct(4, {"respondent_kind": None, "respondent_address": ""}, **APPROVAL)
    assert (ledger.statement("X-1").respondent_address, balance(ledger)) == (None, "1500.00")


def test_a_filled_in_list_follows_a_corrected_time_unless_it_was_served(ledger):
    ledger.import_facts([*W, fact("ReinspectionPassed", "2026-03-11T12:00"), fact("DischargeObserved", "2026-03-12")])
    ledger.correct(8, {"at": "2026-03-20T12:00"}, **APPROVAL)
    ledger.correct(7, {"at": "2026-03-13T12:00"}, **APPROVAL)
    assert [(each.status, each.citations) for each in ledger.statement("X-1").violations] == [
        ("corrected", ("C-1",)),
        ("corrected", ()),
    ]


@pytest.mark.parametrize(("changes", "cause"), [({}, "nothing is changed"), ({"nte": None}, "did you mean note")])
def test_a_correction_that_changes_nothing_is_refused(ledger, changes, cause):
    ledger.import_facts(W)
    with pytest.raises(Refused, match=cause):
        ledger.correct(5, changes, **APPROVAL)


def test_the_timeline_report_shows_a_file_on_the_entry_as_last_corrected(ledger):
    ledger.import_facts(windsor_cited())
    ledger.attach("X-1", [Attachment("photo.txt", b"made up")], at="2026-03-10T09:00", entry=6)
    entry = 6
    for at in ("2026-03-10T09:10", "2026-03-10T09:20"):
        entry = ledger.correct(entry, {"at": at}, reason="Typo", approved_by="director").entries[0]
    [row] = [each for each in ledger.report("timeline").to_dicts() if each["what"] == "EvidenceAttached"]
    assert (row["at"][:16], row["detail"]) == ("2026-03-10T09:20", f"Evidence attached: photo.txt; entry {entry}")
