"""Changes to accounts as entries, and who may make them under controls."""

from ms4_es.access import own_stream
from ms4_es.access.gate import authenticated, lacks_a_supervisor
from ms4_es.access.roles import Forbidden, login_of, require
from ms4_es.access.roster import Roster
from ms4_es.access.switching import unlisted
from ms4_es.domain.events import AccountChanged, ProposalMade
from ms4_es.domain.events.controls import Change
from ms4_es.session import LedgerSession
from ms4_es.store.side_tables.accounts import AccountRow, AccountTables
from ms4_es.store.side_tables.controls import controls_in_force

_OF_SECRETS = ("password", "token", "token_revoked")
CHANGE_DESCRIPTIONS = {
    "added": "was added, as {role}",
    "listed": "was listed, as {role}",
    "role": "was given the role {role}",
    "password": "was given a new password",
    "token": "was given a new token",
    "token_revoked": "had its token ended",
    "removed": "was removed",
}


def record_change(session: LedgerSession, row: AccountRow, change: Change) -> int | None:
    """Inside the caller's write, before the table changes. Returns the proposal to confirm it, if there is one."""
    role, database = None if change == "removed" else row.role, session.database
    fact = AccountChanged(at=own_stream.present_time(session), account=row.name, change=change, role=role)
    if controls_in_force(database) is None:
        if change not in _OF_SECRETS:
            own_stream.append(session, [fact])
        return None
    if lacks_a_supervisor(session):
        if role != "supervisor" or change != "added":
            raise Forbidden("the ledger is under controls, and has no supervisor; add one first")
        own_stream.append(session, [*unlisted(session), fact])
        return None
    actor = authenticated(session)
    if login_of(actor.name) != row.login or change not in _OF_SECRETS:
        require(actor, "supervisor", "under controls, changing an account")
    supervisors = {row.login for row in AccountTables(database).all() if row.role == "supervisor"}
    if supervisors == {row.login} and role != "supervisor":
        raise Forbidden(f"{row.name} is the only supervisor, and controls need one; add another first")
    roster = Roster(database)
    if change in _OF_SECRETS and roster.roles.get(row.login) != role:
        raise Forbidden(f"the log does not give {row.name} the role {role}; set it first with `ms4 user role`")
    if role == "read-only" or not roster.hands_over(fact, actor.name):
        own_stream.append(session, [fact])
        return None
    summary = (
        f"Confirm that the account {row.name} is one person's alone. It {CHANGE_DESCRIPTIONS[change].format(role=role)}"
    )
    held = ({"account": row.name},)
    asked = ProposalMade(at=fact.at, action="confirm_account", summary=summary, amount="0.00", held=held)
    return own_stream.append(session, [fact, asked])[-1]
