"""Each fact in one line."""

from typing import Any

from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD, fields_of, given_fields, title_of
from ms4_es.domain.events import Event, Opening
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import brief, listed, plain, violations_named
from ms4_es.domain.zone import read_stored

_UNSAID = frozenset({"at", "sha256", "size", "pack", "holidays", "lines", "totals", "codes", CONFIDENTIAL_FIELD})
_BARE = frozenset({"description", "number", "amount", "outcome", "category", "requirement", "filename", "parameter"})
_LABELS = {
    "method": "by",
    "by": "done by",
    "hearing_at": "for",
    "provision": "section",
    "officer": "before",
    "note": "note:",
    "reason": "reason:",
}


def summary(fact: Event) -> str:
    """For instance: "Citation issued: C-1; by hand; violations 1 and 2"."""
    given, parts = given_fields(fact), []
    opening = isinstance(fact, Opening)
    for name, spec in fields_of(type(fact)).items():
        value = given.get(name)
        if value is None or name in _UNSAID or (opening and name in CASE_FIELDS):
            continue
        if name == "violations":
            parts.append(violations_named(value))
        elif name == "happened":
            parts += [] if value else ["it did not happen"]
        elif name == "another":
            parts.append("another person" if value else "the same person")
        elif name == "kind":
            parts += [] if value in ("hearing", "correction") else [plain(value)]
        elif spec.kind == "flag":
            parts.append(plain(name) if value else "did not appear" if name == "appeared" else f"not {plain(name)}")
        else:
            text = value_told(spec.kind, value)
            bare = name in _BARE or (name == "note" and spec.required)
            parts.append(text if bare else f"{_LABELS.get(name) or plain(name)} {text}")
    title = title_of(type(fact).__name__)
    return f"{title}: {'; '.join(parts)}" if parts else title


def value_told(kind: str, value: Any) -> str:
    if kind == "money":
        return dollars(cents(value))
    if kind in ("when", "date"):
        return brief(read_stored(value))
    if kind in ("names", "choices"):
        return listed(map(plain, value) if kind == "choices" else value)
    return plain(value) if kind in ("choice", "token") else str(value)
