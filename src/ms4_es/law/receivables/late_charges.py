"""Late penalties and interest. Each depends only on what was unpaid before it falls."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.standing import same_subject
from ms4_es.domain.money import Cents, cents
from ms4_es.domain.zone import DAY, HORIZON, Day, Instant, Zone
from ms4_es.law.enforcement.citations import Citation
from ms4_es.law.enforcement.violations import Violations
from ms4_es.law.ordinance.calendar import months_after
from ms4_es.law.ordinance.pack.amounts import WHOLE, LatePenalty, thousandths
from ms4_es.law.receivables.account import CaseAccount, account_of
from ms4_es.law.receivables.arrears import Arrears, Unpaid
from ms4_es.law.receivables.charges import Charge, InterestSpan, Penalty
from ms4_es.law.receivables.time_to_pay import Payable, installments_of, last_day_to_pay, moved_to, payables_in
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.grid import CalendarGrid
from ms4_es.law.time.periods import TimePoint, describe_day
from ms4_es.law.time.runs import FOUR_YEARS, PARTS, Run, as_runs, once


def with_late_charges(
    record: CaseRecord, violations: Violations, citations: Sequence[Citation], charged: Sequence[Charge]
) -> CaseAccount:
    """A late charge can draw off a later payment or waiver, and so change the next one.

    So the account is worked again until it settles. Each pass is right up to a later time than the last.
    """
    account, payables = account_of(record, charged), [*payables_in(record, citations)]
    late: list[Charge] = []
    while payables:
        arrears = Arrears.of(record, account)
        found = [
            charge
            for payable in payables
            for charge in (
                *_penalties(record, violations, account, arrears, payable),
                *_interest(record, arrears, payable),
            )
        ]
        if [(charge.act, charge.runs) for charge in found] == [(charge.act, charge.runs) for charge in late]:
            break
        late = found
        account = account_of(record, sorted([*charged, *late], key=lambda charge: charge.act.index))
    return account


def _unpaid(arrears: Arrears, payable: Payable, due: TimePoint) -> list[Unpaid]:
    history, gone = arrears.history(payable.act, due.at), payable.withdrawn
    return [*(debt for debt in history if debt.act.index < gone.index), Unpaid(gone, 0)] if gone else history


def _unpaid_at(history: Sequence[Unpaid], now: Instant) -> Cents:
    """A document that is dated after its own deadline is unpaid from the first."""
    return history[bisect_right(history, now, 1, key=lambda unpaid: unpaid.act.at) - 1].amount


def _penalties(
    record: CaseRecord, violations: Violations, account: CaseAccount, arrears: Arrears, payable: Payable
) -> Iterator[Charge]:
    """Under the pack in force at the citation or bill. Each violation bears its share, which falls with it."""
    act, penalties = payable.act, list[Penalty]()
    for rule in record.pack(act).collections.late_penalties:
        if rule.on == payable.served.paper and (due := last_day_to_pay(record, payable, rule.after)):
            history = _unpaid(arrears, payable, due)
            due = _while_kept(record, account, payable, history, due)
            penalties += (_recurring if rule.every_months else _falling)(record, payable, rule, due, history)
    penalties.sort(key=lambda penalty: penalty.at)
    shares = defaultdict[str | None, dict[Instant, Cents]](dict)  # two that fall together are one amount
    weights, weighed_at = dict[str | None, Cents](), 0
    for penalty in penalties:
        if weighed_at <= record.acts[-1].at:  # after the last fact, the weights stay as they are
            weights, weighed_at = _weights(violations, account, act, penalty.at), penalty.at
        left, whole = penalty.amount, sum(weights.values())
        for name, weight in weights.items():
            share = left * weight // whole
            left, whole = left - share, whole - weight
            amounts = shares[name]
            amounts.update({at: amounts.get(at, 0) + share for at in (penalty.at, *penalty.again)})
    recurs = any(penalty.rule.every_months for penalty in penalties)
    for name, amounts in shares.items():
        own = as_runs(amounts) if recurs else [once(at, amount) for at, amount in amounts.items()]
        yield Charge("penalty", act, penalties[0].rule, own, act.fact.number, name, payable.withdrawn, late=penalties)


def _weights(violations: Violations, account: CaseAccount, act: AnyFact, at: Instant) -> dict[str | None, Cents]:
    weights: dict[str | None, Cents] = {}
    for charge in account.charges:
        if charge.act is act and charge.kind == "citation" and charge.violation and charge.gross(at):
            dismissal = violations[charge.violation].dismissed_by
            weights |= {} if dismissal and dismissal.at < at else {charge.violation: charge.gross(at)}
    return weights or {None: 1}


def _recurring(
    record: CaseRecord, payable: Payable, rule: LatePenalty, due: TimePoint, history: Sequence[Unpaid]
) -> Iterator[Penalty]:
    """A penalty on the same day of each month, while the debt is unpaid. The one that reaches the limit is reduced."""
    room, penalties = cents(rule.most_in_all) if rule.most_in_all else None, list[Penalty]()
    times = _month_by_month(record.zone, due.day + 1)[:: rule.every_months][: rule.most_times]
    charged = 0
    for turn, at in enumerate(times):
        falling = [*_falling(record, payable, rule, due, history, turn, at)]
        charged += sum(penalty.amount for penalty in falling)
        rest_are_alike = turn > 0 and at > record.acts[-1].at
        if rest_are_alike and (room is None or charged >= room or not falling):
            later = times[turn + 1 :] if room is None else ()
            penalties += [penalty._replace(again=later) for penalty in falling]
            break
        penalties += falling
    for penalty in sorted(penalties, key=lambda penalty: penalty.at):
        if room is not None:
            if not room:
                return
            penalty = penalty._replace(amount=min(room, penalty.amount))
            room -= penalty.amount
        yield penalty


@lru_cache(maxsize=256)
def _month_by_month(zone: Zone, first: Day) -> Sequence[Instant]:
    """The start of that day in each month from then on. The calendar repeats itself every four years until 2100."""
    days = [months_after(first, months) for months in range(48)]
    shifts = range(0, zone.day_of(HORIZON) - first + 1, FOUR_YEARS // DAY)
    starts = [zone.start_of(day + shift) for shift in shifts for day in days]
    return starts[: bisect_left(starts, HORIZON)]


def _falling(
    record: CaseRecord,
    payable: Payable,
    rule: LatePenalty,
    due: TimePoint,
    history: Sequence[Unpaid],
    turn: int = 0,
    day_starts: Instant = 0,
) -> Iterator[Penalty]:
    """One penalty, on the day after it is due. If a payment that avoided it bounces, it is charged then (reading)."""
    at = max(day_starts or record.zone.start_of(due.day + 1), payable.act.at)
    ended = day_starts - 1 if turn else due.at
    returns = [
        (max(act.at, at), unpaid, act)
        for act, unpaid in (history if history[-1].act.at > ended else ())
        if act.at > ended and type(act.fact) is e.PaymentReturned
    ]
    reached = charged = 0
    for when, unpaid, cause in [(at, _unpaid_at(history, ended), None), *returns]:
        if unpaid > reached:
            amount = (
                cents(rule.amount) if rule.amount else (unpaid * thousandths(rule.percent or "0") + WHOLE // 2) // WHOLE
            )
            if amount > charged:
                yield Penalty(rule, due, when, unpaid - reached, amount - charged, cause, turn)
            reached, charged = unpaid, amount


def _while_kept(
    record: CaseRecord, account: CaseAccount, payable: Payable, history: Sequence[Unpaid], due: TimePoint
) -> TimePoint:
    """An agreement made in time stays the deadline until an installment is missed, or the last one is due."""
    stayed = due
    for act in record.of(e.InstallmentsAgreed):
        fact = act.fact
        if (
            act.index < payable.act.index
            or act.at > stayed.at
            or not same_subject(fact.number, payable.act.fact.number)
        ):
            continue
        owed = _unpaid_at(history, act.at) if fact.number else account.totals(act.at).balance
        since = [
            payment
            for payment in account.cash
            if payment[0].index > act.index and same_subject(fact.number, payment[0].fact.number)
        ]
        for day, so_far in installments_of(fact, cents(fact.amount) if fact.amount else owed):
            if sum(amount for act, amount in since if act.day <= day) < so_far:
                break
        why = f"The agreement in entry {act.entry} stayed it through {describe_day(max(day, act.day))} (reading)."
        stayed = moved_to(record, due, max(day, act.day), why) if max(day, act.day) > due.day else due
    return stayed


def _interest(record: CaseRecord, arrears: Arrears, payable: Payable) -> Iterator[Charge]:
    """For each day, the yearly rate then in force over 365, on the principal unpaid at that day's end."""
    town, zone, act = record.town, record.zone, payable.act
    if not any(adoption.pack.collections.interest for adoption in town.adoptions_from(act.at)):
        return
    if (due := last_day_to_pay(record, payable)) is None:
        return
    history, first, ended = _unpaid(arrears, payable, due), max(due.day + 1, act.day), zone.day_of(HORIZON)
    changes = {debt.act.day for debt in history} | {adoption.effective.toordinal() for adoption in town.adoptions}
    spans: list[InterestSpan] = []
    for since, until in pairwise(sorted({first, ended, *[day for day in changes if day > first]})):
        rule, principal = town.pack_at(zone.end_of(since)).collections.interest, _unpaid_at(history, zone.end_of(since))
        if rule and principal and payable.served.paper in rule.on:
            if spans and (spans[-1].last + 1, spans[-1].rule, spans[-1].principal) == (since, rule, principal):
                since = spans.pop().first
            spans.append(InterestSpan(rule, due, since, until - 1, principal))
    if spans:
        runs = [*_runs(record, first, spans)]
        yield Charge("interest", act, spans[0].rule, runs, act.fact.number, None, payable.withdrawn, late=spans)


def _runs(record: CaseRecord, first: Day, spans: Sequence[InterestSpan]) -> Iterator[Run]:
    """The carry starts at half a cent, which rounds the running total half up."""
    grid, carry = CalendarGrid(record.zone.start_of(first), record.zone, in_advance=False), PARTS // 2
    for span in spans:
        each, part = divmod(span.principal * thousandths(span.rule.percent), PARTS)
        for run in grid.runs(span.first - first + 1, span.last - first + 1, each):
            yield run._replace(part=part, carry=carry)
            carry = (carry + part * run.times) % PARTS
