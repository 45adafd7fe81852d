"""Uncommon paths that only another town's pack opens. Each sum and date is worked from that pack."""

from datetime import date, timedelta

from tests.law.facts import appealed, billed, bounced, charged, decided, found, noticed, paid, passed, table, went
from tests.support import fact, opening
from tests.towns.packs import PACKS, cited

KOKOMO = cited("kokomo")
EVERYTOWN = [*cited("everytown"), passed("2026-03-02T11:00")]  # $100, and no daily fine


def bill(amount):
    """In Kokomo it is due on May 1, and then bears 8%."""
    return billed("2026-04-01", amount)


def test_a_decision_puts_its_amount_on_a_citation_that_had_no_fine(given):
    seen = given(*KOKOMO, appealed("2026-03-04"), decided("2026-04-06", amount="100"), paid("2026-04-07", "100"))()
    assert went(seen) == [("citation", "C-1", "100.00")]


def test_a_payment_made_before_interest_began_does_not_keep_a_later_one_from_it(given):
    seen = given(*KOKOMO, bill("3750"), paid("2026-04-15", "100"), paid("2026-06-01", "3700"))()
    assert went(seen)[2:] == [("interest", "B-1", "24.00"), ("credit", None, "26.00")]  # 30 days at 80 cents


def test_a_payment_that_bounces_on_its_own_day_does_not_break_the_interest(given):
    seen = given(*KOKOMO, bill("3650"), paid("2026-05-11T10:00", "100"), bounced("2026-05-11T15:00", "100"))
    [line] = [each for each in seen("2026-05-31").data["lines"] if each["kind"] == "interest"]
    assert line["amount"] == "24.00" and "30 days on $3,650.00" in " ".join(line["working"])


def test_a_finding_of_fact_keeps_the_parts_of_a_cent_that_interest_carries(given):
    finding = [appealed("2026-03-04"), found("2026-06-10T10:00", "it", found_at="2026-03-02T08:00")]
    then = given(*cited("kokomo", seen={"id": "it"}), bill("1000"), *finding)
    for days in range(38, 52):
        cents = (100_000 * 8 * days + 18_250) // 36_500
        assert then(date(2026, 5, 1) + timedelta(days)).money["interest"] == f"{cents // 100}.{cents % 100:02}"


def test_after_a_decision_the_second_penalty_waits_its_sixty_days_from_that(given):
    then = given(*EVERYTOWN, appealed("2026-03-05"), decided("2026-04-01"))
    days = ("2026-04-15", "2026-04-16", "2026-06-01", "2026-06-02")  # May 31 is a Sunday
    assert [then(day).money["penalties"] for day in days] == ["0.00", "50.00", "50.00", "100.00"]


def test_a_citation_served_again_by_mail_is_received_from_the_first_mailing_to_arrive(ledger, given):
    ledger.adopt(PACKS["pullman"] + table("periods.payment", length=30, unit="days"))
    mailed = cited("pullman", method="first_class_mail", postmarked="2026-03-10", daily_amount="40")
    seen = given(*mailed, fact("CitationServed", "2026-03-04", number="C-1", method="certified_mail"))()
    assert seen.deadline("payment")["due"] == "2026-04-06"


def test_entry_waits_for_the_days_after_a_citation_is_upheld(given):
    upheld = [appealed("2026-03-04"), decided("2026-04-06")]
    seen = given(*KOKOMO, *upheld, fact("PremisesEntered", "2026-04-08T10:00"))()
    assert seen.finding("abatement_premature")["lawful_from"] == "2026-04-17"


def test_an_order_keeps_its_date_where_the_pack_has_no_section_for_it(given):
    order = noticed("2026-03-03T10:00", kind="order", until="2026-03-20")
    seen = given(opening("2026-03-02T09:00", "mashpee"), order)()
    assert seen.all("remediation") == [("2026-03-20", "missed")]


def test_each_appeal_of_a_citation_has_its_hearing_date_and_a_protest_of_costs_has_none(given):
    appeals = [appealed("2026-03-04"), fact("AppealWithdrawn", "2026-03-05"), appealed("2026-03-06")]
    seen = given(*EVERYTOWN, *appeals, bill("500"), appealed("2026-04-02", kind="abatement_cost"))()
    assert seen.all("hearing") == [("2026-03-24", "moot"), ("2026-03-26", "missed")]


def test_a_hearing_set_with_no_appeal_is_outside_no_window(given):
    seen = given(*EVERYTOWN, fact("HearingScheduled", "2026-03-05", hearing_at="2026-06-01T10:00", kind="hearing"))()
    assert seen.all("hearing") == [] and "hearing_outside_window" not in seen.codes


def test_a_step_that_starts_on_receipt_waits_for_the_delivery(ledger, given):
    step = {"title": "Answer", "owed_by": "respondent", "starts": "CitationIssued", "length": 10, "unit": "days"}
    ledger.adopt(PACKS["kokomo"] + table("steps.answer", **step))
    then = given(*cited("kokomo", method="certified_mail"), fact("DeliveryConfirmed", "2026-03-06", number="C-1"))
    assert [then(day).deadline("answer")["due"] for day in ("2026-03-05", "2026-03-06")] == [None, "2026-03-16"]


def test_a_citation_that_is_to_bill_daily_fines_bears_no_penalty_while_there_are_none(ledger, given):
    ledger.adopt(PACKS["whiteville"] + table("[collections.late_penalties]", amount="35.00"))
    seen, citation = cited("whiteville")
    assert given(seen, charged("2026-03-02T09:30", "250"), citation)().balance == "250.00"
