"""Unfinished work of the web application, which is stored beside the log so that backups and purges reach it."""

import json
import re
import shutil
from base64 import b64decode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from datetime import datetime, timedelta
from hashlib import sha256
from itertools import chain, product
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from ms4_es.access.commit import transaction
from ms4_es.access.roles import login_of
from ms4_es.advisories import advise
from ms4_es.domain.wording import quoted
from ms4_es.domain.zone import instant_of
from ms4_es.errors import NotFound, Unavailable
from ms4_es.integrity.settings_folder import file_name_for, in_settings
from ms4_es.recording import numbering
from ms4_es.recording.corrections import Attachment
from ms4_es.reports.drafts import DRAFT_LIFETIME, waiting_drafts
from ms4_es.session import LedgerSession, named
from ms4_es.store.database import LOCK_WAIT, is_url
from ms4_es.store.lookups.own_entries import purges
from ms4_es.store.side_tables.accounts import AccountTables, digest_of
from ms4_es.store.side_tables.saved_work import Draft, DraftTable, ItemId, ItemTable, Kind

BRIEF_WAIT = 0.25  # seconds, for a write that a page can do without
_LIFETIMES: dict[Kind, timedelta] = {
    "file": timedelta(days=4),  # over a long weekend
    "form": timedelta(days=4),
    "answer": timedelta(minutes=15),
    "contentions": timedelta(days=180),  # a hearing may be continued, and decided weeks after that
}
_LARGEST_SEARCHED = 8 * 2**20  # a purge deletes a larger upload instead of holding the write lock to search it
_KEY = re.compile(r"[0-9a-f]{32}")


class SavedWork:
    """Drafts belong to the whole office. A file, a form or an answer can be read only by its owner."""

    def __init__(self, session: LedgerSession) -> None:
        self._session, self._database = session, session.database
        self._drafts, self._items = DraftTable(session.database), ItemTable(session.database)

    def locked(self) -> AbstractContextManager[None]:
        """Holds the ledger's write lock, so that a draft can be checked and recorded in one step."""
        return self._database.writing()

    def save_draft(self, draft: Draft, pdf: bytes) -> None:
        with self._database.writing():
            self._drafts.delete_before(self._now() - int(DRAFT_LIFETIME.total_seconds()))
            self._drafts.put(draft, pdf)

    def discard_draft(self, draft: Draft) -> None:
        with self._database.writing():
            self._drafts.delete(draft.key)
            holder = _holder_of(draft)
            if holder and holder not in map(_holder_of, waiting_drafts(self._session, draft.case)):
                numbering.release(self._session, holder)

    def free_number(self, number: str) -> None:
        """Discards the drafts that hold a citation's or a bill's number, wherever they were made."""
        session, number = self._session, named("number", number)
        with transaction(session, start_controls=False) as tx:
            numbers = numbering.Numbering(session)
            for town, (kind, series) in product(session.towns(session.log.head()), numbering.DRAFTED.items()):
                if (holder := numbers.holder_of(town, series, number)) and not numbers.is_used(town, series, number):
                    tx.writer.require_types([kind.__name__])
                    for draft in waiting_drafts(session):
                        if _holder_of(draft) == holder:
                            self._drafts.delete(draft.key)
                    numbering.release(session, holder)
                    return
        raise NotFound(f"no draft holds the number {quoted(number)}; if it was served by mistake, void its entry")

    def save(self, owner: str, kind: Kind, items: Mapping[str, Attachment], wait: float = LOCK_WAIT) -> None:
        """`items` are by key, as `key_for` gives one."""
        if not items:
            return
        with self._database.writing(wait):
            for key, item in items.items():
                self._items.put(_id(owner, kind, key), item.filename, item.content, _expiry(kind, self._now()))
            self._items.trim(kind, self._now())

    def fetch(self, owner: str, kind: Kind, key: str) -> Attachment | None:
        with self._database.reading():
            found = self._items.get(_id(owner, kind, key), self._now()) if _KEY.fullmatch(key) else None
        return Attachment(*found) if found else None

    def newest(self, owner: str, kind: Kind) -> str | None:
        with self._database.reading():
            return self._items.newest(_hashed(owner), kind, self._now())

    def discard(self, owner: str, kind: Kind, keys: Iterable[str], wait: float = LOCK_WAIT) -> None:
        """If the ledger can't be written to, they are left to expire."""
        if valid := [key for key in keys if _KEY.fullmatch(key)]:
            with suppress(Unavailable), self._database.writing(wait):
                for key in valid:
                    self._items.delete(_id(owner, kind, key))

    # Whose browser sent a form, when nobody is signed in

    def note_visitor(self, secret: str, name: str, lasting: timedelta = timedelta()) -> None:
        """Remember who used a browser, unless the ledger is busy, read-only or in an older format."""
        with suppress(Unavailable), self._database.writing(BRIEF_WAIT):
            expires = instant_of(self._session.clock() + lasting)
            AccountTables(self._database).add_pass(digest_of(secret), login_of(name), "visitor", expires)

    def last_visitor(self, secret: str) -> str | None:
        """The login of whoever used that browser in the last few days."""
        with self._database.reading():
            return AccountTables(self._database).last_holder(digest_of(secret), instant_of(self._session.clock()))

    # Purges. These run inside the purge's transaction.

    def purge_file(self, digest: str) -> None:
        self._drafts.delete(digest)
        for item, file in self._stored("file"):
            if sha256(file.stored).hexdigest() == digest:
                self._items.delete(item)

    def purge_name(self, name: str, case: str) -> None:
        for draft in self._drafts.since(0):
            typed = [text for texts in draft.values.values() for text in texts]
            printed = _words_in(Attachment("draft.pdf", self._drafts.pdf(draft.key) or b""))
            if _names(name, typed, in_its_case=draft.case == case) or _names(name, printed, in_its_case=False):
                self._drafts.delete(draft.key)
        for item, saved in self._stored("form"):
            form = json.loads(saved.content)
            typed = [form["why"], *(text for texts in form["values"].values() for text in texts)]
            about = parse_qs(urlsplit(form["address"]).query).get("case", [case])
            if _names(name, [*typed, *about], in_its_case=case in about):
                self._items.delete(item)
        for item, file in chain(self._stored("file"), self._stored("contentions")):
            too_large = len(file.content) > _LARGEST_SEARCHED
            if too_large or _names(name, [file.filename, *_words_in(file)], in_its_case=True):
                self._items.delete(item)

    def _stored(self, kind: Kind) -> Iterator[tuple[ItemId, Attachment]]:
        """Yield the saved items of one kind, including expired ones."""
        for item in self._items.sizes(kind):
            if found := self._items.get(item, 0):
                yield item, Attachment(*found)

    # Work that is stored as files

    def move_in(self, location: str) -> None:
        """Moves this ledger's drafts, forms and uploads out of the settings folder, where format 2 has them."""
        place = location.rpartition("@")[2] if is_url(location) else str(Path(location).resolve())
        for folder in in_settings(f"drafts-{file_name_for(self._session.origin() + place)}"):
            try:
                if not folder.is_dir():
                    return
                drafts, items = sorted(folder.glob("*.json"), key=_age), sorted(folder.glob("held/f*-*-*"), key=_age)
                if drafts or items:
                    with self._database.writing():
                        self._read_files(drafts, items)
                shutil.rmtree(folder)
            except (OSError, Unavailable) as error:
                advise("storage", f"The drafts and saved forms in {folder} are not yet moved into the ledger: {error}")

    def _read_files(self, drafts: list[Path], items: list[Path]) -> None:
        """A damaged file is left out, and so is a copy of a purged one."""
        purged = {purge.fact.digest for purge in purges(self._database).values()}
        for path in drafts:
            with suppress(ValueError, LookupError, TypeError):
                saved = json.loads(path.read_bytes())  # never a ledger
                pdf, downloaded = b64decode(saved.pop("pdf")), datetime.fromisoformat(saved.pop("downloaded"))
                if (key := sha256(pdf).hexdigest()) not in purged:
                    self._drafts.put(Draft(key=key, downloaded=downloaded, **saved), pdf)
        for path in items:
            with suppress(ValueError):
                prefix, owner, key = path.name.split("-")
                kind: Kind = "form" if prefix == "form" else "file"
                name, _, content = path.read_bytes().partition(b"\n")  # never a ledger
                content = content.replace(b'_held": [', b'_kept": [') if kind == "form" else content  # its files' field
                expires = _expiry(kind, int(path.stat().st_mtime))
                if expires > self._now() and sha256(content).hexdigest() not in purged:
                    self._items.put(ItemId(owner, kind, key), json.loads(name), content, expires)

    def _now(self) -> int:
        return int(self._session.clock().timestamp())


def key_for(item: Attachment) -> str:
    """The same name and content always have the same key."""
    return sha256(json.dumps(item.filename).encode() + b"\n" + item.content).hexdigest()[:32]


def _id(owner: str, kind: Kind, key: str) -> ItemId:
    return ItemId(_hashed(owner), kind, key)


def _hashed(owner: str) -> str:
    return sha256(owner.encode(errors="replace")).hexdigest()[:32]


def _expiry(kind: Kind, saved: int) -> int:
    return saved + int(_LIFETIMES[kind].total_seconds())


def _age(path: Path) -> int:
    return path.stat().st_mtime_ns


def _names(name: str, texts: Iterable[str], *, in_its_case: bool) -> bool:
    """Outside the complainant's case only the whole name counts, since one part of it may be someone else's."""
    from ms4_es.privacy.names import holds_name, holds_whole_name

    return any((holds_name if in_its_case else holds_whole_name)(text, name) for text in texts)


def _words_in(file: Attachment) -> list[str]:
    from ms4_es.privacy.files import contents_of  # its libraries are slow to load

    found = contents_of(file.content, file.filename)
    return [*found.shown, *(found.hidden or ())]


def _holder_of(draft: Draft) -> str | None:
    """The key under which a draft has reserved its number, if the ledger gave it one."""
    series = {"citation": "citation", "costs": "bill"}.get(draft.kind)
    fields = {name: ",".join(values) for name, values in draft.values.items()}
    return numbering.holder_for(series, draft.case, fields) if series and not fields.get("number") else None
