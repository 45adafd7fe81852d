"""Each violation: whether it is prohibited, and when it was corrected."""

from dataclasses import dataclass, field

from ms4_es.domain.acts import Act, AnyAct
from ms4_es.domain.events import (
    AbatementCompleted,
    CitationIssued,
    ComplianceReported,
    Covering,
    DecisionEntered,
    DischargeObserved,
    ExemptionGranted,
    NoticeServed,
    ReinspectionFailed,
    ReinspectionPassed,
    Sighting,
    ViolationFound,
)
from ms4_es.domain.standing import ON_FINES, concerned_by, dismissals
from ms4_es.domain.wording import listed, plain
from ms4_es.domain.zone import Instant
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.pack import Cite, Pack, Provision
from ms4_es.law.time.deadlines import Term


@dataclass(slots=True, eq=False)
class Offence:
    """A violation, as the engine sees it."""

    id: str
    seen: Act[Sighting]
    title: str
    cite: Cite
    ruling: str  # why it is prohibited or exempt
    exempt: bool = False
    acts: list[Act[Covering]] = field(default_factory=list)  # everything that covers it, in order
    citations: list[Act[CitationIssued]] = field(default_factory=list)
    corrected: Instant | None = None
    corrected_on: str = ""  # the same, as it was recorded
    corrected_by: AnyAct | None = None
    dismissed_by: Act[DecisionEntered] | None = None


Offences = dict[str, Offence]


def offences_in(matter: Matter) -> Offences:
    offences: Offences = {}
    for seen in matter.of(DischargeObserved, ViolationFound):
        name = seen.fact.violation or ""
        if name not in offences:
            offences[name] = _classified(matter, name, seen)
    for act in matter.acts:
        if isinstance(act.fact, Covering):
            _cover(matter, offences, act)  # type: ignore[arg-type]
    for offence in offences.values():
        _find_correction(matter, offence)
    if matter.decisions:
        _apply_decisions(matter, offences)
    return offences


def covered(offences: Offences, fact: Covering) -> list[Offence]:
    return [offences[name] for name in fact.violations if name in offences]


def _cover(matter: Matter, offences: Offences, act: Act[Covering]) -> None:
    kind = type(act.fact)
    if not act.fact.violations and offences and kind is not AbatementCompleted:
        message = f"{matter.told(act)} covers no violation, since none was open. Name those meant."
        message += " A recurrence is a new violation."
        matter.find("nothing_open", matter.pack(act).unsettled, message, act)
    for offence in covered(offences, act.fact):
        offence.acts.append(act)
        if kind is CitationIssued:
            offence.citations.append(act)  # type: ignore[arg-type]
        if offence.exempt and (kind is CitationIssued or kind is NoticeServed):
            code = "exempt_discharge" if type(offence.seen.fact) is DischargeObserved else "defence_applies"
            message = f"{matter.told(act)} covers violation {offence.id}. {offence.ruling}"
            matter.find(code, offence.cite, message, act, offence.seen, about=offence.id)


def _classified(matter: Matter, name: str, seen: Act[Sighting]) -> Offence:
    pack, fact = matter.pack(seen), seen.fact
    if type(fact) is ViolationFound:
        return _other_violation(matter, name, seen, fact.provision)
    category = fact.__dict__["category"]
    title = f"Discharge: {plain(category)}" if category else "Discharge"
    for grant in matter.of(ExemptionGranted):
        since, until = grant.fact.since, grant.fact.until
        if (not since or matter.zone.span(since)[0] <= seen.latest) and (
            not until or seen.earliest <= matter.zone.span(until)[1]
        ):
            ruling = f"The premises are expressly exempt (entry {grant.entry})."
            return Offence(name, seen, title, pack.section("exemption"), ruling, exempt=True)
    exemption = pack.exempt.get(category)
    if exemption is None:
        return Offence(name, seen, title, pack.section("prohibition"), "No exemption covers it, so it is prohibited.")
    known = {*fact.circumstances, *(["permit"] if "state_permit" in fact.circumstances else [])}
    if lacking := [each for each in exemption.requires if each not in known]:
        ruling = f"It is prohibited: its exemption needs {listed(map(plain, lacking))}, which is not on record."
        return Offence(name, seen, title, exemption, ruling)
    if barring := [each for each in exemption.unless if each in known]:
        return Offence(name, seen, title, exemption, f"It is prohibited, being {listed(map(plain, barring))}.")
    caveat = f", since it is not recorded as {listed(map(plain, exemption.unless), 'or')}" if exemption.unless else ""
    return Offence(name, seen, title, exemption, f"A discharge of {plain(category)} is exempt{caveat}.", exempt=True)


def _other_violation(matter: Matter, name: str, seen: Act[Sighting], section: str) -> Offence:
    pack = matter.pack(seen)
    provision = provision_named(pack, section)
    if provision is None:
        message = f"Violation {name} names {section}. The pack knows {listed(pack.provisions)}."
        matter.find("unknown_provision", pack.unsettled, message, seen)
        return Offence(name, seen, f"Violation of {section}", Cite(law=section, basis="assumed"), "It is as recorded.")
    use = matter.parties.premises_use
    if provision.reaches and use and use not in provision.reaches:
        ruling = f"The section reaches only {listed(provision.reaches)} premises, and these are {use}."
        return Offence(name, seen, provision.title, provision, ruling, exempt=True)
    if defences := [each for each in provision.defences if each in seen.fact.circumstances]:
        ruling = f"It has a defence: {listed(map(plain, defences))}."
        return Offence(name, seen, provision.title, provision, ruling, exempt=True)
    ruling = "No defence is on record."
    if provision.reaches and not use:
        ruling = f"The section reaches only {listed(provision.reaches)} premises, and their use is not on record."
    return Offence(name, seen, provision.title, provision, ruling)


def provision_named(pack: Pack, section: str) -> Provision | None:
    """The provision with the longest name that the section falls under: "§ 3-172(b)(6)" is under 3-172."""
    wanted = section.rpartition("§")[2].replace(" ", "").lower().removeprefix("section").removeprefix("sec.")
    names = {name: each for key, each in pack.provisions.items() for name in (key, *each.also_cited_as)}
    under = [name for name in names if (wanted + "(").startswith(name.replace(" ", "").lower() + "(")]
    return names[max(under, key=len)] if under else None


def _find_correction(matter: Matter, offence: Offence) -> None:
    """The earliest of a pass, an abatement, and a report that no later failed re-inspection contradicts."""
    by = None
    for act in offence.acts:
        kind = type(act.fact)
        if kind is ComplianceReported and matter.readings.accrual_stop == "report":
            by = by or act
        elif kind is ReinspectionFailed:
            by = None
        elif kind is ReinspectionPassed or kind is AbatementCompleted:
            by = by if by and by.earliest <= act.earliest else act
            break
    if by:
        offence.corrected, offence.corrected_on, offence.corrected_by = by.earliest, by.fact.at, by


def _apply_decisions(matter: Matter, offences: Offences) -> None:
    for name, decision in dismissals(matter.acts, matter.vacated).items():
        if name in offences:
            offences[name].dismissed_by = decision
    found: dict[str, Act[DecisionEntered]] = {}
    for decision in matter.decisions:
        if decision.fact.kind in ON_FINES:
            for name in concerned_by(decision, matter.acts) & offences.keys():
                if decision.fact.corrected_at:
                    found[name] = decision
                elif decision.fact.kind == "court":
                    found.pop(name, None)
    for name, decision in found.items():
        offence, stored = offences[name], decision.fact.corrected_at or ""
        at = matter.zone.span(stored)[0]
        if offence.corrected is None or at < offence.corrected or is_only_reported(offence, before=decision):
            offence.corrected, offence.corrected_on, offence.corrected_by = at, stored, decision


def is_only_reported(offence: Offence, before: AnyAct | None = None) -> bool:
    """Whether its correction rests on the respondent's word, which the town has not checked, or had not by an act."""
    by = offence.corrected_by
    if by is None or type(by.fact) is not ComplianceReported:
        return False
    acts = [act for act in offence.acts if before is None or act.index < before.index]
    return not any(type(act.fact) in (ReinspectionPassed, AbatementCompleted) for act in acts)


def soonest_corrected(offence: Offence) -> Instant:
    return (offence.corrected or 0) + (len(offence.corrected_on) == 10)


def met_by_correction(term: Term, offences: list[Offence]) -> bool:
    """Settles a deadline once all of its violations are corrected or dismissed, and says whether it did."""
    last: Offence | None = None
    for offence in offences:
        if offence.dismissed_by:
            continue
        if offence.corrected is None:
            return False
        if last is None or offence.corrected > (last.corrected or 0):
            last = offence
    if last and last.corrected_by:
        term.done(last.corrected_by, soonest_corrected(last))
        if type(last.corrected_by.fact) is AbatementCompleted:
            term.notes.append("It was the town that did the work.")
    elif offences:
        term.settle("moot", "Its violations were dismissed.", offences[0].dismissed_by)
    return bool(offences)
