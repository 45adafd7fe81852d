"""What a town's rules can't compute from, and so refuse to record."""

from collections.abc import Iterator
from datetime import date

from ms4_es.domain.events import CitationIssued, Event, StepTaken
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.domain.zone import day_named
from ms4_es.law.ordinance.town import Town


def refusals(town: Town, fact: Event) -> Iterator[tuple[str, str]]:
    """Each field at fault, with the cause and the fix."""
    day, calendar = day_named(fact.at[:10]), town.calendar
    if not calendar.first <= day <= calendar.last:
        first, last = date.fromordinal(calendar.first), date.fromordinal(calendar.last)
        yield "at", f"{town.id} has rules and a calendar from {first} to {last}; check the date, or adopt rules for it"
    elif type(fact) is StepTaken:
        if fact.step not in town.own_steps:
            fix = suggestion(fact.step, town.own_steps) if town.own_steps else "add a note in its place"
            yield "step", f"{town.id} has no step {quoted(fact.step)}; {fix}"
    elif type(fact) is CitationIssued:
        pack = town.pack_at(town.zone.span(fact.at)[0])
        if not pack.fine.amounts and fact.amount is None:
            yield "amount", f"the ordinance sets no fine, so the citation must state one ({pack.fine.law})"
        if pack.daily and not pack.daily.amounts and fact.daily_amount is None:
            yield (
                "daily_amount",
                f"the officer chooses the daily fine, so the citation must state it ({pack.daily.law})",
            )
        if fact.daily_amount and not (pack.daily and not pack.daily.amounts):
            yield "daily_amount", f"{town.id} does not let a citation set the daily fine; leave it out"
        known = pack.higher_ceiling.grounds if pack.higher_ceiling else {}
        for ground in [ground for ground in fact.grounds or () if ground not in known]:
            fix = suggestion(ground, known) if known else "leave it out"
            yield "grounds", f"{quoted(ground)} is no ground for a higher ceiling in {town.id}; {fix}"
        if fact.missed_deadline and not pack.missed_deadlines:
            yield "missed_deadline", f"a missed deadline raises no ceiling in {town.id}; leave it out"
        if fact.cited_before and not pack.notices.not_needed_once_cited:
            yield "cited_before", f"an earlier citation takes no notice's place in {town.id}; leave it out"
