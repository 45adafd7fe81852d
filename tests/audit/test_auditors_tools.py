"""Reports of citations and violations, samples, and the comparison of like cases."""

import shlex
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from ms4_es import Refused
from tests.support import fact, opening, windsor_cited


def cited(number, amount="250", category="oil", by="Officer A"):
    case = f"N-{number:02}"
    citation = fact("CitationIssued", "2026-03-02", case, number=f"C-{number}", method="hand", amount=amount, by=by)
    return [opening("2026-02-25", "norwich", case=case, category=category), citation]


def waived(number, by="Supervisor A", amount="50"):
    return fact("FineWaived", "2026-04-01", f"N-{number:02}", amount=amount, reason="Hardship", approved_by="X", by=by)


def like_cases(ledger):
    return next(each for each in ledger.audit().tests if each.name == "like_cases")


def test_a_small_fine_stands_out_among_its_own_kind_alone(ledger):
    amounts = [("250", "oil")] * 4 + [("100", "oil"), ("200", "oil")] + [("25", "leaves")] * 4
    ledger.import_facts(each for number, own in enumerate(amounts) for each in cited(number, *own))
    assert like_cases(ledger).result == "passed"
    ledger.import_facts([*cited(20, "25"), *cited(21, "250", "leaves")])
    low, high = sorted(like_cases(ledger).faults, key=lambda each: each.case)
    assert (low.case, high.case) == ("N-20", "N-21") and "fines $25.00" in low.message and "is $250.00" in low.message


def test_an_officer_whose_reductions_stand_out(ledger):
    ledger.import_facts(each for number in range(18) for each in cited(number, by=f"Officer {'ABC'[number % 3]}"))
    ledger.import_facts([waived(0), waived(1, "Supervisor B"), waived(2)])
    assert like_cases(ledger).result == "passed"
    ledger.import_facts([waived(number) for number in (3, 6, 9, 12)])
    officer, supervisor = (each.message for each in like_cases(ledger).faults)
    assert officer == "Of 6 cases that Officer A cited, 5 were reduced. Of the other officers' 12, it was 2."
    assert supervisor.startswith("Supervisor A made 6 reductions, of $300.00 in all.")


def test_citations_and_violations_tie_to_the_balances_and_to_their_views(ledger, path):
    ledger.import_facts([*windsor_cited(), fact("ReinspectionPassed", "2026-03-15T12:00"), *cited(1), waived(1)])
    ledger.record(opening("2026-04-01", case="X-2", type="ViolationFound", provision="3-169(b)"))
    citations, violations = (ledger.report(name).to_dicts() for name in ("citations", "violations"))
    assert [[each[name] for name in ("officer", "category", "fine", "daily_fines", "net")] for each in citations] == [
        ["Officer A", "oil", "250.00", "0.00", "200.00"],
        [None, None, "250.00", "1500.00", "1750.00"],
    ]
    assert [each["net"] for each in citations] == [each["balance"] for each in ledger.report("balances").to_dicts()][:2]
    assert [(each["category"], each["officer"], each["status"], each["periods"]) for each in violations] == [
        ("oil", None, "open", 0),
        (None, None, "corrected", 6),
        ("3-169(b)", "clerk", "open", 0),
    ]
    assert ledger.report("citations", as_of="2026-03-12").to_dicts()[1]["daily_fines"] == "750.00"
    with closing(sqlite3.connect(path)) as sql:
        query = "SELECT officer, net_cents FROM ms4_v1_citations ORDER BY case_id"
        assert sql.execute(query).fetchall() == [("Officer A", 20000), (None, 175000)]
        query = "SELECT periods, fine_cents, daily_fines_cents FROM ms4_v1_violations ORDER BY case_id"
        assert sql.execute(query).fetchall() == [(0, 25000, 0), (6, 25000, 150000), (0, 0, 0)]


def test_a_sample_is_the_same_later_and_can_be_drawn_without_the_program(ledger, clock, ms4):
    head = ledger.import_facts(each for number in range(12) for each in windsor_cited(f"X-{number:02}")).head
    first = ledger.sample("balances", size=4, seed=7, known_at=head)
    lowest = sorted(sorted(range(1, 13), key=lambda row: sha256(f"7,{row}".encode()).hexdigest())[:4])
    assert [row[0] for row in first.rows] == [f"X-{row - 1:02}" for row in lowest]
    clock.advance(days=9)
    ledger.import_facts(windsor_cited("A-1"))
    ran = ms4("sample", "balances", "--size", 4, "--seed", 7, "--known-at", head, "--json")
    assert ran.json == first.to_dicts() and "4 of 12 rows, by seed 7" in ran.err
    assert ms4(*shlex.split(ran.err.partition("again: ms4 ")[2]), "--json").json == ran.json
    assert {*first.rows} < {*ledger.sample("balances", size=5, seed="7", known_at=head).rows}
    assert len(ledger.sample("balances", size=99, seed=1).rows) == 13
    with pytest.raises(Refused, match="size"):
        ledger.sample("balances", size=0, seed=1)
