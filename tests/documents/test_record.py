import io
import re
from hashlib import sha256

import pytest
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Text

from ms4_es import Ledger, Refused
from ms4_es.documents.packet import tabs
from ms4_es.media import pdf_embed
from ms4_es.media.images import Unshowable
from ms4_es.recording.corrections import Attachment
from tests.documents.enclosures import locked, report, scan, stamped, turned
from tests.documents.samples import PHOTOGRAPHER, everything_in, photograph, seen, text_of
from tests.support import Clock, fact, windsor_cited

pytestmark = pytest.mark.slow

FILES = {
    "lab.pdf": report("Nitrate result", "Second sheet", change=stamped("RECEIVED LATE")),
    "turned.pdf": report("Site plan", change=turned),
    "no copying.pdf": report("Opens with no password", change=locked("")),
    "locked.pdf": report("Secret", change=locked("a password")),
    "cut.pdf": report("Cut short")[:700],
    "poster.pdf": report("Drainage map", setting='paper: "a0"'),
    "scan.pdf": scan(),
    "outfall.jpg": photograph(),
    "log.txt": "Pumped at noon, caf\u00e9 drain".encode("utf-16"),
    "letter.docx": b"PK made up",
}


@pytest.fixture(scope="module")
def appealed(tmp_path_factory):
    """The notice is exhibit 1, the files are exhibits 2 to 11, and the decision is entry 22."""
    ledger = Ledger.create(tmp_path_factory.mktemp("appealed") / "a.ms4", operator="clerk", clock=Clock())
    ledger.record(seen())
    notice = ledger.notice("correction", "X-1", {"at": "2026-03-06T10:00", "method": "hand", "remedy": "Stop washing"})
    ledger.record(notice.fact, attachments=[notice.attachment])
    ledger.import_facts(
        [*windsor_cited()[2:], fact("ReinspectionPassed", "2026-03-18"), fact("AppealFiled", "2026-03-19")]
    )
    ledger.attach("X-1", [Attachment(*each) for each in FILES.items()], at="2026-04-01")
    held = fact("HearingHeld", "2026-04-22T10:00", officer="A. Example", appeared=True)
    ledger.import_facts([held, fact("DecisionEntered", "2026-04-24", outcome="liable", amount="1500")])
    return ledger


@pytest.fixture(scope="module")
def record(appealed):
    return appealed.packet("X-1", record=True)


@pytest.fixture(scope="module")
def pages(record):
    return [" ".join(each.extract_text().split()) for each in PdfReader(io.BytesIO(record)).pages]


def indexed(pages, title):
    """The numbers of the pages that the index gives for a paper."""
    first, last = re.search(rf"{re.escape(title)}[^\d]*? \w+ \d+, \d{{4}} (\d+)(?:\u2013(\d+))?", pages[1]).groups()
    return range(int(first), int(last or first) + 1)


def paper(pages, title):
    return " ".join(pages[number - 1] for number in indexed(pages, title))


def test_every_page_is_numbered_in_one_run(pages):
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, 1))


@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("Decision of the hearing officer", r"\$1,500.00 is assessed.*Right of appeal"),
        ("Exhibit 1. Notice to correct a violation, as it was sent", "Stop washing.*Your right to appeal"),
        ("Exhibit 2. lab.pdf", "Nitrate result.*RECEIVED LATE.*page 2 of 2.*Second sheet"),
        ("Exhibit 3. turned.pdf", "Site plan"),
        ("Exhibit 4. no copying.pdf", "Opens with no password"),
        pytest.param(
            "Exhibit 5. locked.pdf", f"{sha256(FILES['locked.pdf']).hexdigest()}.*needs a password", id="locked"
        ),
        ("Exhibit 6. cut.pdf", "not reproduced, since the PDF is damaged"),
        ("Exhibit 7. poster.pdf", "Drainage map"),
        ("Exhibit 10. log.txt", "Pumped at noon, caf\u00e9 drain"),
        ("Exhibit 11. letter.docx", "not reproduced, since it is no image"),
    ],
)
def test_the_index_leads_to_each_paper_or_to_why_it_is_absent(pages, title, words):
    assert re.search(words, paper(pages, title))


def test_every_page_is_letter_size_and_a_turned_one_lies_on_its_side(record, pages):
    sizes = [tuple(each.mediabox[2:]) for each in PdfReader(io.BytesIO(record)).pages]
    assert sizes[indexed(pages, "turned.pdf")[0] - 1] == (792, 612)
    assert set(sizes) == {(612, 792), (792, 612)}


def test_what_is_missing_is_said_in_the_list_of_notices_and_the_certificate(pages):
    assert re.search("Citation issued: C-1.* None. The ledger holds no PDF of it", " ".join(pages))
    assert "not reproduced, for the reasons on their pages: 5, 6 and 11" in pages[-1]


def test_no_metadata_of_an_exhibit_comes_with_it_and_no_archival_claim_is_made(record):
    assert all(PHOTOGRAPHER.encode() in FILES[name] for name in ("lab.pdf", "scan.pdf", "outfall.jpg"))
    assert not re.search(f"{PHOTOGRAPHER}|pdfaid:part".encode(), everything_in(record))
    assert len([image.image.size for page in PdfReader(io.BytesIO(record)).pages for image in page.images]) == 2


def test_the_same_question_gives_the_same_bytes(appealed, record):
    assert appealed.packet("X-1", record=True) == record


def test_limits_leave_a_whole_exhibit_out_and_say_so(appealed, monkeypatch):
    monkeypatch.setattr(pdf_embed, "MOST_PAGES", 1)
    monkeypatch.setattr(tabs, "MOST_PAGES", 2)
    text = text_of(appealed.packet("X-1", record=True))
    assert "it has 2 pages, and the limit is 1" in text and "a record holds at most 2 pages" in text
    assert "Nitrate" not in text and "Site plan" in text


def test_a_page_whose_content_is_lost_does_not_pass_for_a_blank_one():
    def spoil(writer):
        writer.pages[0]["/Contents"]._data = b"not deflated at all, " * 9

    with pytest.raises(Unshowable, match="damaged"):
        pdf_embed.flattened(report("Lost", change=spoil))


def test_a_comment_that_the_pages_do_not_show_is_pointed_out(ledger, pages):
    writer, commented = PdfWriter(clone_from=io.BytesIO(scan())), io.BytesIO()
    writer.add_annotation(0, Text(text="Wrong", rect=(9, 9, 40, 40)))
    writer.write(commented)
    ledger.record(seen(), attachments=[Attachment("plan.pdf", commented.getvalue())])
    assert "also has comments" in text_of(ledger.packet("X-1", record=True))
    assert "also has comments" not in paper(pages, "scan.pdf")


def test_a_decision_that_was_sent_is_bound_in_as_it_was_sent(ledger, ms4, tmp_path):
    ledger.import_facts([seen(), *windsor_cited()[1:], fact("DecisionEntered", "2026-04-24", outcome="not_liable")])
    assert ms4("notice", "decision", "X-1", "--out", "decision.pdf", "--serve").code == 0
    ledger.attach("X-1", [Attachment("locked.pdf", FILES["locked.pdf"])])
    ran = ms4("packet", "X-1", "--record", "--out", "record.pdf")
    text = text_of((tmp_path / "record.pdf").read_bytes())
    assert text.count("Nothing is assessed") == 1 and "Exhibit 1. Decision, as it was sent" in text
    assert "Exhibit 2: It is not reproduced, since the PDF needs a password" in ran.err


def test_a_case_with_nothing_in_it_has_a_record_and_only_as_a_pdf(ledger, ms4):
    ledger.record(seen())
    assert "No decision is on record" in text_of(ledger.packet("X-1", record=True))
    assert ms4("packet", "X-1", "--record", "--out", "record.zip").code == 2
    with pytest.raises(Refused, match="one PDF"):
        ledger.packet("X-1", record=True, format="html")
