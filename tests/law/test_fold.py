"""What holds for every case of a seeded walk. `MS4_TEST_WALKS` sets the number of seeds for each set of packs."""

import os
from datetime import date
from decimal import Decimal
from random import Random

import pytest
from msgspec.structs import asdict, replace

from ms4_es import Refused
from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import Debtors
from ms4_es.domain.zone import DAY
from ms4_es.law.case_file import CaseFile
from ms4_es.law.procedure.collecting.standing import STANDINGS, Sums
from ms4_es.law.receivables.allocation import allocate
from ms4_es.law.receivables.postings import totals_of
from ms4_es.law.record import CaseRecord
from ms4_es.law.review import findings_at
from ms4_es.law.statement.build import deadline_of
from ms4_es.law.statement.next_steps import next_steps
from ms4_es.reports.projector import stale_cases
from tests.law.walks import PACKS, Walked, in_sql_at
from tests.support import session_of

pytestmark = pytest.mark.slow

WALKS = [(packs, seed) for seed in range(int(os.environ.get("MS4_TEST_WALKS", "1"))) for packs in PACKS]


@pytest.fixture(scope="module", params=WALKS, ids=lambda walk: f"{walk[0]} {walk[1]}")
def walked(request, tmp_path_factory):
    return Walked(tmp_path_factory.mktemp("walk") / "ledger.ms4", *request.param, cases=2)


def files(walked):
    return [file for each in walked.cases if (file := CaseFile(*each)).acts]


def instants(file):
    """Each fact's own, the one before it, one halfway to the next, and two long after the last."""
    times = sorted({act.at for act in file.acts})
    halfway = [(one + other) // 2 for one, other in zip(times, times[1:], strict=False)]  # noqa: RUF007
    return sorted({*times, *[at - 1 for at in times], *halfway, times[-1] + 40 * DAY, times[-1] + 900 * DAY})


def with_facts(file, facts):
    """The same case with only these facts, by entry number."""
    entries = [
        replace(each, fact=facts[each.entry], replaces=None) for each in file.case.entries if each.entry in facts
    ]
    return CaseFile(Case(entries), file.town)


def test_the_postings_add_up_to_the_position_at_every_instant(walked):
    for file in files(walked):
        for now in instants(file):
            assert totals_of(file.postings, now) == file.at(now).totals(now), (file.case.id, file.town.zone.local(now))


def test_facts_one_at_a_time_give_the_record_that_all_at_once_give(walked):
    def told(record):
        return asdict(record) | {"appeals": [(each.filed, each.ended, each.parts) for each in record.appeals]}

    for file in files(walked):
        record = empty = CaseRecord.empty(file.town, file.case.opening_particulars())
        records = [record := record.after([act]) for act in file.acts]
        for count, each in enumerate(records, 1):  # only now, so that a step which changed an earlier record shows
            assert told(each) == told(empty.after(file.acts[:count])), (file.case.id, count)


def paid_on(position, now):
    allocations = [allocate(each.record, each.account, now) for each in position.parties]
    return [[*each.paid.values()] for each in (*allocations, *[party.allocation for party in position.parties])]


QUESTIONS = [
    lambda position, now: position.totals(now),
    lambda position, now: [position.owed_by(each.record.debtor).totals(now) for each in position.people],
    lambda position, now: [deadline_of(position.record, each, now) for each in position.deadlines],
    lambda position, now: [(each.id, each.corrected) for each in position.violations.values()],
    lambda position, now: (position.status, position.through(position.record.acts[0]).status),
    lambda position, now: [each.fines_paid_until for each in position.parties],
    findings_at,
    next_steps,
    paid_on,
]


def test_no_question_changes_the_answer_to_another(walked):
    chance = Random(1)
    for file in files(walked):
        asked = [(ask, file.acts[-1].at + days * DAY) for ask in QUESTIONS for days in (0, 400)]
        first = {(ask, now): ask(CaseFile(file.case, file.town).latest, now) for ask, now in asked}
        for ask, now in chance.sample(asked * 2, len(asked) * 2):
            assert ask(file.latest, now) == first[ask, now], (file.case.id, QUESTIONS.index(ask))


def found(facts, findings):
    """The facts as a clerk would have typed them, had they been known as the findings have them."""
    typed, struck = {number: fact for number, fact in facts.items() if type(fact) is not e.FactFound}, set()
    for finding in findings:
        struck = struck | {finding.entry} if finding.happened is False else struck - {finding.entry}
        said = {"at": finding.found_at, "method": finding.found_method}
        typed[finding.entry] = replace(typed[finding.entry], **{name: said[name] for name in said if said[name]})
    return {number: fact for number, fact in typed.items() if number not in struck}


def test_a_finding_changes_no_earlier_answer_and_then_the_balance_is_that_of_the_facts_as_found(walked):
    def answer(file, now):
        position = file.at(now)
        return position.totals(now), [(each.rule, each.status(now)) for each in position.deadlines]

    for file in files(walked):
        facts, findings = dict(file.case.live()), [act for act in file.acts if type(act.fact) is e.FactFound]
        times = instants(file)
        for count, finding in enumerate(findings):
            later = {act.entry for act in findings[count:]}
            before = with_facts(file, {number: fact for number, fact in facts.items() if number not in later})
            timed = all(act.timed for act in file.acts if act.day == finding.day)  # or it moves those with no time
            since = finding.at if timed else file.town.zone.start_of(finding.day)
            for now in [now for now in times if now < since][-6:]:
                assert answer(file, now) == answer(before, now), (file.case.id, finding.entry)
            typed = with_facts(file, found(facts, [act.fact for act in findings[: count + 1]]))
            until = min([file.town.zone.start_of(act.day) for act in findings[count + 1 :]], default=times[-1] + 1)
            for now in [now for now in times if finding.at <= now < until][:6]:
                balances = [each.at(now).totals(now).balance for each in (file, typed)]
                assert balances[0] == balances[1], (file.case.id, finding.entry, file.town.zone.local(now))


def whose(fact, facts):
    """The party that a fact names, else that of the number, decision or receipt that it names, else the first."""
    if "party" not in fact.__struct_fields__:
        return None
    papers = (e.NoticeServed, e.CitationIssued, e.CostsBilled)
    if type(fact) is e.DecisionVacated:
        return whose(facts[fact.entry], facts)
    for name, kinds in (("number", papers), ("receipt", e.FinePaid)):
        if not fact.party and not isinstance(fact, kinds) and (value := getattr(fact, name, None)):
            named = [each for each in facts.values() if isinstance(each, kinds) and getattr(each, name) == value]
            if named:
                return whose(named[-1], facts)
    return fact.party or "1"


def alone(party, file):
    """The case as it would be with this party for its respondent, and no other."""
    facts, own = {act.entry: act.fact for act in file.acts}, {}
    kind = next((each.kind for each in facts.values() if type(each) is e.PartyAdded and each.party == party), None)
    for number, fact in facts.items():
        if isinstance(fact, e.Opening):
            own[number] = fact if party == "1" else replace(fact, respondent_kind=kind)
        elif type(fact) is not e.PartyAdded and (owner := whose(fact, facts)) in (None, party):
            own[number] = replace(fact, party="1") if owner else fact
    return with_facts(file, own)


def test_a_partys_figures_are_those_of_a_case_with_that_party_alone(walked):
    for file in files(walked):
        if len(file.latest.people) == 1 or any(getattr(act.fact, "parties", None) for act in file.acts):
            continue
        days = sorted({act.day for act in file.acts})
        for party in [each.record.debtor for each in file.latest.people]:
            only = alone(party, file)
            for now in [file.town.zone.end_of(day) for day in (*days, days[-1] + 90)]:
                assert file.at(now).owed_by(party).totals(now) == only.at(now).totals(now), (file.case.id, party)


def test_the_walks_hold_what_the_properties_are_about(walked):
    types = {type(act.fact) for file in files(walked) for act in file.acts}
    assert walked.seed or {e.FactFound, e.PartyAdded, e.CitationIssued} <= types


def test_a_closure_redoes_every_case_that_it_changes_and_none_that_it_cannot(walked, monkeypatch):
    ledger, chance = walked.ledger, Random(2)
    session = session_of(ledger)
    monkeypatch.setattr(session.database, "after_append", None)  # so that the test sees what is to be redone
    ledger.project()

    def redone(fact):
        position = ledger.head()
        entry = ledger.record({"at": "now", **fact}).entries[0]
        stale = stale_cases(session, position, entry)
        ledger.project()
        replay = ledger.replay()
        assert (replay.compared, replay.mismatches) == (len(walked.cases), ()), fact
        return entry, stale

    for file in files(walked)[:1]:
        day = chance.choice([each.due.day for each in file.latest.deadlines if each.due] or [file.acts[-1].day])
        try:
            entry, stale = redone({"type": "OfficeClosed", "town": file.town.id, "date": str(date.fromordinal(day))})
        except Refused:  # the walk has closed that day already
            continue
        for other in [each for each in files(walked) if each.case.id in stale]:
            last = max([other.acts[-1].day, *[each.due.day for each in other.latest.deadlines if each.due]])
            assert other.town is file.town and other.acts[0].day <= day <= last + 10, other.case.id
        redone({"type": "EntryVoided", "entry": entry, "reason": "It was open", "approved_by": "director"})


def test_the_standings_add_up_to_what_is_unpaid_and_none_is_negative(walked):
    for file in files(walked):
        for now in instants(file):
            position = file.at(now)
            for party in position.parties:
                portions = [(portion.run, portion.ground.course) for portion in position.portions[party.record.debtor]]
                sums = Sums(file.town, now, portions).by_standing.values()
                assert min(sums) >= 0 and sum(sums) == max(0, party.account.totals(now).balance), (file.case.id, now)


def test_nothing_that_is_entered_after_a_decision_changes_its_sum(walked):
    for file in files(walked):
        first = {}
        for count, entry in enumerate(file.case.entries, 1):
            if entry.entry == entry.transaction[1] and (first or type(entry.fact) is e.DecisionEntered):
                known = CaseFile(Case(file.case.entries[:count]), file.town)
                for adjustment in known.latest.account.adjustments:
                    if type(adjustment.act.fact) is e.DecisionEntered and "," not in Debtors(known.acts).of(
                        adjustment.act.fact
                    ):
                        assert first.setdefault(adjustment.act.entry, adjustment.fixed_at) == adjustment.fixed_at


def test_the_statement_the_report_and_sql_give_one_standing(walked):
    ledger = walked.ledger
    ledger.project()
    for days in (1, 380, 800):
        day = str(date.fromordinal(max(file.acts[-1].day for file in files(walked)) + days))
        rows = ledger.report("standing", as_of=day).to_dicts()
        for file in files(walked):
            stated = ledger.statement(file.case.id, as_of=day).standing
            for name in STANDINGS:
                assert getattr(stated, name) == sum(Decimal(row[name]) for row in rows if row["case"] == file.case.id)
        expected = [
            (
                row["case"],
                row["party"],
                *[Decimal(row[name]) * 100 for name in (*STANDINGS, "unpaid")],
                row["next_barred_on"],
                Decimal(row["next_barred"]) * 100,
            )
            for row in rows
        ]
        assert sorted((row[0], *row[2:]) for row in in_sql_at(ledger, "ms4_v1_standing", day)) == expected
