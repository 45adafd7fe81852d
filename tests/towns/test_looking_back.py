"""What a citation takes from the respondent's past, the higher ceiling, and what a notice must allow."""

import pytest

from ms4_es import Refused, Unlawful
from ms4_es.law.ordinance.pack_file import read_new_pack
from tests.law.facts import added, noticed, passed, withdrawn
from tests.support import fact, opening
from tests.towns.packs import PACKS, cited
from tests.towns.test_papers import SEEN, words

TOWN, PACK = "sampleburg", PACKS["sampleburg"]
SIGHTED = opening("2026-03-02T09:00", TOWN, **SEEN)


def earlier(seen, issued, **who):
    return [
        opening(f"{seen}T09:00", TOWN, case="A", **who),
        fact("CitationIssued", f"{issued}T10:00", "A", number="A-1", method="hand", amount="100"),
    ]


def ordered(*then, **who):
    """Case A had until January 9, 2026."""
    notice = fact("NoticeServed", "2026-01-05T10:00", "A", method="hand", until="2026-01-09")
    return [opening("2026-01-05T09:00", TOWN, case="A", **who), notice, *(fact(*each, "A") for each in then)]


def citation(seen):
    return next(each["fields"] for each in seen.data["timeline"] if each["type"] == "CitationIssued")


def working(seen):
    return " ".join(line for each in seen.data["lines"] for line in each["working"])


@pytest.mark.parametrize(
    ("seen", "issued", "between", "offence"),
    [
        ("2025-03-02", "2025-03-02", "violations", 2),
        ("2025-03-01", "2025-09-01", "violations", 1),
        ("2025-03-01", "2025-09-01", "citations", 2),
        ("2025-03-02", "2025-03-02", "citations", 1),
        ("2026-03-10", "2026-03-10", "violations", 1),  # it was cited first, and committed later
    ],
)
def test_the_window_runs_between_what_the_pack_says(given, ledger, seen, issued, between, offence):
    ledger.adopt(PACK.replace('between = "violations"', f'between = "{between}"'))
    given(*earlier(seen, issued))
    now = given(SIGHTED, fact("CitationIssued", "2026-04-01", number="C-1", method="hand", amount="1000"))()
    assert (citation(now)["offence"], "over_cap" in now.codes) == (offence, offence == 1)
    assert ("whenever each was cited (Sampleburg Code § 12-2)" in working(now)) == (between == "violations")


def test_a_ground_raises_the_ceiling_and_the_working_says_why(given):
    seen = given(*cited(TOWN, amount="1600", grounds="harm"))()
    assert seen.finding("over_cap")["amount"] == "100.00"
    assert "3 times $500.00, or $1,500.00, since the officer found this: people or property" in working(seen)


@pytest.mark.parametrize(
    ("town", "fields", "fix"),
    [
        (TOWN, {"grounds": "harn"}, "did you mean harm"),
        ("templecity", {"grounds": "harm"}, "leave it out"),
        ("templecity", {"cited_before": "A/1"}, "leave it out"),
        ("templecity", {"missed_deadline": "A/2026-01-09"}, "leave it out"),
    ],
)
def test_a_ground_that_the_pack_lacks_is_refused(given, town, fields, fix):
    with pytest.raises(Refused, match=fix):
        given(*cited(town, amount="50", **fields))


def test_a_daily_ceiling_is_raised_and_other_laws_maximum_is_not(given, ledger):
    daily = '[daily]\nmaximums = ["1000.00"]\ncounts_from = "citation"\nlaw = "§ 1"\nbasis = "text"\n'
    daily += 'maximum = { amount = "2500.00", law = "State law", basis = "text" }\n[repeats]'
    ledger.adopt(PACK.replace("[repeats]", daily).replace("times = 3", 'times = 3\non = ["daily"]'))
    seen = given(*cited(TOWN, amount="600", daily_amount="3000", grounds="intent"))()
    over = {(each["law"], each["amount"]) for each in seen.data["findings"] if each["code"] == "over_cap"}
    assert over == {("Sampleburg Code § 12-1", "100.00"), ("State law", "500.00")}


@pytest.mark.parametrize(
    ("past", "missed"),
    [
        (ordered(("ReinspectionFailed", "2026-01-12")), "A/2026-01-09"),
        (ordered(("AbatementCompleted", "2026-01-20")), "A/2026-01-09"),
        (ordered(("ReinspectionFailed", "2026-01-09")), None),
        (ordered(("ReinspectionPassed", "2026-01-12")), None),  # the town may only have looked late
        (ordered(), None),
        (ordered(("ReinspectionFailed", "2026-04-01")), None),  # it was not known at the citation
        (ordered(("ReinspectionFailed", "2026-01-12"), respondent="Another LLC"), None),
        (ordered(("ReinspectionFailed", "2026-01-12"), type="ViolationFound", provision="12-30"), None),
    ],
)
def test_the_ledger_sees_a_missed_deadline_in_another_case(given, past, missed):
    given(*past)
    seen = given(*cited(TOWN, amount="1500"))()
    assert (citation(seen).get("missed_deadline"), "over_cap" in seen.codes) == (missed, not missed)


def test_one_partys_past_is_not_anothers(given):
    given(*ordered(("ReinspectionFailed", "2026-01-12")))
    given(fact("CitationIssued", "2026-01-13", "A", number="A-1", method="hand", amount="100"))
    other = fact("CitationIssued", "2026-03-03", number="C-2", method="hand", amount="1500", party="2")
    seen = given(*cited(TOWN, amount="1500"), added("2026-03-02"), other)()
    at_fault = {(each["code"], each["message"].split()[1]) for each in seen.data["findings"]}
    assert at_fault == {("over_cap", "C-2"), ("citation_without_notice", "C-2")}


def test_what_a_citation_relied_on_stays_and_the_audit_doubts_it(given, ledger):
    given(*earlier("2024-01-08", "2024-01-08"), SIGHTED)
    ledger.record(cited(TOWN, amount="100")[1])
    then = given(withdrawn("2024-02-01", "A-1") | {"case": "A"})
    assert "no notice before it, since the respondent was cited in A/A-1 (Sampleburg Code § 12-4(c))" in working(then())
    assert "citation_without_notice" not in then().codes
    assert "relies on A/A-1 (cited before), and none on record counts" in str(ledger.audit().to_dict())
    given(opening("2026-01-05T09:00", TOWN, case="B"))
    with pytest.raises(Unlawful, match="no correction notice"):
        ledger.record(fact("CitationIssued", "2026-01-06", "B", number="B-1", method="hand", amount="100"))


def test_a_notice_that_was_not_needed_must_still_run(given):
    given(*earlier("2024-01-08", "2024-01-08"))
    assert "citation_premature" in given(*cited(TOWN, amount="100"), noticed("2026-03-02T09:30"))().codes


@pytest.mark.parametrize(
    ("at", "until", "short", "due"),
    [
        ("2026-03-02T10:00", "2026-03-03T10:00", False, "2026-03-03T10:00:00-05:00"),
        ("2026-03-02T10:00", "2026-03-03T09:59", True, "2026-03-03T10:00:00-05:00"),
        ("2026-03-02T10:00", "2026-03-03", False, "2026-03-03"),
        ("2026-03-02T10:00", None, False, "2026-03-09"),
        ("2026-03-07T10:00", "2026-03-08T10:00", True, "2026-03-08T11:00:00-04:00"),
        ("2026-03-02", "2026-03-03T12:00", False, "2026-03-04T00:00:00-05:00"),
        ("2026-03-02", "2026-03-02T17:00", True, "2026-03-04T00:00:00-05:00"),
    ],
)
def test_a_notice_allows_the_least_time(given, at, until, short, due):
    seen = given(SIGHTED, noticed(at, until=until))()
    assert ("notice_too_short" in seen.codes, seen.deadline("cure")["due"]) == (short, due)


def test_a_mailed_notices_least_time_runs_from_its_receipt(given):
    mailed = noticed("2026-03-02", "certified_mail", number="N-1", until="2026-03-05T12:00")
    then = given(
        SIGHTED, mailed, fact("DeliveryConfirmed", "2026-03-05T09:00", number="N-1"), passed("2026-03-06T08:00")
    )
    assert then("2026-03-04").status("cure") == "waiting"
    assert (then().status("cure"), then().finding("notice_too_short")["law"]) == ("met", "Sampleburg Code § 12-4(b)")


def test_the_papers_give_each_rule_with_its_section(given, ledger):
    given(*ordered(("ReinspectionFailed", "2026-01-12")), SIGHTED)
    given(fact("CitationIssued", "2026-01-13", "A", number="A-1", method="hand", amount="100"))
    served = {"at": "2026-03-02T10:00", "method": "hand"}
    order = ledger.notice("order", "X-1", served | {"remedy": "Stop it.", "until": "2026-03-09"})
    assert "at least 24 hours (Sampleburg Code § 12-4(b))" in words(order.pdf)
    paper = ledger.notice("citation", "X-1", served | {"number": "C-1", "amount": "3000", "grounds": "harm"})
    assert (paper.fact["missed_deadline"], paper.fact["cited_before"]) == ("A/2026-01-09", "A/A-1")
    text = words(paper.pdf)
    assert "3 times $1,000.00, or $3,000.00" in text and "again each month" in text
    assert all(f"§ 12-{section})" in text for section in ("2", "3", "3(b)", "4(c)", "5", "6", "7"))


def period(name):
    return f'[periods]\n{name} = {{ length = 9, unit = "days", law = "§ 1", basis = "text" }}'


@pytest.mark.parametrize(
    ("old", "new", "key", "names"),
    [
        ('between = "violations"', 'between = "violation"', "repeats.between", "violations"),
        ('maximums = ["500.00", "1000.00"]', 'amounts = ["5.00"]', "higher_ceiling", "fine.maximums"),
        ("times = 3", 'times = 3\non = ["daily"]', "higher_ceiling.on", "daily.maximums"),
        ("times = 3", "times = 1", "higher_ceiling.times", "2"),
        ("length = 24", "length = 240", "notices.least_time", "periods.cure"),
        ("\ncure =", "\n# cure =", "periods.cure", "notices.least_time"),
        ("\ncure =", "\n# cure =", "notices.not_needed_once_cited", "periods.cure"),
        ("[periods]", period("hearing_request"), "periods.hearing_request", "hearings.every_citation"),
        ("[periods]", period("demand_notice"), "periods.demand_notice", "hearings.every_citation"),
        ("[periods]", period("payment"), "periods.payment", "hearings.every_citation"),
        ("\npayment_after", "\n# payment_after", "periods.payment_after_decision", "late_penalties.0"),
        ("every_months = 1\nmost", "most", "collections.late_penalties.1.most_times", "every_months"),
        (
            'amount = "10.00"\nevery',
            'amount = "10.00"\nmost_in_all = "5.00"\nevery',
            "collections.late_penalties.0.most_in_all",
            "amount",
        ),
    ],
)
def test_keys_that_contradict_each_other_are_named(old, new, key, names):
    with pytest.raises(Refused) as refusal:
        read_new_pack(PACK.replace(old, new, 1))
    assert [names in each.message for each in refusal.value.problems if each.field == key] == [True]
