"""Recording parties, agreements and findings of fact, and reading what each party owes."""

import pytest

from ms4_es import Refused
from tests.law.facts import (
    ABATED,
    CITED,
    CORRECTED,
    added,
    agreed,
    billed,
    bounced,
    cited,
    found,
    noticed,
    paid,
    refunded,
    written_off,
)
from tests.support import fact, opening

REALTY = added("2026-04-02", kind="business", address="2 Example Plaza", respondent_id="P-7")
JOINT = [*ABATED, REALTY, billed(parties=["1", "2"], id="bill"), paid("2026-04-20", "1000", party="2", id="payment")]
RELEASED = fact("PartyReleased", "2026-05-01", party="2", reason="Sold")


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ([paid("2026-05-01", "5", party="3")], "no party '3'; it has 1 and 2"),
        ([billed("2026-05-01", number="B-2", parties=["1", "3"])], "no party '3'"),
        ([billed("2026-05-01", number="B-2", parties=["1", "2"], party="3")], "party"),
        ([noticed("2026-03-20T10:00", party="2")], "party 2 was not added until Apr 2, 2026"),
        ([added("2026-05-01", "1")], "party 1 is already in this case"),
        ([added("2026-05-01", "2")], "party 2 is already in this case"),
        ([added("2026-05-01", "2,3")], "can't be a party's id"),
        ([added("2026-05-01", "3", role="tenant")], "role"),
        ([paid("2026-05-01", "5", party="2", number="C-1")], "that number is party 1's, not party 2's"),
        ([RELEASED, RELEASED | {"at": "2026-05-02"}], "party 2 is already released"),
        (
            [fact("EntryVoided", "2026-05-01", entry=8, reason="Wrong case", approved_by="manager")],
            "without what it needs",
        ),
        ([agreed("2026-05-01", 0, "2026-06-01")], "count"),
        ([agreed("2026-05-01", 121, "2026-06-01", number="B-1")], "the limit is 120 installments"),
        ([agreed("2026-05-01", 2, "2026-04-30")], "before the fact's own time"),
        ([agreed("2026-05-01", 2, "2026-06-01", number="B-9")], "no citation or bill numbered 'B-9'"),
        ([agreed("2026-05-01", 2, "2026-06-01")], "number"),  # the respondent has a fine of its own, and the joint bill
        ([written_off("2026-05-01", "0")], "amount"),
        ([found("2026-05-01", "bill")], "say what is found"),
        ([found("2026-05-01", "bill", found_at="2026-04-11", happened=False)], "say what is found"),
        ([found("2026-05-01", "bill", found_at="2026-05-02")], "after the fact's own time"),
        ([found("2026-05-01", "bill", found_at="2026-05-01T11:00")], "give the finding its time too"),
        ([found("2026-04-09", "bill", happened=False)], "not an earlier fact"),
        ([found("2026-05-01", "payment", happened=False)], "correct or void it"),
        ([found("2026-05-01", 7, found_method="hand")], "nothing that is served"),
    ],
)
def test_bad_input_is_refused_and_stores_nothing(ledger, facts, message):
    head = ledger.import_facts(JOINT).head
    with pytest.raises(Refused, match=message):
        ledger.import_facts(facts)
    assert ledger.head() == head


@pytest.mark.parametrize("parties", [["2", "1"], ["1", "2", "2"]])
def test_the_order_in_which_a_bill_names_its_parties_changes_nothing(ledger, parties):
    ledger.import_facts(
        [*JOINT, billed("2026-04-11", "500", "B-2", parties=parties), paid("2026-05-01", "600", number="B-2")]
    )
    assert [str(each.money.balance) for each in ledger.statement("X-1").parties] == ["2000.00", "2000.00"]


@pytest.mark.parametrize("taken_back", [bounced, refunded])
def test_one_partys_payment_is_not_taken_back_from_another(ledger, taken_back):
    ledger.import_facts([*ABATED, REALTY, paid("2026-04-20", "1000", party="2")])
    with pytest.raises(Refused, match="paid"):
        ledger.record(taken_back("2026-05-01", "1000", party="1"))


def identified(ledger, name, **fields):
    first = opening(
        "2026-03-05T09:00", respondent_kind="state", respondent_address="1 Example Road", respondent_id="P-1"
    )
    ledger.import_facts(
        [first, fact("RespondentIdentified", "2026-03-05T15:00", respondent=name, **fields), *CITED[1:]]
    )
    now = ledger.statement("X-1", as_of="2026-03-10")
    return now.respondent_kind, now.respondent_address, now.respondent_id, str(now.money.balance)


def test_a_newly_named_respondent_inherits_neither_kind_nor_address(ledger):
    assert identified(ledger, "Example Paving Inc.") == (None, None, None, "500.00")


def test_the_same_respondent_keeps_what_is_not_said_again(ledger):
    assert identified(ledger, "EXAMPLE  LLC", respondent_address="Box 2") == ("state", "Box 2", "P-1", "0.00")


def test_naming_another_person_for_one_party_leaves_the_other_alone(ledger):
    ledger.import_facts([*JOINT, fact("RespondentIdentified", "2026-05-01", respondent="Example Trust", party="2")])
    assert [(each.name, each.kind, each.address) for each in ledger.statement("X-1").parties] == [
        ("Example LLC", "business", None),
        ("Example Trust", None, None),
    ]


def test_the_report_has_a_row_for_each_party_by_then(ledger, ms4):
    ledger.import_facts(JOINT)

    def rows(as_of):
        columns = ("party", "name", "role", "respondent_id", "fines", "costs", "paid", "balance")
        return [[row[name] for name in columns] for row in ledger.report("parties", as_of=as_of).to_dicts()]

    assert rows("2026-04-01") == [["1", "Example LLC", "respondent", None, "100.00", "0.00", "0.00", "100.00"]]
    assert rows("2026-04-30") == [
        ["1", "Example LLC", "respondent", None, "100.00", "3000.00", "1000.00", "2100.00"],
        ["2", "Example Realty LLC", "owner", "P-7", "0.00", "3000.00", "1000.00", "2000.00"],
    ]
    assert "Example Realty LLC" in ms4("report", "parties").out
    assert [row["balance"] for row in ledger.report("balances").to_dicts()] == ["2100.00"]


def test_the_daily_count_and_the_annual_report_count_the_discharge_once(ledger):
    def counts():
        days = ledger.report("daily-violations", as_of="2026-03-20").to_dicts()
        return [each["open"] for each in days], len(ledger.report("annual", year=2026).rows)

    ledger.import_facts(CORRECTED)
    alone = counts()
    ledger.import_facts(
        [added("2026-03-06"), noticed("2026-03-06T10:00", party="2"), cited("2026-03-10T15:00", "C-2", party="2")]
    )
    assert counts() == alone and max(alone[0]) == 1


def test_show_for_one_party_holds_only_what_concerns_it(ledger, ms4):
    ledger.import_facts(JOINT)
    shown = ms4("show", "X-1", "--party", "2", "--json").json
    assert (shown["respondent"], shown["respondent_address"]) == ("Example Realty LLC", "2 Example Plaza")
    assert (shown["money"]["fines"], shown["money"]["balance"]) == ("0.00", "2000.00")
    assert "CitationIssued" not in [each["type"] for each in shown["timeline"]]
    assert "Example Realty LLC (owner): $2,000.00" in ms4("show", "X-1").out
    for options in (["--party", "3"], ["--party", "2", "--as-of", "2026-04-01"]):
        ran = ms4("show", "X-1", *options)
        assert ran.code and "had no party" in ran.err
