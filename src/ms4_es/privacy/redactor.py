"""The one rule for all that leaves the office: a case's complainants are named nowhere.

A document is made from redacted entries, so no later step can print, clip or draw the name. The ledger's own words are
left alone: a marker in "May 5" would tell everyone that the complainant is called May.

A purged name can't be looked for. So the purge records where it was typed, and those values are withheld whole. Text
that came later, or that no purge searched, is unread: it is withheld until a person has read it and released it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

from msgspec import structs

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.corrections import first_entries
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.domain.entry import AnyEntry, Entry
from ms4_es.domain.events.books import receipt_stream
from ms4_es.domain.links import PRIVATE_LINK
from ms4_es.domain.wording import plain
from ms4_es.law.ordinance.town import Town
from ms4_es.privacy import names
from ms4_es.privacy.links import tokens_in
from ms4_es.privacy.names import MARKER, Phrase, folded, phrases_for, phrases_for_name, withhold
from ms4_es.privacy.proposed import proposed_names
from ms4_es.privacy.typed import Typed, retyped, typed_in
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.own_entries import purges
from ms4_es.store.lookups.streams import stream_entries
from ms4_es.store.side_tables.public import public_site

T = TypeVar("T")
Audience = Literal["parties", "public", "revealed"]
State = Literal["searched", "released", "waiting", "withheld", "purged"]

IN_CONFIDENCE = "It names the complainant, whom the town's ledger keeps in confidence."
UNREAD = (
    "It could not be searched for the complainant's name, which this ledger no longer holds. Staff have yet to read it."
)
UNREAD_CAUTION = (
    "This ledger no longer holds the complainant's name, so some text could not be searched for it. That text is "
    "withheld until someone reads it and releases it."
)
NOT_RELEASED = "Words in an image or a PDF can't all be searched. Staff have yet to look at it and release it."
HOLDS_LINK = "It shows the private link to a party's own page."
MAY_HOLD_LINK = "It may be a scan of a notice with a party's private link. Staff have yet to look at it and release it."
_SHORTEST = 4  # a value with fewer letters, such as "A1", is not looked for inside other text
# Other entries refer to these, so two different values must stay different.
_KEYS = ("number", "violation", "violations", "dismissed", "party", "parties", "receipt", "prior_citations")
_STAFF = ("operator", "approver", "approved_by", "officer", "by")
ADDRESSES = ("premises", "respondent_address", "owner_address", "address", "place")
# These say who, where and which. No notice makes sense without them, so they are given even in an unread entry.
_CAPTION = (
    *(*_KEYS, *ADDRESSES, "case", "respondent", "owner", "parcel_id", "provision", "docket"),
    *("operator", "approver", "approved_by", "officer"),
)
_LEDGERS_ID = re.compile(r"(h1-[0-9a-f]{32}|(auto-|form-)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})([-/]\d+)*")
_SUFFIX = re.compile(r"(?i)\.(txt|csv|tsv|log|md|pdf|jpe?g|png|hei[cf]|avif|webp|tiff?|gif|bmp|docx?|xlsx?|eml)$")
_REPORTS_OWN = ("town", "section", "status", "rule", "title", "owed_by", "law", "basis", "field")
_THE_PURGE = "purge."  # begins a place in the purge's own entry, which has no number yet
_DESCRIBED = {"operator": "who entered it", "override": "the reason for entering it anyway"}


@dataclass(frozen=True, slots=True)
class Withheld:
    """One thing that a document leaves out."""

    entry: int | None
    what: str
    reason: str


@dataclass(frozen=True, slots=True)
class Verdict:
    """What may leave of one attached file."""

    state: State
    content: bytes | None = None  # None if it is left out
    reasons: tuple[str, ...] = ()  # why it, or a part of it, is left out
    original: bool = False  # it may go byte for byte. Otherwise only a copy without metadata may


class Redactor:
    """For one case. It goes by all that the ledger knows now, whatever time a document is about."""

    def __init__(self, session: LedgerSession, case: str, audience: Audience = "parties") -> None:
        self._session, self.audience = session, audience
        self.withheld: list[Withheld] = []  # what was left out of the entries redacted so far
        self.unread: set[int] = set()  # entries whose text and file wait for a person
        self.lacking: list[int] = []  # complaints whose name is not purged, but is missing from this copy of the ledger
        self.marked_files: dict[str, AnyEntry] = {}  # by the file's hash, with the mark
        self._reason = IN_CONFIDENCE
        self._phrases: list[Phrase] = []
        self._values: dict[tuple[str, str], str] = {}  # a marked field and its value, with the reason
        self._named_in: set[str] = set()  # the places that held a purged name
        self._named_texts: set[str] = set()  # what was typed in those places
        self._searched_through: int | None = None  # if a name is gone, the last entry that was searched for it
        self._renamed: dict[str, list[str]] = {}
        with session.database.reading():
            self._case, self._town, _ = session.case(case)
            numbers = {entry.entry for entry in self._case.entries}
            self._purges = {number: purge for number, purge in purges(session.database).items() if number in numbers}
            self._live = [entry for entry in self._case.entries if entry.entry not in self._case.voids]
            self._names = self._find_complainants()
            self._apply_marks()
            self._phrases += [phrase for name in self._names for phrase in phrases_for_name(name, self._reason)]
            self._apply_purges()
            self._site = public_site(session.database)
            texts = (typed.text for entry in self._case.entries for typed in typed_in(entry))
            self._phrases += [Phrase(token, HOLDS_LINK) for token in self._tokens_in(texts)]

    @property
    def name_is_gone(self) -> bool:
        """Whether a complainant's name was purged, or is missing from this copy of the ledger."""
        return self._searched_through is not None

    # Any text or value

    def text(self, text: str) -> str:
        """Any text about this case, with what is withheld replaced by a marker."""
        return withhold(text, [*self._phrases, *self._unread_phrases], self.spared)[0]

    def value(self, value: T) -> T:
        """The same for every string inside a dataclass, a mapping, a list or a tuple."""
        if isinstance(value, str):
            return cast(T, self.text(value))
        if isinstance(value, Mapping):
            return cast(T, {key: self.value(item) for key, item in value.items()})
        if isinstance(value, list | tuple):
            return cast(T, getattr(value, "_make", type(value))(map(self.value, value)))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{f.name: self.value(getattr(value, f.name)) for f in fields(value) if f.init})
        return value

    def addressee(self, name: str) -> str:
        """The name of whoever a paper is made out to. People may be called by their own names."""
        return name if self._is_own_name(name, even_if_complainant=True) else self.text(name)

    def names_complainant(self, text: str) -> bool:
        """Whether some typed text holds the name of one of the case's complainants, as far as the ledger can tell."""
        return bool(withhold(text, self.name_phrases, self.spared)[1])

    @property
    def name_phrases(self) -> list[Phrase]:
        """Each way of writing a complainant's name that is looked for."""
        return [phrase for phrase in self._phrases if phrase.reason == self._reason]

    # Entries

    def case(self, case: Case, *, keep_number: bool = False) -> Case:
        """`keep_number` is for a page whose links need the case's number."""
        entries = [self.entry(entry) for entry in case.entries]
        return Case([structs.replace(entry, case=case.id) for entry in entries] if keep_number else entries)

    def town(self, town: Town) -> Town:
        entries = [self.entry(entry) for entry in town.entries]
        return town if entries == [*town.entries] else Town(entries)

    def entry(self, entry: AnyEntry) -> AnyEntry:
        """An entry that loses any words loses its id too, since an imported entry's id is a hash of them."""
        fact, changes = entry.fact, dict[str, Any]()
        purge = self._purges.get(entry.entry)
        if isinstance(fact, e.EvidenceAttached) and (purge or fact.sha256 in self.marked_files):
            changes = {"filename": MARKER, "description": None, "note": None}
            if purge:
                said = cast(e.ContentPurged, self.entry(purge).fact)
                why = f"purged by entry {purge.entry}, on the approval of {said.approved_by}: {said.reason}"
                changes |= {"filename": "(purged)", "description": f"The file was {why}"}
        elif self.audience == "public" and getattr(fact, CONFIDENTIAL_FIELD, None):
            self.withheld.append(Withheld(entry.entry, "the complainant's name", self._reason))
            changes = {CONFIDENTIAL_FIELD: MARKER}
        left = structs.replace(entry, fact=structs.replace(fact, **dict.fromkeys(changes)))
        if self._phrases or self._values or self.unread:
            left = retyped(left, lambda typed: self._field(entry, typed))
        left = structs.replace(left, fact=structs.replace(left.fact, **changes))
        return entry if left == entry else structs.replace(left, id=MARKER)

    def unread_text(self) -> list[Typed]:
        """What a person must read before it can leave."""
        entries = [entry for entry in (*self._case.entries, *self._purges.values()) if entry.entry in self.unread]
        return [typed for entry in entries for typed in typed_in(entry) if self._is_unread(entry, typed)]

    def _field(self, entry: AnyEntry, typed: Typed) -> str:
        field, text = typed.field, typed.text
        marked = self._values.get((field, text))
        if self._is_ledgers(typed):
            return text
        if not marked and self._is_party(entry, typed) and not self._is_unread(entry, typed):
            return text
        if reason := marked or (UNREAD if self._is_unread(entry, typed) else None):
            left, reasons = MARKER, [reason]
        elif text in self._named_texts:
            left, reasons = MARKER, [self._reason]
        else:
            left, reasons = withhold(text, self._phrases, self.spared, run_together=field in ("filename", "id"))
        number = entry.entry if entry.case or isinstance(entry.fact, e.ContentPurged) else None
        what = _DESCRIBED.get(field) or (f"its {plain(field)}" if number else f"the {plain(field)} of a town's entry")
        if field == "case":
            number, what = None, "the case's number"
        self.withheld += [Withheld(number, what if left == MARKER else f"part of {what}", why) for why in reasons]
        if field == "filename" and (suffix := _SUFFIX.search(text)) and not left.endswith(suffix[0]):
            return left + suffix[0]
        return self._distinct(text, left) if field in _KEYS else left

    def _is_ledgers(self, typed: Typed) -> bool:
        if typed.field == "category":
            return any(typed.text in adoption.pack.exempt for adoption in self._town.adoptions)
        return typed.field == "id" and bool(_LEDGERS_ID.fullmatch(typed.text))

    def _is_unread(self, entry: AnyEntry, typed: Typed) -> bool:
        exempt = typed.field in _CAPTION or _is_party_field(entry, typed) or self._is_ledgers(typed)
        return entry.entry in self.unread and (not exempt or self._rewords_name(entry, typed))

    def _rewords_name(self, entry: AnyEntry, typed: Typed) -> bool:
        """Whether it corrects a value that held a purged name, and so may hold it still."""
        if not entry.replaces or typed.text in self._named_texts:
            return False
        place = typed.place.partition(".")[2]
        return any(f"{version.entry}.{place}" in self._named_in for version in self._versions(entry.entry))

    def _distinct(self, text: str, left: str) -> str:
        if left == text:
            return text
        alike = self._renamed.setdefault(folded(left), [])
        if text not in alike:
            alike.append(text)
        return f"{left} ({alike.index(text) + 1})" if alike.index(text) else left

    # Other people's names

    def _is_party(self, entry: AnyEntry, typed: Typed) -> bool:
        """Parties are called by their own names. A public copy still honors marks, and hides one who complained."""
        return self.audience != "public" and _is_party_field(entry, typed) and self.addressee(typed.text) == typed.text

    def _is_own_name(self, name: str, *, even_if_complainant: bool = False) -> bool:
        if name in self._named_texts or names.without_remark(name) != name:
            return False
        full = [known for known in self._names if names.holds_whole_name(name, known)]
        return all(even_if_complainant and names.begins_with_name(name, known) for known in full)

    @cached_property
    def spared(self) -> list[Phrase]:
        """Other people's names, and streets, which may share a word with the complainant's name."""
        spared = set[str]()
        for entry in self._case.entries if self._names or self._named_in else ():
            for typed in typed_in(entry):
                if typed.text in self._named_texts:
                    continue
                if typed.field in ADDRESSES:
                    spared.update(names.streets_in(typed.text))
                elif _is_party_field(entry, typed) or typed.field == "owner":
                    name = names.without_remark(typed.text)
                    if self._is_own_name(name) and names.has_other_words(name, self._names):
                        spared.add(name)
                elif typed.field in _STAFF and names.shares_only_first_name(typed.text, self._names):
                    spared.add(typed.text)
        return [phrase for text in sorted(spared) for phrase in phrases_for(text, "")]

    @cached_property
    def _unread_phrases(self) -> list[Phrase]:
        texts = dict.fromkeys(typed.text for typed in self.unread_text())
        return [phrase for text in texts for phrase in _phrases_for_value(text, UNREAD)]

    # Attached files

    def file(self, entry: AnyEntry, content: bytes | None) -> Verdict:
        """`content` is None for a file that was purged."""
        from ms4_es.privacy.files import contents_of  # its libraries are slow to load

        fact, public = cast(e.EvidenceAttached, entry.fact), self.audience == "public"
        if content is None:
            return Verdict("purged")
        if mark := self.marked_files.get(fact.sha256):
            return Verdict("withheld", reasons=(self.reason_of(mark),))
        if f"{entry.entry}.file" in self._named_in:
            return Verdict("withheld", reasons=(self._reason,))
        released = fact.sha256 in self._released_files
        state: State = "released" if released else "searched"
        has_secrets = public or self._phrases or self.name_is_gone
        if not (has_secrets or self._site):
            return Verdict(state, content, original=True)
        found = contents_of(content, fact.filename)
        texts = [*found.shown, *(found.hidden or ())]
        if PRIVATE_LINK.search("".join("".join(texts).split())) or self._tokens_in(texts):
            return Verdict("withheld", reasons=(HOLDS_LINK,))
        is_scan = found.kind in ("image", "pdf") and not (found.shown and found.shown[0].strip())
        if is_scan and not released and self._may_show_link(fact):
            return Verdict("waiting", reasons=(MAY_HOLD_LINK,))
        if not has_secrets:
            return Verdict(state, content, original=True)
        if reasons := self._reasons_in(found.shown):
            if found.kind != "text":
                return Verdict("withheld", reasons=reasons)
            content = withhold(found.shown[0], self._phrases, self.spared)[0].encode()
        if found.kind == "other" and public:
            why = f"It could not be searched and cleaned, since {found.unreadable}. Ask the town for it."
            return Verdict("withheld", reasons=(why,))
        unsearched = self._searched_through is not None and entry.entry > self._searched_through
        if not released:
            if found.unreadable:
                why = (
                    f"It could not be searched, since {found.unreadable}. Staff have yet to look at it and release it."
                )
                return Verdict("waiting", reasons=(why,))
            if public and found.kind != "text":
                return Verdict("waiting", reasons=(NOT_RELEASED,))
            if unsearched and found.kind != "image" and entry.entry > self._read_with_files:
                return Verdict("waiting", reasons=(UNREAD,))
        if found.kind in ("text", "other"):
            return Verdict(state, content, reasons, original=not reasons)
        hides = unsearched or found.hidden is None or f"{entry.entry}.metadata" in self._named_in
        return Verdict(state, content, original=not (public or hides or self._reasons_in(found.hidden or ())))

    def _tokens_in(self, texts: Iterable[str]) -> list[str]:
        return tokens_in(self._site.key, "\n".join(texts)) if self._site else []

    def _may_show_link(self, file: e.EvidenceAttached) -> bool:
        """Whether it is filed with a served paper, in a case whose packet goes to more than one party."""
        several = any(isinstance(entry.fact, e.PartyAdded) for entry in self._live)
        served = (isinstance(one.fact, e.SERVED) for one in self._versions(file.entry))
        return several and self._site is not None and any(served)

    def reason_of(self, mark: AnyEntry) -> str:
        """A mark's reason is typed text too."""
        return self.text(cast(e.WithholdingMarked, mark.fact).reason)

    def _reasons_in(self, texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(withhold(" | ".join(texts), self._phrases, self.spared)[1])

    @cached_property
    def _released(self) -> set[int]:
        return {entry.fact.entry for entry in self._live if isinstance(entry.fact, e.ExhibitReleased)}

    @cached_property
    def _released_files(self) -> set[str]:
        return {fact.sha256 for entry, fact in self._attachments() if entry.entry in self._released}

    def _attachments(self) -> Iterator[tuple[AnyEntry, e.EvidenceAttached]]:
        return ((entry, entry.fact) for entry in self._case.entries if isinstance(entry.fact, e.EvidenceAttached))

    # Purges

    def places_named(self) -> tuple[str, ...]:
        """Each field and file that holds a complainant's name. A purge stores these before it destroys the name.

        It leaves this redactor looking for the names alone.
        """
        from ms4_es.privacy.files import contents_of

        session, places = self._session, []
        numbers = sorted({number for entry in self._case.entries if (number := getattr(entry.fact, "receipt", None))})
        streams = [receipt_stream(self._town.id, number) for number in numbers]
        receipts = [entry for name in streams for entry in stream_entries(session.database, name, session.log.head())]
        self._phrases = [phrase for name in self._names for phrase in phrases_for_name(name, self._reason)]
        self._values, self.unread = {}, set()
        for entry in (session.entry(1), *self._town.entries, *self._case.entries, *self._purges.values(), *receipts):
            places += [typed.place for typed in typed_in(entry) if self._field(entry, typed) != typed.text]
        for entry, fact in self._attachments():
            if (content := session.blobs.file(fact.sha256)) is not None:
                found = contents_of(content, fact.filename)
                if self._reasons_in(found.shown):
                    places.append(f"{entry.entry}.file")
                elif self._reasons_in(found.hidden or ()):
                    places.append(f"{entry.entry}.metadata")
        return tuple(places)

    def _find_complainants(self) -> list[str]:
        """A voided complaint still names someone, and so does one that awaits approval."""
        found = [proposed.name for proposed in proposed_names(self._session) if proposed.case == self._case.id]
        searched = []
        for entry in self._case.entries:
            if not (commitment := getattr(entry.fact, CONFIDENTIAL_FIELD, None)):
                continue
            if purge := self._purges.get(entry.entry):
                self._named_in.update(
                    place.replace(_THE_PURGE, f"{purge.entry}.") for place in purge.fact.named_in or ()
                )
                searched.append(0 if purge.fact.named_in is None else purge.transaction[1])
            elif (name := self._session.blobs.reveal(commitment)) is not None:
                found.append(name)
            elif self.audience != "revealed":
                self.lacking.append(entry.entry)
                searched.append(0)
        self._searched_through = min(searched, default=None)
        return [] if self.audience == "revealed" else found

    def _apply_purges(self) -> None:
        if self._searched_through is None:
            return
        entries = self._session.log.entries(sorted({int(place.partition(".")[0]) for place in self._named_in}))
        self._named_texts = {typed.text for one in entries for typed in typed_in(one) if typed.place in self._named_in}
        for text in sorted(self._named_texts):
            self._phrases += [replace(phrase, of_name=True) for phrase in phrases_for(text, self._reason)]
        read = [entry.fact.through for entry in self._live if isinstance(entry.fact, e.TextReleased)]
        last = max([self._searched_through, self._read_with_files, *read])
        self.unread = {entry.entry for entry in (*self._case.entries, *self._purges.values()) if entry.entry > last}
        self.unread -= self._released

    @cached_property
    def _read_with_files(self) -> int:
        """A mark on a purged complainant's field says that the case, with its files, was read up to that mark."""
        marks = [
            (entry.entry, {version.entry for version in self._versions(entry.fact.entry)})
            for entry in self._live
            if isinstance(entry.fact, e.WithholdingMarked) and entry.fact.field == CONFIDENTIAL_FIELD
        ]
        read = (
            max((mark for mark, versions in marks if number in versions and mark > purge.entry), default=0)
            for number, purge in self._purged_names().items()
        )
        return 0 if self.lacking else min(read, default=0)

    def _purged_names(self) -> dict[int, Entry[e.ContentPurged]]:
        files = {entry.entry for entry, _ in self._attachments()}
        return {number: purge for number, purge in self._purges.items() if number not in files}

    # Marks

    def _apply_marks(self) -> None:
        """A mark that came after the last search may stand for a purged name, so it holds for every reader."""
        for entry in self._live:
            if not isinstance(mark := entry.fact, e.WithholdingMarked):
                continue
            for_purged = self._searched_through is not None and entry.entry > self._searched_through
            if not (self.audience == "public" or for_purged or (mark.everywhere and self.audience == "parties")):
                continue
            if mark.phrase:
                self._phrases += phrases_for(mark.phrase, mark.reason)
            for version in self._versions(mark.entry):
                if mark.field == CONFIDENTIAL_FIELD:
                    self._reason = mark.reason
                elif mark.field and (value := getattr(version.fact, mark.field, None)):
                    self._values[mark.field, value] = mark.reason
                    self._phrases += _phrases_for_value(value, mark.reason)
                elif not mark.field and isinstance(version.fact, e.EvidenceAttached):
                    self.marked_files[version.fact.sha256] = entry

    def _versions(self, number: int | None) -> list[AnyEntry]:
        """An entry, with those that it corrected and those that correct it."""
        firsts = first_entries(self._case.entries)
        return [entry for entry in self._case.entries if firsts[entry.entry] == firsts.get(number or 0)]


class Redactors:
    """For a document about many cases. It looks only at those that have a complaint or a mark."""

    def __init__(self, session: LedgerSession) -> None:
        self._session, self._made = session, dict[str, Redactor]()
        with session.database.reading():
            head = session.log.head()
            complaints, marks = (session.log.of_type(name, head) for name in ("ComplaintReceived", "WithholdingMarked"))
            self._cases = {entry.case for entry in complaints if getattr(entry.fact, CONFIDENTIAL_FIELD)}
            self._cases |= {entry.case for entry in marks} | {proposed.case for proposed in proposed_names(session)}

    def value(self, case: str | None, value: T) -> T:
        if case is None or case not in self._cases:
            return value
        if case not in self._made:
            self._made[case] = Redactor(self._session, case)
        return self._made[case].value(value)

    def row(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """A report's row, which is about its `case`, or about each of its `cases`."""
        typed = {name: value for name, value in row.items() if name not in _REPORTS_OWN}
        listed = row.get("cases") or ""
        cases = [listed] if listed in self._cases else listed.split(", ")
        if len(cases) > 1:
            return {**row, "cases": ", ".join(self.value(case, case) for case in cases)}
        return {**row, **self.value(row.get("case") or listed, typed)}


def before_purge(
    session: LedgerSession, complaint: AnyEntry, grounds: dict[str, str], operator: str
) -> tuple[tuple[str, ...] | None, dict[str, str]]:
    """The places that hold a name about to be purged, and the purge's grounds with the name out of its reason.

    The places are None if this copy of the ledger lacks the name, so that no search is claimed.
    """
    redactor = Redactor(session, complaint.case or "")
    if complaint.entry in redactor.lacking:
        return None, grounds
    places, people = redactor.places_named(), {"approved_by": grounds["approved_by"], "operator": operator}
    places += tuple(f"{_THE_PURGE}{field}" for field, name in people.items() if redactor.names_complainant(name))
    return places, grounds | {"reason": redactor.text(grounds["reason"])}


def _is_party_field(entry: AnyEntry, typed: Typed) -> bool:
    return typed.field in ("respondent", "payer") or (typed.field == "name" and isinstance(entry.fact, e.PartyAdded))


def _phrases_for_value(text: str, reason: str) -> list[Phrase]:
    return phrases_for(text, reason) if len(folded(text)) >= _SHORTEST else []
