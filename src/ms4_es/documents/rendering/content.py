"""What a document says, apart from how it looks. The PDF and the HTML are both set from this."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Style = Literal["plain", "strong", "small", "code", "struck", "alert"]
Sheet = Literal["portrait", "landscape"]


@dataclass(frozen=True, slots=True)
class Line:
    """Text that is never read as markup."""

    text: str
    style: Style = "plain"


Cell = tuple[Line, ...]


def cell(*lines: str | Line | None) -> Cell:
    """Lines one under another. Empty ones are left out."""
    styled = (Line(line) if isinstance(line, str) else line for line in lines if line)
    return tuple(line for line in styled if line.text)


def strong(text: str) -> Line:
    return Line(text, "strong")


def small(text: str) -> Line:
    return Line(text, "small")


def code(text: str) -> Line:
    return Line(text, "code")


def stopped(text: str) -> str:
    """With a final period, which a typed reason or description may lack."""
    return text if not text or text[-1] in ".!?" else f"{text}."


def clipped(text: str, most: int) -> str:
    """On one line, and cut short at a space if there is one near the end."""
    text = " ".join(text.split())
    if len(text) <= most:
        return text
    end = text.rfind(" ", most * 3 // 4, most - 2)
    return f"{text[: end if end > 0 else most - 3].rstrip(';,:.')}..."


@dataclass(frozen=True, slots=True)
class Cover:
    over: str
    title: str
    under: str


@dataclass(frozen=True, slots=True)
class Letterhead:
    name: str
    lines: tuple[str, ...]
    title: str
    new_page: bool = False


@dataclass(frozen=True, slots=True)
class Contents:
    """A list of the parts."""


@dataclass(frozen=True, slots=True)
class Part:
    """A numbered heading."""

    title: str
    new_page: bool = False
    one_page: bool = False


@dataclass(frozen=True, slots=True)
class Index:
    """A table of the parts and their tabs, with the pages of each."""


@dataclass(frozen=True, slots=True)
class Tab:
    """The start of one paper among those bound together. It begins a page."""

    title: str
    dated: str
    about: Cell = ()
    remark: str = ""  # for the index
    pdf: bytes | None = None  # a flattened PDF, whose pages follow
    sheets: tuple[Sheet, ...] = ()  # one for each of those pages


@dataclass(frozen=True, slots=True)
class Heading:
    text: str


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    style: Style = "plain"


@dataclass(frozen=True, slots=True)
class Callout:
    text: str


@dataclass(frozen=True, slots=True)
class Items:
    items: tuple[Cell, ...]
    numbered: bool = False


@dataclass(frozen=True, slots=True)
class Listing:
    """Lines for a machine, set small."""

    lines: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Facts:
    """Labels and their values."""

    rows: tuple[tuple[str, Cell], ...]


def facts(*rows: tuple[str, str | Line | Cell | None]) -> Facts:
    """Rows with no value are left out."""
    cells = ((label, value if isinstance(value, tuple) else cell(value)) for label, value in rows)
    return Facts(tuple(row for row in cells if row[1]))


@dataclass(frozen=True, slots=True)
class Column:
    title: str
    share: int  # of the table's width
    right: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]


@dataclass(frozen=True, slots=True)
class Drawing:
    svg: str
    alt: str


@dataclass(frozen=True, slots=True)
class Photograph:
    content: bytes
    format: Literal["png", "jpeg"]
    caption: str
    full_page: bool = False


@dataclass(frozen=True, slots=True)
class Blanks:
    """Lines to write on, kept on one page with the words that lead to them."""

    lead: str
    labels: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PrivateLink:
    """An address and its QR code. They are drawn in a layer of their own, which the ledger's copy of the PDF lacks."""

    title: str
    lead: str
    remark: str
    address: str


Block = (
    Cover
    | Letterhead
    | Contents
    | Index
    | Part
    | Tab
    | Heading
    | Paragraph
    | Callout
    | Items
    | Listing
    | Facts
    | Table
    | Drawing
    | Photograph
    | Blanks
    | PrivateLink
)


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    author: str
    dated: date  # from the ledger, and never from the clock
    footer: str
    blocks: tuple[Block, ...]
    stamp: str = ""  # kept among a PDF's keywords, for the ledger to know its own draft
