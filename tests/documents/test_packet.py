import io
import os
import re
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import date
from hashlib import sha256
from html import unescape

import pytest
from pypdf import PdfReader

from ms4_es import Ledger
from ms4_es.documents.rendering.content import Document, Items, Paragraph, strong
from ms4_es.documents.rendering.fonts import Typeface
from ms4_es.documents.rendering.pdf import to_pdf
from ms4_es.errors import Damaged, Refused
from ms4_es.recording.corrections import Attachment
from tests.documents.samples import LONG_NAME, png, record_long_case, seen, text_of
from tests.support import Clock, fact, norwich_cited, windsor_cited

pytestmark = pytest.mark.slow

HOSTILE = '#panic("x") <script>alert(1)</script> $x$ \U0010fffd \u6c34 \x07 \u202e'


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    ledger = Ledger.create(tmp_path_factory.mktemp("long") / "long.ms4", operator="clerk", clock=Clock())
    record_long_case(ledger)
    return ledger


def parts_of(ledger, **question):
    page = ledger.packet("X-1", format="html", **question).decode()
    parts = re.findall(r"<h2[^>]*>\d+\. (.*?)</h2>(.*?)(?=<h2|</main>)", page, re.S)
    return {unescape(title): body for title, body in parts}


def test_the_pdf_is_pdf_a_with_every_part_and_its_image(long):
    pdf = long.packet("X-1")
    reader, text = PdfReader(io.BytesIO(pdf)), text_of(pdf)
    assert b"<pdfaid:part>2</pdfaid:part>" in reader.xmp_metadata.stream.get_data()
    assert [each.title.partition(" ")[2] for each in reader.outline] == [
        *("Summary", "Timeline", "Chronology", "Violations and deadlines", "The ledger's checks", "Exhibits", "Money"),
        *("Rules and calendar", "Checkpoint and proofs", "Custodian's certificate"),
    ]
    assert LONG_NAME in text
    assert sha256(png()).hexdigest() in text
    assert sum(len(page["/Resources"].get("/XObject", ())) for page in reader.pages) == 1
    assert "Only the full export shows that none was left out" in text
    assert "admissib" not in text.lower()


def test_money_is_kept_out_of_the_parts_on_conduct(long):
    parts = parts_of(long)
    for name in ("Summary", "Timeline", "Chronology", "Violations and deadlines", "The ledger's checks", "Exhibits"):
        assert not re.search(r"\$|Fine paid|receipt|Pay the citation", parts[name]), name
    assert f"${long.statement('X-1').money.balance:,}" in parts["Money"]
    assert "receipt.txt" in parts["Money"]
    for each in long.explain("X-1").alternatives:
        assert f"${each.balance:,}" in parts["Money"]


def test_a_duty_that_payment_made_needless_does_not_give_the_payment_away(ledger):
    paid = [fact("ReinspectionPassed", "2026-03-10T15:00"), fact("FinePaid", "2026-03-11", amount="600")]
    ledger.import_facts([*windsor_cited(), *paid])
    parts = parts_of(ledger)
    assert "unpaid" not in parts["Violations and deadlines"]
    assert "credit" not in parts["The ledger's checks"]
    assert "No fine that needs it is unpaid" in parts["Money"]
    assert "credit of $100.00" in parts["Money"]


def test_the_towns_own_lapses_are_findings(long):
    findings = parts_of(long)["The ledger's checks"]
    assert "day 9 after its notice" in findings
    assert "Re-inspect, due Sep 18, 2023: done late." in findings


def test_a_voided_entry_is_struck_through_with_its_reason_even_before_the_void(long):
    chronology = parts_of(long, as_of="2023-12-31")["Chronology"]
    assert re.findall(r"<del>.*(wrong site)</del>", chronology) == ["wrong site"]
    assert "approved by supervisor. Reason: Wrong site" in chronology
    assert "Appeal filed" not in chronology


def test_the_complainant_is_withheld_unless_asked_for(long):
    withheld = zipfile.ZipFile(io.BytesIO(long.packet("X-1", format="zip")))
    assert not any(b"A neighbor" in withheld.read(name) for name in withheld.namelist())
    assert "Complainant: withheld" in text_of(withheld.read("packet.pdf"))
    assert "Complainant: A neighbor" in parts_of(long, reveal_complainant=True)["Chronology"]


def test_the_html_asks_for_nothing_outside_itself(long):
    page = long.packet("X-1", format="html").decode()
    assert {each[:5] for each in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:", "#part"}
    assert not re.search(r"<script|<link|url\(|@import", page)


def test_the_same_question_gives_the_same_bytes_later_elsewhere_and_after_more_entries(ledger, path, clock, tmp_path):
    ledger.import_facts(windsor_cited())
    key, out = tmp_path / "key", tmp_path / "again.zip"
    first = ledger.packet("X-1", format="zip", as_of="2027-01-15", known_at=7, key_file=key)
    clock.advance(days=400)
    ledger.record(fact("FinePaid", "2026-03-11", amount="250"), anyway="The year is right")
    ledger.record({"type": "OfficeClosed", "town": "windsor", "date": "2026-03-12", "at": "2026-03-12"})
    question = ["--as-of", "2027-01-15", "--known-at", "7", "--key-file", key, "--ledger", path, "--out", out]
    elsewhere = os.environ | {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "SOURCE_DATE_EPOCH": "86400"}
    subprocess.run([sys.executable, "-m", "ms4_es", "packet", "X-1", *question], env=elsewhere, check=True)
    assert out.read_bytes() == first


def test_the_summary_keeps_to_one_page_however_much_went_wrong(ledger):
    facts = [seen(respondent=LONG_NAME, premises="W" * 400)]
    for day in range(10, 22):
        at = f"2026-03-{day}T09:00"
        facts.append(fact("ViolationFound", at, provision="3-169(b)", description="WIDE WORDS " * 90))
        facts.append(fact("NoticeServed", at, method="first_class_mail", remedy="WIDE WORDS " * 90))
        facts.append(fact("CitationIssued", at, number=f"{day} {'W' * 150}", method="hand"))
    ledger.import_facts(facts)
    assert text_of(ledger.packet("X-1"), page=2).startswith("2. Timeline")


def test_hostile_text_and_a_broken_image_stay_harmless(ledger):
    ledger.import_facts(
        [seen("norwich", description=HOSTILE, violation="\u6c34"), norwich_cited()[1] | {"at": "2026-03-06"}]
    )
    ledger.attach("X-1", [Attachment("../../\u6c34.png", png()[:60], HOSTILE)])
    archive = zipfile.ZipFile(io.BytesIO(ledger.packet("X-1", format="zip")))
    text, page = text_of(archive.read("packet.pdf")), archive.read("packet.html").decode()
    assert '#panic("x")' in text
    assert "[U+10FFFD]" in text and "[U+0007] [U+202E]" in text
    assert "It is not shown, since the image could not be read" in text
    assert "<script" not in page
    assert "\u6c34 [U+0007] [U+202E]" in page
    assert [name for name in archive.namelist() if "/" in name] == ["exhibits/6-.png"]


def test_every_character_that_is_let_through_can_be_set():
    kept = " ".join(each for each in map(chr, range(0x21, 0x3000)) if Typeface().showable(each) == each)
    blocks = (Paragraph(kept), Paragraph(kept, "code"), Items(((strong(kept),),)))
    assert "\u0416" in text_of(to_pdf(Document("All", "Tests", date(2026, 1, 1), "", blocks)))


def test_a_packet_can_be_made_for_a_time_before_anything_happened(ledger):
    ledger.import_facts(windsor_cited())
    assert "dated after the as-of time: 4 entries" in text_of(ledger.packet("X-1", as_of="2001-01-01"))


def test_a_voided_attachment_is_not_handed_out(ledger):
    ledger.import_facts(windsor_cited())
    number = ledger.attach("X-1", [Attachment("wrong.txt", b"Another case's file")]).entries[0]
    ledger.record(fact("EntryVoided", "2026-12-01", entry=number, reason="Wrong case", approved_by="supervisor"))
    assert b"Another case's file" not in ledger.packet("X-1", format="zip")


def test_a_changed_attachment_stops_the_packet(ledger, path):
    ledger.import_facts(windsor_cited())
    ledger.attach("X-1", [Attachment("note.txt", b"As attached")])
    with closing(sqlite3.connect(path)) as database, database:
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {name}")
        database.execute("UPDATE attachments SET content = ?", [b"Changed"])
    with pytest.raises(Damaged, match="attachment of entry 8"):
        ledger.packet("X-1", format="html")


def test_the_command_signs_only_with_a_key_that_was_asked_for_or_already_exists(ledger, ms4, tmp_path):
    ledger.import_facts(windsor_cited())
    assert "unsigned" in ms4("packet", "X-1", "--out", "first.html").err
    assert "This checkpoint is unsigned" in (tmp_path / "first.html").read_text()
    assert not (tmp_path / "settings").exists()
    key = ms4("checkpoint", "--out", "checkpoint").out.strip()
    assert "FORECAST" in ms4("packet", "X-1", "--out", "second.HTML", "--as-of", "2059-01-01").err
    assert key in (tmp_path / "second.HTML").read_text()


def test_an_unknown_format_is_refused(ledger, ms4):
    assert ms4("packet", "X-1", "--out", "packet.docx").code == 2
    with pytest.raises(Refused, match="pdf, html or zip"):
        ledger.packet("X-1", format="docx")
