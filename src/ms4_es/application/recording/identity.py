"""Ids, which make a retry safe: the same fact again adds nothing, and another fact under its id is refused."""

import json
import uuid
from collections import Counter
from functools import cache
from hashlib import sha256
from typing import Any

from ms4_es.application.recording.references import target_of
from ms4_es.application.recording.submission import Draft, Problems
from ms4_es.application.session import LedgerSession
from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import Event, Opening
from ms4_es.domain.wording import quoted

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


@cache
def _defaults(kind: type[Event]) -> dict[str, Any]:
    return {name: field.default for name, field in kind.model_fields.items() if not field.is_required()}


def content_hash(draft: Draft) -> str:
    """Version 1 of the hash in derived ids. Ledgers hold these ids, so it must never change.

    It leaves out what describes the case, which a table may or may not repeat, and the confidential value, which
    could otherwise be guessed from the id.
    """
    defaults = _defaults(draft.kind)
    said = {name: value for name, value in draft.fields.items() if defaults.get(name) != value}
    said.pop(CONFIDENTIAL_FIELD, None)
    if "entry" in said:
        said["entry"] = str(said["entry"])
    return "h1-" + sha256(_CANONICAL.encode([draft.kind.__name__, draft.case, said]).encode()).hexdigest()[:32]


def sort_out(
    session: LedgerSession, drafts: list[Draft], problems: Problems, *, derive: bool
) -> tuple[list[Draft], list[Draft]]:
    """Gives each draft an id, and splits the new from the duplicates. A stored duplicate gets its entry's number."""
    seen: Counter[str] = Counter()
    for draft in drafts:
        if draft.id is None and derive:
            digest = content_hash(draft)
            draft.id = _derived_id(session, draft, digest, seen)
        draft.id = draft.id or str(uuid.uuid4())
    stored = session.log.with_ids(draft.id or "" for draft in drafts)
    for draft in drafts:
        if entry := stored.get(draft.id or ""):
            draft.entry = entry.entry
    new: dict[str | None, Draft] = {}
    duplicates = []
    for draft in drafts:
        if entry := stored.get(draft.id or ""):
            difference, holder = _against_entry(session, draft, entry), f"entry {entry.entry}"
        elif first := new.get(draft.id):
            difference, holder = _difference(_said(draft), _said(first)), first.source.where or "another row"
        else:
            new[draft.id] = draft
            continue
        if difference:
            name, theirs = difference
            was = "" if name == CONFIDENTIAL_FIELD else f" ({'none' if theirs in (None, ()) else quoted(theirs)} there)"
            message = f"id {quoted(draft.id)} is taken by {holder}, whose {name} differs{was}"
            problems.add(draft, name, f"{message}; give a new fact a new id, or correct that one")
        else:
            duplicates.append(draft)
    return [*new.values()], duplicates


def _derived_id(session: LedgerSession, draft: Draft, digest: str, seen: Counter[str]) -> str:
    """The hash, and the row's count among identical rows. Complaints that differ only in who made them share a hash."""
    if CONFIDENTIAL_FIELD not in _defaults(draft.kind):
        seen[digest] += 1
        return f"{digest}-{seen[digest]}"
    count = 0
    while True:
        name = f"{digest}-{(count := count + 1)}"
        entry = None if seen[name] else session.log.with_ids([name]).get(name)
        if not seen[name] and (entry is None or _same_secret(session, draft, entry)):
            seen[name] = 1
            return name


def _same_secret(session: LedgerSession, draft: Draft, entry: AnyEntry) -> bool:
    commitment, given = entry.fact.__dict__.get(CONFIDENTIAL_FIELD), draft.fields.get(CONFIDENTIAL_FIELD)
    if commitment is None or given is None:
        return commitment == given
    return session.vault.reveal(commitment) in (given, None)  # a restored ledger may lack the value


def _said(draft: Draft) -> dict[str, Any]:
    return {"type": draft.kind.__name__, "case": draft.case, **_defaults(draft.kind), **draft.fields}


def _difference(ours: dict[str, Any], theirs: dict[str, Any]) -> tuple[str, Any] | None:
    return next(((name, theirs.get(name)) for name, value in ours.items() if theirs.get(name) != value), None)


def _against_entry(session: LedgerSession, draft: Draft, entry: AnyEntry) -> tuple[str, Any] | None:
    ours, theirs = _said(draft), {"type": entry.type, "case": entry.case, **entry.fact.__dict__}
    for name in entry.resolved:
        if name not in draft.fields:
            ours.pop(name, None)
    if issubclass(draft.kind, Opening):
        for name in CASE_FIELDS:
            ours[name] = theirs.get(name) and draft.header.get(name, theirs.get(name))
    if "entry" in draft.fields:
        ours["entry"] = target_of(draft)
    if CONFIDENTIAL_FIELD in ours and _same_secret(session, draft, entry):
        del ours[CONFIDENTIAL_FIELD]
    return _difference(ours, theirs)
