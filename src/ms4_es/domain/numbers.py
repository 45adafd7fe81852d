"""The numbers that a town gives its cases, citations and receipts."""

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
