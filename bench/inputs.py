"""The files that the benchmark reads. Each is made once, and kept in its folder."""

import json
from datetime import UTC, timedelta
from functools import partial
from itertools import groupby
from pathlib import Path

from bench.cases import FIRST, facts
from ms4_es import Ledger


def ledger(folder: Path, count: int) -> Path:
    """A ledger imported month by month, with its projections current."""
    path, draft = folder / f"{count}.ms4", folder / "draft.ms4"
    if not path.exists():
        draft.unlink(missing_ok=True)
        Ledger.create(draft, operator="bench", clock=lambda: FIRST.replace(tzinfo=UTC))
        for _, month in groupby(facts(count), key=lambda dated: (dated[0].year, dated[0].month)):
            batch = [*month]
            clock = partial((batch[-1][0] + timedelta(days=1)).replace, tzinfo=UTC)
            Ledger(draft, operator="bench", clock=clock).import_facts(fact for _, fact in batch)
        draft.rename(path)
    Ledger(path).project()
    return path


def json_lines(folder: Path, count: int) -> Path:
    path = folder / f"{count}.jsonl"
    if not path.exists():
        path.write_text("".join(json.dumps(fact) + "\n" for _, fact in facts(count)), encoding="utf-8")
    return path


def journal(folder: Path, count: int) -> Path:
    """As many two-posting transactions, over a few accounts. An account for each case would slow the peers down."""
    path = folder / f"{count}.journal"
    if not path.exists():
        entries = (
            f"{entered:%Y/%m/%d} {fact['case']}\n    receivable:{fact['type']}  $250.00\n    income:fines\n\n"
            for entered, fact in facts(count)
        )
        path.write_text("".join(entries), encoding="utf-8")
    return path


def start_afresh(path: Path) -> None:
    for file in path.parent.glob(f"{path.name}*"):
        file.unlink()
    Ledger.create(path, operator="bench")
