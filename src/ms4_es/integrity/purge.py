"""Lawful erasure: destroys what an entry keeps beside the log. The entry, and so every hash and root, stays."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from ms4_es.access.proposals import Request, waiting_facts
from ms4_es.domain.answer import MayWait
from ms4_es.domain.entry import AnyEntry, Entry
from ms4_es.domain.events import ContentPurged, EvidenceAttached
from ms4_es.domain.wording import listed
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.privacy.proposed import proposed_names
from ms4_es.session import LedgerSession, reason_in
from ms4_es.store.lookups.own_entries import bank_files, digest_in, purges
from ms4_es.store.side_tables.controls import Enclosures
from ms4_es.store.side_tables.erasure import destroy

if TYPE_CHECKING:
    from ms4_es.access.commit import Transaction
    from ms4_es.law.statement.model import Statement

Kind = Literal["attachment", "confidential"]
OUT_OF_REACH = (
    "A purge replaces the server's own backups. It can't reach other backups, exports, packets or copies made before "
    "it, or a database server's logs. "
    "A file's name and caption stay in the stored entry, though no page, report or packet shows them."
)


@dataclass(frozen=True, slots=True)
class Purge(MayWait):
    entry: int  # the one that records the purge
    kind: Kind
    purged: tuple[int, ...]  # the entry named, and voided entries of its case that held the same
    still_held_by: tuple[int, ...]  # other entries that hold the same, and keep it until they are purged too
    duplicate: bool  # it had been purged before
    pending: int | None = None  # the proposal, if it awaits a second person. Nothing is purged yet


def purge(tx: "Transaction", reference: int | str, reason: str, approved_by: str | None = None) -> Purge:
    """The database's free space is cleared once the transaction is stored.

    Purging an entry again records nothing, and clears the free space again.
    """
    session, database, reason = tx.session, tx.session.database, reason_in(reason)
    tx.writer.require_types(["ContentPurged"])
    grounds = {"at": tx.now(), "reason": reason, "approved_by": tx.approver(approved_by)}
    target, before = purgeable(session, reference), purges(database)
    alike = [entry for entry in _holding_the_same(session, target) if entry.entry not in before]
    voided = session.case(target.case or "")[0].voids
    now = [target, *(entry for entry in alike if entry.entry in voided)] if target.entry not in before else []
    remaining = [entry for entry in alike if entry not in now]
    kind: Kind = "attachment" if type(target.fact) is EvidenceAttached else "confidential"
    if now:
        named_in = None
        if kind == "confidential":
            from ms4_es.privacy.redactor import before_purge

            named_in, grounds = before_purge(session, target, grounds, tx.writer.name)
            reason = grounds["reason"]
        facts = [
            ContentPurged(entry=entry.entry, digest=digest_in(entry) or "", named_in=named_in, **grounds)
            for entry in now
        ]
        summary = f"Purge what entry {target.entry}, in case {target.case}, keeps beside the log"
        request = Request("purge", f"{summary}; reason: {reason}", [{"entry": target.entry, "reason": reason}])
        if pending := tx.commit(tx.entries(facts), lambda: request):
            return Purge(pending, kind, (), (), duplicate=False, pending=pending)
    from ms4_es.integrity import submissions
    from ms4_es.integrity.rotation import after_purge
    from ms4_es.integrity.saved_work import SavedWork  # these load the write path, which a reader does not need

    saved_work = SavedWork(session)
    if kind == "attachment":
        saved_work.purge_file(digest_in(target) or "")
        submissions.purge_photo(session, digest_in(target) or "")
    elif name := session.blobs.reveal(digest_in(target) or ""):
        saved_work.purge_name(name, target.case or "")
        submissions.purge_name(session, name, target.case or "")
    for proposal in _proposals_holding(session, target):
        Enclosures(database).discard(proposal)
    needed = {*map(digest_in, remaining), *bank_files(database, session.log.head()).values()}
    for digest in {digest_in(entry) for entry in [target, *now]} - needed:
        destroy(database, digest or "")
    database.after_commit("backups", partial(after_purge, session))
    return Purge(
        entry=purges(database)[target.entry].entry,
        kind=kind,
        purged=tuple(entry.entry for entry in now or [target]),
        still_held_by=tuple(entry.entry for entry in remaining),
        duplicate=not now,
    )


def purgeable(session: LedgerSession, reference: int | str) -> AnyEntry:
    from ms4_es.recording.references import entry_named

    entry = entry_named(session.log, reference)
    if digest_in(entry) is None:
        cause = f"entry {entry.entry} holds no attachment or confidential value"
        raise Refused([Problem("", "entry", f"{cause}; name the entry that attached the file, or the complaint")])
    return entry


def _holding_the_same(session: LedgerSession, target: AnyEntry) -> list[AnyEntry]:
    """Other entries with the same file or confidential value. Equal values have different digests, so compare them."""
    digests = {digest_in(target)}
    if type(target.fact) is not EvidenceAttached:
        sealed = {secret.commitment: secret.value for secret in session.blobs.secrets()}
        digests |= {commitment for commitment, value in sealed.items() if value == sealed.get(digest_in(target) or "")}
    others = session.log.of_type(target.type, session.log.head())
    return [other for other in others if digest_in(other) in digests and other.entry != target.entry]


def _proposals_holding(session: LedgerSession, target: AnyEntry) -> set[int]:
    """The case's waiting proposals that keep the same file or name. Approving one would bring it back."""
    digest = digest_in(target) or ""
    if type(target.fact) is EvidenceAttached:
        facts = ((proposal.entry, fact) for proposal in waiting_facts(session) for fact in proposal.payload)
        return {number for number, fact in facts if (fact.get("case"), fact.get("sha256")) == (target.case, digest)}
    name = session.blobs.reveal(digest)
    return {found.proposal for found in proposed_names(session) if (found.case, found.name) == (target.case, name)}


def describe_still_held(done: Purge) -> str:
    others = listed(f"entry {number}" for number in done.still_held_by)
    return f"The ledger still holds the same for {others}. To be rid of it, purge that too."


def describe_purge(purge: Entry[ContentPurged]) -> str:
    return f"purged by entry {purge.entry}, on the approval of {purge.fact.approved_by}: {purge.fact.reason}"


def attached_file(session: LedgerSession, number: int) -> tuple[str, bytes]:
    """The name and content of an entry's file. A purged entry yields none, though another may hold the same."""
    with session.database.reading():
        entry = session.log.entry(number)
        if entry is None or type(entry.fact) is not EvidenceAttached:
            raise NotFound(f"entry {number} attached no file; check its number", code="unknown_entry")
        if found := purges(session.database).get(number):
            raise NotFound(f"the file of entry {number} was {describe_purge(found)}")
        return entry.fact.filename, file_with_hash(session, entry.fact.sha256)


def file_with_hash(session: LedgerSession, digest: str) -> bytes:
    if (content := session.blobs.file(digest)) is not None:
        return content
    if found := [purge for purge in purges(session.database).values() if purge.fact.digest == digest]:
        raise NotFound(f"that file was {describe_purge(found[-1])}")
    raise NotFound("no attachment has that hash; check it against the case's entries", code="unknown_entry")


def without_purged(session: LedgerSession, statement: "Statement") -> "Statement":
    """For showing to people: the timeline says what was purged, in place of a file's name and caption."""
    found, timeline = purges(session.database), []
    for line in statement.timeline:
        if (purge := found.get(line.entry)) and line.type == "EvidenceAttached":
            fields = {name: value for name, value in line.fields.items() if name != "description"}
            summary = f"Evidence attached. The file was {describe_purge(purge)}"
            timeline.append(replace(line, summary=summary, fields=fields | {"filename": "(purged)"}))
        elif purge:
            timeline.append(replace(line, summary=f"{line.summary} The complainant's name was {describe_purge(purge)}"))
        else:
            timeline.append(line)
    return replace(statement, timeline=tuple(timeline)) if found else statement
