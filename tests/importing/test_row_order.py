"""The order of an export's rows never changes what is recorded."""

import random
import re

import pytest

from ms4_es import Refused
from tests.importing import test_maps, test_respondents, test_ticket_rows
from tests.importing.samples import export, recorded, swapped
from tests.support import ROOT

NEWEST_FIRST, BY_CASE = export("newest-first.csv"), export("newest-first.toml")
TICKETS = export("tickets-map.toml")
RIVALS = "no,date,fine,paid,due,seq\nT1,2026-01-05,100,40,60,9\nT1,2026-01-05,100,70,30,10\n"
KEYLESS = swapped(TICKETS, 'key = "no"\n', "")
TWINS = "no,date,fine,paid,due\nB,2026-01-05,100,40,60\nA,2026-01-05,50,0,50\nC,2026-01-05,50,5,45\n"
PARTIES = test_respondents.HEAD + test_respondents.TENANT + test_respondents.OWNER
SAMPLES = {
    "example": (test_maps.TICKETS, test_maps.MAP),
    "later example": ((ROOT / "examples/tickets/later.csv").read_text("utf-8"), test_maps.MAP),
    **{name: (export(f"tickets-{name}.csv"), TICKETS) for name in ("january", "march-paid", "march-gone")},
    "dismissed": (export("dismissed.csv"), export("dismissed-map.toml")),
    "newest first": (NEWEST_FIRST, BY_CASE),
    "shared cases": (test_maps.SITES, test_maps.SMALL),
    "decided": (test_ticket_rows.HEARINGS, test_ticket_rows.DOCKET),
    "restated": (test_ticket_rows.HEARINGS + "T1,2026-01-05,2026-02-20,Put off,75\n", test_ticket_rows.NOTED),
    "payments": (test_ticket_rows.PAYMENTS, test_ticket_rows.PAYING + 'per = "row"'),
    "rival payments": (test_ticket_rows.PAYMENTS, test_ticket_rows.PAYING),
    "rivals": (RIVALS, TICKETS),
    "rivals, settled": (RIVALS, 'take = "highest {seq}"\n' + TICKETS),
    "rival cases": (RIVALS, 'case = "{seq}"\n' + TICKETS),
    "twins": (TWINS, KEYLESS),
    "parties": (PARTIES, test_respondents.DOCKET),
}


def shuffles(text, count=5):
    head, *rows = text.splitlines(keepends=True)
    chance = random.Random(text)
    orders = [rows, rows[::-1], *(chance.sample(rows, len(rows)) for _ in range(count))]
    return [*dict.fromkeys(head + "".join(order) for order in orders)]


def outcome(load, text, ticket_map):
    """The facts and the comparison, or the refusal with each line's text in place of its number."""
    try:
        result = load(text, map=ticket_map)
    except Refused as error:
        lines = text.splitlines()
        return sorted(re.sub(r"line (\d+)", lambda found: lines[int(found[1]) - 1], str(one)) for one in error.problems)
    return result.facts, result.reconciliation.ours, result.reconciliation.theirs


@pytest.mark.parametrize("name", SAMPLES)
def test_any_order_gives_the_same_facts_or_the_same_refusal(name, load):
    text, ticket_map = SAMPLES[name]
    first, *others = (outcome(load, shuffled, ticket_map) for shuffled in shuffles(text))
    assert isinstance(first, list) == (name in ("rivals", "rival payments", "rival cases"))
    assert others == [first] * len(others)
    if not isinstance(first, list):
        load(text, map=ticket_map, dry_run=False)
        assert {load(shuffled, map=ticket_map).recorded for shuffled in shuffles(text, 1)} == {0}


def test_an_export_that_comes_newest_first_loses_nothing(load):
    assert recorded(load(NEWEST_FIRST, map=BY_CASE)) == [
        ("K1", "DischargeObserved", "2024-03-01", None),
        ("K1", "CitationIssued", "2024-03-01", "100.00"),
        ("K1", "CitationIssued", "2025-03-03", "200.00"),
    ]


@pytest.mark.parametrize(("take", "due"), [("first", 60), ("last", 30), ("highest {seq}", 30), ("lowest {paid}", 60)])
def test_the_map_says_which_of_two_rows_to_take(take, due, load):
    found = load(RIVALS, map=f'take = "{take}"\n{TICKETS}').reconciliation
    assert (found.ours, found.theirs) == (due, due)


@pytest.mark.parametrize("take", ["first", "last"])
def test_the_row_that_the_ledger_has_settles_it_until_a_later_export(take, load):
    load(RIVALS, map=f'take = "{take}"\n{TICKETS}', dry_run=False)
    assert load(RIVALS, map=TICKETS).recorded == 0
    assert "nothing shows which is later" in load.fault(RIVALS, map=TICKETS, exported="2026-03-31")


def test_twins_keep_the_serial_numbers_that_the_ledger_has(load):
    head, *rows = TWINS.splitlines(keepends=True)
    for count in (1, 2, 3):
        load(head + "".join(rows[:count]), map=KEYLESS, dry_run=False)
    later = load(swapped(TWINS, "50,5,45", "50,20,30"), map=KEYLESS, exported="2026-03-31")
    assert recorded(later) == [("R1B707D44A4-3", "FinePaid", "2026-03-31", "15.00")]


def test_an_empty_cell_is_filled_from_another_row(load):
    text = test_respondents.HEAD + "T1,C-1,2026-01-05,100,0,100,,\nT1,C-2,2026-01-09,50,0,150,Owner LLC,PO Box 1\n"
    assert load(text, map=test_respondents.DOCKET).facts[0]["respondent"] == "Owner LLC"


def test_an_earlier_citation_comes_in_once_the_violations_date_is_corrected(load, ledger):
    opened = load(NEWEST_FIRST.rsplit("K1", 1)[0], map=BY_CASE, dry_run=False).entries[0]
    assert "the case opens on Mar 3, 2025" in load.fault(NEWEST_FIRST, map=BY_CASE, exported="2026-03-31")
    ledger.correct(opened, {"at": "2024-03-01"}, reason="As the old system has it", approved_by="A. Supervisor")
    assert load(NEWEST_FIRST, map=BY_CASE, exported="2026-03-31").reconciliation.ours == 300
