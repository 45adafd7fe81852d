"""What a form asks about before it records: whatever looks like a repeat, or like a slip."""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256

from ms4_es.domain.catalog import title_of
from ms4_es.domain.dates import read_when
from ms4_es.domain.wording import brief, normalized
from ms4_es.errors import Problem
from ms4_es.law.statement.model import Statement, TimelineEntry
from ms4_es.recording.corrections import Attachment, Preview
from ms4_es.session import LedgerSession
from ms4_es.web.forms.fields import Control, Values

_NUMBERED = {"number": ("CitationIssued", "CostsBilled"), "receipt": ("FinePaid",)}
_TELL_APART = ("amount", "receipt", "number", "party", "violations", "parameter", "outcome", "kind", "method", "step")
_WORDS = ("note", "description", "reason", "name", "location", "value")
_SLIPS = ("category_near_miss", "unknown_provision")


def unclear_times(controls: Sequence[Control], values: Values) -> Iterator[Problem]:
    """Nobody who types 2:00 means the night, but the ledger would read it so."""
    for control in controls:
        typed = "".join(values.get(f"{control.name}_time", [])[-1:]).strip() if control.widget == "when" else ""
        if re.fullmatch(r"[1-6]:[0-5]\d", typed):
            yield Problem("", control.name, f"is {typed} AM or PM? Write {typed} PM, or {typed} AM")
        elif typed and not _is_time(typed):
            yield Problem("", control.name, f"{typed[:40]!r} is no time; write it as 2:00 PM, 14:00, 1400 or noon")
        elif typed and not "".join(values.get(control.name, [])).strip():
            yield Problem("", control.name, "it has a time and no day; give the day too")


def _is_time(typed: str) -> bool:
    try:
        return bool(read_when(f"2000-01-01 {typed}"))
    except ValueError:
        return False


def queries_about(
    session: LedgerSession,
    fields: Mapping[str, object],
    files: Sequence[Attachment],
    statement: Statement | None,
    preview: Preview | None,
) -> list[str]:
    """Inside the caller's transaction, so that a colleague's entry of the same moment is seen."""
    found = [*_like_another_case(session, str(fields["case"]))] if fields.get("case") and not statement else []
    if statement:
        found += _used_elsewhere(session, fields, statement)
    if statement := (preview.before if preview else None) or statement:
        found += _attached_before(files, statement)
    if preview and preview.before and preview.after:
        found += _recorded_before(preview.before, preview.after)
    return found + [finding.message for finding in (preview.findings if preview else ()) if finding.code in _SLIPS]


def _like_another_case(session: LedgerSession, case: str) -> Iterator[str]:
    known = session.log.case_ids(session.log.head())
    if case not in known and (bare := normalized(case)):
        yield from (
            f"There is a case {each} already, and {case} would be another."
            for each in known
            if normalized(each) == bare
        )


def _used_elsewhere(session: LedgerSession, fields: Mapping[str, object], statement: Statement) -> Iterator[str]:
    for name, types in _NUMBERED.items():
        typed = str(fields.get(name) or "")
        own = [entry.fields.get(name) for entry in statement.timeline if entry.type in types and not entry.voided]
        if (bare := normalized(typed)) and typed not in own:
            for entry in (entry for kind in types for entry in session.log.of_type(kind, session.log.head())):
                used = getattr(entry.fact, name) or ""
                alike = entry.town == statement.town and normalized(used) == bare
                if alike and entry.entry not in session.case(entry.case or "")[0].voids:
                    yield f"The {name} {used} is used already, in case {entry.case} (entry {entry.entry})."
                    break


def _attached_before(files: Sequence[Attachment], statement: Statement) -> Iterator[str]:
    attached = {line.fields.get("sha256"): line.entry for line in statement.timeline if not line.voided}
    for file in files:
        if entry := attached.get(sha256(file.content).hexdigest()):
            yield f"The file {file.filename} is in this case already, as entry {entry}."


def _recorded_before(before: Statement, after: Statement) -> Iterator[str]:
    new = [entry for entry in after.timeline if entry.entry > before.known_at and not entry.replaces]
    old = [entry for entry in after.timeline if entry.entry <= before.known_at and not entry.voided]
    for entry in new:
        if entry.type != "EntryVoided" and (same := next((other for other in old if _is_like(entry, other)), None)):
            yield (
                f"{title_of(same.type)} is recorded for that day already, as entry {same.entry}, entered by "
                f"{same.operator} on {brief(same.recorded_at.replace(second=0))}."
            )


def _is_like(one: TimelineEntry, other: TimelineEntry) -> bool:
    """Of one type and day, with nothing that both state to tell them apart. A remark on a payment tells nothing."""
    if one.type != other.type or one.at.toordinal() != other.at.toordinal():
        return False
    names = _TELL_APART if "amount" in one.fields else (*_TELL_APART, *_WORDS, "violation")
    stated = [name for name in names if name in one.fields and name in other.fields]
    return all(normalized(str(one.fields[name])) == normalized(str(other.fields[name])) for name in stated)
