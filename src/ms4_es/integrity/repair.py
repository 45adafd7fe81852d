"""Rebuilds everything that can be derived from the log."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from ms4_es.advisories import advise
from ms4_es.domain.answer import Answer
from ms4_es.errors import Damaged, Unavailable
from ms4_es.integrity.upgrade import upgrade
from ms4_es.integrity.verify import checked_tree, verify
from ms4_es.reports.projector import catch_up, create_tables
from ms4_es.reports.registry import projection_names, tables_of
from ms4_es.session import LedgerSession
from ms4_es.store import soundness, views
from ms4_es.store.flaws import Flaw
from ms4_es.store.opening import open_log
from ms4_es.store.schema import stored_format
from ms4_es.store.soundness import describe_flaws
from ms4_es.store.sqlite import SQLite


@dataclass(frozen=True, slots=True)
class Repair(Answer):
    entries: int
    root: str  # in hexadecimal
    mended: tuple[str, ...]
    lost: tuple[str, ...]  # what could not be read, or left only a trace
    original: str | None  # where the damaged file was saved, if it had to be rebuilt


@dataclass(frozen=True, slots=True)
class _Work:
    flaws: list[Flaw]
    lost: tuple[str, ...] = ()
    original: str | None = None


def project(session: LedgerSession, *, rebuild: bool = False) -> int:
    """Bring the projections up to date, and restore changed triggers and views. `rebuild` also fixes the file."""
    work = _fix_structure(session) if rebuild else _Work([])
    flaws, head = _fix_the_rest(session, rebuild=rebuild)
    if fixed := work.flaws + flaws:
        original = f" The file as it was is in {work.original}." if work.original else ""
        lost = f" Lost: {'; '.join(work.lost)}." if work.lost else ""
        advise("storage", f"Fixed: {describe_flaws(fixed)}.{original}{lost}")
    return head


def repair(location: str) -> Repair:
    """Nothing changes unless the log is intact."""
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
        stored_format(database)
        flaws = soundness.structure_flaws(database)
    except Damaged:
        if not isinstance(database, SQLite):
            raise
        flaws = [Flaw("file", "", "could not be opened")]
    if flaws and isinstance(database, SQLite):
        from ms4_es.store.sqlite.salvage import rebuild_file

        saved = rebuild_file(database, lambda log: create_tables(LedgerSession(log, session.clock)))
        return _Work(flaws, tuple(saved.lost), str(saved.original))
    if unfixable := [flaw for flaw in flaws if not flaw.fix]:
        raise Damaged(f"{describe_flaws(unfixable)}; export the ledger, and restore it into a new schema")
    if flaws:
        with database.skipping_upgrade(), database.writing():
            soundness.fix(database, soundness.structure_flaws(database))
    return _Work(flaws)


def _fix_the_rest(session: LedgerSession, *, rebuild: bool) -> tuple[list[Flaw], int]:
    database = session.database
    if flaws := soundness.definition_flaws(database):
        try:
            with database.skipping_upgrade(), database.writing():
                soundness.fix(database, soundness.definition_flaws(database))
        except Unavailable as error:
            raise Unavailable(f"{describe_flaws(flaws)}, and that can't be fixed: {error}") from None
    upgrade(database)
    # A stray trigger may have changed any row.
    head = catch_up(session, tables_of(projection_names()), rebuild=rebuild or bool(flaws))
    if not views.are_current(database):
        with suppress(Unavailable), database.writing():
            views.ensure_views(database)
    if rebuild or database.scrub_is_due():
        database.finish_purges()
    return flaws, head
