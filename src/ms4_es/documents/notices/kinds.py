"""The notices that can be drafted, and what in a town's pack calls for each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ms4_es.documents.notices import wording
from ms4_es.documents.notices.decision import decision
from ms4_es.documents.notices.draft import Letter
from ms4_es.documents.rendering.content import Block
from ms4_es.domain.catalog import EVENT_TYPES, NUMBERED, FieldSpec, fields_of, fields_to_ask
from ms4_es.domain.wording import listed
from ms4_es.law.ordinance.pack import Pack, PeriodName
from ms4_es.law.time.periods import describe_span

DESCRIPTION = FieldSpec("description", "text", False, "The nature of the violation, where its own entry does not say")

_STARTS: dict[str, tuple[PeriodName, ...]] = {
    "correction": ("cure",),
    "citation": ("payment",),
    "assessment": ("court_appeal",),
    "costs": ("cost_payment", "cost_protest"),
}
_TO_DO = {
    "cure": "correct the violation",
    "payment": "pay",
    "hearing_request": "ask for a hearing",
    "court_appeal": "appeal to court",
    "cost_payment": "pay",
    "cost_protest": "protest",
}
_EFFECTS = {
    "order": "Sets a deadline for the work, after which the town may do it.",
    "hearing": "Sets the time and place of a hearing.",
    "costs": "Bills the cost of the town's work.",
    "decision": "The hearing officer's ruling. It fixes what is owed.",
}


@dataclass(frozen=True, slots=True)
class NoticeKind:
    name: str
    title: str
    fact_type: str
    fields: tuple[FieldSpec, ...]  # what the user may give. A town's pack can make more of them required
    provided_by: Callable[[Pack], bool]
    write: Callable[[Letter], Iterator[Block]]
    fixed: dict[str, str] = field(default_factory=dict)

    @property
    def series(self) -> str | None:
        """The series that numbers it, if any."""
        return NUMBERED.get(EVENT_TYPES[self.fact_type], (None,))[0]

    def effect(self, pack: Pack) -> str:
        """What serving it starts, for whoever must choose among the notices."""
        asked_after = {"citation": "citation", "demand_notice": "demand"}.get(pack.hearings.requested_after)
        rules = (*_STARTS.get(self.name, ()), *(["hearing_request"] if asked_after == self.name else []))
        times = [f"{describe_span(pack.periods[rule])} to {_TO_DO[rule]}" for rule in rules if rule in pack.periods]
        sentences = ([f"Starts {listed(times)}."] if times else []) + [_EFFECTS.get(self.name, "")]
        if pack.notice_sets_cure and self.name == "order":
            return "Sets the time to correct" + (
                ", after which daily fines run." if pack.daily and pack.daily_from == "cure" else "."
            )
        if "cure" in pack.periods and self.name in ("order", "correction"):
            sentences.append(
                "It must come before a citation." if self.name == "correction" else "It starts no time to correct."
            )
        return " ".join(filter(None, sentences))


def _fields(fact_type: str, *, needs: tuple[str, ...] = (), without: tuple[str, ...] = ()) -> tuple[FieldSpec, ...]:
    specs = dict(fields_to_ask(EVENT_TYPES[fact_type]))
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


def _cites(pack: Pack) -> bool:
    return pack.fine.levied or pack.daily is not None


def _orders(pack: Pack) -> bool:
    """Where a citation can do the ordering, only a pack that says how a notice is served has an order too."""
    return pack.notice_sets_cure or ("remediation" in pack.sections and ("notice" in pack.service or not _cites(pack)))


NOTICES = {
    kind.name: kind
    for kind in (
        NoticeKind(
            "correction",
            "Notice to correct a violation",
            "NoticeServed",
            _fields("NoticeServed", needs=("remedy",), without=("kind", "until")),
            lambda pack: "cure" in pack.periods,
            wording.correction,
            {"kind": "correction"},
        ),
        NoticeKind(
            "order",
            "Notice of violation and order",
            "NoticeServed",
            _fields("NoticeServed", needs=("remedy", "until"), without=("kind",)),
            _orders,
            wording.order,
            {"kind": "order"},
        ),
        NoticeKind("citation", "Citation", "CitationIssued", _fields("CitationIssued"), _cites, wording.citation),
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
            lambda pack: bool(
                {"hearing", "cost_hearing"} & pack.periods.keys()
                or "appeal" in pack.sections
                or pack.hearings.every_citation
            ),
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
