"""Turns an position into a `Statement`, with all of its working in words."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime

from msgspec.structs import asdict

from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import place
from ms4_es.domain.catalog import given_fields
from ms4_es.domain.money import cents, decimal
from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.domain.zone import HORIZON, Instant, When, Zone
from ms4_es.errors import Problem, Refused
from ms4_es.law.case_file import CaseFile
from ms4_es.law.enforcement.violations import ViolationState
from ms4_es.law.ordinance.rules import READINGS, RULES
from ms4_es.law.ordinance.town import Town
from ms4_es.law.receivables.allocation import allocate
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.record import CaseRecord
from ms4_es.law.review import findings_at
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
    money_of,
)
from ms4_es.law.statement.narration import summary
from ms4_es.law.statement.next_steps import next_steps
from ms4_es.law.time.deadlines import DeadlineState
from ms4_es.law.time.periods import when_of


def state(case: Case, town: Town, as_of: When, known_at: int, readings: Mapping[str, str] | None = None) -> Statement:
    _check_readings(readings or {})
    zone = town.zone
    now = zone.through(as_of)
    file = CaseFile(case, town, readings)
    position = file.at(now)
    record = position.record
    findings = findings_at(position, now)
    allocation = allocate(record, position.account, now)
    daily = {charge.violation: charge for charge in position.account.charges if charge.kind == "daily"}
    return Statement(
        case=case.id,
        town=town.id,
        town_name=town.pack_at(now).name,
        as_of=zone.local(now) if isinstance(as_of, datetime) else as_of,
        known_at=known_at,
        engine=ENGINE,
        status=position.status,
        **asdict(record.particulars),
        readings=position.respondent.readings.model_dump(),
        money=money_of(position.totals(now)),
        lines=(*lines_of(position.respondent, allocation, now),),
        allocations=(*allocations_of(allocation),),
        violations=tuple(_violation(record, each, daily.get(each.id), now) for each in position.violations.values()),
        deadlines=tuple(deadline_of(record, deadline, now) for deadline in ordered(position.deadlines)),
        findings=(*findings.values(),),
        next_steps=next_steps(position, now),
        timeline=(*_timeline(file, zone, now),),
    )


def explain(case: Case, town: Town, statement: Statement) -> Explanation:
    """The balance under each other reading, changing one at a time. A case with no daily fines has none."""
    now, alternatives = town.zone.through(statement.as_of), []
    if any(adoption.pack.daily for adoption in town.adoptions):
        for name, meanings in READINGS.items():
            taken = statement.readings[name]
            for value in meanings.keys() - {taken}:
                other = CaseFile(case, town, statement.readings | {name: value}).at(now)
                balance = other.totals(now).balance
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


def ordered(deadlines: Sequence[DeadlineState]) -> list[DeadlineState]:
    """By when they fall due. Those with no date come last."""
    return sorted(
        deadlines, key=lambda deadline: (deadline.due.at if deadline.due else HORIZON, deadline.trigger.index)
    )


def deadline_of(record: CaseRecord, deadline: DeadlineState, now: Instant) -> Deadline:
    rule, status = RULES[deadline.rule], deadline.status(now)
    working = deadline.due.working() if deadline.due else []
    for note in deadline.notes:
        working += [note] if isinstance(note, str) else note()
    if deadline.cite.note:
        working.append(deadline.cite.note)
    if deadline.answer and status == deadline.outcome:
        verdict = {"met": "Met: ", "late": "Done late: "}.get(status, "See: ")
        working.append(f"{verdict}{record.told(deadline.answer)}.")
    elif status == "moot" and deadline.moot_until:
        working.append("No fine is unpaid, so it is not needed.")
    elif status in ("missed", "lapsed"):
        working.append("That time has passed, and nothing on record answers it.")
    return Deadline(
        rule=deadline.rule,
        title=rule.title,
        subject=deadline.subject,
        runs_from=deadline.due.since.when(record.zone) if deadline.due and deadline.due.since else None,
        due=deadline.due.when(record.zone) if deadline.due else None,
        not_before=date.fromordinal(deadline.not_before) if deadline.not_before else None,
        status=status,
        owed_by=rule.owed_by,
        law=deadline.cite.law,
        basis=deadline.basis,
        entries=(deadline.trigger.entry, deadline.answer.entry) if deadline.answer else (deadline.trigger.entry,),
        working=(*working,) or (f"{record.told(deadline.trigger)}.",),
    )


def _violation(record: CaseRecord, violation: ViolationState, daily: Charge | None, now: Instant) -> Violation:
    coming = [run.each for run in daily.runs if run.first + (run.times - 1) * run.step > now] if daily else []
    working = [f"{record.told(violation.seen)}.", violation.ruling, *filter(None, [violation.cite.note])]
    if violation.corrected_by:
        working.append(f"Corrected: {record.told(violation.corrected_by)}.")
    if violation.dismissed_by:
        working.append(f"Dismissed: {record.told(violation.dismissed_by)}.")
    violation_status = "exempt" if violation.exempt and not violation.citations else "open"
    if violation.dismissed_by:
        violation_status = "dismissed"
    elif violation.corrected_by:
        violation_status = "reported_corrected" if violation.is_only_reported() else "corrected"
    return Violation(
        id=violation.id,
        title=violation.title,
        description=violation.seen.fact.description,
        law=violation.cite.law,
        basis=violation.cite.basis,
        status=violation_status,  # type: ignore[arg-type]
        observed=when_of(violation.seen, record.zone),
        corrected=record.zone.read(violation.corrected_on) if violation.corrected_on else None,
        citations=tuple(act.fact.number for act in violation.citations),
        continuing=daily.periods(now) if daily else 0,
        accruing=decimal(coming[0]) if coming else None,
        spans=(*_spans(daily, record.zone, now),) if daily else (),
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


def _timeline(file: CaseFile, zone: Zone, now: Instant) -> Iterator[TimelineEntry]:
    """Every entry that had happened by then. Voided ones and their voids are shown, and move no other."""
    case, live = file.case, {act.entry: act for act in file.acts}
    entries = {each.entry: each for each in case.entries}
    acts = place(((n, each.fact) for n, each in entries.items()), zone) if case.voids else file.acts
    for act in sorted((live.get(act.entry, act) for act in acts), key=lambda act: (act.at, act.stage, act.entry)):
        if act.at <= now:
            entry, void = entries[act.entry], case.voids.get(act.entry)
            fact = act.fact if entry.type == "EvidenceAttached" else entry.fact  # a file follows a correction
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
                summary=summary(fact),
                fields=given_fields(fact),
                replaces=entry.replaces,
                override=entry.override,
                estimated=entry.estimated,
            )
