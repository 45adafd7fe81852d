"""The balance, line by line, with working that can be read aloud."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.case.parties import debtor_label
from ms4_es.domain.money import Cents, cents, decimal, dollars
from ms4_es.domain.wording import counted, listed, plain, sentence, spoken, violations_named
from ms4_es.domain.zone import Instant
from ms4_es.law.enforcement.citations import Citation, raised_ceiling
from ms4_es.law.enforcement.cure import cure_under, governing, notice_not_needed
from ms4_es.law.enforcement.violations import amounts_for
from ms4_es.law.ordinance.pack import Amounts, Cite
from ms4_es.law.ordinance.rules import READINGS
from ms4_es.law.position import PartyPosition
from ms4_es.law.receivables.account import KINDS
from ms4_es.law.receivables.accrual import Accrual, Stretch
from ms4_es.law.receivables.adjustments import Adjustment
from ms4_es.law.receivables.allocation import Debt, PaymentAllocation
from ms4_es.law.receivables.charges import Charge, immunity_at
from ms4_es.law.receivables.postings import totals_of
from ms4_es.law.record import CaseRecord
from ms4_es.law.statement.late_lines import interest_working, penalty_working
from ms4_es.law.statement.model import Allocation, Line
from ms4_es.law.time.periods import when_of
from ms4_es.law.time.runs import fallen_due, total

_PERIODS = {"24_hours": "period", "calendar_day": "day", "week": "week"}
_WRITE_OFFS = {
    "write_off": ("Written off", "It leaves the town's books and is still owed, so the balance stays (reading)."),
    "recovery": ("Recovery of a debt written off", "A payment goes first to what was not written off (reading)."),
    "write_back": ("Write-off no longer needed", "Less is now owed than had been written off (reading)."),
}
_CASH_TITLES = {"payment": "Payment", "returned": "Payment returned", "refund": "Refund"}


def lines_of(allocations: Mapping[PartyPosition, PaymentAllocation], now: Instant) -> list[Line]:
    found = [line for party, own in allocations.items() for line in _lines(party, own, now)]
    return [line for _, line in sorted(found, key=lambda item: item[0].index)]


def _lines(position: PartyPosition, allocation: PaymentAllocation, now: Instant) -> list[tuple[AnyFact, Line]]:
    record, account = position.record, position.account
    fined: defaultdict[AnyFact, list[Charge]] = defaultdict(list)
    for charge in account.charges:
        fined[charge.act] += [charge] if charge.kind == "citation" else []
    found: list[tuple[AnyFact, Line]] = []

    def add(
        act: AnyFact,
        book: Any,
        kind: str,
        title: str,
        amount: Cents,
        cite: Cite,
        working: list[str],
        since: Instant = 0,
    ) -> None:
        at = record.zone.local(since).date() if since else when_of(act, record.zone)
        if e.PartyAdded in record.by_type:
            title += f" ({debtor_label(record.debtor)})"
        line = Line(book, kind, title, decimal(amount), at, act.entry, cite.law, cite.basis, (*working,), record.debtor)
        found.append((act, line))

    for act in fined.keys() - {citation.act for citation in position.citations}:
        if fines := [charge for charge in fined[act] if charge.runs]:  # it is found not to have happened
            working = [f"{record.describe(act)}.", *_as_recorded(fines[0])]
            add(
                act,
                "fines",
                "citation",
                f"Citation {fines[0].number}",
                sum(c.gross(now) for c in fines),
                fines[0].cite,
                working,
            )
    for citation in position.citations:
        fines = fined[citation.act]
        amount, rule = sum(charge.gross(now) for charge in fines), record.pack(citation.act).fine
        working = [f"{record.describe(citation.act)}.", *_citation_working(record, citation, fines)]
        working += [*describe_ceilings(record, citation), *_timing(position, citation)]
        add(citation.act, "fines", "citation", f"Citation {citation.number}", amount, rule, working)
    for charge in account.charges:
        act = charge.act
        if charge.accrual:
            noun = _PERIODS[charge.accrual.rule.unit]
            title = f"Daily fines, violation {charge.violation}: {counted(charge.periods(now), noun)}"
            periods = sum(fallen_due(run.first, run.step, run.times, now) for run in charge.accrual.runs)
            if charge.found_by and not charge.capped_by and periods != charge.periods(now):
                title += f" as the town recorded them, {periods:,} as found"
            working = [*_daily_working(position, charge, charge.accrual, now), *_as_recorded(charge)]
            add(act, "fines", "daily", title, charge.gross(now), charge.cite, working)
        elif charge.kind in ("bill", "cost") and charge.runs:
            add(
                act,
                "costs",
                charge.kind,
                _cost_title(charge),
                charge.gross(now),
                charge.cite,
                [f"{record.describe(act)}."],
            )
    late: defaultdict[tuple[AnyFact, str], list[Charge]] = defaultdict(list)
    for charge in [charge for charge in account.charges if charge.late and charge.runs and charge.runs[0].first <= now]:
        late[charge.act, charge.kind].append(charge)
    for (act, kind), alike in late.items():
        charge, amount = alike[0], sum(charge.gross(now) for charge in alike)
        what = f"{'bill' if type(act.fact) is e.CostsBilled else 'citation'} {charge.number}"
        if kind == "penalty":
            working = [*penalty_working(record, charge, now), *_as_recorded(charge)]
            add(act, "fines", kind, f"Late penalty on {what}", amount, charge.cite, working, charge.runs[0].first)
        else:
            working = [*interest_working(record, charge, now), *_as_recorded(charge)]
            days = counted(charge.periods(now), "day")
            add(act, "costs", kind, f"Interest on {what}: {days}", amount, charge.cite, working, charge.runs[0].first)
    for adjustment in account.adjustments:
        if adjustment.shares or adjustment.stood_at or adjustment.fixed_at:
            kind, pack = KINDS[type(adjustment.act.fact)], record.pack(adjustment.act)
            cite = pack.section("decision") if kind in ("decision", "vacated", "finding") else pack.unsettled
            if isinstance(adjustment.act.fact, e.DecisionEntered) and adjustment.act.fact.kind == "abatement_cost":
                cite = pack.periods.get("cost_hearing") or cite
            title, reasons = _adjustment_working(record, adjustment)
            add(
                adjustment.act,
                "adjustments",
                kind,
                title,
                adjustment.amount,
                cite,
                [f"{record.describe(adjustment.act)}.", *reasons],
            )
    for cash, amount in account.cash:
        kind, receipt = KINDS[type(cash.fact)], cash.fact.receipt
        title = _CASH_TITLES[kind] + (f", receipt {receipt}" if receipt else "")
        working = [f"{record.describe(cash)}.", *_payment_working(allocation, cash)]
        add(cash, "paid", kind, title, amount, record.pack(cash).unsettled, working)
    for act, kind, amount, _, following in account.write_offs:
        title, meaning = _WRITE_OFFS[kind]
        add(act, "written_off", kind, title, amount, record.pack(act).unsettled, [f"{record.describe(act)}.", meaning])
        if since := totals_of(following, now).written_off:
            why = "The whole debt was written off, so what it goes on to bear is written off with it (reading)."
            add(act, "written_off", kind, "Written off with it since", since, record.pack(act).unsettled, [why])
    return found


def allocations_of(allocation: PaymentAllocation) -> Iterator[Allocation]:
    for payment, parts in allocation.parts.items():
        for debt, amount in parts.items():
            if amount:
                yield Allocation(payment.entry, payment.fact.receipt, debt.kind, debt.number, decimal(amount))
        if credit := allocation.credits.get(payment):
            yield Allocation(payment.entry, payment.fact.receipt, "credit", None, decimal(credit))


def _citation_working(record: CaseRecord, citation: Citation, fines: list[Charge]) -> Iterator[str]:
    act, fact, pack = citation.act, citation.act.fact, record.pack(citation.act)
    if immunity := immunity_at(record, act):
        yield f"The respondent is the state, so no fine is charged ({immunity.law})."
        return
    if fact.offence:
        relied = f", after {listed(fact.prior_citations)}" if fact.prior_citations else ""
        yield f"It is offense number {fact.offence}{relied}."
        if (repeats := pack.repeats) and repeats.between == "violations" and (months := pack.lookback_months):
            yield (
                f"An earlier violation counts if it was committed within {counted(months, 'month')} before this one, "
                f"whenever each was cited ({repeats.law})."
            )
    set_fine, names = pack.fine.amount(fact.offence or 1), [charge.violation for charge in fines if charge.violation]
    if set_fine is None:
        yield f"It states a fine of {dollars(cents(fact.amount or '0'))} for {violations_named(names)}."
    elif not pack.fine.levied:
        yield "A citation bears no fine of its own."
    else:
        alike: dict[Amounts, list[str]] = {}
        for violation in [violation for violation in citation.violations if violation.id in names]:
            alike.setdefault(amounts_for(record, pack, pack.fine, violation), []).append(violation.id)
        for scale, ids in alike.items():
            rate, law = scale.amount(fact.offence or 1) or 0, "" if scale is pack.fine else f" ({scale.law})"
            yield f"{sentence(violations_named(ids))} at {dollars(rate)} each{law}: {dollars(rate * len(ids))}."
    if set_fine is not None and (again := [name for name in fact.violations if name not in names]):
        yield f"It adds no fine for {violations_named(again)}, cited before, but bills daily fines so far (reading)."
    if cap := next((charge.capped_by for charge in fines if charge.capped_by), None):
        yield f"Fines are capped at {dollars(cents(cap.amount))} a {cap.per} ({cap.law})."
    if pack.fine.note and set_fine is None:
        yield pack.fine.note


def describe_ceilings(record: CaseRecord, citation: Citation) -> Iterator[str]:
    """Each ceiling that the citation's grounds raise."""
    pack, offence = record.pack(citation.act), citation.act.fact.offence or 1
    for key, scale in pack.scales.items():
        times, why = raised_ceiling(record, citation.act, scale)
        ceilings = [amounts_for(record, pack, scale, violation).ceiling(offence) for violation in citation.violations]
        for most in dict.fromkeys(filter(None, ceilings)) if why else ():
            text = (
                f"The ceiling on the {'fine' if key == 'fine' else 'daily fine'} for a violation is {times} times "
                f"{dollars(most)}, or {dollars(times * most)}, since {why}."
            )
            if scale.maximum and cents(scale.maximum.amount) < times * most:
                text += f" {scale.maximum.law} still limits it to {dollars(cents(scale.maximum.amount))}."
            yield text


def _timing(position: PartyPosition, citation: Citation) -> Iterator[str]:
    """Show that a citation was not early. An early one gets a finding instead."""
    act = citation.act
    if rule := notice_not_needed(position.record, act):
        yield f"It needed no notice before it, since the respondent was cited in {act.fact.cited_before} ({rule.law})."
    for violation in citation.fresh:
        notice = governing(position.notices, violation, act)
        cure = cure_under(position.record, notice, violation, before=act) if notice else None
        if cure and cure.end and not cure.pending and act.latest >= cure.end.end:
            ended = spoken(position.record.zone.local(cure.end.end))
            yield f"It was not early: the time to correct violation {violation.id} had ended on {ended}."


def _daily_working(position: PartyPosition, charge: Charge, accrual: Accrual, now: Instant) -> Iterator[str]:
    grid, record, zone, readings = accrual.grid, position.record, position.record.zone, position.readings
    if grid is None or accrual.start is None:
        yield accrual.held
        return
    yield from accrual.start.working()
    yield f"Counting starts on {spoken(zone.local(grid.start))}."
    pack = record.pack(charge.act)
    if pack.daily and (scale := amounts_for(record, pack, pack.daily, accrual.period.violation)) is not pack.daily:
        yield f"This violation has an amount of its own ({scale.law})."
    if accrual.cure:
        yield f"{sentence(READINGS['accrual_start'][readings.accrual_start])} (reading)."
    yield f"{sentence(READINGS['part_period'][readings.part_period])} (reading)."
    owed = grid.owed_by(now)
    capped = charge.capped_by if charge.gross(now) < total(accrual.runs, now) else None
    for stretch in accrual.stretches:
        if stretch.first <= owed:
            first, last = stretch.first, min(owed, stretch.last)
            which = f"Period {first}" if first == last else f"Periods {first} to {last}"
            since, until = spoken(zone.local(grid.boundary(first - 1))), spoken(zone.local(grid.boundary(last)))
            yield f"{which}, from {since} to {until}: {_describe_stretch(stretch, last - first + 1)}."
    if capped:
        yield (
            f"Fines are capped at {dollars(cents(capped.amount))} a {capped.per} ({capped.law}), "
            f"which leaves {dollars(charge.gross(now))} of these."
        )
    if by := accrual.stopped_by:
        yield f"Counting stops on {spoken(zone.local(accrual.stop))}. {record.describe(by)}."
        if type(by.fact) is e.ComplianceReported:
            yield f"{sentence(READINGS['accrual_stop']['report'])} (reading)."
    elif not capped:
        yield f"The violation is uncorrected. Period {owed + 1} ends on {spoken(zone.local(grid.boundary(owed + 1)))}."


def _as_recorded(charge: Charge) -> Iterator[str]:
    """Why a line's amount is not what the facts as found give."""
    if finding := charge.found_by:
        charged = charge.gross(finding.at)
        found = total(charge.accrual.runs, finding.at) if charge.accrual else 0
        if charged != found:
            yield (
                f"Up to the last finding, in entry {finding.entry}, {dollars(charged)} was charged on the facts as "
                f"recorded, where those found give {dollars(found)}. The findings adjust the difference (reading)."
            )


def _describe_stretch(stretch: Stretch, count: int) -> str:
    cause = stretch.cause
    if stretch.rate is not None:
        decided = f", at the rate that the decision in entry {cause.entry} set" if cause else ""
        return f"{count:,} times {dollars(stretch.rate)} is {dollars(count * stretch.rate)}{decided}"
    if cause is None:
        return "not charged, since no daily fine was in force"
    if type(cause.fact) is e.CitationIssued:
        return f"not charged again, since the fine on citation {cause.fact.number} is for that time"
    if type(cause.fact) is e.AccrualExcused:
        return f"not charged, overlapping time excused in entry {cause.entry} ({cause.fact.reason}) (reading)"
    return f"not charged, overlapping the undecided appeal in entry {cause.entry} (reading)"


def _cost_title(charge: Charge) -> str:
    fact = charge.act.fact
    if type(fact) is e.CostCharged:
        return f"Cost: {fact.reason}"
    if type(fact) is e.JudgmentEntered:
        return "Court costs"
    return f"Abatement bill {charge.number}" if charge.kind == "bill" else f"Costs on citation {charge.number}"


def _adjustment_working(record: CaseRecord, adjustment: Adjustment) -> tuple[str, list[str]]:
    fact = adjustment.act.fact
    if type(fact) is e.FineWaived:
        return "Waiver", [f"Reason: {fact.reason}", f"Approved by {fact.approved_by}."]
    if type(fact) is e.CitationWithdrawn:
        return f"Citation {fact.number} withdrawn", [f"Reason: {fact.reason}", "What it charged is reversed."]
    if type(fact) is e.DecisionVacated:
        why = f"What is owed becomes what it would be without the decision in entry {fact.entry} (reading)."
        return "Decision vacated", [f"Reason: {fact.reason}", why]
    if isinstance(fact, e.HearingFinding):
        was, now = dollars(adjustment.stood_at), dollars(adjustment.fixed_at)
        why = f"Payments aside, {was} was owed by then on the facts as recorded, and {now} on those found (reading)."
        title = "Reading taken by the hearing officer" if type(fact) is e.ReadingTaken else "Finding of fact"
        title += f" on entry {fact.entry}" if isinstance(fact, (e.FactFound, e.DetailsFound)) else ""
        return title, [f"Found by {fact.officer}. Reason: {fact.reason}", why]
    assert type(fact) is e.DecisionEntered
    what = "billed costs" if fact.kind == "abatement_cost" else "fines"
    if fact.outcome == "not_liable":
        how = "since the respondent is not liable"
    elif fact.amount:
        how = "the sum that it names"
    elif adjustment.would_fix is not None:
        how = "which is what the record gave when the decision was entered. No later entry changes that (reading)"
    elif adjustment.demand:
        how = "the fines not dismissed"
    else:
        how = f"the {what} not dismissed, less earlier waivers"
        how += "" if fact.kind == "court" else " and as any earlier decision left them"
    working = [f"Payments aside, the {what} before it then stood at {dollars(adjustment.stood_at)}."]
    if adjustment.demand:
        again = any(notice.index < adjustment.demand.index for notice in record.of(e.DemandNoticeSent))
        notices = "notices through" if again else "notice in"
        working = [
            f"Payments aside, the demand {notices} entry {adjustment.demand.entry} covered "
            f"{dollars(adjustment.stood_at)}. Any other fine is neither assessed nor forgiven (reading)."
        ]
    if fact.dismissed:
        working.append(f"It dismisses {violations_named(fact.dismissed)}.")
    working.append(f"It fixes them at {dollars(adjustment.fixed_at)}, {how}.")
    return f"{'Court decision' if fact.kind == 'court' else 'Decision'}: {plain(fact.outcome)}", working


def _describe_debt(debt: Debt) -> str:
    if debt.kind == "daily":
        return "daily fines"
    if debt.kind in ("penalty", "interest"):
        return f"{'the late penalty' if debt.kind == 'penalty' else 'interest'} on {debt.number}"
    if debt.kind == "cost":
        return f"the costs in entry {debt.act.entry}"
    return f"{debt.kind} {debt.number}" if debt.number else f"the sum in entry {debt.act.entry}"


def _payment_working(allocation: PaymentAllocation, act: DatedFact[e.Cash]) -> Iterator[str]:
    if act in allocation.parts:
        spent, credit = allocation.parts[act], allocation.credits.get(act, 0)
        parts = [f"{dollars(amount)} to {_describe_debt(debt)}" for debt, amount in spent.items() if amount]
        if credit:
            parts.append(f"{dollars(credit)} to a credit")
        if back := cents(act.fact.amount) - credit - sum(spent.values()):
            parts.append(f"{dollars(back)} back, as returned or refunded")
        yield f"It went: {listed(parts)} (reading)."
