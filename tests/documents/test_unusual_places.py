"""A name or a private link is kept in, though it stands where few would put it."""

from urllib.parse import quote

import pytest

from ms4_es import Attachment, LedgerError
from ms4_es.access.accounts import Accounts
from ms4_es.documents.exports.tabular import render
from tests.documents.samples import everything_in
from tests.support import fact, session_of, windsor_cited

NAME = "Zelda Quimby"
GROUNDS = {"reason": "It was asked for", "approved_by": "counsel"}


@pytest.fixture(autouse=True)
def cited(ledger):
    ledger.import_facts(windsor_cited())


@pytest.fixture
def clerk(ledger):
    """What it corrects or waives waits for a supervisor."""
    Accounts(session_of(ledger)).add("front desk", "clerk", "made-up password for tests")
    return ledger.on_the_web("front desk")


def recorded(ledger, type, **fields):
    return ledger.record(fact(type, "2026-03-11", **fields)).entries[0]


def outward(ledger):
    packets = (ledger.packet("X-1", format="html", public=public) for public in (False, True))
    return b"".join([*map(everything_in, packets), render(ledger.report("cases"), "geojson", session_of(ledger))])


def test_a_name_that_awaits_approval_is_withheld_already(ledger, clerk):
    complaint = recorded(ledger, "ComplaintReceived", description=f"{NAME} saw suds")
    recorded(ledger, "PremisesIdentified", premises=f"Behind the house of {NAME}")
    assert clerk.correct(complaint, {"complainant": NAME}, reason="It was left out").pending
    assert b"Quimby" not in outward(ledger) and b"saw suds" in outward(ledger)


def test_a_purge_reaches_the_name_in_a_waiting_proposal(ledger, clerk):
    complaint = recorded(ledger, "ComplaintReceived", complainant=NAME)
    proposal = clerk.correct(complaint, {"description": "Suds"}, reason="It was left out").pending
    ledger.purge(complaint, **GROUNDS)
    assert "have it sent again" in ledger.proposal(proposal).obstacle
    assert not session_of(ledger).database.query("SELECT * FROM proposal_enclosures")
    assert ledger.verify()


def test_a_purge_reaches_a_file_in_a_waiting_proposal_and_spares_other_proposals(ledger, clerk):
    letter, other = Attachment("letter.txt", b"A private letter"), Attachment("other.txt", b"Another letter")
    [attached] = ledger.attach("X-1", [letter]).entries
    waiver = fact("FineWaived", "2026-03-11", reason="Hardship")
    reached = clerk.record(waiver | {"amount": "5"}, attachments=[letter]).pending
    spared = clerk.record(waiver | {"amount": "7"}, attachments=[other]).pending
    ledger.purge(attached, **GROUNDS)
    assert ledger.proposal(reached).obstacle and not ledger.proposal(spared).obstacle
    with pytest.raises(LedgerError):
        ledger.attachment(session_of(ledger).entry(attached).fact.sha256)


def test_an_address_that_held_a_purged_name_waits_to_be_read_once_it_is_corrected(ledger):
    complaint = recorded(ledger, "ComplaintReceived", complainant=NAME)
    place = recorded(ledger, "PremisesIdentified", premises=f"Drian behind the house of {NAME}", parcel_id="P-1")
    ledger.purge(complaint, **GROUNDS)
    ledger.correct(place, {"premises": f"Drain behind the house of {NAME}", "parcel_id": "P-22"}, **GROUNDS)
    assert b"Quimby" not in outward(ledger) and b"P-22" in outward(ledger)
    assert f"Drain behind the house of {NAME}" in [typed.text for typed in ledger.review("X-1").unread]


def test_a_receipt_that_no_longer_pays_the_case_still_withholds_its_complainant(ledger):
    recorded(ledger, "ComplaintReceived", complainant=NAME)
    taken = {"type": "ReceiptTaken", "town": "windsor", "at": "2026-03-11", "tender": "cash"}
    taken["payer"] = f"Example LLC, sent by {NAME}"
    voided = ledger.record(taken | {"receipt": "R-1", "amount": "5", "applied": "X-1=5"}).entries[0]
    unapplied = ledger.record(taken | {"receipt": "R-2", "amount": "7", "applied": "X-1=7"}).entries[0]
    ledger.record({"type": "EntryVoided", "entry": voided, **GROUNDS})
    ledger.correct(unapplied, {"applied": ""}, **GROUNDS)
    for number in ("R-1", "R-2"):
        printed = everything_in(ledger.printed_receipt(number))
        assert b"Quimby" not in printed and b"withheld" in printed


@pytest.mark.parametrize(
    "written",
    [
        str.upper,
        lambda link: f"https://mail.example.org/?url={quote(link, safe='')}&checked=1",
        lambda link: f"{link[:-5]}=\n{link[-5:]}",
        lambda link: link.replace("/", "_"),
        lambda link: link.rpartition("/")[2],
    ],
    ids=["capitals", "rewritten by mail", "wrapped", "as a file's name", "its end alone"],
)
def test_a_private_link_is_withheld_however_it_was_written(ledger, written):
    ledger.set_public_url("https://stormwater.example.org")
    link = ledger.link("X-1")
    recorded(ledger, "NoteAdded", note=f"They wrote about {written(link)} today")
    ledger.attach("X-1", [Attachment(f"{link[-32:]}.txt", b"A page"), Attachment("mail.txt", written(link).encode())])
    documents = outward(ledger) + everything_in(ledger.packet("X-1", format="zip"))
    assert link[-32:-5].encode() not in documents.lower() and b"They wrote about" in documents
