"""What recording reports, and what stops it until a reason is given."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ms4_es.domain.answer import Answer, MayWait
from ms4_es.domain.wording import sentence, spoken
from ms4_es.errors import LedgerError
from ms4_es.law.statement.model import Finding, Statement

LIKELY_REPEAT, CLOCK_AHEAD = "likely_repeat", "clock_ahead"  # the codes of stops that no ordinance gives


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
class Edit:
    field: str
    stored: str | None
    given: str | None


@dataclass(frozen=True, slots=True)
class Lookalike:
    """A new fact that is like one that is stored or waiting. If the two are one, correct that one and drop this."""

    where: str
    case: str
    type: str
    entry: int  # the new fact's number
    like: int  # the stored entry's, or the proposal's
    edits: tuple[Edit, ...]  # where it looks like an imported row that was edited
    reason: str

    def as_stop(self) -> Finding:
        message = f"{self.where}: {self.reason}" if self.where else self.reason
        return Finding(LIKELY_REPEAT, "unlawful", "", "reading", f"{sentence(message)}.", (self.like,))


@dataclass(frozen=True, slots=True)
class Recorded(MayWait):
    recorded: int
    duplicates: int
    head: int  # the ledger's last entry number
    entries: tuple[int, ...]  # each fact's entry number, in the order given; a duplicate has its original's
    findings: tuple[CaseFinding, ...]  # what the new facts brought to light
    skipped: tuple[Skipped, ...]
    lookalikes: tuple[Lookalike, ...] = field(default=(), kw_only=True)  # likely repeats that were let in by a reason
    needs_approval: bool = field(default=False, kw_only=True)  # it is a proposal or, after a dry run, would be one
    pending: int | None = field(default=None, kw_only=True)  # the proposal; it stands for each fact in `entries`
    number: str | None = field(default=None, kw_only=True)  # the case's or the paper's, if the ledger gave it


@dataclass(frozen=True, slots=True)
class Preview(Answer):
    """What a fact would change. A fact that belongs to no case has no statements."""

    before: Statement | None
    after: Statement | None
    findings: tuple[Finding, ...]
    stops: tuple[Finding, ...]  # the unlawful acts and likely repeats, which need a reason before it can be recorded
    duplicate: bool
    needs_approval: bool = False  # recording it would make a proposal


class Unlawful(LedgerError):
    """An act that the ordinance does not allow. Nothing was stored. If it did happen, record it with a reason."""

    code = "unlawful"

    def __init__(self, findings: Iterable[Finding], lookalikes: Iterable[Lookalike] = ()) -> None:
        self.findings, self.lookalikes = tuple(findings), tuple(lookalikes)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join(map(describe_finding, self.findings))


class LikelyRepeat(Unlawful):
    """A fact like one that is stored or waiting. Nothing was stored. If it is another, record it with a reason."""

    code = LIKELY_REPEAT


def describe_finding(finding: Finding) -> str:
    lawful = f" It would be lawful from {spoken(finding.lawful_from)}." if finding.lawful_from else ""
    source = f" ({finding.law}; {finding.basis})" if finding.code not in (LIKELY_REPEAT, CLOCK_AHEAD) else ""
    return f"{finding.code}: {finding.message}{lawful}{source}"
