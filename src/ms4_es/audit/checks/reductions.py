"""Whether reductions had a second person, and whether the two-person rule was kept."""

from collections.abc import Iterable
from datetime import datetime

from ms4_es.access.accounts import describe_change
from ms4_es.access.controls import CONTROLS_OFF
from ms4_es.access.proposals import decisions
from ms4_es.access.reductions import Reduction
from ms4_es.access.register import cash_reductions_in
from ms4_es.access.roles import RULINGS, login_of
from ms4_es.access.roster import Roster
from ms4_es.access.routine import is_nobody, is_same
from ms4_es.audit.check import GRACE_DAYS, Check, Scope, Subject
from ms4_es.domain import events as e
from ms4_es.domain.catalog import title_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import counted
from ms4_es.domain.zone import instant_of
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import own_entries
from ms4_es.store.side_tables.controls import controls_in_force


class UnapprovedReductions(Check):
    """Reductions beyond the routine that name no second person, or name whoever made them. A reduction is any
    transaction that lowers a debt or the town's cash, or makes a debt harder to collect, whatever its type."""

    name, title = "unapproved_reductions", "Reductions with no second person"
    counts = ("examined", "typed")

    def __init__(self) -> None:
        super().__init__()
        self.typed = 0

    def see(self, subject: Subject) -> None:
        self._see_reductions(subject.reductions)

    def see_ledger(self, session: LedgerSession, scope: Scope) -> None:
        self._see_reductions(
            reduction
            for reduction in cash_reductions_in(session, scope.known_at)
            if (town := scope.towns.get(reduction.town))
            and town.zone.span(reduction.entry.fact.at)[0] <= town.zone.through(scope.as_of)
        )

    def _see_reductions(self, reductions: Iterable[Reduction]) -> None:
        for reduction in reductions:
            self.examined += 1
            if reduction.routine or reduction.authenticated:
                continue
            if lack := _lack_in(reduction):
                entry, days = reduction.entry, reduction.delay_days
                late = f", {counted(days, 'day')} after it takes effect" if days else ""
                effect = f"took off {dollars(reduction.amount)}" if reduction.amount else "weakened the debt"
                message = f"{title_of(entry.type)}, entered by {entry.operator}{late}, {effect} ({reduction.undid})."
                self.fault(reduction.case, f"{message} {lack}", entry.entry)
            else:
                self.typed += 1

    def finish(self) -> None:
        if self.typed:
            self.note = (
                f"The second person in {counted(self.typed, 'reduction')} is only a name that was typed. "
                "The register of reductions lists them, to be vouched."
            )


def _lack_in(reduction: Reduction) -> str | None:
    entry, approver = reduction.entry, reduction.approver
    if entry.authority and entry.authority.routine_days is not None:
        return "Controls were on, and no account approved it."
    if is_nobody(approver):
        return "Nobody is named as approving it."
    if is_same(approver, entry.operator) or (entry.type not in RULINGS and is_same(approver, entry.fact.by)):
        return f"{approver} both made it and approved it."
    return None


class TwoPersonRule(Check):
    """Each time that controls were switched off or loosened; entries and approvals that did not pass them; accounts
    that one person alone made or confirmed; and proposals that have waited over 14 days. With no controls and no
    proposal, it can't be tested."""

    name, title = "controls", "Lapses in the two-person rule"

    def see(self, subject: Subject) -> None:
        self._see_entries(subject.file.case.entries, subject.scope)

    def _see_entries(self, entries: Iterable[AnyEntry], scope: Scope) -> None:
        for entry in entries if scope.controlled else ():
            if any(entry.entry in span for span in scope.controlled):
                self.examined += 1
                what, authority = f"{title_of(entry.type)}, by {entry.operator},", entry.authority
                if authority is None or not (authority.role or authority.approver):
                    self.fault(entry.case, f"{what} was recorded under controls by no account.", entry.entry)
                elif authority.approver and scope.approvers.get(authority.proposal or 0) != authority.approver:
                    self.fault(entry.case, f"{what} claims an approval that the log does not hold.", entry.entry)

    def see_ledger(self, session: LedgerSession, scope: Scope) -> None:
        database, known_at = session.database, scope.known_at
        self._see_entries((entry for town in scope.towns.values() for entry in town.entries), scope)
        if not controls_in_force(database, known_at):
            self.note = CONTROLS_OFF
        adoptions = [entry for entry in own_entries(database, e.ControlsAdopted) if entry.entry <= known_at]
        self.examined += len(adoptions)
        for entry in adoptions:
            if (was := controls_in_force(database, entry.entry - 1)) and entry.fact.routine_days > was.routine_days:
                days = f"from {counted(was.routine_days, 'day')} to {entry.fact.routine_days}"
                self.fault(None, f"{entry.operator} had the time for a routine entry raised {days}.", entry.entry)
        for ending in own_entries(database, e.ControlsEnded):
            if ending.entry <= known_at:
                self.fault(None, f"{ending.operator} had controls switched off: {ending.fact.reason}", ending.entry)
        for change in Roster(database, known_at).changes:
            if change.authority and change.authority.role is None and change.fact.change != "removed":
                what = describe_change(change.fact)
                message = f"Under controls, and by no account, the account {change.fact.account} {what}."
                self.fault(None, message, change.entry)
        self._see_proposals(session, scope)

    def _see_proposals(self, session: LedgerSession, scope: Scope) -> None:
        decided, zone = decisions(session.database, scope.known_at), session.home_zone()
        for made in own_entries(session.database, e.ProposalMade):
            if made.entry > scope.known_at:
                break
            self.examined += 1
            if (verdict := decided.get(made.entry)) is None:
                since = zone.day_of(instant_of(datetime.fromisoformat(made.recorded_at)))
                if (days := zone.day_of(zone.through(scope.as_of)) - since) > GRACE_DAYS:
                    self.fault(None, f"A proposal has waited {days:,} days: {made.fact.summary}", made.entry)
            elif verdict.type == "ProposalApproved":
                roster, approver = Roster(session.database, verdict.entry - 1), verdict.operator
                role = roster.roles.get(login_of(approver))
                if roster.people_behind(approver) & roster.people_behind(made.operator, made.entry):
                    message = f"{approver} approved this with no second person: {made.fact.summary}"
                    self.fault(None, message, made.entry, verdict.entry)
                elif role != "supervisor" and (role, made.fact.action) != ("clerk", "confirm_account"):
                    message = f"{approver} was no supervisor, and approved this: {made.fact.summary}"
                    self.fault(None, message, made.entry, verdict.entry)
