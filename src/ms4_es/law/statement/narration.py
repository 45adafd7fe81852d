"""Each fact in one line."""

from collections.abc import Mapping
from typing import Any

from ms4_es.domain.case.found import FOUND_OTHERWISE, changes_found, omitted_fact, spec_named
from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD, fields_of, given_fields, title_of
from ms4_es.domain.events import (
    CaseAssigned,
    Event,
    HearingFinding,
    OmissionFound,
    Opening,
    ReadingTaken,
    ReinspectionPassed,
)
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import brief, listed, plain, violations_named
from ms4_es.domain.zone import read_stored
from ms4_es.law.ordinance.rules import READINGS

_LEFT_OUT = frozenset(
    {"at", "sha256", "size", "pack", "holidays", "zone_offsets", "lines", "totals", "codes", CONFIDENTIAL_FIELD}
)
_UNLABELED = frozenset(
    {"description", "number", "amount", "outcome", "category", "requirement", "filename", "parameter"}
)
_LABELS = {
    "method": "by",
    "by": "done by",
    "hearing_at": "for",
    "provision": "section",
    "officer": "before",
    "side": "for the",
    "capacity": "as",
    "ruling": "it is",
    "offered_by": "offered by the",
    "note": "note:",
    "reason": "reason:",
}


def summary(fact: Event) -> str:
    """For instance: "Citation issued: C-1; by hand; violations 1 and 2"."""
    if isinstance(fact, HearingFinding):
        return f"Found by {fact.officer}: {describe_finding(fact)}. Reason: {fact.reason}"
    if isinstance(fact, CaseAssigned):
        return f"Case assigned to {fact.to}" if fact.to else "Case left unassigned"
    given, parts = given_fields(fact), []
    opening = isinstance(fact, Opening)
    for name, spec in fields_of(type(fact)).items():
        value = given.get(name)
        if value is None or name in _LEFT_OUT or (opening and name in CASE_FIELDS):
            continue
        if name == "violations":
            parts.append(violations_named(value))
        elif name == "another":
            parts.append("another person" if value else "the same person")
        elif name == "kind":
            parts += [] if value in ("hearing", "correction") else [plain(value)]
        elif spec.kind == "flag":
            parts.append(plain(name) if value else "did not appear" if name == "appeared" else f"not {plain(name)}")
        else:
            text = describe_value("token" if name == "field" else spec.kind, value)
            bare = name in _UNLABELED or (name == "note" and spec.required)
            parts.append(text if bare else f"{_LABELS.get(name) or plain(name)} {text}")
    title = title_of(type(fact).__name__)
    return f"{title}: {'; '.join(parts)}" if parts else title


def describe_finding(finding: HearingFinding) -> str:
    """For instance: "what entry 5 records happened on Oct 12, 2026"."""
    if isinstance(finding, ReadingTaken):
        return f"on an open question of the ordinance, {READINGS[finding.reading][finding.answer]}"
    if isinstance(finding, OmissionFound):
        return describe_omission(omitted_fact(finding))
    assert isinstance(finding, FOUND_OTHERWISE)
    return f"what entry {finding.entry} records {describe_changes(changes_found(finding))}"


def describe_found(fact: Event, *, supplied: bool) -> str:
    """A fact as a hearing officer found it. `supplied` says that the town has no entry of it."""
    if supplied and isinstance(fact, ReinspectionPassed):
        return f"Correction made: {violations_named(fact.violations)}"
    return summary(fact)


def describe_omission(fact: Event) -> str:
    """A fact that has no entry. Nobody contends that the town came to look, only that the violation had ended."""
    when = describe_value("when", fact.at)
    if isinstance(fact, ReinspectionPassed):
        named = violations_named(fact.violations)
        return f"correction of {named} was made on {when}, which counts as a passed re-inspection"
    return f"this happened on {when}, though the town has no entry of it: {summary(fact)}"


def describe_changes(changes: Mapping[str, Any] | None) -> str:
    """How a fact differs from its entry. None says that it never happened."""
    if changes is None:
        return "never happened"
    parts = []
    for name, value in changes.items():
        if name == "at":
            parts.append(f"happened on {describe_value('when', value)}")
        elif name == "method":
            parts.append(f"was by {plain(value)}")
        elif value in (None, (), []):
            parts.append(f"had no {plain(name)}")
        else:
            described = describe_value(spec_named(name).kind, value) if value else "no"
            parts.append(f"had “{described}” as its {plain(name)}")
    return listed(parts)


def describe_value(kind: str, value: Any) -> str:
    if isinstance(value, dict):  # a close's balances, or its codes
        return "; ".join(f"{plain(name)} {item}" for name, item in value.items()) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if kind == "money":
        return dollars(cents(value))
    if kind in ("when", "date"):
        return brief(read_stored(value))
    if isinstance(value, (tuple, list)):
        return listed(map(plain if kind == "choices" else str, value))
    return plain(value) if kind in ("choice", "token") else str(value)
