"""Who and where a case is about, where its rows name several respondents or a later export names others."""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import count
from typing import Any, NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.case.parties import IDENTIFYING
from ms4_es.domain.catalog import FACT_TYPES, fields_of
from ms4_es.domain.wording import squashed
from ms4_es.intake.maps.held import Held, Holdings
from ms4_es.intake.maps.recipes import Given
from ms4_es.intake.maps.series import DOCUMENTS, RESPONDENT
from ms4_es.intake.maps.tickets import TicketRow

_AS_PARTY = dict(zip(RESPONDENT, ("name", "kind", "address", "respondent_id"), strict=True))
_PREMISES = ("premises", "parcel_id", "premises_use")


class Party(NamedTuple):
    id: str  # of its entry
    origin: Given
    values: dict[str, Any]


class Detail(NamedTuple):
    """A change in what describes the case."""

    kind: type[e.Event]
    origin: Given
    values: dict[str, Any]
    was: dict[str, Any]  # of those that changed


def sort_out_respondents(case: str, facts: list[Given], holdings: Holdings, separator: str | None) -> list[Party]:
    """Leaves the first respondent on the opening facts, and returns the others that are not yet parties.

    A citation or bill is the party's whose row first gives it, and that party's rows then give its other facts.
    """
    if "PartyAdded" not in FACT_TYPES:
        return []
    openings = [each for each in facts if issubclass(each.recipe.kind, e.Opening) and "respondent" in each.values]
    names = {each: _split(str(each.values["respondent"]), separator) for each in openings}
    everyone = [*dict.fromkeys(squashed(name) for own in names.values() for name in own)]
    stated = [each.values for each in facts if each.recipe.kind is e.RespondentIdentified]
    stored = [
        {name: getattr(each.fact, name, None) for name in ("respondent", "name", "party")} for each in holdings.entries
    ]
    earlier = {squashed(str(each.get("respondent") or "")) for each in stored + stated} - {""}
    parties = {squashed(str(each["name"])): each["party"] for each in stored if each["name"] and each["party"]}
    parties |= {
        squashed(str(each.values.get("name"))): each.values.get("party")
        for each in facts
        if each.recipe.kind.__name__ == "PartyAdded"
    }
    first = [name for name in everyone if name in earlier] or [name for name in everyone if name not in parties][:1]
    if any(each.get("respondent") for each in stated) and everyone:
        first.append(everyone[0])
    taken = {*parties.values()}
    numbers = (str(each) for each in count(2) if str(each) not in taken)
    added, rows = [], dict[TicketRow, str]()
    for opening, own in names.items():
        details = {name: opening.values.pop(name) for name in RESPONDENT if name in opening.values}
        for position, name in enumerate(own):
            values = (details if position == 0 else {}) | {"respondent": name}  # the details are of the first named
            if (key := squashed(name)) in first:
                opening.values |= values if "respondent" not in opening.values else {}
            elif key not in parties:
                parties[key] = next(numbers)
                said = {_AS_PARTY[field]: value for field, value in values.items()}
                id = f"{case}/party-{sha256(key.encode(errors='replace')).hexdigest()[:10]}"
                said |= {"at": opening.values.get("at"), "party": parties[key], "role": "other"}
                added.append(Party(id, replace(opening, further=True), said))
        if own and not any(squashed(name) in first for name in own):
            rows[opening.row] = parties[squashed(own[0])]
    _name_the_first(openings)
    _assign(facts, rows, holdings)
    return added


def _split(text: str, separator: str | None) -> list[str]:
    return [name.strip() for name in (text.split(separator) if separator else [text]) if name.strip()]


def _name_the_first(openings: list[Given]) -> None:
    """A ticket's first row may be another respondent's, and it is that row's opening fact which is recorded."""
    named = next((each for each in openings if "respondent" in each.values), None)
    for each in openings:
        if named and "respondent" not in each.values:
            each.values |= {name: named.values[name] for name in RESPONDENT if name in named.values}


def _assign(facts: list[Given], rows: dict[TicketRow, str], holdings: Holdings) -> None:
    if not rows:
        return
    served: dict[str, str | None] = {
        number: getattr(each.fact, "party", None)
        for each in holdings.entries
        if type(each.fact) in DOCUMENTS and (number := getattr(each.fact, "number", None))
    }
    documents = [each for each in facts if each.recipe.kind in DOCUMENTS]
    for each in sorted(documents, key=lambda each: each.row in rows):  # one that they share is the first respondent's
        served.setdefault(str(each.values.get("number")), each.values.get("party") or rows.get(each.row))
    cited = {*served.values()} - {None, "1"}
    for each in facts:
        party = served.get(str(each.values.get("number")), rows.get(each.row))
        if party in cited and "party" in fields_of(each.recipe.kind):
            each.values.setdefault("party", party)


def party_type() -> type[e.Event]:
    return FACT_TYPES["PartyAdded"]


def changed_details(openings: list[Given], holdings: Holdings, changes: list[Held]) -> Iterator[Detail]:
    """What the case has ever had is no news, unless one of `changes`, which earlier exports made, ended it."""
    describing = [each.fact for each in holdings.entries if isinstance(each.fact, (e.Opening, *IDENTIFYING))]
    for kind, names in ((e.RespondentIdentified, RESPONDENT), (e.PremisesIdentified, _PREMISES)):
        origins = {name: each for each in reversed(openings) for name in names if each.values.get(name)}
        values, was = {name: origins[name].values[name] for name in names if name in origins}, {}
        for name, value in values.items():
            ever = [str(getattr(each, name)) for each in describing if getattr(each, name, None)]
            exported = [each.values[name] for each in changes if each.values.get(name)]
            standing = [exported[-1], ever[-1]] if exported else ever
            if squashed(str(value)) not in map(squashed, standing):
                was[name] = ever[-1] if ever else None
        if was:
            if kind is e.RespondentIdentified and "respondent" not in values:
                named = (getattr(each, "respondent", None) for each in reversed(describing))
                values["respondent"] = next(filter(None, named), None)
            yield Detail(kind, origins[next(iter(was))], values, was)
