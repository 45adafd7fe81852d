"""A batch as a proposal holds it, and as it is submitted again on approval."""

from collections.abc import Iterable, Mapping, Sequence

from ms4_es.access.gate import NeedsApproval
from ms4_es.access.proposals import Held, propose
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, EVENT_TYPES, FACT_TYPES
from ms4_es.domain.wording import counted
from ms4_es.errors import LedgerError
from ms4_es.law.statement.narration import describe_value, summary
from ms4_es.recording.batch import Batch
from ms4_es.recording.submissions.submission import Filing, Submission
from ms4_es.store.side_tables.blobs import seal

_SALT = 32  # bytes, before a confidential value
_MOST_TOLD = 3


def hold(batch: Batch, stopped: NeedsApproval, *, anyway: str | None, files: Iterable[bytes], named: set[str]) -> int:
    """It keeps what was said, and not what the ledger filled in. `named` has the ids that the caller gave."""
    enclosures, held = [*files], []
    referred_to = {filing.target.id for filing in batch.new if isinstance(filing.target, Filing)}
    for filing in sorted(batch.new, key=lambda filing: filing.order):
        said = {"type": filing.kind.__name__, "case": filing.case, **filing.header, **filing.fields}
        if batch.importing or filing.id in named or filing.id in referred_to:
            said["id"] = filing.id
        if filing.target:
            said["entry"] = f"id:{filing.target.id}" if isinstance(filing.target, Filing) else filing.target
        if CONFIDENTIAL_FIELD in said:
            secret = seal(said.pop(CONFIDENTIAL_FIELD))
            said["sealed"] = secret.commitment
            enclosures.append(secret.salt + secret.value.encode())
        said |= {"violation": "new"} if filing.declared_new else {}
        said |= {"replaces": filing.replaces, "estimated": filing.estimated or None}
        held.append({name: value for name, value in said.items() if value is not None})
    facts = [filing.fact for filing in sorted(batch.new, key=lambda filing: filing.order)[:_MOST_TOLD]]
    told = [f"{summary(fact)[:300]} ({describe_value('when', fact.at)})" for fact in facts]
    if len(held) > _MOST_TOLD:
        cases = counted(len({filing.case for filing in batch.new} - {None}), "case")
        told = [f"{'An import' if batch.importing else 'A batch'} of {counted(len(held), 'fact')}, in {cases}"]
    return propose(
        session=batch.session,
        action="import" if batch.importing else "record",
        summary=". ".join(told),
        held=held,
        reductions=stopped.reductions,
        anyway=anyway,
        enclosures=enclosures,
    )


def resubmitted(held: Sequence[Held], enclosures: Mapping[str, bytes]) -> tuple[list[Submission], list[bytes]]:
    """With the files that they attach."""
    submissions, files = [], []
    for place, each in enumerate(held, 1):
        fields = {name: value for name, value in each.items() if name not in ("replaces", "estimated", "sealed")}
        if digest := each.get("sealed") or each.get("sha256"):
            if digest not in enclosures:
                raise LedgerError("this copy of the ledger lacks a file or a name that it held; have it sent again")
            if "sealed" in each:
                fields[CONFIDENTIAL_FIELD] = enclosures[digest][_SALT:].decode()
            else:
                files.append(enclosures[digest])
        kind = None if each["type"] in FACT_TYPES else EVENT_TYPES[each["type"]]
        where = f"fact {place}" if len(held) > 1 else ""
        submissions.append(Submission(fields, where, tuple(each.get("estimated", ())), each.get("replaces"), kind))
    return submissions, files
