"""Each violation: whether it is prohibited, and when it was corrected."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.case.standing import ON_FINES, Decision, concerned_by, dismissals
from ms4_es.domain.wording import listed, plain
from ms4_es.domain.zone import Instant
from ms4_es.law.ordinance.pack import Amounts, Cite, Pack, Provision, Readings, Scale
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState

ENDINGS = (e.ReinspectionPassed, e.AbatementCompleted)


class Classification(NamedTuple):
    title: str
    cite: Cite
    ruling: str  # why it is prohibited or exempt
    exempt: bool = False


class ViolationState(Struct, frozen=True, eq=False, gc=False):
    id: str
    seen: DatedFact[e.Sighting]
    title: str
    cite: Cite
    ruling: str
    exempt: bool
    acts: Sequence[DatedFact[e.Covering]]  # everything that covers it, in order
    citations: Sequence[DatedFact[e.CitationIssued]]
    corrected: Instant | None = None
    corrected_on: str = ""  # the same, as it was recorded
    corrected_by: AnyFact | None = None
    dismissed_by: Decision | None = None

    @property
    def soonest_corrected(self) -> Instant:
        return (self.corrected or 0) + (len(self.corrected_on) == 10)

    @property
    def status(self) -> Literal["open", "exempt", "reported_corrected", "corrected", "dismissed"]:
        if self.dismissed_by:
            return "dismissed"
        if self.corrected_by:
            return "reported_corrected" if self.is_only_reported() else "corrected"
        return "exempt" if self.exempt and not self.citations else "open"

    def is_only_reported(self, before: AnyFact | None = None) -> bool:
        """Whether its correction rests on the respondent's word, which the town has not checked, or had not by then."""
        if self.corrected_by is None or type(self.corrected_by.fact) is not e.ComplianceReported:
            return False
        return not any(type(act.fact) in ENDINGS for act in self.acts if before is None or act.index < before.index)


Violations = Mapping[str, ViolationState]


def violations_in(record: CaseRecord, readings: Readings) -> Violations:
    violations = {}
    for name, seen in record.sightings.items():
        acts, fact = record.by_violation.get(name, ()), seen.fact
        if isinstance(fact, e.DischargeObserved):
            title, cite, ruling, exempt = _discharge(record, seen, fact.category)
        else:
            assert isinstance(fact, e.ViolationFound)
            title, cite, ruling, exempt = _other_violation(record, record.pack(seen), fact)
        citations: list[DatedFact[e.CitationIssued]]
        citations = [act for act in acts if type(act.fact) is e.CitationIssued]  # type: ignore[misc]
        correction = (by.earliest, by.fact.at, by) if (by := _correction(acts, readings)) else (None, "", None)
        violations[name] = ViolationState(name, seen, title, cite, ruling, exempt, acts, citations, *correction)
    return _as_decided(record, violations) if record.decisions else violations


def covered(violations: Violations, fact: e.Covering) -> list[ViolationState]:
    return [violations[name] for name in fact.violations if name in violations]


def _discharge(record: CaseRecord, seen: DatedFact[e.Sighting], category: str | None) -> Classification:
    """Prohibited unless its premises or category are exempt (Windsor §§ 3-167, 3-169; Norwich §§ 21-137, 21-140)."""
    pack, title = record.pack(seen), f"Discharge: {plain(category)}" if category else "Discharge"
    for grant in record.of(e.ExemptionGranted):
        since, until = grant.fact.since, grant.fact.until
        if (not since or record.zone.span(since)[0] <= seen.latest) and (
            not until or seen.earliest <= record.zone.span(until)[1]
        ):
            ruling = f"The premises are expressly exempt (entry {grant.entry})."
            return Classification(title, pack.section("exemption"), ruling, exempt=True)
    exemption = pack.exempt.get(category or "")
    if exemption is None:
        return Classification(title, pack.section("prohibition"), "No exemption covers it, so it is prohibited.")
    known = {*seen.fact.circumstances, *(["permit"] if "state_permit" in seen.fact.circumstances else [])}
    if lacking := [required for required in exemption.requires if required not in known]:
        ruling = f"It is prohibited: its exemption needs {listed(map(plain, lacking))}, which is not on record."
        return Classification(title, exemption, ruling)
    if barring := [circumstance for circumstance in exemption.unless if circumstance in known]:
        return Classification(title, exemption, f"It is prohibited, being {listed(map(plain, barring))}.")
    caveat = f", since it is not recorded as {listed(map(plain, exemption.unless), 'or')}" if exemption.unless else ""
    return Classification(title, exemption, f"A discharge of {plain(category or '')} is exempt{caveat}.", exempt=True)


def _other_violation(record: CaseRecord, pack: Pack, fact: e.ViolationFound) -> Classification:
    """It may reach only some premises, and have defenses (Windsor §§ 3-172, 3-173; Norwich §§ 21-143, 21-144)."""
    provision, use = provision_named(pack, fact.provision), record.particulars.premises_use
    if provision is None:
        cite = Cite(law=fact.provision, basis="assumed")
        return Classification(f"Violation of {fact.provision}", cite, "It is as recorded.")
    if provision.reaches and use and use not in provision.reaches:
        ruling = f"The section reaches only {listed(provision.reaches)} premises, and these are {use}."
        return Classification(provision.title, provision, ruling, exempt=True)
    if defenses := [defense for defense in provision.defences if defense in fact.circumstances]:
        ruling = f"It has a defense: {listed(map(plain, defenses))}."
        return Classification(provision.title, provision, ruling, exempt=True)
    ruling = "No defense is on record."
    if provision.reaches and not use:
        ruling = f"The section reaches only {listed(provision.reaches)} premises, and their use is not on record."
    return Classification(provision.title, provision, ruling)


def provision_named(pack: Pack, section: str) -> Provision | None:
    """The provision with the longest name that the section falls under: "§ 3-172(b)(6)" is under 3-172."""
    if section in pack.provisions:
        return pack.provisions[section]
    wanted = section_number(section)
    names = {name: provision for key, provision in pack.provisions.items() for name in (key, *provision.also_cited_as)}
    under = [name for name in names if (wanted + "(").startswith(name.replace(" ", "").lower() + "(")]
    return names[max(under, key=len)] if under else None


def section_number(section: str) -> str:
    return section.rpartition("§")[2].replace(" ", "").lower().removeprefix("section").removeprefix("sec.")


def amounts_for(record: CaseRecord, pack: Pack, scale: Scale, violation: ViolationState) -> Amounts:
    """The scale's own amounts, or the first special ones that fit the violation and its premises."""
    fact = violation.seen.fact
    for rule in scale.special:
        if isinstance(fact, e.ViolationFound):
            broken = provision_named(pack, fact.provision)
            named = any(pack.provisions[name] is broken for name in rule.provisions)
        else:
            named = isinstance(fact, e.DischargeObserved) and fact.category in rule.categories
        here = not rule.premises or record.particulars.premises_use in rule.premises
        if here and (named or not (rule.categories or rule.provisions)):
            return rule
    return scale


def _correction(acts: Sequence[AnyFact], readings: Readings) -> AnyFact | None:
    """The earliest of a pass, an abatement, and a report that no later failure contradicts (Windsor § 3-176(c))."""
    report = None
    for act in acts:
        kind = type(act.fact)
        if kind is e.ComplianceReported and readings.accrual_stop == "report":
            report = report or act
        elif kind is e.ReinspectionFailed:
            report = None
        elif kind in ENDINGS:
            return report if report and report.earliest <= act.earliest else act
    return report


def _as_decided(record: CaseRecord, violations: Violations) -> Violations:
    """A decision may dismiss a violation, or find when it was corrected. A court's overrides those before it."""
    dismissed = dismissals(record.acts, record.vacated)
    found: dict[str, Decision] = {}
    for decision in record.decisions:
        if decision.fact.kind in ON_FINES and (decision.fact.corrected_at or decision.fact.kind == "court"):
            found |= dict.fromkeys(concerned_by(decision, record.acts), decision)
    decided = {}
    for name, violation in violations.items():
        if (by := found.get(name)) and (stored := by.fact.corrected_at):
            at = record.zone.span(stored)[0]
            if violation.corrected is None or at < violation.corrected or violation.is_only_reported(before=by):
                violation = replace(violation, corrected=at, corrected_on=stored, corrected_by=by)
        decided[name] = replace(violation, dismissed_by=dismissed.get(name))
    return decided


def met_by_correction(deadline: DeadlineState, violations: Sequence[ViolationState]) -> DeadlineState | None:
    """The deadline as it is settled once all of its violations are corrected or dismissed, and until then None."""
    last = None
    for violation in violations:
        if violation.dismissed_by:
            continue
        if violation.corrected is None:
            return None
        if last is None or violation.corrected > (last.corrected or 0):
            last = violation
    if last and last.corrected_by:
        met = deadline.done(last.corrected_by, last.soonest_corrected)
        abated = type(last.corrected_by.fact) is e.AbatementCompleted
        return met.noting("It was the town that did the work.") if abated else met
    return (
        deadline.settled("moot", "Its violations were dismissed.", violations[0].dismissed_by) if violations else None
    )
