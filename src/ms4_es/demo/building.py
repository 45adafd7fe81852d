"""Builds the demo ledger by recording its cases one fact at a time, on a clock that follows the story."""

import secrets
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import holidays

from ms4_es.access.accounts import Accounts
from ms4_es.access.commit import transaction
from ms4_es.accounting import closing
from ms4_es.accounting.reconciliation import TRANSIT_DAYS, reconcile
from ms4_es.advisories import listening
from ms4_es.domain.zone import zone_named
from ms4_es.errors import LedgerError
from ms4_es.importing.bank.bank_file import read_bank_file
from ms4_es.law.ordinance.pack_file import built_in_packs
from ms4_es.ledger import Ledger
from ms4_es.recording import adoption, corrections, pipeline
from ms4_es.session import Actor, LedgerSession
from ms4_es.store.opening import new_log

SHOWN = "W-2026-001"
_ORIGIN = "ms4-es-demo"
_PROPOSER = "demo clerk"
_ZONE = zone_named("America/New_York").info
_OPERATORS = {
    **dict.fromkeys(("FinePaid", "ReceiptTaken"), "cashier"),
    **dict.fromkeys(("AccountMapped", "DepositMade", "ReceiptReturned", "BankReconciled", "BooksClosed"), "treasurer"),
    **dict.fromkeys(("EntryVoided", "AccrualExcused", "DebtWrittenOff"), "supervisor"),
}


def open_demo(location: str) -> tuple[Ledger, bool]:
    """The demo ledger, and whether it was built just now. Any other ledger in its place is left alone."""
    with suppress(LedgerError):
        ledger = Ledger(location)
        if ledger.ask(LedgerSession.origin).startswith(_ORIGIN):
            return ledger, False
    return build(location, datetime.now(UTC)), True


def build(location: str, now: datetime, *, planted: bool = True) -> Ledger:
    story = sorted(_story(now, planted), key=lambda step: step[0])
    with new_log(location) as log:
        adoption.begin(
            LedgerSession(log, lambda: story[0][0].astimezone(UTC) - timedelta(days=30), Actor("administrator")),
            built_in_packs(),
            _ORIGIN,
        )
        for entered, fact in story:
            operator = fact.pop("operator", _OPERATORS.get(fact["type"], "clerk"))
            _enter(LedgerSession(log, partial(entered.astimezone, UTC), Actor(operator)), fact)
    ledger = Ledger(location)
    ledger.project()
    return ledger


def _enter(session: LedgerSession, fact: dict[str, Any]) -> None:
    if fact["type"] == "BooksClosed":
        closing.close(session, fact["town"], fact["through"])
        return
    if fact["type"] == "BankReconciled":
        file = read_bank_file(Path(__file__).with_name(fact["file"]), dates=None, sheet=None)
        reconcile(session, fact["town"], file, start=fact["start"], end=fact["end"], days=TRANSIT_DAYS, record=True)
        return
    if fact.pop("proposed", False):  # only an account's reduction waits. Nobody knows this one's password
        Accounts(session).add(_PROPOSER, "clerk", secrets.token_urlsafe())
        session = session.acting_as(Actor(_PROPOSER, signed_in=True))
    anyway = fact.pop("anyway", None)
    files = (
        [corrections.Attachment("lab-report.txt", fact.pop("file").encode(), "Lab report")] if "file" in fact else []
    )
    submissions = corrections.with_evidence(fact, files)
    command = pipeline.RecordFacts(submissions, anyway, [file.content for file in files])
    if session.actor and fact.get("approved_by") == session.actor.name:  # a planted fault, which only an import takes
        command = replace(command, is_import=True)
    with listening(lambda *_: None), transaction(session, clock_confirmed=True) as tx:  # years may lie between entries
        pipeline.record_in(tx, command)


def _story(now: datetime, planted: bool) -> Iterator[tuple[datetime, dict[str, Any]]]:
    """Each fact, after the time at which it is entered."""
    data = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))
    cases = [case for case in data["cases"] + data["recent"] if planted or "planted" not in case]
    for fact in data["towns"] + [{"case": case["case"], **fact} for case in cases for fact in case["facts"]]:
        for name in fact.keys() & {"at", "until", "hearing_at"}:
            if fact[name][0] in "+-":
                days, clock = fact[name].split()
                day = now.astimezone(_ZONE).date() + timedelta(days=int(days))
                if name == "hearing_at":
                    day = holidays.country_holidays("US", "CT").get_nth_working_day(day - timedelta(days=1), 1)
                fact[name] = f"{day}T{clock}"
        happened = datetime.fromisoformat(fact["at"])
        soon = happened + timedelta(hours=1) if "T" in fact["at"] else datetime.combine(happened, time(16))
        yield (datetime.fromisoformat(fact.pop("entered")) if "entered" in fact else soon).replace(tzinfo=_ZONE), fact
