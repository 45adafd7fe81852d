"""The journal balances, ties to every other answer, and never changes in a closed month."""

import csv
import io
import json
import os
import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal

import openpyxl
import pytest

from ms4_es import Ledger, Refused
from ms4_es.accounting import closing as closing_the_books
from ms4_es.accounting import periods
from ms4_es.documents.exports.tabular import render
from tests import storm
from tests.books.desk import GROUNDS, accounts, as_in_sql, deposited, refunded, returned, taken, void
from tests.support import ROOT, fact, norwich_cited, opening, session_of, windsor_cited

SEEDS = range(int(os.environ.get("MS4_TEST_SEEDS", 1)))
SQL = """SELECT id, booked, effective, case_id, town, account, debit_cents, credit_cents, entry, prior_period, code,
         kind, party, receipt, source FROM ms4_v1_journal"""


def journal(ledger, **question):
    return ledger.report("journal", **question).to_dicts()


def query(path, sql, *parameters):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql, parameters).fetchall()


def total(ledger, report, column, **question):
    return sum(Decimal(row[column]) for row in ledger.report(report, **question).to_dicts())


def test_a_fine_is_booked_when_it_becomes_owed_and_not_on_the_day_charged_for(ledger, path):
    ledger.import_facts(
        [
            opening("2026-06-20T09:00"),
            fact("NoticeServed", "2026-06-22T10:00", method="hand"),
            fact("CitationIssued", "2026-07-02T09:00", number="C-1", method="hand"),
        ]
    )
    assert journal(ledger, end="2026-06-30") == []
    owed = [each for each in journal(ledger, end="2026-07-02") if each["account"] == "receivable"]
    assert [(each["booked"], each["effective"][5:]) for each in owed] == [
        ("2026-07-02", day) for day in ("06-26", "06-27", "06-28", "06-29", "06-30", "07-01", "07-02", "07-02")
    ]
    sums = "SELECT SUM(amount_cents) FROM ms4_v1_bookings WHERE {} <= '2026-06-30'"
    assert [query(path, sums.format(day))[0][0] for day in ("effective", "booked")] == [125_000, None]


def test_each_kind_of_money_reaches_its_own_account(books):
    books.import_facts(
        [
            *(taken(applied="A=100"), refunded("30"), deposited(amount="249", discrepancy="A torn bill")),
            *(
                taken("R-2", "80", "B=10"),
                returned("R-2"),
                fact("CostCharged", "2026-04-01", "B", amount="7", reason="Lab"),
            ),
            fact("DebtWrittenOff", "2026-05-01", "B", amount="107", **GROUNDS),
            fact("FinePaid", "2026-06-01", "B", amount="40"),
            {"type": "AccountMapped", "at": "2026-06-01", "town": "norwich", "account": "cash", "code": "1010"},
        ]
    )
    lines = journal(books, town="norwich")
    assert accounts(lines) == {
        "cash": 259,
        "over_short": 1,
        "unapplied": -120,
        "fines": -200,
        "costs": -7,
        "bad_debt": 107,
        "recoveries": -40,
    }
    assert {each["code"] for each in lines if each["account"] in ("cash", "fines")} == {"1010", "fines"}
    assert (total(books, "day-sheet", "net"), total(books, "receipt-book", "unapplied")) == (260, 120)
    assert accounts(books.report("journal-summary", town="norwich").to_dicts()) == accounts(lines)


def test_interest_and_a_late_penalty_are_booked_to_the_cent(ledger, path):
    for town in ("kokomo", "templecity"):
        ledger.adopt((ROOT / "examples" / "packs" / f"{town}.toml").read_text(encoding="utf-8"))
    ledger.import_facts(
        [
            opening("2026-03-02T09:00", "kokomo", case="K"),
            fact("CostsBilled", "2026-04-01", "K", number="B-1", amount="33.33", method="hand"),  # under a cent a day
            opening("2026-01-12T09:00", "templecity", case="T"),
            fact("CitationIssued", "2026-01-12T10:00", "T", number="C-1", method="hand", amount="75"),
        ]
    )
    ledger.close_books(town="kokomo", through="2026-06-30")
    ledger.record(fact("FinePaid", "2026-06-01", "K", amount="10"))
    lines, interest = journal(ledger, end="2026-09-30"), ledger.statement("K", as_of="2026-09-30").money.interest
    assert (accounts(lines)["interest"], accounts(lines)["penalties"]) == (-interest, -75) and 0 < interest < 1
    assert accounts(lines)["receivable"] == total(ledger, "overdue", "receivable", as_of="2026-09-30")
    assert sorted((row[:-1] for row in query(path, f"{SQL} WHERE booked <= '2026-09-30'")), key=str) == as_in_sql(lines)


def test_a_late_correction_is_booked_in_the_first_open_month(books, path):
    entry = books.record(taken()).entries[0]
    head, root = books.head(), books.verify().root
    done = books.close_books(town="norwich", through="2026-03-31", anyway="It is in the safe")
    assert (done.entry, done.root, done.totals["cash"], done.totals["receivable"]) == (head + 1, root, 250, 0)
    march = journal(books, town="norwich", end="2026-03-31")
    books.correct(entry, {"applied": "A=100,B=60"}, **GROUNDS)
    books.record({"type": "AccountMapped", "at": "2026-06-01", "town": "norwich", "account": "cash", "code": "1010"})
    april = journal(books, town="norwich", start="2026-04-01")
    assert {(each["booked"], each["effective"], each["prior_period"]) for each in april} == {
        ("2026-04-01", "2026-03-10", True)
    }
    assert accounts(april) == {"receivable": 40, "unapplied": -40}
    assert books.close_books(town="norwich", through="2026-05-31", anyway="Still there").prior_period == len(april) // 2
    books.record(void(books.receipt("R-1").entry))
    lines = journal(books, town="norwich")
    assert lines[: len(march + april)] == march + april and accounts(lines) == {"receivable": 200, "fines": -200}
    assert sorted((row[:-1] for row in query(path, f"{SQL} WHERE town = 'norwich'")), key=str) == as_in_sql(lines)
    assert journal(books, town="norwich", known_at=head) == march


def test_a_closed_month_outlasts_a_change_in_the_arithmetic(books, monkeypatch):
    books.close_books(town="norwich", through="2026-03-31")
    march, netted = journal(books, town="norwich"), periods.booked_within
    doubled = lambda own, start, end: [  # noqa: E731
        each._replace(cents=each.cents * (2 if end == date(2026, 3, 31).toordinal() else 1))
        for each in netted(own, start, end)
    ]
    monkeypatch.setattr(periods, "booked_within", doubled)
    lines = journal(books, town="norwich")
    assert lines[: len(march)] == march and accounts(lines[len(march) :]) == {"receivable": 200, "fines": -200}


def test_a_close_out_of_order_is_refused_and_stores_nothing(books, ms4):
    assert ms4("close", "--town", "norwich", "--through", "2026-04-30", "--dry-run").code == 0
    assert "Recorded entry 12" in ms4("close", "--town", "Norwich", "--through", "2026-04-30").out
    for through, cause in [
        ("2026-03-31", "closed through 2026-04-30 already"),
        ("2026-04-30", "closed through 2026-04-30 already"),
        ("2026-05-30", "give 2026-05-31"),
        ("2026-12-31", "has not ended"),
        ("1999-01-31", "no books before"),
    ]:
        with pytest.raises(Refused, match=cause):
            books.close_books(town="norwich", through=through)
    with pytest.raises(Refused, match="stays closed"):
        books.record(void(12))
    assert books.head() == 12


def test_a_close_trusts_no_stored_table_and_a_long_one_survives_an_export(books, path, tmp_path, monkeypatch):
    lines = journal(books, town="windsor")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE projection_postings SET cents = 1")
    monkeypatch.setattr(closing_the_books, "_ENTRY_SIZE", 100)
    assert books.close_books(town="windsor", through="2026-04-30").entry < books.head()
    books.export(tmp_path / "log.jsonl")
    with Ledger(tmp_path / "log.jsonl", clock=session_of(books).clock) as exported:
        assert [line for line in journal(exported, town="windsor") if line["case"]] == lines


def test_the_audit_finds_a_closed_line_that_was_changed_for_sql(books, path):
    books.close_books(town="norwich", through="2026-03-31")
    books.project()
    assert "closed_lines" not in str(books.audit().to_dict())
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE projection_closed_lines SET cents = 1")
    assert "closed_lines" in str(books.audit().to_dict())


def test_every_form_has_the_same_lines_and_text_stays_text(ledger):
    odd = '=A; (x)  "1096-02-29", [2026-01-01] date:2020-01-01'
    ledger.import_facts([*windsor_cited(odd), *norwich_cited("A"), taken(odd, applied="A=5")])
    report = ledger.report("journal", as_of="2026-03-13")
    lines = report.to_dicts()
    assert render(report, "json").decode() == json.dumps(lines, indent=2) + "\n"
    written = [*csv.DictReader(io.StringIO(render(report, "csv").decode()))]
    assert [(each["id"], each["debit"], each["prior_period"]) for each in written] == [
        (each["id"], each["debit"], "false") for each in lines
    ]
    assert {each["case"][:2] for each in written} == {"", "A", "'="}
    sheet = [*openpyxl.load_workbook(io.BytesIO(render(report, "xlsx"))).active.values]
    assert [(row[0], row[7], row[9]) for row in sheet[1:]] == [(x["id"], Decimal(x["credit"]), False) for x in lines]
    assert [line.split()[0] for line in render(report, "table").decode().splitlines()[2:-2]] == [x["id"] for x in lines]
    assert report.rows[3:5] == [*report.rows][3:5] and report.rows[-1] == [*report.rows][-1]


@pytest.fixture(scope="module", params=SEEDS)
def walked(request, tmp_path_factory):
    """A random walk in which each town closes its books now and then, and a job follows the feed of changes."""
    path, take = tmp_path_factory.mktemp("walk") / "ledger.ms4", storm.Walk.take
    closed, copy, seen = {}, [], Counter()

    def follow(ledger):
        head = ledger.project()
        changed = {row[0] for row in query(path, "SELECT source FROM ms4_v1_changes WHERE entry > ?", seen["entry"])}
        lines = query(path, f"{SQL} WHERE booked < '2025-03-01'")
        copy[:] = [row for row in copy if row[-1] not in changed] + [row for row in lines if row[-1] in changed]
        seen["wrong"] += Counter(copy) != Counter(lines)
        seen["entry"] = head

    def take_and_close(walk, ledger, step, now):
        seen["steps"] += 1
        through = str(now.date().replace(day=1) - timedelta(days=1))
        if seen["steps"] % 15 == 0 and now.day > 1 and through > closed.get(walk.town, [""])[0]:
            before = journal(ledger, town=walk.town, end=through)
            entry = ledger.close_books(town=walk.town, through=through, anyway="A made-up walk").entry
            after = journal(ledger, town=walk.town, end=through)
            assert [line for line in after if line["entry"] != entry] == before  # it adds only its valuation
            closed[walk.town] = through, after
        if seen["steps"] % 50 == 0:
            follow(ledger)
        take(walk, ledger, step, now)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(storm.Walk, "take", take_and_close)
        storm.build(path, request.param + 1, 14, later=True)
    ledger = Ledger(path)
    ledger.import_facts(
        windsor_cited("late") + [each | {"at": each["at"].replace("2026", "2024")} for each in windsor_cited("old")]
    )
    follow(ledger)
    return ledger, path, closed, seen


@pytest.mark.slow
def test_on_a_random_walk_the_receivable_ties_on_every_open_day(walked):
    ledger, _, closed, _ = walked
    for town, (through, _) in closed.items():
        moved, receivable, view = Counter(), Counter(), {}
        for line in journal(ledger, town=town, end="2025-08-31"):
            if line["account"] == "receivable":
                moved[line["booked"]] += Decimal(line["debit"]) - Decimal(line["credit"])
        days = [str(date.fromisoformat(through) + timedelta(days=count)) for count in range(1, 61)]
        for day in [each for each in days if each <= "2025-08-31"]:
            receivable[day] = sum(amount for booked, amount in moved.items() if booked <= day)
            view[day] = total(ledger, "aging", "receivable", town=town, as_of=day)
        assert receivable == view and len(view) > 1
        for day in [*view][::20]:
            cases = [row[0] for row in ledger.report("balances", town=town, as_of=day).rows]
            money = [ledger.statement(case, as_of=day).money for case in cases]
            assert sum(each.balance - each.written_off for each in money) == receivable[day]
            assert total(ledger, "balances", "balance", town=town, as_of=day) == sum(each.balance for each in money)
            for report in ("aging-by-party", "overdue", "roll-forward"):
                assert total(ledger, report, "receivable", town=town, as_of=day) == receivable[day], report
            assert accounts(journal(ledger, town=town, as_of=day)).get("receivable", 0) == receivable[day]


@pytest.mark.slow
def test_on_a_random_walk_closed_lines_stay_and_sql_agrees(walked):
    ledger, path, closed, seen = walked
    lines = journal(ledger, end="2025-06-30")
    assert len(closed) == 2 and any(each["prior_period"] for each in lines) and not seen["wrong"]
    for town, (through, before) in closed.items():
        assert journal(ledger, town=town, end=through) == before
        sums = accounts(before)
        net = sum(sums.get(account, 0) for account in ("receivable", "unenforceable", "allowance"))
        assert net == total(ledger, "valuation", "net", town=town, end=through)
    for debit, credit in zip(lines[::2], lines[1::2], strict=True):
        assert (debit["id"], debit["debit"]) == (credit["id"], credit["credit"]) and Decimal(debit["debit"]) > 0
    assert len({each["id"] for each in lines}) * 2 == len(lines)
    assert sorted((row[:-1] for row in query(path, f"{SQL} WHERE booked <= '2025-06-30'")), key=str) == as_in_sql(lines)
    sums = accounts(journal(ledger, end="2026-01-31"))
    assert sums.get("cash", 0) + sums.get("over_short", 0) == total(ledger, "day-sheet", "net")
    assert -sums.get("unapplied", 0) == total(ledger, "receipt-book", "unapplied")
    for start, end in (("2024-03-01", "2024-03-31"), ("2024-06-01", "2024-12-31")):
        assert all(row[4] >= 0 for row in ledger.report("roll-forward", start=start, end=end).rows)


@pytest.mark.parametrize(
    ("program", "name"), [("hledger", "journal"), ("hledger", "journal-summary"), ("ledger", "journal")]
)
@pytest.mark.slow
def test_the_real_programs_add_it_up(walked, tmp_path, program, name):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    ledger = Ledger(shutil.copy(walked[1], tmp_path))
    odd = "Né; (x)  | [2030-01-01] date:2030-01-01 a:: 1/0"
    facts = [*norwich_cited(odd), taken(odd, applied=[f"{odd}=5"])]
    mapped = {"type": "AccountMapped", "town": "norwich", "account": "receivable", "code": "(1200)  ; A/R"}
    ledger.import_facts([each | {"at": "2024-12-02"} for each in (*facts, mapped)])
    question = {"end": "2025-06-30"}
    (tmp_path / "books.journal").write_bytes(render(ledger.report(name, **question), "ledger"))
    command = [program, "-f", "books.journal", "balance", "--flat", "--no-total", "-e", "2025-07-01"]
    ran = subprocess.run(
        command, cwd=tmp_path, capture_output=True, encoding="utf-8", env=os.environ | {"LC_ALL": "C.UTF-8"}
    )
    assert ran.returncode == 0, ran.stderr
    sums = Counter()
    for amount, account in (line.split(None, 1) for line in ran.stdout.splitlines()):
        sums[account.rpartition(":")[2]] += Decimal(amount.lstrip("$"))
    assert {name: amount for name, amount in sums.items() if amount} == accounts(journal(ledger, **question))
