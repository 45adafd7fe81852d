"""What the law finds in a case once it has its new entries. Guards run when recording, and never on replay."""

from collections.abc import Iterable, Iterator

from ms4_es.domain.case import Case
from ms4_es.domain.wording import spoken
from ms4_es.domain.zone import Instant
from ms4_es.errors import LedgerError
from ms4_es.law.case_file import CaseFile
from ms4_es.law.review import Findings, findings_at
from ms4_es.law.statement.model import Finding


class Unlawful(LedgerError):
    """An act that the ordinance does not allow. Nothing was stored. If it did happen, record it with a reason."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join(map(describe_finding, self.findings))


def describe_finding(finding: Finding) -> str:
    lawful = f" It would be lawful from {spoken(finding.lawful_from)}." if finding.lawful_from else ""
    return f"{finding.code}: {finding.message}{lawful} ({finding.law}; {finding.basis})"


def new_findings(after: CaseFile, before: Case | None, now: Instant) -> Findings:
    """What the new entries bring to light. A corrected entry does not make its own old findings new."""
    found = findings_at(after.at(now), now)
    if not (found and before and before.town == after.town.id):
        return found
    successor = {entry.replaces: entry.entry for entry in after.case.entries if entry.replaces}
    earlier = findings_at(CaseFile(before, after.town).at(now), now)
    old = {(code, successor.get(entry, entry), about) for code, entry, about in earlier}
    return {key: finding for key, finding in found.items() if key not in old}


def stopping(findings: Findings, after: CaseFile, head: int, *, strict: bool) -> Iterator[Finding]:
    """Unlawful acts that are new, or that follow a back-dated fact. What only reveals an earlier fault is let in."""
    order = {act.entry: act.index for act in after.acts}
    first = min((index for entry, index in order.items() if entry > head), default=len(order))
    for (_, entry, _), finding in findings.items():
        if finding.level == "unlawful" and order[entry] >= first:
            yield finding
