"""Separation of duties."""

from collections import defaultdict
from collections.abc import Iterable

from ms4_es.access.roles import OFFICER
from ms4_es.access.routine import is_nobody, is_same
from ms4_es.audit.check import Check, Scope, Subject
from ms4_es.domain import events as e
from ms4_es.domain.catalog import title_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.wording import normalized
from ms4_es.session import LedgerSession

_APPROVED = (e.EntryVoided, e.FineWaived, e.AccrualExcused, e.DebtWrittenOff)
_ADJUSTING = (*_APPROVED, e.CitationWithdrawn, e.RefundIssued)


def _approver(entry: AnyEntry) -> str | None:
    return (entry.authority and entry.authority.approver) or getattr(entry.fact, "approved_by", None)


def _people_in(entry: AnyEntry, other: AnyEntry) -> dict[str, str]:
    """Everyone who made, approved or entered an entry. Someone who only imported it does not count."""
    carried = entry.channel == "import" and (entry.fact.by or entry.transaction == other.transaction)
    names = (entry.fact.by, _approver(entry), None if carried else entry.operator)
    return {normalized(name): name for name in names if name}


class Approvals(Check):
    """Voids, waivers and excused days whose approver is their own operator or actor, or is a word such as "n/a"."""

    name, title = "approvals", "Voids, waivers and excused days with no real approver"

    def see(self, subject: Subject) -> None:
        self._see_entries(subject.live)

    def see_ledger(self, session: LedgerSession, scope: Scope) -> None:
        self._see_entries(entry for town in scope.towns.values() for entry in town.entries)

    def _see_entries(self, entries: Iterable[AnyEntry]) -> None:
        for entry in entries:
            by_an_officer = entry.authority and entry.authority.role == OFFICER  # who may correct their own entries
            if isinstance(fact := entry.fact, _APPROVED) and not by_an_officer:
                self.examined += 1
                approver, what = _approver(entry), title_of(entry.type)
                if is_nobody(approver):
                    self.fault(entry.case, f"{what}, and nobody is named as approving it.", entry.entry)
                elif is_same(approver, entry.operator) or is_same(approver, fact.by):
                    self.fault(entry.case, f"{what} by {approver}, who also approved it.", entry.entry)


class SeparateDuties(Check):
    """One person who took a payment in a case, and made or approved a waiver, excuse, void, withdrawal or
    refund in it, or any other reduction beyond the routine."""

    name, title = "separate_duties", "One person taking payment and adjusting the case"

    def see(self, subject: Subject) -> None:
        payments = [entry for entry in subject.entries if type(entry.fact) is e.FinePaid]
        if not payments:
            return
        changes = {entry.entry: entry for entry in subject.live if isinstance(entry.fact, _ADJUSTING)}
        changes |= {reduction.entry.entry: reduction.entry for reduction in subject.reductions if not reduction.routine}
        for _, change in sorted(changes.items()):
            known = False
            for payment in (payment for payment in payments if payment is not change):
                took, changed = _people_in(payment, change), _people_in(change, payment)
                known = known or bool(took and changed)
                if both := sorted(took.keys() & changed.keys()):
                    message = f"{took[both[0]]} took a payment, and had a hand in: {title_of(change.type).lower()}."
                    self.fault(subject.case, message, change.entry, payment.entry)
                    break
            self.examined += known
            if not known:
                self.note = "Some imported entries do not say who acted, and could not be tested."


class HearingOfficers(Check):
    """A hearing officer who issued any citation in the same town."""

    name, title = "hearing_officers", "Hearing officers who issue citations"

    def __init__(self) -> None:
        super().__init__()
        self.hearings: list[tuple[AnyEntry, str]] = []
        self.issued: list[tuple[str | None, str, int]] = []

    def see(self, subject: Subject) -> None:
        for entry in subject.live:
            if type(entry.fact) is e.HearingHeld:
                self.hearings.append((entry, entry.fact.officer))
            elif type(entry.fact) is e.DecisionEntered and entry.fact.by and entry.fact.kind != "court":
                self.hearings.append((entry, entry.fact.by))
            elif type(entry.fact) is e.CitationIssued:
                self.issued += [(entry.town, name, entry.entry) for name in _people_in(entry, entry)]

    def finish(self) -> None:
        issuers: defaultdict[str | None, dict[str, int]] = defaultdict(dict)
        for town, name, number in self.issued:
            issuers[town].setdefault(name, number)
        for entry, officer in self.hearings:
            if not issuers[entry.town]:
                self.note = "Some towns' citations do not say who issued them, so their hearings could not be tested."
                continue
            self.examined += 1
            if citation := issuers[entry.town].get(normalized(officer)):
                self.fault(entry.case, f"The hearing officer, {officer}, has issued citations.", entry.entry, citation)
