"""What a verification lets a stranger conclude, in words."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from ms4_es.domain.entry import AnyEntry
from ms4_es.integrity.verify import LIMITS, Verification
from ms4_es.integrity.witnesses.attestations import (
    Attestation,
    Interval,
    attested,
    describe_misdating,
    in_utc,
    run_named,
)

MOST_SHOWN = 10
EXISTED_BY = '"Existed by" rests on that outside party alone: on its key and its clock, and on nothing of the town\'s.'
NOT_BEFORE = (
    '"Not before" also rests on that checkpoint having been the whole ledger when it was witnessed. '
    "A witness can't see entries that were held back from it, and an old checkpoint can be witnessed late."
)
_FIXES = {"timestamp": "--timestamp-roots, with its authority's root", "cosignature": "--witness-key, with its key"}


def describe_verification(result: Verification, asked: AnyEntry | None) -> Iterator[str]:
    if not result.attachments_checked:
        yield "The companion file is not here, so attachments and the last entry's hash were not checked."
    if result.checkpoint_size is None:
        yield LIMITS
    else:
        size = result.checkpoint_size
        yield f"The checkpoint's signature is good, and the first {size:,} entries are as it saw them."
        yield "Entries after those are covered only by a later checkpoint."
    shown, wrong = result.intervals, result.misdated
    if asked:
        claimed = in_utc(datetime.fromisoformat(asked.recorded_at))
        yield f"By the town's own clock, entry {asked.entry} was recorded at {claimed}."
        shown = tuple(
            Interval(asked.entry, asked.entry, interval.not_before, interval.existed_by)
            for interval in shown
            if interval.first <= asked.entry <= interval.last
        )
    if not result.attestations:
        if asked or result.checkpoint_size is not None:
            yield "No timestamp or cosignature was given, so the times of recording rest on the town's clock."
        return
    if len(shown) > MOST_SHOWN:
        yield f"The last {MOST_SHOWN} of {len(shown):,} runs of entries follow. --entry picks one; --json gives all."
    yield from map(_describe_interval, shown[-MOST_SHOWN:])
    if any(interval.existed_by for interval in shown):
        yield EXISTED_BY
    if any(interval.not_before for interval in shown):
        yield NOT_BEFORE
    yield from describe_unchecked(result.attestations)
    yield from (f"Warning: {describe_misdating(misdated)}" for misdated in wrong[:MOST_SHOWN])
    if len(wrong) > MOST_SHOWN:
        yield f"Warning: {len(wrong) - MOST_SHOWN:,} more runs of entries are misdated. `ms4 audit` names them all."


def _describe_interval(interval: Interval) -> str:
    before, by = interval.not_before, interval.existed_by
    if before and by and before.at > by.at:
        before = None  # it was shown less than the whole ledger, so it bounds nothing
    bounds = [f"existed by {attested(by)}" if by else "", f"not before {attested(before)}" if before else ""]
    lead = f"{run_named(interval)}{'' if by else ' came'}"
    return f"{lead} {', and '.join(filter(None, bounds))}."


def describe_unchecked(attestations: Sequence[Attestation]) -> Iterator[str]:
    for kind, fix in _FIXES.items():
        if any(attestation.kind == kind and not attestation.checked for attestation in attestations):
            yield f"A {kind} was not checked, so anyone could have made it. To rely on it, give {fix}."
