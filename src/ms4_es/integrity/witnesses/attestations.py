"""What outside parties said of a checkpoint's time, and what follows for the entries.

One attestation gives two bounds, of unequal strength. The entries in the checkpoint existed by its time, if the
outside party's key and clock are sound. The entries after it were not yet recorded, if the checkpoint was also the
whole ledger when it was shown: nobody outside can see that, since an old checkpoint can be witnessed at any later time.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Literal

from ms4_es.domain.wording import entries_named, sentence
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.recorded_times import TOLERANCE, stamp

_RECORDED_AT = re.compile(rb'"recorded_at":"([^"]*)"')


@dataclass(frozen=True, slots=True)
class Attestation:
    """An outside party's statement that it was shown the first `size` entries at a time."""

    kind: Literal["timestamp", "cosignature"]
    by: str
    at: datetime
    size: int
    checked: bool  # against a key or a root certificate that the verifier chose; if not, anyone could have made it


@dataclass(frozen=True, slots=True)
class Interval:
    """When a run of entries was recorded, going by outside clocks."""

    first: int
    last: int
    not_before: Attestation | None  # the latest whose checkpoint lacks them
    existed_by: Attestation | None  # the earliest whose checkpoint has them


@dataclass(frozen=True, slots=True)
class Misdated:
    """A run of entries whose own times of recording fall outside their interval."""

    first: int
    last: int
    fault: Literal["backdated", "ahead"]
    claimed: datetime  # by the first of them
    against: Attestation


def in_utc(moment: datetime) -> str:
    return stamp(moment)[:19].replace("T", " ") + " UTC"


def attested(attestation: Attestation, *, flagged: bool = True) -> str:
    """Such as: 2026-03-01 09:00:00 UTC (timestamp by Example TSA)."""
    flag = ", not checked" if flagged and not attestation.checked else ""
    return f"{in_utc(attestation.at)} ({attestation.kind} by {attestation.by}{flag})"


def run_named(run: Interval | Misdated) -> str:
    return sentence(entries_named(range(run.first, run.last + 1)))


def intervals(attestations: Sequence[Attestation], entries: int) -> list[Interval]:
    """Split the entries into intervals. With no attestation, there are none."""
    ordered = sorted(attestations, key=lambda attestation: attestation.size)
    groups = [[*same] for _, same in groupby(ordered, key=lambda attestation: attestation.size)]
    earliest: list[Attestation] = []
    for group in reversed(groups):
        earliest.append(
            min([*group, *earliest[-1:]], key=lambda attestation: (attestation.at, not attestation.checked))
        )
    found, first, latest = [], 1, None
    for group, existed_by in zip(groups, reversed(earliest), strict=True):
        found.append(Interval(first, min(group[0].size, entries), latest, existed_by))
        first = group[0].size + 1
        latest = max([*group, *filter(None, [latest])], key=lambda attestation: (attestation.at, attestation.checked))
    if latest:
        found.append(Interval(first, entries, latest, None))
    return [interval for interval in found if interval.first <= interval.last]


def misdated(session: LedgerSession, found: Iterable[Interval]) -> Iterator[Misdated]:
    for interval in found:
        before, after = interval.not_before, interval.existed_by
        floor, ceiling = stamp(before.at - TOLERANCE) if before else "", stamp(after.at + TOLERANCE) if after else "~"
        lines = enumerate(session.log.lines(interval.first - 1, interval.last), interval.first)
        claims = ((number, match[1].decode()) for number, line in lines if (match := _RECORDED_AT.search(line)))
        judged = ((before if at < floor else after if at > ceiling else None, number, at) for number, at in claims)
        for against, run in groupby(judged, key=lambda row: row[0]):
            if against:
                (_, first, at), *rest = run
                fault: Literal["backdated", "ahead"] = "backdated" if against is before else "ahead"
                yield Misdated(first, first + len(rest), fault, datetime.fromisoformat(at), against)


def describe_misdating(run: Misdated) -> str:
    claims = "claims to have been recorded at" if run.first == run.last else "claim times of recording from"
    if run.fault == "ahead":
        fact = f"was already in a checkpoint by {attested(run.against)}. The town's clock was ahead"
        fact = fact if run.first == run.last else fact.replace("was", "were", 1)
    else:
        fact = (
            f"the ledger that was witnessed later, at {attested(run.against)}, ended at entry {run.against.size}. "
            "Either the time is false, or that witness was shown less than the whole ledger"
        )
    return f"{run_named(run)} {claims} {in_utc(run.claimed)}, but {fact}."
