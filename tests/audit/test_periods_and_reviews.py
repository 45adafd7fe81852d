"""An audit of one period, faults that are marked as reviewed, and samples by dollars."""

import re
from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from ms4_es import Ledger, Refused
from ms4_es.audit.sampling import drawn_by_dollars
from tests.books.desk import GROUNDS, deposited, taken
from tests.support import fact, norwich_cited, opening, windsor_cited

pytestmark = pytest.mark.slow

REVIEW = {"reason": "Looked into", "approved_by": "director"}


def faults(ledger, **question):
    return {fault.id: test.name for test in ledger.audit(**question).tests for fault in test.faults}


def a_year(ledger, clock, year, number):
    """An honest year: a fine is paid and banked, a ticket is spoiled, and a complaint is never inspected."""
    clock.now = datetime(year, 3, 12, 17, tzinfo=UTC)
    for case in (f"N-{number}", f"N-{number + 2}"):
        for cited in norwich_cited(case):
            ledger.record({name: value.replace("2026", str(year)) for name, value in cited.items()})
    applied = f"N-{number}=100,N-{number + 2}=100"
    ledger.record(taken(f"R-{year}", "200", applied, at=f"{year}-03-10"))
    ledger.record(deposited(f"R-{year}", "200", f"D-{year}", at=f"{year}-03-11"))
    ledger.record(opening(f"{year}-03-11", "norwich", "ComplaintReceived", f"Q-{year}"))
    clock.now = datetime(year, 7, 10, tzinfo=UTC)
    ledger.close_books(town="norwich", through=f"{year}-06-30")


def test_an_honest_ledger_passes_year_after_year(ledger, clock):
    a_year(ledger, clock, 2026, 1)
    first = faults(ledger, period="FY2026")
    assert sorted(first.values()) == ["citation_numbers", "complaints"]
    before = ledger.head()
    ledger.review_faults(first, **REVIEW)
    assert ledger.audit().passed and ledger.audit(period="FY2026").passed and not ledger.audit(known_at=before).passed
    a_year(ledger, clock, 2027, 4)
    second = faults(ledger)
    assert second == faults(ledger, period="FY2027") and len(second) == 2 and ledger.audit(period="FY2026").passed
    ledger.review_faults(second, **REVIEW)
    clock.advance(days=200)
    audit = ledger.audit()
    assert audit.passed and sum(len(test.reviewed) for test in audit.tests) == 4
    assert Counter(row["result"] for row in audit.as_report().to_dicts())["reviewed"] == 4


def test_a_period_leaves_out_older_faults_but_not_an_entry_dated_back_from_it(ledger, clock):
    a_year(ledger, clock, 2026, 1)
    clock.advance(days=60)
    assert faults(ledger, period="FY2027") == {} == faults(ledger, period="FY2025")
    assert "Still open from other periods: 1 fault" in str(ledger.audit(period="FY2027").to_dict())
    ledger.record(fact("NoteAdded", "2026-04-01", "N-1", note="A call"))
    assert [*faults(ledger, period="FY2027").values()] == ["late_entries"]
    assert "late_entries" in faults(ledger, period="FY2026").values()


def test_a_payment_pocketed_in_a_periods_last_days_is_that_periods_fault(ledger, clock):
    clock.now = datetime(2026, 6, 26, tzinfo=UTC)
    ledger.import_facts([taken(f"R-{n}", str(n), None, "2026-06-25") for n in (1, 2)])
    clock.now = datetime(2026, 7, 3, tzinfo=UTC)
    ledger.record(deposited("R-1", "1", at="2026-07-02"))
    assert ledger.audit(period="FY2026").passed
    clock.advance(days=60)
    (fault,) = [fault for test in ledger.audit(period="FY2026").tests for fault in test.faults]
    assert "R-2" in fault.message and faults(ledger) == {fault.id: "deposits"}
    assert ledger.audit(as_of="2026-06-30").passed


def test_a_mark_outlasts_a_growing_balance_and_lapses_when_the_fault_changes(ledger, clock):
    ledger.import_facts([*windsor_cited(), *norwich_cited("A"), fact("FinePaid", "2026-03-12", "A", amount="101")])
    clock.advance(days=200)
    found = faults(ledger)
    assert {"credits", "expiring_debts"} <= {*found.values()}
    ledger.review_faults(found, **REVIEW)
    clock.advance(days=9)
    assert faults(ledger) == {}
    ledger.record(fact("FineWaived", "today", "A", amount="40", **GROUNDS), anyway="It was paid already")
    ledger.record(fact("FineWaived", "today", amount="40", **GROUNDS))
    assert {"credits", "expiring_debts"} <= {*faults(ledger).values()}


def test_a_review_needs_a_real_fault_a_reason_and_a_second_person(ledger, ms4):
    ledger.import_facts([opening("2026-03-11", type="ComplaintReceived")])
    [fault], head = faults(ledger), ledger.head()
    for ids, grounds, cause in [
        ([fault, "f00"], {}, "has no fault"),
        ([], {}, "at least one"),
        (fault, {"reason": " "}, "say why"),
        (fault, {"approved_by": None}, "approved_by"),
        (fault, {"approved_by": "Clerk"}, "second person"),
        (fault, {"approved_by": "n/a"}, "second person"),
    ]:
        with pytest.raises(Refused, match=cause):
            ledger.review_faults(ids, **REVIEW | grounds)
    assert ledger.head() == head and f"[fault {fault}]" in ms4("audit").out
    review = "review-fault", fault, "--reason", "Withdrawn", "--approved-by", "director"
    assert "Recorded entry" in ms4(*review).out and "reviewed before" in ms4(*review).out
    assert (ran := ms4("audit")).code == 0 and "and director, in entry" in ran.out


def test_a_clerks_review_waits_for_a_supervisor(ledger, path, clock):
    ledger.import_facts([opening("2026-03-11", type="ComplaintReceived")])
    accounts, people = ledger.accounts(), {}
    for name, role in (("ann", "clerk"), ("sam", "supervisor")):
        accounts.add(name, role, "a made-up password")
        people[role] = Ledger(path, clock=clock, token=accounts.new_token(name))
    [fault] = faults(ledger)
    pending = people["clerk"].review_faults(fault, **REVIEW).pending
    assert fault in faults(ledger) and "no inspection" in ledger.proposal(pending).summary
    people["supervisor"].approve(pending)
    [reviewed] = [fault for test in ledger.audit().tests for fault in test.reviewed]
    assert (reviewed.review.operator, reviewed.review.approved_by) == ("ann", "sam") and not faults(ledger)


def test_the_audit_names_no_flag_or_command(ledger):
    ledger.import_facts(windsor_cited())
    assert not re.search(r"ms4 |--\w", str(ledger.audit().to_dict()))


def test_a_sample_by_dollars_is_in_proportion_and_skips_zeros(ledger, ms4):
    amounts = [Decimal(100), Decimal(0), Decimal(300), Decimal(600)]
    drawn = Counter(drawn_by_dollars(amounts, 1, str(seed))[0] for seed in range(4000))
    assert [round(drawn[row] / 400) for row in (1, 2, 3, 4)] == [1, 0, 3, 6]
    ledger.import_facts([*windsor_cited("W"), *norwich_cited("A"), opening("2026-03-01", case="Z")])
    ran = ms4("sample", "balances", "--by", "balance", "--size", 3, "--seed", 1, "--period", "FY2026", "--json")
    assert [row["case"] for row in ran.json] == ["A", "W"] and "$28,600.00 of $28,600.00 in balance" in ran.err
    assert ms4(*ran.err.partition("again: ms4 ")[2].split(), "--json").json == ran.json
    with pytest.raises(Refused, match="no column of dollars"):
        ledger.sample("balances", size=1, seed=1, by="town")
