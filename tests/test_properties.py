"""What holds for every ledger. Each test is seeded, so a failure reproduces from its parameter."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal, localcontext
from random import Random

import pytest
from freezegun import freeze_time

from ms4_es import Ledger, Refused
from ms4_es.integrity.replay import replay
from ms4_es.reports.query import report
from tests.stories import any_entry, any_fact, lawful_start, moment
from tests.support import session_of, windsor_cited

pytestmark = pytest.mark.slow

TOWNS = {"A": "windsor", "B": "windsor", "C": "norwich"}
REPORTS = ("balances", "daily-violations", "timeline", "deadlines", "cases", "aging", "receipts")
SEEDS = range(int(os.environ.get("MS4_TEST_SEEDS", "5")))


def appends(ledger, chance, count):
    """Yields after each entry that the ledger accepts."""
    ledger.import_facts([each for case, town in TOWNS.items() for each in lawful_start(chance, case, town)])
    for serial in range(2, count):
        with suppress(Refused):
            ledger.import_facts([any_entry(chance, TOWNS, ledger.head(), serial)])
            yield


def total(rows, column):
    return sum(Decimal(row[column]) for row in rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_after_each_append_the_stored_projections_equal_a_fresh_replay(ledger, seed):
    chance = Random(seed)
    for _ in appends(ledger, chance, 30):
        assert ledger.project() == ledger.head()
        as_of = moment(chance, 120)
        for name in REPORTS:
            assert ledger.report(name, as_of=as_of) == report(session_of(ledger), name, as_of=as_of, stored=False)
    replayed = replay(session_of(ledger), with_days=True)
    assert (replayed.compared, replayed.mismatches) == (3, ())


@pytest.mark.parametrize("seed", SEEDS)
def test_the_reports_and_the_statements_add_up(ledger, seed):
    chance = Random(100 + seed)
    assert len([*appends(ledger, chance, 60)]) > 20
    for as_of in [moment(chance, 120) for _ in range(8)]:
        balances, days, aging = (
            ledger.report(name, as_of=as_of).to_dicts() for name in ("balances", "daily-violations", "aging")
        )
        statements = [ledger.statement(case, as_of=as_of) for case in TOWNS]
        assert total(days, "fines") == total(balances, "fines") == ledger.replay(as_of=as_of).money.fines
        assert total(days, "continuing") == sum(each.continuing for one in statements for each in one.violations)
        assert total(aging, "balance") == total(balances, "balance") == sum(each.money.balance for each in statements)
        for statement in statements:
            assert sum(each.amount for each in statement.allocations) == statement.money.paid
            assert (
                sum(-each.amount if each.account == "paid" else each.amount for each in statement.lines)
                == statement.money.balance
            )
            listed = ledger.report("deadlines", as_of=as_of, case=statement.case).to_dicts()
            told = [(each["rule"], str(each["due"]), each["status"]) for each in statement.to_dict()["deadlines"]]
            assert sorted(told) == sorted((each["rule"], str(each["due"]), each["status"]) for each in listed)


@pytest.mark.parametrize("seed", SEEDS)
def test_appending_never_changes_an_answer_at_an_earlier_known_at(ledger, seed):
    chance, answers = Random(200 + seed), {}

    def answer(known_at):
        asked = {"as_of": "2026-04-15", "known_at": known_at}
        return [ledger.explain(case, **asked) for case in TOWNS], ledger.report("deadlines", **asked)

    for _ in appends(ledger, chance, 25):
        answers[ledger.head()] = answer(None)
    assert len(answers) > 10 and all(answer(head) == then for head, then in answers.items())


@pytest.mark.parametrize("seed", SEEDS)
def test_shuffling_a_files_rows_changes_no_answer(ledger, tmp_path, clock, seed):
    chance = Random(300 + seed)
    rows = [each for case, town in TOWNS.items() for each in lawful_start(chance, case, town)]
    for serial in range(2, 40):
        case = chance.choice([*TOWNS])
        row = any_fact(chance, case, TOWNS[case], serial)
        if not any((each["case"], each["at"][:10]) == (case, row["at"][:10]) for each in rows):  # no exact ties
            with suppress(Refused):
                ledger.import_facts([*rows, row], dry_run=True)
                rows.append(row)
    ledger.backup(tmp_path / "other.ms4")
    other = Ledger(tmp_path / "other.ms4", operator="clerk", clock=clock)
    ledger.import_facts(rows)
    other.import_facts(chance.sample(rows, len(rows)))
    assert len(rows) > 20 and other.verify().root == ledger.verify().root


def test_no_answer_depends_on_the_machines_clock_or_decimal_context(ledger, path):
    ledger.import_facts(windsor_cited())

    def answers():
        reader = Ledger(path)
        return json.dumps(
            [
                reader.explain("X-1", as_of="2027-03-14").to_dict(),
                reader.report("balances", as_of="2027-03-14").to_dicts(),
            ]
        )

    expected = answers()
    for day in ("2026-01-01", "2045-06-30 03:00"):
        with freeze_time(day), localcontext(prec=3):
            assert answers() == expected


def test_as_of_defaults_to_now(ledger, path):
    ledger.import_facts(windsor_cited())
    ledger.statement("X-1")
    ends = datetime(2026, 3, 14, 15, tzinfo=UTC)
    for now, balance in ((ends - timedelta(seconds=1), "1250.00"), (ends, "1500.00")):
        with freeze_time(now):
            assert str(Ledger(path).statement("X-1").money.balance) == balance


def test_no_answer_depends_on_the_machines_zone_or_hash_seed(ledger, path):
    assert [*appends(ledger, Random(7), 40)]
    command = [
        sys.executable,
        "-m",
        "ms4_es",
        "explain",
        "A",
        "--json",
        "--as-of",
        "2026-04-15T00:30",
        "--ledger",
        path,
    ]
    machines = [
        {"TZ": "Pacific/Kiritimati", "PYTHONHASHSEED": "1", "LC_ALL": "C"},
        {"TZ": "America/Adak", "PYTHONHASHSEED": "2"},
    ]
    first, second = (
        subprocess.run(command, env=os.environ | each, capture_output=True, check=True).stdout for each in machines
    )
    assert first == second and json.loads(first)["as_of"] == "2026-04-15T00:30:00-04:00"
