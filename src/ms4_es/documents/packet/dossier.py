"""Everything that a packet is made from, read from the ledger up to one entry."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from ms4_es.application.controls.statements import with_reductions
from ms4_es.application.custody.checkpoints import Head, Signer
from ms4_es.application.custody.proving import checked_tree
from ms4_es.application.custody.signing import signer_for
from ms4_es.application.session import AsOf, KnownAt, LedgerSession
from ms4_es.documents.purged import printable
from ms4_es.domain.case import Case
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.errors import Damaged
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import explain, state
from ms4_es.law.statement.model import Explanation, Statement, TimelineEntry
from ms4_es.store.beside.vault import commitment_to
from ms4_es.store.lookups.own_entries import purges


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
    return [each for each in statement.timeline if each.type == "EvidenceAttached" and not each.voided]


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
        found, numbers = printable(session, stored), {each.entry for each in stored.entries}
        purged = {number: each.entry for number, each in purges(session.database).items() if number in numbers}
        statement = with_reductions(state(found, town, session.as_of(as_of, town.zone), position), found, town)
    tree, origin = checked_tree(session, position, log_only=True), session.origin()  # long, so in no one transaction
    signer = signer_for(session, key_file, tree) if key_file else None
    with session.database.reading():
        known_purges = [session.entry(number) for number in purged.values() if number <= position]
        entries = sorted([session.entry(1), *town.entries, *found.entries, *known_purges], key=lambda each: each.entry)
        return Dossier(
            explanation=explain(found, town, statement),
            case=found,
            town=town,
            known_time=town.zone.settle(datetime.fromisoformat(session.entry(position).recorded_at)),
            head=Head(origin, tree.size, tree.root),
            proven=[
                Proven(number, each.type, next(session.log.lines(number - 1, number)), tree.inclusion(number - 1))
                for each in entries
                if (number := each.entry)
            ],
            exhibits={
                each.entry: _exhibit(session, each) for each in exhibits_in(statement) if each.entry not in purged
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
    content = session.vault.file(entry.fields["sha256"])
    if not isinstance(content, bytes) or sha256(content).hexdigest() != entry.fields["sha256"]:
        raise Damaged(
            f"the attachment of entry {entry.entry} is missing or was changed; run `ms4 verify`. "
            "An export needs its companion file beside it"
        )
    return content


def _complainants(session: LedgerSession, statement: Statement) -> dict[int, str]:
    """Only values that still match the hash in their entry."""
    kept = {commitment_to(each.salt, each.value): each.value for each in session.vault.secrets()}
    return {
        each.entry: kept[commitment]
        for each in statement.timeline
        if (commitment := each.fields.get(CONFIDENTIAL_FIELD)) in kept
    }
