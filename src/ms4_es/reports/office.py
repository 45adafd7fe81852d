"""A town's office settings: its letterhead, its number series, and who is assigned to each case."""

from collections.abc import Sequence
from itertools import takewhile
from typing import TypeVar, get_args

from ms4_es.domain import events as e
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.events.office import OFFICES, Series
from ms4_es.errors import Problem, Refused
from ms4_es.law.ordinance.pack import Letterhead, Pack
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import stream_entries, streams_under

S = TypeVar("S", bound=e.OfficeSetting)
SERIES: tuple[Series, ...] = get_args(Series)
_LETTERS = {"case": "", "citation": "C", "bill": "B", "receipt": "R", "deposit": "D"}


def _settings(session: LedgerSession, town: str, kind: type[S], known_at: int | None = None) -> list[S]:
    entries = stream_entries(session.database, OFFICES + town, known_at or 2**62)
    return [item.fact for item in of_kind(live_items(entries), kind)]


def letterhead(session: LedgerSession, pack: Pack, known_at: int | None = None) -> Letterhead:
    """The town's own, or else its pack's."""
    if not (own := _settings(session, pack.town, e.LetterheadSet, known_at)):
        return pack.letterhead
    lines = {name: getattr(own[-1], name, None) or "" for name in Letterhead.model_fields}
    return Letterhead.model_validate(lines | {"address": (own[-1].address,), "basis": "text"})


def own_letterhead(session: LedgerSession, town: str) -> dict[str, str]:
    """The lines that the town last set, if it has set any."""
    own = _settings(session, town, e.LetterheadSet)
    return {name: line for name in Letterhead.model_fields if own and (line := getattr(own[-1], name, None))}


def with_letterhead(session: LedgerSession, pack: Pack, known_at: int | None = None) -> Pack:
    """The pack to write a notice from. Once any town here has set a letterhead, an assumed one is refused."""
    head = letterhead(session, pack, known_at)
    streams = streams_under(session.database, OFFICES, known_at or 2**62).values() if head.basis == "assumed" else ()
    if any(type(entry.fact) is e.LetterheadSet for stream in streams for entry in stream):
        message = f"the address of the {pack.name} is only assumed; have a supervisor set its letterhead first"
        raise Refused([Problem("", "", message, "assumed_letterhead")])
    return pack.model_copy(update={"letterhead": head})


def usual_pattern(town: str, series: str, earlier_towns: Sequence[str] = ()) -> str:
    """Such as W-YYYY-### for Windsor's cases. A town whose initial an earlier town has gets its name instead."""
    shares_its_initial = any(other[0] == town[0] for other in earlier_towns)
    name = town.replace("_", "")[:12] if shares_its_initial else town[0]
    return f"{name.upper()}{_LETTERS[series]}-YYYY-###"


def number_series(session: LedgerSession, town: str) -> dict[str, e.NumberSeriesSet]:
    """Each series as the town last set it, or else the usual one."""
    earlier = [*takewhile(town.__ne__, session.towns(session.log.head()))]
    usual = [e.NumberSeriesSet(at="", town=town, series=s, pattern=usual_pattern(town, s, earlier)) for s in SERIES]
    return {setting.series: setting for setting in (*usual, *_settings(session, town, e.NumberSeriesSet))}


def assignees(session: LedgerSession, only: str | None = None) -> dict[str, str]:
    """The name of the person assigned to each case, or to `only` one case."""
    entries = session.case(only)[0].entries if only else session.log.of_types(["CaseAssigned", "EntryVoided"])
    assignments = of_kind(live_items(entries), e.CaseAssigned)
    latest = {item.case or "": item.fact.to for item in sorted(assignments, key=lambda item: item.fact.at[:10])}
    return {case: name for case, name in latest.items() if name}
