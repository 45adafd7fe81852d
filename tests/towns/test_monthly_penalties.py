"""A late penalty that recurs, against sums made a month at a time."""

import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from ms4_es.domain.zone import HORIZON
from ms4_es.law.case_file import CaseFile
from ms4_es.law.receivables.postings import totals_of
from tests.law.facts import bounced, decided, paid, waived, withdrawn, written_off
from tests.support import fact, opening, session_of
from tests.towns.packs import PACKS
from tests.towns.test_every_citation_heard import CITED, SET

DUE = [*CITED, SET, decided("2026-03-31T09:30")]  # $400 is due on April 30, and $10 falls on each 1st from May on


@pytest.mark.parametrize(
    ("later", "penalties", "balance"),
    [
        ([], "80.00", "480.00"),
        ([paid("2026-04-30T23:00", "400")], "0.00", "0.00"),
        ([paid("2026-05-31", "400")], "10.00", "10.00"),
        ([paid("2026-06-01", "400")], "20.00", "20.00"),
        ([paid("2026-05-15", "399.99")], "80.00", "80.01"),
        ([paid("2026-05-15", "410"), bounced("2026-08-10", "410")], "80.00", "480.00"),
        ([waived("2026-06-15", "420")], "20.00", "0.00"),
        ([withdrawn("2026-06-15")], "20.00", "0.00"),
        ([decided("2026-06-15", "not_liable", kind="court")], "20.00", "0.00"),
    ],
)
def test_it_recurs_while_the_fine_itself_is_unpaid(given, ledger, later, penalties, balance):
    seen = given(*DUE, *later)("2026-12-15")
    assert (seen.money["penalties"], seen.balance) == (penalties, balance)
    with session_of(ledger).database.reading():
        file = CaseFile(*session_of(ledger).case("X-1")[:2])
    for now in [act.at + shift for act in file.acts for shift in (-1, 0)]:
        assert totals_of(file.postings, now) == file.at(now).totals(now)


@pytest.mark.parametrize(("billed", "day"), [("2025-12-31", 31), ("2026-02-07", 10)])
def test_it_keeps_its_day_through_short_months_and_changes_of_the_clocks(given, ledger, billed, day):
    ledger.adopt(PACKS["sampleburg"].replace('most_times = 6\nmost_in_all = "200.00"\n', ""))
    bill = fact("CostsBilled", billed, number="B-1", amount="33.30", method="hand")
    given(opening("2025-12-01T09:00", "sampleburg"), bill)
    with session_of(ledger).database.reading():
        file = CaseFile(*session_of(ledger).case("X-1")[:2])
    zone, runs = file.town.zone, [posting.run for posting in file.postings if posting.kind == "penalty"]
    days = [zone.local(at) for at in sorted(at for run in runs for at in range(run.first, run.end, run.step))]
    first = days[0].year * 12 + days[0].month
    assert [each.year * 12 + each.month - first for each in days] == [*range(len(days))]
    assert all(each.day == day or (each.day < day and date.fromordinal(each.toordinal() + 1).day == 1) for each in days)
    assert {(each.hour, each.minute) for each in days} == {(0, 0)} and days[-1].year >= zone.local(HORIZON).year - 1
    assert {run.each for run in runs} == {167} and len(runs) < 100


def test_the_working_gathers_months_that_are_alike(given):
    seen = given(*DUE, paid("2026-07-15", "100"))("2026-08-15")
    [working] = [each["working"] for each in seen.data["lines"] if each["kind"] == "penalty"]
    assert working[-4:] == [
        "A flat $10.00 is charged on the next day, and again each month while any of the fine itself is unpaid "
        "(Sampleburg Code § 12-7).",
        "From Friday, May 1, 2026 through Wednesday, July 1, 2026, with $400.00 unpaid: 3 times $10.00 is $30.00.",
        "On Saturday, August 1, 2026, with $300.00 unpaid: $10.00.",
        "If nothing more is paid, $10.00 is added on Tuesday, September 1, 2026.",
    ]


def test_a_debt_that_is_written_off_takes_its_later_penalties_with_it(given):
    seen = given(*DUE, written_off("2026-06-15", "420"))("2031-01-01")
    assert seen.money["written_off"] == seen.balance == "970.00"


def test_every_report_and_view_agrees_as_time_passes(given, ledger, path):
    given(*DUE, paid("2026-05-15", "100"))
    ledger.project()
    for day, months in (("2026-05-31", 1), ("2026-06-01", 2), ("2030-12-31", 56)):
        owed = 300 + 10 * months
        for report, column in (("balances", "balance"), ("aging", "balance"), ("standing", "established")):
            assert [each[column] for each in ledger.report(report, as_of=day).to_dicts()] == [f"{owed}.00"]
    [aged] = ledger.report("aging", as_of="2030-12-31").to_dicts()
    assert [*aged.values()].count("10.00") == 2 and aged["over_365"] == "740.00"  # the fine, and 44 months
    today = datetime.now(UTC)  # the views read the database's own clock
    seen = ledger.statement("X-1", as_of=today).money
    with closing(sqlite3.connect(path)) as sql:
        for query in (
            "SELECT balance_cents FROM ms4_v1_balances",
            "SELECT balance_cents FROM ms4_v1_aging",
            "SELECT established_cents FROM ms4_v1_standing",
        ):
            assert sql.execute(query).fetchall() == [(seen.balance * 100,)]
        booked = sql.execute("SELECT booked FROM ms4_v1_journal WHERE kind = 'penalty' AND account = 'penalties'")
        assert len(booked.fetchall()) * 10 == seen.penalties


def test_a_correction_in_a_closed_month_is_booked_in_the_first_open_one(given, ledger):
    given(*DUE, paid("2026-05-15", "40", id="check"))
    ledger.close_books(town="sampleburg", through="2026-07-31", anyway="It is in the safe")

    def penalties():
        lines = ledger.report("journal", town="sampleburg", as_of="2026-12-15").to_dicts()
        return [
            (str(each["booked"]), Decimal(each["credit"]) - Decimal(each["debit"]))
            for each in lines
            if each["account"] == "penalties"
        ]

    closed = [("2026-05-01", 10), ("2026-06-01", 10), ("2026-07-01", 10)]
    assert penalties()[:3] == closed and len(penalties()) == 8
    ledger.correct("check", {"amount": "400"}, reason="A zero was dropped", approved_by="manager")
    assert penalties() == [*closed, ("2026-08-01", -10), ("2026-08-01", -10)]
    assert ledger.statement("X-1").money.balance == 10 and not ledger.replay().mismatches
