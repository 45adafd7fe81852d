"""A write-off is no waiver: the debt is still owed, and only leaves the town's receivable (reading)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.money import Cents, cents
from ms4_es.law.receivables.postings import Posting, totals_of
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.runs import once, total


class WriteOff(NamedTuple):
    act: AnyFact
    kind: str  # write_off; recovery, by a payment; or write_back, where the debt itself was lowered
    amount: Cents  # the change in what stands written off
    excess: Cents = 0  # what a write-off named beyond the receivable
    following: Sequence[Posting] = ()  # later charges that are written off with it, as they fall


def write_offs(record: CaseRecord, postings: Sequence[Posting]) -> Iterator[WriteOff]:
    """A later payment goes first to what was not written off. If a recovery bounces, it is written off again."""
    index = {act.entry: act.index for act in record.acts}
    moving = {posting.entry for posting in postings if posting.account in ("paid", "adjustments")}
    following: dict[Posting, Posting] = {}  # under the charge that each one mirrors
    changes = recovered = 0
    for act in record.acts:
        fact = act.fact
        if not (isinstance(fact, e.DebtWrittenOff) or ((changes or recovered or following) and act.entry in moving)):
            continue
        earlier = [posting for posting in postings if index.get(posting.entry, 0) <= act.index]
        owed = max(0, totals_of(earlier, act.at).balance)
        standing = changes + totals_of(following.values(), act.at).written_off
        if isinstance(fact, e.DebtWrittenOff):
            change, later = min(cents(fact.amount), owed - standing), dict[Posting, Posting]()
            excess = cents(fact.amount) - change
            if owed and change == owed - standing:
                later, excess = _following(record, act, [p for p in earlier if p not in following], excess)
                following |= later
            yield WriteOff(act, "write_off", change, excess, [*later.values()])
        else:
            bounced = min(recovered, cents(fact.amount)) if isinstance(fact, e.PaymentReturned) else 0
            if change := min(standing + bounced, owed) - standing:
                recovered -= change if isinstance(fact, e.Cash) else 0
                yield WriteOff(act, "recovery" if isinstance(fact, e.Cash) else "write_back", change)
        changes += change


def _following(
    record: CaseRecord, act: AnyFact, charged: Sequence[Posting], excess: Cents
) -> tuple[dict[Posting, Posting], Cents]:
    """Writing off a whole debt takes its later interest and penalties too, and that day's fine if the sum covers it."""
    day_end, following = record.zone.end_of(act.day), {}
    for posting in sorted(charged, key=lambda posting: posting.kind == "daily"):
        run = posting.run.after(act.at)
        today = total((run,), day_end)
        if posting.kind == "daily" and today and excess:
            run = once(run.first, min(today, excess))
        elif posting.kind not in ("interest", "penalty") or not run.times:
            continue
        excess = max(0, excess - today)
        following[posting] = replace(
            posting, account="written_off", kind="write_off", entry=act.entry, run=run, owed_from=act.at, counts_until=0
        )
    return following, excess
