"""A write-off is no waiver: the debt is still owed, and only leaves the town's receivable (reading)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.money import Cents, cents
from ms4_es.law.receivables.postings import Posting, totals_of
from ms4_es.law.record import CaseRecord


class WriteOff(NamedTuple):
    act: AnyFact
    kind: str  # write_off; recovery, by a payment; or write_back, where the debt itself was lowered
    amount: Cents  # the change in what stands written off
    excess: Cents = 0  # what a write-off named beyond the receivable


def write_offs(record: CaseRecord, postings: Sequence[Posting]) -> Iterator[WriteOff]:
    """A later payment goes first to what was not written off. If a recovery bounces, it is written off again."""
    index = {act.entry: act.index for act in record.acts}
    moving = {posting.entry for posting in postings if posting.account in ("paid", "adjustments")}
    standing = recovered = 0
    for act in record.acts:
        fact = act.fact
        if not (isinstance(fact, e.DebtWrittenOff) or ((standing or recovered) and act.entry in moving)):
            continue
        owed = max(
            0, totals_of((posting for posting in postings if index.get(posting.entry, 0) <= act.index), act.at).balance
        )
        if isinstance(fact, e.DebtWrittenOff):
            change = min(cents(fact.amount), owed - standing)
            yield WriteOff(act, "write_off", change, cents(fact.amount) - change)
        else:
            bounced = min(recovered, cents(fact.amount)) if isinstance(fact, e.PaymentReturned) else 0
            if change := min(standing + bounced, owed) - standing:
                recovered -= change if isinstance(fact, e.Cash) else 0
                yield WriteOff(act, "recovery" if isinstance(fact, e.Cash) else "write_back", change)
        standing += change
