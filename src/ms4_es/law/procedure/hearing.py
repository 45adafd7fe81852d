"""The right to a hearing, its date and its officer."""

from datetime import date

from ms4_es.domain.acts import Act, AnyAct
from ms4_es.domain.events import (
    AppealFiled,
    CitationIssued,
    DecisionEntered,
    DemandNoticeSent,
    HearingContinued,
    HearingHeld,
    HearingScheduled,
)
from ms4_es.domain.standing import Appeal
from ms4_es.domain.wording import plain, spoken, squashed
from ms4_es.domain.zone import Instant, read_stored
from ms4_es.law.matter import Matter
from ms4_es.law.procedure.citations import Citation, appeals_of
from ms4_es.law.procedure.service_of_process import period_from
from ms4_es.law.receivables.account import Purse
from ms4_es.law.statement.model import Level
from ms4_es.law.time.deadlines import Term
from ms4_es.law.time.periods import day_told, span_told

Right = tuple[Term, list[Appeal]]  # a period in which to appeal, and the appeals that may use it


def filed_at(matter: Matter, filed: Act[AppealFiled]) -> Instant:
    """A mailed appeal counts from its mailing (reading)."""
    return matter.zone.soonest(filed.fact.mailed_at or filed.fact.at)


def use_rights(matter: Matter, rights: list[Right]) -> None:
    """Settles each right by its first appeal. An appeal is late only if it is in time for none of them."""
    timely = {
        appeal.filed
        for term, appeals in rights
        for appeal in appeals
        if term.due is None or filed_at(matter, appeal.filed) <= term.due.at
    }
    for term, appeals in rights:
        for appeal in appeals:
            at = filed_at(matter, appeal.filed)
            if term.answer is None and (appeal.filed not in timely or term.due is None or at <= term.due.at):
                term.done(appeal.filed, at)
            if appeal.filed not in timely and term.due:
                message = f"{matter.told(appeal.filed)} came after its deadline, {spoken(term.due.when(matter.zone))}."
                matter.find("appeal_late", term.cite, message, appeal.filed)


def add_hearing_requests(matter: Matter, citations: list[Citation], purse: Purse) -> None:
    rights: list[Right] = []
    demands = matter.of(DemandNoticeSent)
    for citation in citations:
        if matter.pack(citation.act).hearings.requested_after == "citation":
            term = period_from(matter, "hearing_request", citation.served, citation.subject)
        elif not (demands and demands[-1].may_follow(citation.act)):
            term = matter.period("hearing_request", citation.act, None, citation.subject)
            if term:
                term.notes.append("It starts on the date of a demand notice. An earlier request counts.")
        else:
            continue
        if term:
            appeals = [each for each in appeals_of(matter, citation) if each.filed.fact.kind == "hearing"]
            rights.append((term, appeals))
            if citation.withdrawn and not appeals:
                term.settle("moot", "The citation was withdrawn.", citation.withdrawn)
            elif term.due is None and not appeals:
                term.moot_until = purse.fines_paid_until()
    for demand in demands:
        if matter.pack(demand).hearings.requested_after == "demand_notice":
            cited = [citation.act for citation in citations if demand.may_follow(citation.act)]
            appeals = [  # one that had ended before the last citation was about something else
                each
                for each in matter.appeals
                if each.filed.fact.kind == "hearing"
                and not (cited and each.ended and each.ended.index < cited[-1].index)
            ]
            if term := matter.period("hearing_request", demand, matter.mark(demand), "the demand notice"):
                rights.append((term, appeals))
    if matter.appeals:
        use_rights(matter, rights)


def add_hearings(matter: Matter) -> None:
    notices = [act for act in matter.of(HearingScheduled) if act.fact.kind == "hearing"]
    for appeal in matter.appeals:
        unscheduled = not (notices and notices[-1].may_follow(appeal.filed))
        if (
            appeal.filed.fact.kind == "hearing"
            and unscheduled
            and (term := matter.period("hearing", appeal.filed, None))
        ):
            term.notes.append("It starts when the town mails notice of the hearing.")
            _settle_hearing(matter, term, None)
    for position, notice in enumerate(notices):
        if term := matter.period("hearing", notice, matter.mark(notice)):
            _check_window(matter, term, notice)
            _settle_hearing(matter, term, notices[position + 1] if position + 1 < len(notices) else None)
    for held in matter.of(HearingHeld):
        _check_officer(matter, held)


def _settle_hearing(matter: Matter, term: Term, renoticed: AnyAct | None) -> None:
    since, continued = term.trigger, None
    withdrawals = {appeal.ended for appeal in matter.appeals if appeal.withdrawn}
    for act in matter.acts[since.index + 1 :]:
        if act is renoticed:
            term.settle("moot", "A later notice of hearing takes its place.", act)
            return
        if act.fact.__dict__.get("kind") != "hearing":
            continue
        if type(act.fact) is HearingContinued:
            continued = act
            term.settle("stayed", f"The hearing was continued to {spoken(matter.zone.read(act.fact.hearing_at))}.", act)
        elif type(act.fact) is HearingHeld or type(act.fact) is DecisionEntered:
            term.done(act, since.earliest if continued else None)
            return
        elif act in withdrawals:
            term.settle("moot", "The appeal was withdrawn.", act)
            return


def _check_window(matter: Matter, term: Term, notice: Act[HearingScheduled]) -> None:
    pack, day = matter.pack(notice), read_stored(notice.fact.hearing_at).toordinal()
    least = pack.periods.get("hearing_notice")
    term.notes.append(f"The hearing was set for {spoken(matter.zone.read(notice.fact.hearing_at))}.")
    if least and (clear := matter.run(least, matter.mark(notice), notice)):
        first = term.not_before = clear.day + 1
        term.notes.append(
            lambda: [f"{span_told(least)} must be clear, so the first day is {day_told(first)} (reading)."]
        )
    if term.due and not (term.not_before or day) <= day <= term.due.day:
        earliest = term.not_before or notice.day
        tolerated = day - notice.day == pack.hearings.tolerated_day
        message = (
            f"The hearing was set for {day_told(day)}, day {day - notice.day} after its notice. "
            f"The days allowed are {day_told(earliest)} to {day_told(term.due.day)}."
            + (" The town's own code counts that day as enough." if tolerated else "")
        )
        lawful = date.fromordinal(earliest) if day < earliest else None
        level: Level | None = "advice" if tolerated else None
        matter.find("hearing_outside_window", term.cite, message, notice, level=level, lawful_from=lawful)


def _check_officer(matter: Matter, held: Act[HearingHeld]) -> None:
    rule, fact = matter.pack(held).sections.get("hearing_officer"), held.fact
    issued = [act for act in matter.of(CitationIssued) if squashed(act.fact.by or "") == squashed(fact.officer)]
    if rule and (issued or fact.officer_role in ("police", "town_employee")):
        why = "issued a citation in this case" if issued else f"is recorded as {plain(fact.officer_role or '')}"
        matter.find("officer_ineligible", rule, f"The hearing officer, {fact.officer}, {why}.", held, *issued)
