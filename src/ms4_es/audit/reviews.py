"""Gives each fault an id that lasts while the fault is the same, and sets aside those that were reviewed."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256

from ms4_es.access.commit import transaction
from ms4_es.audit.results import Audit, AuditTest, Fault, Review
from ms4_es.domain.events import NO_LEGAL_EFFECT, FaultReviewed
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem, Refused
from ms4_es.integrity.reviews import FaultReview, record_reviews
from ms4_es.session import LedgerSession, reason_in
from ms4_es.store.lookups.own_entries import own_entries

# These faults are signs of tampering. They concern no one period, and no review sets them aside.
OF_THE_WHOLE_LEDGER = ("projections", "backdated_log")
# These faults quote a balance that grows by itself, so the case's last fact stands for the sum.
_QUOTING_A_BALANCE = ("expiring_debts", "closed_owing")
_AGE, _DOLLARS = re.compile(r"[\d,]+ days?\b"), re.compile(r"\$[\d,]+\.\d\d")
_ID_LENGTH = 16


def with_ids(session: LedgerSession, test: AuditTest, known_at: int) -> AuditTest:
    """An id hashes the test, the case, the entries and the message, less the figures that change with time."""
    seen: Counter[str] = Counter()
    faults = []
    for fault in test.faults:
        gist = fault.id or _AGE.sub("days", fault.message)
        if test.name in _QUOTING_A_BALANCE and fault.case:
            entries = session.case(fault.case, known_at)[0].entries
            last = max(entry.entry for entry in entries if not isinstance(entry.fact, NO_LEGAL_EFFECT))
            gist = _DOLLARS.sub(f"the balance at entry {last}", gist)
        seen[key := json.dumps([test.name, fault.case, fault.entries, gist])] += 1
        faults.append(replace(fault, id=sha256(f"{key},{seen[key]}".encode()).hexdigest()[:_ID_LENGTH]))
    return replace(test, faults=tuple(faults))


def reviews_known(session: LedgerSession, known_at: int) -> dict[str, Review]:
    """By the fault's id."""
    return {
        entry.fact.fault: Review(entry.entry, entry.operator, entry.fact.approved_by, entry.fact.reason)
        for entry in own_entries(session.database, FaultReviewed)
        if entry.entry <= known_at
    }


def without_reviewed(test: AuditTest, reviews: Mapping[str, Review]) -> AuditTest:
    if test.name in OF_THE_WHOLE_LEDGER:
        return test
    reviewed = tuple(replace(fault, review=reviews[fault.id]) for fault in test.faults if fault.id in reviews)
    return replace(test.with_faults(fault for fault in test.faults if fault.id not in reviews), reviewed=reviewed)


def mark_reviewed(
    session: LedgerSession, audit: Audit, ids: Iterable[str], reason: str, approved_by: str | None
) -> FaultReview:
    """Marks some of an audit's faults, all or none. One that is marked already is passed over."""
    wanted, reason = [*dict.fromkeys(str(id).strip().lower() for id in ids)], reason_in(reason)
    found = {fault.id: (test, fault) for test in audit.tests for fault in (*test.faults, *test.reviewed)}
    _check_ids(wanted, found)
    with transaction(session) as tx:
        done = reviews_known(session, session.log.head())
        marks = [
            {"fault": fault.id, "test": test.name, "message": with_case(test, fault), "reason": reason}
            for test, fault in (found[id] for id in wanted if id not in done)
        ]
        return record_reviews(tx, marks, approved_by) if marks else FaultReview(tuple(wanted), ())


def _check_ids(wanted: Sequence[str], found: Mapping[str, tuple[AuditTest, Fault]]) -> None:
    causes = [] if wanted else ["none is chosen; choose at least one"]
    for id in wanted:
        if id not in found:
            causes.append(f"the audit has no fault {quoted(id)}; it may have changed, or be in another period's audit")
        elif found[id][0].name in OF_THE_WHOLE_LEDGER:
            causes.append(f"{id} is a sign of tampering, which no review sets aside; find its cause")
    if causes:
        raise Refused(Problem("", "faults", cause) for cause in causes)


def with_case(test: AuditTest, fault: Fault) -> str:
    return f"{fault.case}: {test.in_words(fault)}" if fault.case else test.in_words(fault)
