"""The limit on a case's entries."""

import pytest

from ms4_es import Refused
from ms4_es.domain import case
from tests.law.facts import CORRECTED, paid
from tests.support import fact


def notes(count):
    return [fact("NoteAdded", "2026-04-01", note=f"Note {number}") for number in range(count)]


def test_an_import_past_the_limit_is_refused_whole(ledger):
    with pytest.raises(Refused, match="5,001 entries, and the limit is 5,000; go on in a new case"):
        ledger.import_facts([*CORRECTED, *notes(case.MOST_ENTRIES - 4)])
    assert ledger.head() == 3


def test_a_case_takes_entries_up_to_the_limit_and_knows_them_when_they_come_again(ledger, monkeypatch):
    monkeypatch.setattr(case, "MOST_ENTRIES", 7)
    assert [ledger.import_facts([*CORRECTED, *notes(2)]).recorded for _ in range(2)] == [7, 0]
    with pytest.raises(Refused, match="the limit is 7"):
        ledger.record(notes(3)[-1])


def test_a_stored_case_above_the_limit_opens_and_can_be_wound_up(ledger, monkeypatch):
    ledger.import_facts([*CORRECTED, *notes(5)])
    monkeypatch.setattr(case, "MOST_ENTRIES", 7)
    assert (str(ledger.statement("X-1").money.balance), ledger.project(), ledger.replay().mismatches) == (
        "1250.00",
        13,
        (),
    )
    ledger.record(fact("EntryVoided", "2026-04-02", entry=13, reason="Wrong case", approved_by="manager"))
    ledger.record(paid("2026-04-03", "1250"))
    ledger.record(fact("CaseClosed", "2026-04-04"))
    assert (ledger.statement("X-1").status, ledger.verify().entries) == ("closed", 16)
