"""A row of no known type is one fault. The rows that depend on it must not be blamed for its absence."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache

from ms4_es.domain.catalog import FACT_TYPES
from ms4_es.domain.events import Event, Opening
from ms4_es.domain.wording import normalized
from ms4_es.recording.submissions.submission import Filing, Submission


def allowing_for(untyped: list[tuple[int, Submission]], filings: list[Filing]) -> list[Filing]:
    """Adds a broken filing of the type that each row resembles, and sets aside the cases that one may have opened."""
    opened = {filing.case for filing in filings if issubclass(filing.kind, Opening)}
    cases, unopened, stand_ins = {filing.case for filing in filings}, set(), []
    for order, row in untyped:
        fields = row.fields if isinstance(row.fields, Mapping) else {}
        case, kind = " ".join(str(fields.get("case", "")).split()), _resembled(str(fields.get("type", ""))[:100])
        if issubclass(kind, Opening) if kind else case not in opened:
            unopened.add(case)
        elif kind and case in cases:
            stand_ins.append(Filing(row.where, (), None, kind, order, {}, {}, case, broken=True))
    return [filing for filing in filings + stand_ins if filing.case not in unopened]


@lru_cache(maxsize=64)  # a file may make one mistake on every row
def _resembled(name: str) -> type[Event] | None:
    kinds = {normalized(each): kind for each, kind in FACT_TYPES.items()}
    return next((kinds[match] for match in get_close_matches(normalized(name), kinds, 1, 0.7)), None)
