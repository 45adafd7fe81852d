"""The numbers that a town gives its cases, citations and receipts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ms4_es.domain.wording import normalized


class DocumentNumber:
    """A number as someone wrote it. Two are equal if they differ only in capitals, spaces or punctuation."""

    __slots__ = ("key", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.key = normalized(text) or text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DocumentNumber) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class NumberPattern:
    """A series in one year: the text on each side of the count, and the fewest digits that the count has."""

    before: str
    digits: int
    after: str

    @classmethod
    def read(cls, pattern: str, year: str) -> "NumberPattern":
        """Reads a pattern such as W-YYYY-###. Raises ValueError."""
        found = re.fullmatch(r"([A-Za-z0-9./-]{0,24})(#{1,9})([A-Za-z./-]{0,12})", pattern)
        if not found:
            raise ValueError("write letters, digits or hyphens, then # for each digit of the count, as in W-YYYY-###")
        return cls(found[1].replace("YYYY", year), len(found[2]), found[3].replace("YYYY", year))

    def number(self, count: int) -> str:
        return f"{self.before}{count:0{self.digits}}{self.after}"

    def counts_in(self, numbers: Iterable[str]) -> set[int]:
        """The counts of those that belong to this series, however they were written."""
        own = re.compile(f"{normalized(self.before)}([0-9]{{1,9}}){normalized(self.after)}")
        return {int(found[1]) for number in numbers if (found := own.fullmatch(normalized(number)))}
