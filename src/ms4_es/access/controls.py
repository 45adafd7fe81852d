"""The two-person rule: whether it is in force, switching it on and off, and changing its setting."""

from dataclasses import dataclass
from typing import Any

from ms4_es.access.commit import Transaction, transaction
from ms4_es.access.policy import two_person_rule_applies
from ms4_es.access.proposals import Request, waiting
from ms4_es.access.roles import SUPERVISOR, Account
from ms4_es.access.roster import Roster
from ms4_es.access.routine import ROUTINE_DAYS
from ms4_es.domain.answer import MayWait
from ms4_es.domain.events import ControlsAdopted, ControlsEnded
from ms4_es.domain.events.controls import Action
from ms4_es.domain.wording import counted
from ms4_es.errors import LedgerError, Problem, Refused
from ms4_es.session import LedgerSession, reason_in
from ms4_es.store.lookups.own_entries import own_entry_numbers
from ms4_es.store.side_tables.controls import controls_in_force

MOST_ROUTINE_DAYS = 30
CONTROLS_OFF = "Controls are off, so a supervisor, or whoever runs the program, can lower a fine alone."


@dataclass(frozen=True, slots=True)
class Holder:
    name: str
    role: str
    confirmed: bool  # if not, it counts as one person with whoever last changed it


@dataclass(frozen=True, slots=True)
class Controls(MayWait):
    """The two-person rule as it stood at one entry, with the accounts that the log then knew."""

    known_at: int
    in_force: bool
    entry: int | None  # the one that adopted it
    routine_days: int | None
    accounts: tuple[Holder, ...]
    waiting: tuple[int, ...]  # the undecided proposals
    pending: int | None = None  # the proposal, if what was asked for awaits a second person


def controls_at(session: LedgerSession, known_at: int, pending: int | None = None) -> Controls:
    adopted, roster = controls_in_force(session.database, known_at), Roster(session.database, known_at)
    adoptions = [number for number in own_entry_numbers(session.database, ControlsAdopted) if number <= known_at]
    return Controls(
        known_at=known_at,
        in_force=bool(adopted),
        entry=adoptions[-1] if adopted else None,
        routine_days=adopted.routine_days if adopted else None,
        accounts=tuple(
            Holder(roster.names[login], role, not roster.unconfirmed(login)) for login, role in roster.roles.items()
        ),
        waiting=tuple(made.entry for made in waiting(session, known_at)),
        pending=pending,
    )


def must_name_approver(session: LedgerSession, account: Account) -> bool:
    """Whether a form asks this account for the second person's name, since it can make no proposal."""
    return account.role == SUPERVISOR and not two_person_rule_applies(session)


def in_force(session: LedgerSession) -> bool:
    return controls_in_force(session.database) is not None


def adopt(session: LedgerSession, routine_days: int | None) -> Controls:
    """Adopting what is in force adds nothing. Another setting is a proposal."""
    with transaction(session, start_controls=False) as tx:
        tx.writer.account.require(SUPERVISOR, "adopting controls")
        current, pending = controls_in_force(session.database), None
        days = routine_days if routine_days is not None else current.routine_days if current else ROUTINE_DAYS
        if type(days) is not int or not 0 <= days <= MOST_ROUTINE_DAYS:
            raise Refused([Problem("", "routine_days", f"give a whole number from 0 to {MOST_ROUTINE_DAYS}")])
        if current is None:
            tx.adopt_controls(days)
        elif days != current.routine_days:
            summary = f"Make an inspection routine within {counted(days, 'day')}, in place of {current.routine_days}"
            pending = change(tx, "change_controls", {"routine_days": days}, summary)
        return controls_at(session, session.log.head(), pending)


def adopt_if_due(session: LedgerSession) -> None:
    """Starts the rule if the ledger has two supervisors. It takes the write lock only then."""
    if two_person_rule_applies(session) and not in_force(session):
        with transaction(session) as tx:
            tx.adopt_controls_if_due()


def end(session: LedgerSession, reason: str) -> Controls:
    reason = reason_in(reason)
    with transaction(session) as tx:
        tx.writer.account.require(SUPERVISOR, "ending controls")
        if controls_in_force(session.database) is None:
            raise LedgerError("controls are off already")
        pending = change(tx, "end_controls", {"reason": reason}, f"Switch the controls off; reason: {reason}")
        return controls_at(session, session.log.head(), pending)


def change(tx: Transaction, action: Action, fields: dict[str, Any], summary: str = "") -> int | None:
    """Proposes the change or, once it is approved, records it."""
    kind = ControlsEnded if action == "end_controls" else ControlsAdopted
    return tx.commit(tx.entries([kind(at=tx.now(), **fields)]), lambda: Request(action, summary, [fields]))
