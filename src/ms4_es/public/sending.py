"""Takes in what a party or a resident sends. It goes into a side table, and never into the log."""

import hmac
import json
import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from ms4_es.domain.links import PRIVATE_LINK
from ms4_es.domain.values import read_text
from ms4_es.errors import LedgerError, NotFound, Problem, Refused
from ms4_es.media.images import Unshowable, pictures_in
from ms4_es.privacy.links import NO_PAGE, Holder, link_key
from ms4_es.public.party_page import party_page
from ms4_es.reports.submissions import PublicSubmission, described, open_submissions
from ms4_es.session import LedgerSession
from ms4_es.store.side_tables.public import Kind, SubmissionRow, SubmissionTable

MIB = 2**20
MOST_PHOTOS, PHOTO_BYTES, PHOTO_PIXELS = 5, 10 * MIB, 65_000_000
LONGEST = {"words": 4000, "place": 200, "name": 100, "contact": 100}  # characters
# Residents and parties have separate room, so no flood of reports can keep a party from stopping its fines.
RESIDENTS_WAITING, RESIDENTS_BYTES = 200, 200 * MIB
PARTY_WAITING, PARTY_BYTES, PARTIES_BYTES = 10, 50 * MIB, 1000 * MIB
_DECODING = {"resident": threading.Lock(), "party": threading.Lock()}  # a large photo takes much memory


class NoRoom(LedgerError):
    """Too much is waiting already. Nothing was stored."""

    code = "no_room"


@dataclass(frozen=True, slots=True)
class Filled:
    """A public form as it was filled in."""

    words: str = ""
    photos: Sequence[bytes] = ()
    violations: Sequence[str] = ()
    town: str = ""
    place: str = ""
    name: str = ""
    contact: str = ""
    form: str = ""  # made when the form was shown, so that sending it twice stores it once


def send_as_party(session: LedgerSession, holder: Holder, kind: Kind, filled: Filled) -> str:
    """Returns the secret by which its receipt is found."""
    sent, page, problems = _now(session), party_page(session, holder), list[Problem]()
    if kind not in page.may_send:
        raise Refused([Problem("", "", "This can't be sent online in your case now. Contact the town.")])
    words = _text(filled, "words", problems, None if kind == "hearing" else "Write a few words in the box.")
    known = [] if kind == "hearing" else [violation.id for violation in page.uncorrected]
    violations = [name for name in known if name in filled.violations or len(known) == 1]
    if known and not violations:
        problems.append(Problem("", "violations", "Choose at least one violation."))
    photos = _photos(filled, problems, "party")
    about = (page.statement.town, holder.case, holder.party, holder.person, json.dumps(violations))
    return _store(session, SubmissionRow("", "", kind, *about, sent, "", len(photos), 1, words, "", ""), photos, filled)


def report_discharge(session: LedgerSession, filled: Filled) -> str:
    """Returns the secret by which its receipt is found."""
    sent, problems = _now(session), list[Problem]()
    with session.database.reading():
        towns = [*session.towns(session.log.head())]
    if (town := towns[0] if len(towns) == 1 else filled.town) not in towns:
        problems.append(Problem("", "town", "Choose the town."))
    place = " ".join(_text(filled, "place", problems, "Say where it is.").split())
    words = _text(filled, "words", problems, "Say what you saw.")
    sender = ", ".join(filter(None, (" ".join(_text(filled, name, problems).split()) for name in ("name", "contact"))))
    photos = _photos(filled, problems, "resident")
    row = SubmissionRow("", "", "discharge", town, "", "", "", "[]", sent, "", len(photos), 1, words, place, sender)
    return _store(session, row, photos, filled)


def _now(session: LedgerSession) -> int:
    return int(session.clock().timestamp())


def _text(filled: Filled, field: str, problems: list[Problem], if_empty: str | None = None) -> str:
    typed, limit = PRIVATE_LINK.sub("/[private link]", getattr(filled, field)).replace("\r\n", "\n"), LONGEST[field]
    try:
        if not (text := read_text(typed, limit)) and if_empty:
            problems.append(Problem("", field, if_empty))
    except ValueError:
        problems.append(Problem("", field, f"Use plain text, with at most {limit:,} characters."))
        return ""
    return text


def _photos(filled: Filled, problems: list[Problem], sent_by: str) -> list[bytes]:
    """Raises Refused with all the form's problems. A resident's photos lose their metadata, which may name a person."""
    photos = [*dict.fromkeys(filled.photos)]
    if len(photos) > MOST_PHOTOS or any(len(photo) > PHOTO_BYTES for photo in photos):
        problems.append(Problem("", "photos", f"Send at most {MOST_PHOTOS} photos, of {PHOTO_BYTES // MIB} MB each."))
    if problems:
        raise Refused(problems)
    if not photos:
        return []
    try:
        with _DECODING[sent_by]:
            pictures = [pictures_in(photo, "photo.jpg", most_pixels=PHOTO_PIXELS)[0] for photo in photos]
    except Unshowable:
        fix = f"Send JPEG, PNG or HEIC photos of at most {PHOTO_PIXELS // 10**6} megapixels, or send none."
        raise Refused([Problem("", "photos", f"One of the files could not be read as a photo. {fix}")]) from None
    return photos if sent_by == "party" else [picture.content for picture in pictures]


def _store(session: LedgerSession, row: SubmissionRow, photos: Sequence[bytes], filled: Filled) -> str:
    table, hashes = SubmissionTable(session.database), [sha256(photo).hexdigest() for photo in photos]
    content = json.dumps([filled.form or secrets.token_hex(), row._replace(sent=0), hashes]).encode()
    secret = hmac.new(link_key(session), b"receipt" + content, "sha256").hexdigest()[:32]
    with session.database.writing():
        if table.rows(secret=secret):
            return secret
        check_room(session, row.case_id, row.party, sum(map(len, photos)))
        while table.rows(receipt=(receipt := "-".join(str(1000 + secrets.randbelow(9000)) for _ in range(3)))):
            pass
        # The words may hold a name, so the secret keeps the hash from confirming a guess at it.
        lines = [receipt, str(row.sent), *hashes, secret, *([] if row.party else [row.place]), row.words]
        digest = sha256("\n".join(lines).encode()).hexdigest()
        table.add(row._replace(receipt=receipt, secret=secret, digest=digest), photos)
    return secret


def check_room(session: LedgerSession, case: str = "", party: str = "", size: int = 0) -> None:
    """Raises NoRoom. With no case, it is about residents' reports. Words alone need none of the room for photos."""
    waiting = sum(other.party == (party or None) for other in open_submissions(session, case))
    if waiting >= (PARTY_WAITING if party else RESIDENTS_WAITING):
        raise NoRoom("Too much is waiting for the town to review. Please call or write to the town instead.")
    used = SubmissionTable(session.database).photo_bytes() if size else {}
    room = RESIDENTS_BYTES - used.pop(("", ""), 0)
    if party:
        room = min(PARTY_BYTES - used.get((case, party), 0), PARTIES_BYTES - sum(used.values()))
    if size > room:
        raise NoRoom("There is no room for more photos now. Send this without them.")


@dataclass(frozen=True, slots=True)
class SendersReceipt:
    submission: PublicSubmission
    words: str  # a party's own, until they are in the ledger


def receipt_for(session: LedgerSession, secret: str, holder: Holder | None = None) -> SendersReceipt:
    """A party's receipt opens only under that party's link."""
    owner = (holder.case, holder.party, holder.person) if holder else ("", "", "")
    rows = SubmissionTable(session.database).rows(secret=secret) if secret.isascii() and secret.isalnum() else []
    if not rows or (rows[0].case_id, rows[0].party, rows[0].person) != owner:
        raise NotFound(NO_PAGE)
    if holder:
        return SendersReceipt(party_page(session, holder).sent[secret], rows[0].words)
    return SendersReceipt(described(session, rows)[0], "")
