"""The duties that follow a spill (Windsor § 3-175; Norwich § 21-146)."""

from collections.abc import Iterator

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure import steps
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, period_deadline

Spill = DatedFact[e.SpillDiscovered]


def spill_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    record = position.record
    for spill in record.of(e.SpillDiscovered):
        for first in steps.deadlines(position, [spill], ["spill_notice"]):
            yield first
            yield from _confirmation(record, spill, first.answer)
        yield from steps.deadlines(position, [spill], ["spill_cleanup", "spill_emergency"])
        yield from _record_keeping(record, spill)


def _confirmation(record: CaseRecord, spill: Spill, notice: AnyFact | None) -> Iterator[DeadlineState]:
    reports = [act for act in record.of(e.SpillReported) if act.may_follow(spill)]
    written = next((act for act in reports if act.fact.method == "written"), None)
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


def _record_keeping(record: CaseRecord, spill: Spill) -> Iterator[DeadlineState]:
    use, made = record.particulars.premises_use, record.first_after(spill, e.SpillRecordMade)
    applies = use in ("commercial", "industrial") or (use is None and record.particulars.respondent_kind == "business")
    if applies and (duty := period_deadline(record.town, "spill_records", spill, record.point(made or spill))):
        if not made:
            duty = duty.noting("No date for the record itself is known, so the spill's is used (reading).")
        if use is None:
            duty = duty.noting("The respondent is a business, so the premises are taken as commercial (reading).")
        yield duty
