"""Deciding proposals. One that is approved is put to the ledger afresh, as things then stand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from difflib import unified_diff
from typing import Literal

from ms4_es.access import controls, proposals
from ms4_es.access.commit import Transaction, transaction
from ms4_es.access.policy import NOT_YET_APPROVED, Approval, Writer
from ms4_es.access.proposals import Made, Payload
from ms4_es.access.reductions import Reduction, reductions_of
from ms4_es.access.roles import SUPERVISOR, Account, login_of
from ms4_es.access.roster import Roster, unlisted_accounts
from ms4_es.domain.answer import Answer
from ms4_es.domain.cashiering.shares import stored_share
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import ProposalApproved, ProposalMade, ProposalRejected
from ms4_es.domain.money import cents, decimal, dollars
from ms4_es.domain.values import read_money
from ms4_es.domain.wording import brief, listed
from ms4_es.errors import Forbidden, LedgerError, NotFound, Problem, Refused
from ms4_es.integrity import clocks, purge, reviews
from ms4_es.law.findings import Finding
from ms4_es.recording import adoption, pipeline
from ms4_es.recording.outcome import CaseFinding
from ms4_es.recording.pipeline import RecordFacts
from ms4_es.recording.proposal_payload import resubmitted
from ms4_es.recording.references import entry_named
from ms4_es.session import LedgerSession, named, reason_in
from ms4_es.store.side_tables.controls import Enclosures, controls_in_force

ALONE_AFTER = timedelta(days=7)  # for a change to an account that nobody else could confirm


@dataclass(frozen=True, slots=True)
class Effect:
    case: str | None  # None for cash that no case holds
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
    entry = entry_named(session.log, reference)
    if type(entry.fact) is not ProposalMade:
        raise NotFound(f"entry {entry.entry} is no proposal; check its number", code="unknown_proposal")
    return entry  # type: ignore[return-value]


def described(session: LedgerSession, made: Made, known_at: int) -> Proposal:
    """Inside the caller's transaction. On earlier knowledge it gives the amount that was stored with it."""
    decided, payload = (
        proposals.decisions(session.database, known_at).get(made.entry),
        proposals.payload_of(session, made),
    )
    found = Proposal(
        entry=made.entry,
        action=made.fact.action,
        summary=made.fact.summary,
        operator=made.operator,
        recorded_at=datetime.fromisoformat(made.recorded_at)
        .astimezone(session.home_zone().info)
        .replace(microsecond=0),
        cases=tuple(dict.fromkeys(fact["case"] for fact in payload if "case" in fact)),
        status="waiting" if not decided else "approved" if decided.type == "ProposalApproved" else "rejected",
        decided_by=decided.entry if decided else None,
        amount=Decimal(getattr(decided and decided.fact, "amount", made.fact.amount)),
        anyway=made.fact.anyway,
    )
    if decided or known_at < session.log.head():
        return found
    try:
        reductions, stops = _rehearse(_as_proposer(session, made, NOT_YET_APPROVED), made)
    except LedgerError as error:
        return replace(found, obstacle=str(error))
    amount = decimal(sum(reduction.amount for reduction in reductions))
    return replace(found, amount=amount, effects=_effects(reductions), stops=() if found.anyway else tuple(stops))


@dataclass(frozen=True, slots=True)
class Review:
    """A proposal as one account sees it before deciding."""

    proposal: Proposal
    decision: AnyEntry | None
    facts: Payload
    pack_changes: tuple[str, ...]  # the lines of a unified diff, against the pack in force on its first day
    why_not: str | None  # why this account may not approve it


def review(session: LedgerSession, number: int, account: Account) -> Review:
    with session.database.reading():
        made = proposal_named(session, number)
        found, payload, why_not = (
            described(session, made, session.log.head()),
            proposals.payload_of(session, made),
            None,
        )
        try:
            check_may_approve(session, made, account)
        except Forbidden as refusal:
            why_not = str(refusal)
        changes: list[str] = []
        if found.action == "adopt_rules" and (town := session.towns(number).get(payload[0]["town"])):
            before = town.adoption_at(town.zone.span(payload[0]["effective"])[0]).fact.pack
            changes = [*unified_diff(before.splitlines(), payload[0]["pack"].splitlines(), n=2, lineterm="")][2:]
        decision = session.entry(found.decided_by) if found.decided_by else None
    facts = [{name: value for name, value in fact.items() if name != "approved_by"} for fact in payload]
    return Review(found, decision, facts if found.action in ("record", "import") else (), tuple(changes), why_not)


def lately_decided(session: LedgerSession, count: int) -> list[tuple[Proposal, str]]:
    """The latest proposals to be decided, each with who decided it."""
    with session.database.reading():
        latest, head = (
            sorted(proposals.decisions(session.database).values(), key=lambda entry: -entry.entry),
            session.log.head(),
        )
        return [
            (described(session, proposal_named(session, entry.fact.entry), head), entry.operator)
            for entry in latest[:count]
        ]


def waiting_on(session: LedgerSession, *, case: str | None = None, stream: str | None = None) -> list[Made]:
    """The waiting proposals that would change a case or a receipt, so that its page can show them."""
    found = []
    for made in proposals.waiting(session):
        payload = proposals.payload_of(session, made)
        voided = session.log.entries(fact["entry"] for fact in payload if type(fact.get("entry")) is int)
        cases = {fact.get("case") for fact in payload} | {entry.case for entry in voided}
        streams = {f"receipt:{fact.get('town')}:{fact.get('receipt')}" for fact in payload}
        streams |= {
            f"deposits:{fact['town']}" for fact in payload if fact.get("type") in ("DepositMade", "PaymentsBanked")
        }
        for entry in voided:
            streams |= {entry.stream or f"receipt:{entry.town}:{getattr(entry.fact, 'receipt', None)}"}
            cases |= {stored_share(text).case for text in getattr(entry.fact, "applied", ())}
        if (case and case in cases) or stream in streams:
            found.append(made)
    return found


def approve(session: LedgerSession, reference: int | str, *, anyway: str | None, amount: object = None) -> Verdict:
    """With `amount`, only if that is what it takes off: the sum that the approver was shown."""
    anyway = None if anyway is None else named("anyway", anyway)
    with transaction(session, clock_confirmed=bool(anyway)) as tx:
        made = _undecided(session, reference)
        check_may_approve(session, made, tx.writer.account)
        if tx.writer.routine_days is None and (unlisted := unlisted_accounts(session.database, tx.now())):
            tx.record_access(*unlisted)  # so that the log shows the approver's role
        proposer = replace(_as_proposer(session, made, tx.writer.name), clock_confirmed=tx.clock_confirmed)
        reductions, head = _rehearse(proposer, made)[0], session.log.head()
        total = sum(reduction.amount for reduction in reductions)
        if amount is not None and (seen := _cents(amount)) != total:
            message = f"it now takes off {dollars(total)}, and not {dollars(seen)}; look at it again"
            raise Refused([Problem("", "amount", message)])
        findings = _carry_out(proposer, made, made.fact.anyway or anyway)
        approving = replace(tx, writer=replace(tx.writer, approval=proposer.writer.approval))
        number = _close(approving, made, ProposalApproved(at=tx.now(), entry=made.entry, amount=str(decimal(total))))
    stored = tuple(range(head + 1, number))
    return Verdict(number, made.entry, "approved", decimal(total), _effects(reductions), stored, findings)


def reject(session: LedgerSession, reference: int | str, reason: str) -> Verdict:
    """A supervisor rejects any. Whoever made a proposal may withdraw it."""
    with transaction(session) as tx:
        made = _undecided(session, reference)
        with_no_account = made.authority is None and tx.writer.routine_days is None
        if login_of(tx.writer.name if with_no_account else tx.writer.account.name) != login_of(made.operator):
            tx.writer.account.require(SUPERVISOR, "rejecting another's proposal")
        number = _close(tx, made, ProposalRejected(at=tx.now(), entry=made.entry, reason=reason_in(reason)))
    return Verdict(number, made.entry, "rejected", decimal(0), (), (), ())


def check_may_approve(session: LedgerSession, made: Made, approver: Account) -> None:
    """Another person's account, and a supervisor's. A supervisor's change to an account, a clerk may confirm too."""
    roster, confirming = Roster(session.database), made.fact.action == "confirm_account"
    approver.require("clerk" if confirming else SUPERVISOR, "approving it")
    proposers = roster.people_behind(made.operator, made.entry)
    if confirming:
        proposers |= roster.people_behind(made.fact.held[0]["account"])
    if not (shared := roster.people_behind(approver.name) & proposers):
        return
    clerks = [login for login, role in roster.roles.items() if Account(login, role).acts_as("clerk")]
    if confirming and approver.role == SUPERVISOR and all(roster.people_behind(login) & proposers for login in clerks):
        if session.clock() < (due := datetime.fromisoformat(made.recorded_at) + ALONE_AFTER):
            when = brief(due.astimezone(session.home_zone().info).replace(second=0, microsecond=0))
            raise Forbidden(f"nobody independent can confirm it, so a supervisor may do so alone from {when}")
    elif login_of(approver.name) == login_of(made.operator):
        raise Forbidden(f"{approver.name} proposed it, and so can't approve it; ask a second person")
    else:
        raise Forbidden(
            f"{listed(sorted(roster.names.get(login, login) for login in shared))} may be on both sides of it, since a "
            "change to an account is not confirmed; ask someone else, or have that change confirmed"
        )


def _undecided(session: LedgerSession, reference: int | str) -> Made:
    made = proposal_named(session, reference)
    if decided := proposals.decisions(session.database).get(made.entry):
        what = "approved" if decided.type == "ProposalApproved" else "rejected"
        cause = f"proposal {made.entry} was {what} already, by {decided.operator} in entry {decided.entry}"
        raise Refused([Problem("", "entry", cause)])
    return made


def _as_proposer(session: LedgerSession, made: Made, approver: str) -> Transaction:
    """What is approved is recorded in the proposer's name, with the approver's beside it."""
    in_force = controls_in_force(session.database)
    writer = Writer(
        name=made.operator,
        role=made.authority.role if made.authority else None,
        two_person=bool(in_force),
        routine_days=in_force.routine_days if in_force else None,
        approval=Approval(made.entry, approver),
    )
    return Transaction(session, writer, made.channel)


def _close(tx: Transaction, made: Made, fact: ProposalApproved | ProposalRejected) -> int:
    if Enclosures(tx.session.database).of(made.entry):
        Enclosures(tx.session.database).discard(made.entry)
    return tx.record_access(fact)


def _facts_in(session: LedgerSession, made: Made, anyway: str | None = None) -> RecordFacts:
    facts, files = resubmitted(proposals.payload_of(session, made), Enclosures(session.database).of(made.entry))
    return RecordFacts(facts, anyway, files, is_import=made.fact.action == "import")


def _rehearse(tx: Transaction, made: Made) -> tuple[list[Reduction], list[Finding]]:
    """What it would take off now, and what would stop it. Stores nothing."""
    if made.fact.action in ("record", "import"):
        change, _ = pipeline.rehearse(tx, _facts_in(tx.session, made))
        if not change.entries:
            raise Refused([Problem("", "", "all that it holds has since been recorded; reject it")])
        return [*reductions_of(tx.session, change.entries)], change.stops
    if made.fact.action == "adopt_rules":
        asked = made.fact.held[0]
        entry = adoption.entry_adopting(tx, asked["pack"], date.fromisoformat(asked["effective"]))
        return [] if isinstance(entry, int) else [*reductions_of(tx.session, [entry])], []
    return [], []


def _carry_out(tx: Transaction, made: Made, anyway: str | None) -> tuple[CaseFinding, ...]:
    asked = made.fact.held[0]
    match made.fact.action:
        case "record" | "import":
            return pipeline.record_in(tx, _facts_in(tx.session, made, anyway)).findings
        case "adopt_rules":
            adoption.adopt_in(tx, asked["pack"], date.fromisoformat(asked["effective"]))
        case "purge":
            purge.purge(tx, asked["entry"], asked["reason"])
        case "correct_clock":
            clocks.correct_clock(tx, asked["entry"], asked["reason"])
        case "review_faults":
            reviews.record_reviews(tx, proposals.payload_of(tx.session, made))
        case "change_controls" | "end_controls":
            controls.change(tx, made.fact.action, asked)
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
