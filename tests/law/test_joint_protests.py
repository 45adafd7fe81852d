"""Each party's protest of a joint bill is heard, whatever becomes of another's."""

import pytest

from tests.documents.samples import ADDRESS, text_of
from tests.law.facts import ABATED, NORWICH, added, appealed, billed, decided, lien, statuses, table
from tests.support import fact

JOINT = [ABATED[0] | ADDRESS, *ABATED[1:], added("2026-04-02", address="2 Example Road"), billed(parties=["1", "2"])]


def both(first="1"):
    return [*JOINT, appealed("2026-04-15", number="B-1", party=first), appealed("2026-04-16", number="B-1", party="2")]


def ruled(at, party, outcome="liable", **fields):
    return decided(at, outcome, kind="abatement_cost", party=party, **fields)


def given_up(party):
    return fact("AppealWithdrawn", "2026-05-05", kind="abatement_cost", party=party)


@pytest.mark.parametrize("first", ["1", None])
@pytest.mark.parametrize(
    "ending",
    [
        ruled("2026-05-05", "2", "not_liable"),
        ruled("2026-05-05", "2"),
        ruled("2026-05-05", "1"),
        given_up("2"),
        given_up(None),
    ],
)
def test_the_end_of_one_protest_leaves_the_other_to_be_heard(given, ledger, first, ending):
    then = given(*both(first), ending, lien("2026-07-01", "3000"))
    seen = then("2026-06-01")
    assert seen.data["standing"]["contested"] == "3000.00" and seen.status("cost_payment") == "stayed"
    assert statuses(seen, "cost_hearing").count("open") == 1
    assert "Schedule the hearing" in [task.title for task in ledger.today(as_of="2026-06-01").lists["waiting"]]
    assert "lien_premature" in then("2026-07-01").codes


@pytest.mark.parametrize("order", ["12", "21"])
def test_the_time_to_pay_runs_from_the_last_decision(given, ledger, order):
    ledger.adopt(NORWICH + table("collections.interest", percent="8"))
    then = given(*both(), ruled("2026-05-05", order[0], "not_liable"), ruled("2026-06-01", order[1], amount="2000"))
    seen = then("2026-06-20")
    assert seen.all("cost_payment") == [("2026-07-01", "open")] and "decision_without_appeal" not in seen.codes
    assert seen.balance == "2100.00"  # no interest has begun


def test_a_decision_that_names_no_party_ends_every_protest(given):
    assert given(*both(), ruled("2026-05-05", None))("2026-05-06").data["standing"]["established"] == "3100.00"


def test_a_written_decision_orders_payment_while_another_protest_waits(given, ledger):
    given(*both(), ruled("2026-05-05", "2", amount="2000"))
    assert "shall pay $2,000.00" in text_of(ledger.notice("decision", "X-1", {"party": "2"}).pdf)


def test_each_party_gets_its_own_written_decision(given, ledger):
    given(*both(), ruled("2026-05-05", "2", amount="2000"), ruled("2026-05-06", "1", "not_liable"))
    first, second = (text_of(ledger.notice("decision", "X-1", {"party": party}).pdf) for party in "12")
    assert "is not liable" in first and "$2,000.00 is assessed" in second
