"""A case's account: its charges, what adjusted them, what was paid, and the postings of all three."""

from collections.abc import Sequence

from msgspec import Struct

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import DatedFact
from ms4_es.domain.case.found import HEARING_FINDINGS
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.receivables.adjustments import Adjustment, adjusted
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.receivables.postings import Account, Posting, Totals, totals_of
from ms4_es.law.receivables.write_offs import WriteOff, write_offs
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.runs import once

KINDS: dict[type[e.Event], str] = {
    e.DecisionEntered: "decision",
    e.DecisionVacated: "vacated",
    e.FineWaived: "waiver",
    e.CitationWithdrawn: "withdrawal",
    e.FinePaid: "payment",
    e.PaymentReturned: "returned",
    e.RefundIssued: "refund",
    **dict.fromkeys(HEARING_FINDINGS, "finding"),
}


class CaseAccount(Struct, frozen=True, eq=False, gc=False):
    charges: Sequence[Charge]
    adjustments: Sequence[Adjustment]
    cash: Sequence[tuple[DatedFact[e.Cash], Cents]]  # money that went back is negative
    postings: Sequence[Posting]
    write_offs: Sequence[WriteOff] = ()

    def totals(self, now: Instant) -> Totals:
        return totals_of(self.postings, now)


def account_of(record: CaseRecord, charged: Sequence[Charge]) -> CaseAccount:
    return posted(record, *adjusted(record, charged))


def cash_in(record: CaseRecord) -> list[tuple[DatedFact[e.Cash], Cents]]:
    return [
        (act, cents(act.fact.amount) if type(act.fact) is e.FinePaid else -cents(act.fact.amount))
        for act in record.of(e.FinePaid, e.PaymentReturned, e.RefundIssued)
    ]


def posted(record: CaseRecord, charges: Sequence[Charge], adjustments: Sequence[Adjustment]) -> CaseAccount:
    debtor, cash = record.debtor, cash_in(record)
    postings = _charge_postings(debtor, charges)
    for adjustment in adjustments:
        if adjustment.amount:
            act, kind = adjustment.act, KINDS[type(adjustment.act.fact)]
            postings.append(Posting(debtor, "adjustments", kind, act.entry, once(act.at, adjustment.amount), act.at))
    for paid, amount in cash:
        kind, run = KINDS[type(paid.fact)], once(paid.at, amount)
        postings.append(Posting(debtor, "paid", kind, paid.entry, run, paid.at, paid.fact.number))
    written = [*write_offs(record, postings)] if e.DebtWrittenOff in record.by_type else ()
    for act, kind, amount, _, following in written:
        postings += [Posting(debtor, "written_off", kind, act.entry, once(act.at, amount), act.at)] if amount else []
        postings += following
    return CaseAccount(charges, adjustments, cash, postings, written)


def _charge_postings(debtor: str, charges: Sequence[Charge]) -> list[Posting]:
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
                Posting(debtor, account, charge.kind, act.entry, run, act.at, charge.number, name, counts_until)
            )
    return postings[::-1]
