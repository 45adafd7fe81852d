"""Checks a case as it would be with its new entries. Guards run when recording, and never on replay."""

from collections.abc import Iterable, Iterator, Mapping

from ms4_es.application.recording.submission import Draft, Problems
from ms4_es.domain.case import Case
from ms4_es.domain.consistency import impossibilities
from ms4_es.domain.events import EntryVoided
from ms4_es.domain.wording import spoken
from ms4_es.domain.zone import Instant
from ms4_es.errors import LedgerError
from ms4_es.law.assess import Docket
from ms4_es.law.findings import findings_at
from ms4_es.law.statement.model import Finding


class Unlawful(LedgerError):
    """An act that the ordinance does not allow. Nothing was stored. If it did happen, record it with a reason."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join(map(finding_told, self.findings))


def finding_told(finding: Finding) -> str:
    lawful = f" It would be lawful from {spoken(finding.lawful_from)}." if finding.lawful_from else ""
    return f"{finding.code}: {finding.message}{lawful} ({finding.law}; {finding.basis})"


def check_possible(after: Docket, before: Case | None, drafts: Mapping[int, Draft], problems: Problems) -> None:
    """A fault that appears in an older entry is laid to the void, or else the new fact, that caused it."""
    zone = after.town.zone
    faults = [*impossibilities(after.acts, zone)]
    if before and any(fault.entry not in drafts for fault in faults):
        old = {fault[:2] for fault in impossibilities(before.acts(zone), zone)}
        faults = [fault for fault in faults if fault[:2] not in old]
    cause = min(drafts.values(), key=lambda draft: draft.kind is not EntryVoided)
    for entry, field, message in faults:
        if entry in drafts:
            problems.add(drafts[entry], field, message)
        elif cause.kind is EntryVoided:
            mend = "void that entry too, or replace this one in the same step with `ms4 correct` or an import"
            problems.add(cause, "entry", f"the void would orphan entry {entry} ({field}: {message}); {mend}")
        else:
            problems.add(cause, "at", f"it contradicts entry {entry} ({field}: {message})")


def new_findings(after: Docket, before: Case | None, now: Instant) -> list[Finding]:
    """What the new entries bring to light. A corrected entry does not make its own old findings new."""
    found = findings_at(after, after.at(now), now)
    if not (found and before):
        return [*found.values()]
    docket = Docket(before, after.town)
    successor = {each.replaces: each.entry for each in after.case.entries if each.replaces}
    old = {
        (code, successor.get(entry, entry), about) for code, entry, about in findings_at(docket, docket.at(now), now)
    }
    return [finding for key, finding in found.items() if key not in old]


def stopping(findings: Iterable[Finding], after: Docket, new: Mapping[int, Draft]) -> Iterator[Finding]:
    """Unlawful acts that are new, or that follow a back-dated fact. What only reveals an earlier fault is let in."""
    order = {act.entry: act.index for act in after.acts}
    first = min((order[entry] for entry in new if entry in order), default=len(order))
    return (each for each in findings if each.level == "unlawful" and order[each.entries[0]] >= first)
