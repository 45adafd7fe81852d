"""A party may have several assessments: one for each citation, or one for each demand notice."""

import re

import pytest

from tests.documents.samples import ADDRESS, text_of
from tests.law.facts import CITED, appealed, bounced, cited, decided, paid, statuses, vacated, waived
from tests.support import fact, norwich_cited


def addressed(first, *rest):
    return [first | ADDRESS | {"description": "Gray water"}, *rest]


def mailed(at):
    return fact("AssessmentNoticeSent", at)


def in_court(filed, judged):
    return [fact("AssessmentFiled", filed), fact("JudgmentEntered", judged)]


def cited_again(day):
    seen = fact("DischargeObserved", f"{day}T09:00", violation="2", description="Paint")
    return [seen, cited(f"{day}T10:00", "C-2", amount="200", violations=["2"])]


def standing(seen):
    return {name: float(amount) for name, amount in seen.data["standing"].items() if float(amount)}


def printed(ledger, kind, **fields):
    return text_of(ledger.notice(kind, "X-1", fields).pdf)


# In Norwich, citation C-1 is for $100 and C-2 for $200.
TWO = addressed(*norwich_cited(), *cited_again("2026-03-04"))
HEARD = [*TWO, appealed("2026-03-06"), decided("2026-04-01T11:00", number="C-1")]
APART = [*HEARD, mailed("2026-04-02"), decided("2026-06-01", number="C-2"), mailed("2026-06-02")]
# In Windsor, the first notice demands $8,750 and the second $12,250.
FIRST = addressed(*CITED, fact("DemandNoticeSent", "2026-04-13"), decided("2026-04-27", "default", id="first"))
SECOND = [fact("DemandNoticeSent", "2026-06-01"), decided("2026-06-15", "default")]
STOPPED = fact("ReinspectionPassed", "2026-05-31T12:00")
TWICE = [*FIRST, mailed("2026-04-28"), STOPPED, *SECOND, mailed("2026-06-16")]


def test_one_notice_states_every_assessment_that_has_had_none_and_starts_its_periods(given, ledger):
    given(*HEARD, decided("2026-04-01T11:05", number="C-2"))
    assert re.findall(r"an assessment of (\S+)", printed(ledger, "assessment", at="2026-04-02")) == [
        "$100.00",
        "$200.00",
    ]
    then = given(mailed("2026-04-02"))
    assert then("2026-04-03").all("court_filing") == [("2027-04-02", "open")] * 2
    assert "Judgment sought $308.00" in printed(ledger, "filing", at="2026-06-01")
    assert standing(then("2027-04-03")) == {"barred": 300}


def test_an_assessment_needs_its_notice_though_another_citation_is_dismissed(given, ledger):
    given(*HEARD, decided("2026-04-01T11:05", "not_liable", number="C-2"))
    assert "Send notice of the assessment" in [task.title for task in ledger.today().lists["waiting"]]
    assert "an assessment of $100.00" in printed(ledger, "assessment", at="2026-04-02")
    seen = given(mailed("2026-04-02"), appealed("2026-04-10", kind="court"))("2026-04-11")
    assert (seen.status("court_appeal"), seen.status("court_filing")) == ("met", "stayed")


def test_a_decision_that_is_replaced_gets_no_notice(given, ledger):
    given(*HEARD, decided("2026-04-01T11:05", amount="250"))
    assert re.findall(r"an assessment of (\S+)", printed(ledger, "assessment", at="2026-04-02")) == ["$250.00"]


@pytest.mark.parametrize(
    ("facts", "appeal", "expected", "filings"),
    [
        (APART, appealed("2026-06-10", kind="court"), {"established": 100, "contested": 200}, ["open", "stayed"]),
        (
            [*HEARD, decided("2026-04-01T11:05", number="C-2"), mailed("2026-04-02")],
            appealed("2026-04-10", kind="court", number="C-1"),
            {"established": 200, "contested": 100},
            ["stayed", "open"],
        ),
        (TWICE, appealed("2026-06-20", kind="court"), {"established": 8750, "contested": 12250}, ["open", "stayed"]),
        (
            [*TWO, decided("2026-04-01", "default", number="C-1"), mailed("2026-04-02")],
            appealed("2026-04-10", kind="court"),
            {"established": 200, "contested": 100},
            ["stayed"],
        ),
    ],
)
def test_an_appeal_to_the_court_contests_only_what_is_appealed(given, facts, appeal, expected, filings):
    seen = given(*facts, appeal)("2026-06-21")
    assert (standing(seen), statuses(seen, "court_filing")) == (expected, filings)


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ([*APART, *in_court("2026-06-05", "2026-06-08")], {"secured": 108, "established": 200}),
        ([*APART, *in_court("2026-07-06", "2026-07-08")], {"secured": 308}),
        ([*APART, *in_court("2027-05-03", "2027-05-05")], {"barred": 100, "secured": 208}),
        ([*APART, paid("2026-06-03", "100"), *in_court("2027-05-03", "2027-05-05")], {"secured": 208}),
        (
            [*APART, appealed("2026-06-10", kind="court"), *in_court("2026-07-06", "2026-07-08")],
            {"secured": 108, "contested": 200},
        ),
        (
            [*APART, appealed("2026-04-10", kind="court"), *in_court("2026-07-06", "2026-07-08")],
            {"contested": 100, "secured": 208},
        ),
        (
            [
                *TWO,
                appealed("2026-03-06", number="C-2"),
                decided("2026-04-01", "default", number="C-1"),
                mailed("2026-04-02"),
                *in_court("2026-06-05", "2026-06-08"),
            ],
            {"secured": 108, "contested": 200},
        ),
        (
            [
                *TWICE[:-2],
                appealed("2026-06-05"),
                decided("2026-07-02"),
                mailed("2026-07-03"),
                *in_court("2026-07-01", "2026-07-06"),
            ],
            {"secured": 8758, "established": 12250},
        ),
    ],
)
def test_a_filing_and_its_judgment_hold_only_what_could_be_filed(given, facts, expected):
    seen = given(*facts)("2027-05-06")
    assert standing(seen) == expected and not seen.codes & {"filing_premature", "filing_late"}


def test_a_default_on_a_later_citation_does_not_assess_the_earlier_one_again(given, ledger):
    first = addressed(*norwich_cited(), decided("2026-03-20", "default"), mailed("2026-03-21"))
    then = given(*first, *cited_again("2026-09-04"), decided("2026-09-25", "default"), mailed("2026-09-26"))
    assert standing(then("2027-04-01")) == {"barred": 100, "established": 200}
    assert "$200.00 is assessed" in printed(ledger, "decision")


@pytest.mark.parametrize("between", [[], [paid("2026-05-01", "1000")], [waived("2026-05-01", "1000")]])
def test_the_papers_of_a_second_default_state_what_its_own_notice_demanded(given, ledger, between):
    given(*TWICE, *between)
    assert "not contested $12,250.00" in printed(ledger, "certificate", as_of="2026-06-14")
    assert re.search(
        r"49 days . \$250.00 \$12,250.00 Assessed \$12,250.00.*pay \$12,250.00", printed(ledger, "decision")
    )
    assert re.search(
        r"assessment of \$12,250.00.*\$12,250.00 is unpaid", printed(ledger, "assessment", at="2026-06-16")
    )
    assert "Jun 16, 2026 $12,250.00 $12,250.00" in printed(ledger, "filing", at="2026-08-03")


def test_vacating_the_first_default_does_not_add_its_fines_to_the_second(given, ledger):
    given(*TWICE, vacated("2026-06-20", "first"))
    assert "Record of assessment $12,250.00" in printed(ledger, "filing", at="2026-08-03")
    given(decided("2026-08-10", "default"))
    assert "$8,750.00 is assessed" in printed(ledger, "decision")


def test_the_statement_says_that_a_second_defaults_sum_is_that_of_both_notices(given):
    first, second = (" ".join(line["working"]) for line in given(*TWICE)().data["lines"] if "default" in line["title"])
    assert "the demand notice in entry" in first and re.search(r"notices through entry \d+ covered \$21,000.00", second)


@pytest.mark.parametrize(("stated", "exceeds"), [("500", False), ("400", True)])
def test_a_default_is_compared_with_its_notice_without_any_earlier_assessment(given, stated, exceeds):
    another = [
        fact("DischargeObserved", "2026-03-11T10:00", violation="2"),
        fact("NoticeServed", "2026-03-11T11:00", method="hand", violations=["2"]),
        cited("2026-03-18T10:00", "C-2", violations=["2"]),
    ]
    first = [fact("DemandNoticeSent", "2026-04-13"), fact("ReinspectionPassed", "2026-04-14T09:00")]
    first += [decided("2026-04-27", "default", number=number) for number in ("C-1", "C-2")]
    second = [fact("DemandNoticeSent", "2026-06-01", amount=stated), decided("2026-06-15", "default")]
    assert ("default_exceeds_notice" in given(*CITED, *another, *first, *second)().codes) == exceeds


@pytest.mark.parametrize("day", ["2026-04-01", "2026-04-13"])
def test_a_default_on_one_citation_is_not_the_hearing_on_another(given, ledger, day):
    set_down = fact("HearingScheduled", "2026-03-20", hearing_at="2026-04-10T10:00")
    then = given(*TWO, appealed("2026-03-06", number="C-2"), set_down, decided(day, "default", number="C-1"))
    assert then("2026-04-25").status("hearing") == "missed" and "decision_before_hearing" not in then().codes
    assert [task.overdue for task in ledger.today(as_of="2026-04-25").lists["hearings"]] == [True]


def test_a_paid_assessment_needs_no_notice_or_filing_while_later_fines_run(given, ledger):
    given(*FIRST, paid("2026-04-27T15:00", "8750", receipt="R-1"))
    assert "Send notice of the assessment" not in [task.title for task in ledger.today().lists["waiting"]]
    then = given(mailed("2026-04-28"), bounced("2027-06-01", "8750", receipt="R-1"))
    assert [then(day).status("court_filing") for day in ("2027-05-01", "2027-06-01")] == ["moot", "missed"]


def test_a_back_dated_fact_moves_no_dollar_from_one_assessment_to_the_other(given, ledger):
    given(*TWICE)
    given(fact("ReinspectionPassed", "2026-04-01T12:00", violations=["1"]))
    assert re.search(r"\$8,750.00 \$8,750.00 .*\$12,250.00 \$12,250.00 ", printed(ledger, "filing", at="2026-08-03"))


def test_what_a_decision_added_follows_the_decision_that_replaces_it(given, ledger):
    facts = [decided("2026-04-01", amount="150"), mailed("2026-04-02"), decided("2026-09-01"), mailed("2026-09-02")]
    assert standing(given(*addressed(*norwich_cited()), *facts)("2027-05-03")) == {"established": 150}
    assert "$150.00 is unpaid" in printed(ledger, "assessment", at="2026-09-02")


LATER_CITATION = [
    *norwich_cited(),
    decided("2026-04-01", "default"),
    *cited_again("2026-05-04"),
    appealed("2026-05-06"),
]
LATER_FINES = [*FIRST, mailed("2026-04-28"), SECOND[0], appealed("2026-06-03"), *in_court("2026-06-04", "2026-06-08")]


@pytest.mark.parametrize(
    ("facts", "outcome", "fields", "lost"),
    [
        (LATER_CITATION, "not_liable", {}, "100.00"),
        (LATER_CITATION, "liable", {"amount": "60"}, "40.00"),
        (LATER_CITATION, "not_liable", {"number": "C-2"}, None),
        (LATER_CITATION, "liable", {}, None),
        ([*LATER_CITATION, waived("2026-05-07", "40")], "liable", {"amount": "60"}, None),
        (LATER_FINES, "not_liable", {}, "8750.00"),
        (LATER_FINES, "liable", {"amount": "8750"}, None),
        ([*FIRST, SECOND[0], appealed("2026-06-03"), vacated("2026-06-04", "first")], "not_liable", {}, None),
        ([*FIRST, appealed("2026-05-04")], "not_liable", {}, None),  # the same fines are heard again
    ],
)
def test_a_hearing_on_later_charges_is_stopped_if_it_lowers_an_earlier_assessment(given, facts, outcome, fields, lost):
    seen = given(*facts, decided("2026-07-01", outcome, **fields))("2026-07-02")
    found = [finding for finding in seen.data["findings"] if finding["code"] == "decision_undoes_assessment"]
    assert [(finding["level"], finding["amount"]) for finding in found] == ([("unlawful", lost)] if lost else [])
