"""Facts as a proposal holds them, and as they are submitted again on approval."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from ms4_es.access.commit import GENERATED_ID
from ms4_es.access.policy import NOT_YET_APPROVED
from ms4_es.access.proposals import Payload, Request
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, EVENT_TYPES, FACT_TYPES
from ms4_es.domain.events import Event, EvidenceAttached
from ms4_es.domain.events.controls import Action
from ms4_es.domain.wording import counted
from ms4_es.errors import LedgerError
from ms4_es.law.statement.narration import describe_value, summary
from ms4_es.recording.change import Change
from ms4_es.recording.parse import Filing, Submission
from ms4_es.store.side_tables.blobs import seal, value_in

_MOST_DESCRIBED = 3


def request_for(change: Change, anyway: str | None, files: Iterable[bytes]) -> Request:
    payload, secrets = payload_for(change)
    if len(payload) > _MOST_DESCRIBED:
        cases = counted(len({filing.case for filing in change.new} - {None}), "case")
        words = f"{'An import' if change.is_import else 'A batch'} of {counted(len(payload), 'fact')}, in {cases}"
    else:
        words = ". ".join(_describe(filing.fact) for filing in change.submitted)
    action: Action = "import" if change.is_import else "record"
    return Request(action, words, payload, anyway if change.stops else None, [*files, *secrets])


def payload_for(change: Change) -> tuple[list[dict[str, Any]], list[bytes]]:
    """Saves only the submitted fields, since defaults are computed again on approval. Also gives the sealed names."""
    payload, secrets = [], []
    referred_to = {filing.target.id for filing in change.submitted if isinstance(filing.target, Filing)}
    for filing in change.submitted:
        fact = {"type": filing.kind.__name__, "case": filing.case, **filing.header, **filing.fields}
        if filing.id in referred_to or not (filing.id or "").startswith(GENERATED_ID):
            fact["id"] = filing.id
        if filing.target:
            fact["entry"] = f"id:{filing.target.id}" if isinstance(filing.target, Filing) else filing.target
        if CONFIDENTIAL_FIELD in fact:
            secret = seal(fact.pop(CONFIDENTIAL_FIELD))
            fact["sealed"] = secret.commitment
            secrets.append(secret.salt + secret.value.encode())
        if filing.numbered:  # it is given on approval, so a rejection leaves no gap
            del fact[filing.numbered]
        if filing.declared_new:
            fact["violation"] = "new"
        if fact.get("approved_by") == NOT_YET_APPROVED:
            del fact["approved_by"]
        fact |= {"replaces": filing.replaces, "estimated": filing.estimated or None}
        payload.append({name: value for name, value in fact.items() if value is not None})
    return payload, secrets


def _describe(fact: Event) -> str:
    """It names no approver, since that is whoever approves the proposal, and no file, which may be purged."""
    if isinstance(fact, EvidenceAttached):
        return "A file attached"
    unapproved = replace(fact, approved_by=None) if hasattr(fact, "approved_by") else fact
    return f"{summary(unapproved)[:300]} ({describe_value('when', fact.at)})"


def resubmitted(payload: Payload, enclosures: Mapping[str, bytes]) -> tuple[list[Submission], list[bytes]]:
    """The facts, and the files that they attach."""
    submissions, files = [], []
    for place, fact in enumerate(payload, 1):
        fields = {name: value for name, value in fact.items() if name not in ("replaces", "estimated", "sealed")}
        if digest := fact.get("sealed") or fact.get("sha256"):
            if digest not in enclosures:
                raise LedgerError("this copy of the ledger lacks a file or a name that it held; have it sent again")
            if "sealed" in fact:
                fields[CONFIDENTIAL_FIELD] = value_in(enclosures[digest])
            else:
                files.append(enclosures[digest])
        kind = None if fact["type"] in FACT_TYPES else EVENT_TYPES[fact["type"]]
        where = f"fact {place}" if len(payload) > 1 else ""
        submissions.append(Submission(fields, where, tuple(fact.get("estimated", ())), fact.get("replaces"), kind))
    return submissions, files
