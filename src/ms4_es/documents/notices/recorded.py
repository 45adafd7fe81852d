"""Writes out a decision that is already on record, from the case as it stood when the decision was made."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from msgspec import structs

from ms4_es.documents.notices.draft import Letter, parties_served
from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import Debtors, members
from ms4_es.domain.events import DecisionEntered, DecisionVacated
from ms4_es.domain.wording import listed
from ms4_es.errors import Problem, Refused
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import state
from ms4_es.law.statement.model import Statement
from ms4_es.recording.references import find_entry
from ms4_es.session import LedgerSession, named


def decisions_in(case: Case, town: Town) -> list[int]:
    """The entries of the hearing officers' decisions, in the order in which they were made."""
    acts = case.acts(town.zone)
    return [act.entry for act in acts if isinstance(act.fact, DecisionEntered) and act.fact.kind != "court"]


def chosen_decision(session: LedgerSession, case: Case, town: Town, fields: Mapping[str, Any]) -> int:
    """The one that `entry` names, else the last that stands. Only its sending is left to say."""
    if extra := sorted(fields.keys() - {"entry", "at", "id", "party"}):
        fix = "for a new one, give its outcome and no entry; for one on record, leave this out"
        raise Refused(Problem("", name, f"it is part of a decision; {fix}") for name in extra)
    facts, decisions = dict(case.live()), decisions_in(case, town)
    if "entry" in fields:
        try:
            number = find_entry(session.log, named("entry", fields["entry"]), case.id).entry
        except ValueError as error:
            raise Refused([Problem("", "entry", str(error))]) from None
        if number not in decisions:
            fix = f"this case has {listed(map(str, decisions))}"
            raise Refused([Problem("", "entry", f"entry {number} is no decision of a hearing officer; {fix}")])
        return number
    vacated = {fact.entry for fact in facts.values() if isinstance(fact, DecisionVacated)}
    debtors, party = Debtors(case.acts(town.zone)), named("party", fields["party"]) if "party" in fields else None
    standing = [decision for decision in decisions if decision not in vacated]
    if standing := [each for each in standing if party is None or party in members(debtors.of(facts[each]))]:
        return standing[-1]
    where = f"for party {party}" if party else "in this case"
    fix = "give its outcome, or record DecisionEntered first"
    raise Refused([Problem("", "outcome", f"no decision of a hearing officer stands {where}; {fix}")])


def decision_letters(case: Case, town: Town, known_at: int, entry: int) -> list[Letter]:
    """One for each party that it concerns.

    A decision with a date and no time is taken where the ledger places it, and not at the end of its day.
    """
    decided = next(act.at for act in case.acts(town.zone) if act.entry == entry)
    when, pack, letters = town.zone.local(decided), town.pack_at(decided), []
    own = next(line for line in state(case, town, when, known_at).timeline if line.entry == entry)
    for party in parties_served(own):
        statement = state(case, town, when, known_at, party=party)
        assessed = _charged(statement) - _charged(state(_not_liable(case, entry), town, when, known_at, party=party))
        statement = replace(statement, as_of=own.at)
        letters.append(Letter("Decision", pack, town.zone, statement, own, None, party, case, assessed))
    return letters


def _not_liable(case: Case, entry: int) -> Case:
    """The sum that a decision fixes is what it leaves charged, beyond what this outcome would have left."""
    cleared = {"outcome": "not_liable", "amount": None}
    return Case(
        [
            structs.replace(stored, fact=structs.replace(stored.fact, **cleared)) if stored.entry == entry else stored
            for stored in case.entries
        ]
    )


def _charged(statement: Statement) -> Decimal:
    return statement.money.balance + statement.money.paid
