"""A supervisor's settings, numbers given on forms, and whose a case is."""

import io

from pypdf import PdfReader

from ms4_es.integrity.rotation import Rotation
from tests.operations.conftest import LETTERHEAD
from tests.support import windsor_cited
from tests.web.office import hidden, words


def test_a_supervisor_changes_the_letterhead_and_a_series(office, supervisor, clerk):
    assert "only assumed" in words(supervisor.get("/settings?town=windsor"))
    assert "Broad Street" not in supervisor.get("/record/LetterheadSet?town=windsor").text
    assert clerk.send_form("/record/LetterheadSet?town=windsor", LETTERHEAD, town="windsor").status_code == 403
    supervisor.send_form("/record/LetterheadSet?town=windsor", LETTERHEAD, town="windsor")
    done = supervisor.send_form("/record/NumberSeriesSet?town=windsor", town="windsor", series="case", pattern="SW-##")
    page = words(supervisor.get(done.headers["location"]))
    assert "Collector, 9 Example Street" in page and "SW-##" in page and "only assumed" not in page
    opened = clerk.send_form("/record/ComplaintReceived", town="windsor", premises="2 Example Road", at="2026-11-30")
    assert opened.headers["location"].startswith("/cases/SW-01?")


def test_a_failed_job_shows_on_a_supervisors_every_page(office, supervisor, clerk, tmp_path):
    (tmp_path / "in the way").touch()
    office.site.upkeep.rotation = office.ledger.ask(Rotation, tmp_path / "in the way")
    office.site.upkeep.do_what_is_due()
    for address in ("/", "/cases/X-1", "/books", "/settings"):
        assert "The ledger is not being backed up" in words(supervisor.get(address))
    assert "backed up" not in words(clerk.get("/"))


def test_mine_has_the_cases_assigned_to_whoever_is_signed_in(office, clerk, supervisor):
    clerk.send_form("/record/CaseAssigned?case=X-1", to="front desk")
    assert "Assigned to front desk" in words(clerk.get("/cases/X-1"))
    assert "X-1" in words(clerk.get("/?mine=yes")) and "X-1" not in words(supervisor.get("/?mine=yes"))


def test_two_clerks_drafts_get_different_numbers_and_a_discarded_one_is_used_again(office, clerk, supervisor):
    office.ledger.import_facts([fact for case in ("X-2", "X-3", "X-4") for fact in windsor_cited(case)[:-1]])
    cite = {"at": "2026-03-10", "at_time": "14:00", "method": "hand", "description": "Paint in the drain"}

    def download(client, case):
        pdf = client.send_form(f"/notices/citation?case={case}", cite, do="download", _id=case).content
        return PdfReader(io.BytesIO(pdf)).pages[0].extract_text()

    clerk.send_form("/notices/citation?case=X-4", cite, do="preview")
    assert "Citation WC-2026-001" in download(clerk, "X-2") and "Citation WC-2026-002" in download(supervisor, "X-3")
    draft = hidden(clerk.get("/notices/citation?case=X-2"))["_draft"]
    supervisor.send_form("/notices/citation?case=X-3", cite, _id="X-3")
    assert office.ledger.statement("X-3").timeline[-2].fields["number"] == "WC-2026-002"
    clerk.send_form("/notices/citation?case=X-2", do="discard", _draft=draft)
    assert "Citation WC-2026-001" in download(clerk, "X-4")
