"""Where one party's hearing stands: its date, who appeared, the exhibits, the findings and the decision."""

from dataclasses import dataclass
from operator import itemgetter

from msgspec import convert

from ms4_es.domain import events as e
from ms4_es.domain.case.exhibits import exhibit_numbers
from ms4_es.domain.case.found import FOUND_OTHERWISE, changes_found
from ms4_es.domain.case.parties import RESPONDENT, members
from ms4_es.domain.case.scenario import Scenario
from ms4_es.domain.case.standing import ON_FINES
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import When
from ms4_es.integrity.purge import without_purged
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.procedure.collecting.demand import assessed_by
from ms4_es.law.procedure.hearings.docket import HearingStatus, hearing_status, hearings_in, pending_appeals
from ms4_es.law.record import CaseRecord
from ms4_es.law.statement.build import state
from ms4_es.law.statement.model import Statement, TimelineEntry
from ms4_es.law.statement.narration import describe_changes, describe_finding
from ms4_es.session import LedgerSession


@dataclass(frozen=True)
class Sitting:
    statement: Statement  # that party's alone
    matters: list[tuple[str, str, str | None]]  # each of the case's: its party, its kind and the party's name
    party: str  # the account that is contested: one party's id, or several for a joint bill
    appellant: str  # the one party who is being heard
    alone: str | None  # what narrows a statement to it, in a case of several parties
    kind: str
    respondent: str | None
    pending: bool  # whether its appeal is undecided
    status: HearingStatus | None
    hearing_at: When | None
    place: str | None
    officer: str | None
    steps: list[TimelineEntry]
    appearances: list[TimelineEntry]
    exhibits: list[tuple[int, TimelineEntry, TimelineEntry | None]]  # each with its number and the last ruling on it
    findings: list[tuple[TimelineEntry, str, TimelineEntry | None]]  # each in words, beside the town's entry
    decisions: list[tuple[TimelineEntry, Cents | None]]  # those that stand, with what each assessed
    assessable: Cents | None  # what a decision of liable would now assess

    @property
    def party_named(self) -> str | None:
        """The `party` of a fact that is recorded at this hearing."""
        return None if self.party == RESPONDENT else self.appellant


def sitting_in(session: LedgerSession, case_id: str, party: str | None, kind: str | None) -> Sitting | None:
    """One of a case's hearings: by default that of the first undecided appeal, or else the last."""
    with session.database.reading():
        case, town, known_at = session.case(case_id)
        as_of = session.as_of(None, town.zone)
    now = town.zone.through(as_of)
    file = CaseFile(case, town)
    position = file.at(now)
    records = {party.record.debtor: party.record for party in position.parties}
    matters = {
        (debtor, matter_kind): any(appeal.kind == matter_kind for appeal in pending_appeals(record))
        for debtor, record in records.items()
        for matter_kind in [appeal.kind for appeal in record.appeals]
        + [hearing.kind for hearing in hearings_in(record)]
    }
    wanted = [
        matter
        for matter in matters
        if (party is None or party in (matter[0], *members(matter[0]))) and kind in (None, matter[1])
    ]
    if not wanted:
        return None
    asked, (party, kind) = party, next((matter for matter in wanted if matters[matter]), wanted[-1])
    record = records[party]
    appellant = _appellant(record, kind, asked)
    statement = without_purged(session, state(case, town, as_of, known_at, party=appellant))
    shown = {entry.entry: entry for entry in statement.timeline if not entry.voided}

    def own(*types: type[e.InAppeal | e.AppealFiled]) -> list[TimelineEntry]:
        return [shown[act.entry] for act in record.of(*types) if act.fact.kind == kind and act.entry in shown]

    hearing = next((hearing for hearing in reversed([*hearings_in(record)]) if hearing.kind == kind), None)
    set_for = hearing.hearing_at if hearing else None
    over_at = town.zone.span(set_for)[1] if set_for else None
    rulings = {act.fact.entry: shown.get(act.entry) for act in record.of(e.ExhibitRuled) if act.fact.kind == kind}
    found_otherwise = {finding: entry for entry in shown.values() for finding in entry.found_by}
    numbers = exhibit_numbers(case)
    files = [
        entry for entry in shown.values() if entry.entry in numbers and entry.fields.get("entry") in (None, *shown)
    ]
    findings = [(act.entry, act.fact) for act in file.acts if isinstance(act.fact, e.HearingFinding)]
    made = {"at": town.zone.store(as_of), "kind": kind, "party": appellant, "outcome": "liable"}
    decision = convert(made, e.DecisionEntered)
    decided = CaseFile(case, town, Scenario(assumed=((known_at + 1, decision),))).at(now)
    return Sitting(
        statement=statement,
        matters=[(*matter, records[matter[0]].particulars.respondent) for matter in matters],
        party=party,
        appellant=appellant,
        alone=appellant if len(records) > 1 else None,
        kind=kind,
        respondent=record.particulars.respondent or statement.respondent,
        pending=matters[party, kind],
        status=hearing_status(hearing.outcome, over_at, now) if hearing else None,
        hearing_at=town.zone.read(set_for) if set_for else None,
        place=hearing.place if hearing else None,
        officer=hearing.officer if hearing else None,
        steps=own(e.AppealFiled, e.HearingScheduled, e.HearingContinued, e.HearingHeld, e.AppealWithdrawn),
        appearances=own(e.AppearanceEntered),
        exhibits=sorted(
            ((numbers[exhibit.entry], exhibit, rulings.get(exhibit.entry)) for exhibit in files), key=itemgetter(0)
        ),
        findings=[
            (shown[entry], _in_words(fact), found_otherwise.get(entry)) for entry, fact in findings if entry in shown
        ],
        decisions=[
            (entry, _assessed(position, entry.entry, kind))
            for entry in own(e.DecisionEntered)
            if entry.entry not in record.vacated
        ],
        assessable=_assessed(decided, known_at + 1, kind),
    )


def _appellant(record: CaseRecord, kind: str, asked: str | None) -> str:
    """On a joint bill, the party who protested it, since a decision of not liable frees only the party it names."""
    parties = members(record.debtor)
    appeals = [appeal for appeal in record.appeals if appeal.kind == kind]
    current = [appeal for appeal in appeals if not appeal.ended] or appeals[-1:]
    appellants = [appeal.filed.fact.party or parties[0] for appeal in current] or parties
    return asked if asked in appellants else appellants[0]


def _in_words(finding: e.HearingFinding) -> str:
    """A finding in words. It is shown beside the town's entry, so it does not name that entry."""
    if isinstance(finding, FOUND_OTHERWISE):
        return f"it {describe_changes(changes_found(finding))}"
    return describe_finding(finding)


def _assessed(position: CasePosition, decision: int, kind: str) -> Cents | None:
    if kind not in (*ON_FINES, "abatement_cost"):
        return None
    return sum(assessed_by(party, decision) for party in position.parties)
