"""Rebuilds all that the log can give, and brings an earlier release's ledger up to date."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from ms4_es.advisories import advise
from ms4_es.domain.answer import Answer
from ms4_es.errors import Damaged, Unavailable
from ms4_es.integrity.database_check import described
from ms4_es.reports.projector import catch_up, create_tables
from ms4_es.reports.registry import projection_names, tables_of
from ms4_es.session import LedgerSession
from ms4_es.store import guards, soundness, views
from ms4_es.store.flaws import Flaw
from ms4_es.store.opening import open_log
from ms4_es.store.schema import check_format
from ms4_es.store.sqlite import SQLite


@dataclass(frozen=True, slots=True)
class Repair(Answer):
    entries: int
    root: str  # in hexadecimal
    mended: tuple[str, ...]
    lost: tuple[str, ...]  # what could not be read, or left only a trace
    original: str | None  # where the damaged file was kept, if it had to be built anew


@dataclass(frozen=True, slots=True)
class _Work:
    flaws: list[Flaw]
    lost: tuple[str, ...] = ()
    original: str | None = None


def project(session: LedgerSession, *, rebuild: bool = False) -> int:
    """Puts back changed triggers and views too, and says so. With `rebuild`, it mends the whole file."""
    work = _fix_structure(session) if rebuild else _Work([])
    flaws, head = _fix_the_rest(session, rebuild=rebuild)
    if mended := work.flaws + flaws:
        kept = f" The file as it was is in {work.original}." if work.original else ""
        lost = f" Lost: {'; '.join(work.lost)}." if work.lost else ""
        advise("storage", f"Mended: {described(mended)}.{kept}{lost}")
    return head


def repair(location: str) -> Repair:
    """Nothing changes unless the log is whole."""
    from ms4_es.integrity.verify import checked_tree, verify

    session = LedgerSession(open_log(location, checked=False), partial(datetime.now, UTC))
    work = _fix_structure(session)
    if not work.original:
        checked_tree(session)
    flaws, _ = _fix_the_rest(session, rebuild=True)
    sound = verify(session)
    return Repair(sound.entries, sound.root, tuple(map(str, work.flaws + flaws)), work.lost, work.original)


def _fix_structure(session: LedgerSession) -> _Work:
    database = session.database
    try:
        check_format(database)
        flaws = soundness.structure_flaws(database)
    except Damaged:
        if not isinstance(database, SQLite):
            raise
        flaws = [Flaw("file", "", "could not be opened")]
    if flaws and isinstance(database, SQLite):
        from ms4_es.store.sqlite.salvage import rebuild_file

        saved = rebuild_file(database, lambda log: create_tables(LedgerSession(log, session.clock)))
        return _Work(flaws, tuple(saved.lost), str(saved.original))
    if beyond := [flaw for flaw in flaws if not flaw.fix]:
        raise Damaged(f"{described(beyond)}; `ms4 export` the ledger, and `ms4 restore` it into a new schema")
    if flaws:
        with database.writing():
            soundness.fix(database, soundness.structure_flaws(database))
    return _Work(flaws)


def _fix_the_rest(session: LedgerSession, *, rebuild: bool) -> tuple[list[Flaw], int]:
    database = session.database
    if flaws := soundness.definition_flaws(database):
        try:
            with database.writing():
                soundness.fix(database, soundness.definition_flaws(database))
        except Unavailable as error:
            raise Unavailable(f"{described(flaws)}, and that can't be mended: {error}") from None
    elif not guards.are_current(database):
        with suppress(Unavailable), database.writing():  # on PostgreSQL it is left for the owner
            guards.put_up(database)
    # A stray trigger may have changed any row.
    head = catch_up(session, tables_of(projection_names()), rebuild=rebuild or bool(flaws))
    if not views.made_here(database):
        with suppress(Unavailable), database.writing():
            views.ensure_views(database)
    return flaws, head
