"""What a notice must warn of: daily fines, late penalties and interest, as the town's pack has them."""

from collections.abc import Iterator

from ms4_es.documents.notices.draft import Letter
from ms4_es.documents.rendering.content import Block, Heading, Paragraph
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import counted
from ms4_es.law.ordinance.pack import Daily
from ms4_es.law.time.periods import describe_span

PERIODS = {"24_hours": "24-hour period", "calendar_day": "day", "week": "week"}


def fines_after_the_deadline(letter: Letter) -> Iterator[Block]:
    """For a notice whose own deadline starts them."""
    if (daily := letter.pack.daily) and letter.pack.notice_sets_cure:
        most, part = daily.ceiling(len(daily.maximums)), letter.pack.readings.part_period == "charged"
        amount = f" of up to {dollars(most)}" if most else ""
        if daily.amounts:
            amount = f" of {dollars(cents(daily.amounts[0]))}" + ", or more for a repeat" * daily.tiered
        yield Paragraph(
            f"Each {PERIODS[daily.unit]}{', or part of one,' * part} that a violation goes on after that deadline "
            f"can bring a fine{'' if daily.special else amount} ({letter.law(daily)}).",
            "strong",
        )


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
    for each in letter.statement.violations:
        if each.accruing and letter.pack.daily:
            period = PERIODS[letter.pack.daily.unit]
            yield Paragraph(f"Violation {each.id} is uncorrected, and adds {dollars(each.accruing)} for each {period}.")


def paying_late(letter: Letter, paper: str) -> Iterator[Block]:
    """For a citation or a bill."""
    rules, told = letter.pack.collections, []
    for penalty in [penalty for penalty in rules.late_penalties if penalty.on == paper]:
        when = f"after {describe_span(penalty.after)}" if penalty.after else "when that time ends"
        size = dollars(cents(penalty.amount)) if penalty.amount else f"{penalty.percent}% of what is unpaid"
        told.append(f"If it is not paid in full {when}, a late penalty of {size} is added ({letter.law(penalty)}).")
    if (interest := rules.interest) and paper in interest.on:
        told.append(f"What is overdue bears interest of {interest.percent}% a year ({letter.law(interest)}).")
    if told:
        yield Paragraph(" ".join(told), "strong")
    if most := rules.most_installments:
        yield Paragraph(f"You may ask to pay in up to {counted(most.count, 'installment')} ({letter.law(most)}).")
