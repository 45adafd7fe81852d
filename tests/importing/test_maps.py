"""Another system's export, through a map."""

import csv
import io
import json
from datetime import datetime, time
from decimal import Decimal

import openpyxl
import pytest

from tests.importing.samples import swapped
from tests.support import ROOT

MAP, TICKETS = ((ROOT / "examples" / "tickets" / name).read_text("utf-8") for name in ("map.toml", "tickets.csv"))
SMALL = """
key = "Ticket #"
case = "OLD-{Site}"
balance = "Due"
as_of = 2026-03-12

[[fact]]
type = "DischargeObserved"
at = "{Day} {Time}"
town = "norwich"
premises = "{Site} Example Road"

[[fact]]
type = "CitationIssued"
at = "{Day}"
number = "{ticket}"
method = "{Served}"
amount = 100.50

[[fact]]
type = "FinePaid"
when = "Status"
equals = ["paid"]
at = "{Paid on}"
amount = "{Paid}"

[values.Served]
CM = "certified_mail"
"""
SITES = """\
Ticket #,Site,Day,Time,Served,Status,Paid on,Paid,Due
1,7,3/2/2026,0930,cm,PAID,3/9/2026,$150,($49.50)
2,7,3/3/2026,14:00,Hand,open,,,$100.50
3,9,3/4/2026,00:15A,CM,paid,3/20/2026,100.50,100.50
"""


def test_the_example_is_reconciled_and_its_gap_stays_open(load, ledger):
    dry, result = (load(TICKETS, map=MAP, dry_run=dry_run) for dry_run in (True, False))
    assert dry.reconciliation == result.reconciliation
    assert result.to_dict()["reconciliation"] == {
        "rows": 6,
        "tickets": 5,
        "as_of": None,
        "ours": "335.51",
        "theirs": "325.51",
        "differences": [
            {"where": "line 7", "case": "0000000505", "ours": "125.00", "theirs": "115.00", "difference": "10.00"}
        ],
        "repeats": [{"where": "line 5", "ticket": "0000000501", "first": "line 2", "differs": []}],
        "exported": None,
        "absent": [],
        "changes": [],
        "unmatched": [],
    }
    assert ledger.statement("0000000505").money.balance == Decimal("125.00")


def test_what_the_source_lacks_is_marked(load, ledger):
    load(TICKETS, map=MAP.replace('estimated = ["at"]', "", 1), dry_run=False)
    assert [(each.id, str(each.at), each.estimated) for each in ledger.statement("0000000505").timeline] == [
        ("0000000505/DischargeObserved", "2024-09-30 08:20:00-04:00", ()),
        ("0000000505/CitationIssued", "2024-09-30", ("method",)),
        ("0000000505/penalty", "2024-09-30", ("at",)),
    ]


def test_importing_again_adds_nothing_and_counts_what_was_recorded_since(load, ledger):
    first = load(TICKETS, map=MAP, dry_run=False)
    ledger.record({"type": "FinePaid", "case": "0000000505", "at": "2025-01-06", "amount": "10"})
    again = load(TICKETS, map=MAP, dry_run=False)
    assert (again.recorded, again.duplicates, again.reconciliation.differences) == (0, first.recorded, ())


def test_a_later_export_with_a_changed_amount_is_not_charged_twice(load):
    load(TICKETS, map=MAP, dry_run=False)
    fault = load.fault(swapped(TICKETS, ",3.2,", ",4.2,"), map=MAP)
    assert fault.startswith("line 4: exported: in case 0000000503, interest_amount went from '3.20' to '4.20'")


def test_a_repeat_with_other_values_is_refused_until_the_map_says_which_to_take(load):
    other = swapped(TICKETS.splitlines()[2], ",250,", ",$250.00,", "250.0,0.0,", "200,50,")
    fault = load.fault(f"{TICKETS}{other}\n", map=MAP)
    assert fault.startswith("line 8: payment_amount: ticket 0000000502 has '200.00' here and '250.00' in line 3")
    result = load(f"{TICKETS}{other}\n", map='take = "first"\n' + MAP)
    assert result.reconciliation.repeats[1].differs == ("payment_amount", "amount_due")
    assert result.facts == load(TICKETS, map=MAP).facts


def test_a_workbook_and_json_give_the_same_as_csv(load):
    header, *rows = csv.reader(io.StringIO(TICKETS))
    workbook = openpyxl.Workbook()
    workbook.active.append([name.replace("_", " ").title() for name in header])
    for row in rows:
        clock = time(int(row[2][:2]) + 12 * row[2].endswith("P"), int(row[2][3:5]))
        day = datetime.strptime(row[1], "%m/%d/%Y").date()
        workbook.active.append([row[0], day, clock, *row[3:5], *map(float, row[5:11]), row[11]])
    objects = json.dumps([dict(zip(header, row, strict=True)) for row in rows])
    assert load(workbook, "t.xlsx", map=MAP).facts == load(objects, map=MAP).facts == load(TICKETS, map=MAP).facts


def test_tickets_that_share_a_case_are_summed_as_of_the_export(load):
    result = load(SITES, map=SMALL)
    assert result.cases == {"OLD-7": 5, "OLD-9": 3}
    assert [fact["at"][11:16] for fact in result.facts if "premises" in fact or "violation" in fact] == [
        "09:30",
        "14:00",
        "00:15",
    ]
    assert [fact["method"] for fact in result.facts if "method" in fact] == ["certified_mail", "hand", "certified_mail"]
    assert (result.reconciliation.ours, result.reconciliation.differences) == (Decimal("151.50"), ())


def test_a_missing_balance_is_a_difference_and_an_unused_column_is_noted(load):
    result = load(swapped(SITES, "100.50,100.50", "100.50,,x", ",Due", ",Due,Clerk"), map=SMALL)
    assert [(each.case, each.theirs) for each in result.reconciliation.differences] == [("OLD-9", None)]
    assert result.notes == ("the map does not use Clerk",)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("balance =", "balanse =", "map.toml: balanse: there is no such key here; did you mean balance?"),
        ('key = "Ticket #"', "key = [1, 2]", "map.toml: key: give a column's name"),
        ("100.50", '100.50\nper = "day"', 'map.toml: fact[2].per: give "row" or "ticket"'),
        ("100.50", "0x" + "f" * 5000, "map.toml: the map is not valid TOML"),
        ("as_of = 2026-03-12", 'take = "newest"', 'map.toml: take: give "highest {Column}"'),
        ("[values", '[formats]\nDay = "%m/%Y"\n[values', 'map.toml: formats.Day: give "day-first"'),
        ("[values", '[formats]\nTime = "%I:%M"\n[values', 'map.toml: formats.Time: give "day-first"'),
        ("as_of = 2026-03-12", "respondents_split_on = 1", "map.toml: respondents_split_on: give the mark"),
        ('"FinePaid"', '"FinePayd"', "map.toml: fact[3].type: 'FinePayd' is no type of fact"),
        ('amount = "{Paid}"', "", "map.toml: fact[3].amount: FinePaid needs it"),
        ('"{Paid}"', '"{Paid"', "map.toml: fact[3].amount: '{Paid' has a stray brace"),
        ('"{Served}"', '"pigeon"', "map.toml: fact[2].method: 'pigeon' is not one of the choices"),
        ('"norwich"', '"norwitch"', "map.toml: fact[1].town: there is no town 'norwitch'"),
        ('when = "Status"', "", "map.toml: fact[3].equals: it needs `when`"),
        ("100.50", '100.50\nestimated = ["until"]', "map.toml: fact[2].estimated: this fact sets no 'until'"),
        (
            "[values",
            '[[fact]]\ntype = "FinePaid"\nat = "{Day}"\namount = 1\n[values',
            "map.toml: fact[4].name: fact[3]",
        ),
        ("as_of = 2026-03-12", 'as_of = "soon"', "map.toml: as_of: 'soon' is no date"),
        ("[values.Served]", "[values", "map.toml: the map is not valid TOML"),
        ("{Paid on}", "{Payd on}", "line 1: Payd on: there is no such column, and map.toml uses it in fact[3].at; did"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_in_the_map_names_its_key(old, new, fault, load):
    assert load.fault(SITES, map=swapped(SMALL, old, new)).startswith(fault)


def test_a_fault_in_the_export_names_its_line_and_column(load):
    faults = load.faults(swapped(SITES, "3/9/2026", "", "2,7,", ",7,", "CM,paid", "XX,paid"), map=SMALL)
    assert [each.split(": ")[:2] for each in faults] == [
        ["line 2", "Paid on"],
        ["line 3", "Ticket #"],
        ["line 4", "Served"],
    ]
