"""Starts a ledger, and adopts rule packs into it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from uuid import uuid4

from ms4_es.access.commit import Transaction, transaction
from ms4_es.access.proposals import Request
from ms4_es.domain.answer import Answer
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import LedgerCreated, RulesAdopted
from ms4_es.domain.zone import write_out_offsets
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


def begin(session: LedgerSession, packs: Iterable[str], family: str = "ms4-es") -> None:
    """Fills an empty log, inside the write that creates it."""
    from ms4_es.reports.projector import create_tables

    with transaction(session) as tx:
        tx.commit(tx.entries([LedgerCreated(at=_now(session), origin=f"{family}/{uuid4()}")]))
    for text in packs:
        adopt(session, text)
    create_tables(session)


def _now(session: LedgerSession) -> str:
    return session.clock().isoformat(timespec="seconds")


def adoption_of(text: str, effective: date | None, at: str) -> RulesAdopted:
    pack = read_new_pack(text)
    effective = effective or pack.effective
    if effective.year > pack.holidays.through:
        raise Refused([Problem("", "holidays.through", f"the calendar ends before {effective}; raise it")])
    holidays = write_out_holidays(pack, effective)
    offsets = dict(write_out_offsets(pack.zone))
    return RulesAdopted(
        at=at, town=pack.town, effective=effective.isoformat(), pack=text, holidays=holidays, zone_offsets=offsets
    )


def adopt(session: LedgerSession, text: str, effective: date | None = None) -> int:
    """Returns the entry, or the proposal. Adopting what is already in force on that date adds nothing."""
    with transaction(session) as tx:
        return adopt_in(tx, text, effective)


def adopt_in(tx: Transaction, text: str, effective: date | None) -> int:
    if isinstance(entry := entry_adopting(tx, text, effective), int):
        return entry
    pack = read_pack(text)
    payload = {"town": pack.town, "pack": text, "effective": (effective or pack.effective).isoformat()}
    summary = f"Adopt rules for {pack.name}, effective {payload['effective']}"
    return tx.commit([entry], lambda: Request("adopt_rules", summary, [payload])) or entry.entry


def entry_adopting(tx: Transaction, text: str, effective: date | None) -> AnyEntry | int:
    """The entry to store, or the number of the one that says the same."""
    session = tx.session
    fact, pack = adoption_of(text, effective, _now(session)), read_pack(text)
    town = session.towns(session.log.head()).get(pack.town)
    if town is None:
        return tx.entries([fact], town=pack.town, version=1)[0]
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
        if (adoption.fact.effective, adoption.fact.pack, adoption.fact.holidays, adoption.fact.zone_offsets) == (
            fact.effective,
            fact.pack,
            fact.holidays,
            fact.zone_offsets,
        ):
            return adoption.entry
    return tx.entries([fact], town=pack.town, version=len(town.entries) + 1)[0]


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
