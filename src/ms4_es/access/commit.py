"""The one way into the log. Every write opens a `Transaction`, which appends it or stores it as a proposal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from uuid import uuid4

from ms4_es.access import policy, proposals
from ms4_es.access.policy import NOT_YET_APPROVED, Writer
from ms4_es.access.proposals import Request
from ms4_es.access.roles import OFFICER
from ms4_es.access.roster import unlisted_accounts
from ms4_es.access.routine import ROUTINE_DAYS
from ms4_es.domain import events as e
from ms4_es.domain.entry import AnyEntry, Channel, Entry
from ms4_es.domain.money import decimal
from ms4_es.errors import Problem, Refused
from ms4_es.session import LedgerSession, named
from ms4_es.store.lookups.own_entries import next_own_version
from ms4_es.store.lookups.recorded_times import clock_ahead
from ms4_es.store.side_tables.controls import Enclosures, controls_in_force

GENERATED_ID = "auto-"  # how an id begins that the sender did not choose


def new_id() -> str:
    return f"{GENERATED_ID}{uuid4()}"


@dataclass(frozen=True, slots=True)
class Transaction:
    """One write under the ledger's lock, by a writer who has been identified."""

    session: LedgerSession
    writer: Writer
    channel: Channel
    clock_confirmed: bool = False  # the writer has said why a clock that looks wrong is right

    def commit(self, entries: Sequence[AnyEntry], request: Callable[[], Request] | None = None) -> int | None:
        """Appends the entries if the policy allows. If they need approval, stores `request` and returns its number."""
        verdict = policy.check(self.session, self.writer, entries)
        if not verdict.needs_approval:
            self._append(entries)
            return None
        assert request is not None, "only a write that can be proposed ever needs approval"
        return self._propose(request(), sum(reduction.amount for reduction in verdict.reductions))

    def record_access(self, *facts: e.Event) -> int:
        """Appends entries about accounts and proposals, whose own commands check who may. Returns the last."""
        self._append(entries := self.entries(facts))
        return entries[-1].entry

    def entries(
        self,
        facts: Sequence[e.Event],
        *,
        town: str | None = None,
        version: int | None = None,
        recorded_at: str | None = None,
    ) -> list[AnyEntry]:
        """Numbered entries of one stream that is no case's. By default it is the ledger's own, at its next version."""
        head, version = self.session.log.head(), version or next_own_version(self.session.database)
        recorded_at = recorded_at or self.session.next_recorded_at()
        return [
            Entry(
                entry=head + 1 + place,
                transaction=(head + 1, head + len(facts)),
                version=version + place,
                recorded_at=recorded_at,
                town=town,
                case=None,
                id=new_id(),
                operator=self.writer.name,
                channel=self.channel,
                fact=fact,
                stream=fact.stream if isinstance(fact, e.Bookkeeping) else None,
                authority=self.writer.authority,
            )
            for place, fact in enumerate(facts)
        ]

    def now(self) -> str:
        """The present time, for a fact about the ledger itself."""
        return self.session.home_zone().store(self.session.clock())

    def approver(self, typed: str | None) -> str:
        """The second person: the account that approves the proposal or, where there is no proposal, a typed name."""
        if self.writer.approval:
            return self.writer.approval.approver
        if self.writer.role == OFFICER:  # who may correct their own entries
            return self.writer.name
        return NOT_YET_APPROVED if self.writer.needs_approvals else named("approved_by", typed or "")

    def adopt_controls(self, routine_days: int = ROUTINE_DAYS, note: str | None = None) -> None:
        """Switches the two-person rule on, and first lists any account that the log does not know."""
        adopted = e.ControlsAdopted(at=self.now(), routine_days=routine_days, note=note)
        before = replace(self, writer=replace(self.writer, role=None, routine_days=None))
        before.record_access(*unlisted_accounts(self.session.database, adopted.at), adopted)

    def adopt_controls_if_due(self) -> None:
        if self.writer.two_person and not controls_in_force(self.session.database):
            self.adopt_controls(note="The rule starts by itself once there are two supervisors.")

    def _append(self, entries: Sequence[AnyEntry]) -> None:
        if not self.clock_confirmed and (doubt := clock_ahead(self.session.log, self.session.clock())):
            raise Refused(
                [Problem("", "", f"{doubt} If it is right, record a note with a reason first", "clock_ahead")]
            )
        self.session.log.save(*entries)

    def _propose(self, request: Request, cents: int) -> int:
        if (number := proposals.find_same(self.session, self.writer.name, request)) is not None:
            return number
        at, (first, *rest) = self.now(), proposals.in_parts(request.payload)
        made = e.ProposalMade(
            at=at,
            action=request.action,
            summary=request.summary,
            amount=str(decimal(cents)),
            held=first,
            anyway=request.anyway,
        )
        number = self.record_access(made, *(e.ProposalContinued(at=at, held=part) for part in rest)) - len(rest)
        Enclosures(self.session.database).keep(number, request.enclosures)
        return number


@contextmanager
def transaction(
    session: LedgerSession, *, dry_run: bool = False, clock_confirmed: bool = False, start_controls: bool = True
) -> Iterator[Transaction]:
    """Takes the write lock, and identifies the actor. An account's write starts the two-person rule if that is due."""
    assert session.actor is not None, "a question can't write"
    with session.database.reading() if dry_run else session.database.writing():
        tx = Transaction(session, policy.identify(session), session.actor.channel, clock_confirmed)
        if tx.writer.role and start_controls and not dry_run:
            tx.adopt_controls_if_due()
        yield tx
