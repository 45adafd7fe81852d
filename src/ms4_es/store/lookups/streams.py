"""The aggregates of the towns' books. Each is found by its stream's id, so no other command pays for them."""

import re
from collections.abc import Iterable, Sequence, Set
from typing import Literal

from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.store.codec import decode_all, topic_of
from ms4_es.store.database import Database, prefix_bounds
from ms4_es.store.tables import Tables, table_name

Streams = dict[str, list[AnyEntry]]
_SELECT = "SELECT topic, state FROM stored_events WHERE notification_id + 0 <= ? AND originator_id"
_ORDER = "originator_id, originator_version"
# For each kind of number: the projection's table and column, and the types of entry that bear one in that field.
_NUMBERED = {
    "receipt": ("receipts", ("FinePaid", "PaymentReturned")),
    "number": ("citations", ("CitationIssued",)),
}


def _grouped(rows: Sequence[tuple[str, bytes]]) -> Streams:
    streams: Streams = {}
    for entry in decode_all(rows):
        streams.setdefault(entry.originator_id, []).append(entry)
    return streams


def streams_named(database: Database, names: Iterable[str], known_at: int) -> Streams:
    return _grouped(database.query_in(f"{_SELECT} IN", names, known_at, order=_ORDER))


def streams_under(database: Database, prefix: str, known_at: int) -> Streams:
    """Those whose ids begin with a prefix, which ends with a colon."""
    sql = f"{_SELECT} >= ? AND originator_id < ? ORDER BY {_ORDER}"
    return _grouped(database.query(sql, [known_at, *prefix_bounds(prefix)]))


def streams_mentioning(database: Database, prefix: str, texts: Set[str], known_at: int) -> Iterable[list[AnyEntry]]:
    """Those under a prefix that may have one of these texts in a stored line. Only a single text narrows the search."""
    if len(texts) != 1:
        return streams_under(database, prefix, known_at).values() if texts else ()
    holds = "INSTR(state, ?) > 0" if database.dialect == "sqlite" else "POSITION(? IN state) > 0"
    sql = f"SELECT DISTINCT originator_id FROM stored_events WHERE originator_id >= ? AND originator_id < ? AND {holds}"
    names = [name for (name,) in database.query(sql, [*prefix_bounds(prefix), min(texts).encode()])]
    return streams_named(database, names, known_at).values()


def stream_entries(database: Database, name: str, known_at: int) -> list[AnyEntry]:
    return streams_named(database, [name], known_at).get(name, [])


def any_under(database: Database, prefix: str) -> bool:
    sql = "SELECT 1 FROM stored_events WHERE originator_id >= ? AND originator_id < ? LIMIT 1"
    return bool(database.query(sql, prefix_bounds(prefix)))


def changed_streams(database: Database, prefix: str, after: int, through: int) -> list[str]:
    sql = "SELECT DISTINCT originator_id FROM stored_events WHERE notification_id > ? AND notification_id <= ?"
    return [name for (name,) in database.query(sql, [after, through]) if name.startswith(prefix)]


def cases_naming(
    database: Database, field: Literal["receipt", "number"], numbers: Set[DocumentNumber], head: int
) -> set[str]:
    """The cases that may have a payment, or a citation, with one of these numbers.

    It reads the stored projection as far as that goes, and then the log.
    """
    table, types = _NUMBERED[field]
    position = Tables(database).positions().get(table, ("", 0))[1]
    position = position if position <= head else 0
    sql = f'SELECT case_id, "{field}" FROM {table_name(table)} WHERE "{field}" LIKE ?'
    used = database.query(sql, [_pattern_for(numbers)]) if position else []
    sql = "SELECT topic, state FROM stored_events WHERE notification_id > ? AND topic IN"
    later = decode_all(database.query_in(sql, map(topic_of, types), position))
    used += [(entry.case, getattr(entry.fact, field)) for entry in later]
    return {case for case, number in used if number and DocumentNumber(number) in numbers}


def spellings(database: Database, prefix: str, numbers: Set[DocumentNumber]) -> dict[DocumentNumber, list[str]]:
    """How the ledger has written each of these cases' or receipts' numbers. `prefix` begins their streams' ids."""
    sql = (
        "SELECT originator_id FROM stored_events WHERE originator_id >= ? AND originator_id < ? "
        "AND originator_version = 1 AND originator_id LIKE ?"
    )
    found: dict[DocumentNumber, list[str]] = {}
    for (stream,) in database.query(sql, [*prefix_bounds(prefix), _pattern_for(numbers)]):
        if (number := DocumentNumber(stream.removeprefix(prefix))) in numbers:
            found.setdefault(number, []).append(number.text)
    return found


def _pattern_for(numbers: Set[DocumentNumber]) -> str:
    """A LIKE pattern that narrows the search for one number by its digits, which every spelling of it has."""
    digits = re.findall("[0-9]", next(iter(numbers)).key)[:20] if len(numbers) == 1 else []
    return "%".join(["", *digits, ""]) if digits else "%"


def latest_in(database: Database, name: str) -> AnyEntry | None:
    sql = "SELECT topic, state FROM stored_events WHERE originator_id = ? ORDER BY originator_version DESC LIMIT 1"
    return next(iter(decode_all(database.query(sql, [name]))), None)
