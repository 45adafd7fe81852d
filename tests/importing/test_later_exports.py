"""An old system that stays in use, and is exported again and again."""

import random
from decimal import Decimal

import pytest

from tests.importing.samples import export, recorded, rule, swapped
from tests.support import fact

MAP, JANUARY, PAID, GONE = (
    export(f"tickets-{name}") for name in ("map.toml", "january.csv", "march-paid.csv", "march-gone.csv")
)
MARCH = "2026-03-31"
NAMED = swapped(MAP, '"1 Example Road"', '"1 Example Road"\nrespondent = "{name}"\nrespondent_address = "{address}"')
PEOPLE = "no,date,fine,paid,due,name,address\nT1,2026-01-05,100,40,60,Example LLC,PO Box 1\n"


@pytest.fixture
def bring(load):
    def bring(text, exported=None, map=MAP, anyway=None):
        """Imports it, checks that doing so again adds nothing, and returns what the dry run said."""
        dry = load(text, map=map, exported=exported, anyway=anyway)
        assert load(text, map=map, exported=exported, anyway=anyway, dry_run=False).recorded == dry.recorded
        assert load(text, map=map, exported=exported).recorded == load(text, map=map).recorded == 0
        return dry

    return bring


def test_what_was_paid_since_is_recorded_on_the_day_of_the_export(bring, ledger):
    bring(JANUARY)
    result = bring(PAID, MARCH)
    assert recorded(result) == [("T1", "FinePaid", MARCH, "60.00"), ("T2", "FinePaid", MARCH, "100.00")]
    assert (result.duplicates, result.reconciliation.differences) == (4, ())
    for case, before in (("T1", 60), ("T2", 100)):
        assert ledger.statement(case).timeline[-1].estimated == ("at",)
        assert [ledger.statement(case, as_of=day).money.balance for day in ("2026-03-30", MARCH)] == [before, 0]


def test_without_its_date_a_changed_sum_is_refused_with_the_fix(bring, load):
    bring(JANUARY)
    assert "if this is a later export, give its date" in load.fault(PAID, map=MAP)


def test_a_fall_in_a_sum_is_a_return(bring):
    bring(PAID)
    assert recorded(bring(JANUARY, MARCH)) == [
        ("T1", "PaymentReturned", MARCH, "60.00"),
        ("T2", "PaymentReturned", MARCH, "100.00"),
    ]


def test_an_earlier_export_again_changes_nothing(bring, load):
    bring(JANUARY, "2026-01-31")
    bring(PAID, MARCH)
    assert bring(JANUARY, "2026-01-31").reconciliation.differences == ()
    between = swapped(JANUARY, "40,60", "70,30")
    assert "holds a later export, of Mar 31, 2026" in load.fault(between, map=MAP, exported="2026-02-28")


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"map": MAP, "exported": "2027-01-01"}, "exported: 2027-01-01 is in the future"),
        ({"map": MAP, "exported": "soon"}, "exported: 'soon' is no date"),
        ({"map": MAP, "exported": "2026-01-05"}, "line 3: exported: it has a fact of Jan 6, 2026"),
        ({"exported": MARCH}, "exported: it dates another system's export"),
    ],
    ids=range(4),
)
def test_a_date_that_cannot_be_the_exports_is_refused(options, fault, bring, load):
    bring(JANUARY)
    assert load.fault(PAID, **options).startswith(fault)


def test_a_bad_cell_in_a_known_ticket_is_no_fall_to_nothing(bring, load):
    bring(JANUARY)
    assert load.fault(swapped(JANUARY, ",40,", ",forty,"), map=MAP, exported=MARCH).startswith("line 2: paid: 'forty'")


def test_a_ticket_that_left_the_source_is_named(bring, ms4, load):
    bring(JANUARY)
    found = bring(GONE).reconciliation
    assert [(each.ticket, each.ours) for each in found.absent] == [("T2", 100)]
    assert ([each.case for each in found.differences], found.ours, found.theirs) == (["T2"], 160, 60)
    out = ms4("import", load.write(GONE, "gone.csv"), "--map", "map.toml", "--exported", "3/31/2026").out
    assert "ticket T2 is absent from the source; case T2 owes $100.00 here" in out and "agrees" not in out


def test_the_tickets_of_another_map_or_a_later_day_are_not_absent(bring):
    bring(JANUARY)
    assert bring(GONE, map='case = "B-{no}"\n' + MAP, anyway="Another book").reconciliation.absent == ()
    assert bring(GONE, "2026-01-05").reconciliation.absent == ()


def test_keys_that_lost_their_zeros_do_not_bring_every_ticket_in_twice(bring, load):
    bring(JANUARY.replace("T", "00"))
    assert load.fault(PAID.replace("T", ""), map=MAP, exported=MARCH).startswith(
        "line 2: no: '1' is new, and the ledger"
    )


def test_a_payment_that_was_entered_in_both_systems_is_named(bring, ledger):
    bring(JANUARY)
    (entry,) = ledger.record(fact("FinePaid", "2026-02-10", "T1", amount="60")).entries
    assert [(each.case, each.like) for each in bring(PAID, MARCH, anyway="Both").lookalikes] == [("T1", entry)]


def test_a_changed_fine_is_a_charge_or_a_waiver_unless_a_decision_fixes_it(bring):
    decided = MAP + rule("DecisionEntered", when="heard", at="{heard}", outcome="not_liable")
    before = "no,date,fine,paid,due,heard\nT1,2026-01-05,100,0,100,\nT2,2026-01-05,100,0,100,\nT3,2026-01-05,9,0,9,\n"
    after = "no,date,fine,paid,due,heard\nT1,2026-01-05,70,0,70,\nT2,2026-01-05,125,0,125,\nT3,2026-01-05,0,0,0,3/2/26"
    bring(before, map=decided)
    result = bring(after, MARCH, decided)
    assert sorted(recorded(result)) == [
        ("T1", "FineWaived", MARCH, "30.00"),
        ("T2", "CostCharged", MARCH, "25.00"),
        ("T3", "DecisionEntered", "2026-03-02", None),
    ]
    assert result.reconciliation.differences == ()


def test_a_sum_with_a_date_of_its_own_keeps_it(bring):
    dated = swapped(MAP, 'at = "{date}"\namount = "{paid}"\nestimated = ["at"]', 'at = "{on}"\namount = "{paid}"')
    head, first = "no,date,fine,paid,due,on\n", "T1,2026-01-05,100,40,60,2026-01-20\n"
    bring(head + first, map=dated)
    so_far = head + "T1,2026-01-05,100,70,30,2026-02-10\n"
    assert recorded(bring(so_far, "2026-02-28", dated)) == [("T1", "FinePaid", "2026-02-10", "30.00")]


def test_new_rows_of_a_ticket_add_their_facts_in_any_order(bring):
    dated = swapped(MAP, 'at = "{date}"\namount = "{paid}"\nestimated = ["at"]', 'at = "{on}"\namount = "{paid}"')
    head, first = "no,date,fine,paid,due,on\n", "T1,2026-01-05,100,40,60,2026-01-20\n"
    bring(head + first, map=dated)
    result = bring(f"{head}T1,2026-01-05,100,40,20,2026-02-10\n{first}", MARCH, dated)
    assert (recorded(result), result.reconciliation.differences) == ([("T1", "FinePaid", "2026-02-10", "40.00")], ())


def test_a_new_address_is_a_dated_fact_and_may_change_back(bring, ledger):
    bring(PEOPLE, map=NAMED)
    for day, address in (("2026-02-28", "PO Box 2"), (MARCH, "PO Box 1")):
        (fact,) = bring(swapped(PEOPLE, "PO Box 1", address), day, NAMED).facts
        assert (fact["type"], fact["at"], fact["respondent_address"]) == ("RespondentIdentified", day, address)
    assert bring(swapped(PEOPLE, "PO Box 1", "PO Box 2"), "2026-02-28", NAMED).recorded == 0


def test_a_changed_outcome_is_a_new_decision(bring):
    decided, text = export("dismissed-map.toml").replace('equals = "Dismissed"\n', ""), export("dismissed.csv")
    bring(swapped(text, "Dismissed", "Liable"), map=decided)
    result = bring(text, MARCH, decided)
    assert (recorded(result), result.reconciliation.ours) == ([("T1", "DecisionEntered", MARCH, None)], 0)


def test_what_no_new_fact_can_record_is_named_until_it_is_corrected(bring, load, ledger):
    served = swapped(MAP, '"hand"', '"{how}"')
    text = "no,date,fine,paid,due,how\nT1,2026-01-05,100,0,100,hand\n"
    bring(text, map=served)
    later = swapped(text, "hand", "certified mail")
    result = load(later, map=served, exported=MARCH)
    (change,) = result.reconciliation.changes
    assert (result.recorded, change.column, change.recorded) == (0, "how", None) and "correct entry 5" in change.outcome
    ledger.correct(5, {"method": "certified_mail"}, reason="As the old system has it", approved_by="A. Supervisor")
    assert bring(later, MARCH, served).reconciliation.changes == ()


def test_a_payment_that_was_voided_here_does_not_come_back(bring, ledger):
    bring(JANUARY)
    ledger.record(fact("EntryVoided", "2026-02-02", "T1", entry="T1/FinePaid", reason="Twice", approved_by="A. Lee"))
    assert recorded(bring(PAID, MARCH))[0] == ("T1", "FinePaid", MARCH, "60.00")


@pytest.mark.parametrize("key", ['key = "no"', 'key = ["no", "date"]', 'case = "{no}"'])
def test_every_month_agrees_and_stays_as_it_was(key, bring, ledger):
    sums = (("CostCharged", "penalty", {}), ("FineWaived", "off", {"approved_by": "Unknown"}))
    ticket_map = swapped(MAP, 'key = "no"', key) + "".join(
        rule(kind, when=column, at="{date}", amount=f"{{{column}}}", reason=column, estimated=["at"], **more)
        for kind, column, more in sums
    )
    chance, tickets, months = random.Random(key), {}, []
    for month in range(1, 7):
        day = f"2026-{month:02}-28"
        tickets[f"T{month},2026-{month:02}-05"] = [100, 0, 0, 0]
        for values in tickets.values():
            values[chance.randrange(4)] = chance.choice([0, 10, 25, 100])
        rows = [f"{name},{a},{b},{c},{d},{a - b + c - d}\n" for name, (a, b, c, d) in tickets.items()]
        text = "no,date,fine,paid,penalty,off,due\n" + "".join(chance.sample(rows, len(rows)))
        found = bring(text, day, ticket_map).reconciliation
        assert (found.differences, found.absent) == ((), ())
        months.append((day, text, found.theirs))
    for day, text, due in months:
        assert sum(Decimal(row["balance"]) for row in ledger.report("balances", as_of=day).to_dicts()) == due
        assert bring(text, day, ticket_map).recorded == 0
