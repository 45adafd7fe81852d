"""Switching the two-person rule on and off, and changing its setting."""

from dataclasses import dataclass

from ms4_es.access import own_stream
from ms4_es.access.gate import NeedsApproval, authenticated
from ms4_es.access.proposals import Held, propose, waiting
from ms4_es.access.roles import Account, require
from ms4_es.access.roster import Roster
from ms4_es.access.routine import ROUTINE_DAYS
from ms4_es.domain.answer import MayWait
from ms4_es.domain.events import AccountChanged, ControlsAdopted, ControlsEnded
from ms4_es.domain.events.controls import Action
from ms4_es.domain.wording import counted
from ms4_es.errors import LedgerError, Problem, Refused
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import own_entries
from ms4_es.store.side_tables.accounts import AccountTables
from ms4_es.store.side_tables.controls import Enclosures, controls_in_force

MOST_ROUTINE_DAYS = 30
CONTROLS_OFF = "Controls are off, so one person can lower a fine alone. `ms4 controls adopt` switches them on."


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
    database = session.database
    found, roster = controls_in_force(database, known_at), Roster(database, known_at)
    adoptions = [entry.entry for entry in own_entries(database, ControlsAdopted) if entry.entry <= known_at]
    holders = [Holder(roster.names[each], role, not roster.unconfirmed(each)) for each, role in roster.roles.items()]
    return Controls(
        known_at=known_at,
        in_force=bool(found),
        entry=adoptions[-1] if found else None,
        routine_days=found.routine_days if found else None,
        accounts=tuple(holders),
        waiting=tuple(entry.entry for entry in waiting(database, known_at)),
        pending=pending,
    )


def adopt(session: LedgerSession, account: Account, routine_days: int | None) -> int | None:
    """Inside the caller's write. Returns the proposal, if it is one. Adopting what is in force adds nothing."""
    require(account, "supervisor", "adopting controls")
    now = controls_in_force(session.database)
    days = routine_days if routine_days is not None else now.routine_days if now else ROUTINE_DAYS
    if type(days) is not int or not 0 <= days <= MOST_ROUTINE_DAYS:
        raise Refused([Problem("", "routine_days", f"give a whole number from 0 to {MOST_ROUTINE_DAYS}")])
    if now is None:
        Enclosures(session.database).create()
        fact = ControlsAdopted(at=own_stream.present_time(session), routine_days=days)
        own_stream.append(session, [*unlisted(session), fact])
    elif days != now.routine_days:
        summary = f"Make an inspection routine within {counted(days, 'day')}, in place of {now.routine_days}"
        return _ask(session, "change_controls", summary, {"routine_days": days})
    return None


def end(session: LedgerSession, reason: str) -> int | None:
    if controls_in_force(session.database) is None:
        raise LedgerError("controls are off already")
    authenticated(session)
    return _ask(session, "end_controls", f"Switch the controls off; reason: {reason}", {"reason": reason})


def _ask(session: LedgerSession, action: Action, summary: str, held: Held) -> int | None:
    try:
        carry_out(session, action, held)
    except NeedsApproval:
        return propose(session, action, summary, [held])
    return None


def carry_out(session: LedgerSession, action: Action, held: Held) -> None:
    kind = ControlsEnded if action == "end_controls" else ControlsAdopted
    own_stream.append(session, [kind(at=own_stream.present_time(session), **held)])


def unlisted(session: LedgerSession) -> list[AccountChanged]:
    """The entries that would make the log agree with the table of accounts."""
    roster, at = Roster(session.database), own_stream.present_time(session)
    rows = {row.login: row for row in AccountTables(session.database).all()}
    gone = [
        AccountChanged(at=at, account=roster.names[role], change="removed") for role in roster.roles if role not in rows
    ]
    return gone + [
        AccountChanged(at=at, account=row.name, change="listed", role=row.role)
        for row in rows.values()
        if roster.roles.get(row.login) != row.role
    ]
