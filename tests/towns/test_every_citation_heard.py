"""A town that hears every citation, with no appeal."""

import pytest

from ms4_es import Forbidden, Ledger, Unlawful
from ms4_es.access.accounts import Accounts
from tests.law.facts import added, appealed, bounced, decided, noticed, paid, passed, vacated, withdrawn
from tests.support import fact, opening, session_of
from tests.towns.packs import PACKS
from tests.towns.test_papers import SEEN, words

CITED = [
    opening("2026-02-02T09:00", "sampleburg", **SEEN),
    noticed("2026-02-02T10:00"),
    fact("CitationIssued", "2026-02-10T10:00", number="C-1", method="hand", amount="400"),
]
SET = fact("HearingScheduled", "2026-02-11", hearing_at="2026-03-02T09:00")
PUT_OFF = fact("HearingContinued", "2026-03-02T09:30", hearing_at="2026-03-31T09:00")


def held(appeared, at="2026-03-02T09:00"):
    return fact("HearingHeld", at, officer="officer", appeared=appeared)


def docket(ledger, as_of):
    return [(each["party"], each["status"]) for each in ledger.report("docket", as_of=as_of).to_dicts()]


def standing(seen):
    return {name: amount for name, amount in seen.data["standing"].items() if amount != "0.00"}


def test_a_citation_awaits_its_hearing_and_the_decision_establishes_it(given, ledger):
    then = given(*CITED)
    assert (standing(then()), then().status("payment"), then().data["status"]) == (
        {"claimed": "400.00"},
        "stayed",
        "cited",
    )
    assert "HearingScheduled" in then().data["next_steps"]
    for each in (SET, held(True), PUT_OFF, decided("2026-03-31T09:30", amount="300")):
        assert not ledger.record(each).findings
    days = ("2026-02-10", "2026-02-20", "2026-04-01")
    assert [docket(ledger, day) for day in days] == [[("1", "unscheduled")], [("1", "scheduled")], [("1", "held")] * 2]
    assert standing(then("2026-04-01")) == {"established": "300.00"}
    assert then("2026-04-01").all("payment") == [("2026-04-30", "open")]
    assert "again each month" in words(ledger.notice("decision", "X-1").pdf)


@pytest.mark.parametrize(
    ("steps", "found"),
    [
        ([SET, held(False)], []),
        ([SET], []),
        ([SET, held(True), PUT_OFF], []),
        ([SET, held(True)], [("default_premature", "unlawful")]),
        ([], [("default_premature", "advice")]),
        ([SET | {"hearing_at": "2026-05-01T09:00"}], [("decision_before_hearing", "unlawful")]),
    ],
)
def test_a_default_needs_only_a_failure_to_appear(given, steps, found):
    seen = given(*CITED, *steps, decided("2026-03-31T09:30", "default"))("2026-04-01")
    assert [(each["code"], each["level"]) for each in seen.data["findings"]] == found
    assert standing(seen) == {"established": "400.00"}


def test_a_citation_is_decided_once_unless_that_is_vacated(given, ledger):
    then = given(*CITED, SET, decided("2026-03-02T10:00", "default", id="first"))
    with pytest.raises(Unlawful, match="vacate the earlier decision"):
        ledger.record(decided("2026-07-01", "not_liable"))
    given(vacated("2026-06-15", "first"))
    assert (then("2026-06-14").balance, standing(then("2026-06-15"))) == ("430.00", {"claimed": "400.00"})
    assert ("1", "unscheduled") in docket(ledger, "2026-06-16")
    assert not ledger.record(decided("2026-07-01", "not_liable")).findings and then().balance == "0.00"


@pytest.mark.parametrize(
    ("later", "listed"),
    [
        ([paid("2026-02-20", "400")], []),
        ([withdrawn("2026-02-20")], []),
        ([paid("2026-02-20", "399")], ["scheduled"]),
        ([paid("2026-02-20", "400"), bounced("2026-02-25", "400")], ["scheduled"]),
        ([paid("2026-02-10", "400")], ["scheduled"]),  # the town set it anyway
        ([appealed("2026-02-12"), fact("AppealWithdrawn", "2026-02-13")], ["scheduled"]),
    ],
)
def test_only_payment_in_full_or_withdrawal_takes_it_off_the_docket(given, ledger, later, listed):
    given(*CITED, SET, *later)
    assert [status for _, status in docket(ledger, "2026-03-01")] == listed


def test_a_paid_citation_may_be_closed_or_still_be_decided(given, ledger):
    then = given(*CITED, passed("2026-02-12"), paid("2026-02-20", "400"))
    assert then().data["next_steps"] == ["CaseClosed"]
    assert not ledger.record(decided("2026-03-02")).findings and then().balance == "0.00"


def test_each_party_has_its_own_hearing(given, ledger):
    other = fact("CitationIssued", "2026-02-10T11:00", number="C-2", method="hand", amount="250", party="2")
    seen = given(*CITED, added("2026-02-03"), other, SET, decided("2026-03-02T10:00"))("2026-03-03")
    assert standing(seen) == {"established": "400.00", "claimed": "250.00"}
    assert docket(ledger, "2026-03-03") == [("1", "held"), ("2", "unscheduled")]


def test_the_time_to_hold_it_may_run_from_the_citation(given, ledger):
    period = 'hearing = { length = 30, unit = "days", law = "§ 1", basis = "text" }'
    pack = PACKS["sampleburg"].replace("[hearings]", '[hearings]\ncounted_from = "appeal"')
    ledger.adopt(pack.replace("[periods]", f"[periods]\n{period}"))
    then = given(*CITED, paid("2026-02-20", "400"))
    assert then("2026-02-19").all("hearing") == [("2026-03-12", "open")] and then().status("hearing") == "moot"


def test_a_hearing_officers_account_rules_on_it_once(given, ledger, path, clock):
    then, accounts = given(*CITED, SET), Accounts(session_of(ledger))
    accounts.add("officer", "hearing-officer", "made-up password for tests")
    officer = Ledger(path, clock=clock, token=accounts.new_token("officer"))
    for each in (held(True), decided("2026-03-02T10:00", amount="100")):
        assert not officer.record(each).pending
    assert then("2026-03-03").balance == "100.00"
    with pytest.raises(Forbidden, match="pending appeal"):
        officer.record(decided("2026-03-03", "not_liable"), anyway="On second thought")
