import re
from hashlib import sha256

import pytest

from ms4_es import Refused
from ms4_es.recording.corrections import Attachment
from tests.documents.samples import seen, text_of
from tests.hearings import contested
from tests.support import fact, norwich_cited, windsor_cited

HELD = fact("HearingHeld", "2026-04-22T10:00", officer="A. Example", appeared=True)


@pytest.fixture
def heard(ledger):
    """Two violations are cited for $250 each. The first ends after 8 periods; the second runs on."""
    second = fact("ViolationFound", "2026-03-05T09:30", provision="3-169(b)", description="Floor drain")
    passed = fact("ReinspectionPassed", "2026-03-18T09:00", violations="1")
    ledger.import_facts([seen(), second, *windsor_cited()[1:], passed, fact("AppealFiled", "2026-03-19"), HELD])
    return ledger


def decided(ledger, at="2026-04-24", **fields):
    return ledger.record(fact("DecisionEntered", at, **fields), anyway="A test").entries[0]


def written(ledger, **fields):
    return text_of(ledger.notice("decision", "X-1", fields).pdf)


def test_it_has_each_part_in_order(heard):
    heard.attach("X-1", [Attachment("lab.txt", b"Made up", "Lab result")], at="2026-04-01")
    heard.record(fact("FinePaid", "2026-04-02", amount="100"))
    decided(heard, outcome="liable", amount="1500", daily_amount="10", note="The work began promptly")
    parts = (
        *("Example LLC", r"liable for violations 1 and 2. \$1,500.00 is assessed", "Proceedings", "demanded a hearing"),
        *("Appearances", "A. Example.*appeared", "Exhibits", "Lab result", "Findings of fact", "Floor drain"),
        *("Conclusions", r"3-169\(b\)", "The work began promptly", "The sum", r"8 days . \$250.00 \$2,000.00"),
        *(
            r"Reduced by this decision -\$12,250.00",
            "Order",
            r"the \$1,400.00 of it that is unpaid by Friday, April 24",
        ),
        *(
            r"Violation 2 is uncorrected. It adds \$10.00",
            "Right of appeal",
            "within 30 days",
            "A. Example, Hearing officer",
        ),
    )
    assert re.search(".*".join(parts), written(heard))


def test_appearances_and_the_last_ruling_on_each_exhibit_are_in_the_decision_and_the_record(heard):
    lab, video = heard.attach("X-1", [Attachment(f"{each}.txt", b"Made up") for each in ("lab", "video")]).entries
    ruled = {"type": "ExhibitRuled", "case": "X-1", "at": "2026-04-22T11:00", "officer": "A. Example"}
    heard.record(fact("AppearanceEntered", "2026-04-22T10:00", name="B. Sample", side="respondent", capacity="counsel"))
    heard.record(ruled | {"entry": video, "ruling": "admitted"})
    heard.record(ruled | {"entry": lab, "ruling": "admitted", "offered_by": "town"})
    heard.record(ruled | {"entry": video, "ruling": "excluded", "reason": "Of another site"})
    decided(heard, outcome="not_liable")
    rulings = r"lab.txt.*Admitted, offered by the town.*2 video.txt[^A]*Excluded: Of another site"
    assert re.search(f"B. Sample, counsel, for the respondent.*{rulings}", written(heard))
    assert re.search(r"Exhibit 2. video.txt Excluded", text_of(heard.packet("X-1", record=True), page=1))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        # 2 citations and 8 periods, with the 45 periods of violation 2 that had ended when April 24 began
        ({"outcome": "liable"}, r"\$13,750.00 is assessed.*shall pay \$13,750.00 by"),
        ({"outcome": "liable", "dismissed": "2"}, r"violation 1. \$2,250.00 is assessed.*Violation 2 is dismissed"),
        ({"outcome": "default", "amount": "900"}, r"liable by default.*\$900.00 is assessed"),
        ({"outcome": "not_liable"}, "not liable.*Violations 1 and 2 are dismissed.*This decision enters none"),
    ],
)
def test_the_sum_is_the_one_that_the_ledger_fixes(heard, fields, words):
    drafted = written(heard, at="2026-04-24", **fields)
    decided(heard, **fields)
    assert re.search(words, drafted) and written(heard) == drafted


def test_it_reads_the_same_after_later_facts_and_an_earlier_one_can_be_named(heard):
    first = decided(heard, outcome="liable", amount="1500")
    pdf = heard.notice("decision", "X-1").pdf
    heard.record(fact("FinePaid", "2026-05-01", amount="100"))
    heard.record(fact("DecisionVacated", "2026-05-02", entry=first, reason="No quorum"))
    with pytest.raises(Refused, match="no decision of a hearing officer stands"):
        written(heard)
    decided(heard, "2026-06-01", outcome="liable", amount="700")
    decided(heard, "2026-07-01", outcome="not_liable", kind="court")
    assert re.search(r"\$700.00 is assessed.*was vacated", written(heard))
    assert heard.notice("decision", "X-1", {"entry": first}).pdf == pdf


def test_exhibits_are_numbered_within_their_case_and_a_void_moves_no_number(heard):
    files = [Attachment(f"{name}.txt", name.encode()) for name in ("first", "stray", "third")]
    _, stray, _ = heard.attach("X-1", files, at="2026-04-01").entries
    heard.record({"type": "EntryVoided", "entry": stray, "reason": "Another case's", "approved_by": "supervisor"})
    heard.attach("X-1", [Attachment("earlier.txt", b"Dated before the rest")], at="2026-03-06")
    decided(heard, outcome="liable")
    assert re.findall(r"(\d+) (\w+)\.txt", written(heard)) == [("1", "first"), ("3", "third"), ("4", "earlier")]
    assert [exhibit.number for exhibit in heard.review("X-1").exhibits] == [1, 3, 4]


def test_what_is_no_officers_decision_is_refused(heard):
    for fields, fault in (
        ({"amount": "5"}, "amount: it is part of a decision"),
        ({"entry": 4}, "entry 4 is no decision"),
        ({"outcome": "liable", "kind": "court"}, "a court writes its own"),
    ):
        with pytest.raises(Refused, match=fault):
            written(heard, **fields)


def test_a_decision_on_costs_names_the_owner_and_invents_no_appeal(ledger):
    ledger.import_facts(
        [
            *norwich_cited(),
            fact("OwnerIdentified", "2026-03-03", owner="Example Holdings"),
            fact("AbatementCompleted", "2026-03-25"),
            fact("CostsBilled", "2026-04-01", number="B-1", amount="1800", method="hand"),
            fact("AppealFiled", "2026-04-05", kind="abatement_cost"),
            fact("DecisionEntered", "2026-05-01", kind="abatement_cost", outcome="liable", amount="1200"),
        ]
    )
    words = (
        r"Example Holdings.*\$1,200.00 is assessed.*No hearing is on.*pay \$1,200.00 by \w+, June 1.*no further appeal"
    )
    assert re.search(words, written(ledger))


def test_serving_a_new_decision_records_it_with_its_pdf_once(heard, ms4, tmp_path):
    command = ("notice", "decision", "X-1", "--outcome", "liable", "--amount", "50", "--out", "d.pdf", "--serve")
    assert [ms4(*command, "--id", "once", "--json").json["recorded"] for _ in range(2)] == [2, 0]
    decision, attached = heard.entries(after=11)
    assert (decision["type"], decision["fact"]["amount"]) == ("DecisionEntered", "50.00")
    assert attached["fact"]["sha256"] == sha256((tmp_path / "d.pdf").read_bytes()).hexdigest()
    assert heard.notice("decision", "X-1").pdf == (tmp_path / "d.pdf").read_bytes()


def test_no_later_entry_void_or_closure_changes_a_byte(heard, clock):
    lab = heard.attach("X-1", [Attachment("lab.txt", b"Made up")], at="2026-04-01").entries[0]
    decided(heard, outcome="liable")
    pdf, grounds = heard.notice("decision", "X-1").pdf, {"reason": "A slip", "approved_by": "supervisor"}
    for change in (
        lambda: heard.record(fact("ReinspectionFailed", "2026-04-01T09:00", violations="2"), anyway="A test"),
        lambda: heard.attach("X-1", [Attachment("late.txt", b"Made up later")], at="2026-04-02"),
        lambda: heard.record(fact("FinePaid", "2026-04-03", amount="100")),
        lambda: heard.record(fact("RespondentIdentified", "2026-04-03", respondent="Renamed LLC"), anyway="A test"),
        lambda: heard.record({"type": "EntryVoided", "entry": lab, **grounds}),
        lambda: heard.correct(9, {"at": "2026-03-30T09:00"}, anyway="A test", **grounds),
        lambda: heard.record({"type": "OfficeClosed", "town": "windsor", "at": "2026-03-09", "date": "2026-03-09"}),
    ):
        clock.advance(days=1)
        change()
        assert heard.notice("decision", "X-1").pdf == pdf
    assert "changed_after_decision" in [finding.code for finding in heard.statement("X-1").findings]
    record = text_of(heard.packet("X-1", record=True))
    assert (
        "$13,750.00 is assessed" in record
        and "late.txt"
        not in record.partition("So ordered")[0].partition("Appearances")[2].partition("Findings of fact")[0]
    )


def test_correcting_its_wording_changes_that_and_nothing_else(heard):
    first = decided(heard, outcome="liable", by="A. Exampel")
    before = written(heard)
    heard.correct(9, {"at": "2026-03-30T09:00"}, reason="A slip", approved_by="supervisor", anyway="A test")
    heard.correct(first, {"by": "A. Example"}, reason="Spelling", approved_by="supervisor", anyway="A test")
    assert written(heard) == before.replace("Exampel", "Example")


def test_the_sum_and_the_facts_are_as_found_in_the_decision_and_the_record(ledger):
    ledger.import_facts(contested.heard())
    ledger.adopt_version("X-1", [contested.STOPPED_SOONER], at="2026-12-01T11:00:07", **contested.OFFICER)
    decided(ledger, "2026-12-01T11:30:09", outcome="liable")
    text = written(ledger)
    assert re.search(r"On October 17, 2026, at 12:00 PM, the respondent corrected violation 1. The town has no", text)
    assert re.search(
        r"violation 1 \$250.00 Daily fines, violation 1: 5 days . \$250.00 \$1,250.00 Assessed \$1,500.00", text
    )
    assert not re.search(r"\(assumed\)|\d:\d\d:\d\d|10 (periods|days)", text)
    record = text_of(ledger.packet("X-1", record=True))
    assert re.search(r"Oct 17, 2026 12:00 PM EDT As found: Correction made.*Oct 22, 2026", record)
    assert "5 as found" in record and "10 charged" not in record
    assert "Decision: liable No change" in record and "moot" not in record.lower()


def test_the_standing_bar_names_a_sum_that_is_too_small_for_its_segment(heard):
    decided(heard, outcome="liable", amount="10", daily_amount="250")
    assert "Established $10.00</text>" in heard.packet("X-1", format="html").decode()


@pytest.mark.parametrize("fields", [{"amount": "0"}, {"dismissed": "1,2"}])
def test_nobody_is_liable_for_nothing(heard, fields):
    decided(heard, outcome="liable", **fields)
    assert "$0.00" not in (text := written(heard)) and "No fines are assessed" in text
