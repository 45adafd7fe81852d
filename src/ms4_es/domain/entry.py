"""An entry: an event, with the envelope that the ledger puts around it."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from ms4_es.domain.events import Event

E = TypeVar("E", bound=Event, covariant=True)
Channel = Literal["record", "import", "web"]

CASE_STREAM, TOWN_STREAM, LEDGER_STREAM = "case:", "town:", "ledger"


class Authority(Struct, frozen=True, gc=False):
    """Who stood behind an entry. An entry has it if an account recorded it, or controls were on."""

    role: str | None = None  # of the operator's account; None if nobody was authenticated
    routine_days: int | None = None  # the controls' setting; None if they were off
    proposal: int | None = None
    approver: str | None = None  # the account that approved that proposal


class Entry(Struct, Generic[E], frozen=True, gc=False):
    entry: int
    transaction: tuple[int, int]  # the first and last entry that were stored together with this one
    version: int  # its place in its own aggregate, from 1
    recorded_at: str
    town: str | None
    case: str | None
    id: str
    operator: str
    channel: Channel
    fact: E
    replaces: int | None = None
    override: str | None = None  # why it was stored although a guard stopped it
    estimated: tuple[str, ...] = ()  # fields that the source lacked
    resolved: tuple[str, ...] = ()  # fields that the ledger filled in when recording
    stream: str | None = None  # its aggregate, where that is a part of a town's books
    authority: Authority | None = None
    moved_from: str | None = None  # the town that its case was in until this entry
    part_of: str | None = None  # the id of the receipt's entry, or the void, that caused this one
    format: int = 3  # of its stored line

    @property
    def type(self) -> str:
        return type(self.fact).__name__

    @property
    def caused_by(self) -> str | None:
        """`part_of`, which formats 1 and 2 wrote into the id."""
        return self.part_of if self.format >= 3 else self.id.rpartition("/part/")[0] or None

    @property
    def originator_id(self) -> str:
        return self.stream or stream_of(self.town, self.case)

    @property
    def originator_version(self) -> int:
        return self.version


def stream_of(town: str | None, case: str | None) -> str:
    """The id of the aggregate that an entry belongs to: a case, a town, or the ledger itself."""
    if case is not None:
        return CASE_STREAM + case
    return LEDGER_STREAM if town is None else TOWN_STREAM + town


AnyEntry = Entry[Event]
