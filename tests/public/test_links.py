"""Who gets a party's link, and what it shows."""

import io
import re
from pathlib import Path

import pytest
from pypdf import PdfWriter

from ms4_es import Attachment, Forbidden, Ledger, NotFound, Refused
from ms4_es.documents.packet.checking import check_packet
from tests.documents.samples import everything_in, png, text_of
from tests.public.visitors import URL, add_party, path_of, send, visitor
from tests.support import fact
from tests.web.office import PASSWORD, words

CITATION = {"at": "2026-03-10T14:00", "method": "hand", "number": "C-1", "id": "c"}


def test_the_served_pdf_has_the_link_and_nothing_that_the_ledger_keeps_does(ledger, cited, path, tmp_path):
    notice, token = cited[1], path_of(ledger)[4:].encode()
    assert ledger.link("X-1") in text_of(notice.pdf)
    assert notice.pdf.startswith(notice.attachment.content)
    add_party(ledger)
    again = ledger.attach("X-1", [Attachment("by-hand.pdf", notice.pdf)]).entries[0]
    ledger.release("X-1", exhibit=again)
    ledger.export(tmp_path / "export.jsonl")
    packet = ledger.packet("X-1", format="zip")
    outward = [packet, ledger.packet("X-1", record=True), ledger.packet("X-1", format="zip", public=True)]
    for content in [*outward, *map(Path.read_bytes, tmp_path.glob("export*")), Path(path).read_bytes()]:
        assert token not in everything_in(content)
    assert "Your case online" in text_of(outward[1])
    (tmp_path / "packet.zip").write_bytes(packet)
    assert not check_packet(tmp_path / "packet.zip").withheld_exhibits


def test_a_notice_that_another_program_saved_and_a_scan_stay_out_of_the_packet(ledger, cited):
    add_party(ledger)
    PdfWriter(clone_from=io.BytesIO(cited[1].pdf)).write(resaved := io.BytesIO())
    files = [Attachment("signed.pdf", resaved.getvalue()), Attachment("scan.png", png())]
    signed, scan = ledger.attach("X-1", files, entry="id:c").entries
    states = {exhibit.entry: exhibit.to_parties for exhibit in ledger.review("X-1").exhibits}
    assert (states[signed], states[scan]) == ("withheld", "waiting")
    assert path_of(ledger)[4:].encode() not in everything_in(ledger.packet("X-1", format="zip"))


def test_a_link_that_is_typed_into_a_fact_is_refused(ledger):
    with pytest.raises(Refused, match="party's own page"):
        ledger.record(fact("NoteAdded", "now", note=f"Sent them {ledger.link('X-1')}."))


def test_a_redraft_is_the_same_read_only_and_a_retry_outlasts_a_revoked_link(ledger, cited, path, clock):
    assert Ledger(path, read_only=True, clock=clock).notice("citation", "X-1", CITATION).pdf == cited[1].pdf
    ledger.revoke_link("X-1")
    again = ledger.notice("citation", "X-1", CITATION)
    assert ledger.link("X-1") in text_of(again.pdf)
    assert ledger.record(again.fact, attachments=[again.attachment]).recorded == 0


def test_a_statement_has_the_link_unless_it_goes_to_an_auditor_or_there_is_no_address(ledger):
    assert URL in text_of(ledger.notice("statement", "X-1").pdf)
    assert URL not in text_of(ledger.notice("statement", "X-1", {"confirm": True}).pdf)
    ledger.set_public_url("")
    assert re.fullmatch("/my/[a-z2-7]{32}", ledger.link("X-1"))
    assert "online" not in text_of(ledger.notice("statement", "X-1").pdf)


def test_an_auditors_account_gets_a_statement_without_the_link(ledger, path, clock):
    for name, role in [("boss", "supervisor"), ("auditor", "read-only")]:
        ledger.accounts().add(name, role, PASSWORD)
    auditor = Ledger(path, clock=clock, token=ledger.accounts().new_token("auditor"))
    assert URL not in text_of(auditor.notice("statement", "X-1").pdf)


@pytest.mark.parametrize("role", ["read-only", "clerk"])
def test_only_a_supervisor_changes_the_address_that_notices_print(ledger, path, clock, role):
    for name, its_role in [("boss", "supervisor"), ("other", role)]:
        ledger.accounts().add(name, its_role, PASSWORD)
    boss, other = (Ledger(path, clock=clock, token=ledger.accounts().new_token(name)) for name in ("boss", "other"))
    with pytest.raises(Forbidden, match="public address"):
        other.set_public_url("https://elsewhere.example.org")
    assert boss.link("X-1").startswith(URL)
    boss.set_public_url("https://new.example.org")
    assert boss.link("X-1").startswith("https://new.example.org/")


def test_revoking_ends_one_partys_link_for_good(ledger, client):
    add_party(ledger)
    old, other = path_of(ledger), path_of(ledger, "2")
    entry = ledger.revoke_link("X-1").entries[0]
    ledger.record({"type": "EntryVoided", "entry": entry, "reason": "A test", "approved_by": "Another"})
    assert [client.get(link).status_code for link in (old, path_of(ledger), other)] == [404, 200, 200]
    assert client.get(old).text == client.get("/my/" + "a" * 32).text
    assert send(client, f"{old}?send=compliance", words="Done").status_code == 404


def test_a_link_survives_a_restore_and_a_new_spelling(ledger, tmp_path, clock):
    link = path_of(ledger)
    ledger.record(fact("RespondentIdentified", "2026-03-12", respondent="Example Holdings LLC", another=False))
    ledger.backup(tmp_path / "backup.ms4")
    Ledger.restore(tmp_path / "backup.ms4", tmp_path / "restored.ms4")
    page = visitor(Ledger(tmp_path / "restored.ms4", clock=clock)).get(link)
    assert "Example Holdings LLC" in page.text and "?paper=" in page.text


def test_another_person_gets_another_link_and_none_of_the_last_ones_papers(ledger, client):
    old = path_of(ledger)
    receipt = send(client, f"{old}?send=plan", words="A private plan").url.query.decode()
    paper = re.search(r"\?paper=\d+", client.get(old).text)[0]
    ledger.record(fact("RespondentIdentified", "2026-03-12", respondent="New Owner"), anyway="A test")
    new = path_of(ledger)
    assert [client.get(address).status_code for address in (old, new + paper, f"{new}?{receipt}")] == [404] * 3
    assert not re.search("Example LLC|Papers served|What you have sent", client.get(f"{new}?on=2026-03-11").text)
    assert URL not in text_of(ledger.notice("statement", "X-1", {"as_of": "2026-03-11"}).pdf)


def test_a_sale_that_is_entered_late_gives_the_buyer_no_paper_made_out_to_the_seller(ledger, client):
    ledger.record(fact("AppealFiled", "2026-03-11"))
    decided = ledger.record(fact("DecisionEntered", "2026-03-12", outcome="liable"), anyway="A test").entries[0]
    assert client.get(f"{path_of(ledger)}?paper={decided}").status_code == 200
    ledger.record(fact("RespondentIdentified", "2026-03-11", respondent="New Owner"), anyway="A test")
    assert client.get(f"{path_of(ledger)}?paper={decided}").status_code == 404


def test_a_party_that_is_voided_has_no_page_and_one_that_is_released_only_reads(ledger, client):
    add_party(ledger)
    other, added = path_of(ledger, "2"), ledger.head()
    ledger.record({"type": "EntryVoided", "entry": added, "reason": "A test", "approved_by": "Another"})
    ledger.record(fact("PartyReleased", "2026-03-12", party="1", reason="Sold"))
    assert client.get(other).status_code == 404
    with pytest.raises(NotFound):
        ledger.link("X-1", party="2")
    assert "?send=" not in client.get(path_of(ledger)).text
    assert send(client, f"{path_of(ledger)}?send=compliance", words="Done").status_code == 422


def test_the_page_shows_the_working_and_nothing_of_staff_or_other_parties(ledger, client, cited):
    add_party(ledger)
    ledger.record(fact("NoteAdded", "2026-03-11", note="A remark by staff"))
    ledger.record(fact("NoticeServed", "2026-03-12T10:17", party="2", method="hand"))
    page = client.get(f"{path_of(ledger)}?on=2026-03-20")
    later = ledger.statement("X-1", as_of="2026-03-20", party="1")
    assert f"${later.unpaid:,} at the end of Friday, March 20, 2026" in words(page)
    assert all(line.working[0] in words(page) for line in later.lines)
    assert not re.search(f"Other Paving|remark by staff|10:17|{path_of(ledger)[4:]}", page.text)
    assert page.headers["referrer-policy"] == "no-referrer"
    paper = re.search(r"\?paper=\d+", page.text)[0]
    assert client.get(path_of(ledger) + paper).content == cited[1].attachment.content
    assert client.get(path_of(ledger, "2") + paper).status_code == 404
    assert not re.search(r"C-1|\$250", client.get(path_of(ledger, "2")).text)
    assert {client.get(f"{path_of(ledger)}?on={day}").status_code for day in ("soon", "9999-01-01", "0001-01-01")} == {
        422
    }


def test_a_joint_bill_prints_no_link_and_each_party_gets_only_its_own_letter(ledger, client):
    add_party(ledger)
    bill = {"at": "2026-03-13T10:00", "amount": "900", "parties": "1,2", "method": "first_class_mail"}
    ledger.import_facts([fact("AbatementCompleted", "2026-03-12T15:00")])
    notice = ledger.notice("costs", "X-1", bill)
    assert URL not in text_of(notice.pdf)
    ledger.record(notice.fact, attachments=[notice.attachment], anyway="A test")
    for party, own, other in [("1", "Example LLC", "Other Paving"), ("2", "Other Paving", "Example LLC")]:
        text = text_of(client.get(f"{path_of(ledger, party)}?paper={ledger.head()}").content)
        assert own in text and f"To {other}" not in text and text.count("Notice of abatement costs, case") >= 1


def test_a_hearing_is_demanded_on_paper_and_its_decision_can_be_read(ledger, client, clock):
    link = path_of(ledger)
    letter = text_of(client.get(f"{link}?letter=hearing").content)
    assert all(part in letter for part in ("Example LLC", "C-1", "275 Broad Street", "I demand a hearing"))
    assert send(client, f"{link}?send=hearing").status_code == 422
    ledger.record(fact("AppealFiled", "2026-03-12"))
    ledger.record(fact("HearingScheduled", "2026-03-13T09:00", hearing_at="2026-04-01T10:00", place="Room 2"))
    assert "Your hearing is on Wednesday, April 1, 2026" in words(client.get(link))
    clock.advance(days=30)
    ledger.record(fact("DecisionEntered", "2026-04-01T11:00", outcome="liable", by="An Officer"), anyway="A test")
    assert client.get(f"{link}?paper={ledger.head()}").content == ledger.notice("decision", "X-1").pdf


def test_a_served_paper_that_must_be_held_back_does_not_look_like_a_dead_link(ledger, client):
    complaint = ledger.record(fact("ComplaintReceived", "2026-03-11", description="Suds", complainant="Zelda Quimby"))
    ledger.purge(complaint.entries[0], reason="She asked", approved_by="treasurer")
    notice = ledger.notice("demand", "X-1", {"at": "2026-03-13"})
    served = ledger.record(notice.fact, attachments=[notice.attachment], anyway="Made up")
    address = f"?paper={served.entries[-1]}"
    assert address in client.get(path_of(ledger)).text
    answer = client.get(path_of(ledger) + address)
    assert answer.status_code == 404 and "Ask the town for a copy" in answer.text and "replaced" not in answer.text
