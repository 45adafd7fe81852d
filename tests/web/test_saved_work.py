"""Drafts, saved forms and pending uploads are in the database, where backups and purges reach them."""

import json
import os
import shutil
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import pytest

from ms4_es import Ledger
from ms4_es.integrity.settings_folder import file_name_for, settings_folder
from ms4_es.reports.drafts import waiting_drafts
from ms4_es.store.side_tables import saved_work
from tests.documents.samples import seen
from tests.support import ROOT, fact, session_of
from tests.web.office import NAMES, hidden, words

CHARGE, COST = "/record/CostCharged?case=X-1", {"at": "2026-04-01", "amount": "10", "reason": "Sampling"}
NOTICE = {"at": "2026-03-06", "method": "hand", "remedy": "Stop it"}
GROUNDS = {"reason": "Made up", "approved_by": "town attorney"}


def upload(client, name, content):
    return hidden(client.send_form(CHARGE, COST, files={"_files": (name, content)}, do="preview"))["_files_kept"]


def save_form(client, note, address=CHARGE):
    return hidden(client.post(address, data={"note": note}, files={"_files": ("a.txt", b"a")}))["_saved"]


def is_saved(ledger, kind, key):
    return ledger.saved_work().fetch(NAMES["clerk"], kind, key) is not None


def stored_bytes(path):
    return b"".join(file.read_bytes() for file in Path(path).parent.glob("ledger.ms4*"))


def test_a_backup_holds_them(office, clerk, clock, tmp_path):
    office.ledger.record(seen(case="Y-2"))
    clerk.send_form("/notices/correction?case=Y-2", NOTICE, do="download")
    file, form = upload(clerk, "a.txt", b"a scan"), save_form(clerk, "A note")
    office.ledger.backup(tmp_path / "backup.ms4")
    backup = Ledger(tmp_path / "backup.ms4", clock=clock)
    assert is_saved(backup, "file", file) and is_saved(backup, "form", form)
    assert [draft.case for draft in backup.ask(waiting_drafts)] == ["Y-2"]


def test_purging_a_file_deletes_its_pending_copies(office, clerk, path):
    upload(clerk, "copy.jpg", b"a made-up photograph")
    other = upload(clerk, "other.txt", b"a scan")
    office.ledger.purge(8, **GROUNDS)
    assert b"a made-up photograph" not in stored_bytes(path) and is_saved(office.ledger, "file", other)


def test_purging_a_name_deletes_the_work_that_holds_it(office, clerk, path):
    office.ledger.import_facts(
        [seen(case="Y-2"), fact("ComplaintReceived", "2026-03-01", "Y-2", complainant="Ann Quillby")]
    )
    [complaint] = [entry["entry"] for entry in office.ledger.entries() if entry["type"] == "ComplaintReceived"]
    for description in ("Quillby saw suds", "Suds in the drain"):
        clerk.send_form("/notices/correction?case=Y-2", NOTICE, description=description, do="download")
    save_form(clerk, "Mrs. Quillby called", "/record/NoteAdded?case=Y-2")
    save_form(clerk, "Ann Quillby called")
    upload(clerk, "quillby.txt", b"a scan"), upload(clerk, "letter.txt", b"From Ann Quillby")
    file, form = upload(clerk, "other.txt", b"a scan"), save_form(clerk, "Ann at the bank called")
    office.ledger.purge(complaint, **GROUNDS)
    assert b"quillby" not in stored_bytes(path).lower()
    assert is_saved(office.ledger, "file", file) and is_saved(office.ledger, "form", form)
    assert [draft.values["description"] for draft in office.ledger.ask(waiting_drafts)] == [["Suds in the drain"]]


def test_the_oldest_uploads_make_room(office, clerk, monkeypatch):
    monkeypatch.setattr(saved_work, "MOST_BYTES", 10)
    keys = [upload(clerk, f"{number}.txt", b"12345") for number in range(3)]
    assert [is_saved(office.ledger, "file", key) for key in keys] == [False, True, True]


def test_pages_are_shown_while_another_write_holds_the_lock(office, clerk):
    with session_of(office.ledger).database.writing():
        for address in ("/cases/X-1", "/record/CostCharged?case=X-1", "/notices/demand?case=X-1", "/import"):
            assert clerk.get(address).status_code == 200
        assert clerk.send_form(CHARGE, COST, do="preview").status_code == 200


def test_a_read_only_ledger_serves_its_pages_and_forms(office, clerk):
    session_of(office.site.ledger).database.read_only = True
    assert clerk.get("/cases/X-1").status_code == 200
    sent = {"files": {"_files": ("a.txt", b"a scan")}}
    assert "What this would change" in words(clerk.send_form(CHARGE, COST, do="preview", **sent))
    assert "is read-only" in words(clerk.send_form(CHARGE, COST, **sent))


@pytest.fixture
def older(tmp_path):
    return Path(shutil.copy(ROOT / "tests/format2/ledger.ms4", tmp_path / "older.ms4"))


def test_a_ledger_in_an_older_format_is_served_and_left_unchanged(office, server, older, clock):
    before, client = older.read_bytes(), office.client()
    site = server.serve(older, clock)
    client.get(site.link)
    case = site.ledger.report("cases").rows[0][0]
    assert [client.get(address).status_code for address in ("/", f"/cases/{case}")] == [200, 200]
    assert older.read_bytes() == before


def test_work_in_the_settings_folder_is_moved_in_once(office, server, older, clock):
    ledger = Ledger(older, clock=clock)
    case = ledger.report("cases").rows[0][0]
    folder = settings_folder() / f"drafts-{file_name_for(session_of(ledger).origin() + str(older.resolve()))}"
    (folder / "held").mkdir(parents=True)
    draft = {"case": case, "kind": "demand", "owner": "front desk", "form": "form-1", "values": {"at": ["2026-04-01"]}}
    draft |= {"downloaded": clock().isoformat(), "pdf": b64encode(b"%PDF made up").decode()}
    (folder / "a-b.json").write_text(json.dumps(draft))
    (folder / "damaged.json").write_text("{")
    file = folder / "held" / f"file-{sha256(b'front desk').hexdigest()[:32]}-{'a' * 32}"
    file.write_bytes(b'"stub.txt"\na scan')
    os.utime(file, (clock().timestamp(),) * 2)
    server.serve(older, clock)
    assert not folder.exists() and is_saved(ledger, "file", "a" * 32)
    assert [draft.key for draft in ledger.ask(waiting_drafts)] == [sha256(b"%PDF made up").hexdigest()]
