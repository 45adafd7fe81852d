"""The log, as an `eventsourcing` application. Entries never change, so reads up to a number need no shared snapshot."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, cast

from eventsourcing.application import AggregateNotFoundError, Application, Repository
from eventsourcing.persistence import ApplicationRecorder, EventStore, Recording
from eventsourcing.utils import Environment, EnvType

from ms4_es.domain.case import Case
from ms4_es.domain.catalog import EVENT_TYPES
from ms4_es.domain.entry import CASE_STREAM, TOWN_STREAM, AnyEntry
from ms4_es.domain.events import Opening
from ms4_es.errors import Damaged, LedgerError
from ms4_es.store.codec import NO_PREVIOUS, EntryMapper, decode, decode_all, topic_of
from ms4_es.store.database import LOG_COLUMNS, Database, Rows, prefix_bounds

PAGE = 2500
_FROM = "FROM stored_events WHERE"
_PREFIXED = "originator_id >= ? AND originator_id < ?"
_OPENINGS = ", ".join(f"'{topic_of(name)}'" for name, kind in EVENT_TYPES.items() if issubclass(kind, Opening))
_CASE, _VERSION = attrgetter("case"), attrgetter("version")


class CaseRepository(Repository[str]):
    """Gives the `Case` whose id follows "case:"."""

    def get(self, aggregate_id: str, *, version: int | None = None, **_: Any) -> Case:  # type: ignore[override]
        entries = cast(list[AnyEntry], [*self.event_store.get(aggregate_id, lte=version)])
        if not (entries and aggregate_id.startswith(CASE_STREAM)):
            raise AggregateNotFoundError(f"there is no case with the id {aggregate_id!r}")
        return _checked(entries)


class Log(Application[str]):
    """The application. Its recorder joins the database's own transactions, and `save` chains what it appends."""

    name = "ms4"
    log_section_size = PAGE
    repository: CaseRepository

    def __init__(self, database: Database) -> None:
        self.database = database
        self.has_blobs = True  # false for an export read without its companion file
        super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """The process's environment is left out, so that it can't choose another database."""
        return Environment(name, {})

    def construct_mapper(self) -> EntryMapper:
        return EntryMapper()

    def construct_recorder(self) -> ApplicationRecorder:
        return self.database.recorder

    def construct_repository(self) -> CaseRepository:
        return CaseRepository(self.events)

    def save(self, *objs: Any, **_: Any) -> list[Recording[str]]:
        """Appends entries, each with the hash of the one before. Only `access.commit` calls it."""
        with self.database.writing():
            last = self.database.query("SELECT leaf FROM stored_events ORDER BY notification_id DESC LIMIT 1")
            self._require_no_gap(objs)
            chain = EventStore(EntryMapper(last[0][0] if last else NO_PREVIOUS), self.recorder)
            for start in range(0, len(objs), PAGE):
                chain.put(objs[start : start + PAGE])
        return []  # nothing in this process follows the log, and an import's recordings would fill the memory

    def _require_no_gap(self, entries: Sequence[AnyEntry]) -> None:
        """A gap could never be repaired. The table's own constraints refuse only a repeat."""
        streams = [entry.originator_id for entry in entries]
        opened = {stream for stream, entry in zip(streams, entries, strict=True) if entry.version == 1}
        versions: Counter[str] = Counter()
        for stream, version in self.database.query_in(
            f"SELECT originator_id, originator_version {_FROM} originator_id IN", {*streams} - opened
        ):
            versions[stream] = max(version, versions[stream])
        for number, (stream, new) in enumerate(zip(streams, entries, strict=True), self.head() + 1):
            versions[stream] += 1
            if new.entry != number or new.version != versions[stream]:
                raise LedgerError(f"entry {new.entry} would leave a gap in the log or in {stream}; nothing was stored")

    def head(self) -> int:
        return self.database.query("SELECT MAX(notification_id) FROM stored_events")[0][0] or 0

    def entry(self, number: int) -> AnyEntry | None:
        rows = self.database.query(f"SELECT state {_FROM} notification_id = ?", [number]) if 0 < number < 2**62 else []
        return decode(rows[0][0]) if rows else None

    def entries(self, numbers: Iterable[int]) -> Sequence[AnyEntry]:
        return decode_all(self.database.query_in(f"SELECT topic, state {_FROM} notification_id IN", numbers))

    def with_ids(self, ids: Iterable[str]) -> dict[str, AnyEntry]:
        return {name: decode(line) for name, line in self.database.query_in(f"SELECT id, state {_FROM} id IN", ids)}

    def case(self, case_id: str, known_at: int) -> Case | None:
        try:
            case = self.repository.get(CASE_STREAM + case_id)
        except AggregateNotFoundError:
            return None
        known = [entry for entry in case.entries if entry.entry <= known_at]
        return case if len(known) == case.version else Case(known) if known else None

    def cases(self, case_ids: Iterable[str], known_at: int) -> Iterator[Case]:
        """Many cases at once, in the order of their ids. Those that don't exist are left out."""
        sql = f"SELECT topic, state {_FROM} notification_id + 0 <= ? AND originator_id IN"
        streams = sorted(CASE_STREAM + case_id for case_id in case_ids)
        rows = self.database.query_in(sql, streams, known_at, order="originator_id, originator_version")
        return (_checked([*own]) for _, own in groupby(decode_all(rows), key=_CASE))

    def case_ids(self, known_at: int, after: int = 0) -> list[str]:
        """The cases with an entry after one number and up to another, in order."""
        if after:
            sql = f"SELECT DISTINCT originator_id {_FROM} notification_id > ? AND notification_id <= ?"
            rows = self.database.query(sql, [after, known_at])
        else:
            sql = f"SELECT originator_id {_FROM} {_PREFIXED} AND originator_version = 1 AND notification_id + 0 <= ?"
            rows = self.database.query(sql, [*prefix_bounds(CASE_STREAM), known_at])
        return sorted(stream.removeprefix(CASE_STREAM) for (stream,) in rows if stream.startswith(CASE_STREAM))

    def case_ids_in(self, town: str, known_at: int) -> list[str]:
        """A case comes to a town only with an opening fact, so its latest one says where it is."""
        sql = f"SELECT originator_id, state {_FROM} topic IN ({_OPENINGS}) AND notification_id <= ?"
        latest = {row[0]: row[1] for row in self.database.query(f"{sql} ORDER BY notification_id", [known_at])}
        mark = f'"town":"{town}","case":'.encode()  # quotes inside a value are escaped, so only the envelope matches
        return sorted(stream.removeprefix(CASE_STREAM) for stream, line in latest.items() if mark in line)

    def town_lines(self, known_at: int) -> list[bytes]:
        rows = self.database.query(f"SELECT notification_id, state {_FROM} {_PREFIXED}", prefix_bounds(TOWN_STREAM))
        return [line for number, line in sorted(rows) if number <= known_at]

    def of_type(self, type_name: str, known_at: int) -> Iterator[AnyEntry]:
        sql = f"SELECT state {_FROM} topic = ? AND notification_id <= ? ORDER BY notification_id"
        return (decode(line) for (line,) in self.database.query(sql, [topic_of(type_name), known_at]))

    def of_types(self, type_names: Iterable[str], mentioning: str = "") -> Sequence[AnyEntry]:
        """All that are stored, in order. `mentioning` narrows them to those whose stored line has that ASCII text."""
        holds = "INSTR(state, ?) > 0" if self.database.dialect == "sqlite" else "POSITION(? IN state) > 0"
        sql, topics = f"SELECT topic, state {_FROM} {holds} AND topic IN", map(topic_of, type_names)
        return decode_all(self.database.query_in(sql, topics, (mentioning or "{").encode(), order="notification_id"))

    def pages(self, after: int = 0, through: int = 2**62) -> Iterator[Rows]:
        """Whole rows, in the order of the log."""
        sql = f"SELECT {LOG_COLUMNS} {_FROM} notification_id > ? AND notification_id <= ? ORDER BY 5 LIMIT {PAGE}"
        while rows := self.database.query(sql, [after, through]):
            yield rows
            after = rows[-1][4]

    def lines(self, after: int = 0, through: int = 2**62) -> Iterator[bytes]:
        return (row[3] for page in self.pages(after, through) for row in page)


def _checked(entries: list[AnyEntry]) -> Case:
    """The library's recorder accepts gaps in a case's versions, so they are checked on reading."""
    if [*map(_VERSION, entries)] != [*range(1, len(entries) + 1)] or len({*map(_CASE, entries)}) > 1:
        entry = next((entry for version, entry in enumerate(entries, 1) if entry.version != version), entries[-1])
        raise Damaged(f"an entry of case {entry.case} before entry {entry.entry} is missing", code="unreadable_entry")
    return Case(entries)
