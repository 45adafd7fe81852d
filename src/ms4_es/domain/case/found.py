"""What a hearing officer's findings say of the facts, and the findings that say a given thing."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec import convert

from ms4_es.domain import events as e
from ms4_es.domain.catalog import EVENT_TYPES, FACT_TYPES, FieldSpec, fields_of, given_fields

FOUND_OTHERWISE = (e.FactFound, e.DetailsFound)  # each names an entry
HEARING_FINDINGS: tuple[type[e.HearingFinding], ...] = (*FOUND_OTHERWISE, e.OmissionFound, e.ReadingTaken)
HAS_METHOD = (e.NoticeServed, e.CitationIssued, e.CostsBilled, e.CitationServed, e.TerminationNoticeServed)
# Money and rulings are undone by facts of their own, and bookkeeping by a correction.
NEVER_FOUND = (
    *(e.Cash, e.FineWaived, e.DebtWrittenOff, e.InstallmentsAgreed, e.DecisionEntered, e.DecisionVacated),
    *(e.HearingFinding, e.PartyAdded, e.EvidenceAttached, e.ExhibitRuled, *e.CLERICAL),
)
Changes = Mapping[str, Any] | None  # other values for a fact's fields, in stored form. None: it never happened
Wording = tuple[type[e.HearingFinding], dict[str, Any]]  # a finding, less its time, its officer and its reason


def changes_found(finding: e.FactFound | e.DetailsFound) -> Changes:
    if isinstance(finding, e.DetailsFound):
        found = json.loads(finding.particulars)
        return {name: tuple(value) if isinstance(value, list) else value for name, value in found.items()}
    if finding.happened is False:
        return None
    return {name: value for name, value in (("at", finding.found_at), ("method", finding.found_method)) if value}


def omitted_fact(finding: e.OmissionFound) -> e.Event:
    return convert(json.loads(finding.particulars) | {"at": finding.found_at}, EVENT_TYPES[finding.fact_type])


def finding_otherwise(entry: int, recorded: e.Event, changes: Changes) -> Iterator[Wording]:
    if changes is None:
        yield e.FactFound, {"entry": entry, "happened": False}
        return
    own = ("at", "method") if isinstance(recorded, HAS_METHOD) else ("at",)
    if found := {f"found_{name}": value for name, value in changes.items() if name in own}:
        yield e.FactFound, {"entry": entry, **found}
    if rest := {name: value for name, value in changes.items() if name not in own}:
        yield e.DetailsFound, {"entry": entry, "particulars": _written(rest)}


def finding_omitted(fact: e.Event) -> Wording:
    particulars = _written(given_fields(fact))
    return e.OmissionFound, {"fact_type": type(fact).__name__, "found_at": fact.at, "particulars": particulars}


def reworded(particulars: str, reword: Callable[[FieldSpec, Any], Any]) -> str:
    """With each value passed through `reword`, as for a public copy. It stays JSON, whatever the words become."""
    return _written(
        {name: value and reword(spec_named(name), value) for name, value in json.loads(particulars).items()}
    )


def spec_named(name: str) -> FieldSpec:
    """A field of one name holds one kind of value in every type of a case's facts."""
    return next(fields_of(kind)[name] for kind in FACT_TYPES.values() if not kind.of_town and name in fields_of(kind))


def _written(fields: Mapping[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False, sort_keys=True)
