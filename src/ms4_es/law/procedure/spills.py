"""The duties that follow a spill (Windsor § 3-175; Norwich § 21-146)."""

from collections.abc import Iterator

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import DatedFact
from ms4_es.domain.wording import listed, plain
from ms4_es.law.ordinance.pack import SectionName
from ms4_es.law.position import PartyPosition
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, period_deadline

Spill = DatedFact[e.SpillDiscovered]


def spill_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    record = position.record
    for spill in record.of(e.SpillDiscovered):
        if spill.fact.hazardous or not record.pack(spill).spills.hazardous_only:
            yield from _reports(record, spill)
        yield from _at_once(record, spill, "spill_cleanup", e.SpillCleanedUp, e.AbatementCompleted)
        if spill.fact.hazardous:
            yield from _at_once(record, spill, "spill_emergency", e.EmergencyServicesNotified)
        yield from _record_keeping(record, spill)


def _reports(record: CaseRecord, spill: Spill) -> Iterator[DeadlineState]:
    first = period_deadline(record.town, "spill_notice", spill, record.point(spill))
    if first is None:
        return
    allowed = record.pack(spill).spills.notice_by
    reports = [act for act in record.of(e.SpillReported) if act.may_follow(spill)]
    notice = next((act for act in reports if act.fact.method in allowed), None)
    written = next((act for act in reports if act.fact.method == "written"), None)
    yield first.noting(f"The ways allowed: {listed(map(plain, allowed), 'or')}.").done(notice)
    oral = notice if notice is not written else None
    if confirmation := period_deadline(
        record.town, "spill_written", oral or spill, record.point(oral) if oral else None
    ):
        if notice and notice is written:
            yield confirmation.settled("moot", "The first notice was itself in writing.", notice)
        elif written or notice:
            yield confirmation.done(written)
        else:
            yield confirmation.noting("It starts when the spill is first reported.")


def _at_once(record: CaseRecord, spill: Spill, rule: SectionName, *met_by: type[e.Event]) -> Iterator[DeadlineState]:
    if cite := record.pack(spill).sections.get(rule):
        notes = f"{record.told(spill)}.", "The duty arises at once, and has no stated period."
        yield DeadlineState(rule, cite, spill, notes=notes).done(record.first_after(spill, *met_by))


def _record_keeping(record: CaseRecord, spill: Spill) -> Iterator[DeadlineState]:
    use, made = record.particulars.premises_use, record.first_after(spill, e.SpillRecordMade)
    applies = use in ("commercial", "industrial") or (use is None and record.particulars.respondent_kind == "business")
    if applies and (duty := period_deadline(record.town, "spill_records", spill, record.point(made or spill))):
        if not made:
            duty = duty.noting("No date for the record itself is known, so the spill's is used (reading).")
        if use is None:
            duty = duty.noting("The respondent is a business, so the premises are taken as commercial (reading).")
        yield duty
