"""Which reductions need no second person, and who the second person was."""

from datetime import datetime

from ms4_es.access.roles import OFFICER, RULINGS
from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import Debtors, is_personal, named_in
from ms4_es.domain.case.standing import Appeal, same_subject
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.wording import normalized
from ms4_es.domain.zone import Zone, instant_of
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town

ROUTINE_DAYS = 3  # unless the controls set another number
_INSPECTIONS = (e.InspectionMade, e.ReinspectionPassed, e.ReinspectionFailed, e.AbatementCompleted)
_FROM_THE_RESPONDENT = (e.ComplianceReported, e.PlanSubmitted, e.AppealFiled)
_NOBODY = frozenset({"", "na", "none", "nobody", "noone", "self", "me", "same", "unknown", "tbd"})


def is_routine(entry: AnyEntry, file: CaseFile) -> bool:
    """A timely inspection, abatement, report, plan or appeal; a returned check; or an officer's own ruling."""
    authority = entry.authority
    if isinstance(entry.fact, (*_INSPECTIONS, *_FROM_THE_RESPONDENT)):
        return is_timely(entry, file) and not (authority and _has_taken_money(entry, file.case))
    if entry.type in RULINGS and (appeal := pending_appeal(entry, file.case, file.town)):
        if authority:
            return authority.role == OFFICER and appeal.kind != "court"
        filed_by = next(other.operator for other in file.case.entries if other.entry == appeal.filed.entry)
        return is_same(_officer(entry, appeal, file), entry.operator) and not is_same(filed_by, entry.operator)
    return type(entry.fact) is e.PaymentReturned


def is_timely(entry: AnyEntry, file: CaseFile) -> bool:
    days = entry.authority.routine_days if entry.authority else None
    return delay_of(entry, file) <= (ROUTINE_DAYS if days is None else days)


def _has_taken_money(entry: AnyEntry, case: Case) -> bool:
    """Whether its account had recorded a payment in the case, other than as part of an imported history."""
    first = case.entries[0]
    return any(
        type(other.fact) is e.FinePaid
        and other.transaction <= entry.transaction
        and is_same(other.operator, entry.operator)
        and not (first.channel == "import" and other.transaction == first.transaction)
        for other in case.entries
    )


def pending_appeal(entry: AnyEntry, case: Case, town: Town) -> Appeal | None:
    """The undecided appeal that a step or a ruling belongs to, among those recorded before it."""
    fact, earlier = entry.fact, [stored for stored in case.entries if stored.entry < entry.entry]
    hears_all = any(adoption.pack.hearings.every_citation for adoption in town.adoptions)
    if not any(
        isinstance(entry.fact, (e.AppealFiled, e.CitationIssued) if hears_all else e.AppealFiled) for entry in earlier
    ):
        return None
    file, number = CaseFile(Case(earlier), town), named_in(fact)[1]
    debtor = Debtors(file.acts).of(fact) if is_personal(fact) else None
    for party in file.latest.parties:
        for appeal in party.record.appeals if debtor in (None, party.record.debtor) else ():
            if (
                (appeal.on(number) if number else appeal).ended is None
                and getattr(fact, "kind", appeal.kind) == appeal.kind
                and same_subject(number, appeal.filed.fact.number)
                and appeal.filed.earliest <= town.zone.span(fact.at)[1]
            ):
                return appeal
    return None


def second_person(entry: AnyEntry, file: CaseFile) -> str | None:
    """Who approved it: an account, a name that was typed, or whoever decided the appeal."""
    if entry.authority and entry.authority.approver:
        return entry.authority.approver
    if entry.replaces and (void := file.case.voids.get(entry.replaces)):
        return void.fact.approved_by
    if entry.type in RULINGS and (appeal := pending_appeal(entry, file.case, file.town)):
        return _officer(entry, appeal, file)
    return getattr(entry.fact, "approved_by", None)


def _officer(ruling: AnyEntry, appeal: Appeal, file: CaseFile) -> str | None:
    if appeal.kind == "court":
        return ruling.fact.by or "the court"
    heard = [act.fact for act in file.acts if type(act.fact) is e.HearingHeld and act.entry < ruling.entry]
    named = [hearing.officer for hearing in heard if hearing.kind == appeal.kind][-1:]
    return getattr(ruling.fact, "officer", None) or ruling.fact.by or next(iter(named), None)


def delay_of(entry: AnyEntry, file: CaseFile) -> int:
    """In the town's days. A void reaches back to what it voids, a closure to its day, and a pack to its first."""
    fact, zone = entry.fact, file.town.zone
    if type(fact) is e.EntryVoided:
        fact = next(
            (entry.fact for entry in (*file.case.entries, *file.town.entries) if entry.entry == fact.entry), fact
        )
    since = fact.date if type(fact) is e.OfficeClosed else fact.effective if type(fact) is e.RulesAdopted else fact.at
    return days_until_recorded(since, entry, zone)


def days_until_recorded(since: str, entry: AnyEntry, zone: Zone) -> int:
    recorded = instant_of(datetime.fromisoformat(entry.recorded_at))
    return max(0, zone.day_of(recorded) - zone.day_of(zone.span(since)[0]))


def is_same(one: str | None, other: str | None) -> bool:
    """Whether two names are one person's, whatever the case and punctuation."""
    return bool(one and other and (normalized(one) or one) == (normalized(other) or other))


def is_nobody(name: str | None) -> bool:
    return not name or (name.isascii() and normalized(name) in _NOBODY)
