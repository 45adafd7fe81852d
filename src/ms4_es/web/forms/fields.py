"""The controls of a form, made from the catalog's fields, and the values read back from them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from ms4_es.accounting.chart import account_title
from ms4_es.domain.case.parties import RESPONDENT, members
from ms4_es.domain.cashiering.shares import Share, stored_share
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, EVENT_TYPES, FieldSpec, fields_of, title_of
from ms4_es.domain.dates import read_when
from ms4_es.domain.events import Opening
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, clock_time, listed, plain, sentence
from ms4_es.errors import Problem, Refused
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.rules import RULES
from ms4_es.law.statement.model import Party, Statement
from ms4_es.law.statement.narration import describe_changes, describe_value
from ms4_es.reports import lookups
from ms4_es.web.auth import Visit
from ms4_es.web.responses.labels import describe_debt, label_of

Values = dict[str, list[str]]
Options = dict[str, str]  # each value, and its label
_HELP = {
    "at": "The day it happened, and the time if you know it",
    "violations": "Leave all unchecked to cover every violation that was open at the time",
    "violation": "Whether this is an open violation seen again, or a new one",
    "town": "",
    "party": "",
    "to": "Leave it empty to assign the case to nobody",
    "parties": "Check those who each owe the whole bill, if there are several",
    "another": "Choose No to fix a misspelled name. Left empty, a different name means another person",
    "prior_citations": "The earlier citations relied on, each as its case, a slash and its number",
    "category": "What was discharged. Choose one of those offered if it fits, since only those can be exempt",
    "premises": "The address or place",
}
_CHOICES = {
    "certified_and_first_class": "Certified and first class mail",
    "abode": "Left at their home",
    "business_address": "Left at their business",
    "statutory_agent": "Their agent for service",
    "epa": "EPA",
}
_ISSUED = {"CitationIssued": "citation", "CostsBilled": "bill", "NoticeServed": "notice"}
_PAID_BY_NUMBER = ("FinePaid", "PaymentReturned", "RefundIssued", "FineWaived", "InstallmentsAgreed", "DebtWrittenOff")
OPENED = "_opened"  # a form's field for the day and time that it filled in itself
_SUGGESTED = frozenset({"category", "provision"})  # anything else may be typed too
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
        """The value to send to the ledger. The ledger validates it, as it does for every other interface."""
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
        elif control.name == "at" and values.get(OPENED, [])[1:] == [typed] and values[OPENED][:1] != values.get("at"):
            message = f"you changed the day, and the time is still {typed}; give the true time, or clear it"
            problems.append(Problem("", "at", message))
    if problems:
        raise Refused(problems)


def starting_at(now: datetime) -> Values:
    """The values that fill in When."""
    day, time = f"{now:%Y-%m-%d}", clock_time(now.replace(second=0))
    return {"at": [day], "at_time": [time], OPENED: [day, time]}


def split_when(text: str | None) -> tuple[str, str]:
    """For a date box and a time box. Text that is not a date leaves both empty."""
    try:
        when = read_when(text)
    except ValueError:
        return "", ""
    return f"{when:%Y-%m-%d}", clock_time(when) if isinstance(when, datetime) else ""


def controls_for(specs: Iterable[FieldSpec], known: Mapping[str, Options]) -> list[Control]:
    """`known` gives what the ledger holds for a field, such as the case's violations."""
    return [_control(spec, known.get(spec.name, {})) for spec in specs]


def _control(spec: FieldSpec, known: Options) -> Control:
    options = known or {choice: _CHOICES.get(choice) or sentence(plain(choice)) for choice in spec.choices}
    if spec.kind == "flag":
        widget, options = "select", {"true": "Yes", "false": "No"}
    elif options and spec.name not in _SUGGESTED:
        widget = "ticks" if spec.kind in ("names", "choices") else "select"
    else:
        widget = spec.kind if spec.kind in ("text", "when", "date", "money") else "line"
    help = plain(_HELP.get(spec.name, spec.help))
    if widget == "line" and spec.kind == "names" and help:
        help += "; separate them with commas"
    seldom = not spec.required and (spec.name in _SELDOM or (spec.name == "violations" and len(options) == 1))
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
    kinds = [kind for kind in _ISSUED if kind != "NoticeServed" or type_name not in _PAID_BY_NUMBER]
    numbers = {
        number: f"{number}: {_ISSUED[entry.type]} of {brief(entry.at)}, to {names_of(statement, entry.party)}"
        for entry in live
        if entry.type in kinds and (number := entry.fields.get("number"))
    }
    parties = {party.id: f"{name_of(party)} ({party.role})" for party in statement.parties}
    decisions = [entry for entry in live if entry.type == "DecisionEntered"]
    return {
        "violations": violations,
        "dismissed": violations,
        "step": {deadline.rule: deadline.title for deadline in statement.deadlines if deadline.rule not in RULES},
        "violation": {"new": "A new violation", **violations},
        "number": {} if type_name in _ISSUED else numbers,
        "party": {} if type_name == "PartyAdded" else parties,
        "parties": parties,
        "entry": {f"#{decision.entry}": f"{brief(decision.at)}: {decision.summary}" for decision in decisions},
    }


def name_of(party: Party) -> str:
    return party.name or "Someone not yet identified"


def names_of(statement: Statement, debtor: str | None) -> str:
    """A party by name, or all those who owe a joint bill."""
    ids = members(debtor or RESPONDENT)
    return listed([name_of(party) for party in statement.parties if party.id in ids] or ["another party"])


def asked_in(statement: Statement, specs: Iterable[FieldSpec]) -> list[FieldSpec]:
    """A form asks nothing to which its case has only one answer."""
    settled = {"party", "parties"} if len(statement.parties) < 2 else set()
    settled |= set() if statement.violations else {"violation"}
    return [spec for spec in specs if spec.required or spec.name not in settled]


def with_party_chosen(type_name: str, controls: Iterable[Control]) -> list[Control]:
    """The party comes first. It must be chosen, unless another of the form's answers can say whose this is."""
    controls = sorted(controls, key=lambda control: control.name != "party")
    if not controls or controls[0].name != "party" or controls[0].required:
        return controls
    if type_name == "CostsBilled":
        party = replace(controls[0], help="Leave it empty for a joint bill, or for an owner who is not a party")
    elif any(control.name in ("number", "entry") and control.options for control in controls):
        party = replace(controls[0], help="You may leave it empty if you choose its citation, bill or decision below")
    else:
        party = replace(controls[0], required=True)
    return [party, *controls[1:]]


def check_party(statement: Statement, type_name: str, fields: Mapping[str, object]) -> None:
    """In a case with several parties, a fact never goes to party 1 by default."""
    if "party" not in fields or fields["party"] or fields.get("parties") or fields.get("entry"):
        return
    if not (statement.owner if type_name == "CostsBilled" else type_name not in _ISSUED and fields.get("number")):
        raise Refused([Problem("", "party", "this case has several parties; choose whose it is")])


def described(visit: Visit, type_name: str, fields: Mapping[str, Any], case: str | None) -> dict[str, str]:
    """A fact's fields as people read them: each label, with its value in words."""
    specs, shown = fields_of(Opening) | fields_of(EVENT_TYPES[type_name]), {}
    for name, value in fields.items():
        if name == CONFIDENTIAL_FIELD:
            text = "Withheld"
        elif name in ("party", "parties") and type_name != "PartyAdded":
            text = _debtor_in(visit, case, value if name == "party" else ",".join(value))
        elif name == "applied":
            text = "\n".join(f"{dollars(Decimal(s.amount))} to {debt_of(visit, s)}" for s in map(stored_share, value))
        elif name == "codes":
            text = "\n".join(f"{account_title(account)}: {code}" for account, code in value.items()) or "Not set"
        elif name == "account":
            text = account_title(value)
        elif name == "particulars":
            text = sentence(describe_changes(json.loads(value)))
        elif name == "fact_type":
            text = title_of(value)
        else:
            kind = "token" if name in ("field", "test") else specs[name].kind if name in specs else "name"
            text = describe_value(kind, value)
            text = sentence(text) if kind in ("flag", "token", "choice", "choices") else text
        shown["Party number" if (name, type_name) == ("party", "PartyAdded") else label_of(name)] = text
    return shown


def debt_of(visit: Visit, share: Share) -> str:
    """What one part of a receipt pays, with its party's name."""
    return describe_debt(share, share.party and _debtor_in(visit, share.case, share.party))


def _debtor_in(visit: Visit, case: str | None, debtor: str) -> str:
    """A proposal may be about a case that does not exist yet."""
    if case and visit.ledger.ask(lookups.find_case, case):
        return names_of(visit.ledger.statement(case), debtor)
    return f"party {debtor}"
