"""What a notice must warn of: daily fines, late penalties and interest, as the town's pack has them."""

from collections.abc import Iterator

from ms4_es.documents.notices.draft import Letter
from ms4_es.documents.rendering.content import Block, Heading, Paragraph
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import counted, listed
from ms4_es.law.enforcement.cure import notice_not_needed
from ms4_es.law.ordinance.pack import Daily
from ms4_es.law.ordinance.phrases import describe_recurrence
from ms4_es.law.statement.lines import describe_ceilings
from ms4_es.law.time.periods import describe_span

PERIODS = {"24_hours": "24-hour period", "calendar_day": "day", "week": "week"}


def fines_after_the_deadline(letter: Letter) -> Iterator[Block]:
    """For a notice whose own deadline starts them."""
    if (daily := letter.pack.daily) and letter.pack.notice_sets_cure and letter.pack.daily_from == "cure":
        most, part = daily.ceiling(len(daily.maximums)), letter.pack.readings.part_period == "charged"
        amount = f" of up to {dollars(most)}" if most else ""
        if daily.amounts:
            amount = f" of {dollars(cents(daily.amounts[0]))}" + (", or more for a repeat" if daily.tiered else "")
        period = PERIODS[daily.unit] + (", or part of one," if part else "")
        yield Paragraph(
            f"Each {period} that a violation goes on after that deadline "
            f"can bring a fine{'' if daily.special else amount} ({letter.law(daily)}).",
            "strong",
        )


def terms_of_a_notice(letter: Letter) -> Iterator[Block]:
    """What the least time to correct is, and what a missed deadline or a citation does to later cases."""
    pack, sentences = letter.pack, []
    if least := pack.notices.least_time:
        sentences.append(f"A notice must allow you at least {describe_span(least)} ({letter.law(least)}).")
    if rule := pack.higher_ceiling:
        when = [f"if the officer finds any of these: {'; '.join(rule.grounds.values())}"] if rule.grounds else []
        when += ["for a later violation, if you miss this deadline"] if rule.missed_deadline else []
        sentences.append(
            f"The most that you can be fined is {rule.times} times as high {'; or '.join(when)} ({letter.law(rule)})."
        )
    if sentences:
        yield Paragraph(" ".join(sentences))


def basis_of_a_citation(letter: Letter) -> Iterator[Block]:
    """Why its ceiling is higher, how its offense was counted, and why it needed no notice."""
    pack, own = letter.pack, letter.position.parties[0]
    citation = next(citation for citation in own.citations if citation.act.entry == letter.entry.entry)
    sentences, fact = [*describe_ceilings(own.record, citation)], citation.act.fact
    if sentences and pack.higher_ceiling:
        letter.law(pack.higher_ceiling)  # so that an assumed section is named as such
    if fact.prior_citations and pack.repeats and pack.repeats.between == "violations":
        within = f", within {counted(months, 'month')} before this one" if (months := pack.lookback_months) else ""
        sentences.append(
            f"It is a repeat because of what was committed earlier{within}, and cited in "
            f"{listed(fact.prior_citations)} ({letter.law(pack.repeats)})."
        )
    if rule := notice_not_needed(own.record, citation.act):
        sentences.append(
            f"No notice had to come first, since you were cited in {fact.cited_before} ({letter.law(rule)})."
        )
    if sentences:
        yield Paragraph(" ".join(sentences))


def further_fines(letter: Letter, daily: Daily) -> Iterator[Block]:
    """For a citation."""
    pack, fields, period = letter.pack, letter.fields, PERIODS[daily.unit]
    rate = dollars(daily.amount(fields.get("offence", 1)) or cents(fields.get("daily_amount", "0")))
    rate = "the amount below" if daily.special and daily.amounts else rate
    warning = {
        "cure": f"after the time allowed for correction is a new violation, with a new fine of {rate}",
        "violation": f"after it was first seen adds a fine of {rate}",
        "citation": f"after you receive this citation adds a fine of {rate}",
    }[pack.daily_from]
    rider = f" No {period} is charged twice." if daily.spares_cited_periods and pack.fine.levied else ""
    if pack.payment_covers_daily_fines and "payment" in pack.periods:
        rider += " Those that run until the last day to pay are due on that day too."
    yield Heading("Further fines")
    yield Paragraph(
        f"Each {period} that a violation goes uncorrected {warning} ({letter.law(daily)}).{rider}", "strong"
    )
    if daily.special and daily.amounts:
        yield from still_accruing(letter)


def still_accruing(letter: Letter) -> Iterator[Block]:
    for violation in letter.statement.violations:
        if violation.accruing and letter.pack.daily:
            period = PERIODS[letter.pack.daily.unit]
            yield Paragraph(
                f"Violation {violation.id} is uncorrected, and adds {dollars(violation.accruing)} for each {period}."
            )


def paying_late(letter: Letter, paper: str) -> Iterator[Block]:
    """For a citation or a bill."""
    rules, sentences = letter.pack.collections, []
    for penalty in [penalty for penalty in rules.late_penalties if penalty.on == paper]:
        when = f"after {describe_span(penalty.after)}" if penalty.after else "when that time ends"
        size = dollars(cents(penalty.amount)) if penalty.amount else f"{penalty.percent}% of what is unpaid"
        added = f"added, and again {describe_recurrence(penalty)}" if penalty.every_months else "added"
        sentences.append(
            f"If it is not paid in full {when}, a late penalty of {size} is {added} ({letter.law(penalty)})."
        )
    if (interest := rules.interest) and paper in interest.on:
        sentences.append(f"What is overdue bears interest of {interest.percent}% a year ({letter.law(interest)}).")
    if sentences:
        yield Paragraph(" ".join(sentences), "strong")
    if most := rules.most_installments:
        yield Paragraph(f"You may ask to pay in up to {counted(most.count, 'installment')} ({letter.law(most)}).")
