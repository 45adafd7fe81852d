"""Each party's hearing is its own."""

from decimal import Decimal

import pytest
from msgspec.structs import replace

from ms4_es.domain.case import Case
from ms4_es.hearings.hearing_view import sitting_in
from ms4_es.hearings.versions import Contest
from ms4_es.law.case_file import CaseFile
from ms4_es.law.receivables.postings import totals_of
from tests.documents.samples import text_of
from tests.hearings.contested import OFFICER
from tests.law.facts import CITED, added, appealed, decided
from tests.law.test_parties import ENDED, JOINT
from tests.support import fact, session_of

# The two parties owe $1,250 and $1,000. This reading adds one period, at $250, to each.
BEGUN = [{"name": "begun periods", "reading": "part_period=charged"}]
FIRST, SECOND = appealed("2026-03-16"), appealed("2026-03-16", party="2")


def opened(party, at="2026-04-06T10:00"):
    return fact("HearingHeld", at, officer="Example Officer", appeared=True, party=party)


def balances(ledger):
    return [party.money.balance for party in ledger.statement("X-1").parties]


def case_and_town(ledger):
    with session_of(ledger).database.reading():
        return session_of(ledger).case("X-1")[:2]


@pytest.mark.parametrize(
    ("process", "owed"),
    [
        ([FIRST], [1500, 1000]),
        ([SECOND], [1250, 1250]),
        ([FIRST, SECOND, opened("2")], [1250, 1250]),
        ([FIRST, SECOND, opened("1"), decided("2026-04-06T11:00"), opened("2", "2026-04-07T10:00")], [1250, 1250]),
        ([FIRST, SECOND, opened("1"), opened("2")], [1500, 1250]),
        ([], [1500, 1250]),
    ],
)
def test_a_reading_holds_for_those_who_are_being_heard(ledger, process, owed):
    ledger.import_facts([*ENDED, *process])
    priced = ledger.whatif("X-1", BEGUN).versions[1].money.balance
    ledger.adopt_version("X-1", BEGUN, **OFFICER)
    assert balances(ledger) == owed and priced == sum(owed)
    file = CaseFile(*case_and_town(ledger))
    for now in [act.at + shift for act in file.acts for shift in (-1, 0)]:
        assert totals_of(file.postings, now) == file.at(now).totals(now)
    assert not ledger.replay().mismatches


def test_another_partys_reading_is_in_neither_the_hearing_nor_the_decision(ledger):
    ledger.import_facts([*ENDED, FIRST, SECOND, opened("1")])
    ledger.adopt_version("X-1", BEGUN, **OFFICER)
    for party, taken in (("1", True), ("2", False)):
        assert bool(ledger.ask(sitting_in, "X-1", party, None).findings) == taken
        draft = ledger.notice("decision", "X-1", {"at": "now", "outcome": "liable", "party": party})
        assert ("leaves a question open" in text_of(draft.pdf)) == taken
    assert ledger.whatif("X-1", BEGUN, party="2").versions[1].difference == 250
    differences = {other.reading: other.difference for other in ledger.explain("X-1").alternatives}
    assert (differences["part_period"], differences["accrual_stop"]) == (-250, 0)
    assert ledger.statement("X-1", readings={"part_period": "ignored"}).money.balance == 2250


def test_a_party_that_is_added_later_is_not_bound_by_an_earlier_hearing(ledger):
    ledger.import_facts([*CITED, FIRST])
    ledger.adopt_version("X-1", BEGUN, at="2026-04-06T10:00", **OFFICER)
    ledger.import_facts([added("2026-04-07")])
    readings = [ledger.statement("X-1", party=party).readings["part_period"] for party in "12"]
    assert readings == ["charged", "ignored"]


def test_a_reading_that_format_2_stored_still_holds_for_the_whole_case(ledger):
    ledger.import_facts([*ENDED, FIRST])
    ledger.adopt_version("X-1", BEGUN, **OFFICER)
    case, town = case_and_town(ledger)
    file = CaseFile(Case([replace(entry, format=2) for entry in case.entries]), town)
    assert file.latest.totals(file.acts[-1].at).balance == 2750_00


@pytest.mark.parametrize("asked", [None, "1,2", "1", "2"])
def test_the_hearing_on_a_joint_bill_is_that_of_the_party_who_protested(ledger, asked):
    ledger.import_facts([*JOINT, appealed("2026-04-15", kind="abatement_cost", party="2")])
    sitting = ledger.ask(sitting_in, "X-1", asked, None)
    assert sitting.respondent == "Example Realty LLC"
    ledger.record(decided("2026-05-20", "not_liable", kind=sitting.kind, party=sitting.party_named))
    assert balances(ledger) == [Decimal(3100), 0]


def test_a_version_weighed_for_one_party_says_whether_adopting_its_reading_would_bind_that_party(ledger):
    ledger.import_facts([*ENDED, FIRST, SECOND, opened("1")])
    assert [ledger.ask(Contest, "X-1", BEGUN, party=party).binds_its_party for party in "12"] == [True, False]
