"""An entry with no legal effect moves no amount, date, status, finding or row of what waits."""

import pytest

from ms4_es import Refused
from ms4_es.domain import case
from ms4_es.domain import events as e
from ms4_es.law.ordinance.pack_file import read_pack
from ms4_es.recording.pipeline import RecordFacts, Submission, record
from tests.law.facts import CITED, CORRECTED, WINDSOR, agreed, appealed, decided, found, paid, table, waived
from tests.support import fact, session_of

REFUSAL = {"submission": "S-1", "subject": "A plan", "sent": "2026-06-01", "digest": "0", "reason": "It is blank"}
FIELDS = {e.CaseAssigned: {}, e.LinkRevoked: {}, e.SubmissionRefused: REFUSAL, e.NoteAdded: {"note": "A call"}}
REPORTS = ("waiting", "deadlines", "standing", "aging", "overdue", "balances", "cases", "docket", "journal")
CLOSED = fact("CaseClosed", "2026-03-15")
WORK = [
    fact("CompensatoryActionOrdered", "2026-03-13", description="Clean the brook"),
    fact("CompensatoryActionCompleted", "2026-03-14T12:00"),
]
# By noon on March 14, the citation and five periods come to $1,500. The daily fines run on, except where CORRECTED.
CASES = {
    "decided and paid": [*CITED, appealed("2026-03-12"), decided("2026-03-14T12:00"), paid("2026-03-14T12:00", "1500")],
    "work in place of a fine": [*CITED, *WORK],
    "installments, then a waiver": [*CITED, agreed("2026-03-13", 2, "2026-04-01"), waived("2026-03-14T12:00", "1500")],
    "closed": [*CORRECTED, paid("2026-03-14", "1250"), CLOSED],
    "closed with a debt": [*CORRECTED, CLOSED],
}


def add(ledger, kind):
    row = {"case": "X-1", "at": "2026-06-01", **FIELDS[kind]}
    record(session_of(ledger), RecordFacts([Submission(row, kind=kind)]))


def answers(ledger):
    statement = ledger.statement("X-1", as_of="2026-07-01").to_dict() | {"timeline": None, "known_at": None}
    return statement | {name: [*ledger.report(name, as_of="2026-07-01").rows] for name in REPORTS}


@pytest.mark.parametrize("name", CASES)
def test_neither_such_an_entry_nor_its_void_changes_an_answer(ledger, name):
    ledger.import_facts(CASES[name])
    before = answers(ledger)
    for kind in FIELDS:
        add(ledger, kind)
    assert answers(ledger) == before
    ledger.record(
        fact("EntryVoided", "2026-06-02", entry=ledger.head() - 3, reason="Wrong case", approved_by="manager")
    )
    assert answers(ledger) == before


def test_a_full_case_can_be_assigned_and_its_link_revoked_but_takes_no_note(ledger, monkeypatch):
    ledger.import_facts(CORRECTED)
    monkeypatch.setattr(case, "MOST_ENTRIES", len(CORRECTED))
    before, head = answers(ledger), ledger.head()
    for kind in (e.CaseAssigned, e.LinkRevoked, e.SubmissionRefused):
        add(ledger, kind)
    assert (answers(ledger), ledger.head()) == (before, head + 3)
    with pytest.raises(Refused, match="go on in a new case"):
        add(ledger, e.NoteAdded)


def test_no_finding_of_fact_changes_an_assignment(ledger):
    ledger.import_facts(CORRECTED)
    add(ledger, e.CaseAssigned)
    with pytest.raises(Refused, match="no finding can change"):
        ledger.record(found("2026-06-02", ledger.head(), happened=False))


def test_no_step_of_a_pack_depends_on_an_assignment():
    with pytest.raises(Refused, match="no legal effect"):
        read_pack(WINDSOR + table("steps.visit", title="Visit", owed_by="town", starts="CaseAssigned"))
