"""Who is acting, and the one verdict on what they ask to store. It never depends on the interface."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ms4_es.access.reductions import Reduction, reductions_of
from ms4_es.access.roles import OFFICER, RULINGS, SUPERVISOR, Account, login_of
from ms4_es.access.roster import Roster
from ms4_es.access.routine import ROUTINE_DAYS, is_same, pending_appeal
from ms4_es.advisories import advise
from ms4_es.domain import events as e
from ms4_es.domain.catalog import title_of
from ms4_es.domain.entry import AnyEntry, Authority
from ms4_es.domain.zone import instant_of
from ms4_es.errors import Forbidden, Problem, Refused
from ms4_es.session import LedgerSession
from ms4_es.store.database import Database
from ms4_es.store.lookups.own_entries import own_entry_numbers
from ms4_es.store.side_tables.accounts import AccountRow, AccountTables, digest_of
from ms4_es.store.side_tables.controls import controls_in_force

NOT_YET_APPROVED = "(not yet approved)"  # stands in `approved_by` until an account approves the proposal

# These wait though no balance falls, since they can keep fines from being charged, hide what was done, or
# send payments elsewhere.
_ALWAYS_WAIT = (e.AccrualExcused, e.ReceiptRefunded, e.ContentPurged, e.ClockCorrected, e.LetterheadSet)
_SETTINGS = (e.ControlsAdopted, e.ControlsEnded)
# Only a supervisor records these without approval, whatever their effect. A correction includes a void.
_SUPERVISED = (e.FineWaived, e.DebtWrittenOff, e.EntryVoided, e.RulesAdopted)


class Approval(NamedTuple):
    proposal: int
    approver: str


@dataclass(frozen=True, slots=True)
class Writer:
    """The actor, as the ledger knows them at the start of a write."""

    name: str
    role: str | None  # None for whoever runs the program with no account
    two_person: bool  # controls are on, or are about to be: a supervisor's reductions wait too
    routine_days: int | None  # None if controls are off
    approval: Approval | None = None  # while their proposal is being carried out

    @property
    def account(self) -> Account:
        if self.role is None:
            raise Forbidden("this needs an account; sign in, or give an account's token", code="no_account")
        return Account(self.name, self.role)

    @property
    def needs_approvals(self) -> bool:
        """Whether their reductions become proposals."""
        return not self.approval and (self.two_person or self.role not in (None, SUPERVISOR))

    @property
    def authority(self) -> Authority | None:
        if not self.limited_by_role and not self.approval:
            return None
        return Authority(self.role, self.routine_days, *(self.approval or ()))

    @property
    def limited_by_role(self) -> bool:
        """Under controls nobody writes without an account. Otherwise an account keeps to its role."""
        return self.role is not None or self.routine_days is not None

    def require_types(self, type_names: Iterable[str]) -> None:
        if not self.approval and self.limited_by_role:
            for type_name in type_names:
                self.account.require_type(type_name)


class Verdict(NamedTuple):
    needs_approval: bool
    reductions: Sequence[Reduction] = ()


def identify(session: LedgerSession) -> Writer:
    """Finds the actor's account, with the role that it has now. Raises Forbidden for a token that is no account's."""
    actor, database, tables = session.actor, session.database, AccountTables(session.database)
    assert actor is not None, "a question can't write"
    controls, accounts = controls_in_force(database), tables.all()
    row = None
    if actor.signed_in or (actor.token and accounts):
        now = instant_of(session.clock())
        row = (
            tables.holding(digest_of(actor.token), "token", now) if actor.token else tables.named(login_of(actor.name))
        )
        if row is None:
            raise Forbidden(
                "the token or sign-in is no account's, or has expired or been ended; get a new one", code="no_account"
            )
        if controls and (logged := Roster(database).roles.get(row.login)) != row.role:
            raise Forbidden(
                f"the table of accounts makes {row.name} a {row.role}, but by the log the role is {logged or 'none'}; "
                "find out who changed the table, and have a supervisor set the role again"
            )
    two_person = bool(controls) or _rule_is_due(database, accounts)
    days = controls.routine_days if controls else ROUTINE_DAYS if two_person and row else None
    return Writer(row.name if row else actor.name, row.role if row else None, two_person, days)


def two_person_rule_applies(session: LedgerSession) -> bool:
    """It does once it is adopted, or once there are two supervisors, until it is ended."""
    with session.database.reading():
        database = session.database
        return bool(controls_in_force(database)) or _rule_is_due(database, AccountTables(database).all())


def _rule_is_due(database: Database, accounts: Iterable[AccountRow]) -> bool:
    """Whether there are two supervisors, and the rule has never been adopted."""
    supervisors = sum(account.role == SUPERVISOR for account in accounts)
    return supervisors >= 2 and not own_entry_numbers(database, e.ControlsAdopted)


def check(session: LedgerSession, writer: Writer, entries: Sequence[AnyEntry]) -> Verdict:
    """The verdict on a transaction that is not yet stored. Raises Forbidden, or Refused if it lacks an approver."""
    if writer.approval:
        return Verdict(needs_approval=False)
    writer.require_types(dict.fromkeys(entry.type for entry in entries if not entry.part_of))
    if not writer.needs_approvals:
        _check_approvers(entries)
        return Verdict(needs_approval=False)
    reductions = [*reductions_of(session, entries)]
    waits = any(not reduction.routine for reduction in reductions)
    return Verdict(waits or any(_always_waits(session, writer, entry) for entry in entries), reductions)


def check_scope(session: LedgerSession, writer: Writer, entries: Sequence[AnyEntry]) -> None:
    """A role voids only what it may record. A hearing officer acts in a pending appeal, or corrects their own entry."""
    if writer.role is None or writer.approval:
        return
    account = writer.account
    voids = [entry.fact.entry for entry in entries if type(entry.fact) is e.EntryVoided and not entry.part_of]
    for voided in session.log.entries(voids):
        account.require_type(voided.type)
        if account.role == OFFICER and login_of(voided.operator) != login_of(account.name):
            raise Forbidden(
                f"entry {voided.entry} is {voided.operator}'s, and a hearing officer corrects only their own"
            )
    for entry in entries if account.role == OFFICER else ():
        _check_who_ruled(session, account, entry.fact)
        if type(entry.fact) is e.EntryVoided or entry.replaces:
            continue
        case, town, _ = session.case(entry.case or "")
        if (appeal := pending_appeal(entry, case, town)) is None or appeal.kind == "court":
            raise Forbidden(
                f'a hearing officer records "{title_of(entry.type)}" only in a pending appeal to the town, and case '
                f"{case.id} has none that it fits; check its time, kind and party, or have the appeal recorded"
            )


def _check_who_ruled(session: LedgerSession, account: Account, fact: e.Event) -> None:
    """An officer may set a hearing before another, but never rules in the name of another's account."""
    name = fact.by if type(fact) is e.DecisionEntered else getattr(fact, "officer", None)
    if not name or isinstance(fact, (e.HearingScheduled, e.HearingContinued)):
        return
    if login_of(name) != login_of(account.name) and AccountTables(session.database).named(login_of(name)):
        raise Forbidden(f"{account.name} can't rule in the name of {name}; name the officer who ruled")


def _check_approvers(entries: Sequence[AnyEntry]) -> None:
    """With no proposal to approve, the second person is a name that is typed. An import only reports a bad one."""
    for entry in entries:
        if _approves_itself(entry):
            if entry.channel != "import":
                raise Refused([Problem("", "approved_by", f"{entry.operator} is recording it; name a second person")])
            advise("controls", f"{entry.operator} both records and approves this, and the audit will say so.")
            return


def _approves_itself(entry: AnyEntry) -> bool:
    return is_same(getattr(entry.fact, "approved_by", None), entry.operator)


def _always_waits(session: LedgerSession, writer: Writer, entry: AnyEntry) -> bool:
    """Whether an entry needs a second person whatever it does to any debt."""
    fact = entry.fact
    if writer.role == OFFICER:
        return bool(Roster(session.database).unconfirmed(writer.name))
    if getattr(fact, "approved_by", None) == NOT_YET_APPROVED or _approves_itself(entry):
        return True
    if isinstance(fact, (*_ALWAYS_WAIT, *_SETTINGS)) or entry.type in RULINGS:
        return True
    if writer.role != SUPERVISOR:
        return isinstance(fact, _SUPERVISED)
    amends_a_pack = type(fact) is e.RulesAdopted and entry.version > 1
    return amends_a_pack or (type(fact) is e.EntryVoided and entry.stream is not None)
