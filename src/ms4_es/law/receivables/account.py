"""A case's account: its charges, what adjusted them, what was paid, and the postings of all three."""

from collections.abc import Sequence

from msgspec import Struct

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import DatedFact
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.receivables.adjustments import Adjustment, adjusted
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.receivables.postings import Account, Posting, Totals, totals_of
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.runs import once

RESPONDENT = "1"  # the debtor
KINDS: dict[type[e.Event], str] = {
    e.DecisionEntered: "decision",
    e.DecisionVacated: "vacated",
    e.FineWaived: "waiver",
    e.CitationWithdrawn: "withdrawal",
    e.FinePaid: "payment",
    e.PaymentReturned: "returned",
    e.RefundIssued: "refund",
}


class CaseAccount(Struct, frozen=True, eq=False):
    charges: Sequence[Charge]
    adjustments: Sequence[Adjustment]
    cash: Sequence[tuple[DatedFact[e.Cash], Cents]]  # money that went back is negative
    postings: Sequence[Posting]

    def totals(self, now: Instant) -> Totals:
        return totals_of(self.postings, now)


def account_of(record: CaseRecord, charged: Sequence[Charge]) -> CaseAccount:
    charges, adjustments = adjusted(record, charged)
    cash = [
        (act, cents(act.fact.amount) if type(act.fact) is e.FinePaid else -cents(act.fact.amount))
        for act in record.of(e.FinePaid, e.PaymentReturned, e.RefundIssued)
    ]
    postings = _charge_postings(charges)
    for each in adjustments:
        if each.amount:
            act, kind = each.act, KINDS[type(each.act.fact)]
            postings.append(Posting(RESPONDENT, "adjustments", kind, act.entry, once(act.at, each.amount), act.at))
    for paid, amount in cash:
        kind, run = KINDS[type(paid.fact)], once(paid.at, amount)
        postings.append(Posting(RESPONDENT, "paid", kind, paid.entry, run, paid.at, paid.fact.number))
    return CaseAccount(charges, adjustments, cash, postings)


def _charge_postings(charges: Sequence[Charge]) -> list[Posting]:
    """Periods charged under a withdrawn citation, and again under its replacement, are counted once."""
    postings: list[Posting] = []
    cited_again: dict[str | None, Instant] = {}
    for charge in reversed(charges):
        act, name, counts_until = charge.act, charge.violation, 0
        if charge.kind == "daily":
            counts_until, cited_again[name] = cited_again.get(name, HORIZON), act.at
        account: Account = "fines" if charge.is_fine else "costs"
        for run in reversed(charge.runs):
            postings.append(
                Posting(RESPONDENT, account, charge.kind, act.entry, run, act.at, charge.number, name, counts_until)
            )
    return postings[::-1]
