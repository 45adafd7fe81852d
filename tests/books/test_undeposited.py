"""Every payment is undeposited until a deposit holds it, however it was recorded."""

import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

import pytest

from ms4_es import Ledger, Refused
from tests.books.desk import GROUNDS, accounts, deposited, refunded, returned, taken, void
from tests.support import fact, norwich_cited


def paid(amount, case="A", at="2026-03-10", **fields):
    return fact("FinePaid", at, case, amount=amount, **fields)


def undeposited(ledger, **question):
    return [Decimal(row["amount"]) for row in ledger.report("undeposited", **question).to_dicts()]


def faults(ledger, name):
    return [fault.message for test in ledger.audit().tests if test.name == name for fault in test.faults]


def test_each_kind_of_payment_waits_for_its_deposit_and_imported_history_is_apart(books):
    books.import_facts([*norwich_cited("H"), paid("70", "H")])
    bare = books.record(paid("10")).entries[0]
    books.import_facts([paid("20", "B", receipt="R-7"), taken("R-8", "30", "A=5", tender="card")])
    report = books.report("undeposited", as_of="2026-03-12")
    assert report.to_dicts()[0] == {
        "entry": bare,
        "town": "norwich",
        "receipt": None,
        "amount": "10.00",
        "at": "2026-03-10",
        "days": 2,
        "operator": books.operator,
    }
    assert (sorted(undeposited(books)), report.notes) == (
        [10, 20, 30],
        ("Counted apart, as imported history: 1 payment, for $70.00.",),
    )
    assert len(faults(books, "deposits")) == 3
    books.record(deposited("r7", "30", payments=[bare], id="slip"))
    assert books.record(deposited("r7", "30", payments=[bare], id="slip")).duplicates == 1
    books.record(deposited("R-8", "29", "S-1", "2026-03-13", fee="1"))
    assert (undeposited(books), undeposited(books, as_of="2026-03-12"), faults(books, "deposits")) == ([], [30], [])
    assert accounts(books.report("journal", town="norwich").to_dicts())["card_fees"] == 1


def test_a_deposited_payment_may_be_corrected_but_not_changed_voided_or_joined(books):
    entry = books.record(paid("10", receipt="R-7")).entries[0]
    books.record(deposited(None, "10", payments=f"#{entry}"))
    corrected = books.correct(entry, {"note": "At the counter"}, **GROUNDS).entries[0]
    assert undeposited(books) == []
    with pytest.raises(Refused, match="void the deposit first"):
        books.correct(corrected, {"amount": "90"}, **GROUNDS)
    for bad in (void(corrected), taken("R-7", "10", None)):
        with pytest.raises(Refused, match="take it out of the deposit"):
            books.record(bad)
    books.import_facts([paid("20", "B", receipt="R-8"), deposited("R-8", "20", "D-2")])
    books.record(paid("4000", receipt="R-8"), anyway="The same check")
    assert undeposited(books) == [4000]


def test_bad_deposits_and_a_bounce_of_cash_store_nothing(books):
    entry = books.record(paid("10", "B")).entries[0]
    books.import_facts(
        [taken(tender="cash"), taken("R-2", "100", None, tender="card"), deposited(None, "10", payments=entry)]
    )
    head = books.head()
    for bad, cause in [
        (deposited(None, "10", "D-2", payments=entry), "in deposit 'D-1' already"),
        (deposited(None, "10", "D-2", payments="3"), "does not have"),
        (deposited(None, "10", "D-2"), "holds nothing"),
        (deposited("R-2", "96", "S-1", fee="3"), r"\$96.00 and a fee of \$3.00, its receipts \$100.00"),
        (deposited("R-1", "247", "S-1", fee="3"), "R-1 is cash"),
        (returned(), "can't bounce"),
        (fact("PaymentReturned", "2026-03-20", "A", amount="5"), "can't bounce"),
        (fact("PaymentReturned", "2026-03-20", "A", amount="5", receipt="R-1"), "can't bounce"),
    ]:
        with pytest.raises(Refused, match=cause):
            books.record(bad)
    assert books.head() == head


def test_money_banked_before_is_one_act_for_an_exact_sum_with_a_second_person(books, path, clock):
    books.import_facts([paid("10"), taken("R-1", "30", None), paid("5", "B", "2026-04-01")])
    banked = {"type": "PaymentsBanked", "town": "norwich", "through": "2026-03-31", "reason": "March's statement"}
    with pytest.raises(Refused, match=r"2 payments, for \$40.00"):
        books.record(banked | {"amount": "41", "approved_by": "treasurer"})
    tokens = {}
    for role in ("supervisor", "clerk"):
        books.accounts().add(role, role, "made-up password for tests")
        tokens[role] = Ledger(path, clock=clock, token=books.accounts().new_token(role))
    pending = tokens["clerk"].record(banked | {"amount": "40", "approved_by": "treasurer"}).pending
    assert sum(undeposited(books)) == 45
    tokens["supervisor"].approve(pending)
    books.record(paid("7", "B", "2026-03-11"))
    assert undeposited(books) == [7, 5]

    books.record(taken("R-2", "100", None, tender="card"))
    verdicts = [tokens["clerk"].record(deposited("R-2", 100 - fee, fee=fee), dry_run=True) for fee in (3, 90)]
    assert [verdict.needs_approval for verdict in verdicts] == [False, True]


def test_a_bounce_is_apart_from_the_drawer_and_a_correction_keeps_the_cashier(books, path, clock):
    entry = books.record(taken()).entries[0]
    Ledger(path, operator="corrector", clock=clock).correct(
        entry, {"payer": "Example, LLC", "receipt": "R-01"}, **GROUNDS
    )
    books.import_facts([deposited("R-01"), returned("R-01"), taken("R-2", "9", None, "2026-03-20")])
    sheet = books.report("day-sheet", start="2026-03-20").to_dicts()
    assert [(row["cashier"], row["net"]) for row in sheet] == [("(the bank)", "-250.00"), (books.operator, "9.00")]
    assert books.receipt("R-01").taken_by == books.report("receipt-book").to_dicts()[0]["cashier"] == books.operator


def test_the_audit_keeps_each_towns_book_apart_and_names_a_check_on_anothers_case(books):
    books.import_facts([taken("R-1001", applied="A=5"), taken("r 1002", applied="B=5", payer="Sham Paving Co.")])
    books.import_facts([taken("R-7001", applied=None, town="windsor"), deposited("R-1001"), returned("R-1001")])
    assert faults(books, "receipt_numbers") == faults(books, "separate_duties") == []
    assert faults(books, "payers") == ["Receipt r 1002 is from Sham Paving Co., and paid the case of Example LLC."]
    books.record(taken("R1005", applied="B=5", payer="Example Insurer", note="Their insurer"))
    assert faults(books, "receipt_numbers") == ["2 numbers missing between r 1002 and R1005."]


def joint_case(chance):
    """Three parties, each with a debt of its own, and a bill that two or three owe together."""
    facts = norwich_cited("J")
    for party in "23":
        facts.append(fact("PartyAdded", "2026-03-02", "J", party=party, name=f"Sample {party}", role="owner"))
        facts.append(
            fact("CostCharged", "2026-03-03", "J", amount=chance.randrange(1, 200), reason="Tests", party=party)
        )
    bill = {"number": "B-1", "amount": chance.randrange(1, 400), "parties": chance.sample("123", chance.choice((2, 3)))}
    return [
        *facts,
        fact("AbatementCompleted", "2026-03-03", "J"),
        fact("CostsBilled", "2026-03-04", "J", method="hand", **bill),
    ]


def some_shares(chance):
    return {party: chance.randrange(1, 300) for party in chance.sample("123", chance.randint(1, 3))}


def receipt_of(number, shares, day, extra=0, **fields):
    applied = [f"J={amount} party {party}" for party, amount in shares.items()]
    return taken(f"R-{number}", sum(shares.values()) + extra, applied, str(day), **fields)


@pytest.mark.parametrize("seed", range(8))
def test_a_receipt_returned_whole_leaves_every_party_as_it_was(ledger, seed):
    chance = random.Random(seed)
    ledger.import_facts([*joint_case(chance), receipt_of(1, some_shares(chance), "2026-03-05")])

    def parties():
        return [(party.money, party.unpaid, party.credit) for party in ledger.statement("J").parties]

    before = parties()
    ledger.record(receipt_of(2, some_shares(chance), "2026-03-10", chance.randrange(50)))
    assert parties() != before
    ledger.record(returned("R-2"))
    assert parties() == before


@pytest.mark.parametrize("seed", range(4))
def test_cash_is_deposits_plus_undeposited_less_what_went_back_on_every_day(ledger, seed):
    chance, first = random.Random(seed), date(2026, 3, 5)
    ledger.import_facts(joint_case(chance))
    facts, through_the_bank = [], Counter()
    for number in range(1, 11):
        day, tender = first + timedelta(chance.randrange(5)), chance.choice(("cash", "check", "card", None))
        later, last = day + timedelta(chance.randrange(3)), day + timedelta(3)
        if tender:
            facts.append(payment := receipt_of(number, some_shares(chance), day, 20, tender=tender))
            facts.append(paid(10, "J", str(later), receipt=f"R-{number}", party="2"))
        else:
            facts.append(
                payment := paid(100 + number, "J", str(day), receipt=f"R-{number}", party=chance.choice("123"))
            )
        if chance.random() < 0.7:
            fee, short = 2 if tender == "card" else 0, chance.choice((0, 3))
            amount, more = (
                payment["amount"] - fee - short,
                {"fee": fee or None, "discrepancy": "Short" if short else None},
            )
            facts.append(deposited(f"R-{number}", amount, f"D-{number}", str(later), **more))
            through_the_bank[later] += amount
        if tender and chance.random() < 0.4:
            facts.append(refunded(4, f"R-{number}", str(later)))
            through_the_bank[later] -= 4
        if tender == "check" and chance.random() < 0.6:
            facts.append(returned(f"R-{number}", str(last)))
            through_the_bank[last] -= payment["amount"]
    ledger.import_facts(facts)
    journal, receipts = (ledger.report(name).to_dicts() for name in ("journal", "receipts"))
    for day in (first + timedelta(days) for days in range(9)):
        cash = accounts(line for line in journal if line["booked"] <= str(day)).get("cash", 0)
        banked = sum(amount for when, amount in through_the_bank.items() if when <= day)
        assert cash == banked + sum(undeposited(ledger, as_of=day))
        assert cash == sum(Decimal(row["amount"]) for row in receipts if row["date"] <= str(day))
