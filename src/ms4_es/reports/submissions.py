"""What the public has sent online. Each one's status comes from the log, where its entries have predictable ids."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from ms4_es.access.proposals import waiting_facts
from ms4_es.domain.answer import Answer
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import SubmissionRefused
from ms4_es.domain.wording import quoted
from ms4_es.domain.zone import instant_of
from ms4_es.errors import NotFound
from ms4_es.privacy.rewording import Rewording
from ms4_es.session import LedgerSession, named
from ms4_es.store.side_tables.public import Kind, SubmissionRow, SubmissionTable

Status = Literal["waiting", "proposed", "accepted", "refused"]
# Each kind's title, and the fact that accepting it records.
KINDS: dict[Kind, tuple[str, str]] = {
    "compliance": ("Report of compliance", "ComplianceReported"),
    "plan": ("Plan for correction", "PlanSubmitted"),
    "hearing": ("Demand for a hearing", "AppealFiled"),
    "discharge": ("Report of a discharge", "ComplaintReceived"),
}


@dataclass(frozen=True, slots=True)
class PublicSubmission(Answer):
    """It holds nothing that the sender typed."""

    receipt: str
    kind: Kind
    title: str
    town: str
    case: str | None  # a resident's report has none until it is accepted
    party: str | None
    sent: datetime
    sha256: str
    photos: int
    status: Status
    entry: int | None = None  # the fact, the proposal or the refusal
    decided: datetime | None = None
    decided_by: str | None = None
    reason: str | None = None  # why it was refused

    @property
    def is_open(self) -> bool:
        return self.status in ("waiting", "proposed")


@dataclass(frozen=True, slots=True)
class SubmissionReview(Answer):
    """What staff read before they decide. A resident's name is taken out of the words and the place."""

    submission: PublicSubmission
    words: str
    place: str
    violations: tuple[str, ...]
    photos: dict[int, str]  # the hash of each that is still stored, by its number
    has_sender: bool


def accepted_id(receipt: str) -> str:
    return f"online-{receipt}"


def refused_id(receipt: str) -> str:
    return f"online-{receipt}/refused"


def described(session: LedgerSession, rows: Sequence[SubmissionRow], known_at: int = 2**62) -> list[PublicSubmission]:
    if not rows:
        return []
    with session.database.reading():
        ids = [name for row in rows for name in (accepted_id(row.receipt), refused_id(row.receipt))]
        logged = {name: entry for name, entry in session.log.with_ids(ids).items() if entry.entry <= known_at}
        waiting = [made for made in waiting_facts(session) if made.entry <= known_at]
        towns = session.towns(session.log.head())
    proposed = {fact.get("id"): made.entry for made in waiting for fact in made.payload}
    found = []
    for row in rows:
        zone, (title, fact_type) = towns[row.town].zone, KINDS[row.kind]
        fact, refusal = logged.get(accepted_id(row.receipt)), logged.get(refused_id(row.receipt))
        proposal = proposed.get(accepted_id(row.receipt))
        status: Status = "proposed" if proposal else "waiting"
        outcome: AnyEntry | None = None
        if fact and fact.type == fact_type and zone.span(fact.fact.at)[0] == row.sent * 1000:
            status, outcome = "accepted", fact
        elif refusal and isinstance(refusal.fact, SubmissionRefused) and not proposal:
            status, outcome = "refused", refusal
        found.append(
            PublicSubmission(
                receipt=row.receipt,
                kind=row.kind,
                title=title,
                town=row.town,
                case=row.case_id or (outcome.case if outcome else None),
                party=row.party or None,
                sent=zone.local(row.sent * 1000),
                sha256=row.digest,
                photos=row.photos,
                status=status,
                entry=outcome.entry if outcome else proposal,
                decided=zone.local(instant_of(datetime.fromisoformat(outcome.recorded_at))) if outcome else None,
                decided_by=outcome.operator if outcome else None,
                reason=outcome.fact.reason if outcome and isinstance(outcome.fact, SubmissionRefused) else None,
            )
        )
    return found


def submissions(session: LedgerSession, known_at: int = 2**62) -> list[PublicSubmission]:
    """Oldest first."""
    return described(session, SubmissionTable(session.database).rows(), known_at)


def open_submissions(session: LedgerSession, case: str | None = None) -> list[PublicSubmission]:
    """Those that wait for staff, or for a second person. Oldest first."""
    rows = [row for row in SubmissionTable(session.database).rows(is_open=1) if case in (None, row.case_id)]
    return [submission for submission in described(session, rows) if submission.is_open]


def row_of(session: LedgerSession, receipt: str) -> SubmissionRow:
    """The number may be typed without its hyphens."""
    number = "-".join(re.findall(".{1,4}", re.sub(r"[\s-]", "", named("receipt", receipt))))
    if rows := SubmissionTable(session.database).rows(receipt=number):
        return rows[0]
    raise NotFound(f"no submission has the receipt {quoted(receipt)}; check it in the report of submissions")


def review(session: LedgerSession, receipt: str) -> SubmissionReview:
    with session.database.reading():
        row = row_of(session, receipt)
        words, place = without_sender(session, row, row.words, row.place)
        photos = SubmissionTable(session.database).photo_hashes(row.receipt)
        violations = tuple(json.loads(row.violations))
        return SubmissionReview(described(session, [row])[0], words, place, violations, photos, bool(row.sender))


def sender_of(session: LedgerSession, receipt: str) -> str:
    """A resident's name and contact, which only a supervisor is shown."""
    return row_of(session, receipt).sender


def without_sender(session: LedgerSession, row: SubmissionRow, *texts: str) -> Iterator[str]:
    """Each text, with "the complainant" in place of the resident's name. The street of the place is spared."""
    for text in texts:
        fields = {"complainant": row.sender, "premises": row.place, "description": text}
        yield Rewording(session, [], fields).of_fields().get("description", text) if row.sender else text
