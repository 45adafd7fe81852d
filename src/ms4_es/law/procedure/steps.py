"""Plain steps, standard or a pack's own: their deadlines, and whether what must wait for one did."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, is_a
from ms4_es.domain.case.parties import is_personal
from ms4_es.domain.wording import spoken, violations_named
from ms4_es.domain.zone import Instant
from ms4_es.law.enforcement.service_of_process import start_after
from ms4_es.law.enforcement.violations import met_by_correction
from ms4_es.law.findings import Found, case_rule
from ms4_es.law.ordinance.pack.steps import CORRECTION, Pattern, Patterns, Step, spelled_out, types_in
from ms4_es.law.ordinance.standard_steps import STANDARD_STEPS
from ms4_es.law.position import Parties, PartyPosition
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.deadlines import DeadlineState, counted_deadline
from ms4_es.law.time.periods import point_given

Source = Callable[[PartyPosition], Iterable[DeadlineState]]
Answer = tuple[Instant, AnyFact]  # when it counts as done, and by what


def standard(*names: str) -> dict[Source, set[type[e.Event]]]:
    """Some standard steps as a source of deadlines, with the facts that start them."""
    kinds = {kind for name in names for kind in types_in(_starts(name))}
    return {lambda position: deadlines(position, position.record.of(*kinds), names): kinds}


def _starts(name: str) -> Patterns:
    return tuple(Pattern.model_construct(**keys) for keys in spelled_out(STANDARD_STEPS[name]["starts"]))


def own_deadlines(position: PartyPosition) -> Iterator[DeadlineState]:
    record = position.record
    return deadlines(position, record.of(*record.town.starting_own_steps), record.town.own_steps)


def deadlines(position: PartyPosition, acts: Sequence[AnyFact], names: Sequence[str]) -> Iterator[DeadlineState]:
    """A step goes by the pack in force at the fact that starts it."""
    record = position.record
    for act in acts:
        if isinstance(act.fact, e.Sighting) and not _finds_a_violation(position, act, act.fact.violation or ""):
            continue
        steps = record.town.adoption_at(act.at).steps
        for name in names:
            if (step := steps.get(name)) and _fits(step.starts, act):
                yield _settled(position, step, _begun(record, name, step, act))


def _finds_a_violation(position: PartyPosition, sighting: AnyFact, name: str) -> bool:
    """Not if it sees one again, or finds a discharge that is exempt and was never cited."""
    violation = position.violations.get(name)
    return violation is not None and violation.seen is sighting and not (violation.exempt and not violation.citations)


def _fits(patterns: Patterns, act: AnyFact) -> bool:
    return any(pattern.fits(act.fact) for pattern in patterns)


def _fitting(record: CaseRecord, patterns: Patterns) -> list[AnyFact]:
    return [act for act in record.of(*types_in(patterns)) if _fits(patterns, act)]


def _about(act: AnyFact) -> tuple[str, ...] | None:
    """The violations that a fact names. None where it concerns the case as a whole."""
    if isinstance(act.fact, e.Sighting):
        return (act.fact.violation or "",)
    if isinstance(act.fact, e.StepTaken):
        return act.fact.violations or None
    return act.fact.violations if isinstance(act.fact, e.Covering) else None


def _begun(record: CaseRecord, name: str, step: Step, trigger: AnyFact) -> DeadlineState:
    """Due as the fact states, or at the end of the step's period, or at no set time."""
    deadline = DeadlineState(name, step, trigger, own=step.terms)
    if step.as_stated and (until := getattr(trigger.fact, "until")):  # noqa: B009 - the pack was checked for this
        deadline = replace(deadline, due=point_given(trigger, until, record.zone))
    elif step.period:
        start = start_after(record, step.period, trigger)
        deadline = counted_deadline(record.town, deadline, step.period, start)
        deadline = deadline if start else deadline.noting("It starts on receipt, and no delivery is on record yet.")
    elif step.as_stated:
        deadline = deadline.noting(f"{record.describe(trigger)} sets no date.")
    else:
        deadline = deadline.noting(f"{record.describe(trigger)}.", "The duty arises at once, and has no stated period.")
    return deadline.noting(step.remark) if step.remark else deadline


def _settled(position: PartyPosition, step: Step, deadline: DeadlineState) -> DeadlineState:
    """Where both its start and what meets it name violations, each violation needs its own answer."""
    record, trigger, patterns = position.record, deadline.trigger, step.answers(deadline.rule)
    acts = [
        a
        for a in _fitting(record, patterns)
        if a is not trigger and (step.earlier_counts or a.may_follow(trigger))
        if not _decides_another_protest(record, a, trigger)
    ]
    corrects = any(pattern.type == CORRECTION for pattern in patterns)
    names = _about(trigger)
    if corrects or (names and any(issubclass(kind, (e.Covering, e.StepTaken)) for kind in types_in(patterns))):
        names = (*position.violations,) if names is None else names
        deadline = replace(deadline, subject=violations_named(names))
        needed = [_answer_for(position, name, acts, corrects=corrects) for name in names if name in position.violations]
        answers = [answer for answer, dismissed in needed if answer or not dismissed]
    else:
        answers = [(acts[0].soonest, acts[0]) if acts else None]
    if answers and None not in answers:
        at, act = max(filter(None, answers), key=lambda answer: answer[0])
        return deadline.done(act, at)
    ended = _undone(record, trigger) or next((a for a in _fitting(record, step.moot_by) if a.may_follow(trigger)), None)
    if any(pattern.type == CORRECTION for pattern in step.moot_by):
        own = [violation for name, violation in position.violations.items() if names is None or name in names]
        ended = ended or (met.answer if (met := met_by_correction(deadline, own)) else None)
    if ended or not answers:
        return deadline.settled("moot", step.moot_note or "It is no longer needed.", ended)
    return deadline


def _decides_another_protest(record: CaseRecord, act: AnyFact, trigger: AnyFact) -> bool:
    """A decision for another party, or on another bill, does not answer a protest."""
    return act in record.decisions and any(
        appeal.filed is trigger
        and appeal.kind == "abatement_cost"
        and act not in (appeal.ended, *appeal.parts.values())
        for appeal in record.appeals
    )


def _answer_for(
    position: PartyPosition, name: str, acts: Sequence[AnyFact], *, corrects: bool
) -> tuple[Answer | None, bool]:
    """The first answer for a violation, and whether the violation was dismissed."""
    violation = position.violations[name]
    own = [(act.soonest, act) for act in acts if (named := _about(act)) is None or name in named]
    if corrects and violation.corrected_by:
        own.append((violation.soonest_corrected, violation.corrected_by))
    return min(own, key=lambda answer: answer[0], default=None), violation.dismissed_by is not None


def _undone(record: CaseRecord, trigger: AnyFact) -> AnyFact | None:
    """What withdrew the citation or the appeal, or vacated the decision, that started a step."""
    if is_a(trigger, e.CitationIssued):
        return next((act for act in record.of(e.CitationWithdrawn) if act.fact.number == trigger.fact.number), None)
    if trigger.entry in record.vacated:
        return record.vacating_of(trigger)
    return next((appeal.ended for appeal in record.appeals if appeal.filed is trigger and appeal.withdrawn), None)


@case_rule(None)
def steps_in_their_order(case: Parties) -> Iterator[Found]:
    """What a step must come before waits until the step is taken, or until a right or a waiting period has run."""
    record = case.record
    for act in record.of(*record.town.awaiting_own_steps):
        for name, step in [item for item in record.pack(act).steps.items() if _fits(item[1].before, act)]:
            parties = [party.as_things_stood(act) for party in case.parties if _concerns(party, act)]
            begun = [deadline for party in parties for deadline in _bearing_on(party, name, step, act)]
            if not (
                begun or step.only_if_started or any(_fitting(party.record, step.answers(name)) for party in parties)
            ):
                message = f"{record.describe(act)} came before this step had even begun: {step.title}."
                yield Found("step_skipped", message, act, (), name, step, step.out_of_order)
            # A step that any party has taken is settled for all.
            settled = {deadline.trigger for deadline in begun if deadline.outcome not in (None, "waiting")}
            for deadline in [deadline for deadline in begun if deadline.trigger not in settled]:
                yield from _too_soon(record, step, deadline, act)


def _concerns(party: PartyPosition, act: AnyFact) -> bool:
    return not is_personal(act.fact) or any(dated.entry == act.entry for dated in party.record.of(type(act.fact)))


def _bearing_on(then: PartyPosition, name: str, step: Step, act: AnyFact) -> Iterator[DeadlineState]:
    """A step that is owed for each violation need only have been taken for those that the act names."""
    if named := _about(act):
        then = replace(then, violations={key: violation for key, violation in then.violations.items() if key in named})
    for deadline in deadlines(then, then.record.of(*types_in(step.starts)), [name]):
        own = _about(deadline.trigger)
        if deadline.trigger.entry != act.entry and not (named and own and set(own).isdisjoint(named)):
            yield deadline


def _too_soon(record: CaseRecord, step: Step, begun: DeadlineState, act: AnyFact) -> Iterator[Found]:
    what, due = f"{record.describe(act)} came before this step", begun.due
    found = Found(
        "step_skipped", f"{what} was taken: {step.title}.", act, [begun.trigger], begun.rule, step, step.out_of_order
    )
    if step.kind == "duty":
        yield found
    elif due is None or act.latest < due.end:
        until = f", until {spoken(due.when(record.zone))}" if due else ""
        message, lawful = f"{what} had run its time: {step.title}{until}.", due.following(record.zone) if due else None
        yield replace(found, code="step_premature", message=message, lawful_from=lawful)
