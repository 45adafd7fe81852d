"""Which amounts of each charge are unpaid. Within a debt, payments and reductions take the oldest first (reading)."""

from bisect import bisect_left
from collections.abc import Sequence

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import HORIZON
from ms4_es.law.receivables.account import CaseAccount
from ms4_es.law.receivables.allocation import Debt, PaymentAllocation
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.runs import Run, once, total

Owed = tuple[Charge, Sequence[Run], AnyFact | None]  # with the act that added these to the charge, if one did


def unpaid_runs(record: CaseRecord, account: CaseAccount, allocation: PaymentAllocation) -> list[Owed]:
    """At any time until the next fact, these add up to the balance, or to nothing while there is a credit."""
    now, credit = record.last_at, allocation.credit
    if account.totals(HORIZON - 1).balance <= 0:
        return []
    shares: dict[Charge, Cents] = {}
    raises: dict[Charge, list[tuple[AnyFact, Cents]]] = {}
    for adjustment in account.adjustments:
        for charge, share in adjustment.shares.items():
            shares[charge] = shares.get(charge, 0) + share
            if share > 0:  # a default on a demand notice leaves an earlier decision what that one added
                earlier = raises.get(charge, []) if adjustment.demand else []
                raises[charge] = [*[item for item in earlier if item[0] in record.decisions], (adjustment.act, share)]
    debts: dict[Debt, list[Owed]] = {debt: [] for debt in allocation.paid}
    for charge in account.charges:
        owed: list[Owed] = [(charge, charge.runs, None)]
        if (share := shares.get(charge, 0)) > 0:
            (first, _), *later = raises[charge]
            for act, added in reversed(later):
                part = 0 if act.entry in record.vacated else min(share, added)
                owed += [(charge, [once(act.at, part)], act)] if part else []
                share -= part
            owed += [(charge, [once(first.at, share)], first)] if share else []
        elif share:
            cut = min(-share, charge.gross(now))
            owed, credit = _less(owed, cut), credit - share - cut
        debts[allocation.debt_of[charge]] += owed
    unpaid: list[Owed] = []
    charged = set(allocation.debt_of.values())
    for debt, owed in debts.items():
        if debt not in charged:  # a payment was refunded and then bounced, so the refund is owed back
            runs = [once(debt.act.at, allocation.adjusted[debt])]
            owed = [(Charge("cost", debt.act, record.pack(debt.act).unsettled, runs), runs, None)]
        if paid := allocation.paid[debt]:
            cut = min(paid, sum([total(runs, now) for _, runs, _ in owed]))
            owed, credit = _less(owed, cut), credit + paid - cut
        unpaid += owed
    remaining = [
        (charge, [run for run in runs if run.each or run.part], by) for charge, runs, by in _less(unpaid, credit)
    ]
    return [owed for owed in remaining if owed[1]]


def _less(owed: list[Owed], amount: Cents) -> list[Owed]:
    """What is left once an amount is taken from the oldest."""
    if not amount:
        return owed
    every = [run for _, runs, _ in owed for run in runs]
    if total(every, HORIZON) <= amount:
        return []
    if len(every) == 1 and not every[0].part:
        reached = every[0].first + amount // every[0].each * every[0].step
    else:
        since = min(run.first for run in every)
        reached = bisect_left(range(HORIZON), True, since, key=lambda now: total(every, now) > amount)
    amount -= total(every, reached - 1)
    left: list[Owed] = []
    for charge, runs, by in owed:
        rest = []
        for run in runs:
            run = run.after(reached - 1)
            if amount and run.times and run.first == reached:
                first = total((run,), reached)
                rest.append(once(reached, first - min(first, amount)))
                run, amount = run.after(reached), amount - min(first, amount)
            if run.times:
                rest.append(run)
        left.append((charge, rest, by))
    return left
