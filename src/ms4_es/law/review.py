"""A case's findings at a time: those of each procedure, and those that concern the case as a whole."""

from collections.abc import Iterator, Sequence

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import listed, sentence, violations_named
from ms4_es.domain.zone import Instant
from ms4_es.law.case_file import CasePosition
from ms4_es.law.findings import Finding, Found, P, Rule, case_rule, rule
from ms4_es.law.procedure.index import RULES_ACROSS_PARTIES, RULES_OF_PROCEDURE
from ms4_es.law.procedure.reckoning import caveats

Findings = dict[tuple[str, int, str], Finding]  # each under its code, the entry at fault and what it is about


@case_rule(None)
def deadlines_certain(position: CasePosition) -> Iterator[Found]:
    """No deadline rests on a guess at a time, or lies past the calendar."""
    for deadline in position.deadlines:
        if deadline.counted and (deadline.due is None or deadline.counted[1].guessed_from):
            yield from caveats(position.record, deadline.trigger, *deadline.counted, deadline.due)


@rule(None, e.CaseClosed)
def closed_with_nothing_outstanding(closing: AnyFact, position: CasePosition) -> Iterator[Found]:
    """A case is closed once it is finished."""
    if left := [*outstanding(position.through(closing), closing.at)]:
        yield Found("closed_with_outstanding", f"The case was closed with this outstanding: {listed(left)}.", closing)


@case_rule(None, e.CaseClosed)
def nothing_new_while_closed(position: CasePosition) -> Iterator[Found]:
    """A closed case gets no violation, notice or citation."""
    closed = None
    for act in position.record.acts:
        if isinstance(act.fact, (e.CaseClosed, e.CaseReopened)):
            closed = act if type(act.fact) is e.CaseClosed else None
        elif closed and isinstance(act.fact, (e.Opening, e.NoticeServed, e.CitationIssued)):
            message = (
                f"{position.record.describe(act)} came after the case was closed. Reopen it first, or open a new case."
            )
            yield Found("case_closed", message, act, [closed])


RULES_OF_THE_CASE = (deadlines_certain, closed_with_nothing_outstanding, nothing_new_while_closed)


def findings_at(position: CasePosition, now: Instant, party: str | None = None) -> Findings:
    """In the order of the acts at fault. With `party`, those of the other parties' accounts are left out."""
    owed = position.owed_by(party) if party else position
    found = [result for account in owed.parties for result in _run(RULES_OF_PROCEDURE, account)]
    found += _run((*RULES_ACROSS_PARTIES, *RULES_OF_THE_CASE), position)
    findings: Findings = {}
    for result, section in sorted([*found, *_overpaid(owed, now)], key=lambda item: item[0].act.index):
        if (key := (result.code, result.act.entry, result.about)) not in findings:
            findings[key] = result.finding(result.cite or position.record.pack(result.act).cited(section))
    return findings


def _run(rules: Sequence[Rule[P]], position: P) -> list[tuple[Found, str | None]]:
    absent = position.record.by_type.keys().isdisjoint
    return [
        (result, rule.section) for rule in rules if not (rule.on and absent(rule.on)) for result in rule.test(position)
    ]


def _overpaid(position: CasePosition, now: Instant) -> Iterator[tuple[Found, None]]:
    for party in position.parties:
        if (balance := party.account.totals(now).balance) < 0:
            acts: Sequence[AnyFact] = party.record.of(e.FinePaid)
            last, *earlier = reversed(acts or [adjustment.act for adjustment in party.account.adjustments])
            message = f"The case has a credit of {dollars(-balance)}, which is the respondent's to have back."
            if e.PartyAdded in position.record.by_type:
                who = position.name_of(debtor := party.record.debtor)
                who = f"The joint account of {who}" if "," in debtor else sentence(who)
                message = f"{who} has a credit of {dollars(-balance)}, which can be refunded."
            yield Found("overpaid", message, last, earlier, amount=-balance), None


def outstanding(position: CasePosition, now: Instant) -> Iterator[str]:
    """What keeps a case from being finished: money, a violation, an appeal or a duty."""
    for balance in filter(None, (party.account.totals(now).balance for party in position.parties)):
        yield f"{dollars(balance)} owed" if balance > 0 else f"a credit of {dollars(-balance)}"
    if names := [
        violation.id
        for violation in position.violations.values()
        if (violation.corrected is None or violation.is_only_reported())
        and not violation.dismissed_by
        and (violation.citations or not violation.exempt)
    ]:
        yield f"{violations_named(names)} not confirmed as corrected"
    undecided = [appeal for appeal in position.appeals if appeal.ended is None]
    yield from dict.fromkeys(
        "an undecided citation" if matter.automatic else "an undecided appeal" for matter in undecided
    )
    duties = (deadline.terms for deadline in position.deadlines if deadline.status(now) in ("open", "missed", "stayed"))
    for terms in dict.fromkeys(duties):
        if terms.kind == "duty":
            yield f"the {terms.owed_by}'s duty to {terms.title.lower()}"
