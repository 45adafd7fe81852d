"""What is recorded as served is the PDF that was downloaded."""

import html
import re

import pytest

from ms4_es.reports.drafts import waiting_drafts
from tests.documents.samples import seen, text_of
from tests.support import fact, windsor_cited
from tests.web.office import hidden, words

pytestmark = pytest.mark.slow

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


def attached(office):
    return office.ledger.attachment(office.last_entry()["fact"]["sha256"])


def listed(client):
    page = client.get("/cases/Y-2").text
    return [html.unescape(each) for each in re.findall(r'<form class="actions" method="post" action="(.*?)"', page)]


@pytest.mark.parametrize("form_id", ["form-1", "filled in again"])
def test_the_downloaded_bytes_are_kept_though_the_case_has_changed(office, clerk, sent, form_id):
    for _ in range(2):
        assert clerk.send_form(ADDRESS, FORM | {"_id": form_id}).status_code == 303
    assert (attached(office), office.ledger.head(), listed(clerk)) == (sent, 14, [])


def test_a_draft_outlasts_the_server_and_a_colleague_records_it_at_its_true_time(office, server, path, clock, sent):
    server.serve(path, clock)
    colleague = office.signed_in("supervisor")
    (address,) = listed(colleague)
    assert colleague.get(f"{address}&format=pdf").content == sent
    page = colleague.get(address)
    assert 'value="C-2"' in page.text and "front desk downloaded this draft" in words(page)
    assert colleague.send_form(address, FORM | hidden(page) | {"at_time": "3:30 PM"}).status_code == 303
    assert (attached(office), office.last_entry()["fact"]["at"]) == (sent, "2026-03-13T15:30:00-04:00")


def test_other_details_than_the_drafts_need_another_download(office, clerk, sent):
    other = FORM | {"number": "C-3"}
    assert "not those of the draft" in words(clerk.send_form(ADDRESS, other))
    again = clerk.send_form(ADDRESS, other, do="download").content
    assert clerk.send_form(ADDRESS, other).status_code == 303
    assert attached(office) == again != sent


def test_a_discarded_draft_is_not_replaced_in_silence(office, clerk, sent):
    page = clerk.get(ADDRESS)
    assert 'value="C-2"' in page.text
    clerk.send_form(listed(clerk)[0], do="discard")
    assert "recorded or discarded that draft" in words(clerk.send_form(ADDRESS, FORM | hidden(page)))
    assert (listed(clerk), office.ledger.head()) == ([], 12)


def test_a_draft_waits_for_ninety_days(office, sent, clock):
    clock.advance(days=90)
    [draft] = office.ledger.ask(waiting_drafts)
    assert (draft.case, draft.kind, draft.owner) == ("Y-2", "citation", "front desk")
    clock.advance(days=1)
    assert office.ledger.ask(waiting_drafts) == []


@pytest.fixture
def notice(office):
    """The address and the values of a form for a notice to correct, in a case with two parties."""
    paver = {"name": "Example Paving", "role": "contractor", "address": "2 Example Road"}
    office.ledger.import_facts([seen(case="Y-2"), fact("PartyAdded", "2026-03-05T10:00", "Y-2", party="2", **paver)])
    form = {
        "at": "2026-03-06",
        "at_time": "10:00 AM",
        "method": "hand",
        "remedy": "Stop it",
        "party": "1",
        "_id": "form-1",
    }
    return "/notices/correction?case=Y-2", form


def test_drafts_for_two_parties_are_named_and_recording_one_leaves_the_other(office, clerk, notice):
    address, form = notice
    first, second = (clerk.send_form(address, form, party=party, do="download") for party in "12")
    assert "party-2.pdf" in second.headers["content-disposition"]
    assert "violation for Example Paving (PDF)" in words(clerk.get("/cases/Y-2")) and len(listed(clerk)) == 2
    assert clerk.send_form(address, form, party="1").status_code == 303
    assert attached(office) == first.content
    (resume,) = listed(clerk)
    assert clerk.send_form(resume, form | hidden(clerk.get(resume)), party="2").status_code == 303
    assert (attached(office), listed(clerk)) == (second.content, [])


@pytest.mark.parametrize("later", [{}, {"at_time": "4:00 PM"}, {"at": "2026-03-09"}])
@pytest.mark.parametrize("downloader_is_first", [True, False])
def test_a_second_clerk_who_records_the_same_notice_is_stopped(
    office, clerk, supervisor, notice, later, downloader_is_first
):
    address, form = notice
    clerk.send_form(address, form, do="download")
    senders = [(clerk, form), (supervisor, form | hidden(supervisor.get(listed(clerk)[0])))]
    (first, first_form), (second, second_form) = senders if downloader_is_first else senders[::-1]
    assert first.send_form(address, first_form).status_code == 303
    stopped = second.send_form(address, second_form | later)
    assert (stopped.status_code, office.ledger.head()) == (409, 12)
    assert "recorded already, as served on Mar 6, 2026 10:00 AM (entry 11" in words(stopped)
    assert second.send_form(address, second_form | later, _anyway="Served again").status_code == 303
