"""A made-up case with public pages. Its citation is served on Tuesday, March 10, 2026."""

import io
from datetime import datetime
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from fastapi.testclient import TestClient
from PIL import Image

from ms4_es.web.public.app import PublicApp
from tests.support import fact, opening

URL = "https://stormwater.example.org"
FRIDAY = datetime(2026, 3, 13, 19, 30, 5, tzinfo=ZoneInfo("America/New_York"))
RESIDENT = {"town": "windsor", "place": "9 Sample Street", "name": "Zelda Quimby", "contact": "860-555-0142"}
RESIDENT["words"] = "Suds in the drain. Call Zelda Quimby at 860-555-0142."


def cite(ledger, url=URL):
    ledger.set_public_url(url)
    seen = opening("2026-03-05T09:00", respondent_address="1 Example Road", category="wash_water")
    served = fact("NoticeServed", "2026-03-06T10:00", method="hand")
    ledger.import_facts([seen, served, fact("ReinspectionFailed", "2026-03-10T09:00")])
    notice = ledger.notice("citation", "X-1", {"at": "2026-03-10T14:00", "method": "hand", "number": "C-1", "id": "c"})
    ledger.record(notice.fact, attachments=[notice.attachment])
    return notice


def add_party(ledger):
    ledger.record(fact("PartyAdded", "2026-03-11", party="2", name="Other Paving", role="contractor", address="2 Way"))


def visitor(ledger, address="192.0.2.1", app=None):
    return TestClient(app or PublicApp(ledger), client=(address, 1))


def path_of(ledger, party=None):
    return urlsplit(ledger.link("X-1", party=party)).path


def photo(artist="Zelda Quimby", color=(90, 120, 60)):
    output, tags = io.BytesIO(), Image.Exif()
    tags[0x013B] = artist
    Image.new("RGB", (400, 300), color).save(output, "JPEG", exif=tags.tobytes())
    return output.getvalue()


def send(client, address, photos=(), **fields):
    return client.post(address, data=fields, files=[("photos", ("Quimby.jpg", content)) for content in photos] or None)


def rows(ledger):
    return ledger.report("submissions").to_dicts()
