"""Titles and summaries give a party's number in a phrase of its own, such as "party 2". People read its name."""

import re
from collections.abc import Mapping

from ms4_es.domain.wording import listed
from ms4_es.law.statement.model import Statement

_PARTY = r"part(?:y|ies) ([\w.-]+(?:(?:, ?| and )[\w.-]+)*)(?=[;)]| \(| from -?\$|$)"


def named(text: str, names: Mapping[str, str | None]) -> str:
    """Puts the parties' names in place of their numbers. A party that has no name keeps its number."""

    def name(found: re.Match[str]) -> str:
        known = [names.get(id) for id in re.split(", ?| and ", found[2])]
        return found[1] + listed(filter(None, known)) if all(known) else found[0]

    return re.sub(rf"(^|[,;:] |\(| of ){_PARTY}", name, text)


def with_names(text: str, statement: Statement) -> str:
    return named(text, {party.id: party.name for party in statement.parties})


def without_party(text: str) -> str:
    """For a place that already says whose it is."""
    return re.sub(rf"(?<=: ){_PARTY}; |(?:^|[,;] |: (?!{_PARTY};)){_PARTY}| \({_PARTY}\)", "", text)
