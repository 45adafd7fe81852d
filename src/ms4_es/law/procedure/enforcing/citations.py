"""Whether a citation had the notice, the time and the re-inspection that must come before it."""

from collections.abc import Iterator

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import DatedFact
from ms4_es.domain.wording import spoken
from ms4_es.domain.zone import Instant
from ms4_es.law.enforcement.cure import Notice, cure_under, governing, notice_not_needed
from ms4_es.law.enforcement.violations import ViolationState
from ms4_es.law.findings import Found, case_rule
from ms4_es.law.position import PartyPosition
from ms4_es.law.procedure.reckoning import untimed_rejections
from ms4_es.law.record import CaseRecord


@case_rule("periods.cure", e.CitationIssued)
def cited_in_due_course(position: PartyPosition) -> Iterator[Found]:
    """Each violation that a citation names had its notice, its time to correct and a failed re-inspection."""
    record = position.record
    for period in position.cited_periods:
        violation = period.violation
        notice = governing(position.notices, violation, period.first.act)
        for citation in period.citations:
            act, pack = citation.act, record.pack(citation.act)
            needs_notice = not notice_not_needed(record, act)
            if "cure" in pack.periods and notice:
                yield from _after_the_cure_period(record, notice, violation, act)
            elif "cure" in pack.periods and needs_notice:
                why = "with no correction notice before it. Serve one, and let its period run."
                yield Found("citation_without_notice", f"{_cites(act, violation)} {why}", act, about=violation.id)
            elif pack.daily_from_the_notice and citation is period.first:
                yield from _after_the_stated_deadline(record, notice, violation, act)
            if needs_notice:
                yield from _after_a_warning(record, violation, act)


def _cites(act: DatedFact[e.CitationIssued], violation: ViolationState) -> str:
    return f"Citation {act.fact.number} cites violation {violation.id}"


def _after_the_cure_period(
    record: CaseRecord, notice: Notice, violation: ViolationState, act: DatedFact[e.CitationIssued]
) -> Iterator[Found]:
    """Windsor § 3-176(b). A citation is judged by the period as it stood, and a plan then pending by its answer."""
    cure = cure_under(record, notice, violation, before=act)
    if cure.pending:
        message = f"{_cites(act, violation)} while a timely plan awaited its answer. A plan must be decided first."
        yield Found("plan_undecided", message, act, [cure.pending], violation.id, record.pack(act).section("plan"))
        cure = cure_under(record, notice, violation)
    yield from untimed_rejections(record, cure)
    end = cure.end.end if cure.end else None
    if cure.end and cure.end.guessed_from and notice.end:  # a rejection with no time may have come at any hour
        end = max(notice.end.end, cure.end.guessed_from.earliest)
    if end is None or act.latest < end:
        ends = record.zone.local(end) if end else None
        message = (
            f"{_cites(act, violation)} before the cure period {f'ends on {spoken(ends)}' if ends else 'has begun'}."
        )
        yield Found("citation_premature", message, act, [notice.act], violation.id, notice.period, lawful_from=ends)
    yield from _after_a_failed_reinspection(record, violation, act, end)


def _after_the_stated_deadline(
    record: CaseRecord, notice: Notice | None, violation: ViolationState, act: DatedFact[e.CitationIssued]
) -> Iterator[Found]:
    """These findings are only advice: such a pack says when daily fines start, not that a citation must wait."""
    rule, cites = record.pack(act).daily, _cites(act, violation)
    end = notice and cure_under(record, notice, violation, before=act).end
    if notice is None:
        message = f"{cites} with no notice before it that states a deadline, so no daily fine can run."
        yield Found("citation_without_notice", message, act, (), violation.id, rule, "advice")
    elif end and act.latest < end.end:
        message = (
            f"{cites} while the notice still allows until {spoken(end.when(record.zone))}. No daily fine is owed yet."
        )
        yield Found("citation_premature", message, act, [notice.act], violation.id, rule, "advice")


def _after_a_failed_reinspection(
    record: CaseRecord, violation: ViolationState, act: DatedFact[e.CitationIssued], end: Instant | None
) -> Iterator[Found]:
    """Windsor § 3-176(b)(2)."""
    rule = record.pack(act).periods.get("reinspection")
    failed = (dated for dated in violation.acts if type(dated.fact) is e.ReinspectionFailed and act.may_follow(dated))
    if rule and not (end and act.latest >= end and any(failure.latest >= end for failure in failed)):
        since = f" ({spoken(record.zone.local(end))})" if end else ""
        message = f"{_cites(act, violation)} with no failed re-inspection since the end of the cure period{since}."
        yield Found("citation_without_reinspection", message, act, about=violation.id, cite=rule)


def _after_a_warning(
    record: CaseRecord, violation: ViolationState, act: DatedFact[e.CitationIssued]
) -> Iterator[Found]:
    """Conn. Gen. Stat. § 7-148(c)(10)(A)."""
    warning = record.pack(act).sections.get("warning")
    notices = record.of(e.NoticeServed)
    if warning and not any(violation.id in notice.fact.violations and act.may_follow(notice) for notice in notices):
        message = f"No written warning came before citation {act.fact.number}. {warning.note}".strip()
        yield Found("no_prior_warning", message, act, cite=warning)
