"""Notices to correct, and the time that they and a plan allow (Windsor § 3-176(b)(1))."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.events import CitationIssued, NoticeServed, PlanApproved, PlanRejected, PlanSubmitted
from ms4_es.law.enforcement.service_of_process import Served, served, start_of
from ms4_es.law.enforcement.violations import ViolationState
from ms4_es.law.ordinance.pack import Cite, Period
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.periods import TimePoint, describe_act, describe_span, period_end, point_given


class Notice(Struct, frozen=True, eq=False, gc=False):
    act: DatedFact[NoticeServed]
    period: Cite  # a `Period`, unless the notice states its own deadline
    served: Served
    start: TimePoint | None
    end: TimePoint | None  # of the period that the notice itself allows
    too_soon: TimePoint | None = None  # the deadline that it states, where the least time allowed ends later


class Cure(Struct, frozen=True, eq=False, gc=False):
    """One violation's time to correct, once plans are taken into account."""

    notice: Notice
    end: TimePoint | None
    pending: AnyFact | None = None  # a timely plan that awaits its answer
    moved_by: AnyFact | None = None
    untimed: tuple[AnyFact, ...] = ()  # the rejections that moved it, and have no time


def notices_in(record: CaseRecord) -> Sequence[Notice]:
    """The time that a notice allows is the ordinance's period or, where the pack says so, what the notice states."""
    notices = []
    for act in record.of(NoticeServed):
        pack = record.pack(act)
        if act.fact.until and pack.notice_sets_cure:
            cite = pack.periods.get("cure") or pack.section("remediation")
            end = point_given(act, act.fact.until, record.zone)
            notice, least = Notice(act, cite, served(record, act, "notice"), None, end), pack.notices.least_time
            notices.append(_with_the_least_time(record, notice, end, least) if least else notice)
        elif act.fact.kind == "correction" and (period := pack.periods.get("cure")):
            service = served(record, act, "notice")
            start = start_of(record, period, service)
            notices.append(Notice(act, period, service, start, start and period_end(period, start, record.town, "yes")))
    return notices


def _with_the_least_time(record: CaseRecord, notice: Notice, stated: TimePoint, least: Period) -> Notice:
    """A notice that allows less is held to allow the least time (reading). Until that starts, it has no end."""
    start = start_of(record, least, notice.served)
    earliest = start and period_end(least, start, record.town)
    if earliest is None:
        return replace(notice, period=least, start=start, end=None)
    rule = f"A notice must allow at least {describe_span(least)} ({least.law})"
    if earliest.end <= stated.end:
        return replace(notice, end=replace(stated, working=lambda: [*stated.working(), f"{rule}, and this one does."]))
    why = f"{rule}, so the respondent has that long (reading)."
    end = replace(earliest, working=lambda: [*stated.working(), why, *earliest.working()])
    return replace(notice, period=least, start=start, end=end, too_soon=stated)


def notice_not_needed(record: CaseRecord, citation: DatedFact[CitationIssued]) -> Cite | None:
    """The rule under which an earlier citation takes the place of a notice."""
    return record.pack(citation).notices.not_needed_once_cited if citation.fact.cited_before else None


def governing(notices: Sequence[Notice], violation: ViolationState, citation: AnyFact | None) -> Notice | None:
    """The last correction notice for a violation before its first citation (reading)."""
    for notice in reversed(notices):
        if violation.id in notice.act.fact.violations and (citation is None or notice.act.index < citation.index):
            return notice
    return None


def cure_under(record: CaseRecord, notice: Notice, violation: ViolationState, before: AnyFact | None = None) -> Cure:
    """The cure period as it stands now, or as it stood just before some act."""
    cure, base = Cure(notice, notice.end), notice.end
    if PlanSubmitted not in record.by_type and PlanApproved not in record.by_type:
        return cure
    waiting: list[AnyFact] = []
    for act in record.of(PlanSubmitted, PlanApproved, PlanRejected):
        fact = act.fact
        if before and act.index >= before.index:
            break
        if violation.id not in fact.violations or (act.index < notice.act.index and type(fact) is not PlanApproved):
            continue
        if type(fact) is PlanSubmitted:
            if "plan" in record.pack(act).sections and (base is None or act.soonest <= base.at):
                waiting.append(act)
        elif type(fact) is PlanApproved:
            waiting, cure = [], _no_shorter(cure, base, point_given(act, fact.until, record.zone), act)
        elif waiting:
            # Of two plans, one submitted at the very time of the rejection is the respondent's answer to it.
            waiting = waiting[-1:] if len(waiting) > 1 and waiting[-1].at == act.at else []
            cure = _no_shorter(cure, cure.end, _rejection(record, act), act)
            if cure.moved_by is act and not act.timed:
                cure = replace(cure, untimed=(*cure.untimed, act))
    return replace(cure, pending=waiting[0]) if waiting else cure


def _rejection(record: CaseRecord, act: AnyFact) -> TimePoint:
    point, zone = record.point(act), record.zone
    return replace(
        point,
        day=zone.day_of(point.end - 1),
        working=lambda: [f"{describe_act(act, zone)}, which ends the cure period (reading)."],
    )


def _no_shorter(cure: Cure, allowed: TimePoint | None, other: TimePoint, act: AnyFact) -> Cure:
    """A plan or its rejection never makes the period shorter."""
    if allowed is None or other.end <= allowed.end:
        return replace(cure, end=allowed, moved_by=cure.moved_by if allowed is cure.end else None)
    earlier, own = allowed.working, other.working
    end = replace(other, working=lambda: [*earlier(), *own()], since=allowed.since, counted_to=allowed.counted_to)
    return replace(cure, end=end, moved_by=act)
