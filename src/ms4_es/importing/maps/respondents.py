"""Makes parties of the further respondents that a case's rows name."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import count
from typing import Any, NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.case.parties import RESPONDENT as FIRST_PARTY
from ms4_es.domain.catalog import fields_of, given_fields
from ms4_es.domain.wording import normalized
from ms4_es.importing.maps.recipes import Given
from ms4_es.importing.maps.series import DOCUMENTS, RESPONDENT
from ms4_es.importing.maps.stored_facts import Holdings
from ms4_es.importing.maps.tickets import Ticket, TicketRow

AS_PARTY = dict(zip(RESPONDENT, ("name", "kind", "address", "respondent_id"), strict=True))


class Party(NamedTuple):
    """A respondent other than the first, as the first row that names it has it."""

    number: str
    origin: Given
    details: dict[str, Any]  # under an opening fact's names for them
    at: Any  # when its ticket opened
    is_new: bool

    def id_in(self, case: str) -> str:
        """Of the entry that adds it, whatever the order of the rows."""
        name = normalized(self.details["respondent"]).encode(errors="replace")
        return f"{case}/party-{sha256(name).hexdigest()[:10]}"


def sort_out_respondents(facts: list[Given], holdings: Holdings, separator: str | None) -> list[Party]:
    """Leaves the first respondent on a case's opening facts, and returns the others."""
    openings = [fact for fact in facts if issubclass(fact.recipe.kind, e.Opening)]
    names = {opening: _split(opening.values.get("respondent"), separator) for opening in openings}
    everyone = [*dict.fromkeys(normalized(name) for own in names.values() for name in own)]
    if not everyone:
        return []
    stated = [(fact.recipe.kind, fact.values) for fact in facts if fact not in names]
    numbers = _numbers([*((type(entry.fact), given_fields(entry.fact)) for entry in holdings.entries), *stated])
    if not any(numbers.get(name) == FIRST_PARTY for name in everyone) or e.RespondentIdentified in dict(stated):
        numbers |= dict.fromkeys([name for name in everyone if name not in numbers][:1], FIRST_PARTY)
    taken = {*numbers.values()}
    free = (str(each) for each in count(2) if str(each) not in taken)
    parties: dict[str, Party] = {}
    opened: dict[Ticket, Any] = {}
    rows: dict[TicketRow, str] = {}  # those that are not the first respondent's
    for opening, own in names.items():
        at = opened.setdefault(opening.row.ticket, opening.values.get("at"))
        said = {name: opening.values.pop(name) for name in RESPONDENT if own and name in opening.values}
        for position, name in enumerate(own):
            details = (said if position == 0 else {}) | {"respondent": name}  # an address is the first named's
            is_new = (key := normalized(name)) not in numbers
            numbers[key] = next(free) if is_new else numbers[key]
            if numbers[key] != FIRST_PARTY:
                parties.setdefault(key, Party(numbers[key], opening, details, at, is_new))
            elif "respondent" not in opening.values:
                opening.values |= details
        if own and "respondent" not in opening.values:
            rows[opening.row] = numbers[normalized(own[0])]
    if rows:
        first = next((opening.values for opening in openings if "respondent" in opening.values), {})
        for fact in (opening for opening in openings if opening.row in rows):  # it may be the one that is recorded
            fact.values |= {name: first[name] for name in RESPONDENT if name in first}
        _assign(facts, rows, holdings)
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


def _assign(facts: list[Given], rows: dict[TicketRow, str], holdings: Holdings) -> None:
    """A citation or bill that only another party's rows give is that party's, and so are those rows' other facts."""
    stored = (given_fields(entry.fact) for entry in holdings.entries if type(entry.fact) in DOCUMENTS)
    served: dict[str, str | None] = {each["number"]: each.get("party") for each in stored}
    for fact in sorted((fact for fact in facts if fact.recipe.kind in DOCUMENTS), key=lambda fact: fact.row in rows):
        served.setdefault(str(fact.values.get("number")), fact.values.get("party") or rows.get(fact.row))
    cited = {*served.values()} - {None, FIRST_PARTY}
    for fact in facts:
        party = served.get(str(fact.values.get("number")), rows.get(fact.row))
        if party in cited and "party" in fields_of(fact.recipe.kind):
            fact.values.setdefault("party", party)
