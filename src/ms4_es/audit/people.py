"""Whether the people who must differ do."""

from collections import defaultdict
from collections.abc import Iterable

from ms4_es.audit.check import Check, Subject
from ms4_es.domain import events as e
from ms4_es.domain.catalog import given_fields, title_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.wording import squashed

_APPROVED = (e.EntryVoided, e.FineWaived, e.AccrualExcused)
_ADJUSTING = (*_APPROVED, e.CitationWithdrawn, e.RefundIssued, e.PaymentReturned)
_NOBODY = frozenset({"", "na", "none", "nobody", "noone", "self", "me", "same", "unknown", "tbd"})


def _hands(entry: AnyEntry, other: AnyEntry) -> dict[str, str]:
    """Who had a hand in an entry. Someone who imported both it and the other at once only carried them."""
    carried = entry.channel == "import" and (entry.fact.by or entry.transaction == other.transaction)
    names = (entry.fact.by, given_fields(entry.fact).get("approved_by"), None if carried else entry.operator)
    return {squashed(name): name for name in names if name}


class Approvals(Check):
    """Voids, waivers and excused days whose approver is their own operator or actor, or is a word such as "n/a"."""

    name, title = "approvals", "Voids, waivers and excused days have a second person's approval"

    def see(self, subject: Subject) -> None:
        self.see_entries(subject.live)

    def see_entries(self, entries: Iterable[AnyEntry]) -> None:
        for entry in entries:
            if isinstance(fact := entry.fact, _APPROVED):
                self.examined += 1
                approver, what = squashed(fact.approved_by), title_of(entry.type)
                if approver in _NOBODY:
                    self.fault(entry.case, f"{what}, and nobody is named as approving it.", entry.entry)
                elif approver in (squashed(entry.operator), squashed(fact.by or "")):
                    self.fault(entry.case, f"{what} by {fact.approved_by}, who also approved it.", entry.entry)


class SeparateDuties(Check):
    """One person who took a payment in a case, and made or approved a waiver, excuse, void, withdrawal or refund."""

    name, title = "separate_duties", "Nobody both takes payment and adjusts the case"

    def see(self, subject: Subject) -> None:
        payments = [each for each in subject.entries if type(each.fact) is e.FinePaid]
        for change in subject.live if payments else ():
            if not isinstance(change.fact, _ADJUSTING):
                continue
            known = False
            for payment in payments:
                took, changed = _hands(payment, change), _hands(change, payment)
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

    name, title = "hearing_officers", "No hearing officer has issued citations"

    def __init__(self) -> None:
        super().__init__()
        self.hearings: list[tuple[AnyEntry, str]] = []
        self.issuers: defaultdict[str | None, dict[str, int]] = defaultdict(dict)

    def see(self, subject: Subject) -> None:
        for entry in subject.live:
            if type(entry.fact) is e.HearingHeld:
                self.hearings.append((entry, entry.fact.officer))
            elif type(entry.fact) is e.DecisionEntered and entry.fact.by and entry.fact.kind != "court":
                self.hearings.append((entry, entry.fact.by))
            elif type(entry.fact) is e.CitationIssued:
                for name in _hands(entry, entry):
                    self.issuers[entry.town].setdefault(name, entry.entry)

    def finish(self) -> None:
        for entry, officer in self.hearings:
            if not self.issuers[entry.town]:
                self.note = "Some towns' citations do not say who issued them, so their hearings could not be tested."
                continue
            self.examined += 1
            if citation := self.issuers[entry.town].get(squashed(officer)):
                self.fault(entry.case, f"The hearing officer, {officer}, has issued citations.", entry.entry, citation)
