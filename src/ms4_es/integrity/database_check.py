"""Vouches for the database around the log: its pages, indexes, triggers and views."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ms4_es.advisories import advise
from ms4_es.errors import Damaged
from ms4_es.session import LedgerSession
from ms4_es.store.flaws import Flaw
from ms4_es.store.lookups.recorded_times import clock_behind
from ms4_es.store.side_check import flaws_sought

_MOST_NAMED = 8


@contextmanager
def whole_file_checked(session: LedgerSession) -> Iterator[None]:
    """Checks the database while the caller checks the log, whose faults are the graver and are raised first."""
    database = session.database
    with flaws_sought(database) as outcome:
        yield
        flaws = outcome()
    if doubt := clock_behind(session.log, session.clock(), session.log.head()):
        advise("clock", doubt)
    if flaws:
        raise Damaged(
            f"{database.label} is damaged: {described(flaws)}. Its log is whole, so `ms4 repair` rebuilds the rest"
        )


def described(flaws: Sequence[Flaw]) -> str:
    more = [f"and {len(flaws) - _MOST_NAMED} more"] if len(flaws) > _MOST_NAMED else []
    return "; ".join([*map(str, flaws[:_MOST_NAMED]), *more])
