"""Deciding proposals. One that is approved is put to the ledger afresh, as things then stand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Literal

from ms4_es.access import own_stream, proposals, switching
from ms4_es.access.gate import authenticated, reductions_of
from ms4_es.access.gated_log import gated
from ms4_es.access.proposals import Made
from ms4_es.access.reductions import Reduction
from ms4_es.access.roles import Account, Approved, Caller, Forbidden, login_of, require
from ms4_es.access.roster import Roster
from ms4_es.domain.answer import Answer
from ms4_es.domain.events import ProposalApproved, ProposalMade, ProposalRejected
from ms4_es.domain.money import cents, decimal, dollars
from ms4_es.domain.values import read_money
from ms4_es.domain.wording import brief, listed
from ms4_es.errors import LedgerError, NotFound, Problem, Refused
from ms4_es.integrity import admin_actions, clocks, purge
from ms4_es.law.findings import Finding
from ms4_es.recording import adoption, pipeline
from ms4_es.recording.batch import Batch
from ms4_es.recording.outcome import CaseFinding
from ms4_es.recording.proposal_payload import resubmitted
from ms4_es.recording.submissions.references import find_entry
from ms4_es.session import LedgerSession
from ms4_es.store.side_tables.controls import Enclosures, controls_in_force

ALONE_AFTER = timedelta(days=7)  # for a change to an account that nobody else could confirm


@dataclass(frozen=True, slots=True)
class Effect:
    case: str
    town: str
    amount: Decimal
    undoes: str


@dataclass(frozen=True, slots=True)
class Proposal(Answer):
    """A proposal. While it waits, `amount` and `effects` are what approving it now would take off."""

    entry: int
    action: str
    summary: str
    operator: str
    recorded_at: datetime
    cases: tuple[str, ...]  # those that it names
    status: Literal["waiting", "approved", "rejected"]
    decided_by: int | None  # the entry that decided it
    amount: Decimal
    effects: tuple[Effect, ...] = ()
    anyway: str | None = None
    stops: tuple[Finding, ...] = ()  # unlawful acts, which need a reason
    obstacle: str | None = None  # why it could not be recorded now


@dataclass(frozen=True, slots=True)
class Verdict(Answer):
    entry: int  # the one that records it
    proposal: int
    status: Literal["approved", "rejected"]
    amount: Decimal  # what it took off
    effects: tuple[Effect, ...]
    entries: tuple[int, ...]  # those that the approval stored
    findings: tuple[CaseFinding, ...]


def proposal_named(session: LedgerSession, reference: int | str) -> Made:
    try:
        entry = find_entry(session.log, reference)
    except ValueError as error:
        raise NotFound(str(error)) from None
    if type(entry.fact) is not ProposalMade:
        raise NotFound(f"entry {entry.entry} is {entry.type}, and no proposal; `ms4 report approvals` lists them")
    return entry  # type: ignore[return-value]


def described(session: LedgerSession, made: Made, known_at: int) -> Proposal:
    """Inside the caller's transaction. On earlier knowledge it gives the amount that was stored with it."""
    decided, held = proposals.decisions(session.database, known_at).get(made.entry), proposals.held_by(session, made)
    found = Proposal(
        entry=made.entry,
        action=made.fact.action,
        summary=made.fact.summary,
        operator=made.operator,
        recorded_at=datetime.fromisoformat(made.recorded_at)
        .astimezone(session.home_zone().info)
        .replace(microsecond=0),
        cases=tuple(dict.fromkeys(each["case"] for each in held if "case" in each)),
        status="waiting" if not decided else "approved" if decided.type == "ProposalApproved" else "rejected",
        decided_by=decided.entry if decided else None,
        amount=Decimal(getattr(decided and decided.fact, "amount", made.fact.amount)),
        anyway=made.fact.anyway,
    )
    if decided or known_at < session.log.head():
        return found
    try:
        reductions, stops = _rehearsed(_as_proposer(session, made, ""), made)
    except LedgerError as error:
        return replace(found, obstacle=str(error))
    amount = decimal(sum(reduction.amount for reduction in reductions))
    return replace(found, amount=amount, effects=_effects(reductions), stops=() if found.anyway else tuple(stops))


def approve(session: LedgerSession, reference: int | str, *, anyway: str | None, amount: object = None) -> Verdict:
    """With `amount`, only if that is what it takes off: the sum that the approver was shown."""
    with session.database.writing():
        made, approver = _open(session, reference), authenticated(session)
        check_may_approve(session, made, approver)
        proposer, head = _as_proposer(session, made, approver.name), session.log.head()
        reductions, _ = _rehearsed(proposer, made)
        total = sum(reduction.amount for reduction in reductions)
        if amount is not None and (seen := _cents(amount)) != total:
            message = f"it now takes off {dollars(total)}, and not {dollars(seen)}; look at it again"
            raise Refused([Problem("", "amount", message)])
        findings = _carry_out(proposer, made, made.fact.anyway or anyway)
        fact = ProposalApproved(at=own_stream.present_time(session), entry=made.entry, amount=str(decimal(total)))
        number = _close(gated(session, operator=approver.name, caller=_carrying(made, approver.name)), made, fact)
    return Verdict(
        number, made.entry, "approved", decimal(total), _effects(reductions), (*range(head + 1, number),), findings
    )


def reject(session: LedgerSession, reference: int | str, reason: str) -> Verdict:
    """A supervisor rejects any. Whoever made a proposal may withdraw it."""
    with session.database.writing():
        made, account = _open(session, reference), authenticated(session)
        if login_of(account.name) != login_of(made.operator):
            require(account, "supervisor", "rejecting another's proposal")
        fact = ProposalRejected(
            at=own_stream.present_time(session), entry=made.entry, reason=admin_actions.reason_in(reason)
        )
        number = _close(gated(session, operator=account.name), made, fact)
    return Verdict(number, made.entry, "rejected", decimal(0), (), (), ())


def check_may_approve(session: LedgerSession, made: Made, approver: Account) -> None:
    """Another person's account, and a supervisor's. A supervisor's change to an account, a clerk may confirm too."""
    if controls_in_force(session.database) is None:
        raise LedgerError("controls are off, so nothing waits for approval; reject it, and record it directly")
    roster, confirming = Roster(session.database), made.fact.action == "confirm_account"
    require(approver, "clerk" if confirming else "supervisor", "approving it")
    theirs = roster.hands(made.operator, made.entry)
    theirs |= roster.hands(made.fact.held[0]["account"]) if confirming else set()
    if not (shared := roster.hands(approver.name) & theirs):
        return
    others = [login for login, role in roster.roles.items() if Account(login, role).acts_as("clerk")]
    if confirming and approver.role == "supervisor" and all(roster.hands(other) & theirs for other in others):
        if session.clock() < (due := datetime.fromisoformat(made.recorded_at) + ALONE_AFTER):
            when = brief(due.astimezone(session.home_zone().info).replace(second=0, microsecond=0))
            raise Forbidden(f"nobody independent can confirm it, so a supervisor may do so alone from {when}")
    elif login_of(approver.name) == login_of(made.operator):
        raise Forbidden(f"{approver.name} proposed it, and so can't approve it; ask a second person")
    else:
        raise Forbidden(
            f"{listed(sorted(roster.names.get(each, each) for each in shared))} may be on both sides of it, since a "
            "change to an account is not confirmed; ask someone else, or have that confirmed (`ms4 report approvals`)"
        )


def _open(session: LedgerSession, reference: int | str) -> Made:
    made = proposal_named(session, reference)
    if decided := proposals.decisions(session.database).get(made.entry):
        what = "approved" if decided.type == "ProposalApproved" else "rejected"
        cause = f"proposal {made.entry} was {what} already, by {decided.operator} in entry {decided.entry}"
        raise Refused([Problem("", "entry", cause)])
    return made


def _carrying(made: Made, approver: str) -> Caller:
    return Caller(approved=Approved(made.entry, approver))


def _as_proposer(session: LedgerSession, made: Made, approver: str) -> LedgerSession:
    return gated(session, operator=made.operator, channel=made.channel, caller=_carrying(made, approver))


def _close(session: LedgerSession, made: Made, fact: ProposalApproved | ProposalRejected) -> int:
    if Enclosures(session.database).of(made.entry):
        Enclosures(session.database).discard(made.entry)
    return own_stream.append(session, [fact])[0]


def _rehearsed(session: LedgerSession, made: Made) -> tuple[list[Reduction], list[Finding]]:
    """What it would take off now, and what would stop it. Stores nothing."""
    held = proposals.held_by(session, made)
    if made.fact.action in ("record", "import"):
        submissions, _ = resubmitted(held, Enclosures(session.database).of(made.entry))
        batch = Batch(session, submissions, importing=made.fact.action == "import")
        batch.prepare()
        if not batch.entries:
            raise Refused([Problem("", "", "all that it holds has since been recorded; reject it")])
        return [*reductions_of(session, batch.entries)], batch.stops
    if made.fact.action == "adopt_rules":
        entry = adoption.entry_adopting(session, held[0]["pack"], date.fromisoformat(held[0]["effective"]))
        return [] if isinstance(entry, int) else [*reductions_of(session, [entry])], []
    return [], []


def _carry_out(session: LedgerSession, made: Made, anyway: str | None) -> tuple[CaseFinding, ...]:
    held = proposals.held_by(session, made)
    match made.fact.action:
        case "record":
            submissions, files = resubmitted(held, Enclosures(session.database).of(made.entry))
            return pipeline.record(session, submissions, anyway=anyway, files=files).findings
        case "import":
            submissions, _ = resubmitted(held, Enclosures(session.database).of(made.entry))
            with pipeline.importing(session, submissions, dry_run=False) as batch:
                return tuple(batch.findings)
        case "adopt_rules":
            adoption.adopt(session, held[0]["pack"], date.fromisoformat(held[0]["effective"]))
        case "purge":
            purge.purge(session, held[0]["entry"], held[0]["reason"], held[0]["approved_by"])
        case "correct_clock":
            clocks.correct_clock(session, held[0]["entry"], held[0]["reason"], held[0]["approved_by"])
        case "change_controls" | "end_controls":
            switching.carry_out(session, made.fact.action, held[0])
    return ()


def _effects(reductions: Sequence[Reduction]) -> tuple[Effect, ...]:
    return tuple(
        Effect(reduction.case, reduction.town, decimal(reduction.amount), reduction.undid) for reduction in reductions
    )


def _cents(amount: object) -> int:
    try:
        return cents(read_money(amount, may_be_zero=True))
    except ValueError as error:
        raise Refused([Problem("", "amount", str(error))]) from None
