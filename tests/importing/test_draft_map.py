"""A first draft of a map."""

import json
import tomllib
from decimal import Decimal

import pytest

from tests.importing.samples import export
from tests.support import ROOT

DOCKET = """\
Made-up docket;;;
Docket No.;Due Date;Violation Date;Street Address;Mailing Address;Hearing Date;Case Disposition;Imposed Fine;Amt Paid;\
Date Paid;Balance Due;Clerk {initials}
D1;2/4/2026;1/5/2026;1 Example Road;PO Box 1;3/2/2026;Not Liable;100,00;0;;0;ab
D2;2/4/2026;1/6/2026;;;3/2/2026;Liable;1.250,00;250,00;3/9/2026;1.000,00;cd
"""


@pytest.mark.parametrize(
    ("text", "due", "differing"),
    [
        ((ROOT / "examples/tickets/tickets.csv").read_text("utf-8"), "335.51", 1),
        (export("tickets-january.csv"), "160", 0),
        (export("dismissed.csv"), "0", 0),
        (export("row-for-each-hearing.csv"), "150", 0),
        (DOCKET, "1000", 0),
        (json.dumps([{"ticketId": 7, "issuedOn": "2026-01-05", "amount": 30, "balance": 30}]), "30", 0),
    ],
    ids=range(6),
)
def test_a_draft_brings_its_file_in(text, due, differing, load, ledger):
    found = load(text, map=ledger.draft_map(load.write(text, "old"), town="Norwich")).reconciliation
    assert (found.ours, len(found.differences)) == (Decimal(due), differing)


def test_a_draft_lists_the_columns_that_it_leaves_and_guesses_no_town(load, ledger):
    draft = ledger.draft_map(load.write(DOCKET, "old"))
    assert draft.endswith('does not use:\n#   "Due Date"\n#   "Clerk {initials}"\n')
    assert load.fault(DOCKET, map=draft).startswith("map.toml: fact[1].town:")


def test_a_heading_cannot_write_lines_of_its_own(load, ledger):
    text = 'no,date,"fine""\n[[fact]]\u2028{x}","y\ncase = ""z"""\n1,2026-01-05,5,a\n'
    draft = ledger.draft_map(load.write(text, "old"), town="norwich")
    assert (tomllib.loads(draft).keys(), load(text, map=draft).reconciliation.ours) == ({"key", "fact"}, 5)


def test_the_command_keeps_a_map_that_someone_has_edited(ms4, load, tmp_path):
    load.write(DOCKET, "old.csv")
    assert ms4("draft-map", "old.csv", "--town", "norwich", "--out", "m.toml").code == 0
    assert ms4("draft-map", "old.csv", "--town", "norwich").out == (tmp_path / "m.toml").read_text("utf-8")
    assert "someone's work" in ms4("draft-map", "old.csv", "--out", "m.toml").err
    assert "did you mean norwich" in ms4("draft-map", "old.csv", "--town", "norwitch").err


@pytest.mark.parametrize(
    "text",
    [
        export("fee-id.csv"),
        export("fee-id.csv").replace("FeeID", "Fee"),
        export("fee-id.csv").replace("FeeID", "Fine").replace("700000", "00"),
        export("fee-id.csv").replace("FeeID", "Fine Code").replace("700000", "5"),
    ],
    ids=["by its heading", "by its length", "by its zeros", "a code"],
)
def test_an_id_is_not_taken_for_money(text, load, ledger):
    draft = ledger.draft_map(load.write(text, "old"), town="norwich")
    assert 'amount = "{FeeAmount}"  # a guess: $400.00 in 2 rows, the largest $200.00' in draft
    assert [(money.column, money.total) for money in load(text, map=draft).totals] == [("FeeAmount", 400)]


@pytest.mark.parametrize(
    "text",
    [
        "no,date,Fine A,Fine B\n1,2026-01-05,50,75\n",
        "no,date,Sum\n1,2026-01-05,50\n",
        "no,date,fine_cents\n1,2026-01-05,5000\n",
    ],
)
def test_a_fine_whose_column_is_in_doubt_is_left_to_be_filled_in(text, load, ledger):
    draft = ledger.draft_map(load.write(text, "old"), town="norwich")
    assert load.fault(text, map=draft).startswith("map.toml: fact[2].amount:")


def test_a_flag_is_not_taken_for_a_dollar(load, ledger):
    text = "no,date,Fine,Paid\n1,2026-01-05,50,1\n2,2026-01-06,50,0\n"
    draft = ledger.draft_map(load.write(text, "old"), town="norwich")
    assert "FinePaid" not in draft and '#   "Paid"' in draft


def test_a_dry_run_shows_the_totals_first(ms4, load, ledger):
    load.write(ledger.draft_map(load.write(export("fee-id.csv"), "old.csv"), town="norwich"), "m.toml")
    assert [
        line.strip() for line in ms4("import", "old.csv", "--map", "m.toml", "--dry-run").out.splitlines()[2:4]
    ] == [
        "Money by column",
        "$400.00  FeeAmount, as CitationIssued (2 facts, the largest $200.00)",
    ]
