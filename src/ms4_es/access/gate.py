"""The one place through which every write passes. It judges the entries themselves, so no way in gets round it."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec.structs import replace as stamped

from ms4_es.access.reductions import Reduction, changes_the_law, may_touch, reductions_by
from ms4_es.access.roles import OFFICER, SUPERVISED, Account, Forbidden, login_of, require_for
from ms4_es.access.roster import Roster
from ms4_es.access.routine import is_same, pending_appeal
from ms4_es.advisories import advise
from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.catalog import title_of
from ms4_es.domain.entry import AnyEntry, Authority
from ms4_es.domain.money import dollars
from ms4_es.domain.zone import instant_of
from ms4_es.errors import LedgerError, Problem, Refused
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town
from ms4_es.session import LedgerSession
from ms4_es.store.side_tables.accounts import AccountTables, digest_of
from ms4_es.store.side_tables.controls import controls_in_force
from ms4_es.workers import chunks

# These wait though no balance falls today, since they can keep fines from being charged, or hide what was done.
_ALWAYS_WAIT = frozenset(
    {"AccrualExcused", "ReceiptRefunded", "ContentPurged", "ClockCorrected", "ControlsAdopted", "ControlsEnded"}
)
_BY_ANY_ROLE = (e.AccountChanged, e.ProposalRejected)  # the acts that make these check who may
_GET_A_TOKEN = "set MS4_TOKEN to your account's token (`ms4 user token NAME --with-password` prints a new one)"


class NeedsApproval(LedgerError):
    """Nothing was stored. A caller that knows how makes a proposal of it; for any other this is a refusal."""

    def __init__(self, reductions: Sequence[Reduction]) -> None:
        super().__init__("the ledger is under controls, and this needs a second person's approval")
        self.reductions = reductions


def admit(session: LedgerSession, entries: Sequence[AnyEntry]) -> Sequence[AnyEntry]:
    """The entries as they are to be stored, with who stood behind them. Raises Forbidden or NeedsApproval."""
    controls, caller = controls_in_force(session.database), session.caller
    if controls is None:
        return _without_controls(session, entries)
    if caller.approved:
        role = Roster(session.database).roles.get(login_of(session.operator))
        authority = Authority(role, controls.routine_days, *caller.approved)
        return [stamped(entry, authority=authority) for entry in entries]
    if all(type(entry.fact) is e.AccountChanged for entry in entries) and lacks_a_supervisor(session):
        return [stamped(entry, authority=Authority(None, controls.routine_days)) for entry in entries]
    account = authenticated(session)
    _check_role(session, account, entries)
    authority = Authority(account.role, controls.routine_days)
    entries = [stamped(entry, operator=account.name, authority=authority) for entry in entries]
    found = [*reductions_of(session, entries)]
    if any(not reduction.routine for reduction in found) or any(_waits(session, account, entry) for entry in entries):
        raise NeedsApproval(found)
    return entries


def would_wait(session: LedgerSession, entries: Sequence[AnyEntry]) -> bool:
    """For a preview. On a form it also raises what recording would."""
    try:
        if entries and session.strict:
            admit(session, entries)
    except NeedsApproval:
        return True
    except Forbidden:
        if session.caller.on_a_form:
            raise
        return not all(reduction.routine for reduction in reductions_of(session, entries))
    return False


def _without_controls(session: LedgerSession, entries: Sequence[AnyEntry]) -> Sequence[AnyEntry]:
    account, on_a_form = session.caller.account, session.caller.on_a_form
    if account:
        _check_role(session, account, entries)
    if entries[0].channel != "import":
        _check_approver(entries, refuse=on_a_form)
    if account and account.role == OFFICER:
        return [stamped(entry, authority=Authority(OFFICER)) for entry in entries]
    if account and on_a_form and not account.acts_as("supervisor"):
        for each in reductions_of(session, entries, new_cases=False):
            if not each.routine:
                raise Forbidden(
                    f"this would take {dollars(each.amount)} off case {each.case} ({each.undid}), which needs a "
                    "supervisor; ask one to record it"
                )
    return entries


def _check_approver(entries: Sequence[AnyEntry], *, refuse: bool) -> None:
    for entry in entries:
        forgives = entry.type in SUPERVISED or type(entry.fact) is e.CitationWithdrawn
        if forgives and is_same(approver := getattr(entry.fact, "approved_by", None), entry.operator):
            if refuse:
                raise Refused([Problem("", "approved_by", f"{approver} is recording it; name a second person")])
            advise("controls", f"{approver} both records and approves this, and the audit will say so.")
            return


def _check_role(session: LedgerSession, account: Account, entries: Sequence[AnyEntry]) -> None:
    exempt = (*_BY_ANY_ROLE, e.ProposalMade) if account.role == OFFICER else _BY_ANY_ROLE
    recorded = [entry for entry in entries if not isinstance(entry.fact, exempt)]
    for type_name in dict.fromkeys(entry.type for entry in recorded):
        require_for(account, type_name)
    for entry in recorded if account.role == OFFICER else ():
        case, town, _ = session.case(entry.case or "")
        if (appeal := pending_appeal(entry, case, town)) is None or appeal.kind == "court":
            raise Forbidden(
                f'a hearing officer records "{title_of(entry.type)}" only in a pending appeal to the town, and case '
                f"{case.id} has none that it fits; check its time, kind and party, or have the appeal recorded"
            )


def _waits(session: LedgerSession, account: Account, entry: AnyEntry) -> bool:
    """Whether it needs a second person whatever it does to today's balances."""
    if entry.type in _ALWAYS_WAIT or (entry.type in SUPERVISED and not account.acts_as("supervisor")):
        return True
    if type(entry.fact) is e.RulesAdopted:
        return entry.version > 1
    if type(entry.fact) is e.EntryVoided:
        return bool(entry.stream)
    in_a_hearing = account.role == OFFICER and entry.case is not None
    return in_a_hearing and bool(Roster(session.database).unconfirmed(account.name))


def reductions_of(
    session: LedgerSession, entries: Sequence[AnyEntry], *, new_cases: bool = True
) -> Iterator[Reduction]:
    """What a transaction that is not yet stored would take off, case by case."""
    head, towns = session.log.head(), session.towns(session.log.head())
    of_case: defaultdict[str, list[AnyEntry]] = defaultdict(list)
    of_town: defaultdict[str, list[AnyEntry]] = defaultdict(list)
    for entry in entries:
        if entry.case:
            of_case[entry.case].append(entry)
        elif entry.town in towns and changes_the_law(entry, towns[entry.town]):
            of_town[entry.town].append(entry)
    amended = towns | {name: Town([*towns[name].entries, *own]) for name, own in of_town.items()}
    for some in chunks(sorted({*of_case, *(case for name in of_town for case in session.log.case_ids_in(name, head))})):
        stored = {case.id: case for case in session.log.cases(some, head)}
        for name in some if new_cases else stored:
            case = stored.get(name, Case()).evolve(of_case[name])
            before = CaseFile(stored[name], towns[stored[name].town]) if name in stored else None
            if of_case[name] or (before and may_touch(of_town[case.town], before)):
                new = sorted([*of_case[name], *of_town[case.town]], key=lambda entry: entry.entry)
                yield from reductions_by(new, before, CaseFile(case, amended[case.town]))


def authenticated(session: LedgerSession) -> Account:
    """The account that is acting, with the role that it has now. Under controls, the log must bear that role out."""
    database, caller = session.database, session.caller
    tables, token = AccountTables(database), caller.token or os.environ.get("MS4_TOKEN", "").strip()
    if caller.account:
        row = tables.named(login_of(caller.account.name))
    elif token:
        row = tables.holding(digest_of(token), "token", instant_of(session.clock()))
    else:
        raise Forbidden(f"under controls this needs an account, and no token was given; {_GET_A_TOKEN}")
    if row is None:
        raise Forbidden(f"the token or sign-in is no account's, or has been ended; {_GET_A_TOKEN}")
    account = Account(row.name, row.role)
    if caller.account and caller.account.role != row.role:
        raise Forbidden(f"the role of {row.name} is no longer what it was; sign in again")
    if controls_in_force(database) is None:
        return account
    if (logged := Roster(database).roles.get(row.login)) != row.role:
        raise Forbidden(
            f"the table of accounts makes {row.name} a {row.role}, but by the log the role is {logged or 'none'}; find "
            "out who changed the table, and have a supervisor set the role again"
        )
    return replace(account, under_controls=True)


def lacks_a_supervisor(session: LedgerSession) -> bool:
    """As a ledger does that was restored from an export, which holds no passwords."""
    return all(row.role != "supervisor" for row in AccountTables(session.database).all())
