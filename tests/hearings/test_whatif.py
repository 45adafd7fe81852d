import json
from decimal import Decimal

import pytest

from ms4_es import Refused
from tests.hearings.contested import (
    CITATION,
    FOUR,
    FROM_RECEIPT,
    NEVER_INSPECTED,
    NOTICE,
    OFFICER,
    SERVED_LATER,
    STOPPED_SOONER,
    appealed,
    heard,
)
from tests.support import fact


@pytest.fixture(autouse=True)
def _heard(ledger):
    ledger.import_facts(heard())


def balances(answer):
    return {each.assuming: each.money and int(each.money.balance) for each in answer.versions}


def codes(findings):
    return {each.code for each in findings}


def test_every_combination_is_priced_and_nothing_is_stored(ledger):
    head, answer = ledger.head(), ledger.whatif("X-1", FOUR)
    priced = balances(answer)
    assert len(priced) == 16 and ledger.head() == head
    assert answer.versions[0].money == ledger.statement("X-1").money
    assert [priced[each["name"],] for each in FOUR] == [2000, 2750, 1500, 2250]
    assert priced["served later", "stopped sooner"] == 750
    assert "citation_premature" in codes(answer.versions[1].made_unlawful)
    assert codes(answer.versions[2].made_unlawful) == {"citation_without_reinspection"}


def test_each_contention_is_weighed_alone_and_with_the_others(ledger):
    idle = {"name": "idle", "entry": CITATION, "changes": {"note": "In pencil"}}
    later, inspected, _, receipt, note = ledger.whatif("X-1", [*FOUR, idle]).contentions
    assert (later.alone, later.least, later.most, later.most_with) == (-750, -250, -750, ())
    assert (receipt.alone, receipt.least) == (-500, 0)
    assert (inspected.matters, inspected.most, note.matters) == (True, 0, False)


def test_contentions_that_conflict_are_priced_apart(ledger):
    rival = {"name": "later still", "entry": NOTICE, "changes": {"at": "2026-10-13T08:00"}}
    answer = ledger.whatif("X-1", [SERVED_LATER, rival, {"name": "never", "entry": NOTICE, "without": True}])
    assert [each.assuming for each in answer.versions if each.money] == [
        *((), ("served later",), ("later still",), ("never",))
    ]
    assert "differ on the time" in answer.versions[4].impossible[0]
    assert "never happened" in answer.versions[5].impossible[0]


def test_a_fact_left_with_nothing_to_refer_to_is_named(ledger):
    unfiled = ledger.whatif("X-1", [{"name": "unfiled", "entry": 4, "without": True}]).versions[1]
    assert any("Notice served (entry 5) no longer fits" in each for each in unfiled.orphaned)


def test_a_contention_may_be_possible_only_with_another(ledger):
    sooner = {"name": "served sooner", "entry": NOTICE, "changes": {"at": "2026-10-07T10:00"}}
    with pytest.raises(Refused, match=r"served sooner.*the case opens on"):
        ledger.whatif("X-1", [sooner])
    answer = ledger.whatif("X-1", [sooner, {"name": "seen sooner", "entry": 4, "changes": {"at": "2026-10-06T09:00"}}])
    assert answer.contentions[0].alone is None and answer.contentions[0].most == 500


FAULTY = [
    ([FROM_RECEIPT | {"name": str(n)} for n in range(9)], "the limit is 8"),
    ([SERVED_LATER, SERVED_LATER], "has that name"),
    ([SERVED_LATER | {"entry": "other-notice"}], "belongs to case Y-2, not to X-1"),
    ([SERVED_LATER | {"entry": 2}], "belongs to no case"),
    ([SERVED_LATER | {"entry": 999}], "no entry has"),
    ([SERVED_LATER | {"without": True}], "one of"),
    ([NEVER_INSPECTED | {"without": False}], "one of"),
    ([SERVED_LATER | {"chnges": {}}], "no such key"),
    ([SERVED_LATER | {"changes": {"when": "2026-10-12"}}], "no such field"),
    ([SERVED_LATER | {"changes": {"at": "the 12th"}}], "the 12th"),
    ([SERVED_LATER | {"changes": {"at": None}}], "needs it"),
    ([SERVED_LATER | {"changes": "at"}], "give fields"),
    ([{"name": "a", "entry": 4, "changes": {"respondent_kind": "state"}}], "RespondentIdentified"),
    (
        [{"name": "a", "fact": {"type": "ReinspectionPassed", "at": "2026-10-15", "violations": "9"}}],
        "no violation",
    ),
    ([{"name": "a", "fact": {"type": "OfficeClosed", "at": "2026-10-15"}}], "no version can assume"),
    ([{"name": "a", "reading": "accrual_start"}], "NAME=VALUE"),
    ([{"name": "a", "reading": "accrual_start=never"}], "not a choice"),
    (["served later"], "one object"),
    (SERVED_LATER, "give a list"),
]


def test_what_is_no_contention_is_refused_plainly(ledger):
    ledger.import_facts(appealed("Y-2", "other-"))
    for contentions, said in FAULTY:
        with pytest.raises(Refused, match=said):
            ledger.whatif("X-1", contentions)


def test_both_clocks_pin_the_answer(ledger):
    first = ledger.whatif("X-1", FOUR)
    ledger.record(fact("FinePaid", "2026-11-01", amount="100"))
    assert ledger.whatif("X-1", FOUR, as_of=first.as_of, known_at=first.known_at) == first
    assert balances(ledger.whatif("X-1", FOUR))[()] == 2650


def test_a_corrected_entry_is_contested_under_either_name(ledger):
    ledger.correct("notice", {"at": "2026-10-08T10:00"}, reason="Misread", approved_by="treasurer")
    assert balances(ledger.whatif("X-1", [SERVED_LATER])) == {(): 3000, ("served later",): 2000}


def test_one_party_sees_only_its_own_money(ledger):
    second = {"party": "2", "method": "hand"}
    ledger.import_facts(
        [
            fact("PartyAdded", "2026-10-08T10:00", party="2", name="Sample Inc.", role="contractor"),
            fact("NoticeServed", "2026-10-09T10:00", **second),
            fact("CitationIssued", "2026-10-13T14:00", number="C-2", **second),
        ]
    )
    whole, other = (ledger.whatif("X-1", [SERVED_LATER], party=party) for party in (None, "2"))
    assert (whole.versions[1].money.balance, other.versions[1].money.balance) == (4750, 2750)
    assert whole.contentions[0].matters and not other.contentions[0].matters


DETAILS = {"name": "an order", "entry": CITATION, "changes": {"at": "2026-10-14T14:00", "costs": "8"}}


@pytest.mark.parametrize("version", [[each] for each in (*FOUR, DETAILS)] + [[*FOUR, DETAILS]])
def test_an_adopted_version_owes_what_it_was_priced_at_and_changes_no_earlier_day(ledger, version):
    priced, before = ledger.whatif("X-1", version).versions[-1], ledger.statement("X-1", as_of="2026-11-30")
    recorded = ledger.adopt_version("X-1", version, **OFFICER)
    assert len({tuple(each["transaction"]) for each in ledger.entries(after=recorded.entries[0] - 1)}) == 1
    after = ledger.statement("X-1")
    assert (after.money.fines, after.money.balance) == (2750, priced.money.balance)
    assert codes(after.findings) == codes(priced.findings)
    assert ledger.statement("X-1", as_of="2026-11-30").lines == before.lines
    assert ledger.report("balances").to_dicts()[0]["balance"] == str(priced.money.balance)
    ledger.record(fact("DecisionEntered", "2026-12-01T12:00", outcome="liable"))
    assert ledger.statement("X-1").money.balance == priced.money.balance


def test_findings_stand_beside_the_towns_entries_and_a_retry_adds_none(ledger, clock):
    first = ledger.adopt_version("X-1", FOUR, id="ruling", known_at=12, **OFFICER)
    clock.advance(minutes=5)
    again = ledger.adopt_version("X-1", FOUR, id="ruling", known_at=12, **OFFICER)
    assert (first.recorded, again.recorded, again.entries) == (4, 0, first.entries)
    timeline = {each.entry: each for each in ledger.statement("X-1").timeline}
    assert timeline[NOTICE].found_by == first.entries[:1] and f"{timeline[NOTICE].at:%d}" == "09"
    assert [timeline[each].type for each in first.entries[2:]] == ["OmissionFound", "ReadingTaken"]
    assert "Oct 17, 2026" in timeline[first.entries[2]].summary


def test_what_is_already_found_can_be_contested_again(ledger):
    ledger.adopt_version("X-1", [SERVED_LATER, FROM_RECEIPT], **OFFICER)
    back = SERVED_LATER | {"changes": {"at": "2026-10-09T10:00"}}
    version = [back, {"name": "from the cure", "reading": "accrual_start=cure_end"}]
    assert [*balances(ledger.whatif("X-1", version)).values()] == [2000, 2250, 2000, 2750]
    ledger.adopt_version("X-1", version, **OFFICER)
    assert ledger.statement("X-1").money.balance == 2750


def test_a_version_is_adopted_whole_or_not_at_all(ledger):
    head = ledger.head()
    paid = {"name": "paid", "fact": {"type": "FinePaid", "at": "2026-11-01", "amount": "100"}}
    assert ledger.whatif("X-1", [paid]).versions[1].difference == Decimal("-100.00")
    for version, said in (
        ([SERVED_LATER, paid], "no finding supplies"),
        ([SERVED_LATER, {"name": "never", "entry": NOTICE, "without": True}], "can't both be true"),
        ([SERVED_LATER, STOPPED_SOONER | {"fact": {"type": "ReinspectionPassed", "at": "2027-01-01"}}], "is after"),
        ([], "there are none"),
    ):
        with pytest.raises(Refused, match=said):
            ledger.adopt_version("X-1", version, **OFFICER)
    assert ledger.head() == head


def test_a_version_weighed_before_the_facts_changed_is_not_adopted(ledger):
    weighed = ledger.whatif("X-1", FOUR).known_at
    ledger.record(fact("ComplianceReported", "2026-10-16"))
    with pytest.raises(Refused, match="weigh it again"):
        ledger.adopt_version("X-1", FOUR, known_at=weighed, **OFFICER)


TOML = """
[[contention]]
name = "served later"
entry = "notice"
changes = { at = 2026-10-12T10:00:00 }

[[contention]]
name = "never inspected"
entry = 6
without = true
"""


def test_the_command_reads_json_and_toml_alike(ms4, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(FOUR[:2]), encoding="utf-16")
    (tmp_path / "a.toml").write_text(TOML, encoding="utf-8")
    rows, same = (ms4("whatif", "X-1", name, "--as-of", "2026-12-01", "--json").json for name in ("a.json", "a.toml"))
    assert rows == same and rows[3]["assuming"] == ["served later", "never inspected"]
    assert rows[1]["money"]["balance"] == "2000.00" and rows[1]["findings"][0]["code"] == "citation_premature"
    assert "It takes $750.00 off, whatever else is found." in ms4("whatif", "X-1", "a.toml").out
    (tmp_path / "b.json").write_text("[" * 9999, encoding="utf-8")
    assert "nested too deeply" in ms4("whatif", "X-1", "b.json").err


def test_a_citation_may_be_found_to_have_come_after_its_waiver(ledger):
    waiver = fact("FineWaived", "2026-10-14", amount="100", number="C-1", reason="Hardship", approved_by="treasurer")
    ledger.import_facts([waiver, fact("FinePaid", "2026-10-15", amount="50")])
    version = [{"name": "cited later", "entry": CITATION, "changes": {"at": "2026-10-16T14:00"}}]
    priced = ledger.whatif("X-1", version).versions[1].money.balance
    ledger.adopt_version("X-1", version, **OFFICER)
    assert ledger.statement("X-1").money.balance == priced == 2600
    ledger.replay()


def test_a_public_copy_withholds_words_inside_a_finding(ledger):
    reported = {"type": "ComplianceReported", "at": "2026-10-17", "action": "Pat Nosy saw it capped"}
    details = {"name": "seen", "entry": 4, "changes": {"description": "As Pat Nosy said"}}
    ledger.adopt_version("X-1", [{"name": "told", "fact": reported}, details, FROM_RECEIPT], **OFFICER)
    for phrase in ("Pat Nosy", "action", "accrual"):
        ledger.withhold("X-1", "A neighbour", phrase=phrase)
    copy = ledger.packet("X-1", format="html", public=True).decode()
    assert "saw it capped" in copy and "Nosy" not in copy


def test_a_finding_is_undone_by_its_void_and_follows_a_correction(ledger):
    first, second = ledger.adopt_version(
        "X-1", [STOPPED_SOONER, DETAILS | {"changes": {"costs": "8"}}], **OFFICER
    ).entries
    ledger.correct(CITATION, {"at": "2026-10-13T15:00"}, reason="Misread", approved_by="treasurer")
    assert ledger.statement("X-1").money.balance == 1508
    for entry, balance in ((first, 2758), (second, 2750)):
        ledger.record(
            fact("EntryVoided", "2026-12-01T12:00", entry=entry, reason="Wrong case", approved_by="treasurer")
        )
        assert ledger.statement("X-1").money.balance == balance


def test_a_contention_that_makes_an_appeal_late_matters_though_no_amount_changes(ledger):
    (weight,) = ledger.whatif(
        "X-1", [{"name": "filed later", "entry": 10, "changes": {"at": "2026-11-18"}}]
    ).contentions
    assert (weight.matters, weight.most, weight.deadlines) == (True, 0, ("Ask for a hearing (the demand notice)",))
