"""What recording reports."""

from dataclasses import dataclass, field

from ms4_es.domain.answer import MayWait
from ms4_es.law.statement.model import Finding
from ms4_es.recording.lookalikes import Lookalike


@dataclass(frozen=True, slots=True)
class CaseFinding:
    case: str
    finding: Finding


@dataclass(frozen=True, slots=True)
class Skipped:
    """A row with money in it that was already in the ledger. To record it a second time, give it a new `id`."""

    where: str
    case: str | None
    type: str
    amount: str
    id: str


@dataclass(frozen=True, slots=True)
class Recorded(MayWait):
    recorded: int
    duplicates: int
    head: int  # the ledger's last entry number
    entries: tuple[int, ...]  # each fact's entry number, in the order given; a duplicate has its original's
    findings: tuple[CaseFinding, ...]  # what the new facts brought to light
    skipped: tuple[Skipped, ...]
    lookalikes: tuple[Lookalike, ...] = field(default=(), kw_only=True)  # of an import
    pending: int | None = field(default=None, kw_only=True)  # the proposal; it stands for each fact in `entries`
