"""Which reductions need no second person, and who the second person was."""

from datetime import datetime

from ms4_es.access.roles import OFFICER, RULINGS
from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import Debtors, is_personal, named_in
from ms4_es.domain.case.standing import Appeal, same_subject
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.wording import normalized
from ms4_es.domain.zone import instant_of
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town

ROUTINE_DAYS = 3  # unless the controls set another number
_SEEN_ON_SITE = (e.InspectionMade, e.ReinspectionPassed, e.ReinspectionFailed, e.ComplianceReported)
_RETURNED = frozenset({"PaymentReturned", "ReceiptReturned"})
_NOBODY = frozenset({"", "na", "none", "nobody", "noone", "self", "me", "same", "unknown", "tbd"})


def is_routine(entry: AnyEntry, file: CaseFile) -> bool:
    """A timely inspection or report of compliance, a returned payment, or an officer's own ruling on an appeal."""
    authority = entry.authority
    if isinstance(entry.fact, _SEEN_ON_SITE):
        days = authority.routine_days if authority and authority.routine_days is not None else ROUTINE_DAYS
        return delay_of(entry, file) <= days
    if entry.type in RULINGS and (appeal := pending_appeal(entry, file.case, file.town)):
        if authority or entry.channel == "web":
            return authority is not None and authority.role == OFFICER and appeal.kind != "court"
        filed_by = next(entry.operator for entry in file.case.entries if entry.entry == appeal.filed.entry)
        return is_same(_officer(entry, appeal, file), entry.operator) and not is_same(filed_by, entry.operator)
    return entry.type in _RETURNED


def pending_appeal(entry: AnyEntry, case: Case, town: Town) -> Appeal | None:
    """The undecided appeal that a step or a ruling belongs to, among those recorded before it."""
    fact, earlier = entry.fact, [stored for stored in case.entries if stored.entry < entry.entry]
    if not any(type(entry.fact) is e.AppealFiled for entry in earlier):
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
    return max(0, zone.day_of(instant_of(datetime.fromisoformat(entry.recorded_at))) - zone.day_of(zone.span(since)[0]))


def is_same(one: str | None, other: str | None) -> bool:
    """Whether two names are one person's, whatever the case and punctuation."""
    return bool(one and other and (normalized(one) or one) == (normalized(other) or other))


def is_nobody(name: str | None) -> bool:
    return not name or (name.isascii() and normalized(name) in _NOBODY)
