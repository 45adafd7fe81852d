"""The one check for likely repeats: a new fact that is so like a stored or waiting one that it may count twice."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec.structs import asdict

from ms4_es.access.commit import GENERATED_ID
from ms4_es.access.proposals import Waiting
from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import RESPONDENT
from ms4_es.domain.cashiering.items import live_items
from ms4_es.domain.catalog import title_of
from ms4_es.domain.entry import CASE_STREAM, AnyEntry
from ms4_es.domain.events.books import receipt_stream
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.domain.wording import brief, listed, normalized, quoted
from ms4_es.domain.zone import read_stored
from ms4_es.recording.outcome import Lookalike
from ms4_es.recording.parse import Filing
from ms4_es.recording.references import target_of
from ms4_es.recording.retries import edits, is_derived
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import cases_naming, spellings, stream_entries, streams_mentioning

FORM_ID = "form-"  # how the id that a web form carries begins. It only makes sending that form twice safe

# Two of one type in a case, on one day, are one unless a field in `_DISTINCTIONS` or their own ids tell them apart.
_EASILY_REPEATED = (
    *(e.Cash, e.FineWaived, e.DebtWrittenOff, e.CostCharged, e.CitationIssued, e.CostsBilled, e.AppearanceEntered),
    *(e.NoticeServed, e.DemandNoticeSent, e.AssessmentNoticeSent, e.TerminationNoticeServed, e.ReceiptRefunded),
)
_DISTINCTIONS = ("amount", "receipt", "number", "violations", "kind", "method", "name")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class _Known(NamedTuple):
    """A fact that is stored, or that waits in a proposal."""

    entry: int  # its own number, or its proposal's
    waiting: bool
    operator: str
    id: str | None
    case: str | None
    type: str
    fields: Mapping[str, Any]
    of_receipt: bool = False  # a receipt or its return caused it

    @classmethod
    def stored(cls, entry: AnyEntry) -> "_Known":
        fields, of_receipt = asdict(entry.fact), bool(entry.caused_by)
        return cls(entry.entry, False, entry.operator, entry.id, entry.case, entry.type, fields, of_receipt)

    @property
    def place(self) -> str:
        if self.waiting:
            return f"proposal {self.entry}, from {self.operator}, which waits for approval"
        return f"entry {self.entry}, by {self.operator}"


class RepeatCheck:
    """Compares new facts with the ledger as it stands. What they void, and what other rows retry, is left out."""

    def __init__(
        self,
        session: LedgerSession,
        new: Sequence[Filing],
        retries: Sequence[Filing],
        cases: Mapping[str, Case],
        waiting: Sequence[Waiting],
        *,
        is_import: bool,
    ) -> None:
        self.is_import = is_import
        self.session, self.new, self.cases, self.head = session, new, cases, session.log.head()
        self.retried = {filing.entry for filing in retries}
        self.voided = {target_of(filing) for filing in new if filing.kind is e.EntryVoided}
        self.waiting: defaultdict[str, list[_Known]] = defaultdict(list)
        for number, operator, payload in waiting:
            for fact in payload:
                known = _Known(number, True, operator, fact.get("id"), fact.get("case"), fact["type"], fact)
                self.waiting[known.type].append(known)

    def find(self) -> list[Lookalike]:
        """One for each new fact that is a likely repeat, in the order of the facts."""
        found: dict[int, Lookalike] = {}
        for check in (
            self._edited_rows,
            self._same_paper,
            self._numbers,
            self._case_numbers,
            self._checks,
            self._same_day,
            self._unnumbered,
        ):
            for lookalike in check():
                found.setdefault(lookalike.entry, lookalike)
        return [found[number] for number in sorted(found)]

    def _same_paper(self) -> Iterator[Lookalike]:
        """A notice whose very file is on record as served, whatever day it is now said to be served on."""
        for attached in self.new:
            notice, case = attached.target, self.cases.get(attached.case or "")
            if not (case and isinstance(notice, Filing) and issubclass(notice.kind, e.SERVED)):
                continue
            files = self._live(case.entries, e.EvidenceAttached)
            served = {file.fields["entry"] for file in files if file.fields["sha256"] == attached.fields.get("sha256")}
            for known in self._live(case.entries, notice.kind):
                if known.entry in served and notice.entry > self.head and _is_alike(notice, known):
                    when = brief(read_stored(known.fields["at"]))
                    yield _lookalike(notice, known, f"this notice is recorded already, as served on {when}")

    def _numbers(self) -> Iterator[Lookalike]:
        """A citation's number, or the receipt number of a payment, that the town has used already."""
        for kind, field, noun in ((e.CitationIssued, "number", "citation"), (e.FinePaid, "receipt", "receipt")):
            filings = [filing for filing in self._giving(kind, field) if not filing.receipt_is_taken]
            wanted = {DocumentNumber(filing.fields[field]) for filing in filings}
            names = cases_naming(self.session.database, field, wanted, self.head) if wanted else ()  # type: ignore[arg-type]
            used: defaultdict[tuple[str | None, DocumentNumber], list[_Known]] = defaultdict(list)
            for case in self.session.log.cases(names, self.head):
                for known in self._live(case.entries, kind):
                    used[case.town, DocumentNumber(known.fields[field] or "")].append(known)
            for known in self.waiting[kind.__name__]:
                used[None, DocumentNumber(known.fields.get(field, ""))].append(known)
            for filing in filings:
                number = DocumentNumber(filing.fields[field])
                for known in (*used.get((filing.town, number), ()), *used.get((None, number), ())):
                    shared_receipt = kind is e.FinePaid and known.case != filing.case and _ids_differ(filing, known)
                    if not (shared_receipt or self._was_returned(known)):
                        why = f"{noun} {known.fields[field]} is used already, in case {known.case}"
                        yield _lookalike(filing, known, why)

    def _case_numbers(self) -> Iterator[Lookalike]:
        """A new case whose number is another's, written another way."""
        opened = {filing.case: filing for filing in reversed(self.new) if filing.case not in self.cases and filing.case}
        numbers = {DocumentNumber(name) for name in opened}
        written = spellings(self.session.database, CASE_STREAM, numbers) if numbers else {}
        waiting = {DocumentNumber(known.case or ""): known for facts in self.waiting.values() for known in facts}
        for name, filing in opened.items() if written or waiting else ():
            stored = self.session.log.cases(written.get(DocumentNumber(name), ()), self.head)
            others = [_Known.stored(case.entries[0]) for case in stored if case.live()]
            for known in filter(None, [*others, waiting.get(DocumentNumber(name))]):
                if known.case != name:
                    yield _lookalike(
                        filing, known, f"there is a case {known.case} already, and {name} would be another"
                    )

    def _checks(self) -> Iterator[Lookalike]:
        """One check is one payer, check number and sum, whatever its receipt. One that bounced may come again."""
        for town in {filing.town or "" for filing in self.new if filing.kind is e.ReceiptTaken}:
            filings = [filing for filing in self._giving(e.ReceiptTaken, "reference") if filing.town == town]
            amounts = {f'"amount":"{filing.fields["amount"]}"' for filing in filings}
            checks = {_check_of(known.fields): known for known in self.waiting["ReceiptTaken"]}
            for entries in streams_mentioning(self.session.database, receipt_stream(town, ""), amounts, self.head):
                if not any(self._live(entries, e.ReceiptReturned)):
                    checks |= {_check_of(known.fields): known for known in self._live(entries, e.ReceiptTaken)}
            for filing in filings:
                if known := checks.get(_check_of(filing.fields)):
                    check = f"{known.fields['tender']} {known.fields['reference']} from {known.fields['payer']}"
                    yield _lookalike(
                        filing,
                        known,
                        f"{check} was taken already, as receipt {known.fields.get('receipt', '')}".strip(),
                    )

    def _same_day(self) -> Iterator[Lookalike]:
        """A payment, waiver, notice or citation like one of the same day. One that waits may be of any day."""
        groups: defaultdict[tuple[str | None, str | None, type[e.Event]], list[Filing]] = defaultdict(list)
        for filing in self.new:
            if issubclass(filing.kind, _EASILY_REPEATED) and not filing.replaces:
                groups[filing.case, filing.stream, filing.kind].append(filing)
        for (name, stream, kind), filings in groups.items():
            entries = case.entries if (case := self.cases.get(name or "")) else ()
            if stream:
                entries = stream_entries(self.session.database, stream, self.head)
            waiting = [known for known in self.waiting[kind.__name__] if known.case == name]
            by_day: defaultdict[str, list[_Known]] = defaultdict(list)
            for known in self._live(entries, kind) if entries else ():
                if known.entry not in self.retried:
                    by_day[known.fields["at"][:10]].append(known)
            for filing in filings if by_day or waiting else ():
                for known in (*by_day[filing.fact.at[:10]], *waiting):
                    if _is_alike(filing, known) and not (
                        self._is_told_apart(filing, known) or self._was_returned(known)
                    ):
                        when = "was asked for" if known.waiting else "is recorded for that day"
                        yield _lookalike(filing, known, f"{quoted(title_of(known.type))} {when} already")
                        break

    def _unnumbered(self) -> Iterator[Lookalike]:
        """A new case or a receipt like one of the same day. A number that the ledger gives tells nothing apart."""
        for filing in self.new:
            is_case = filing.numbered == "case" and issubclass(filing.kind, e.Opening)
            if not (is_case or filing.numbered == "receipt"):
                continue
            day, name = filing.fact.at[:10], filing.kind.__name__
            stored = self.session.log.of_types([name], f'"at":"{day}')
            same_day = [_Known.stored(entry) for entry in stored if entry.town == filing.town]
            for known in (*same_day, *self.waiting[name]):
                if _is_same_matter(asdict(filing.fact), known.fields) and not _ids_differ(filing, known):
                    stream = f"{CASE_STREAM}{known.case}" if is_case else _stream_of_receipt(known)
                    live = self._live(stream_entries(self.session.database, stream, self.head), filing.kind)
                    if known.waiting or any(other.entry == known.entry for other in live):
                        what = f"case {known.case}" if is_case else f"receipt {known.fields.get('receipt', '')}"
                        same = "these premises" if is_case else "this payer and sum"
                        yield _lookalike(filing, known, f"{what} is for {same}, on that day")

    def _is_told_apart(self, filing: Filing, known: _Known) -> bool:
        """An imported row is given an id to say that it is not the stored row, which had none."""
        return self.is_import and _is_chosen(filing.id) and is_derived(known.id)

    def _edited_rows(self) -> Iterator[Lookalike]:
        """An imported row with no id gets a new one when it is edited, and would then count a second time."""
        imports = {
            entry.transaction for case in self.cases.values() for entry in case.entries if entry.entry in self.retried
        }
        unmatched: defaultdict[tuple[str | None, type], list[AnyEntry]] = defaultdict(list)
        for case in self.cases.values():
            for entry in case.entries:
                if not (entry.entry in self.retried or entry.entry in case.voids or entry.entry in self.voided):
                    unmatched[case.id, type(entry.fact)].append(entry)
        for filing in self.new if unmatched else ():
            entries = unmatched.get((filing.case, filing.kind), []) if filing.kind is not e.EntryVoided else []
            if alike := [entry for entry in entries if self._is_edit_of(filing, entry, imports)]:
                entries.remove(entry := min(alike, key=lambda entry: len(edits(filing, entry))))
                changes = edits(filing, entry)
                differences = listed(
                    f"{edit.field} is {quoted(edit.given or '')} here and {quoted(edit.stored or '')} there"
                    for edit in changes
                )
                why = f"{quoted(title_of(entry.type))} is recorded already" + (
                    f", but {differences}" if changes else ""
                )
                yield _lookalike(filing, _Known.stored(entry), why, changes)

    def _is_edit_of(self, filing: Filing, entry: AnyEntry, imports: set[tuple[int, int]]) -> bool:
        """`imports` are the transactions whose other rows this file repeats."""
        if "at" in filing.estimated and entry.channel != "import" and isinstance(entry.fact, e.Cash):
            later = self.cases[entry.case or ""].entries[entry.version :]  # it may have been entered in both systems
            return all(other.channel != "import" for other in later) and filing.fields["amount"] == entry.fact.amount
        if not (is_derived(filing.id) and is_derived(entry.id)):
            return False
        changes, same_day = edits(filing, entry), filing.fields["at"][:10] == entry.fact.at[:10]
        names = {edit.field for edit in changes}
        if "party" in names or any(
            edit.field in ("receipt", "number") and edit.stored and edit.given for edit in changes
        ):
            return entry.transaction in imports and len(names) == 1
        return (entry.transaction in imports and (same_day or len(names) <= 2)) or (
            same_day and _one_slip(filing, names)
        )

    def _giving(self, kind: type[e.Event], field: str) -> list[Filing]:
        """The new facts of a type that give a field, but for corrections that leave it as it was."""
        filings = [filing for filing in self.new if filing.kind is kind and filing.fields.get(field)]
        return [
            filing
            for filing in filings
            if not filing.replaces
            or getattr(self.session.entry(filing.replaces).fact, field, None) != filing.fields[field]
        ]

    def _live(self, entries: Sequence[AnyEntry], kind: type[e.Event]) -> Iterator[_Known]:
        live = {item.entry for item in live_items(entries) if type(item.fact) is kind} - self.voided
        return (_Known.stored(entry) for entry in entries if entry.entry in live)

    def _was_returned(self, known: _Known) -> bool:
        """A payment that bounced may be made again under its receipt."""
        if known.type != "FinePaid" or known.case not in self.cases:
            return False
        returns = self._live(self.cases[known.case or ""].entries, e.PaymentReturned)
        return any(
            back.entry > known.entry and back.fields["receipt"] == known.fields.get("receipt") for back in returns
        )


def _lookalike(filing: Filing, known: _Known, why: str, changes: Iterable[Any] = ()) -> Lookalike:
    return Lookalike(
        where=filing.where,
        case=filing.case or "",
        type=filing.kind.__name__,
        entry=filing.entry,
        like=known.entry,
        edits=tuple(changes),
        reason=f"{why} ({known.place})",
    )


def _one_slip(filing: Filing, differing: set[str]) -> bool:
    return issubclass(filing.kind, _EASILY_REPEATED) and len(differing - {"at"}) <= 1


def _check_of(receipt: Mapping[str, Any]) -> tuple[object, ...]:
    number = DocumentNumber((receipt.get("reference") or "").lstrip("#0 "))
    return receipt["town"], normalized(receipt["payer"]), number, receipt["amount"]


def _is_alike(filing: Filing, known: _Known) -> bool:
    """Whether nothing that both facts state tells them apart."""
    if _ids_differ(filing, known):
        return False
    ours = asdict(filing.fact)
    if (ours.get("party") or RESPONDENT) != (known.fields.get("party") or RESPONDENT):
        return False
    # Two receipts are compared as receipts, by payer and check, so their payments keep their numbers here.
    given_by_ledger = filing.numbered or (None if known.of_receipt else filing.numbered_before)
    stated = [name for name in _DISTINCTIONS if ours.get(name) and known.fields.get(name) and name != given_by_ledger]
    return all(_comparable(ours[name]) == _comparable(known.fields[name]) for name in stated)


def _is_same_matter(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> bool:
    """Two checks with different numbers are two payments."""
    names = ["premises"] if "premises" in ours else ["payer", "amount", "tender"]
    names += ["reference"] if ours.get("reference") and theirs.get("reference") else []
    return all(DocumentNumber(ours[name] or "") == DocumentNumber(theirs.get(name) or "") for name in names)


def _stream_of_receipt(known: _Known) -> str:
    return receipt_stream(known.fields["town"], known.fields.get("receipt", ""))


def _comparable(value: str | Sequence[str]) -> object:
    return DocumentNumber(value) if isinstance(value, str) else {*value}


def _ids_differ(filing: Filing, known: _Known) -> bool:
    """Whether the sender gave each an id of its own. Formats 1 and 2 generated bare UUIDs, so one alone is no sign."""
    return _is_chosen(filing.id) and _is_chosen(known.id) and _is_uuid(filing.id) >= _is_uuid(known.id)


@lru_cache(maxsize=2**14)
def _is_chosen(id: str | None) -> bool:
    return bool(id and not id.startswith((GENERATED_ID, FORM_ID)) and not is_derived(id))


@lru_cache(maxsize=2**14)
def _is_uuid(id: str | None) -> bool:
    return bool(_UUID.match(id or ""))
