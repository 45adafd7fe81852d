"""Keeps the tables whose rows come from a town's own streams, and from no case."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from ms4_es.reports.projection import Register, Row
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import Streams, changed_streams, streams_named, streams_under
from ms4_es.store.tables import ALL_CASES, Tables


def _rows(session: LedgerSession, table: Register, streams: Streams, known_at: int) -> Iterable[Row]:
    towns, rows = session.towns(known_at), partial(table.rows, session) if table.takes_session else table.rows
    for name, entries in streams.items():
        town = towns[entries[0].town or ""]
        yield from ((name, town.id, *row) for row in rows(entries, town))


def update(session: LedgerSession, table: Register, position: int, head: int) -> None:
    """Inside the caller's write. A table at position 0 is empty."""
    database = session.database
    for prefix in table.under:
        names = changed_streams(database, prefix, position, head) if position else []
        streams = streams_named(database, names, head) if position else streams_under(database, prefix, head)
        if streams:
            Tables(database).replace(table.name, names, [*_rows(session, table, streams, head)])


def differs(session: LedgerSession, table: Register) -> bool:
    """Whether its rows are not what the entries give, up to the one that it is current to."""
    database, store = session.database, Tables(session.database)
    with database.reading():
        position = store.positions()[table.name][1]
        streams = {
            name: own for prefix in table.under for name, own in streams_under(database, prefix, position).items()
        }
        ours = Counter(_rows(session, table, streams, position))
        return ours != Counter(store.history(table.name, ALL_CASES))
