"""Finds the entry that a void, a vacating or an attachment names."""

from collections.abc import Mapping

from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import (
    BankReconciled,
    BooksClosed,
    ClockCorrected,
    ContentPurged,
    EntryVoided,
    EvidenceAttached,
    LedgerCreated,
    RulesAdopted,
)
from ms4_es.domain.wording import listed, quoted
from ms4_es.errors import NotFound
from ms4_es.recording.parse import Filing, Problems
from ms4_es.store.log import Log

_MOST_NAMED = 5
_NEVER_VOIDED = {
    BankReconciled: "a signed reconciliation stays on record; reconcile that period again",
    BooksClosed: "a closed month stays closed; record the correction, and it is booked in the first open month",
    EntryVoided: "a void can't be voided; record the fact again",
    RulesAdopted: "adopted rules can't be voided; adopt the right rules with the same effective date",
    LedgerCreated: "the ledger's first entry can't be voided",
    ClockCorrected: "a correction of the clock can't be voided",
    ContentPurged: "a purge can't be undone; attach the file again if it is needed",
}


def find_entry(log: Log, reference: int | str, case: str | None = None) -> AnyEntry:
    """By id or by number. Where text could be either, `id:7` or `#7` says which. Raises ValueError."""
    if isinstance(reference, int):
        found = log.entry(reference)
    else:
        digits = reference.removeprefix("#")
        numbered = log.entry(int(digits)) if digits.isdecimal() and len(digits) < 19 else None
        by_id = log.with_ids([reference, reference.removeprefix("id:")])
        named = by_id.get(reference) or by_id.get(reference.removeprefix("id:"))
        choices = {entry.entry: entry for entry in (named, numbered) if entry}
        choices = (
            {number: entry for number, entry in choices.items() if entry.case == case}
            if case and len(choices) > 1
            else choices
        )
        if len(choices) > 1:
            raise ValueError(
                f"{reference} is one entry's id and another's number; write id:{reference} or #{reference}"
            )
        found = next(iter(choices.values()), named) or _attached_under(log, reference.removeprefix("id:"))
    if found is None:
        raise ValueError(f"no entry has the id or number {quoted(reference)}; check it against the case's entries")
    return found


def entry_named(log: Log, reference: int | str) -> AnyEntry:
    try:
        return find_entry(log, reference)
    except ValueError as error:
        raise NotFound(str(error), code="unknown_entry") from None


def link(filing: Filing, batch: Mapping[str, Filing], log: Log, problems: Problems) -> None:
    """Sets the filing's target. A void takes its case, or its town, from what it voids."""
    reference = filing.fields["entry"]
    sibling = batch.get(str(reference).removeprefix("id:")) if isinstance(reference, str) else None
    try:
        if sibling:
            filing.target, case, town, kind = sibling, sibling.case, sibling.fields.get("town"), sibling.kind
        else:
            found = find_entry(log, reference, filing.case)
            filing.target, case, town, kind = found.entry, found.case, found.town, type(found.fact)
        if filing.kind is EntryVoided and kind in _NEVER_VOIDED:
            raise ValueError(_NEVER_VOIDED[kind])
        if filing.kind is EntryVoided and not (sibling or town):
            raise ValueError("an entry about the ledger itself can't be voided; to end a proposal, reject it")
        if filing.kind is EvidenceAttached and not (case or (sibling and sibling.numbered == "case")):
            raise ValueError("a file is attached in a case, and that entry is in none; give the case")
        if filing.case not in (None, case):
            owner = f"case {case}" if case else "no case"
            raise ValueError(f"entry {reference} belongs to {owner}, not to {filing.case}; check both")
        filing.case, filing.town = case, town
    except ValueError as error:
        problems.add(filing, "entry", str(error))


def target_of(filing: Filing) -> int:
    """The target's entry number, which is 0 while it has none."""
    return filing.target.entry if isinstance(filing.target, Filing) else filing.target or 0


def _attached_under(log: Log, id: str) -> AnyEntry | None:
    """Files attached together are stored as ID/1, ID/2 and so on. Raises ValueError if the id has several."""
    names = [f"{id}/{index}" for index in range(1, _MOST_NAMED + 2)]
    stored = log.with_ids(names)
    found = [stored[name] for name in names if name in stored and type(stored[name].fact) is EvidenceAttached]
    if len(found) > 1:
        named = [f"{entry.id} (entry {entry.entry})" for entry in found[:_MOST_NAMED]] + (
            ["more"] if len(found) > _MOST_NAMED else []
        )
        raise ValueError(f"several files were attached as {quoted(id)}; name one of {listed(named)}")
    return found[0] if found else None
