"""Corrections and attachments, as the facts that record them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from ms4_es.access.commit import new_id
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, FACT_TYPES, fields_of, given_fields
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import EvidenceAttached
from ms4_es.domain.links import without_link
from ms4_es.domain.values import is_blank
from ms4_es.domain.wording import suggestion
from ms4_es.errors import Problem, Refused
from ms4_es.recording.parse import Submission
from ms4_es.recording.references import entry_named
from ms4_es.session import LedgerSession
from ms4_es.store.transfer import ATTACHMENT_LIMIT as ATTACHMENT_LIMIT


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file to keep as evidence."""

    filename: str
    content: bytes
    description: str | None = None

    @property
    def stored(self) -> bytes:
        """The bytes that the ledger keeps: all of them, but for a notice's private link."""
        return without_link(self.content)


def as_submitted(session: LedgerSession, entry: AnyEntry) -> dict[str, Any]:
    """An entry as a flat fact that could be recorded again, its confidential value included."""
    fields = {"type": entry.type, "case": entry.case, "at": entry.fact.at, **given_fields(entry.fact)}
    if CONFIDENTIAL_FIELD in fields:
        fields[CONFIDENTIAL_FIELD] = session.blobs.reveal(fields[CONFIDENTIAL_FIELD])
    return fields


def is_correctable(entry: AnyEntry) -> bool:
    return entry.type in FACT_TYPES and entry.type != "EntryVoided"


def _changed(session: LedgerSession, entry: AnyEntry, changes: Mapping[str, object]) -> dict[str, Any]:
    fields = as_submitted(session, entry)
    known = {"type", "case", "id", *fields_of(type(entry.fact))}
    if unknown := [name for name, value in changes.items() if is_blank(value) and name not in known]:
        raise Refused(
            [Problem("", unknown[0], f"this entry has no such field; {suggestion(unknown[0], sorted(known))}")]
        )
    if not changes.keys() - {"id"}:
        raise Refused([Problem("", "", "nothing is changed; name a field and its new value")])
    if fields.get(CONFIDENTIAL_FIELD, "") is None and CONFIDENTIAL_FIELD not in changes:
        raise Refused(
            [Problem("", CONFIDENTIAL_FIELD, "this copy of the ledger lacks it; give it again, or give it blank")]
        )
    # A list that the ledger filled in follows the new time. What a served document covered stays as it was served.
    if "at" in changes and "violations" in entry.resolved and entry.type not in ("NoticeServed", "CitationIssued"):
        fields.pop("violations", None)
    return fields | dict(changes)


def correction(
    session: LedgerSession, reference: int | str, changes: Mapping[str, object], reason: str, approved_by: str | None
) -> list[Submission]:
    """A void and its replacement, for one transaction. A blank value removes a field. An `id` makes a retry safe."""
    entry = entry_named(session.log, reference)
    if not is_correctable(entry):
        raise Refused([Problem("", "entry", f"entry {entry.entry} is of a kind that can't be corrected")])
    if changes.get("case", entry.case) != entry.case:
        raise Refused([Problem("", "case", "it is fixed; void the entry, and record it in the other case")])
    fields = _changed(session, entry, changes)
    void_id = None if is_blank(fields.get("id")) else f"{fields['id']}/void"
    void = {"type": "EntryVoided", "id": void_id, "entry": entry.entry, "reason": reason, "approved_by": approved_by}
    estimated = tuple(name for name in entry.estimated if name not in changes)
    return [
        Submission(fields, estimated=estimated, replaces=entry.entry),
        Submission(void),
    ]


def evidence(
    case: object, at: object, files: Sequence[Attachment], *, entry: int | str | None, id: str | None
) -> list[Submission]:
    submissions = []
    for index, file in enumerate(files, 1):
        name = re.split(r"[/\\]", file.filename)[-1]
        if not 0 < len(file.content) <= ATTACHMENT_LIMIT:
            fault = (
                f"is over the limit of {ATTACHMENT_LIMIT // 2**20} MiB; split or shrink it"
                if file.content
                else "is empty"
            )
            raise Refused([Problem("", "attachment", f"{name} {fault}")])
        fields = {"case": case, "at": at, "id": id and f"{id}/{index}", "entry": entry, "description": file.description}
        content = {"sha256": sha256(file.stored).hexdigest(), "filename": name, "size": len(file.stored)}
        submissions.append(Submission(fields | content, kind=EvidenceAttached))
    return submissions


def with_evidence(fact: Mapping[str, object], files: Sequence[Attachment]) -> list[Submission]:
    """A fact and the files that support it, dated as it is."""
    if not files:
        return [Submission(fact)]
    name = new_id() if is_blank(fact.get("id")) else str(fact["id"]).strip()
    attached = evidence(fact.get("case"), fact.get("at"), files, entry=f"id:{name}", id=name)
    return [Submission({**fact, "id": name}), *attached]
