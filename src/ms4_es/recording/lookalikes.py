"""Finds imported rows that may be stored already. An edited row gets a new id, and so would count a second time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ms4_es.domain.case import Case
from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD, fields_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import Cash, EntryVoided, Opening
from ms4_es.recording.submissions.submission import Filing

_DERIVED = "h1-"  # how the id of a row that has none begins
_APART = {"at", "receipt"}  # two facts that differ in both are two facts


@dataclass(frozen=True, slots=True)
class Edit:
    field: str
    stored: str | None
    given: str | None


@dataclass(frozen=True, slots=True)
class Lookalike:
    """A new fact that is like one already stored. If the two are one, correct the stored entry and drop this."""

    where: str
    case: str
    type: str
    entry: int  # the new fact's number
    like: int  # the stored entry's
    edits: tuple[Edit, ...]


def sort_out_corrected(new: list[Filing], duplicates: list[Filing], stored: Mapping[str, Case]) -> None:
    """A row that was edited to match its entry's correction is that correction, and moves to the duplicates."""
    claimed = {duplicate.entry for duplicate in duplicates}
    corrected = {name: own for name, case in stored.items() if case.voids and (own := [*_corrections(case, claimed)])}
    for filing in new if corrected else ():
        own = corrected.get(filing.case or "", []) if _is_derived(filing.id) else []
        if entry := next(
            (stored for stored in own if type(stored.fact) is filing.kind and not _edits(filing, stored)), None
        ):
            own.remove(entry)
            filing.id, filing.entry = entry.id, entry.entry
            duplicates.append(filing)
    new[:] = [filing for filing in new if not filing.entry]


def _corrections(case: Case, claimed: set[int]) -> Iterator[AnyEntry]:
    """The live successors of imported rows that the file no longer has."""
    rows = {entry.entry for entry in case.entries if _is_derived(entry.id) and entry.entry not in claimed}
    for entry in case.entries:
        if entry.replaces in rows and entry.entry not in claimed:
            rows.add(entry.entry)
            yield from () if entry.entry in case.voids else (entry,)


def lookalikes(new: Sequence[Filing], duplicates: Sequence[Filing], stored: Mapping[str, Case]) -> Iterator[Lookalike]:
    """Each stored entry is matched once at most, and never if another row of the file stands for it."""
    claimed = {duplicate.entry for duplicate in duplicates}
    sheets = {each.transaction for case in stored.values() for each in case.entries if each.entry in claimed}
    free: dict[tuple[str | None, type], list[AnyEntry]] = {}
    for case in stored.values():
        for entry in case.entries:
            if entry.entry not in claimed and entry.entry not in case.voids and type(entry.fact) is not EntryVoided:
                free.setdefault((case.id, type(entry.fact)), []).append(entry)
    for filing in new if free else ():
        own = free.get((filing.case, filing.kind), [])
        if alike := [each for each in own if _is_like(filing, each, stored[each.case or ""], sheets)]:
            own.remove(entry := min(alike, key=lambda stored: len(_edits(filing, stored))))
            yield Lookalike(
                filing.where, entry.case or "", entry.type, filing.entry, entry.entry, _edits(filing, entry)
            )


def _is_like(filing: Filing, entry: AnyEntry, case: Case, sheets: set[tuple[int, int]]) -> bool:
    """`sheets` are the imports that this file repeats. An id of the row's own tells it from other imported rows."""
    by_hand, same_day = entry.channel != "import", filing.fields["at"][:10] == entry.fact.at[:10]
    if by_hand and "at" in filing.estimated and isinstance(entry.fact, Cash):  # it may be entered in both systems
        since = all(stored.channel != "import" for stored in case.entries[entry.version :])
        return since and filing.fields["amount"] == entry.fact.amount
    if _is_derived(filing.id) and _is_derived(entry.id) and entry.transaction in sheets:
        names = {edit.field for edit in _edits(filing, entry)}
        return same_day or (len(names) <= 2 and not names >= _APART)
    if same_day and (by_hand or _is_derived(filing.id)):
        return sum(edit.field != "at" and bool(edit.stored and edit.given) for edit in _edits(filing, entry)) <= 1
    return False


def _edits(filing: Filing, entry: AnyEntry) -> tuple[Edit, ...]:
    skipped = {CONFIDENTIAL_FIELD, "entry", *(CASE_FIELDS if issubclass(filing.kind, Opening) else ())}
    skipped.update(name for name in (*entry.resolved, *filing.resolved) if name not in filing.fields)
    pairs = ((name, getattr(entry.fact, name), getattr(filing.fact, name)) for name in fields_of(filing.kind))
    return tuple(Edit(name, _text(was), _text(now)) for name, was, now in pairs if was != now and name not in skipped)


def _text(value: object) -> str | None:
    if isinstance(value, tuple):
        return ", ".join(value) or None
    return None if value is None else str(value)


def _is_derived(id: str | None) -> bool:
    return (id or "").startswith(_DERIVED)
