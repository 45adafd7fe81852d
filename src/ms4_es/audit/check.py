"""What an audit test is, and what it is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from ms4_es.access.reductions import Reduction
from ms4_es.access.register import reductions_in
from ms4_es.audit.results import AuditTest, Fault, Result
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import EntryVoided
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import Instant, When
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.ordinance.town import Town
from ms4_es.law.review import findings_at
from ms4_es.law.statement.model import Finding
from ms4_es.session import LedgerSession

GRACE_DAYS = 14  # the audit's own allowance, where the law sets no period


@dataclass(frozen=True)
class Scope:
    """What is audited, and what the ledger's own entries say of it."""

    as_of: When
    known_at: int
    towns: Mapping[str, Town]
    controlled: Sequence[range]  # the entries recorded under controls
    approvers: Mapping[int, str]  # of each approved proposal
    now: When  # the time of the audit, which is after `as_of` for a period that has ended


@dataclass
class Subject:
    """One case at the time of the audit."""

    file: CaseFile
    now: Instant
    scope: Scope

    @property
    def case(self) -> str:
        return self.file.case.id

    @cached_property
    def position(self) -> CasePosition:
        return self.file.at(self.now)

    @cached_property
    def findings(self) -> list[Finding]:
        return [*findings_at(self.position, self.now).values()]

    @cached_property
    def balances(self) -> dict[str, Cents]:
        """Each debtor's balance. They are not netted, since one party's credit never pays another's debt."""
        return {party.record.debtor: party.account.totals(self.now).balance for party in self.position.parties}

    @cached_property
    def entries(self) -> list[AnyEntry]:
        """The entries that had taken effect by the audit's time, including voided ones."""
        return [entry for entry in self.file.case.entries if self.took_effect(entry) <= self.now]

    @cached_property
    def reductions(self) -> list[Reduction]:
        """The reductions that had taken effect by the audit's time. One by a pack or a closure always counts."""
        found = reductions_in(self.file)
        return [
            reduction
            for reduction in found
            if not reduction.entry.case or self.took_effect(reduction.entry) <= self.now
        ]

    def took_effect(self, entry: AnyEntry) -> Instant:
        """A void reaches back to the time of what it voids."""
        if type(fact := entry.fact) is EntryVoided:
            entry = next((entry for entry in self.file.case.entries if entry.entry == fact.entry), entry)
        return self.file.town.zone.span(entry.fact.at)[0]

    @cached_property
    def live(self) -> list[AnyEntry]:
        return [entry for entry in self.entries if entry.entry not in self.file.case.voids]

    def days_since(self, act: AnyFact) -> int:
        return self.file.town.zone.day_of(self.now) - act.day


class Check:
    """Sees each case in turn, then concludes. A subclass's docstring says what it looks for.

    Workers each run an instance on some cases, and `merge` combines only lists, `note` and what `counts` names.
    """

    name: ClassVar[str]
    title: ClassVar[str]  # the fault that it looks for, so that it reads as bad news when the test fails
    counts: ClassVar[tuple[str, ...]] = ("examined",)

    def __init__(self) -> None:
        self.examined = 0
        self.faults: list[Fault] = []
        self.note = ""

    def see(self, subject: Subject) -> None:
        """Counts what it examines in one case, and adds its faults."""

    def merge(self, other: "Check") -> None:
        """Add in what another instance of this test saw in later cases."""
        self.note = other.note or self.note
        for name, value in vars(other).items():
            if isinstance(value, list):
                getattr(self, name).extend(value)
            elif name in self.counts:
                setattr(self, name, getattr(self, name) + value)

    def see_ledger(self, session: LedgerSession, scope: Scope) -> None:
        """Once, after the cases, for what belongs to none of them."""

    def finish(self) -> None:
        """For tests that compare cases with each other."""

    def fault(self, case: str | None, message: str, *entries: int, gist: str = "") -> None:
        """`gist` says what makes it the same fault, where the message also quotes figures of other cases."""
        self.faults.append(Fault(case, entries, message, id=gist))

    def result(self) -> AuditTest:
        self.finish()
        result: Result = "failed" if self.faults else "passed" if self.examined else "untested"
        note = self.note or ("" if self.examined or self.faults else "There was nothing to examine.")
        return AuditTest(self.name, self.title, result, self.examined, note, tuple(self.faults))
