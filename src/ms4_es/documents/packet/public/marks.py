"""What is to be withheld from one case. It goes by all that the ledger knows now, whatever time is asked about."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ms4_es.documents.packet.public.phrases import Phrase, folded, phrases_for, phrases_for_name
from ms4_es.domain.case import Case
from ms4_es.domain.case.corrections import first_entries
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import EvidenceAttached, WithholdingMarked
from ms4_es.errors import LedgerError
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import purges

IN_CONFIDENCE = "It names the complainant, whom the town's ledger keeps in confidence."
_PURGED = (
    "The name of the complainant in entry {} was purged, so it could not be looked for. This is withheld until staff "
    "have read it."
)
_DISTINCT = 4  # a field's value with fewer letters, such as "A1", is not looked for in other fields


@dataclass(slots=True)
class Marks:
    complainant: str = IN_CONFIDENCE  # the reason, unless staff gave their own
    phrases: list[Phrase] = field(default_factory=list)
    values: dict[tuple[str, str], str] = field(default_factory=dict)  # a field and its value, with the reason
    files: dict[str, str] = field(default_factory=dict)  # a file's hash, with the reason
    unsearchable: str | None = None  # why all free text and every exhibit is withheld, if they are


def marks_in(session: LedgerSession, case: Case) -> Marks:
    """A voided complaint still names someone. A voided mark is lifted.

    A purged name can't be looked for. Staff say that they have read the case for it by marking that field afterwards.
    """
    marks, purged = Marks(), purges(session.database)
    unread = {
        entry.entry for entry in case.entries if entry.entry in purged and getattr(entry.fact, CONFIDENTIAL_FIELD, None)
    }
    for entry in case.entries:
        if isinstance(mark := entry.fact, WithholdingMarked) and entry.entry not in case.voids:
            if mark.phrase:
                marks.phrases += phrases_for(mark.phrase, mark.reason)
            for version in _versions(case, mark.entry):
                _add(marks, version, mark)
                if (
                    version.entry in unread
                    and mark.field == CONFIDENTIAL_FIELD
                    and entry.entry > purged[version.entry].entry
                ):
                    unread.remove(version.entry)
    if unread:
        marks.unsearchable = _PURGED.format(min(unread))
    for name in _complainants(session, [entry for entry in case.entries if entry.entry not in purged]):
        marks.phrases += phrases_for_name(name, marks.complainant)
    return marks


def _add(marks: Marks, entry: AnyEntry, mark: WithholdingMarked) -> None:
    if mark.field == CONFIDENTIAL_FIELD:
        marks.complainant = mark.reason
    elif mark.field and (value := getattr(entry.fact, mark.field, None)):
        marks.values[mark.field, value] = mark.reason
        marks.phrases += phrases_for(value, mark.reason) if len(folded(value)) >= _DISTINCT else []
    elif not mark.field and isinstance(entry.fact, EvidenceAttached):
        marks.files[entry.fact.sha256] = mark.reason


def _versions(case: Case, number: int | None) -> list[AnyEntry]:
    """An entry, with those that it corrected and those that correct it."""
    firsts = first_entries(case.entries)
    return [entry for entry in case.entries if firsts[entry.entry] == firsts.get(number or 0)]


def _complainants(session: LedgerSession, entries: list[AnyEntry]) -> Iterator[str]:
    for entry in entries:
        if commitment := getattr(entry.fact, CONFIDENTIAL_FIELD, None):
            if (name := session.blobs.reveal(commitment)) is None:
                raise LedgerError(
                    f"this copy of the ledger lacks the complainant of entry {entry.entry}, so the name can't be "
                    "looked for; make the public copy from the town's ledger, or put the export's companion beside it"
                )
            yield name
