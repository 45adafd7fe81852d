"""Several rows to a ticket, keys of several columns or none, and rules that match nothing."""

import pytest

from tests.importing.samples import export, recorded, rule, swapped

HEARINGS, DISMISSED, DISMISSING = map(export, ("row-for-each-hearing.csv", "dismissed.csv", "dismissed-map.toml"))
HEAD, PUT_OFF, LIABLE = HEARINGS.splitlines(keepends=True)
CITED = DISMISSING.split('[[fact]]\ntype = "DecisionEntered"')[0]
NOTED = CITED + rule("NoteAdded", at="{heard}", note="{result}")
DOCKET = NOTED + rule(
    "DecisionEntered", when="result", equals="Liable", at="{heard}", outcome="liable", amount="{fine}"
)
PAYING = CITED + rule("FinePaid", at="{on}", amount="{paid}")
PAYMENTS = "no,date,fine,on,paid\nT1,2026-01-05,100,2026-01-09,10\nT1,2026-01-05,100,2026-01-09,15\n"


@pytest.mark.parametrize("equals", ["Dismissed", "not_liable"])
def test_equals_takes_a_code_or_what_it_stands_for(equals, load):
    result = load(DISMISSED, map=swapped(DISMISSING, 'equals = "Dismissed"', f'equals = "{equals}"'))
    assert (result.reconciliation.ours, result.notes) == (0, ())


def test_a_rule_that_matches_no_row_is_reported_with_the_values_that_it_missed(load):
    result = load(swapped(DISMISSED, "Dismissed", "Dism."), map=DISMISSING)
    assert result.notes == (
        "fact[3] (DecisionEntered) matches no row: result is never 'dismissed'; no fact is made of 'dism.' there",
    )
    assert [(each.value, each.rows) for each in result.reconciliation.unmatched] == [("dism.", 1)]


def test_a_row_a_table_of_values_and_a_field_that_come_to_nothing_are_reported(load):
    only = 'key = "no"\n' + rule(
        "DischargeObserved", when="real", at="{date}", town="norwich", premises="Here", respondent="{first} {last}"
    )
    text = "no,date,real,first,last,how\nT1,2026-01-05,yes,,Example LLC,H\nT2,2026-01-05,no,,,H\n"
    assert [note.split(" where")[0] for note in load(text, map=only + '[values.how]\nH = "hand"').notes] == [
        "[values.how] has no effect, since no fact uses that column",
        "fact[1].respondent was left out in 1 row (first: line 2)",
        "no fact is made of 1 row: line 3",
    ]


@pytest.mark.parametrize("key", ['key = "no"', 'key = ["no", "heard"]\ncase = "{no}"', 'key = []\ncase = "{no}"'])
@pytest.mark.parametrize("rules", [DOCKET, NOTED], ids=["decided", "restated"])
@pytest.mark.parametrize("text", [HEARINGS, HEAD + LIABLE + PUT_OFF + LIABLE], ids=["in order", "shuffled"])
def test_each_row_of_a_ticket_gives_its_facts(key, rules, text, load):
    ticket_map = swapped(rules, 'key = "no"', key)
    result = load(text, map=ticket_map, dry_run=False)
    assert (result.reconciliation.ours, [*result.cases]) == (150, ["T1"])
    assert (result.types["DischargeObserved"], result.types["CitationIssued"]) == (1, 1)
    assert result.types["NoteAdded"] == 2 + ("[]" in key and text != HEARINGS)
    assert load(text, map=ticket_map).recorded == 0


def test_a_further_row_of_a_stored_ticket_needs_the_exports_date(load):
    load(HEAD + PUT_OFF, map=DOCKET, dry_run=False)
    assert load.fault(HEARINGS, map=DOCKET).startswith("line 3: exported: case T1 has no such NoteAdded")
    assert load(HEARINGS, map=DOCKET, exported="2026-03-31").reconciliation.ours == 150


def test_a_fault_in_any_row_stops_the_import(load):
    assert load.fault(swapped(HEARINGS, "2026-03-02", "later"), map=DOCKET).startswith("line 3: heard: 'later'")
    assert load.fault(swapped(HEARINGS, ",150", ",much"), map=NOTED).startswith("line 3: fine: 'much'")


def test_two_facts_at_one_time_need_per_row(load):
    assert 'give fact[3] per = "row"' in load.fault(PAYMENTS, map=PAYING)
    both = load(PAYMENTS, map=PAYING + 'per = "row"', dry_run=False)
    assert (both.reconciliation.ours, both.reconciliation.repeats) == (75, ())
    grown = load(PAYMENTS + "T1,2026-01-05,100,2026-01-09,20\n", map=PAYING + 'per = "row"', exported="2026-03-31")
    assert recorded(grown) == [("T1", "FinePaid", "2026-01-09", "20.00")]


def test_per_ticket_takes_one_fact_whatever_the_times(load):
    assert load(HEARINGS, map=swapped(NOTED, '"{result}"', '"{result}"\nper = "ticket"')).types["NoteAdded"] == 1


def test_what_a_used_row_says_otherwise_is_reported(load):
    (change,) = load(HEARINGS, map=DOCKET).reconciliation.changes
    assert (change.where, change.column, change.was, change.now) == ("line 3", "fine", "0.00", "150.00")


def test_a_key_of_several_columns_may_hold_a_date(load):
    text = "no,date,fine\n1,25/1/2026,10\n1,3/2/2026,20\n"
    by_both = swapped(CITED, 'key = "no"', 'key = ["no", "date"]')
    assert [*load(text, map=by_both, dates="day-first").cases] == ["1-2026-01-25", "1-2026-02-03"]
    clash = "no,book,date,fine\n1-2,3,2026-01-05,10\n1,2-3,2026-01-05,10\n"
    assert "same key, '1-2-3', in line 2" in load.fault(clash, map=swapped(by_both, '"date"]', '"book"]'))


def test_with_no_key_each_row_is_a_ticket_with_a_lasting_id(load):
    keyless = swapped(CITED, 'key = "no"', "", '"{no}"', '"1"')
    result = load("date,fine\n2026-01-05,10\n2026-01-05,10\n2026-01-06,5\n", map=keyless)
    assert ([*result.cases], result.reconciliation.ours) == (["R1B707D44A4-1", "R1B707D44A4-2", "R34D30A49C8-1"], 25)
    assert "nothing tells 1 row (first: line 3)" in result.notes[1]
