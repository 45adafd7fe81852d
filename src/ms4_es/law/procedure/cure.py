"""Notices, the time to correct, plans, and the town's re-inspections."""

from dataclasses import dataclass

from ms4_es.domain.acts import Act, AnyAct
from ms4_es.domain.events import (
    AbatementCompleted,
    ComplianceReported,
    NoticeServed,
    PlanApproved,
    PlanRejected,
    PlanSubmitted,
    ReinspectionFailed,
    ReinspectionPassed,
)
from ms4_es.domain.wording import violations_named
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.pack import Period
from ms4_es.law.procedure.citations import Spell
from ms4_es.law.procedure.service_of_process import Served, serve, start_of
from ms4_es.law.procedure.violations import Offence, Offences, covered, met_by_correction
from ms4_es.law.time.deadlines import Term
from ms4_es.law.time.periods import Mark, mark_given, told

_LOOKS = (ReinspectionFailed, ReinspectionPassed)
_ENDINGS = (ReinspectionPassed, AbatementCompleted)


@dataclass(slots=True)
class Notice:
    act: Act[NoticeServed]
    period: Period
    served: Served
    end: Mark | None  # of the period that the notice itself allows


@dataclass(slots=True)
class Cure:
    """One violation's time to correct, once plans are taken into account."""

    notice: Notice
    end: Mark | None
    pending: AnyAct | None = None  # a timely plan that awaits its answer
    moved_by: AnyAct | None = None


class Cures:
    def __init__(self, matter: Matter) -> None:
        self.matter = matter
        self.notices: list[Notice] = []
        self._has_plans = PlanSubmitted in matter.by_type or PlanApproved in matter.by_type
        for act in matter.of(NoticeServed):
            pack = matter.pack(act)
            if act.fact.kind != "correction":
                continue
            if matter.parties.respondent_kind == "state" and (immunity := pack.sections.get("state_immunity")):
                matter.find("state_respondent", immunity, "No correction notice may be issued against the state.", act)
            if period := pack.periods.get("cure"):
                served = serve(matter, act, "notice")
                start = start_of(matter, "cure", served)
                self.notices.append(Notice(act, period, served, start and matter.run(period, start, act, "yes")))

    def governing(self, offence: Offence, citation: AnyAct | None) -> Notice | None:
        """The last correction notice for a violation before its first citation."""
        for notice in reversed(self.notices):
            if offence.id in notice.act.fact.violations and (citation is None or notice.act.index < citation.index):
                return notice
        return None

    def under(self, notice: Notice, offence: Offence, before: AnyAct | None = None) -> Cure:
        """The cure period as it stands now, or as it stood just before some act."""
        cure, base, matter = Cure(notice, notice.end), notice.end, self.matter
        waiting: list[AnyAct] = []
        for act in offence.acts if self._has_plans else ():
            fact = act.fact
            if before and act.index >= before.index:
                break
            if act.index < notice.act.index and type(fact) is not PlanApproved:
                continue
            if type(fact) is PlanSubmitted and "plan" in matter.pack(act).sections:
                if base is None or act.soonest <= base.at:
                    waiting.append(act)
            elif type(fact) is PlanApproved:
                waiting = []
                cure.end, cure.moved_by = _later(base, mark_given(act, fact.until, matter.zone), act, cure)
            elif type(fact) is PlanRejected and waiting:
                # Of two plans, one submitted at the very time of the rejection is the respondent's answer to it.
                waiting = waiting[-1:] if len(waiting) > 1 and waiting[-1].at == act.at else []
                cure.end, cure.moved_by = _later(cure.end, self._rejection(act), act, cure)
                if cure.moved_by is act and not act.timed:
                    matter.time_missing(act, "ends the cure period, so the end of its day is used")
        cure.pending = waiting[0] if waiting else None
        return cure

    def _rejection(self, act: AnyAct) -> Mark:
        mark, zone = self.matter.mark(act), self.matter.zone
        mark.day = zone.day_of(mark.end - 1)
        mark.working = lambda: [f"{told(act, zone)}, which ends the cure period (reading)."]
        return mark

    def add_terms(self, offences: Offences, spells: list[Spell]) -> None:
        cited = {spell.offence.id: spell.first.act for spell in spells if not spell.withdrawn}
        for notice in self.notices:
            groups: dict[tuple[int, bool], tuple[Cure, list[Offence]]] = {}
            for offence in covered(offences, notice.act.fact):
                if self.governing(offence, cited.get(offence.id)) is notice:
                    cure = self.under(notice, offence)
                    key = (cure.end.at if cure.end else 0, cure.pending is None)
                    groups.setdefault(key, (cure, []))[1].append(offence)
            for cure, group in groups.values():
                self._add_cure(cure, group)
            if not groups:
                subject = violations_named(notice.act.fact.violations)
                term = self.matter.term("cure", notice.period, notice.act, notice.end, subject)
                term.settle("moot", "The last notice before a violation's first citation governs (reading).")

    def _add_cure(self, cure: Cure, group: list[Offence]) -> None:
        matter, notice = self.matter, cure.notice
        subject = violations_named([offence.id for offence in group])
        term = matter.term("cure", notice.period, notice.act, cure.end, subject)
        if term.basis == "text" and (cure.moved_by or cure.pending or notice.served.deemed):
            term.basis = "reading"
        if met_by_correction(term, group):
            if cure.pending and term.outcome == "late":
                term.settle("met", "It was corrected while a timely plan stayed the period (reading).", term.answer)
        elif cure.pending:
            term.settle("stayed", "A timely plan stays it until the plan is decided (reading).", cure.pending)
        elif cure.end is None:
            term.settle("waiting", "It starts when the notice is received.")
        if look := matter.period("reinspection", notice.act, None if cure.pending else cure.end, subject):
            _met_by_looking(look, group, None if cure.pending else cure.end)


def _later(allowed: Mark | None, other: Mark, act: AnyAct, cure: Cure) -> tuple[Mark | None, AnyAct | None]:
    """A plan or its rejection never makes the period shorter."""
    if allowed is None or other.end <= allowed.end:
        return allowed, cure.moved_by if allowed is cure.end else None
    earlier, own = allowed.working, other.working
    other.working, other.since = lambda: [*earlier(), *own()], allowed.since
    return other, act


def _met_by_looking(term: Term, offences: list[Offence], since: Mark | AnyAct | None) -> None:
    """Met once each violation has been re-inspected from then on. One that has ended otherwise needs no look."""
    looks: list[AnyAct] = []
    for offence in offences:
        for act in offence.acts:
            kind = type(act.fact)
            if kind in _LOOKS and since and _is_from(act, since):
                looks.append(act)
                break
            if kind in _ENDINGS:
                break
        else:
            if not offence.dismissed_by:
                return
    if looks:
        term.done(max(looks, key=lambda act: act.index))
    else:
        term.settle("moot", "Nothing is left to inspect.")


def _is_from(act: AnyAct, since: Mark | AnyAct) -> bool:
    if not isinstance(since, Mark):
        return act.index > since.index
    return act.may_follow(since.guessed_from) if since.guessed_from else act.latest >= since.end


def add_compliance_checks(matter: Matter, offences: Offences) -> None:
    """The town must check each report that follows a citation."""
    for report in matter.of(ComplianceReported):
        cited = [
            offence
            for offence in covered(offences, report.fact)
            if offence.citations and report.may_follow(offence.citations[0])
        ]
        subject = violations_named([offence.id for offence in cited])
        if cited and (term := matter.period("compliance_check", report, matter.mark(report), subject)):
            _met_by_looking(term, cited, report)
