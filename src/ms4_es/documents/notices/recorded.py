"""Writes out a decision that is already on record, from the case as it was known when the decision was stored."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from msgspec import structs

from ms4_es.documents.notices.draft import Letter, letter_for, parties_served
from ms4_es.documents.notices.stamps import stamp_in
from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import Debtors, members, named_in
from ms4_es.domain.events import DecisionEntered, DecisionVacated, EvidenceAttached
from ms4_es.domain.wording import listed
from ms4_es.errors import Problem, Refused
from ms4_es.law.decisions import as_first_recorded, town_when
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import state
from ms4_es.privacy.redactor import Redactor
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
    whose = {entry: named_in(facts[entry])[0] or debtors.of(facts[entry]) for entry in standing}
    if standing := [entry for entry in standing if party is None or party in members(whose[entry])]:
        return standing[-1]
    where = f"for party {party}" if party else "in this case"
    fix = "give its outcome, or record the decision first"
    raise Refused([Problem("", "outcome", f"no decision of a hearing officer stands {where}; {fix}")])


def as_known_then(case: Case, town: Town, decision: int) -> tuple[Case, Town, int]:
    """The case and the rules as they were once a decision was stored, and the entry that first recorded it.

    A correction of its wording alone is no new decision, so only that wording is put in.
    """
    first = as_first_recorded(case, decision)
    assert first is not None
    corrected = next(entry.fact for entry in case.entries if entry.entry == decision)
    entries = [
        structs.replace(entry, fact=corrected) if entry is first else entry
        for entry in case.entries
        if entry.entry <= first.transaction[1]
    ]
    return Case(entries), town_when(town, first), first.entry


def decision_letters(case: Case, town: Town, entry: int) -> list[Letter]:
    """One for each party that it concerns.

    A decision with a date and no time is taken where the ledger places it, and not at the end of its day.
    """
    case, town, entry = as_known_then(case, town, entry)
    when = town.zone.local(next(act.at for act in case.acts(town.zone) if act.entry == entry))
    known_at = case.entries[-1].entry
    own = next(line for line in state(case, town, when, known_at).timeline if line.entry == entry)
    return [letter_for("Decision", case, town, known_at, own, party, when) for party in parties_served(own)]


def kept_copy(session: LedgerSession, case: str, entry: int) -> bytes | None:
    """The ledger's own PDF that was stored with an entry, unless it is purged or has words that are withheld."""
    stored, _, _ = session.case(case)
    transaction = session.entry(entry).transaction
    for attached in stored.entries:
        fact = attached.fact
        if isinstance(fact, EvidenceAttached) and fact.entry == entry and attached.transaction == transaction:
            content = session.blobs.file(fact.sha256)
            if isinstance(content, bytes) and sha256(content).hexdigest() == fact.sha256 and stamp_in(content):
                verdict = Redactor(session, case).file(attached, content)
                return verdict.content if verdict.original else None
    return None
