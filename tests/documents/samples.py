"""Made-up cases for the tests of documents."""

import io
import re
import struct
import zipfile
import zlib
from base64 import b64decode
from datetime import date, timedelta

from PIL import Image
from pypdf import PdfReader

from ms4_es.recording.corrections import Attachment
from tests.support import fact, opening

ADDRESS = {"respondent_address": "2 Example Street, Example, CT 06000"}
PHOTOGRAPHER = "Pat Lensholder"
LONG_NAME = ("Example Consolidated Paving and Drainage Holdings LLC " * 4)[:200]


def text_of(pdf, page=None):
    pages = PdfReader(io.BytesIO(pdf)).pages
    return " ".join(" ".join(each.extract_text() for each in (pages if page is None else [pages[page]])).split())


def png(width=48, height=32):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + bytes((x + y) % 256 for x in range(width)) for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def seen(town="windsor", **fields):
    return opening(
        "2026-03-05T09:00", town, **{"description": "Gray wash water in the catch basin", **ADDRESS, **fields}
    )


def record_long_case(ledger, case="X-1", name=LONG_NAME):
    """Three years and over 60 entries, with a complaint, a void, payments, a late check and exhibits."""

    def own(type, at, **fields):
        return fact(type, at, case, **fields)

    facts = [
        opening(
            "2023-09-01", type="ComplaintReceived", case=case, respondent=name, complainant="A neighbor", **ADDRESS
        ),
        own("DischargeObserved", "2023-09-05T09:00", category="wash_water", description="Gray water at the outfall"),
        own("ViolationFound", "2023-09-05T09:30", provision="3-169(b)", description="Floor drain piped to the sewer"),
        own("NoticeServed", "2023-09-06T10:00", method="certified_and_first_class"),
        own("ReinspectionFailed", "2023-09-21T09:00"),
        own("CitationIssued", "2023-09-22T14:00", number="C-1", method="hand"),
        own("ComplianceReported", "2023-10-02T09:00", violations="1"),
        own("ReinspectionFailed", "2023-10-06T09:00", violations="1"),
        own(
            "AccrualExcused",
            "2023-10-20",
            since="2023-10-10",
            until="2023-10-18",
            reason="Flood",
            approved_by="manager",
        ),
        own("ReinspectionPassed", "2023-11-01T09:00", violations="1"),
        own("DemandNoticeSent", "2024-02-01", amount="20000"),
        own("AppealFiled", "2024-02-08"),
        own("HearingScheduled", "2024-02-20", hearing_at="2024-02-29T10:00", place="Room 2"),
        own("HearingHeld", "2024-02-29T10:00", officer="hearing officer", appeared=True),
        own("DecisionEntered", "2024-03-04", outcome="liable", amount="9000", daily_amount="10"),
        own("AssessmentNoticeSent", "2024-03-05"),
        own("JudgmentEntered", "2024-06-03"),
        own("ReinspectionPassed", "2026-08-03T09:00"),
    ]
    for month in range(21):
        day = date(2024, 7, 1) + timedelta(days=35 * month)
        facts.append(own("FinePaid", day.isoformat(), amount="137.25", receipt=f"R-{month}"))
        facts.append(own("SampleTaken", (day + timedelta(days=9)).isoformat(), parameter="E. coli", result="410 MPN"))
    ledger.import_facts(facts)
    ledger.record(own("NoteAdded", "2023-09-25T11:00", note="Called the wrong site", id="mistake"))
    ledger.correct("mistake", {"note": "Called the site manager"}, reason="Wrong site", approved_by="supervisor")
    photographs = [Attachment("outfall.png", png(), "The outfall"), Attachment("lab report.txt", b"Made-up result")]
    ledger.attach(case, photographs, at="2023-09-05")
    receipt = Attachment("receipt.txt", b"Made-up receipt")
    ledger.record(own("FinePaid", "2026-09-01", amount="55.55", receipt="R-last"), attachments=[receipt])


def photograph(format="JPEG", mode="RGB", **options):
    """Red on the left and blue on the right, as stored. Its EXIF turns it, and names its author and place."""
    image, exif, output = Image.new("RGB", (96, 64), (200, 30, 30)), Image.Exif(), io.BytesIO()
    image.paste((30, 30, 200), (48, 0, 96, 64))
    exif[0x013B], exif[0x0112] = PHOTOGRAPHER, 6
    exif.get_ifd(0x8825).update({1: "N", 2: (41.0, 51.0, 9.0)})
    image.convert(mode).save(output, format, exif=exif.tobytes(), **options)
    return output.getvalue()


def everything_in(content):
    """A file's bytes, with each member, stream and inline image in it unpacked, and a PDF's words."""
    parts = [content]
    if content.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts += [everything_in(archive.read(name)) for name in archive.namelist()]
    elif content.startswith(b"%PDF"):
        reader = PdfReader(io.BytesIO(content))
        for number in reader.xref[0]:
            found = reader.get_object(number) if number else None
            parts.append(found.get_data() if hasattr(found, "get_data") else repr(found).encode())
        parts.append(text_of(content).encode())
    else:
        parts += map(b64decode, re.findall(rb'base64,([^"]+)"', content))
    return b"\n".join(parts)
