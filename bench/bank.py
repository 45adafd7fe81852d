"""Times `ms4 reconcile` on a year of an account that the town's other funds share, against `ms4 replay`."""

import csv
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from bench import inputs
from bench.timing import MS4, Row, against, seconds
from ms4_es import Ledger

_FUNDS = ("TAX COLLECTOR", "PAYROLL", "SEWER USE", "PARKS AND RECREATION", "VENDOR PAYMENT")


def _year(rows: int) -> tuple[list[dict[str, Any]], list[tuple[date, str, int]]]:
    """Made-up books and their bank rows. One row in 25 is a deposit of the ledger's, and some of its checks bounce."""
    chance, bank = random.Random(1), list[tuple[date, str, int]]()
    facts: list[dict[str, Any]] = [
        {"type": "BankRowsExplained", "at": "2025-01-01", "pattern": fund, "reason": fund.title()} for fund in _FUNDS
    ]
    for number in range(1, rows + 1):
        day, amount = date(2025, 1, 1) + timedelta(days=number * 350 // rows), chance.randrange(1, 20) * 50
        if number % 25:
            bank.append((day, f"{chance.choice(_FUNDS)} {number:08}", chance.choice((amount, -amount))))
            continue
        receipt = {"at": day, "receipt": f"R-{number}"}
        check = {"payer": f"Example {number} LLC", "tender": "check", "reference": str(number), "amount": amount}
        facts.append({"type": "ReceiptTaken", **receipt, **check})
        facts.append(
            {"type": "DepositMade", "at": day, "deposit": f"D-{number}", "receipts": f"R-{number}", "amount": amount}
        )
        bank.append((day + timedelta(days=1), "BRANCH DEPOSIT", amount))
        if number % 500 == 0:
            facts.append({"type": "ReceiptReturned", **receipt, "at": day + timedelta(days=5)})
            bank.append((day + timedelta(days=4), f"RETURNED ITEM {number}", -amount))
    return [{"town": "windsor", **fact} for fact in facts], sorted(bank)


def reconciling(folder: Path, count: int, runs: int) -> Iterator[Row]:
    """The command exits with 0 only if the year reconciles, so a wrong answer stops the run."""
    target, file = folder / "banked.ms4", folder / "bank.csv"
    facts, bank = _year(count // 2)
    inputs.start_afresh(target)
    Ledger(target).import_facts(facts)
    with file.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([("Date", "Description", "Amount"), *bank])
    replay, reconcile = seconds(
        [MS4, "replay", inputs.ledger(folder, count), "--as-of", "2025-12-31"],
        [MS4, "reconcile", file, "--town", "windsor", "--ledger", target],
        runs=runs,
    )
    measured = f"{reconcile:.2f} s, {reconcile / replay:.1f} times `ms4 replay`"
    yield f"`ms4 reconcile`, a year of {len(bank):,} rows", measured, against(reconcile, 2 * replay, "two replays"), ""
