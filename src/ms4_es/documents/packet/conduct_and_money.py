"""Keeps money apart from conduct, since a payment is no evidence of what anyone did."""

import re
from dataclasses import dataclass, replace

from msgspec.structs import replace as replace_fields

from ms4_es.domain.case import Case
from ms4_es.domain.catalog import fields_of
from ms4_es.domain.events import (
    CostCharged,
    DebtWrittenOff,
    Event,
    FinePaid,
    FineWaived,
    InstallmentsAgreed,
    LienReleased,
    LinkRevoked,
    PaymentReturned,
    RefundIssued,
    SubmissionRefused,
    WithholdingMarked,
)
from ms4_es.law.ordinance.rules import FINDINGS
from ms4_es.law.statement.model import Deadline, Finding, Statement
from ms4_es.law.statement.narration import summary

_MONEY_FACTS = (
    FinePaid,
    PaymentReturned,
    RefundIssued,
    FineWaived,
    CostCharged,
    LienReleased,
    InstallmentsAgreed,
    DebtWrittenOff,
)
_DOLLARS = re.compile(r"\$[\d,]+\.\d\d")
_TO_PAY = ("payment", "installment", "cost_payment", "lien_release")
_ENDED_BY_PAYMENT = ("demand_notice", "hearing_request", "court_filing", "lien")


@dataclass(frozen=True, slots=True)
class Sides:
    """The same statement twice, each with its own side's entries, deadlines and findings."""

    conduct: Statement
    money: Statement


def sides_of(statement: Statement, case: Case) -> Sides:
    """A citation, bill or decision is on both sides: as conduct, it is given without its amounts."""
    facts = {entry.entry: entry.fact for entry in case.entries} | dict(case.live())
    paying: set[int] = set()
    for _ in range(2):  # then the files attached to those entries, and the voids of either
        for number, fact in facts.items():
            if isinstance(fact, _MONEY_FACTS) or getattr(fact, "entry", None) in paying:
                paying.add(number)
    conduct = replace(
        statement,
        timeline=tuple(
            replace(
                entry,
                summary=_describe(facts[entry.entry]),
                as_found=entry.as_found and _DOLLARS.sub("(amount)", entry.as_found),
            )
            for entry in statement.timeline
            if entry.entry not in paying
        ),
        deadlines=tuple(deadline for deadline in statement.deadlines if not _shows_payment(deadline, paying)),
        findings=tuple(
            _without_figures(finding)
            for finding in statement.findings
            if finding.entries[0] not in paying and finding.code != "overpaid"
        ),
    )
    money = replace(
        statement,
        timeline=tuple(
            entry
            for entry in statement.timeline
            if entry.entry in paying or _without_amounts(facts[entry.entry]) != facts[entry.entry]
        ),
        deadlines=tuple(deadline for deadline in statement.deadlines if deadline not in conduct.deadlines),
        findings=tuple(finding for finding in statement.findings if finding not in conduct.findings),
    )
    return Sides(conduct, money)


def _describe(fact: Event) -> str:
    """Office work is put in an outsider's words. What a mark hides is not pointed out to the other side."""
    match fact:
        case WithholdingMarked():
            return "Marked for the public copy"
        case LinkRevoked():
            return "The private link to a party's online page was replaced"
        case SubmissionRefused():
            return f"Refused what was sent online: {fact.subject}, receipt {fact.submission}. Reason: {fact.reason}"
    return summary(_without_amounts(fact))


def _without_amounts(fact: Event) -> Event:
    return replace_fields(fact, **{name: None for name, spec in fields_of(type(fact)).items() if spec.kind == "money"})


def _shows_payment(deadline: Deadline, paying: set[int]) -> bool:
    ended = deadline.rule in _ENDED_BY_PAYMENT and deadline.status == "moot"
    return ended or deadline.rule in _TO_PAY or not paying.isdisjoint(deadline.entries)


def _without_figures(finding: Finding) -> Finding:
    if "$" not in finding.message:
        return finding
    return replace(finding, message=f"{FINDINGS[finding.code][1]}. The part on money has the figures.", amount=None)
