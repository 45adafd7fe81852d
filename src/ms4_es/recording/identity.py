"""Ids, which make a retry safe: the same fact again adds nothing, and another fact under its id is refused."""

import uuid
from collections import Counter
from functools import cache
from hashlib import sha256
from typing import Any

from msgspec.structs import asdict

from ms4_es.domain.answer import compact_ascii
from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD, fields_of, given_fields
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import Event, Opening
from ms4_es.domain.wording import quoted
from ms4_es.recording.submissions.references import target_of
from ms4_es.recording.submissions.submission import Filing, Problems
from ms4_es.session import LedgerSession


@cache
def _defaults(kind: type[Event]) -> dict[str, Any]:
    return {
        name: fields_of(kind)[name].default for name in kind.__struct_fields__ if not fields_of(kind)[name].required
    }


def content_hash(filing: Filing) -> str:
    """Version 1 of the hash in derived ids. Ledgers hold these ids, so it must never change.

    It leaves out what describes the case, which a table may or may not repeat, and the confidential value, which
    could otherwise be guessed from the id.
    """
    defaults = _defaults(filing.kind)
    said = {name: value for name, value in filing.fields.items() if defaults.get(name) != value}
    said.pop(CONFIDENTIAL_FIELD, None)
    if "entry" in said:
        said["entry"] = str(said["entry"])
    return "h1-" + sha256(compact_ascii([filing.kind.__name__, filing.case, said], "sorted")).hexdigest()[:32]


def sort_out(
    session: LedgerSession, filings: list[Filing], problems: Problems, *, derive: bool
) -> tuple[list[Filing], list[Filing]]:
    """Gives each filing an id, and splits the new from the duplicates. A stored duplicate gets its entry's number."""
    seen: Counter[str] = Counter()
    for filing in filings:
        if filing.id is None and derive:
            digest = content_hash(filing)
            filing.id = _derived_id(session, filing, digest, seen)
        filing.id = filing.id or str(uuid.uuid4())
    stored = session.log.with_ids(filing.id or "" for filing in filings)
    for filing in filings:
        if entry := stored.get(filing.id or ""):
            filing.entry = entry.entry
    new: dict[str | None, Filing] = {}
    duplicates = []
    for filing in filings:
        if entry := stored.get(filing.id or ""):
            difference, holder = _against_entry(session, filing, entry), f"entry {entry.entry}"
        elif first := new.get(filing.id):
            difference, holder = _difference(_said(filing), _said(first)), first.where or "another row"
        else:
            new[filing.id] = filing
            continue
        if difference:
            name, theirs = difference
            was = "" if name == CONFIDENTIAL_FIELD else f" ({'none' if theirs in (None, ()) else quoted(theirs)} there)"
            message = f"id {quoted(filing.id)} is taken by {holder}, whose {name} differs{was}"
            problems.add(filing, name, f"{message}; give a new fact a new id, or correct that one")
        else:
            duplicates.append(filing)
    return [*new.values()], duplicates


def _derived_id(session: LedgerSession, filing: Filing, digest: str, seen: Counter[str]) -> str:
    """The hash, and the row's count among identical rows. Complaints that differ only in who made them share a hash."""
    if CONFIDENTIAL_FIELD not in _defaults(filing.kind):
        seen[digest] += 1
        return f"{digest}-{seen[digest]}"
    count = 0
    while True:
        name = f"{digest}-{(count := count + 1)}"
        entry = None if seen[name] else session.log.with_ids([name]).get(name)
        if not seen[name] and (entry is None or _same_secret(session, filing, entry)):
            seen[name] = 1
            return name


def _same_secret(session: LedgerSession, filing: Filing, entry: AnyEntry) -> bool:
    commitment, given = given_fields(entry.fact).get(CONFIDENTIAL_FIELD), filing.fields.get(CONFIDENTIAL_FIELD)
    if commitment is None or given is None:
        return commitment == given
    return session.blobs.reveal(commitment) in (given, None)  # a restored ledger may lack the value


def _said(filing: Filing) -> dict[str, Any]:
    return {"type": filing.kind.__name__, "case": filing.case, **_defaults(filing.kind), **filing.fields}


def _difference(ours: dict[str, Any], theirs: dict[str, Any]) -> tuple[str, Any] | None:
    return next(((name, theirs.get(name)) for name, value in ours.items() if theirs.get(name) != value), None)


def _against_entry(session: LedgerSession, filing: Filing, entry: AnyEntry) -> tuple[str, Any] | None:
    ours, theirs = _said(filing), {"type": entry.type, "case": entry.case, **asdict(entry.fact)}
    for name in entry.resolved:
        if name not in filing.fields:
            ours.pop(name, None)
    if issubclass(filing.kind, Opening):
        for name in CASE_FIELDS:
            ours[name] = theirs.get(name) and filing.header.get(name, theirs.get(name))
    if "entry" in filing.fields:
        ours["entry"] = target_of(filing)
    if CONFIDENTIAL_FIELD in ours and _same_secret(session, filing, entry):
        del ours[CONFIDENTIAL_FIELD]
    return _difference(ours, theirs)
