"""One case, entry by entry."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from ms4_es.domain.answer import Answer
from ms4_es.domain.case import Case
from ms4_es.domain.events import EntryVoided
from ms4_es.domain.zone import Instant
from ms4_es.law.statement.build import state
from ms4_es.law.statement.model import Deadline, Money
from ms4_es.law.statement.narration import summary
from ms4_es.privacy.purged import without_purged_names
from ms4_es.session import AsOf, KnownAt, LedgerSession


@dataclass(frozen=True, slots=True)
class Step(Answer):
    """A case just after one of its entries, on what was known then."""

    entry: int
    type: str
    at: date | datetime
    recorded_at: str
    operator: str
    summary: str
    as_of: date | datetime
    status: str
    money: Money
    deadlines: tuple[Deadline, ...]


def steps(session: LedgerSession, case_id: str, as_of: AsOf = None, known_at: KnownAt = None) -> Iterator[Step]:
    """After each entry, the case as of the latest fact known by then, or as of `as_of` if that is given."""
    case, town, _ = session.case(case_id, known_at)
    latest: tuple[Instant, str] = (0, "")
    for count, entry in enumerate(without_purged_names(session, case.entries), 1):
        if type(entry.fact) is not EntryVoided:  # a void counts at every date
            latest = max(latest, (town.zone.span(entry.fact.at)[1], entry.fact.at))
        known = [*case.entries[:count], *([case.voids[entry.replaces]] if entry.replaces else [])]
        when = town.zone.read(latest[1]) if as_of is None else session.as_of(as_of, town.zone)
        then = state(Case(known), session.town(entry.town or "", entry.transaction[1]), when, entry.entry)
        heading = entry.entry, entry.type, town.zone.read(entry.fact.at), entry.recorded_at, entry.operator
        yield Step(*heading, summary(entry.fact), then.as_of, then.status, then.money, then.deadlines)
