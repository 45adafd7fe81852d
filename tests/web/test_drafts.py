"""What is kept as served is the PDF that was downloaded."""

import html
import re

import pytest

from tests.documents.samples import seen, text_of
from tests.support import fact, windsor_cited
from tests.web.office import hidden, words

ADDRESS = "/notices/citation?case=Y-2"
FORM = {"at": "2026-03-13", "at_time": "2:00 PM", "number": "C-2", "method": "hand", "_id": "form-1"}


@pytest.fixture
def sent(office, clerk):
    """A citation for $1,250 that was downloaded before a colleague's entry made it $500."""
    office.ledger.import_facts([seen(case="Y-2"), *windsor_cited("Y-2")[1:3]])
    pdf = clerk.send_form(ADDRESS, FORM, do="download").content
    office.ledger.record(fact("ComplianceReported", "2026-03-10T12:00", "Y-2"))
    assert "$1,250.00" in text_of(pdf)
    return pdf


def kept(office):
    return office.ledger.attachment(office.last_entry()["fact"]["sha256"])


def listed(client):
    page = client.get("/cases/Y-2").text
    return [html.unescape(each) for each in re.findall(r'<form class="actions" method="post" action="(.*?)"', page)]


@pytest.mark.parametrize("form_id", ["form-1", "filled in again"])
def test_the_downloaded_bytes_are_kept_though_the_case_has_changed(office, clerk, sent, form_id):
    for _ in range(2):
        assert clerk.send_form(ADDRESS, FORM | {"_id": form_id}).status_code == 303
    assert (kept(office), office.ledger.head(), listed(clerk)) == (sent, 14, [])


def test_a_draft_outlasts_the_server_and_a_colleague_records_it_at_its_true_time(office, server, path, clock, sent):
    server.serve(path, clock)
    colleague = office.signed_in("supervisor")
    (address,) = listed(colleague)
    assert colleague.get(f"{address}&format=pdf").content == sent
    page = colleague.get(address)
    assert 'value="C-2"' in page.text and "front desk downloaded this draft" in words(page)
    assert colleague.send_form(address, FORM | hidden(page) | {"at_time": "3:30 PM"}).status_code == 303
    assert (kept(office), office.last_entry()["fact"]["at"]) == (sent, "2026-03-13T15:30:00-04:00")


def test_other_details_than_the_drafts_need_another_download(office, clerk, sent):
    other = FORM | {"number": "C-3"}
    assert "not those of the draft" in words(clerk.send_form(ADDRESS, other))
    again = clerk.send_form(ADDRESS, other, do="download").content
    assert clerk.send_form(ADDRESS, other).status_code == 303
    assert kept(office) == again != sent


def test_a_discarded_draft_is_not_replaced_in_silence(office, clerk, sent):
    page = clerk.get(ADDRESS)
    assert 'value="C-2"' in page.text
    clerk.send_form(listed(clerk)[0], do="discard")
    assert "recorded or discarded that draft" in words(clerk.send_form(ADDRESS, FORM | hidden(page)))
    assert (listed(clerk), office.ledger.head()) == ([], 12)


def test_a_draft_is_kept_for_ninety_days(office, sent, clock):
    clock.advance(days=90)
    assert [each.pdf for each in office.site.drafts.waiting("Y-2")] == [sent]
    clock.advance(days=1)
    assert office.site.drafts.waiting("Y-2") == []


def test_a_server_with_no_settings_folder_still_keeps_drafts(office, clerk, monkeypatch, path, request):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(path))
    sent = request.getfixturevalue("sent")
    assert clerk.send_form(ADDRESS, FORM).status_code == 303
    assert kept(office) == sent
