"""Makes parties of the respondents that a case's rows name, and finds changes in their details."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import count
from typing import Any, NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.case.parties import IDENTIFYING
from ms4_es.domain.case.parties import RESPONDENT as FIRST_PARTY
from ms4_es.domain.catalog import fields_of, given_fields
from ms4_es.domain.wording import normalized
from ms4_es.importing.maps.diff import StoredCase, StoredFact
from ms4_es.importing.maps.rows import RowFact, TicketRow
from ms4_es.importing.maps.series import DOCUMENTS, RESPONDENT

AS_PARTY = dict(zip(RESPONDENT, ("name", "kind", "address", "respondent_id"), strict=True))
_PREMISES = ("premises", "parcel_id", "premises_use")
_Details = dict[str, tuple[RowFact, Any]]  # each value, with the fact that gave it


class Party(NamedTuple):
    """A respondent other than the first, as the earliest row that names it has it."""

    number: str
    origin: RowFact
    details: dict[str, Any]  # under an opening fact's names for them
    at: Any  # when its ticket opened
    is_new: bool

    def id_in(self, case: str) -> str:
        """The id of the entry that adds it, whatever the order of the rows."""
        name = normalized(self.details["respondent"]).encode(errors="replace")
        return f"{case}/party-{sha256(name).hexdigest()[:10]}"


def assign_parties(facts: list[RowFact], stored_case: StoredCase, separator: str | None) -> list[Party]:
    """Leaves the first respondent on a case's opening facts, and returns the others."""
    openings = [fact for fact in facts if issubclass(fact.rule.kind, e.Opening)]
    names = {opening: _split(opening.values.get("respondent"), separator) for opening in openings}
    everyone = [*dict.fromkeys(normalized(name) for named in names.values() for name in named)]
    if not everyone:
        return []
    stated = [(fact.rule.kind, fact.values) for fact in facts if fact not in names]
    numbers = _numbers([*((type(entry.fact), given_fields(entry.fact)) for entry in stored_case.entries), *stated])
    if not any(numbers.get(name) == FIRST_PARTY for name in everyone) or e.RespondentIdentified in dict(stated):
        numbers |= dict.fromkeys([name for name in everyone if name not in numbers][:1], FIRST_PARTY)
    taken = {*numbers.values()}
    free = (number for number in map(str, count(2)) if number not in taken)
    parties: dict[str, Party] = {}
    opened: dict[str, Any] = {}
    rows: dict[TicketRow, str] = {}  # those that are not the first respondent's
    for opening, named in names.items():
        at = opened.setdefault(opening.row.ticket, opening.values.get("at"))
        given = {name: opening.values.pop(name) for name in RESPONDENT if named and name in opening.values}
        for position, name in enumerate(named):
            details = (given if position == 0 else {}) | {"respondent": name}  # an address is the first named's
            is_new = (key := normalized(name)) not in numbers
            numbers[key] = next(free) if is_new else numbers[key]
            if numbers[key] != FIRST_PARTY:
                parties.setdefault(key, Party(numbers[key], opening, details, at, is_new))
            elif "respondent" not in opening.values:
                opening.values |= details
        if named and "respondent" not in opening.values:
            rows[opening.row] = numbers[normalized(named[0])]
    if rows:
        first = next((opening.values for opening in openings if "respondent" in opening.values), {})
        for fact in (opening for opening in openings if opening.row in rows):  # it may be the one that is recorded
            fact.values |= {name: first[name] for name in RESPONDENT if name in first}
        _assign(facts, rows, stored_case)
    return [*parties.values()]


def _split(names: object, separator: str | None) -> list[str]:
    if not isinstance(names, str) or (separator is None and not normalized(names)):
        return []
    return [name.strip() for name in (names.split(separator) if separator else [names]) if normalized(name)]


def _numbers(facts: Iterable[tuple[type[e.Event], dict[str, Any]]]) -> dict[str, str]:
    """The party of each name that these facts give."""
    numbers = {}
    for kind, values in facts:
        if name := values.get("name" if kind is e.PartyAdded else "respondent"):
            numbers[normalized(str(name))] = str(values.get("party", FIRST_PARTY))
    return numbers


def _assign(facts: list[RowFact], rows: dict[TicketRow, str], stored_case: StoredCase) -> None:
    """A citation or bill that only another party's rows give is that party's, and so are those rows' other facts."""
    stored = (given_fields(entry.fact) for entry in stored_case.entries if type(entry.fact) in DOCUMENTS)
    served: dict[str, str | None] = {values["number"]: values.get("party") for values in stored}
    for fact in sorted((fact for fact in facts if fact.rule.kind in DOCUMENTS), key=lambda fact: fact.row in rows):
        served.setdefault(str(fact.values.get("number")), fact.values.get("party") or rows.get(fact.row))
    cited = {*served.values()} - {None, FIRST_PARTY}
    for fact in facts:
        party = served.get(str(fact.values.get("number")), rows.get(fact.row))
        if party in cited and "party" in fields_of(fact.rule.kind):
            fact.values.setdefault("party", party)


class DetailChange(NamedTuple):
    """The fact that records a change."""

    kind: type[e.Event]
    origin: RowFact
    values: dict[str, Any]
    was: dict[str, Any]  # of those that changed
    party: str | None  # None for the first respondent, and for the premises


def changed_details(
    openings: list[RowFact], parties: list[Party], stored_case: StoredCase, changes: list[StoredFact]
) -> Iterator[DetailChange]:
    """Find where an export gives a party another name or address, or the case other premises.

    A value that the case has ever had is no change, unless one of `changes`, which earlier exports made, ended it.
    """

    def given_for(names: tuple[str, ...]) -> _Details:
        return {
            name: (opening, opening.values[name])
            for opening in openings[::-1]
            for name in names
            if opening.values.get(name)
        }

    subjects: list[tuple[type[e.Event], str | None, _Details]] = [
        (e.RespondentIdentified, None, given_for(RESPONDENT)),
        (e.PremisesIdentified, None, given_for(_PREMISES)),
    ]
    for party in parties:
        details = {name: (party.origin, value) for name, value in party.details.items()}
        subjects += [] if party.is_new else [(e.RespondentIdentified, party.number, details)]
    for kind, number, given in subjects:
        history, was = [*_history(stored_case, number)], {}
        for name, (_, value) in given.items():
            ever = [past[name] for past in history if past.get(name)]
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
                    "respondent", next((past["respondent"] for past in history[::-1] if "respondent" in past), None)
                )
            yield DetailChange(kind, given[next(iter(was))][0], values, was, number)


def _history(stored_case: StoredCase, party: str | None) -> Iterator[dict[str, Any]]:
    for entry in stored_case.entries:
        if isinstance(entry.fact, (e.Opening, e.PartyAdded, *IDENTIFYING)):
            values = given_fields(entry.fact)
            if isinstance(entry.fact, e.PartyAdded):
                values |= {name: values[field] for name, field in AS_PARTY.items() if field in values}
            if values.get("party", FIRST_PARTY) == (party or FIRST_PARTY):
                yield values
