"""The notices that can be drafted, and what in a town's pack calls for each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ms4_es.documents.notices import wording
from ms4_es.documents.notices.decision import decision
from ms4_es.documents.notices.draft import Letter
from ms4_es.documents.rendering.content import Block
from ms4_es.domain.catalog import EVENT_TYPES, FieldSpec, fields_of
from ms4_es.law.ordinance.pack import Pack

DESCRIPTION = FieldSpec("description", "text", False, "The nature of the violation, where its own entry does not say")


@dataclass(frozen=True, slots=True)
class NoticeKind:
    name: str
    title: str
    fact_type: str
    fields: tuple[FieldSpec, ...]  # what the user may give. A town's pack can make more of them required
    provided_by: Callable[[Pack], bool]
    write: Callable[[Letter], Iterator[Block]]
    fixed: dict[str, str] = field(default_factory=dict)


def _fields(fact_type: str, *, needs: tuple[str, ...] = (), without: tuple[str, ...] = ()) -> tuple[FieldSpec, ...]:
    specs = dict(fields_of(EVENT_TYPES[fact_type]))
    specs["at"] = replace(specs["at"], required=False, help="When it is served or mailed; by default, now")
    specs["by"] = replace(specs["by"], help="Who signs it")
    specs["note"] = replace(specs["note"], help="A note for the ledger, which is not printed")
    own = [
        replace(spec, required=spec.required or name in needs) for name, spec in specs.items() if name not in without
    ]
    described = [DESCRIPTION] if "violations" in specs else []
    return (*own[:-2], *described, *own[-2:])


def _decision_fields() -> tuple[FieldSpec, ...]:
    """With no outcome, it is a decision on record that is written out."""
    helps = {
        "at": "When it is decided, or when one on record is sent; by default, now",
        "outcome": "The result, for a decision that is not yet on record",
        "by": "The hearing officer; by default, whoever held the hearing",
        "note": "The officer's reasons, which the decision prints",
    }
    at, *rest = (
        replace(spec, required=False, help=helps.get(name, spec.help))
        for name, spec in fields_of(EVENT_TYPES["DecisionEntered"]).items()
    )
    return at, *rest, FieldSpec("entry", "entry", False, "Which decision on record; by default, the last that stands")


NOTICES = {
    kind.name: kind
    for kind in (
        NoticeKind(
            "order",
            "Notice of violation and order",
            "NoticeServed",
            _fields("NoticeServed", needs=("remedy", "until"), without=("kind",)),
            lambda pack: "remediation" in pack.sections and "notice" in pack.service,
            wording.order,
            {"kind": "order"},
        ),
        NoticeKind(
            "correction",
            "Notice to correct a violation",
            "NoticeServed",
            _fields("NoticeServed", needs=("remedy",), without=("kind", "until")),
            lambda pack: "cure" in pack.periods,
            wording.correction,
            {"kind": "correction"},
        ),
        NoticeKind("citation", "Citation", "CitationIssued", _fields("CitationIssued"), bool, wording.citation),
        NoticeKind(
            "demand",
            "Notice of unpaid citation",
            "DemandNoticeSent",
            _fields("DemandNoticeSent", without=("amount",)),
            lambda pack: pack.hearings.requested_after == "demand_notice" and "hearing_request" in pack.periods,
            wording.demand,
        ),
        NoticeKind(
            "hearing",
            "Notice of hearing",
            "HearingScheduled",
            _fields("HearingScheduled", needs=("place",)),
            lambda pack: "hearing" in pack.periods or "cost_hearing" in pack.periods,
            wording.hearing,
        ),
        NoticeKind("decision", "Decision", "DecisionEntered", _decision_fields(), bool, decision),
        NoticeKind(
            "assessment",
            "Notice of assessment",
            "AssessmentNoticeSent",
            _fields("AssessmentNoticeSent"),
            lambda pack: "court_appeal" in pack.periods,
            wording.assessment,
        ),
        NoticeKind(
            "costs",
            "Notice of abatement costs",
            "CostsBilled",
            _fields("CostsBilled"),
            lambda pack: "cost_notice" in pack.periods or "abatement" in pack.sections,
            wording.costs,
        ),
    )
}
