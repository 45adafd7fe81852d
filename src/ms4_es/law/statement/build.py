"""Turns a position into a `Statement`, with all of its working in words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from msgspec.structs import asdict

from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import is_personal, members
from ms4_es.domain.case.scenario import Scenario
from ms4_es.domain.events import PartyReleased
from ms4_es.domain.money import cents, decimal, dollars
from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.domain.zone import HORIZON, Instant, When, Zone
from ms4_es.errors import Problem, Refused
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.enforcement.violations import ViolationState
from ms4_es.law.ordinance.rules import READINGS
from ms4_es.law.ordinance.town import Town
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.collecting.standing import Sums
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
    Party,
    Standing,
    StandingLine,
    Statement,
    Violation,
    money_of,
)
from ms4_es.law.statement.next_steps import next_steps
from ms4_es.law.statement.standing_lines import standing_lines
from ms4_es.law.statement.timeline import timeline_of
from ms4_es.law.time.deadlines import DeadlineState
from ms4_es.law.time.periods import when_of


def state(
    case: Case,
    town: Town,
    as_of: When,
    known_at: int,
    readings: Mapping[str, str] | None = None,
    *,
    party: str | None = None,
    scenario: Scenario | None = None,
) -> Statement:
    """With `party`, it is that party's alone, and names it as the respondent."""
    check_readings(readings or {})
    zone, now = town.zone, town.zone.through(as_of)
    scenario = (scenario or Scenario()) | Scenario(readings=readings or {})
    file = CaseFile(case, town, scenario)
    position = whole = file.at(now)
    if party is not None:
        position = whole.owed_by(known_party(whole, party))
    findings, timeline = [*findings_at(whole, now, party).values()], timeline_of(file, whole, scenario, now)
    if party is not None:
        timeline = [entry for entry in timeline if entry.party is None or party in members(entry.party)]
        shown = {entry.entry for entry in timeline}
        findings = [finding for finding in findings if finding.entries[0] in shown]
    record, first = position.record, position.parties[0]
    allocations = {party: allocate(party.record, party.account, now) for party in position.parties}
    daily = defaultdict[str | None, dict[str, Charge]](dict)  # each violation's latest charge against each party
    for account in position.parties:
        for charge in [charge for charge in account.account.charges if charge.kind == "daily"]:
            daily[charge.violation][account.record.debtor] = charge
    owing, people = _owing(whole, position, now), position.people
    alone = len(people) == 1 and (party is not None or len(position.parties) == 1)
    found = {own.as_found: allocate(own.record, own.as_found.account, now) for own in position.parties if own.as_found}
    daily_found = defaultdict[str | None, dict[str, Charge]](dict)
    for own in found:
        for charge in [charge for charge in own.account.charges if charge.kind == "daily"]:
            daily_found[charge.violation][own.record.debtor] = charge
    return Statement(
        **owing,
        case=case.id,
        town=town.id,
        town_name=town.pack_at(now).name,
        as_of=zone.local(now) if isinstance(as_of, datetime) else as_of,
        known_at=known_at,
        engine=ENGINE,
        status=position.status,
        **asdict(first.record.particulars),
        readings=first.readings.model_dump(),
        money=money_of(position.totals(now)),
        lines=(*lines_of(allocations, now),),
        allocations=tuple(part for allocation in allocations.values() for part in allocations_of(allocation)),
        violations=tuple(
            _violation(
                record,
                violation,
                [*daily[violation.id].values()],
                now,
                [*daily_found[violation.id].values()] if found else None,
            )
            for violation in position.violations.values()
        ),
        deadlines=tuple(
            _with_unpaid(deadline_of(record, deadline, now), owing["standing_lines"])
            for deadline in ordered(position.deadlines_at(now))
        ),
        findings=(*findings,),
        next_steps=next_steps(position, now),
        timeline=(*timeline,),
        parties=tuple(party_of(whole, own, now, owing if alone else None) for own in people),
        lines_as_found=(*lines_of(found, now),),
    )


def _owing(whole: CasePosition, owed: CasePosition, now: Instant) -> dict[str, Any]:
    """The fields of `Owing`, for some of a case's accounts."""
    portions = {party.record.debtor: whole.portions[party.record.debtor] for party in owed.parties}
    courses = [(portion.run, portion.ground.course) for own in portions.values() for portion in own]
    sums = Sums(whole.record.town, now, courses)
    balances = [party.account.totals(now).balance for party in owed.parties]
    return {
        "unpaid": decimal(sum(max(0, balance) for balance in balances)),
        "credit": decimal(sum(max(0, -balance) for balance in balances)),
        "standing": Standing(*map(decimal, sums.by_standing.values())),
        "standing_lines": (*standing_lines(whole.record, portions, now),),
        "next_barred_on": date.fromordinal(sums.next_barred_on) if sums.next_barred_on else None,
        "next_barred": decimal(sums.next_barred),
    }


def _with_unpaid(deadline: Deadline, lines: Sequence[StandingLine]) -> Deadline:
    """A citation's own fine meets its time to pay, which must not read as if nothing more were owed."""
    if deadline.rule != "payment" or deadline.status not in ("met", "late"):
        return deadline
    if unpaid := sum(cents(str(line.amount)) for line in lines if line.entry == deadline.entries[0]):
        note = f"{dollars(unpaid)} is still unpaid on this citation, in daily fines or other charges."
        return replace(deadline, working=(*deadline.working, note), still_unpaid=decimal(unpaid))
    return deadline


def known_party(position: CasePosition, party: str) -> str:
    if party not in (known := [person.record.debtor for person in position.people]):
        raise Refused([Problem("", "party", f"the case had no party {quoted(party)} by then; it has {listed(known)}")])
    return party


def party_of(position: CasePosition, own: PartyPosition, now: Instant, owing: dict[str, Any] | None = None) -> Party:
    id, who = own.record.debtor, own.record.particulars
    role = position.role_of(id)
    released = next((when_of(act, own.record.zone) for act in own.record.of(PartyReleased)), None)
    owed = position.owed_by(id)
    money = money_of(owed.totals(now))
    return Party(
        id,
        who.respondent,
        role,
        who.respondent_kind,
        who.respondent_address,
        who.respondent_id,
        released,
        money,
        **(owing or _owing(position, owed, now)),
    )


def explain(case: Case, town: Town, statement: Statement, party: str | None = None) -> Explanation:
    """The balance under each other reading, changing one at a time. A case with no daily fines has none."""
    now, alternatives = town.zone.through(statement.as_of), []
    if any(adoption.pack.daily for adoption in town.adoptions):
        recorded = CaseFile(case, town).at(now)
        usual = (recorded.owed_by(party) if party else recorded).parties[0].readings.model_dump()
        asked = dict(statement.readings.items() - usual.items())  # the rest may differ from party to party
        for name, meanings in READINGS.items():
            if name == "accrual_start" and town.pack_at(now).daily_from == "violation":
                continue
            taken = statement.readings[name]
            for value in meanings.keys() - {taken}:
                other = CaseFile(case, town, Scenario(readings=asked | {name: value})).at(now)
                other = other.owed_by(party) if party else other
                balance = other.totals(now).balance
                difference = decimal(balance - cents(str(statement.money.balance)))
                alternatives.append(
                    Alternative(name, value, meanings[value], meanings[taken], decimal(balance), difference)
                )
    return Explanation(statement, (*alternatives,))


def check_readings(readings: Mapping[str, str]) -> None:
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
    rule, status = deadline.terms, deadline.status(now)
    working = deadline.due.working() if deadline.due else []
    for note in deadline.notes:
        working += [note] if isinstance(note, str) else note()
    if deadline.cite.note:
        working.append(deadline.cite.note)
    if deadline.answer and deadline.stayed_until and status == "missed":
        working.append("That time has passed, and nothing on record answers it.")
    elif deadline.answer and (status == deadline.outcome or deadline.stayed_until):
        verdict = {"met": "Met: ", "late": "Done late: "}.get(status, "See: ")
        working.append(f"{verdict}{record.describe(deadline.answer)}.")
    elif status == "moot" and deadline.moot_until:
        working.append("No fine that needs it is unpaid.")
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
        working=(*working,) or (f"{record.describe(deadline.trigger)}.",),
        party=deadline.debtor if is_personal(deadline.trigger.fact) else None,
        kind=rule.kind,
    )


def _violation(
    record: CaseRecord, violation: ViolationState, daily: Sequence[Charge], now: Instant, found: Sequence[Charge] | None
) -> Violation:
    continuing = sum(charge.periods(now) for charge in daily)
    as_found = None if found is None else sum(charge.periods(now) for charge in found)
    coming = [first for charge in daily for first in [run.each for run in charge.runs if run.end - run.step > now][:1]]
    working = [f"{record.describe(violation.seen)}.", violation.ruling, *filter(None, [violation.cite.note])]
    if violation.corrected_by:
        working.append(f"Corrected: {record.describe(violation.corrected_by)}.")
    if violation.dismissed_by:
        working.append(f"Dismissed: {record.describe(violation.dismissed_by)}.")
    return Violation(
        id=violation.id,
        title=violation.title,
        description=violation.seen.fact.description,
        law=violation.cite.law,
        basis=violation.cite.basis,
        status=violation.status,
        observed=when_of(violation.seen, record.zone),
        corrected=record.zone.read(violation.corrected_on) if violation.corrected_on else None,
        citations=tuple(act.fact.number for act in violation.citations),
        continuing=continuing,
        continuing_as_found=None if as_found == continuing else as_found,
        accruing=decimal(sum(coming)) if coming else None,
        spans=tuple(
            span for charge in (daily if found is None else found) for span in _spans(charge, record.zone, now)
        ),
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
                since, until = (zone.local(grid.boundary(first - 1 + offset)) for offset in (0, count))
                yield AccrualSpan(since, until, count, rate is not None)
