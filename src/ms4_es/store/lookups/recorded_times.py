"""Times of recording, and clocks that were wrong.

Times never decrease, except at a `ClockCorrected`. An entry counts as known from its own time, or from a later
correction's if that is sooner. Those times never decrease at all, so what is known at any time is a prefix of the log.
"""

from bisect import bisect_right
from datetime import UTC, datetime, timedelta
from functools import partial

from ms4_es.advisories import advise
from ms4_es.domain.entry import CASE_STREAM, AnyEntry
from ms4_es.domain.events import ClockCorrected
from ms4_es.domain.wording import counted, entries_named
from ms4_es.errors import Damaged
from ms4_es.store.log import Log
from ms4_es.store.lookups.own_entries import own_entries
from ms4_es.store.lookups.streams import any_under

TOLERANCE = timedelta(minutes=10)  # between two clocks that are both fit to use
_LONG_SILENCE = timedelta(days=300)  # a wrong year is the usual slip


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def time_of(entry: AnyEntry) -> datetime:
    return datetime.fromisoformat(entry.recorded_at)


def in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _entry(log: Log, number: int) -> AnyEntry:
    if found := log.entry(number):
        return found
    raise Damaged(f"entry {number} is missing", code="unreadable_entry")


def known_by(log: Log, moment: datetime, head: int) -> int:
    """The last entry that was known by then."""
    corrections = [entry for entry in own_entries(log.database, ClockCorrected) if entry.entry <= head]

    def known_from(number: int) -> str:
        return min([_entry(log, number).recorded_at, *(c.recorded_at for c in corrections if c.entry > number)])

    return bisect_right(range(1, head + 1), stamp(moment), key=known_from)


def dated_ahead(log: Log, now: datetime, head: int) -> range:
    """The entries whose time is still to come, if the last one's is by more than two good clocks could differ."""
    if not head or time_of(_entry(log, head)) - now <= TOLERANCE:
        return range(0)
    return range(known_by(log, now, head) + 1, head + 1)


def clock_behind(log: Log, now: datetime, head: int) -> str | None:
    if not (ahead := dated_ahead(log, now, head)):
        return None
    return (
        f"This clock is behind the ledger, whose last entry is dated {in_utc(time_of(_entry(log, head)))}. New entries "
        f"bear that time too, and what was known today leaves out {entries_named(ahead)}. If this clock is wrong, set "
        f"it. If it is right, another was ahead: correct the ledger's clock from entry {ahead[0]}."
    )


def clock_against_the_database(log: Log, now: datetime) -> str | None:
    if (theirs := log.database.own_time()) and abs(now - theirs) > TOLERANCE:
        how = "ahead of" if now > theirs else "behind"
        return (
            f"This clock says {in_utc(now)}, which is {how} the database's, {in_utc(theirs)}. Set whichever is wrong."
        )
    return None


def clock_ahead(log: Log, now: datetime) -> str | None:
    """Why this clock seems to be ahead. Every later entry would bear its time, so a write stops for that.

    A database server has a clock to compare. A file shows only a long silence. That counts if the file itself was not
    written meanwhile, as a restored copy is, or if it comes to about whole years.
    """
    if theirs := log.database.own_time():
        return clock_against_the_database(log, now) if now > theirs else None
    silence = now - time_of(_entry(log, head)) if (head := log.head()) else timedelta()
    if silence <= _LONG_SILENCE or not any_under(log.database, CASE_STREAM):  # one that was only set up may lie unused
        return None
    written = log.database.last_written() or now
    if now - written > _LONG_SILENCE or silence.days % 365 <= 65 or silence.days % 365 >= 360:
        return f"This clock says {in_utc(now)}, {counted(silence.days, 'day')} after the last entry. Check the year."
    return None


def next_recorded_at(log: Log, now: datetime) -> str:
    """Never before the last entry's. Any doubt about the clock is reported once the caller's transaction ends."""
    if not (head := log.head()):
        return stamp(now)
    last = _entry(log, head)
    doubts = [warning for warning in (clock_against_the_database(log, now), clock_behind(log, now, head)) if warning]
    if doubt := " ".join(doubts):
        log.database.after_commit("clock", partial(advise, "clock", doubt))
    return max(stamp(now), last.recorded_at)
