"""A name is planted all over a random case. No outward document holds it, before the name is purged or after."""

import io
import os
import random
import re
import zipfile
from contextlib import suppress
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from PIL import Image, PngImagePlugin

from ms4_es import Attachment, Ledger, LedgerError
from ms4_es.documents.exports.tabular import render
from ms4_es.documents.notices.kinds import NOTICES
from ms4_es.documents.packet.checking import check_packet
from ms4_es.domain.catalog import EVENT_TYPES, fields_of
from ms4_es.web.public.app import PublicApp
from tests import storm
from tests.documents.enclosures import report, stamped
from tests.documents.samples import everything_in, png
from tests.support import session_of

NAME = "Zo\u00eb Okonkwo-Vasquez"
SPELLINGS = (
    *(NAME, "ZOE OKONKWO VASQUEZ", "Okonkwo-Vasquez, Zoe", "Z. Okonkwo", "mrs. vasquez's"),
    *("zoeokonkwo", "Zokonkwo2", "V\u00e1squez", "okonkwo_vasquez"),
)
FOUND = re.compile(rb"(?i)okonkwo|squez|\bzo(e|\xc3\xab|\\u00eb) ")
# Their values are checked against a list, or point at something else.
FIXED = ("violation", "party", "provision", "number", "receipt", "latitude", "longitude", "complainant", "respondent")
GROUNDS = {"reason": f"{NAME} asked", "approved_by": "Counsel for Okonkwo"}
LATER = "2031-01-01"


class Planting(storm.Walk):
    def planted(self):
        return f"Word {self.rng.choice(SPELLINGS)} {self.rng.randrange(999)}"

    def fact(self, step, now):
        fact = super().fact(step, now)
        for spec in fields_of(EVENT_TYPES[fact["type"]]).values():
            if spec.kind in ("name", "text") and spec.name not in FIXED:
                fact[spec.name] = self.details.setdefault(spec.name, self.planted())
        if fact["type"] in storm.NUMBERED:
            fact["number"] = self.planted()
        return fact


def image(format, **options):
    output = io.BytesIO()
    Image.new("RGB", (40, 30), (90, 120, 60)).save(output, format, **options)
    return output.getvalue()


def exhibits(planted):
    def exif(tag, value):
        tags = Image.Exif()
        tags[tag] = value
        return tags.tobytes()

    compressed, document = PngImagePlugin.PngInfo(), io.BytesIO()
    compressed.add_itxt("Author", planted(), zip=True)
    with zipfile.ZipFile(document, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:t>{planted()}</w:t>")
    files = {
        "artist.jpg": image("JPEG", exif=exif(0x013B, "Okonkwo")),
        "windows.jpg": image("JPEG", exif=exif(0x9C9D, planted().encode("utf-16-le"))),
        "comment.gif": image("GIF", comment=planted()),
        "xmp.webp": image("WEBP", xmp=f"<dc:creator>{planted()}</dc:creator>".encode()),
        "tags.tiff": image("TIFF", description="Vasquez"),
        "text.png": image("PNG", pnginfo=compressed),
        "plain.png": png(),
        "letter.pdf": report(planted().replace("_", " ")),
        "stamp.pdf": report("A form", change=stamped("Z. Okonkwo")),
        "author.pdf": report("Nitrate", change=lambda writer: writer.add_metadata({"/Title": planted()})),
        "call.txt": planted().encode("utf-16"),
        "list.csv": planted().encode("cp1252"),
        "minutes.docx": document.getvalue(),
        "mail.eml": f"From: {planted()}".encode(),
    }
    return [Attachment(f"{planted()}{name}", content, planted()) for name, content in files.items()]


def planted_case(path, seed):
    rng, now = random.Random(seed), storm.START + timedelta(days=30)
    ledger = Ledger.create(path, operator="clerk", clock=lambda: now)
    walk = Planting(rng, "S-1", later=True)
    walk.details = {}
    case, said = {"case": walk.case}, walk.planted

    def record(type, **fields):
        return ledger.record({"type": type, "at": now, **fields}, anyway=said()).entries[0]

    ledger.set_public_url("https://stormwater.example.org")

    walk.take(ledger, "DischargeObserved", now)
    complaint = record("ComplaintReceived", **case, complainant=NAME, description=said(), id=said())
    record("OfficeClosed", town=walk.town, date="2024-02-05", reason=said())
    record("RespondentIdentified", **case, respondent=f"Example LLC (per {NAME})", respondent_address=said())
    for address, sent in [
        (f"{ledger.link('S-1')}?send=plan", {"words": "We will fix it", "violations": ["1", "2", "3"]}),
        ("/report", {"town": walk.town, "place": said(), "words": said(), "name": NAME}),
    ]:
        TestClient(PublicApp(ledger)).post(address, data=sent)
    for sent in ledger.report("submissions").to_dicts():
        ledger.refuse_submission(sent["receipt"], reason=said())
    record("DischargeLocated", **case, outfall=said(), receiving_water=said(), latitude="41.8", longitude="-72.6")
    for step in [*storm.CITING.split(), *walk.steps[1:], "AppealFiled", "HearingScheduled", "DecisionEntered"]:
        now += timedelta(hours=rng.choice(storm.GAPS))
        with suppress(LedgerError):
            walk.take(ledger, step, now)
    taken = {"payer": "Example LLC", "tender": "check", "reference": said(), "applied": [f"{walk.case}=5"]}
    record("ReceiptTaken", town=walk.town, receipt="R-planted", amount="5", by=said(), **taken)
    attached = ledger.attach(walk.case, exhibits(said)).entries
    for exhibit in attached:
        ledger.release(walk.case, exhibit=exhibit)
    ledger.withhold(walk.case, said(), entry=attached[0])
    ledger.purge(attached[2], **GROUNDS)
    return ledger, complaint, walk


def public_pages(ledger):
    """Every page that each party's link leads to, and the pages that anyone may see."""
    named = [party.id for party in ledger.statement("S-1").parties if party.name]
    for link in ("/", "/report", *(ledger.link("S-1", party=party) for party in named)):
        client = TestClient(PublicApp(ledger))
        queries = re.findall(r'href="(\?[^"]+)"', client.get(link).text)
        for query in ("", f"?on={LATER}", *queries):
            response = client.get(link + query)
            assert response.status_code == 200 or query.startswith("?paper="), query
            yield f"page {link}{query}", response.content


def outward(ledger, walk, *, typed):
    for public in (False, True):
        yield f"zip, public {public}", ledger.packet("S-1", format="zip", public=public, as_of=LATER)
        yield f"record, public {public}", ledger.packet("S-1", record=True, public=public, as_of=LATER)
    given = {"method": "hand", "remedy": typed, "description": typed, "number": "N-9", "amount": "100", "place": typed}
    given |= {"until": LATER, "hearing_at": f"{LATER} 10:00"}
    for kind in NOTICES.values():
        fields = {spec.name: given[spec.name] for spec in kind.fields if spec.name in given}
        with suppress(LedgerError):
            notice = ledger.notice(kind.name, "S-1", {} if kind.name == "decision" else fields)
            yield f"notice {kind.name}", notice.pdf + notice.attachment.filename.encode()
    yield from public_pages(ledger)
    yield "receipt", ledger.printed_receipt("R-planted")
    for name, format in [
        *(("deadlines", "ics"), ("docket", "ics"), ("cases", "geojson"), ("annual-discharges", "geojson")),
        *(("annual", "csv"), ("annual-discharges", "xlsx")),
    ]:
        asked = {"year": 2024} if name.startswith("annual") else {}
        content = render(ledger.report(name, **asked), format, session_of(ledger))
        yield f"{name}.{format}", content.replace(b"\r\n ", b"") if format == "ics" else content


def unpacked(content):
    """With an image's compressed tags too, and without the zero bytes of UTF-16."""
    parts = [everything_in(content).replace(b"\0", b"")]
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        for name in archive.namelist():
            with suppress(OSError):
                parts.append(repr(Image.open(io.BytesIO(archive.read(name))).info).encode())
    return b"\n".join(parts)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("MS4_TEST_SEEDS", "1"))))
def test_no_outward_document_holds_the_name_before_a_purge_or_after(tmp_path, seed):
    ledger, complaint, walk = planted_case(tmp_path / "planted.ms4", seed)
    assert len(FOUND.findall(unpacked(ledger.packet("S-1", format="zip", reveal_complainant=True, as_of=LATER)))) > 100
    for purged in (False, True):
        if purged:
            ledger.purge(complaint, **GROUNDS)
            ledger.record({"type": "NoteAdded", "case": "S-1", "at": "2024-02-01", "note": walk.planted()})
            ledger.attach("S-1", exhibits(walk.planted))
        documents = dict(outward(ledger, walk, typed="Stop it" if purged else walk.planted()))
        assert any(name.startswith("notice") for name in documents)
        for name, content in documents.items():
            found = FOUND.search(everything := unpacked(content))
            assert not found, (purged, name, everything[max(0, found.start() - 200) : found.end() + 50])
        (tmp_path / "packet.zip").write_bytes(documents["zip, public False"])
        checked = check_packet(tmp_path / "packet.zip")
        assert checked.recomputed and complaint in checked.redacted and checked.withheld_exhibits
