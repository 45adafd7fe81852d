"""Deposits and returns against a bank's file."""

import itertools
import random

import openpyxl
import pytest

from ms4_es.accounting.matching import Expected, Posted, paired
from tests.books.desk import deposited, refunded, returned, taken
from tests.support import fact

HEADER = "Posting Date,Description,Debit,Credit\n"
ROWS = ["03/13/2026,BRANCH DEPOSIT,,250.00", '03/18/2026,DEPOSIT,,"1,040.00"', "03/19/2026,RETURNED ITEM 0077,250.00,"]


@pytest.fixture
def banked(books):
    facts = [taken(reference="77"), deposited(), returned(), taken("R-2", "1040", None, "2026-03-12")]
    books.import_facts([*facts, deposited("R-2", "1040", "D-2", "2026-03-17"), refunded("40", "R-2", "2026-03-25")])
    return books


def test_a_bounced_check_is_one_item_and_days_in_transit_are_allowed(banked, ms4, tmp_path):
    (tmp_path / "bank.csv").write_text(HEADER + "\n".join(ROWS))
    found = ms4("reconcile", "bank.csv", "--town", "norwich", "--json").json
    assert [(each["book"]["number"], each["book"]["kind"], each["bank"]["where"]) for each in found["matched"]] == [
        *(("D-1", "deposit", "line 2"), ("D-2", "deposit", "line 3"), ("R-1", "return", "line 4"))
    ]
    assert "1 refund" in found["notes"][-1]
    hurried = ms4("reconcile", "bank.csv", "--town", "norwich", "--days", "1")
    assert hurried.code == 1 and "Only in the books: 1, for $250.00" in hurried.out


def test_each_side_lists_what_the_other_lacks(banked, tmp_path):
    banked.import_facts([taken("R-3", "5", None, "2026-03-30"), deposited("R-3", "5", "D-3", "2026-03-31")])
    banked.import_facts([taken("R-4", "6", None, "2026-04-20"), deposited("R-4", "6", "D-4", "2026-04-21")])
    book = openpyxl.Workbook()
    for row in [["Date", "Description", "Amount"], *(["2026-03-13", "Deposit", 250], ["2026-03-18", "Deposit", 1004])]:
        book.active.append(row)
    book.active.append(["2026-03-31", "Check 501", -40])
    book.save(tmp_path / "bank.xlsx")
    found = banked.reconcile(tmp_path / "bank.xlsx", town="norwich")
    assert [(each.number, each.in_transit) for each in found.only_in_books] == [
        *(("D-2", False), ("R-1", False), ("D-3", True))
    ]
    assert ([each.amount for each in found.only_at_bank], found.reconciled) == ([1004], False)
    assert [each.book.kind for each in found.matched] == ["deposit", "refund"]


def test_a_part_that_came_back_first_is_not_expected_again_with_the_rest(banked, tmp_path):
    part = fact("PaymentReturned", "2026-03-22", "A", amount="30", receipt="R-5")
    banked.import_facts([taken("R-5", "90", "A=50", "2026-03-21"), part, returned("R-5", "2026-03-28")])
    (tmp_path / "bank.csv").write_text(HEADER + "\n".join([*ROWS, "03/23/2026,RETURN,30,", "03/27/2026,RETURN,60,"]))
    assert banked.reconcile(tmp_path / "bank.csv", town="norwich").reconciled


def test_a_row_that_names_a_deposit_is_that_deposits():
    items = [Expected(100, 1, 1, 8, ["D-7"]), Expected(100, 2, 2, 9, ["D-8"])]
    assert paired(items, [Posted(100, 3, "DEP d 0008")]) == {0: 1}
    assert paired(items, [Posted(100, 3, "DEP D-80")]) == {0: 0}


def test_as_many_are_matched_as_any_pairing_could():
    chance = random.Random(1)
    for _ in range(200):
        days = [chance.randrange(8) for _ in range(4)]
        items = [Expected(1, day, day - chance.randrange(3), day + 2, []) for day in days]
        rows = [Posted(1, chance.randrange(10), "") for _ in range(4)]

        def fits(place, index, items=items, rows=rows):
            return items[index].earliest <= rows[place].day <= items[index].latest

        pairs, most = paired(items, rows), max(sum(map(fits, range(4), o)) for o in itertools.permutations(range(4)))
        assert all(map(fits, pairs, pairs.values())) and len({*pairs.values()}) == len(pairs) == most
