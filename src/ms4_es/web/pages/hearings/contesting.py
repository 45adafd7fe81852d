"""The forms by which an officer marks a fact as contested, and the contention that each gives."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD, FACT_TYPES, fields_of, given_fields, title_of
from ms4_es.domain.wording import quoted
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.law.statement.model import Statement, TimelineEntry
from ms4_es.web.forms.fields import Control, Values, controls_for, known_in
from ms4_es.web.pages.hearings.sensitivity import Weighing

PREFIX = "f_"  # starts each control's name, since a fact's `party` or `kind` is not the page's
# What is most often said to have happened with no entry.
OFTEN_SAID = {
    "ReinspectionPassed": "The violation had been corrected",
    "ComplianceReported": "Correction was reported in writing",
    "PlanSubmitted": "A plan was submitted",
    "PlanApproved": "The town gave more time",
    "DeliveryConfirmed": "A mailing was received",
    "ExemptionGranted": "The premises were exempt",
}
_NOT_CONTESTABLE = (*e.NO_LEGAL_EFFECT, e.EntryVoided, e.AppearanceEntered, e.ExhibitRuled, e.HearingFinding)
ASSUMABLE = [name for name, kind in FACT_TYPES.items() if not (kind.of_town or issubclass(kind, _NOT_CONTESTABLE))]
_NAME = Control(f"{PREFIX}title", "Name of the contention", "line", help='A few words, such as "served on the 12th"')


def contestable(statement: Statement) -> list[TimelineEntry]:
    return [entry for entry in statement.timeline if not entry.voided and entry.type in ASSUMABLE]


@dataclass(frozen=True)
class Contesting:
    """A form about a recorded entry, or else about a fact that has none."""

    type: str
    entry: TimelineEntry | None
    controls: list[Control]
    recorded: Values

    @classmethod
    def asked(cls, weighing: Weighing, statement: Statement) -> "Contesting | None":
        number, name = weighing.visit.asked("contest"), weighing.visit.asked("assume")
        if not (number or name):
            return None
        entry = next((entry for entry in contestable(statement) if str(entry.entry) == number), None)
        if not entry and (number or name not in ASSUMABLE):
            raise NotFound(
                f"{quoted(number or name)} is nothing that can be contested here; choose from the page's list"
            )
        name = entry.type if entry else name or ""
        controls = _controls(statement, name, recorded=bool(entry))
        acts = weighing.contest.recorded.record.acts  # as any finding has left them
        act = next((act for act in acts if entry and act.entry == entry.entry), None)
        return cls(name, entry, [*controls, _NAME], _holding(controls, act))

    @property
    def labels(self) -> dict[str, str]:
        return {control.name: control.label for control in self.controls}

    def contention(self, values: Values, taken: list[str], *, without: bool) -> dict[str, Any]:
        read = {control.name.removeprefix(PREFIX): control.read(values) for control in self.controls[:-1]}
        title = title_of(self.type)
        what: dict[str, Any]
        if self.entry is None:
            what, name = {"fact": {"type": self.type, **read}}, OFTEN_SAID.get(self.type, title)
        elif without:
            what, name = {"entry": self.entry.entry, "without": True}, f"No {title.lower()}"
        else:
            was = {control.name.removeprefix(PREFIX): control.read(self.recorded) for control in self.controls}
            changes = {field: value for field, value in read.items() if value != was[field]}
            if not changes:
                raise Refused([Problem("", "", "nothing differs from the record; change what is said to be wrong")])
            what = {"entry": self.entry.entry, "changes": changes}
            name = f"{title} {'at another time' if changes.keys() == {'at'} else 'otherwise'}"
        return {"name": _NAME.read(values) or unused(name, taken), **what}

    def problems(self, error: Refused) -> list[Problem]:
        """As faults of the form's own controls."""
        fields = {control.name.removeprefix(PREFIX): control.name for control in self.controls[:-1]} | {
            "name": _NAME.name
        }
        return [Problem("", fields.get(problem.field, ""), problem.message) for problem in error.problems]


def unused(name: str, taken: list[str]) -> str:
    return next(candidate for n in count(1) if (candidate := name if n == 1 else f"{name} ({n})") not in taken)


def _controls(statement: Statement, type_name: str, *, recorded: bool) -> list[Control]:
    kind = FACT_TYPES[type_name]
    unasked = {"note", CONFIDENTIAL_FIELD, *(CASE_FIELDS if issubclass(kind, e.Opening) else ())}
    unasked |= {"violation", "entry"} if recorded else set()
    specs = [field for field in fields_of(kind).values() if field.name not in unasked]
    controls = []
    for control in controls_for(specs, known_in(statement, type_name)):
        first = control.name in ("at", "method") or (control.required and not recorded)
        help = "The day, and the time if one is given" if control.name == "at" else control.help
        controls.append(replace(control, name=PREFIX + control.name, seldom=not first, help=help))
    return controls


def _holding(controls: list[Control], act: AnyFact | None) -> Values:
    fields = given_fields(act.fact) | {"at": act.fact.at} if act else {}
    values: Values = {}
    for control in controls:
        if (name := control.name.removeprefix(PREFIX)) in fields:
            values |= control.holding(fields[name])
    return values
