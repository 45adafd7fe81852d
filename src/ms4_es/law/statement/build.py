"""Turns an assessment into a `Statement`, with all of its working in words."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import date, datetime

from ms4_es.domain.acts import place
from ms4_es.domain.case import Case
from ms4_es.domain.money import cents, decimal
from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.domain.zone import HORIZON, Instant, When, Zone
from ms4_es.errors import Problem, Refused
from ms4_es.law.assess import Assessment, Docket
from ms4_es.law.findings import findings_at
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.rules import READINGS, RULES
from ms4_es.law.ordinance.town import Town
from ms4_es.law.procedure.violations import Offence, is_only_reported
from ms4_es.law.receivables.account import balance_of, money_of
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.statement.lines import allocations_of, lines_of
from ms4_es.law.statement.model import (
    ENGINE,
    AccrualSpan,
    Alternative,
    Deadline,
    Explanation,
    Statement,
    TimelineEntry,
    Violation,
)
from ms4_es.law.statement.narration import given_fields, summary
from ms4_es.law.statement.next_steps import next_steps
from ms4_es.law.time.deadlines import Term
from ms4_es.law.time.periods import when_of


def state(case: Case, town: Town, as_of: When, known_at: int, readings: Mapping[str, str] | None = None) -> Statement:
    _check_readings(readings or {})
    zone = town.zone
    now = zone.through(as_of)
    docket = Docket(case, town, readings)
    assessment = docket.at(now)
    matter = assessment.matter
    findings = findings_at(docket, assessment, now)
    account = assessment.purse.account_after(None)
    account.settle(now)
    return Statement(
        case=case.id,
        town=town.id,
        town_name=town.pack_at(now).name,
        as_of=zone.local(now) if isinstance(as_of, datetime) else as_of,
        known_at=known_at,
        engine=ENGINE,
        status=assessment.status,
        **asdict(matter.parties),
        readings=matter.readings.model_dump(),
        money=money_of(assessment.purse.totals(now)),
        lines=(*lines_of(assessment, account, now),),
        allocations=(*allocations_of(account),),
        violations=tuple(_violation(assessment, offence, now) for offence in assessment.offences.values()),
        deadlines=tuple(deadline_of(matter, term, now) for term in ordered(matter.terms)),
        findings=(*findings.values(),),
        next_steps=next_steps(assessment, now),
        timeline=(*_timeline(docket, zone, now),),
    )


def explain(case: Case, town: Town, statement: Statement) -> Explanation:
    """The balance under each other reading, changing one at a time. A case with no daily fines has none."""
    now, alternatives = town.zone.through(statement.as_of), []
    if any(adoption.pack.daily for adoption in town.adoptions):
        for name, meanings in READINGS.items():
            taken = statement.readings[name]
            for value in meanings.keys() - {taken}:
                other = Docket(case, town, statement.readings | {name: value}).at(now)
                balance = balance_of(other.purse.totals(now))
                difference = decimal(balance - cents(str(statement.money.balance)))
                alternatives.append(
                    Alternative(name, value, meanings[value], meanings[taken], decimal(balance), difference)
                )
    return Explanation(statement, (*alternatives,))


def _check_readings(readings: Mapping[str, str]) -> None:
    for name, value in readings.items():
        if name not in READINGS:
            raise Refused([Problem("", "reading", f"{quoted(name)} is no reading; {suggestion(name, READINGS)}")])
        if value not in READINGS[name]:
            raise Refused([Problem("", name, f"{quoted(value)} is not a choice; use {listed(READINGS[name], 'or')}")])


def ordered(terms: list[Term]) -> list[Term]:
    """By when they fall due. Those with no date come last."""
    return sorted(terms, key=lambda term: (term.due.at if term.due else HORIZON, term.trigger.index))


def deadline_of(matter: Matter, term: Term, now: Instant) -> Deadline:
    rule, status = RULES[term.rule], term.status(now)
    working = term.due.working() if term.due else []
    for note in term.notes:
        working += [note] if isinstance(note, str) else note()
    if term.cite.note:
        working.append(term.cite.note)
    if term.answer and status == term.outcome:
        verdict = {"met": "Met: ", "late": "Done late: "}.get(status, "See: ")
        working.append(f"{verdict}{matter.told(term.answer)}.")
    elif status == "moot" and term.moot_until:
        working.append("No fine is unpaid, so it is not needed.")
    elif status in ("missed", "lapsed"):
        working.append("That time has passed, and nothing on record answers it.")
    return Deadline(
        rule=term.rule,
        title=rule.title,
        subject=term.subject,
        runs_from=term.due.since.when(matter.zone) if term.due and term.due.since else None,
        due=term.due.when(matter.zone) if term.due else None,
        not_before=date.fromordinal(term.not_before) if term.not_before else None,
        status=status,
        owed_by=rule.owed_by,
        law=term.cite.law,
        basis=term.basis,
        entries=(term.trigger.entry, term.answer.entry) if term.answer else (term.trigger.entry,),
        working=(*working,) or (f"{matter.told(term.trigger)}.",),
    )


def _violation(assessment: Assessment, offence: Offence, now: Instant) -> Violation:
    matter = assessment.matter
    daily = [c for c in assessment.purse.charges if c.kind == "daily" and c.violation == offence.id]
    coming = [run.each for run in daily[-1].runs if run.first + (run.times - 1) * run.step > now] if daily else []
    working = [f"{matter.told(offence.seen)}.", offence.ruling, *filter(None, [offence.cite.note])]
    if offence.corrected_by:
        working.append(f"Corrected: {matter.told(offence.corrected_by)}.")
    if offence.dismissed_by:
        working.append(f"Dismissed: {matter.told(offence.dismissed_by)}.")
    violation_status = "exempt" if offence.exempt and not offence.citations else "open"
    if offence.dismissed_by:
        violation_status = "dismissed"
    elif offence.corrected_by:
        violation_status = "reported_corrected" if is_only_reported(offence) else "corrected"
    return Violation(
        id=offence.id,
        title=offence.title,
        description=offence.seen.fact.description,
        law=offence.cite.law,
        basis=offence.cite.basis,
        status=violation_status,  # type: ignore[arg-type]
        observed=when_of(offence.seen, matter.zone),
        corrected=matter.zone.read(offence.corrected_on) if offence.corrected_on else None,
        citations=tuple(act.fact.number for act in offence.citations),
        continuing=daily[-1].periods(now) if daily else 0,
        accruing=decimal(coming[0]) if coming else None,
        spans=(*_spans(daily[-1], matter.zone, now),) if daily else (),
        working=(*working,),
    )


def _spans(charge: Charge, zone: Zone, now: Instant) -> Iterator[AccrualSpan]:
    """The periods counted so far. Those past a cap are left out."""
    if charge.accrual and (grid := charge.accrual.grid):
        left = charge.periods(now)
        for first, last, rate, _ in charge.accrual.stretches:
            count = min(last, grid.owed_by(now)) - first + 1
            if rate is not None:
                count = min(count, left)
                left -= max(count, 0)
            if count > 0:
                since, until = (zone.local(grid.boundary(first - 1 + each)) for each in (0, count))
                yield AccrualSpan(since, until, count, rate is not None)


def _timeline(docket: Docket, zone: Zone, now: Instant) -> Iterator[TimelineEntry]:
    """Every entry that had happened by then. Voided ones and their voids are shown, and move no other."""
    case, live = docket.case, {act.entry: act for act in docket.acts}
    entries = {each.entry: each for each in case.entries}
    acts = [live.get(act.entry, act) for act in place(((n, each.fact) for n, each in entries.items()), zone)]
    for act in sorted(acts, key=lambda act: (act.at, act.stage, act.entry)):
        if act.at <= now:
            entry, void = entries[act.entry], case.voids.get(act.entry)
            yield TimelineEntry(
                entry=entry.entry,
                type=entry.type,
                at=when_of(act, zone),
                recorded_at=datetime.fromisoformat(entry.recorded_at).astimezone(zone.info),
                voided=void is not None,
                voided_by=void.entry if void else None,
                id=entry.id,
                operator=entry.operator,
                channel=entry.channel,
                summary=summary(entry.fact),
                fields=given_fields(entry.fact),
                replaces=entry.replaces,
                override=entry.override,
                estimated=entry.estimated,
            )
