"""The numbers by which a case's files go at its hearing, in its decision and in its record."""

from itertools import count

from ms4_es.domain.case import Case
from ms4_es.domain.events import EvidenceAttached


def exhibit_numbers(case: Case) -> dict[int, int]:
    """By entry, from 1 in the order attached. A correction keeps its number, and a void leaves a gap."""
    numbers, unused = dict[int, int](), count(1)
    for entry in case.entries:
        if isinstance(entry.fact, EvidenceAttached):
            numbers[entry.entry] = numbers.get(entry.replaces or 0) or next(unused)
    return numbers
