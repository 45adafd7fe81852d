"""Ids, which make a retry safe: the same fact again adds nothing, and another fact under its id is refused."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import Any

from msgspec.structs import asdict

from ms4_es.access.commit import new_id
from ms4_es.access.proposals import Payload, Waiting
from ms4_es.domain.answer import compact_ascii
from ms4_es.domain.case import Case
from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD, fields_of, given_fields
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import Event, Opening
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem, Refused
from ms4_es.recording.outcome import Edit
from ms4_es.recording.parse import Filing, Problems
from ms4_es.recording.references import target_of
from ms4_es.session import LedgerSession

_DERIVED = "h1-"  # how the id of an imported row that has none begins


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
    return _DERIVED + sha256(compact_ascii([filing.kind.__name__, filing.case, said], "sorted")).hexdigest()[:32]


def split_retries(
    session: LedgerSession, filings: list[Filing], cases: Mapping[str, Case], problems: Problems, *, derive_ids: bool
) -> tuple[list[Filing], list[Filing]]:
    """Gives each filing an id, and returns the new ones and the retries. A stored retry gets its entry's number."""
    seen: Counter[str] = Counter()
    for filing in filings:
        if filing.id is None:
            filing.id = _derived_id(session, filing, content_hash(filing), seen) if derive_ids else new_id()
    stored = session.log.with_ids(filing.id or "" for filing in filings)
    for filing in filings:
        if entry := stored.get(filing.id or ""):
            filing.entry = entry.entry
    new: dict[str | None, Filing] = {}
    retries = []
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
            stored_value = "none" if theirs in (None, ()) else quoted(str(theirs) if name == "receipt" else theirs)
            was = "" if name == CONFIDENTIAL_FIELD else f" ({stored_value} there)"
            message = f"id {quoted(filing.id)} is taken by {holder}, whose {name} differs{was}"
            problems.add(filing, name, f"{message}; give a new fact a new id, or correct that one", code="id_taken")
        else:
            retries.append(filing)
    retries += _matching_corrections(new.values(), retries, cases)
    return [filing for filing in new.values() if not filing.entry], retries


def first_attempt(session: LedgerSession, waiting: Sequence[Waiting], id: str | None) -> str | None:
    """The time that a fact was given when it was first sent under this id. A retry's "now" means that time."""
    if not (id and id.isprintable()):
        return None
    if entry := session.log.with_ids([id]).get(id):
        return entry.fact.at
    return next((fact["at"] for proposal in waiting for fact in proposal.payload if fact.get("id") == id), None)


def retried_proposal(waiting: Sequence[Waiting], payload: Callable[[], Payload]) -> int | None:
    """The waiting proposal that has these very facts under the same ids. Raises Refused if one differs."""
    ours = json.loads(json.dumps(payload())) if waiting else []
    for proposal in waiting:
        if ids := {fact.get("id") for fact in ours} & {fact.get("id") for fact in proposal.payload} - {None}:
            if [*map(_comparable, ours)] == [*map(_comparable, proposal.payload)]:
                return proposal.entry
            taken = quoted(min(map(str, ids)))
            cause = f"id {taken} is taken by proposal {proposal.entry}, which differs and still waits"
            raise Refused([Problem("", "id", f"{cause}; withdraw that, or give this a new id", "id_taken")])
    return None


def _comparable(fact: Mapping[str, Any]) -> dict[str, Any]:
    """A confidential value is sealed anew each time, and the approver is not the sender's to name."""
    return {name: value for name, value in fact.items() if name not in ("sealed", "approved_by")}


def _matching_corrections(new: Iterable[Filing], retries: Sequence[Filing], cases: Mapping[str, Case]) -> list[Filing]:
    """A row that was edited to match its entry's correction is a retry of that correction."""
    claimed, matching = {filing.entry for filing in retries}, []
    corrected = {name: [*_corrections(case, claimed)] for name, case in cases.items() if case.voids}
    for filing in new if corrected else ():
        entries = corrected.get(filing.case or "", []) if is_derived(filing.id) else []
        same = (entry for entry in entries if type(entry.fact) is filing.kind and not edits(filing, entry))
        if entry := next(same, None):
            entries.remove(entry)
            filing.id, filing.entry = entry.id, entry.entry
            matching.append(filing)
    return matching


def _corrections(case: Case, claimed: set[int]) -> Iterator[AnyEntry]:
    """The live successors of imported rows that the file no longer has."""
    rows = {entry.entry for entry in case.entries if is_derived(entry.id) and entry.entry not in claimed}
    for entry in case.entries:
        if entry.replaces in rows and entry.entry not in claimed:
            rows.add(entry.entry)
            yield from () if entry.entry in case.voids else (entry,)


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
    if entry.authority and entry.authority.approver:  # that account took the place of any name that was typed
        ours.pop("approved_by", None)
    for side in (ours, theirs):
        if side.get("receipt"):
            side["receipt"] = DocumentNumber(side["receipt"])
    if CONFIDENTIAL_FIELD in ours and _same_secret(session, filing, entry):
        del ours[CONFIDENTIAL_FIELD]
    return _difference(ours, theirs)


def edits(filing: Filing, entry: AnyEntry) -> tuple[Edit, ...]:
    skipped = {CONFIDENTIAL_FIELD, "entry", *(CASE_FIELDS if issubclass(filing.kind, Opening) else ())}
    skipped.update(name for name in (*entry.resolved, *filing.resolved) if name not in filing.fields)
    pairs = ((name, getattr(entry.fact, name), getattr(filing.fact, name)) for name in fields_of(filing.kind))
    return tuple(Edit(name, _text(was), _text(now)) for name, was, now in pairs if was != now and name not in skipped)


def _text(value: object) -> str | None:
    if isinstance(value, tuple):
        return ", ".join(value) or None
    return None if value is None else str(value)


def is_derived(id: str | None) -> bool:
    return (id or "").startswith(_DERIVED)
