import pytest

from ms4_es import Unlawful
from tests.support import fact, norwich_cited, windsor_cited

W = windsor_cited()
EARLY = W[3] | {"at": "2026-03-09T10:30"}


def test_an_unlawful_act_is_stopped_with_its_section_and_when_it_would_be_lawful(ledger):
    ledger.import_facts(W[:2])
    with pytest.raises(
        Unlawful, match=r"lawful from Monday, March 9, 2026 at 11:00 AM EDT. \(Windsor Code § 3-176\(b\)\(1\)"
    ):
        ledger.record(EARLY)
    assert [each.code for each in ledger.preview(EARLY).stops] == [
        "citation_premature",
        "citation_without_reinspection",
    ]
    assert ledger.head() == 5


def test_anyway_stores_its_reason_only_where_a_guard_stopped(ledger):
    ledger.record(W[0], anyway="Needless")
    ledger.record(EARLY, anyway="It was served")
    assert [each.get("override") for each in ledger.entries(after=3)] == [None, "It was served"]


def test_an_import_records_an_unlawful_act_and_reports_it(ledger):
    assert {each.finding.code for each in ledger.import_facts([*W[:2], EARLY]).findings} >= {"citation_premature"}
    assert ledger.record(fact("FinePaid", "2026-03-12", amount="5")).findings == ()  # an old fault stops nothing new


def test_a_back_dated_fact_is_checked_against_what_follows(ledger):
    ledger.import_facts(W)
    with pytest.raises(Unlawful, match="citation_premature"):
        ledger.record(fact("NoticeServed", "2026-03-10T08:00", method="hand"))


@pytest.mark.parametrize(
    ("before", "last", "code"),
    [
        (norwich_cited()[:1], norwich_cited()[1], "no_prior_warning"),
        (norwich_cited(), fact("AppealFiled", "2026-06-01"), "appeal_late"),
        (W[:1], fact("NoticeServed", "2026-03-06", method="hand"), "time_missing"),
        (
            [*W[:3], W[3] | {"method": "certified_mail"}],
            fact("DeliveryFailed", "2026-03-20", number="C-1"),
            "citation_unserved",
        ),
        (
            [*W, fact("ComplianceReported", "2026-03-11")],
            fact("ReinspectionFailed", "2026-04-01"),
            "accrued_during_late_check",
        ),
        (
            W,
            {"type": "EntryVoided", "at": "2026-04-01", "entry": 5, "reason": "x", "approved_by": "y"},
            "citation_without_notice",
        ),
    ],
)
def test_advice_lateness_and_news_of_an_earlier_fault_stop_nothing(ledger, before, last, code):
    ledger.import_facts(before)
    assert code in [each.finding.code for each in ledger.record(last).findings]


def test_a_case_is_not_closed_in_silence(ledger):
    ledger.import_facts([*norwich_cited(), fact("ReinspectionPassed", "2026-03-10")])
    with pytest.raises(Unlawful, match=r"\$100.00 owed"):
        ledger.record(fact("CaseClosed", "2026-04-01"))
    ledger.record(fact("FinePaid", "2026-03-11", amount="100"))
    assert ledger.statement("X-1").next_steps == ("CaseClosed",)
    assert ledger.record(fact("CaseClosed", "2026-04-01")).findings == ()
