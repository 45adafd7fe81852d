"""An export that names several respondents for one ticket."""

import pytest

from tests.importing.samples import export, rule, swapped

MAP = swapped(
    export("tickets-map.toml"), '"1 Example Road"', '"Here"\nrespondent = "{who}"\nrespondent_address = "{at}"'
)
DOCKET = swapped(MAP, 'number = "{no}"', 'number = "{citation}"')
HEAD = "no,citation,date,fine,paid,due,who,at\n"
OWNER = "T1,C-1,2026-01-05,100,40,60,Owner LLC,PO Box 1\n"
TENANT = "T1,C-2,2026-01-05,50,10,40,Tenant LLC,PO Box 2\n"


def owed(ledger, case="T1"):
    return [(each.id, each.name, each.money.balance) for each in ledger.statement(case).parties]


def test_a_citation_that_they_share_is_owed_once(load, ledger):
    result = load(HEAD + OWNER + swapped(OWNER, "Owner", "Tenant"), map=MAP, dry_run=False)
    assert owed(ledger) == [("1", "Owner LLC", 60), ("2", "Tenant LLC", 0)]
    assert (result.reconciliation.differences, result.reconciliation.repeats) == ((), ())


@pytest.mark.parametrize("key", ['key = "no"', 'key = "citation"\ncase = "{no}"', 'key = ["no", "who"]\ncase = "{no}"'])
def test_each_owes_its_own_citation_whatever_the_order_of_a_later_export(key, load, ledger):
    ticket_map = swapped(DOCKET, 'key = "no"', key)
    load(HEAD + OWNER + TENANT, map=ticket_map, dry_run=False)
    assert owed(ledger) == [("1", "Owner LLC", 60), ("2", "Tenant LLC", 40)]
    later = HEAD + swapped(TENANT, "10,40", "30,20", "Box 2", "Box 3") + swapped(OWNER, "40,60", "25,75")
    for count in (3, 0):
        assert load(later, map=ticket_map, exported="2026-03-31", dry_run=False).recorded == count
    assert owed(ledger) == [("1", "Owner LLC", 75), ("2", "Tenant LLC", 20)]
    moved = next(each for each in ledger.statement("T1").timeline if each.type == "RespondentIdentified")
    assert (moved.fields["party"], moved.fields["respondent_address"]) == ("2", "PO Box 3")


def test_a_further_partys_payment_that_is_gone_is_returned_to_that_party(load, ledger):
    load(HEAD + OWNER + TENANT, map=DOCKET, dry_run=False)
    load(HEAD + OWNER + swapped(TENANT, "10,40", "0,50"), map=DOCKET, exported="2026-03-31", dry_run=False)
    assert owed(ledger) == [("1", "Owner LLC", 60), ("2", "Tenant LLC", 50)]


def test_one_cell_may_name_several(load, ledger):
    splitting = 'respondents_split_on = "|"\n' + MAP
    load(HEAD + swapped(OWNER, "Owner LLC", "Owner LLC | Tenant LLC"), map=splitting, dry_run=False)
    later = HEAD + swapped(OWNER, "Owner LLC", "Owner LLC|Builder LLC|TENANT LLC.")
    assert "'Builder LLC' is a new respondent" in load.fault(later, map=splitting)
    assert load(later, map=splitting, exported="2026-03-31", dry_run=False).types == {"PartyAdded": 1}
    assert [name for _, name, _ in owed(ledger)] == ["Owner LLC", "Tenant LLC", "Builder LLC"]


def test_further_columns_become_parties_by_rules_of_their_own(load, ledger):
    rules = [
        rule("PartyAdded", when=column, at="{date}", party=party, name=f"{{{column}}}", role=column)
        for party, column in (("2", "occupant"), ("3", "contractor"))
    ]
    text = HEAD.replace("\n", ",occupant,contractor\n") + OWNER.replace("\n", ",Tenant LLC,Builder LLC\n")
    assert [load(text, map=MAP + "".join(rules), dry_run=False).recorded for _ in range(2)] == [5, 0]
    assert [name for _, name, _ in owed(ledger)] == ["Owner LLC", "Tenant LLC", "Builder LLC"]
