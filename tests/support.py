"""Helpers that tests share. Every name and address in the tests is made up."""

import contextlib
import io
import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ms4_es.cli.main import main

ROOT = Path(__file__).parent.parent
NOW = datetime(2026, 12, 1, 17, 0, tzinfo=UTC)
OPENING = {"premises": "1 Example Road", "respondent": "Example LLC", "respondent_kind": "business"}


class Clock:
    """Starts at NOW, and moves only when told to."""

    def __init__(self, now=NOW):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def session_of(ledger):
    """For tests that look behind the public class."""
    return ledger._session


def fact(type, at, case="X-1", **fields):
    return {"type": type, "case": case, "at": at, **fields}


def opening(at, town="windsor", type="DischargeObserved", case="X-1", **fields):
    return fact(type, at, case, **{"town": town, **OPENING, **fields})


def number_in(case):
    """A town uses a citation's number once: C-1 in cases X-1 and N-1, C-2 in X-2, and so on."""
    return f"C-{case.rpartition('-')[2]}"


def windsor_cited(case="X-1"):
    """The cure period ends on 2026-03-09 at 11:00, and citation C-1 is served by hand the next day at 14:00."""
    return [
        opening("2026-03-05T09:00", case=case),
        fact("NoticeServed", "2026-03-06T10:00", case, method="hand"),
        fact("ReinspectionFailed", "2026-03-10T09:00", case),
        fact("CitationIssued", "2026-03-10T14:00", case, number=number_in(case), method="hand"),
    ]


def norwich_cited(case="X-1"):
    """Citation C-1, for $100, is served by hand on 2026-03-02, and allows until 2026-03-20."""
    return [
        opening("2026-02-25T10:00", "norwich", case=case),
        fact(
            "CitationIssued",
            "2026-03-02T10:00",
            case,
            number=number_in(case),
            method="hand",
            amount="100",
            until="2026-03-20",
        ),
    ]


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def run_ms4(*arguments):
    """Runs the command line in this process. An exception that would be a traceback fails the test."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    code = 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(each) for each in arguments])
        except SystemExit as stop:
            code = stop.code or 0
    return Ran(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
