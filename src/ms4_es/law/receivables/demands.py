"""Which fines a demand notice covers, and when one that none covers is barred (Conn. Gen. Stat. § 7-152c(c))."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.enforcement.service_of_process import Served, start_of
from ms4_es.law.ordinance.rules import RULES
from ms4_es.law.ordinance.town import Town
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.periods import TimePoint, describe_day, period_end


def fines_due(record: CaseRecord, citation: Served) -> TimePoint | None:
    """When a citation falls due. It is None until its time to pay has begun."""
    start = start_of(record, record.pack(citation.document).periods.get("payment"), citation)
    period = record.town.pack_at(start.at if start else citation.document.at).periods.get("payment")
    if period is None:
        return record.point(citation.document)
    return start and period_end(period, start, record.town, RULES["payment"].runs_on)


def due_on_its_day(town: Town, charged: Instant) -> TimePoint:
    """When a daily fine falls due, if it is charged after its citation's time to pay."""
    day = town.zone.day_of(charged)
    why = "The oldest unpaid fine that no notice covers fell due on its own day, {} (reading)."
    return TimePoint(town.zone.end_of(day), day, False, lambda: [why.format(describe_day(day))])


def barred_from(town: Town, due: TimePoint | None) -> Instant:
    """When a fine is barred if no notice has covered it. It is the horizon where no limit is running."""
    period = town.pack_at(due.at).periods.get("demand_notice") if due else None
    end = period_end(period, due, town) if period and due else None
    return end.at + 1 if end else HORIZON


def barred_through(town: Town, since: Instant, now: Instant) -> Instant:
    """The last instant whose daily fine is barred by `now`, among those from `since` on that fell due on their day."""
    zone = town.zone
    days = range(zone.day_of(since), zone.day_of(now))
    count = bisect_left(days, True, key=lambda day: barred_from(town, due_on_its_day(town, zone.end_of(day))) > now)
    return zone.end_of(days[count - 1]) if count else since - 1


def covered_spans(
    record: CaseRecord, due: TimePoint | None, notices: Sequence[AnyFact], *, daily: bool
) -> Iterator[tuple[Instant, Instant, AnyFact]]:
    """For each notice, the fines that it is the first to cover: those charged after one instant, through another."""
    after, barred = 0, barred_from(record.town, due)
    for notice in notices:
        if due and notice.at >= barred:
            after = max(after, barred_through(record.town, due.at + 1, notice.at) if daily else HORIZON)
        if after < notice.at:
            yield after, notice.at, notice
            after = notice.at
