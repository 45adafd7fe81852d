"""The standing of what is unpaid, with working that can be read aloud."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.parties import debtor_label
from ms4_es.domain.money import decimal
from ms4_es.domain.wording import counted, spoken
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.ordinance.pack import Cite, Period
from ms4_es.law.procedure.collecting.standing import STANDINGS, Ground, Portion, StandingName, standing_at
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.record import CaseRecord
from ms4_es.law.statement.model import StandingLine
from ms4_es.law.time.periods import describe_day, describe_span
from ms4_es.law.time.runs import Run, total


def standing_lines(record: CaseRecord, portions: Mapping[str, Sequence[Portion]], now: Instant) -> list[StandingLine]:
    """A line for each charge, standing and reason."""
    alike: dict[tuple[StandingName, str, Charge, Cite, tuple[str, ...]], list[Run]] = {}
    for debtor, own in portions.items():
        for charge, run, ground in own:
            for standing, part in standing_at(record.town, run, ground.course, now):
                cite, working = ground.cite, [*_working(record, ground, standing, part)]
                if standing == "barred":
                    cite = ground.filing.cite if ground.filing else _limit(record, ground, part) or cite
                if charge.late:
                    working.append("Interest and penalties have the standing of their principal (reading).")
                alike.setdefault((standing, debtor, charge, cite, (*working,)), []).append(part)
    lines = []
    for (standing, debtor, charge, cite, sentences), runs in alike.items():
        first, last = min(run.first for run in runs), max(run.end - run.step for run in runs)
        since, until = (date.fromordinal(record.zone.day_of(instant)) for instant in (first, last))
        if amount := total(runs, now):
            title = title_of_charge(charge, sum(run.times for run in runs))
            if e.PartyAdded in record.by_type:
                title += f" ({debtor_label(debtor)})"
            about = charge.kind, title, decimal(amount), since, until, charge.act.entry
            lines.append(StandingLine(standing, *about, cite.law, cite.basis, sentences, debtor))
    return sorted(lines, key=lambda line: (STANDINGS.index(line.standing), line.since))


def title_of_charge(charge: Charge, amounts: int) -> str:
    if charge.kind == "daily":
        return f"{counted(amounts, 'daily fine')}, violation {charge.violation}"
    if charge.late:
        return f"{'Interest' if charge.kind == 'interest' else 'Late penalty'} on {charge.number}"
    if type(charge.act.fact) is e.JudgmentEntered:
        return "Court costs"
    if charge.kind == "cost":
        return f"Costs in entry {charge.act.entry}"
    if charge.number is None:
        return f"The sum in entry {charge.act.entry}"
    return f"{'Abatement bill' if charge.kind == 'bill' else 'Citation'} {charge.number}"


def _limit(record: CaseRecord, ground: Ground, run: Run) -> Period | None:
    due_at = ground.due.at if ground.due and not ground.course.rolling else run.first
    return record.town.pack_at(due_at).periods.get("demand_notice")


def _working(record: CaseRecord, ground: Ground, standing: StandingName, run: Run) -> Iterator[str]:
    barred, right = standing == "barred", ground.right
    if ground.cause and (ground.filing or not barred):
        yield f"{record.describe(ground.cause)}. {_effect(ground.cause)}"
    elif right and not barred:
        purpose = "pay" if right.rule in ("payment", "cost_payment") else "contest"
        if right.due:
            yield from right.due.working()
            ends = "ends" if standing == "claimed" else "ended"
            yield f"The time to {purpose} it {ends} on {spoken(right.due.when(record.zone))}."
        else:
            yield f"The time to {purpose} it has not begun."
        if purpose == "pay":
            yield "The ordinance gives no time to contest it, so it is established when the time to pay ends (reading)."
    elif not barred:
        yield "The ordinance gives no time to contest or pay it, so it is established at once (reading)."
    if ground.filing and ground.filing.due:
        last = describe_day(ground.filing.due.day)
        if barred:
            yield from ground.filing.due.working()
            yield f"The assessment was not filed in court by {last}. A late filing cures nothing (reading)."
        else:
            yield f"It is barred unless the assessment is filed in court by {last} ({ground.filing.cite.law})."
    elif ground.undemanded and (period := _limit(record, ground, run)):
        yield from _undemanded(record, ground, period, barred=barred)
    if barred:
        yield "It is still owed, but this procedure can no longer collect it. Counsel may know another remedy."


def _undemanded(record: CaseRecord, ground: Ground, period: Period, *, barred: bool) -> Iterator[str]:
    if ground.course.rolling:
        limit = f"within {describe_span(period)} of its own day"
    elif ground.due and ground.course.barred_at < HORIZON:
        last = describe_day(record.zone.day_of(ground.course.barred_at - 1))
        limit = f"by {last}, counted from when the citation fell due on {describe_day(ground.due.day)}"
    else:
        return
    if barred:
        yield f"No demand notice covered the fine {limit} (reading)."
    else:
        yield f"A fine is barred unless a demand notice covers it {limit} ({period.law}; reading)."


def _effect(cause: AnyFact) -> str:
    if isinstance(cause.fact, e.AppealFiled):
        return "That appeal is undecided."
    if isinstance(cause.fact, e.CitationIssued):
        return "Every citation is heard, and this one is not yet decided."
    if isinstance(cause.fact, e.DecisionEntered):
        return "That decision fixed it."
    return "That lien stands for it." if isinstance(cause.fact, e.LienRecorded) else "That judgment secures it."
