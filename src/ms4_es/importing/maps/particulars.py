"""Finds where a later export gives a party another name or address, or the case other premises."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.case.parties import IDENTIFYING
from ms4_es.domain.case.parties import RESPONDENT as FIRST_PARTY
from ms4_es.domain.catalog import given_fields
from ms4_es.domain.wording import normalized
from ms4_es.importing.maps.recipes import Given
from ms4_es.importing.maps.respondents import AS_PARTY, Party
from ms4_es.importing.maps.series import RESPONDENT
from ms4_es.importing.maps.stored_facts import Held, Holdings

_PREMISES = ("premises", "parcel_id", "premises_use")
_Said = dict[str, tuple[Given, Any]]  # each value, with the fact that gave it


class Particular(NamedTuple):
    """The fact that records a change."""

    kind: type[e.Event]
    origin: Given
    values: dict[str, Any]
    was: dict[str, Any]  # of those that changed
    party: str | None  # None for the first respondent, and for the premises


def changed_particulars(
    openings: list[Given], parties: list[Party], holdings: Holdings, changes: list[Held]
) -> Iterator[Particular]:
    """What the case has ever had is no news, unless one of `changes`, which earlier exports made, ended it."""

    def said(names: tuple[str, ...]) -> _Said:
        return {
            name: (opening, opening.values[name])
            for opening in openings[::-1]
            for name in names
            if opening.values.get(name)
        }

    subjects: list[tuple[type[e.Event], str | None, _Said]] = [
        (e.RespondentIdentified, None, said(RESPONDENT)),
        (e.PremisesIdentified, None, said(_PREMISES)),
    ]
    for party in parties:
        own = {name: (party.origin, value) for name, value in party.details.items()}
        subjects += [] if party.is_new else [(e.RespondentIdentified, party.number, own)]
    for kind, number, given in subjects:
        history, was = [*_history(holdings, number)], {}
        for name, (_, value) in given.items():
            ever = [each[name] for each in history if each.get(name)]
            exported = [
                change.values[name]
                for change in changes
                if change.values.get(name) and change.values.get("party") == number
            ]
            if normalized(str(value)) not in map(normalized, [exported[-1], ever[-1]] if exported else ever):
                was[name] = ever[-1] if ever else None
        if was:
            values = {name: value for name, (_, value) in given.items()}
            if kind is e.RespondentIdentified:
                values.setdefault(
                    "respondent", next((each["respondent"] for each in history[::-1] if "respondent" in each), None)
                )
            yield Particular(kind, given[next(iter(was))][0], values, was, number)


def _history(holdings: Holdings, party: str | None) -> Iterator[dict[str, Any]]:
    for entry in holdings.entries:
        if isinstance(entry.fact, (e.Opening, e.PartyAdded, *IDENTIFYING)):
            values = given_fields(entry.fact)
            if isinstance(entry.fact, e.PartyAdded):
                values |= {name: values[own] for name, own in AS_PARTY.items() if own in values}
            if values.get("party", FIRST_PARTY) == (party or FIRST_PARTY):
                yield values
