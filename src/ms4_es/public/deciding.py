"""What staff do about the public pages: give out or revoke a link, and accept or refuse what was sent."""

import json
from contextlib import suppress
from typing import Any

from msgspec import structs

from ms4_es.access.commit import transaction
from ms4_es.domain.case.parties import RESPONDENT
from ms4_es.domain.events import LinkRevoked, SubmissionRefused
from ms4_es.domain.links import LINK_PATH
from ms4_es.domain.wording import quoted
from ms4_es.errors import Forbidden, NotFound, Problem, Refused
from ms4_es.integrity.submissions import clear_decided
from ms4_es.privacy.links import Holder, holders_of, may_have_links, token_for
from ms4_es.recording.corrections import Attachment, with_evidence
from ms4_es.recording.outcome import Recorded
from ms4_es.recording.parse import Submission
from ms4_es.recording.pipeline import RecordFacts, record
from ms4_es.reports import submissions
from ms4_es.reports.submissions import KINDS, PublicSubmission, accepted_id, refused_id, without_sender
from ms4_es.session import LedgerSession, named, reason_in
from ms4_es.store.side_tables.public import SubmissionRow, SubmissionTable, public_site, save_public_site


def link(session: LedgerSession, case: str, party: str | None) -> str:
    with session.database.reading():
        if not may_have_links(session):
            raise Forbidden("a link is only for staff who may serve a notice; ask a clerk or an inspector", code="role")
        stored, holder = session.case(case)[0], _holder(session, case, party)
    site = public_site(session.database) or save_public_site(session.database, None)
    return site.url + LINK_PATH + token_for(site.key, stored, holder)


def revoke_link(session: LedgerSession, case: str, party: str | None) -> Recorded:
    holder = _holder(session, case, party)
    fact = {"case": holder.case, "at": "now", "party": holder.party}
    return record(session, RecordFacts([Submission(fact, kind=LinkRevoked)]))


def _holder(session: LedgerSession, case: str, party: str | None) -> Holder:
    with session.database.reading():
        stored, town, _ = session.case(case)
    party = RESPONDENT if party is None else named("party", party)
    if holder := holders_of(stored, town.zone).get(party):
        return holder
    raise NotFound(f"case {stored.id} names nobody as party {quoted(party)}; check the party, or identify it first")


def accept(
    session: LedgerSession, receipt: str, *, case: str | None, place: str | None, words: str | None, anyway: str | None
) -> Recorded:
    """Records the fact at the time that it was sent. Accepting it again adds nothing."""
    table = SubmissionTable(session.database)
    with transaction(session, clock_confirmed=bool(anyway)) as tx:
        row = submissions.row_of(session, receipt)
        tx.writer.require_types([KINDS[row.kind][1]])
        (found,) = submissions.described(session, [row])
        if found.entry and found.status != "refused":
            return _already(session, found)
        if found.status == "refused" and not row.party:
            raise Refused([Problem("", "", "it was refused and erased; record the complaint yourself")])
        if row.party and (case or place or words):
            raise Refused([Problem("", "", "a party's own words are recorded as they were sent; accept it as it is")])
        fact = _fact_of_party(row) if row.party else _complaint(session, row, case, place, words)
        note = f"Sent online{f' by party {row.party}' if row.party else ''}. Receipt {row.receipt}, hash {row.digest}"
        note += f". It says: {row.words}" if row.kind == "hearing" and row.words else ""
        fact |= {"type": KINDS[row.kind][1], "id": accepted_id(row.receipt), "at": found.sent, "note": note}
        files = [_attachment(table, row, number) for number in table.photo_hashes(row.receipt)]
        recorded = record(session, RecordFacts(with_evidence(fact, files), anyway, [file.content for file in files]))
        table.update(row.receipt, is_open=1)  # it may have been refused before
        clear_decided(session)
    return recorded


def _already(session: LedgerSession, found: PublicSubmission) -> Recorded:
    pending = found.entry if found.status == "proposed" else None
    return Recorded(
        0, 1, session.log.head(), (found.entry or 0,), (), (), needs_approval=bool(pending), pending=pending
    )


def _fact_of_party(row: SubmissionRow) -> dict[str, Any]:
    violations = json.loads(row.violations)
    fields: dict[str, dict[str, Any]] = {
        "compliance": {"action": row.words, "violations": violations},
        "plan": {"description": row.words, "violations": violations, "party": row.party},
        "hearing": {"kind": "hearing", "party": row.party},
    }
    return {"case": row.case_id, **fields[row.kind]}


def _complaint(
    session: LedgerSession, row: SubmissionRow, case: str | None, place: str | None, words: str | None
) -> dict[str, Any]:
    """It joins a case that exists, whose premises stay as they are. Otherwise it opens one."""
    words, place = without_sender(session, row, words or row.words, place or row.place)
    fact = {"case": case, "complainant": row.sender}
    with suppress(NotFound):
        if case and session.case(case):
            return fact | {"description": f"{words}\nPlace: {place}"}
    return fact | {"description": words, "town": row.town, "premises": place}


def _attachment(table: SubmissionTable, row: SubmissionRow, number: int) -> Attachment:
    from ms4_es.media.images import suffix_of

    content = table.photo(row.receipt, number) or b""
    return Attachment(f"photo-{number}{suffix_of(content)}", content, f"Sent online, with receipt {row.receipt}")


def refuse(session: LedgerSession, receipt: str, reason: str) -> Recorded:
    """The log gets the receipt, the time and the reason, and nothing that was sent. Refusing it again adds nothing."""
    with transaction(session) as tx:
        row = submissions.row_of(session, receipt)
        tx.writer.require_types([KINDS[row.kind][1], "SubmissionRefused"])
        (found,), (reason,) = submissions.described(session, [row]), without_sender(session, row, reason_in(reason))
        if found.status == "refused":
            return _already(session, found)
        if found.entry:
            fix = f"void entry {found.entry}" if found.status == "accepted" else f"reject proposal {found.entry} first"
            raise Refused([Problem("", "", f"it was accepted already; to undo that, {fix}")])
        said = {"submission": row.receipt, "subject": found.title.lower(), "digest": row.digest, "reason": reason}
        if row.party:
            fact = said | {"case": row.case_id, "party": row.party, "id": refused_id(row.receipt), "at": "now"}
            recorded = record(session, RecordFacts([Submission({**fact, "sent": found.sent}, kind=SubmissionRefused)]))
        else:
            refusal = SubmissionRefused(at=tx.now(), sent=session.home_zone().store(found.sent), **said)
            entry = structs.replace(tx.entries([refusal])[0], id=refused_id(row.receipt))
            tx.commit([entry])
            recorded = Recorded(1, 0, entry.entry, (entry.entry,), (), ())
        clear_decided(session)
    return recorded


def photo(session: LedgerSession, receipt: str, number: int) -> tuple[bytes, str]:
    """A copy for staff to look at, and its media type. It is drawn again, so no stranger's file reaches a browser."""
    from ms4_es.media.images import pictures_in

    table, row = SubmissionTable(session.database), submissions.row_of(session, receipt)
    if number not in table.photo_hashes(row.receipt):
        raise NotFound(f"submission {row.receipt} has no photo {number} now; an accepted one's are in its case")
    picture = pictures_in(table.photo(row.receipt, number) or b"")[0]
    return picture.content, f"image/{picture.format}"
