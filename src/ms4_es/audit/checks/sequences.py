"""Gaps and repeats in numbered documents."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import ClassVar, NamedTuple

from ms4_es.accounting.cash_book import CashBook
from ms4_es.audit.check import Check, Subject
from ms4_es.audit.checks.cashiering import BooksCheck
from ms4_es.domain.case import voids_in
from ms4_es.domain.events import CitationIssued, Event, FinePaid, ReceiptTaken
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.domain.wording import counted, listed
from ms4_es.domain.zone import Instant


class _Use(NamedTuple):
    town: str
    case: str | None
    entry: int
    text: str
    voided: bool


def _sharing_a_book(numbers: Mapping[int, list[_Use]]) -> list[list[str]]:
    """Towns share a book if their numbers run among each other's, and no number is used by two of them."""
    spans: dict[str, tuple[int, int]] = {}
    for number, uses in sorted(numbers.items()):
        for use in uses:
            spans[use.town] = spans.get(use.town, (number,))[0], number
    if any(len({use.town for use in uses}) > 1 for uses in numbers.values()):
        return [[town] for town in sorted(spans)]
    groups: list[list[str]] = []
    for town, (first, _) in spans.items():
        if groups and first < max(spans[other][1] for other in groups[-1]):
            groups[-1].append(town)
        else:
            groups.append([town])
    return groups


class _Sequence(Check):
    """A series is the numbers that share all but their last digits. A voided number is accounted for."""

    kind: ClassVar[type[Event]]
    field: ClassVar[str]
    counts = ("unnumbered",)

    def __init__(self) -> None:
        super().__init__()
        self.uses: list[_Use] = []
        self.unnumbered = 0
        self.counted: set[tuple[str, DocumentNumber]] = set()  # by town: the numbers that the receipt book accounts for

    def see(self, subject: Subject) -> None:
        for entry in subject.entries:
            if type(entry.fact) is self.kind:
                text, voided = getattr(entry.fact, self.field), entry.entry in subject.file.case.voids
                if text is None:
                    self.unnumbered += not voided
                else:
                    self.uses.append(_Use(entry.town or "", subject.case, entry.entry, text, voided))

    def finish(self) -> None:
        if self.unnumbered:
            self.note = f"{counted(self.unnumbered, 'entry', 'entries')} had no number, and could not be tested."
        series: defaultdict[object, defaultdict[int, list[_Use]]] = defaultdict(lambda: defaultdict(list))
        for use in sorted(self.uses, key=lambda use: use.case is not None):
            if use.case and (use.town, DocumentNumber(use.text)) in self.counted:
                continue
            self.examined += 1
            if parts := re.fullmatch(r"(.*?)([0-9]{1,18})([^0-9]*)", use.text):
                series[DocumentNumber(f"{parts[1]}0{parts[3]}"), True][int(parts[2])].append(use)
            else:
                series[DocumentNumber(use.text), False][0].append(use)
        for numbers in series.values():
            for towns in _sharing_a_book(numbers):
                book = {number: [use for use in uses if use.town in towns] for number, uses in sorted(numbers.items())}
                self._check({number: uses for number, uses in book.items() if uses})

    def _check(self, numbers: dict[int, list[_Use]]) -> None:
        for uses in numbers.values():
            if len(live := [use for use in uses if not use.voided]) > 1:
                cases = listed(dict.fromkeys(use.case or "the receipt book" for use in live))
                self.fault(
                    live[-1].case, f"{live[0].text} is used {len(live)} times, in {cases}.", *(u.entry for u in live)
                )
        for (low, before), (high, after) in pairwise(numbers.items()):
            if missing := high - low - 1:
                message = f"{counted(missing, 'number')} missing between {before[0].text} and {after[0].text}."
                self.fault(after[0].case, message, before[0].entry, after[0].entry)


class CitationNumbers(_Sequence):
    """Gaps or repeats among citation numbers that share all but their last digits. A voided number is no gap."""

    name, title = "citation_numbers", "Missing or repeated citation numbers"
    kind, field = CitationIssued, "number"


class ReceiptNumbers(_Sequence, BooksCheck):
    """The same, for receipts. One that paid several cases counts once. Payments with none are counted in the note."""

    name, title = "receipt_numbers", "Missing or repeated receipt numbers"
    kind, field = FinePaid, "receipt"

    def see_books(self, book: CashBook, now: Instant) -> None:
        for entries in book.receipts:
            voids = voids_in(entries)
            for entry in entries:
                if type(fact := entry.fact) is ReceiptTaken and book.happened(fact.at):
                    self.uses.append(_Use(fact.town, None, entry.entry, fact.receipt, entry.entry in voids))
                    if entry.entry not in voids:
                        self.counted.add((fact.town, DocumentNumber(fact.receipt)))
