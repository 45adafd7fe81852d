"""The standing of what is unpaid. Citation C-1 of March 10, 2026 is due on March 24, and daily fines run at 11:00."""

import pytest

from ms4_es.law.procedure.collecting.standing import STANDINGS
from tests.law.facts import (
    ABATED,
    CITED,
    CORRECTED,
    NORWICH,
    WINDSOR,
    added,
    appealed,
    billed,
    changed,
    charged,
    decided,
    lien,
    paid,
    passed,
    table,
    vacated,
)
from tests.law.walks import in_sql_at
from tests.support import fact

DEMANDED = [*CORRECTED, fact("DemandNoticeSent", "2026-04-01T12:00")]
ASSESSED = [*DEMANDED, decided("2026-05-01T12:00", "default", id="d"), fact("AssessmentNoticeSent", "2026-05-04")]


def standing(seen):
    return {name: amount for name, amount in seen.data["standing"].items() if amount != "0.00"}


def coming(seen):
    return seen.data["next_barred_on"], seen.data["next_barred"]


def test_the_demand_notice_stays_open_while_fines_are_barred_a_day_at_a_time(given):
    then = given(*CITED)
    assert coming(then("2027-03-24")) == ("2027-03-25", "4000.00")
    assert then("2027-03-24").all("demand_notice") == [("2027-03-24", "open")]
    later = then("2027-04-10")
    assert (standing(later)["barred"], coming(later)) == ("8000.00", ("2027-04-11", "250.00"))
    assert later.all("demand_notice") == [("2027-03-24", "missed"), ("2027-04-10", "open")]
    assert {line["law"] for line in later.data["standing_lines"] if line["standing"] == "barred"} == {
        "Conn. Gen. Stat. § 7-152c(c)"
    }


def test_a_payment_takes_the_oldest_fines_and_so_puts_off_the_bar(given):
    seen = given(*CITED, paid("2026-04-20", "5100"))("2026-05-01")
    assert (seen.all("demand_notice"), coming(seen)) == ([("2027-03-29", "open")], ("2027-03-30", "150.00"))


def test_a_request_for_a_hearing_contests_the_fines_until_it_is_decided(given):
    then = given(*DEMANDED, appealed("2026-04-06"), decided("2026-05-01T12:00", amount="900"))
    assert [standing(then(day)) for day in ("2026-04-05", "2026-04-30", "2026-05-01")] == [
        {"claimed": "1250.00"},
        {"contested": "1250.00"},
        {"established": "900.00"},
    ]


def test_an_appeal_to_the_court_contests_an_assessment_and_stays_its_bar(given):
    assert standing(given(*ASSESSED, appealed("2026-05-20", kind="court"))("2028-01-01")) == {"contested": "1250.00"}


def test_a_late_judgment_is_a_judgment(given):
    then = given(*ASSESSED, fact("AssessmentFiled", "2027-08-02"), fact("JudgmentEntered", "2027-08-09"))
    assert (standing(then("2027-08-02")), standing(then("2027-08-09"))) == (
        {"barred": "1250.00"},
        {"secured": "1258.00"},
    )


def test_a_vacated_default_leaves_the_lapsed_right_and_no_time_to_file(given):
    assert standing(given(*ASSESSED, vacated("2026-06-01", "d"))("2028-01-01")) == {"established": "1250.00"}


def test_a_decision_establishes_a_barred_fine_and_a_finding_says_so(given):
    then = given(*CORRECTED, appealed("2027-06-01"), decided("2027-07-01T12:00"))
    assert (standing(then("2027-06-30")), standing(then("2027-07-01"))) == (
        {"barred": "1250.00"},
        {"established": "1250.00"},
    )
    assert then("2027-07-01").finding("barred_fine_assessed")["amount"] == "1250.00"


def test_a_lien_secures_no_more_than_its_sum_and_only_until_it_is_released(given):
    then = given(
        *ABATED, billed(), charged("2026-04-11", "40"), lien("2026-06-01", "2000"), fact("LienReleased", "2026-07-01")
    )
    assert standing(then("2026-06-30")) == {"established": "1140.00", "secured": "2000.00"}
    assert standing(then("2026-07-01")) == {"established": "3140.00"}


@pytest.mark.parametrize(("secures", "release"), [("true", "waiting"), ("false", "open")])
def test_a_lien_waits_for_interest_where_the_pack_says_that_it_secures_it(given, ledger, secures, release):
    ledger.adopt(NORWICH + table("collections.interest", percent="10") + f"secured_by_lien = {secures}\n")
    then = given(*ABATED, billed(), lien("2026-06-01", "3000"), paid("2026-07-01", "3000", number="B-1"))
    assert (then("2026-07-31").status("lien_release"), standing(then("2026-07-31"))["secured"]) == (release, "41.10")


def test_one_partys_credit_hides_no_debt_of_another(given):
    seen = given(*CORRECTED, added("2026-03-14"), billed("2026-03-16", "700", party="2"), paid("2026-03-17", "1950"))()
    assert (seen.balance, seen.data["unpaid"], seen.data["credit"]) == ("0.00", "700.00", "700.00")
    assert [(party["unpaid"], party["credit"]) for party in seen.data["parties"]] == [
        ("0.00", "700.00"),
        ("700.00", "0.00"),
    ]


def test_a_citation_whose_own_fine_is_paid_says_what_is_still_unpaid(given):
    payment = given(*CORRECTED, paid("2026-03-16", "400"))("2026-03-31").deadline("payment")
    assert (payment["status"], payment["still_unpaid"]) == ("met", "850.00")


@pytest.mark.parametrize(
    "limit",
    [
        '12, unit = "months"',
        '1, unit = "months"',
        '45, unit = "days"',
        pytest.param('9, unit = "business_days"', marks=pytest.mark.slow),
    ],
)
def test_the_statement_the_report_and_sql_agree_under_any_limit(given, ledger, limit):
    ledger.adopt(changed(WINDSOR, demand_notice=('{ length = 12, unit = "months"', f"{{ length = {limit}")))
    then = given(*CITED, paid("2026-03-16", "400"), passed("2029-01-05T12:00"))
    ledger.project()
    for day in ("2026-03-20", "2026-06-30", "2026-11-01", "2027-02-28", "2027-03-01", "2027-03-25", "2029-02-28"):
        seen, [row] = then(day), ledger.report("standing", as_of=day).to_dicts()
        expected = [*seen.data["standing"].values(), *coming(seen)]
        assert [row[name] for name in (*STANDINGS, "next_barred_on", "next_barred")] == expected
        [(*sums, _, barred_on, barred)] = [row[3:] for row in in_sql_at(ledger, "ms4_v1_standing", day)]
        assert [f"{cents / 100:.2f}" for cents in sums] + [barred_on, f"{barred / 100:.2f}"] == expected, day
        deadlines = [
            (row[4], row[6]) for row in in_sql_at(ledger, "ms4_v1_deadlines", day) if row[2] == "demand_notice"
        ]
        assert sorted(deadlines) == seen.all("demand_notice")
