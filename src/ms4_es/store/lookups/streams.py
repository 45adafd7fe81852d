"""The aggregates of the towns' books. Each is found by its stream's id, so no other command pays for them."""

from collections.abc import Collection, Iterable, Sequence

from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import Cash
from ms4_es.store.codec import decode_all, topic_of
from ms4_es.store.database import Database
from ms4_es.store.tables import Tables, table_name

Streams = dict[str, list[AnyEntry]]
_SELECT = "SELECT topic, state FROM stored_events WHERE notification_id + 0 <= ? AND originator_id"
_ORDER = "originator_id, originator_version"
_CASH = "receipts"  # the projection's table of each case's payments


def _grouped(rows: Sequence[tuple[str, bytes]]) -> Streams:
    streams: Streams = {}
    for entry in decode_all(rows):
        streams.setdefault(entry.originator_id, []).append(entry)
    return streams


def _bounds(prefix: str) -> list[str]:
    return [prefix, prefix[:-1] + ";"]  # a semicolon is the character after a colon


def streams_named(database: Database, names: Iterable[str], known_at: int) -> Streams:
    return _grouped(database.query_in(f"{_SELECT} IN", names, known_at, order=_ORDER))


def streams_under(database: Database, prefix: str, known_at: int) -> Streams:
    """Those whose ids begin with a prefix, which ends with a colon."""
    sql = f"{_SELECT} >= ? AND originator_id < ? ORDER BY {_ORDER}"
    return _grouped(database.query(sql, [known_at, *_bounds(prefix)]))


def stream_entries(database: Database, name: str, known_at: int) -> list[AnyEntry]:
    return streams_named(database, [name], known_at).get(name, [])


def any_under(database: Database, prefix: str) -> bool:
    sql = "SELECT 1 FROM stored_events WHERE originator_id >= ? AND originator_id < ? LIMIT 1"
    return bool(database.query(sql, _bounds(prefix)))


def changed_streams(database: Database, prefix: str, after: int, through: int) -> list[str]:
    sql = "SELECT DISTINCT originator_id FROM stored_events WHERE notification_id > ? AND notification_id <= ?"
    return [name for (name,) in database.query(sql, [after, through]) if name.startswith(prefix)]


def cases_naming(database: Database, receipts: Collection[str], head: int) -> set[str]:
    """The cases whose cash may name one of some receipts: by the projection as far as it goes, and then by the log."""
    position = Tables(database).positions().get(_CASH, ("", 0))[1]
    position = position if position <= head else 0
    stored = database.query_in(
        f"SELECT case_id FROM {table_name(_CASH)} WHERE receipt IN", receipts if position else ()
    )
    sql = "SELECT topic, state FROM stored_events WHERE notification_id > ? AND topic IN (?, ?)"
    later = decode_all(database.query(sql, [position, topic_of("FinePaid"), topic_of("PaymentReturned")]))
    named = {entry.case or "" for entry in later if isinstance(entry.fact, Cash) and entry.fact.receipt in receipts}
    return named | {case for (case,) in stored}


def latest_under(database: Database, prefix: str) -> str | None:
    """The id of the stream that was begun last."""
    sql = "SELECT originator_id FROM stored_events WHERE originator_id >= ? AND originator_id < ?"
    rows = database.query(
        f"{sql} AND originator_version = 1 ORDER BY notification_id + 0 DESC LIMIT 1", _bounds(prefix)
    )
    return rows[0][0] if rows else None


def latest_in(database: Database, name: str) -> AnyEntry | None:
    sql = "SELECT topic, state FROM stored_events WHERE originator_id = ? ORDER BY originator_version DESC LIMIT 1"
    return next(iter(decode_all(database.query(sql, [name]))), None)
