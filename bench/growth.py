"""Checks that one case's cost grows in line with its findings of fact, its payments on a joint bill and its parties."""

import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from bench.timing import Row, against
from ms4_es import Ledger
from ms4_es.law.ordinance.pack_file import built_in_packs

Facts = Iterator[dict[str, Any]]
_INTEREST = '\n[collections.interest]\npercent = "8"\non = ["bill"]\nlaw = "Made-up § 1"\nbasis = "text"\n'


def _fact(kind: str, day: int, **fields: Any) -> dict[str, Any]:
    return {"type": kind, "case": "X", "at": f"{date(2021, 3, 1) + timedelta(days=day)}T12:00", **fields}


def _cited() -> Facts:
    yield _fact("DischargeObserved", 0, town="windsor", premises="1 Example Road", respondent="Example LLC")
    yield _fact("NoticeServed", 1, method="hand", id="notice")
    yield _fact("ReinspectionFailed", 7)
    yield _fact("CitationIssued", 8, number="C-1", method="hand")


def _found(day: int, hour: int) -> dict[str, Any]:
    found_at = f"2021-03-03T{hour:02}:00"
    return _fact("FactFound", day, entry="notice", found_at=found_at, officer="Example Officer", reason="Testimony")


def notes_after_a_finding(count: int) -> Facts:
    yield from (*_cited(), _found(30, 10))
    for number in range(count):
        yield _fact("NoteAdded", 31 + number, note=f"Note {number}")


def findings(count: int) -> Facts:
    yield from _cited()
    for number in range(count):
        yield _found(30 + number, 8 + number % 8)


def joint_payments(count: int) -> Facts:
    yield from _cited()
    yield _fact("PartyAdded", 9, party="2", name="Example Owner", role="owner")
    yield _fact("CostsBilled", 10, number="B-1", method="hand", amount=f"{1000 * count}", parties=["1", "2"])
    for number in range(count):
        yield _fact("FinePaid", 60 + 2 * number, amount="1000", party=str(1 + number % 2))


def parties(count: int) -> Facts:
    yield from _cited()
    for number in range(2, count + 1):
        yield _fact("PartyAdded", 9, party=str(number), name=f"Example {number} LLC", role="contractor")
        yield _fact("NoticeServed", 10, method="hand", party=str(number))
        yield _fact("CitationIssued", 20, number=f"C-{number}", method="hand", party=str(number))


SHAPES: dict[str, tuple[Callable[[int], Facts], int]] = {
    "notes after a finding of fact": (notes_after_a_finding, 20),
    "findings of fact": (findings, 20),
    "payments on a joint bill with interest": (joint_payments, 12),
    "parties": (parties, 10),
}


def _cost(path: Path, facts: Facts, runs: int) -> float:
    """The least processor time that a replay and a statement take together."""
    path.unlink(missing_ok=True)
    pack = built_in_packs()[0].replace(
        "[periods]", '[periods]\ncost_payment = { length = 30, unit = "days", law = "Made-up § 2", basis = "text" }'
    )
    with Ledger.create(path, packs=[pack + _INTEREST]) as ledger:
        ledger.import_facts(facts)
        ledger.project()
        times = []
        for _ in range(runs):
            started = time.process_time()
            ledger.replay(as_of="2025-12-31")
            ledger.statement("X", as_of="2025-12-31")
            times.append(time.process_time() - started)
    return min(times)


def growth(folder: Path, _: int, runs: int) -> Iterator[Row]:
    for what, (facts, count) in SHAPES.items():
        small, large = (_cost(folder / "growth.ms4", facts(size), runs) for size in (count, 10 * count))
        work, measured = (
            f"One case of {10 * count} {what}: replay, show",
            f"{large:.2f} s, {large / small:.1f} times {count}",
        )
        yield work, measured, against(large, 15 * small, "15 times"), against(large, 10 * small, "10 times")
