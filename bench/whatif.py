"""Times `ms4 whatif`, with all eight contentions, against `ms4 show` of the same case."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import inputs
from bench.timing import MS4, Row, against, seconds
from ms4_es import Ledger

_OPENING = {"town": "windsor", "premises": "1 Example Road", "respondent": "Example LLC"}
FACTS: dict[str, tuple[str, dict[str, Any]]] = {
    "DischargeObserved": ("2025-10-08T09:00", _OPENING),
    "NoticeServed": ("2025-10-09T10:00", {"method": "hand"}),
    "ReinspectionFailed": ("2025-10-14T09:00", {}),
    "CitationIssued": ("2025-10-14T14:00", {"number": "C-1", "method": "hand"}),
    "ReinspectionPassed": ("2025-10-28T11:00", {}),
    "FinePaid": ("2025-11-03", {"amount": "250"}),
    "DemandNoticeSent": ("2025-11-10", {}),
    "AppealFiled": ("2025-11-14", {}),
    "HearingScheduled": ("2025-11-17", {"hearing_at": "2025-12-09T10:00"}),
    "HearingHeld": ("2025-12-09T10:00", {"officer": "Example Officer", "appeared": True}),
}
# None conflicts with another, so all 256 combinations are priced.
CONTENTIONS = [
    {"name": "served later", "entry": "NoticeServed", "changes": {"at": "2025-10-12T10:00"}},
    {"name": "by mail", "entry": "NoticeServed", "changes": {"method": "certified_and_first_class"}},
    {"name": "never inspected", "entry": "ReinspectionFailed", "without": True},
    {"name": "cited later", "entry": "CitationIssued", "changes": {"at": "2025-10-16T14:00"}},
    {"name": "reported", "fact": {"type": "ComplianceReported", "at": "2025-10-22T12:00"}},
    {"name": "stopped sooner", "fact": {"type": "ReinspectionPassed", "at": "2025-10-24T12:00"}},
    {"name": "from receipt", "reading": "accrual_start=citation_received"},
    {"name": "part days", "reading": "part_period=charged"},
]


def rival_versions(folder: Path, _: int, runs: int) -> Iterator[Row]:
    target, file = folder / "contested.ms4", folder / "contentions.json"
    inputs.start_afresh(target)
    Ledger(target).import_facts(
        {"type": kind, "id": kind, "case": "X", "at": at, **rest} for kind, (at, rest) in FACTS.items()
    )
    file.write_text(json.dumps(CONTENTIONS), encoding="utf-8")
    asked = ("--as-of", "2025-12-31", "--json", "--ledger", target)
    show, whatif = seconds([MS4, "show", "X", *asked], [MS4, "whatif", "X", file, *asked], runs=runs)
    measured = f"{whatif:.2f} s, {whatif / show:.1f} times `ms4 show`"
    yield "`ms4 whatif`, 256 combinations of a case of 10 facts", measured, against(whatif, 5 * show, "5 times"), ""
