"""A case's balance over time: at each point, what a statement as of that moment says."""

from bisect import bisect_left
from datetime import datetime
from decimal import Decimal

from ms4_es.domain.money import decimal
from ms4_es.domain.zone import HORIZON, Instant
from ms4_es.law.case_file import CaseFile
from ms4_es.law.receivables.postings import Posting, totals_of
from ms4_es.law.statement.model import Statement
from ms4_es.session import LedgerSession

MOST_STEPS = 200  # points for one run of daily fines; a longer run is sampled evenly


def balance_history(
    session: LedgerSession, statement: Statement, party: str | None = None
) -> list[tuple[datetime, Decimal]]:
    """From the case's first fact to the statement's own time. Each balance holds until the next point."""
    with session.database.reading():
        case, town, _ = session.case(statement.case, statement.known_at)
    now = town.zone.through(statement.as_of)
    file = CaseFile(case, town)
    debtors = {position.record.debtor for position in file.at(now).owed_by(party).parties} if party else None
    postings = [posting for posting in file.postings if debtors is None or posting.debtor in debtors]
    changes = {act.at for act in file.acts} | {step for posting in postings for step in _steps(posting, now)}
    first = min(changes, default=HORIZON)
    seconds = {-(-change // 1000) * 1000 for change in changes}  # up to whole seconds
    instants = sorted(instant for instant in {*seconds, now} if first <= instant <= now)
    return [(town.zone.local(instant), decimal(totals_of(postings, instant).balance)) for instant in instants]


def _steps(posting: Posting, now: Instant) -> range:
    run = posting.run.before(now + 1)
    instants = range(run.first, run.end, run.step)
    owed = instants[bisect_left(instants, posting.owed_from) :]
    return owed[:: len(owed) // MOST_STEPS + 1]
