"""Marks an exhibit, a field or a phrase to be withheld from a case's public copy."""

from ms4_es.domain.catalog import fields_of
from ms4_es.domain.events import Event, EvidenceAttached, WithholdingMarked
from ms4_es.domain.values import is_blank
from ms4_es.domain.wording import listed, normalized, quoted
from ms4_es.errors import Problem, Refused
from ms4_es.recording import pipeline
from ms4_es.recording.outcome import Recorded
from ms4_es.recording.parse import Submission
from ms4_es.recording.references import find_entry
from ms4_es.session import LedgerSession, named

# These are typed as names, but they only point at something else.
_POINTERS = ("violation", "party", "provision", "sha256", "fact_type", "particulars")


def markable_fields(fact: Event) -> list[str]:
    """Those that hold someone's words. The rest are what the case's dates and amounts are worked from."""
    specs = fields_of(type(fact)).values()
    worded = [spec.name for spec in specs if spec.kind in ("name", "text") and spec.name not in _POINTERS]
    return [name for name in worded if getattr(fact, name)]


def mark(
    session: LedgerSession,
    case: str,
    reason: str,
    *,
    entry: int | str | None,
    field: str | None,
    phrase: str | None,
    id: str | None,
) -> Recorded:
    with session.database.writing():
        case = session.case(case)[0].id
        if is_blank(phrase) == is_blank(entry) or (is_blank(entry) and not is_blank(field)):
            raise Refused([Problem("", "", "mark one thing at a time: an exhibit, an entry's field, or a phrase")])
        if is_blank(entry) and len(normalized(str(phrase))) < 2:
            raise Refused([Problem("", "phrase", "it needs at least two letters or digits; give more of it")])
        marked = {"phrase": phrase} if entry is None or is_blank(entry) else _part_of(session, case, entry, field)
        fact = {"case": case, "id": id, "reason": reason, **marked}
        return pipeline.record(session, pipeline.RecordFacts([Submission(fact, kind=WithholdingMarked)]))


def _part_of(session: LedgerSession, case: str, entry: int | str, field: str | None) -> dict[str, object]:
    try:
        found = find_entry(session.log, entry if type(entry) is int else named("entry", entry), case)
    except ValueError as error:
        raise Refused([Problem("", "entry", str(error))]) from None
    known = markable_fields(found.fact)
    fix = f"name its {listed(known, 'or')}" if known else "it holds no typed words"
    if found.case != case:
        raise Refused([Problem("", "entry", f"entry {found.entry} is not in case {case}; check both")])
    if is_blank(field):
        if not isinstance(found.fact, EvidenceAttached):
            raise Refused([Problem("", "field", f"entry {found.entry} is no exhibit, so it needs a field; {fix}")])
        return {"entry": found.entry}
    given = {normalized(name): name for name in fields_of(type(found.fact)) if getattr(found.fact, name) is not None}
    name = given.get(normalized(named("field", field)))
    if name is None:
        raise Refused([Problem("", "field", f"entry {found.entry} has no {quoted(field)}; {fix}")])
    if name not in known:
        why = "the case's dates and amounts are worked from it, and would give it away"
        raise Refused([Problem("", "field", f"`{name}` can't be withheld, since {why}; {fix}")])
    return {"entry": found.entry, "field": name}
