"""Everything that a packet is made from, read from the ledger up to one entry."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from ms4_es.access.register import with_reductions
from ms4_es.documents.purged import printable
from ms4_es.domain.case import Case
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.errors import Damaged
from ms4_es.integrity.checkpoints import Head, Signer
from ms4_es.integrity.signing import signer_for
from ms4_es.integrity.verify import checked_tree
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import explain, state
from ms4_es.law.statement.model import Explanation, Statement, TimelineEntry
from ms4_es.session import AsOf, KnownAt, LedgerSession
from ms4_es.store.lookups.own_entries import purges
from ms4_es.store.side_tables.blobs import commitment_to


@dataclass(frozen=True, slots=True)
class Proven:
    """An entry's stored bytes, and its path to the checkpoint's root."""

    entry: int
    type: str
    line: bytes
    path: list[bytes]


@dataclass(frozen=True, slots=True)
class Withheld:
    """One thing that a public copy leaves out."""

    entry: int | None
    what: str
    reason: str


@dataclass(frozen=True, slots=True)
class Dossier:
    explanation: Explanation
    case: Case
    town: Town
    known_time: datetime  # when the last entry known was recorded
    head: Head
    signer: Signer | None
    proven: list[Proven]
    exhibits: dict[int, bytes]  # by entry
    complainants: dict[int, str] | None  # by entry; None where they are withheld
    purged: dict[int, int]  # each entry whose file or complainant was destroyed, with the entry that says so
    as_stored: Explanation | None  # with the names and captions of purged files, which a zip needs to be checked
    withheld: tuple[Withheld, ...] | None = None  # None unless it is a public copy

    @property
    def statement(self) -> Statement:
        return self.explanation.statement

    @property
    def checkpoint(self) -> str:
        return self.signer.sign(self.head) if self.signer else self.head.body


def exhibits_in(statement: Statement) -> list[TimelineEntry]:
    """A voided attachment is no exhibit: it may be another case's file."""
    return [entry for entry in statement.timeline if entry.type == "EvidenceAttached" and not entry.voided]


def gather(
    session: LedgerSession,
    case: str,
    as_of: AsOf,
    known_at: KnownAt,
    *,
    reveal_complainant: bool,
    key_file: Path | None,
) -> Dossier:
    with session.database.reading():
        stored, town, position = session.case(case, known_at)
        found, numbers = printable(session, stored), {entry.entry for entry in stored.entries}
        purged = {number: entry.entry for number, entry in purges(session.database).items() if number in numbers}
        statement = with_reductions(state(found, town, session.as_of(as_of, town.zone), position), found, town)
    tree, origin = checked_tree(session, position, log_only=True), session.origin()  # long, so in no one transaction
    signer = signer_for(session, key_file, tree) if key_file else None
    with session.database.reading():
        known_purges = [session.entry(number) for number in purged.values() if number <= position]
        entries = sorted(
            [session.entry(1), *town.entries, *found.entries, *known_purges], key=lambda entry: entry.entry
        )
        return Dossier(
            explanation=explain(found, town, statement),
            case=found,
            town=town,
            known_time=town.zone.settle(datetime.fromisoformat(session.entry(position).recorded_at)),
            head=Head(origin, tree.size, tree.root),
            proven=[
                Proven(number, entry.type, next(session.log.lines(number - 1, number)), tree.inclusion(number - 1))
                for entry in entries
                if (number := entry.entry)
            ],
            exhibits={
                entry.entry: _exhibit(session, entry) for entry in exhibits_in(statement) if entry.entry not in purged
            },
            complainants=_complainants(session, statement) if reveal_complainant else None,
            signer=signer,
            purged=purged,
            as_stored=explain(
                stored, town, with_reductions(state(stored, town, statement.as_of, position), stored, town)
            )
            if purged
            else None,
        )


def _exhibit(session: LedgerSession, entry: TimelineEntry) -> bytes:
    content = session.blobs.file(entry.fields["sha256"])
    if not isinstance(content, bytes) or sha256(content).hexdigest() != entry.fields["sha256"]:
        raise Damaged(
            f"the attachment of entry {entry.entry} is missing or was changed; run `ms4 verify`. "
            "An export needs its companion file beside it"
        )
    return content


def _complainants(session: LedgerSession, statement: Statement) -> dict[int, str]:
    """Only values that still match the hash in their entry."""
    kept = {commitment_to(secret.salt, secret.value): secret.value for secret in session.blobs.secrets()}
    return {
        entry.entry: kept[commitment]
        for entry in statement.timeline
        if (commitment := entry.fields.get(CONFIDENTIAL_FIELD)) in kept
    }
