"""Each violation, with the days on which it counts as open."""

from collections.abc import Iterable
from datetime import date
from functools import cache

from ms4_es.domain.events import AbatementCompleted, DischargeObserved
from ms4_es.domain.zone import Zone
from ms4_es.law.assess import Assessment
from ms4_es.law.procedure.violations import Offence
from ms4_es.projection import Row, Table


@cache
def iso_day(day: int) -> str:
    return date.fromordinal(day).isoformat()


def _last_open(offence: Offence, zone: Zone) -> str | None:
    """One that ends at midnight was not open on the day that follows. One with no time was open on its day."""
    days = []
    for ended in (offence.corrected_on, offence.dismissed_by and offence.dismissed_by.fact.at):
        if ended:
            days.append(iso_day(zone.day_of(zone.span(ended)[0] - 1)) if ended[11:19] == "00:00:00" else ended[:10])
    return min(days, default=None)


def _rows(assessment: Assessment) -> Iterable[Row]:
    for offence in assessment.offences.values():
        seen, by = offence.seen.fact, offence.corrected_by
        cited = offence.citations[0].fact.at[:10] if offence.citations else None
        first_open = cited if offence.exempt else seen.at[:10]
        corrected = offence.corrected_on[:10] or None
        volume, cause, action, remedy = seen.__dict__.get("volume"), seen.__dict__.get("cause"), None, None
        for act in offence.acts:  # the latest word on each
            said = act.fact.__dict__.get
            cause, action, remedy = said("cause") or cause, said("action") or action, said("remedy") or remedy
        if by and type(by.fact) is AbatementCompleted:
            action = by.fact.description or "Abated by the town"
        yield (
            *(offence.id, first_open, _last_open(offence, assessment.matter.zone), cited),
            *(int(type(seen) is DischargeObserved), offence.title, seen.at[:10], corrected),
            *(volume, cause, action or remedy),
        )


VIOLATIONS = Table(
    "violations",
    {
        **dict.fromkeys(("violation", "first_open", "last_open", "cited"), str),
        "is_discharge": int,
        **dict.fromkeys(("title", "observed", "corrected", "volume", "cause", "action"), str),
    },
    _rows,
)
