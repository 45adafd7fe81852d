"""The controls of a form, made from the catalog's fields, and the values read back from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from ms4_es.domain.catalog import FieldSpec
from ms4_es.domain.dates import read_when
from ms4_es.domain.wording import brief, clock_time, plain, sentence
from ms4_es.errors import Problem, Refused
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.rules import RULES
from ms4_es.law.statement.model import Statement

Values = dict[str, list[str]]
Options = dict[str, str]  # each value, and its label
_LABELS = {
    "at": "When",
    "by": "Done or seen by",
    "case": "Case number",
    "hearing_at": "Hearing date",
    "mailed_at": "Mailed",
    "corrected_at": "Corrected",
    "respondent_kind": "Kind of respondent",
    "respondent_address": "Respondent's address",
    "owner_address": "Owner's address",
    "premises_use": "Use of the premises",
    "parcel_id": "Parcel number",
    "to": "Assign it to",
    "payable_to": "Checks are payable to",
    "remit_to": "Payments go to",
    "appeals_to": "Appeals go to",
}
_HELP = {
    "at": "The day it happened, and the time if you know it",
    "violations": "Leave all unticked to cover every violation that was open at the time",
    "violation": "Whether this is an open violation seen again, or a new one",
    "town": "",
    "category": "What was discharged. Choose one of those offered if it fits, since only those can be exempt",
    "premises": "The address or place",
}
_SUGGESTED = frozenset({"number", "category", "provision"})  # anything else may be typed too
_SELDOM = frozenset(
    {"by", "note", "postmarked", "daily_amount", "offence", "prior_citations", "circumstances", "respondent_id"}
    | {"parcel_id", "volume", "cause", "corrected_at", "case", "grounds", "missed_deadline", "cited_before"}
)


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    widget: str  # line, text, when, date, money, select or ticks
    required: bool = False
    help: str = ""
    options: Options = field(default_factory=dict)  # for a line, these are suggestions
    seldom: bool = False  # folded away until it is wanted

    def read(self, values: Values) -> object:
        """As the ledger takes it, which checks it as it does for every other way in."""
        if self.widget == "ticks":
            return values.get(self.name, [])
        parts = values.get(self.name, [])[-1:]
        if self.widget == "when":
            parts += values.get(f"{self.name}_time", [])[-1:]
        return " ".join(parts).strip()

    def holding(self, stored: Any) -> Values:
        """The values that show a stored field in this control."""
        if self.widget == "when":
            day, time = split_when(stored)
            return {self.name: [day], f"{self.name}_time": [time]}
        if isinstance(stored, tuple):
            return {self.name: [*stored] if self.widget == "ticks" else [", ".join(stored)]}
        return {self.name: [str(stored).lower() if isinstance(stored, bool) else str(stored)]}


def check_times(controls: Iterable[Control], values: Values) -> None:
    """A form has the day and the time in two boxes, so it says itself which of them is at fault."""
    problems = []
    for control in controls:
        typed = "".join(values.get(f"{control.name}_time", [])[-1:]).strip() if control.widget == "when" else ""
        if typed and not "".join(values.get(control.name, [])).strip():
            problems.append(Problem("", control.name, "it has a time and no day; give the day too"))
    if problems:
        raise Refused(problems)


def label_of(name: str) -> str:
    return _LABELS.get(name) or sentence(plain(name))


def split_when(text: str | None) -> tuple[str, str]:
    """For a date box and a time box. What is no date leaves both empty."""
    try:
        when = read_when(text)
    except ValueError:
        return "", ""
    return f"{when:%Y-%m-%d}", clock_time(when) if isinstance(when, datetime) else ""


def controls_for(specs: Iterable[FieldSpec], known: Mapping[str, Options]) -> list[Control]:
    """`known` gives what the ledger holds for a field, such as the case's violations."""
    return [_control(spec, known.get(spec.name, {})) for spec in specs]


def _control(spec: FieldSpec, known: Options) -> Control:
    options = known or {choice: sentence(plain(choice)) for choice in spec.choices}
    if spec.kind == "flag":
        widget, options = "select", {"true": "Yes", "false": "No"}
    elif options and spec.name not in _SUGGESTED:
        widget = "ticks" if spec.kind in ("names", "choices") else "select"
    else:
        widget = spec.kind if spec.kind in ("text", "when", "date", "money") else "line"
    help = plain(_HELP.get(spec.name, spec.help))
    if widget == "line" and spec.kind == "names":
        help += "; separate them with commas"
    seldom = spec.name in _SELDOM and not spec.required
    return Control(spec.name, label_of(spec.name), widget, spec.required, help, options, seldom)


def known_to(packs: Iterable[Pack]) -> dict[str, Options]:
    """What ordinances offer: the discharges that may be exempt, and the sections that can be broken."""
    categories: Options = {}
    provisions: Options = {}
    for pack in packs:
        for name, exemption in pack.exempt.items():
            categories[plain(name)] = f"{categories.get(plain(name), 'May be exempt')} · {exemption.law}"
        provisions |= {name: f"{provision.title} ({pack.name})" for name, provision in pack.provisions.items()}
    return {"category": categories, "provision": provisions}


def as_required_by(pack: Pack, specs: Iterable[FieldSpec], type_name: str) -> list[FieldSpec]:
    """A citation must state each fine that the ordinance leaves to the officer."""
    chosen = {"amount": not pack.fine.amounts, "daily_amount": bool(pack.daily and not pack.daily.amounts)}
    citing = type_name == "CitationIssued"
    return [replace(spec, required=True) if citing and chosen.get(spec.name) else spec for spec in specs]


def known_in(statement: Statement, type_name: str) -> dict[str, Options]:
    """What a case offers for the fields that name its parts."""
    violations = {found.id: f"{found.id}. {found.title} ({plain(found.status)})" for found in statement.violations}
    live = [entry for entry in statement.timeline if not entry.voided]
    served = [entry for entry in live if entry.type in ("CitationIssued", "CostsBilled")]
    numbers = {entry.fields["number"]: entry.summary for entry in served}
    decisions = [entry for entry in live if entry.type == "DecisionEntered"]
    return {
        "violations": violations,
        "dismissed": violations,
        "step": {deadline.rule: deadline.title for deadline in statement.deadlines if deadline.rule not in RULES},
        "violation": {"new": "A new violation", **violations},
        "number": {} if type_name in ("CitationIssued", "CostsBilled", "NoticeServed") else numbers,
        "entry": {f"#{decision.entry}": f"{brief(decision.at)}: {decision.summary}" for decision in decisions},
    }
