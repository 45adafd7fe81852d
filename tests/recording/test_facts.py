"""What is refused, what is resolved when recording, and how ids make a retry safe."""

import json

import pytest

from ms4_es import Attachment, NotFound, Refused
from tests.support import fact, norwich_cited, opening, windsor_cited

W = windsor_cited()
PAID = fact("FinePaid", "2026-03-12", amount="100")


def refusal(act, *arguments, **options):
    with pytest.raises(Refused) as refused:
        act(*arguments, **options)
    return [(each.where, each.field) for each in refused.value.problems], str(refused.value)


@pytest.mark.parametrize(
    ("impossible", "field"),
    [
        (PAID | {"case": "X-9"}, "case"),
        (PAID | {"number": "C-9"}, "number"),
        (PAID | {"at": "2026-12-01T12:00:01"}, "at"),
        (PAID | {"at": "2026-12-02"}, "at"),
        (PAID | {"at": "2026-03-01"}, "at"),
        *((PAID | {"amount": bad}, "amount") for bad in ("0", "-5", "1.005", "NaN", "1e3", True, [1], "1" * 12)),
        (PAID | {"recorded_at": "2020-01-01"}, "recorded_at"),
        (PAID | {"operator": "someone else"}, "operator"),
        (PAID | {"amout": "1"}, "amout"),
        (PAID | {"town": "norwich"}, "town"),
        (PAID | {"respondent": "Another LLC"}, "respondent"),
        (PAID | {"note": "x" * 40_000}, "note"),
        (PAID | {"note": "a\0b"}, "note"),
        (PAID | {"type": "FinePayed"}, "type"),
        (PAID | {"type": "RefundIssued"}, "amount"),
        (fact("ReinspectionPassed", "2026-03-12", violations=["2"]), "violations"),
        (W[3] | {"at": "2026-03-12"}, "number"),
        (fact("DeliveryConfirmed", "2026-03-09", number="C-1"), "number"),
        (fact("AppealWithdrawn", "2026-03-12"), "kind"),
        (fact("DecisionVacated", "2026-03-12", entry=7, reason="Wrong"), "entry"),
        (fact("DecisionEntered", "2026-03-12", outcome="not_liable", amount="5"), "amount"),
        (
            fact("AccrualExcused", "2026-03-12", since="2026-03-11", until="2026-03-10", reason="x", approved_by="y"),
            "until",
        ),
        (opening("2026-03-05", "hartford", case="X-2"), "town"),
        (fact("DischargeObserved", "2026-03-05", "X-2", town="windsor"), "premises"),
        (fact("DischargeObserved", "2026-03-05", "X-2", premises="1 Example Road"), "town"),
    ],
)
def test_an_impossible_fact_is_refused_even_anyway(ledger, impossible, field):
    ledger.import_facts(W)
    assert refusal(ledger.record, impossible, anyway="Insisted")[0] == [("", field)]
    assert refusal(ledger.import_facts, [impossible])[0] == [("fact 1", field)]
    assert ledger.head() == 7


def test_norwich_refuses_a_citation_with_no_amount(ledger):
    assert refusal(ledger.import_facts, [norwich_cited()[0], W[3]])[0] == [("fact 2", "amount")]


def test_every_fault_is_reported_at_once_and_nothing_is_stored(ledger):
    rows = [
        *W,
        PAID | {"amount": "x", "at": "soon"},
        fact("ReinspectionPassed", "2026-03-12", violations="7"),
        {"case": "X-1"},
        5,
    ]
    expected = [("fact 5", "at"), ("fact 5", "amount"), ("fact 6", "violations"), ("fact 7", "type"), ("fact 8", "")]
    assert refusal(ledger.import_facts, rows)[0] == expected and ledger.head() == 3


def test_a_broken_row_does_not_blame_the_rows_that_depend_on_it(ledger):
    assert refusal(ledger.import_facts, [W[0] | {"at": "soon"}, *W[1:]])[0] == [("fact 1", "at")]
    assert refusal(ledger.import_facts, [*W[:3], W[3] | {"method": "fax"}, PAID | {"number": "C-1"}])[0] == [
        ("fact 4", "method")
    ]


def test_a_back_dated_discharge_never_joins_a_citation_already_served(ledger):
    ledger.import_facts(W)
    ledger.record(fact("DischargeObserved", "2026-03-05T10:00", violation="new"), anyway="It was missed")
    statement = ledger.statement("X-1", as_of="2026-03-14")
    assert [(each.id, each.citations) for each in statement.violations] == [("1", ("C-1",)), ("2", ())]


def test_a_second_sighting_must_say_which_it_is(ledger):
    ledger.import_facts(W)
    again = fact("DischargeObserved", "2026-03-11T10:00")
    assert "Give the violation as 1" in refusal(ledger.record, again, anyway="It is no answer")[1]
    ledger.record(again | {"violation": "1"})
    ledger.record(fact("ReinspectionPassed", "2026-03-12T10:00"))
    assert "recurrence" in refusal(ledger.record, again | {"violation": "1", "at": "2026-03-13"})[1]
    ledger.record(again | {"at": "2026-03-13"})
    assert [each.id for each in ledger.statement("X-1").violations] == ["1", "2"]


def test_a_table_may_repeat_the_cases_details_on_every_row(ledger):
    details = {name: W[0][name] for name in ("town", "premises", "respondent")}
    ledger.import_facts([*(each | details for each in W), fact("ComplaintReceived", "2026-03-04")])
    assert ledger.statement("X-1", as_of="2026-03-04").premises == "1 Example Road"
    assert ledger.import_facts(W).duplicates == 4


def test_a_grown_file_adds_only_its_new_rows_and_identical_rows_both_count(ledger):
    ledger.import_facts([*W, PAID])
    result = ledger.import_facts([PAID | {"amount": "$100.00", "type": "fine paid", "at": "3/12/2026"}, PAID, *W])
    assert (result.recorded, result.duplicates, result.head) == (1, 5, 9)
    assert [(each.where, each.amount) for each in result.skipped] == [("fact 1", "100.00")]
    assert str(ledger.statement("X-1").money.paid) == "200.00"


def test_the_same_id_is_a_duplicate_or_is_refused_naming_the_field(ledger):
    ledger.import_facts(W[:1])
    notice = W[1] | {"id": "n"}
    assert (ledger.record(notice).recorded, ledger.record(notice).entries) == (1, (5,))
    assert ledger.record(notice | {"violations": ["1"], "kind": "correction"}).duplicates == 1
    assert refusal(ledger.record, notice | {"method": "abode"})[0] == [("", "method")]
    assert refusal(ledger.import_facts, [PAID | {"id": "p"}, PAID | {"id": "p", "amount": "7"}])[0] == [
        ("fact 2", "amount")
    ]


def test_a_dry_run_stores_nothing(ledger):
    result = ledger.import_facts([W[0], W[3]], dry_run=True)
    assert (result.recorded, result.head, ledger.head()) == (2, 3, 3)
    assert [each.finding.code for each in result.findings] == ["citation_without_notice"]


def test_a_complainant_is_in_no_entry_and_no_id(ledger):
    complaint = opening("2026-03-04", type="ComplaintReceived")
    ledger.import_facts([complaint | {"complainant": "First neighbour"}])
    result = ledger.import_facts(
        [complaint | {"complainant": name} for name in ("Second neighbour", "First neighbour")]
    )
    assert (result.recorded, result.duplicates) == (1, 1)
    first, second = ledger.entries(after=3)
    assert "neighbour" not in json.dumps([first, second, ledger.statement("X-1").to_dict()])
    assert first["id"][:-1] == second["id"][:-1] and first["fact"]["complainant"] != second["fact"]["complainant"]


def test_known_at_rounds_down_to_the_end_of_a_transaction(ledger, clock):
    ledger.import_facts(W[:2])
    clock.advance(hours=1)
    ledger.import_facts(W[2:])
    asked = (5, "6", 7, "2026-12-01T12:59:59", "2026-12-01T13:00", "2026-12-01")
    assert [ledger.statement("X-1", known_at=each).known_at for each in asked] == [5, 5, 7, 5, 7, 7]
    for unknown in (4, 8, "2026-11-30"):
        with pytest.raises(NotFound):
            ledger.statement("X-1", known_at=unknown)


def test_recording_times_never_decrease(ledger, clock):
    ledger.import_facts(W[:1])
    clock.advance(days=-3)
    ledger.import_facts(W[1:2])
    assert [each["recorded_at"] for each in ledger.entries(after=3)] == ["2026-12-01T17:00:00.000000Z"] * 2


def test_evidence_is_stored_with_its_fact_or_not_at_all(ledger):
    photo = Attachment("../photos/outfall.jpg", b"made-up bytes")
    refusal(ledger.record, W[0] | {"at": "2030-01-01"}, attachments=[photo])
    ledger.record(W[0], attachments=[photo])
    [stored] = [each["fact"] for each in ledger.entries(after=4)]
    assert (stored["filename"], stored["entry"], ledger.attachment(stored["sha256"])) == (
        "outfall.jpg",
        4,
        photo.content,
    )
    assert [ledger.attach("X-1", [photo], id="again").recorded for _ in range(2)] == [1, 0]


def test_details_added_to_a_recorded_row_are_not_lost_in_silence(ledger):
    ledger.import_facts(W)
    assert refusal(ledger.import_facts, [W[0] | {"parcel_id": "7"}, W[1] | {"respondent": "Other"}])[0] == [
        ("fact 1", "parcel_id"),
        ("fact 2", "respondent"),
    ]
