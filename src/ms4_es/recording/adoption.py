"""Starts a ledger, and adopts rule packs into it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from uuid import uuid4

from ms4_es.domain.answer import Answer
from ms4_es.domain.entry import AnyEntry, Entry
from ms4_es.domain.events import Event, LedgerCreated, RulesAdopted
from ms4_es.errors import Problem, Refused
from ms4_es.law.ordinance.pack_file import read_new_pack, read_pack, write_out_holidays
from ms4_es.session import LedgerSession


@dataclass(frozen=True, slots=True)
class AdoptedRules(Answer):
    """One adoption of a town's pack."""

    town: str
    name: str
    effective: date
    entry: int
    calendar_through: int
    pack: str  # its TOML text
    holidays: dict[str, str]


def _entry(session: LedgerSession, town: str | None, version: int, fact: Event) -> AnyEntry:
    number = session.log.head() + 1
    envelope = number, (number, number), version, session.next_recorded_at(), town, None, str(uuid4())
    return Entry(*envelope, session.operator, session.channel, fact)


def _now(session: LedgerSession) -> str:
    return session.clock().isoformat(timespec="seconds")


def begin(session: LedgerSession, packs: Iterable[str], family: str = "ms4-es") -> None:
    """Fills an empty log, inside the write that creates it."""
    from ms4_es.reports.projector import create_tables

    session.log.append([_entry(session, None, 1, LedgerCreated(at=_now(session), origin=f"{family}/{uuid4()}"))])
    for text in packs:
        adopt(session, text)
    create_tables(session)


def adoption_of(text: str, effective: date | None, at: str) -> RulesAdopted:
    pack = read_new_pack(text)
    effective = effective or pack.effective
    if effective.year > pack.holidays.through:
        raise Refused([Problem("", "holidays.through", f"the calendar ends before {effective}; raise it")])
    holidays = write_out_holidays(pack, effective)
    return RulesAdopted(at=at, town=pack.town, effective=effective.isoformat(), pack=text, holidays=holidays)


def adopt(session: LedgerSession, text: str, effective: date | None = None) -> int:
    """Inside the caller's write. Adopting what is already in force on that date adds nothing."""
    from ms4_es.access.gate import NeedsApproval
    from ms4_es.access.proposals import propose

    if isinstance(entry := entry_adopting(session, text, effective), int):
        return entry
    try:
        session.log.append([entry])
    except NeedsApproval as stopped:
        pack = read_pack(text)
        held = {"town": pack.town, "pack": text, "effective": (effective or pack.effective).isoformat()}
        summary = f"Adopt rules for {pack.name}, effective {held['effective']}"
        return propose(session, "adopt_rules", summary, [held], stopped.reductions)
    return entry.entry


def entry_adopting(session: LedgerSession, text: str, effective: date | None) -> AnyEntry | int:
    """The entry to store, or the number of the one that says the same."""
    fact, pack = adoption_of(text, effective, _now(session)), read_pack(text)
    town = session.towns(session.log.head()).get(pack.town)
    if town is None:
        return _entry(session, pack.town, 1, fact)
    if pack.zone != town.zone.name:
        raise Refused(
            [Problem("", "zone", f"{town.id} keeps its time in {town.zone.name}, and an amendment can't move it")]
        )
    later = [adoption for adoption in town.adoptions if adoption.fact.effective > fact.effective]
    needed = later[0].effective.year if later else town.adoptions[-1].pack.holidays.through
    if pack.holidays.through < needed:
        raise Refused([Problem("", "holidays.through", f"the town's calendar must reach {needed}; raise it")])
    if date.fromisoformat(fact.effective).toordinal() > town.calendar.last + 1:
        raise Refused([Problem("", "effective", "it would leave days with no calendar; give an earlier date")])
    for adoption in town.adoptions:
        if (adoption.fact.effective, adoption.fact.pack, adoption.fact.holidays) == (
            fact.effective,
            fact.pack,
            fact.holidays,
        ):
            return adoption.entry
    return _entry(session, pack.town, len(town.entries) + 1, fact)


def adopted(session: LedgerSession, known_at: int) -> list[AdoptedRules]:
    return [
        AdoptedRules(
            town.id,
            adoption.pack.name,
            adoption.effective,
            adoption.entry,
            adoption.pack.holidays.through,
            adoption.fact.pack,
            adoption.fact.holidays,
        )
        for town in session.towns(known_at).values()
        for adoption in town.adoptions
    ]
