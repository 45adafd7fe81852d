"""Everything that a packet is made from, read from the ledger up to one entry."""

from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from msgspec import structs

from ms4_es.access.register import with_reductions
from ms4_es.domain.case import Case
from ms4_es.domain.case.exhibits import exhibit_numbers
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.domain.entry import AnyEntry
from ms4_es.errors import Damaged, LedgerError
from ms4_es.integrity.checkpoints import Head, Signer
from ms4_es.integrity.signing import signer_for
from ms4_es.integrity.verify import checked_tree
from ms4_es.law.decisions import as_first_recorded
from ms4_es.law.ordinance.pack import Letterhead
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import explain, state
from ms4_es.law.statement.model import Explanation, Statement, TimelineEntry
from ms4_es.privacy.names import MARKER
from ms4_es.privacy.redactor import Audience, Redactor, Verdict, Withheld
from ms4_es.reports.office import letterhead
from ms4_es.session import AsOf, KnownAt, LedgerSession
from ms4_es.store.codec import NO_PREVIOUS, encode
from ms4_es.store.lookups.own_entries import purges
from ms4_es.store.merkle import leaf_hash
from ms4_es.store.side_tables.blobs import commitment_to

_WHOLE_EXHIBIT = ("the exhibit", "the exhibit, with its name and caption")


@dataclass(frozen=True, slots=True)
class Proven:
    """An entry's hash, and its path to the checkpoint's root."""

    entry: int
    type: str
    leaf: bytes
    path: list[bytes]
    line: bytes  # as stored, unless it is redacted
    redacted: bool


@dataclass(frozen=True, slots=True)
class Dossier:
    """All of it is redacted already."""

    explanation: Explanation
    case: Case
    town: Town
    known_time: datetime  # when the last entry known was recorded
    head: Head
    signer: Signer | None
    proven: list[Proven]
    exhibits: dict[int, bytes]  # by entry
    numbers: dict[int, int]  # each exhibit's, by entry
    complainants: dict[int, str] | None  # by entry; None where they are withheld
    purged: dict[int, int]  # each entry whose file or complainant was destroyed, with the entry that says so
    copied: frozenset[int]  # the exhibits that may go only as cleaned copies
    withheld: tuple[Withheld, ...]
    waiting: tuple[int, ...]  # the exhibits that a person has yet to release
    unread: bool  # whether some text waits for a person too
    public: bool
    letterheads: dict[int, Letterhead]  # by each decision's entry, as it stood when that was first stored

    def reasons_for(self, exhibit: int) -> list[str]:
        return [item.reason for item in self.withheld if item.entry == exhibit and item.what in _WHOLE_EXHIBIT]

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
    audience: Audience = "parties",
    key_file: Path | None = None,
) -> Dossier:
    public = audience == "public"
    with session.database.reading():
        stored, stored_town, position = session.case(case, known_at)
        asked = state(stored, stored_town, session.as_of(as_of, stored_town.zone), position)
        redactor, numbers = Redactor(session, case, audience), {entry.entry for entry in stored.entries}
        purged = {number: purge for number, purge in purges(session.database).items() if number in numbers}
        contents = {line.entry: _exhibit(session, line) for line in exhibits_in(asked) if line.entry not in purged}
        complainants = _complainants(session, asked) if audience == "revealed" else None
        others = [session.entry(1), *stored_town.entries, *(one for one in purged.values() if one.entry <= position)]
        entries = sorted([*others, *stored.entries], key=lambda entry: entry.entry)
        lines = {entry.entry: next(session.log.lines(entry.entry - 1, entry.entry)) for entry in entries}
        known_time = stored_town.zone.settle(datetime.fromisoformat(session.entry(position).recorded_at))
    if public and redactor.lacking:
        raise LedgerError(
            f"this copy of the ledger lacks the complainant of entry {redactor.lacking[0]}, so the name can't be "
            "looked for; make the public copy from the town's ledger, or put the export's other files beside it"
        )
    tree, origin = checked_tree(session, position, log_only=True), session.origin()  # too long for one transaction
    verdicts = {
        entry.entry: redactor.file(entry, contents[entry.entry]) for entry in entries if entry.entry in contents
    }
    redacted = {entry.entry: _redacted(redactor, entry, verdicts.get(entry.entry)) for entry in entries}
    found = Case([redacted[entry.entry] for entry in stored.entries])
    town = Town([redacted[entry.entry] for entry in stored_town.entries])
    statement = state(found, town, asked.as_of, position)
    if _figures(statement) != _figures(asked):
        raise LedgerError("the case's figures depend on words that are marked to be withheld; void the mark")
    proven = []
    for entry in [] if public else entries:  # a line's hash would let anyone confirm a guess at what is withheld
        line, changed = lines[entry.entry], redacted[entry.entry] != entry
        given = encode(redacted[entry.entry], NO_PREVIOUS) if changed else line
        proven.append(Proven(entry.entry, entry.type, leaf_hash(line), tree.inclusion(entry.entry - 1), given, changed))
    shown = {None, *(line.entry for line in statement.timeline), *(void.entry for void in found.voids.values())}
    withheld = (replace(item, reason=redactor.text(item.reason)) for item in redactor.withheld if item.entry in shown)
    decisions = [entry for entry in stored.entries if entry.type == "DecisionEntered"]
    return Dossier(
        explanation=explain(found, town, statement if public else with_reductions(statement, found, town)),
        case=found,
        town=town,
        known_time=known_time,
        head=Head(origin, tree.size, tree.root),
        signer=signer_for(session, key_file, tree) if key_file else None,
        proven=proven,
        exhibits={number: verdict.content for number, verdict in verdicts.items() if verdict.content is not None},
        numbers=exhibit_numbers(found),
        complainants=complainants,
        purged={number: purge.entry for number, purge in purged.items()},
        copied=frozenset(number for number, verdict in verdicts.items() if verdict.content and not verdict.original),
        withheld=(*dict.fromkeys(withheld),),
        waiting=tuple(number for number, verdict in verdicts.items() if verdict.state == "waiting"),
        unread=bool(redactor.unread_text()),
        public=public,
        letterheads={entry.entry: _letterhead_then(session, stored, stored_town, entry) for entry in decisions},
    )


def _letterhead_then(session: LedgerSession, case: Case, town: Town, decision: AnyEntry) -> Letterhead:
    first = as_first_recorded(case, decision.entry) or decision
    return letterhead(session, town.pack_at(town.zone.span(decision.fact.at)[0]), first.entry)


def _redacted(redactor: Redactor, entry: AnyEntry, verdict: Verdict | None) -> AnyEntry:
    """A file that loses any words loses its hash and size too, since they would confirm a guess at those words."""
    left, digest = redactor.entry(entry), getattr(entry.fact, "sha256", None)
    if verdict and verdict.reasons:
        what = "part of the exhibit" if verdict.content else _WHOLE_EXHIBIT[digest in redactor.marked_files]
        redactor.withheld += [Withheld(entry.entry, what, reason) for reason in verdict.reasons]
    elif not (digest and verdict is None and redactor.audience == "public"):
        return left
    size = len(verdict.content) if verdict and verdict.content else 1  # an entry's size can't be 0
    return structs.replace(left, id=MARKER, fact=structs.replace(left.fact, sha256=MARKER, size=size))


def _figures(statement: Statement) -> object:
    deadlines = sorted((one.entries[0], one.rule, str(one.due), one.status) for one in statement.deadlines)
    return statement.money, deadlines, sorted(violation.status for violation in statement.violations)


def _exhibit(session: LedgerSession, entry: TimelineEntry) -> bytes:
    content = session.blobs.file(entry.fields["sha256"])
    if not isinstance(content, bytes) or sha256(content).hexdigest() != entry.fields["sha256"]:
        raise Damaged(
            f"the attachment of entry {entry.entry} is missing or was changed; verify the ledger. "
            "An export needs its companion file beside it"
        )
    return content


def _complainants(session: LedgerSession, statement: Statement) -> dict[int, str]:
    """Only values that still match the hash in their entry."""
    values = {commitment_to(secret.salt, secret.value): secret.value for secret in session.blobs.secrets()}
    return {
        entry.entry: values[commitment]
        for entry in statement.timeline
        if (commitment := entry.fields.get(CONFIDENTIAL_FIELD)) in values
    }
