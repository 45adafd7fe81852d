"""The duties that follow a spill."""

from ms4_es.domain.acts import Act
from ms4_es.domain.events import (
    AbatementCompleted,
    EmergencyServicesNotified,
    Event,
    SpillCleanedUp,
    SpillDiscovered,
    SpillRecordMade,
    SpillReported,
)
from ms4_es.domain.wording import listed, plain
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.pack import SectionName


def add_spill_terms(matter: Matter) -> None:
    for spill in matter.of(SpillDiscovered):
        if spill.fact.hazardous or not matter.pack(spill).spills.hazardous_only:
            _add_reports(matter, spill)
        _add_undated(matter, spill, "spill_cleanup", SpillCleanedUp, AbatementCompleted)
        if spill.fact.hazardous:
            _add_undated(matter, spill, "spill_emergency", EmergencyServicesNotified)
        use, kind = matter.parties.premises_use, matter.parties.respondent_kind
        if use in ("commercial", "industrial") or (use is None and kind == "business"):
            made = matter.first_after(spill, SpillRecordMade)
            term = matter.period("spill_records", spill, matter.mark(made or spill))
            if term and not made:
                term.notes.append("No date for the record itself is known, so the spill's is used (reading).")
            if term and use is None:
                term.notes.append("The respondent is a business, so the premises are taken as commercial (reading).")


def _add_reports(matter: Matter, spill: Act[SpillDiscovered]) -> None:
    term = matter.period("spill_notice", spill, matter.mark(spill))
    if term is None:
        return
    allowed = matter.pack(spill).spills.notice_by
    reports = [act for act in matter.of(SpillReported) if act.may_follow(spill)]
    notice = next((act for act in reports if act.fact.method in allowed), None)
    written = next((act for act in reports if act.fact.method == "written"), None)
    term.notes.append(f"The ways allowed: {listed(map(plain, allowed), 'or')}.")
    if notice:
        term.done(notice)
    oral = notice if notice is not written else None
    if confirmation := matter.period("spill_written", oral or spill, matter.mark(oral) if oral else None):
        if notice and notice is written:
            confirmation.settle("moot", "The first notice was itself in writing.", notice)
        elif written:
            confirmation.done(written)
        elif notice is None:
            confirmation.notes.append("It starts when the spill is first reported.")


def _add_undated(matter: Matter, spill: Act[SpillDiscovered], rule: SectionName, *met_by: type[Event]) -> None:
    if cite := matter.pack(spill).sections.get(rule):
        term = matter.term(rule, cite, spill, None)
        term.notes += [f"{matter.told(spill)}.", "The duty arises at once, and has no stated period."]
        if done := matter.first_after(spill, *met_by):
            term.done(done)
