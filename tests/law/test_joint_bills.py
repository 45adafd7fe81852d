"""Joint bills, write-offs of a debt that bears interest, and the limit on parties."""

from random import Random

import pytest

from ms4_es import Refused
from tests.law.facts import (
    ABATED,
    CITED,
    NORWICH,
    added,
    billed,
    bounced,
    charged,
    money,
    owing,
    paid,
    refunded,
    table,
    written_off,
)


@pytest.mark.parametrize("seed", range(4))
def test_a_receipt_that_is_returned_whole_leaves_every_party_as_it_was(given, seed):
    chance = Random(seed)
    groups = {"B-1": ["1", "2"], "B-2": ["2", "3"], "B-3": ["1", "2", "3"]}
    facts = [*ABATED, added("2026-04-02"), added("2026-04-02", "3", "Example Paving Inc.", "contractor")]
    facts += [billed(amount=str(chance.randrange(200, 900)), number=n, parties=group) for n, group in groups.items()]
    facts.append(charged("2026-04-10", "70") | {"party": "2"})
    for month in range(5, 11):
        party = chance.choice("123")
        numbers = [None, *(number for number, group in groups.items() if party in group)]
        facts.append(paid(f"2026-{month:02}-01", str(chance.randrange(20, 300)), party=party))
        parts = [(str(amount), chance.choice(numbers)) for amount in chance.sample(range(50, 900), 3)]
        for day, (amount, number) in enumerate(parts, 10):
            facts.append(paid(f"2026-{month:02}-{day}", amount, party=party, number=number, receipt=f"R-{month}"))
        back = chance.choice([[amount for amount, _ in parts], [str(sum(int(amount) for amount, _ in parts))]])
        facts += [bounced(f"2026-{month:02}-20", amount, receipt=f"R-{month}") for amount in back]
    then = given(*facts)
    for month in range(5, 11):
        before, during, after = (owing(then(f"2026-{month:02}-{day:02}")) for day in (9, 19, 20))
        assert before == after != during


def test_a_refund_comes_out_of_the_credit_before_it_reopens_a_joint_bill(given):
    facts = [added("2026-04-02"), billed(parties=["1", "2"]), paid("2026-04-20", "3200", party="2")]
    then = given(*ABATED, *facts, refunded("2026-04-25", "200", party="2"), refunded("2026-04-27", "50", party="2"))
    assert (owing(then("2026-04-25")), owing(then())) == (["100.00", "100.00", "0.00"], ["150.00", "150.00", "50.00"])


def test_a_days_balance_can_be_written_off_and_its_interest_goes_with_it(given, ledger):
    ledger.adopt(NORWICH + table("collections.interest", percent="8"))
    balance = given(*ABATED, billed())("2026-08-03").balance
    ledger.record(written_off("2026-08-03", balance))
    then = given(paid("2027-01-04", "1000"))
    assert money(then("2026-08-03"), "balance", "written_off") == [balance, balance]
    for day in ("2026-12-31", "2027-01-04", "2028-06-30"):
        assert then(day).money["written_off"] == then(day).balance != balance


def test_a_days_balance_includes_its_daily_fine_and_later_ones_stay_on_the_books(given):
    then = given(*CITED, written_off("2026-03-13", "1250"))
    assert money(then("2026-03-14"), "balance", "written_off") == ["1500.00", "1250.00"]
    assert "write_off_excessive" not in then("2026-03-14").codes


def test_a_case_takes_up_to_a_hundred_parties(given):
    with pytest.raises(Refused, match="101 parties, and the limit is 100"):
        given(*CITED, *[added("2026-03-11", str(number), f"Example {number} LLC") for number in range(2, 102)])
