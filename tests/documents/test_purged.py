import io
import re
import zipfile

import pytest

from ms4_es.recording.corrections import Attachment
from tests.documents.enclosures import report
from tests.documents.samples import everything_in, png, text_of
from tests.support import fact, opening, windsor_cited

pytestmark = pytest.mark.slow

GROUNDS = {"reason": "A court's order", "approved_by": "supervisor"}
GONE = re.compile(rb"(?i)bedroom|nursery|Okonkwo|<img")


@pytest.fixture
def purged(ledger):
    """Entries 9 and 10 are purged files, and entry 4 has a purged complainant. Another case keeps the same image."""
    complaint = opening("2026-03-04", type="ComplaintReceived", complainant="Okonkwo", description="Suds")
    ledger.import_facts([complaint, *windsor_cited()])
    files = [Attachment("bedroom.png", png(), "The nursery"), Attachment("bedroom.pdf", report("The nursery"))]
    ledger.attach("X-1", files, at="2026-03-11", entry=8)
    ledger.record(fact("DecisionEntered", "2026-04-24", outcome="not_liable"), anyway="A test")
    ledger.record(opening("2026-03-04", case="X-2"), attachments=files[:1])
    assert GONE.search(ledger.packet("X-1", format="html", reveal_complainant=True))
    assert [ledger.purge(entry, **GROUNDS).entry for entry in (9, 10, 4)] == [14, 15, 16]
    return ledger


def test_every_document_says_what_was_purged_and_shows_none_of_it(purged):
    earlier = {"known_at": 11, "reveal_complainant": True}
    documents = [purged.packet("X-1", record=True, **earlier), purged.packet("X-1", public=True)]
    for pdf in [*documents, purged.notice("decision", "X-1").pdf]:
        assert not GONE.search(everything_in(pdf)) and b"/Subtype/Image" not in pdf.replace(b" ", b"")
        assert "purged by entry 14" in text_of(pdf) and "purged by entry 15" in text_of(pdf)
    assert all("Complainant: purged by entry 16" in text_of(each) for each in documents)


def test_the_zip_still_verifies_without_the_files(purged, ms4, tmp_path):
    assert (ms4("packet", "X-1", "--out", "p.zip").code, ms4("verify", "p.zip").code) == (0, 0)
    archive = zipfile.ZipFile(io.BytesIO((tmp_path / "p.zip").read_bytes()))
    assert not [name for name in archive.namelist() if "/" in name]
    assert not [name for name in archive.namelist() if GONE.search(archive.read(name)) and name != "check.html"]


def complained(ledger):
    ledger.record(opening("2026-03-04", type="ComplaintReceived", complainant="Okonkwo", description="Okonkwo: suds"))
    ledger.record(fact("NoteAdded", "2026-03-05", note="Foam at the outfall"))


def pages_of(ledger):
    return [ledger.packet("X-1", format="html", public=public).decode() for public in (False, True)]


def test_a_purge_stores_where_the_name_was_and_no_word_of_it(ledger):
    complained(ledger)
    ledger.attach("X-1", [Attachment("call.txt", b"Okonkwo rang"), Attachment("lab.txt", b"Nitrate")], at="2026-03-05")
    ledger.purge(4, reason="Mrs. Okonkwo asked", approved_by="supervisor")
    stored = next(ledger.entries(after=7))["fact"]
    assert (stored["named_in"], stored["reason"]) == (["4.description", "6.file"], "Mrs. [withheld] asked")
    assert all("Foam at the outfall" in page and "Okonkwo" not in page for page in pages_of(ledger))
    assert [exhibit.state for exhibit in ledger.review("X-1").exhibits] == ["withheld", "searched"]


def test_text_typed_after_a_purge_waits_until_someone_has_read_it(ledger, ms4):
    complained(ledger)
    ledger.purge(4, **GROUNDS)
    ledger.record(fact("NoteAdded", "2026-03-06", note="Okonkwo rang about oil"))
    assert "withheld until someone reads it" in ms4("packet", "X-1", "--out", "copy.html").err
    assert not re.search("Okonkwo|about oil", "".join(pages_of(ledger)))
    assert "Entry 7, note: Okonkwo rang about oil" in ms4("release", "X-1").out
    ledger.withhold("X-1", "In confidence", phrase="Okonkwo")
    assert ms4("release", "X-1", "--text-through", 8).code == 0
    ledger.record(fact("NoteAdded", "2026-03-07", note="Later still"))
    for page in pages_of(ledger):
        assert "[withheld] rang about oil" in page and not re.search("Okonkwo|Later still", page)


def test_a_purge_that_searched_nothing_holds_back_all_free_text_until_staff_have_read_the_case(ledger, monkeypatch):
    monkeypatch.setattr("ms4_es.privacy.redactor.before_purge", lambda session, entry, grounds, by: (None, grounds))
    complained(ledger)
    ledger.attach("X-1", [Attachment("okonkwo.txt", b"Okonkwo rang")], at="2026-03-05")
    ledger.withhold("X-1", "Okonkwo asked", entry=4, field="complainant")
    ledger.purge(4, reason="Okonkwo asked", approved_by="supervisor")
    for public in (False, True):
        assert not re.search(rb"(?i)okonkwo|suds", everything_in(ledger.packet("X-1", format="zip", public=public)))
    ledger.withhold("X-1", "In confidence", phrase="Okonkwo")
    ledger.withhold("X-1", "In confidence", entry=4, field="complainant")
    assert all("[withheld]: suds" in page and "Okonkwo" not in page for page in pages_of(ledger))
