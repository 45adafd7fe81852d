"""A form advises against typing a complainant's name, offers other words, and still lets it through."""

import pytest

from ms4_es.privacy.rewording import Rewording
from tests.support import fact
from tests.web.office import hidden, words

NOTE = "/record/NoteAdded?case=X-1"
CHECK = {"amount": "5", "tender": "check", "payer": "Example LLC", "receipt": "R-1", "at": "2026-04-01"}
ADVICE = "The log keeps what you type for good"


@pytest.fixture
def _complaint(office):
    office.ledger.record(fact("ComplaintReceived", "2026-03-01", complainant="Maria Sample"))


@pytest.mark.usefixtures("_complaint")
def test_it_can_be_recorded_as_typed_but_new_text_gets_new_advice(office, clerk):
    advised = clerk.send_form(NOTE, note="Call Maria back")
    assert ADVICE in words(advised) and "Call the complainant back" in words(advised)
    assert ADVICE in words(clerk.send_form(NOTE, hidden(advised), note="Call Mrs. Sample back"))
    assert office.ledger.head() == 9
    assert clerk.send_form(NOTE, hidden(advised), note="Call Maria back").status_code == 303
    assert office.last_entry()["fact"]["note"] == "Call Maria back"


def test_a_new_complaint_and_its_file_are_reworded(office, clerk):
    address = "/record/ComplaintReceived"
    form = {"case": "Y-2", "town": "windsor", "premises": "1 Lane", "at": "2026-04-01", "complainant": "Maria Sample"}
    file = {"_files": ("sample_photo.txt", b"made up")}
    advised = clerk.send_form(address, form, description="Maria Sample saw suds", files=file)
    accepted = clerk.send_form(address, form | hidden(advised), description="Maria Sample saw suds", do="reword")
    assert ">The complainant saw suds</textarea>" in accepted.text and ADVICE not in words(accepted)
    assert office.ledger.head() == 8
    clerk.send_form(address, form | hidden(accepted), description="The complainant saw suds")
    assert office.last_entry()["fact"]["filename"] == "complainant_photo.txt"


@pytest.mark.usefixtures("_complaint")
@pytest.mark.parametrize(
    ("address", "form"),
    [
        ("/entries/8/void", {"_reason": "Maria sent the wrong one", "_approved_by": "treasurer"}),
        (
            "/record/CostCharged?case=X-1",
            {"at": "2026-04-01", "amount": "5", "reason": "Lab", "_anyway": "Maria says so"},
        ),
        ("/record/ReceiptTaken?town=windsor&find=X-1", {"debts": "X-1 party 1", "note": "Maria brought it"} | CHECK),
        (
            "/record/ReceiptTaken?town=windsor&find=X-1&split=yes",
            {"debts": "X-1 party 1", "note": "Maria brought it"} | CHECK,
        ),
    ],
)
def test_reasons_and_receipts_get_the_advice_too(office, supervisor, address, form):
    assert ADVICE in words(supervisor.send_form(address, form)) and office.ledger.head() == 9


@pytest.mark.usefixtures("_complaint")
def test_the_reason_for_rejecting_a_proposal_gets_it_too(office, supervisor):
    waiver = fact("FineWaived", "2026-04-01", amount="10", reason="Hardship")
    address = f"/approvals/{office.job('clerk').post('/api/v1/facts', json=waiver).json()['pending']}"
    advised = supervisor.send_form(address, do="reject", reason="Maria objects")
    assert ADVICE in words(advised) and office.ledger.controls().waiting
    assert 'value="The complainant objects"' in supervisor.send_form(address, do="reword", reason="Maria objects").text
    assert supervisor.send_form(address, hidden(advised), do="reject", reason="Maria objects").status_code == 303


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [
        (
            "Per Mrs. SMITH, it ran all night. Maria's dog drank it",
            "Per the complainant, it ran all night. The complainant's dog drank it",
        ),
        ("The complainant, Maria Smith, called", "The complainant called"),
        ("John Smith washed a truck on Smith Street", None),
    ],
)
def test_the_suggested_wording(ledger, typed, suggested):
    fields = {"complainant": "Maria Smith", "respondent": "John Smith", "premises": "1 Smith Street", "note": typed}
    assert ledger.ask(Rewording, [], fields).of_fields().get("note") == suggested
