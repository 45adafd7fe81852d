"""The questions that were put to the first release, through the public API alone.

That release (commit 7bfbfc5) stored the walk of `tests/storm.py` for seed 1 and 14 cases, and then five made-up cases,
one for each answer that has since been corrected. Run under that release, this file wrote the export and the answers:

    python asking.py LEDGER FOLDER

They are never written again. Each corrected answer is in `corrections.py`, with its reason.
"""

import json
import lzma
import sys
from pathlib import Path

from ms4_es import Ledger

DAYS = ["2024-04-15", "2024-07-01T13:30", "2024-10-20", "2025-01-10", "2025-12-31"]
READINGS = ["accrual_start=citation_received", "part_period=charged", "accrual_stop=inspection"]
READINGS += ["appeal_stays_accrual=yes"]
REPORTS = ["balances", "daily-violations", "timeline", "deadlines", "cases", "aging", "receipts", "roll-forward"]
REPORTS += ["annual"]


def answers(ledger):
    """Each question in a few words, with its answer."""
    cases = sorted({each["case"] for each in ledger.entries() if each["case"]})
    for day in DAYS:
        for case in cases:
            explained = ledger.explain(case, as_of=day)
            yield f"explain {case} {day}", explained.to_dict()
            for reading in READINGS if explained.statement.violations and explained.alternatives else ():
                statement = ledger.statement(case, as_of=day, readings=dict([reading.split("=")]))
                yield f"show {case} {day} {reading}", statement.to_dict()
        for known_at in (ledger.head() // 2, ledger.head()):
            for name in REPORTS:
                yield f"{name} {day} {known_at}", ledger.report(name, as_of=day, known_at=known_at).to_dicts()


if __name__ == "__main__":
    stored, folder = Ledger(sys.argv[1]), Path(sys.argv[2])
    stored.export(folder / "walk.jsonl")
    (folder / "answers.json.xz").write_bytes(lzma.compress(json.dumps(dict(answers(stored))).encode()))
