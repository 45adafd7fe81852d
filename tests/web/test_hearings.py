"""The docket, Today, rival versions and adopting one, through the pages and the API."""

import html
import io
import json
import re
from hashlib import sha256
from urllib.parse import urlencode

import pytest
from openpyxl import load_workbook

from ms4_es import Attachment
from ms4_es.store.side_tables.saved_work import Draft, DraftTable
from tests.documents.samples import text_of
from tests.documents.test_collecting import assessed
from tests.hearings.contested import OFFICER, SERVED_LATER, STOPPED_SOONER, appealed, heard, scheduled
from tests.support import fact, opening, session_of
from tests.web.office import PASSWORD, hidden, words

pytestmark = pytest.mark.slow

TWO = json.dumps([SERVED_LATER, STOPPED_SOONER])
WHATIF = f"/whatif/H-1?{urlencode({'contentions': TWO})}"


@pytest.fixture(autouse=True)
def _heard(office):
    office.ledger.import_facts(heard("H-1"))


def address(response, text):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>{re.escape(text)}', response.text)[1])


def test_today_and_the_docket_have_each_hearing_on_its_own_day_and_what_waits(office, reader):
    office.ledger.import_facts(
        [
            *(row for case in "ABC" for row in appealed(case, case)),
            scheduled("2026-12-03T14:00", "A", place="Room 1"),
            scheduled("2026-11-30T09:00", "B", officer="Sample Officer"),
            fact("HearingContinued", "2026-11-25", "B", hearing_at="2026-12-04T09:30"),
            opening("2026-11-02", type="ComplaintReceived", case="D", premises="4 Sample Lane"),
        ]
    )
    today = words(reader.get("/"))
    assert re.search("A · 1 Example Road · Room 1 Thu, Dec 3, 2026 2:00 PM.*B · .* Dec 4, 2026 9:30 AM", today)
    assert re.search("Look into the complaint D · 4 Sample Lane.*Schedule the hearing C.*Decide the appeal", today)
    assert "Hold the hearing" not in today
    docket = words(reader.get("/docket"))
    assert re.search("December 1, 2026 .today.*H-1.*Thursday, December 3.*Friday, December 4.*Never scheduled", docket)
    assert "1 hearing" in words(reader.get("/docket?officer=Sample+Officer"))
    assert reader.get(address(reader.get("/docket?to=2026-12-03"), "Calendar")).text.count("BEGIN:VEVENT") == 2


def test_the_rest_of_a_list_is_that_list_with_addresses(office, reader):
    lanes = [opening(f"2026-05-{n:02}", case=f"P-{n}", premises=f"{n} Sample Lane") for n in range(1, 12)]
    office.ledger.import_facts(lanes)
    rest = words(reader.get(address(reader.get("/"), "4 more")))
    assert "12 items" in rest and "P-11 · 11 Sample Lane" in rest


def test_a_closed_case_whose_check_bounces_is_back_on_today(office, reader):
    office.ledger.import_facts(
        [
            fact("ReinspectionPassed", "2026-03-10T16:00"),
            fact("FinePaid", "2026-03-11", amount="500"),
            fact("CaseClosed", "2026-03-12"),
        ]
    )
    assert "X-1" not in words(reader.get("/"))
    office.ledger.record(fact("PaymentReturned", "2026-03-16", amount="500"))
    assert re.search("Reopen: .* X-1.*Pay the citation X-1", words(reader.get("/")))


def test_the_link_shows_the_other_side_the_same_whatever_is_recorded_later(office, clerk, reader, clock):
    def weighed(response):
        return words(response).partition("Owed on the record")[2].partition("Working")[0].replace("Adopt ", "")

    head, first = office.ledger.head(), clerk.get(WHATIF + "&lower=B", follow_redirects=True)
    assert office.ledger.head() == head and "$1,500.00 -$1,250.00 from the upper" in words(first)
    clock.advance(hours=1)
    office.ledger.record(fact("FinePaid", "2026-11-01", "H-1", amount="100"))
    again = reader.get(address(first, "its link"))
    assert weighed(again) == weighed(first) and "1 later entry" in words(again)
    fresh = reader.get(address(again, "Weigh the same"), follow_redirects=True)
    assert "Owed on the record$2,650.00" in words(fresh) and "Adopt" not in words(fresh)


ASKED = [
    ({"contentions": "[{"}, 422, "not JSON"),
    ({"contentions": json.dumps([SERVED_LATER | {"entry": 5}])}, 422, "belongs to case X-1"),
    ({"contest": "5"}, 404, "nothing that can be contested"),
    ({"contentions": json.dumps([SERVED_LATER | {"name": "<b>x</b>"}])}, 200, "<b>x</b>"),
    ({"contentions": json.dumps([SERVED_LATER | {"changes": {"at": "2026-10-01"}}])}, 200, "It can't be true"),
    ({"contentions": TWO, "as_of": "2026-01-01"}, 200, "0 of 2"),
]


def test_the_page_answers_plainly(reader):
    for query, status, said in ASKED:
        response = reader.get("/whatif/H-1", params=query, follow_redirects=True)
        assert response.status_code == status and said in words(response), query


def test_a_contention_that_cannot_be_is_sent_back_and_not_saved(reader):
    for query, typed, said in (
        ("contest=10", {"f_at": "2026-10-01", "f_method": "hand"}, "the case opens on"),
        ("assume=ReinspectionPassed", {"f_at": "soon"}, "It was not added"),
    ):
        response = reader.send_form(f"/whatif/H-1?{query}", typed)
        assert response.status_code == 422 and said in words(response)
    assert "Which contentions matter" not in words(reader.get("/whatif/H-1", follow_redirects=True))


def test_each_person_finds_their_own_contentions_weeks_later(office, clerk, reader, clock):
    def reopened(client):
        return client.get("/whatif/H-1", follow_redirects=True)

    head = office.ledger.head()
    added = clerk.send_form(f"{WHATIF}&contest=11", {"do": "without", "f_title": "nobody came"})
    assert added.status_code == 303 and office.ledger.head() == head
    assert "nobody came" not in words(reopened(reader))
    assert "You saved other contentions" in words(clerk.get(WHATIF, follow_redirects=True))
    clock.advance(days=30)
    office.sessions = office.sessions | {"later": office.site.accounts.sign_in("front desk", PASSWORD, "test")}
    clerk = office.signed_in("later")
    assert "served later; stopped sooner; nobody came" in words(clerk.get("/hearings/H-1"))
    clerk.send_form(str(reopened(clerk).url), remove="served later")
    assert "served later" not in words(reopened(clerk))
    office.ledger.record(
        {"type": "EntryVoided", "entry": 11, "reason": "A slip", "approved_by": "town engineer"}, anyway="A test"
    )
    assert re.search("what they contest: nobody came.*1 of 1", words(reopened(clerk)))


def test_a_purge_reaches_saved_contentions(office, clerk):
    clerk.send_form("/whatif/H-1?contest=11", {"do": "without", "f_title": "Okonkwo saw nobody"})
    assert "Okonkwo" in words(clerk.get("/hearings/H-1"))
    complaint = opening("2026-10-07", type="ComplaintReceived", case="H-1", complainant="Ada Okonkwo")
    office.ledger.purge(office.ledger.record(complaint).entries[0], reason="Asked for", approved_by="town engineer")
    assert "Okonkwo" not in words(clerk.get("/hearings/H-1"))


def test_the_hearing_shows_no_exhibit_that_identifies_the_complainant(office, reader):
    files = [Attachment("log.txt", b"Pumped at noon"), Attachment("letter.txt", b"From next door")]
    _, letter = office.ledger.attach("H-1", files, at="2026-11-20").entries
    office.ledger.withhold("H-1", "A signature", entry=letter, everywhere=True)
    page = words(reader.get("/hearings/H-1"))
    assert re.search("Pumped at noon.*Exhibit 1.*not shown here.*Exhibit 2", page) and "next door" not in page


def test_scheduling_a_hearing_makes_its_notice(office, clerk):
    office.ledger.import_facts(appealed("A", "A"))
    assert clerk.get(address(clerk.get("/docket"), "Schedule it")).headers["location"] == "/notices/hearing?case=A"


def test_the_form_adopts_once_and_not_after_the_facts_have_changed(office, supervisor):
    adopt = address(supervisor.get(WHATIF, follow_redirects=True), "Adopt the lower")
    values = hidden(supervisor.get(adopt)) | {
        "officer": "Example Officer",
        "reason_A": "The log",
        "reason_B": "The invoice",
    }
    for _ in range(2):
        assert supervisor.send_form(adopt, values).headers["location"] == "/hearings/H-1#findings"
    statement = office.ledger.statement("H-1")
    assert [each.fields["reason"] for each in statement.timeline if "reason" in each.fields] == [
        "The invoice",
        "The log",
    ]
    assert statement.money.balance == 750
    assert "Found otherwise in entry 18" in words(supervisor.get("/cases/H-1"))
    assert "weigh it again" in words(supervisor.send_form(adopt, values | {"_id": "another"}))


def test_the_api_weighs_and_adopts(office):
    reader, supervisor = office.job("read-only"), office.job("supervisor")
    weighed = reader.get("/api/v1/whatif/H-1", params={"contentions": TWO}).json()
    assert weighed == office.ledger.whatif("H-1", json.loads(TWO)).to_dict()
    body = {"contentions": json.loads(TWO), "known_at": weighed["known_at"], "id": "ruling", **OFFICER}
    for client, change, status in (
        (reader, {}, 403),
        *((supervisor, change, 422) for change in ({"reason": 7}, {"reason": {}}, {"oficer": ""}, {"officer": None})),
        (supervisor, {}, 201),
        (supervisor, {}, 200),
    ):
        assert client.post("/api/v1/findings/H-1", json=body | change).status_code == status, change


def test_the_case_as_known_then_is_as_it_stood_then(office, reader, clock):
    clock.advance(hours=2)
    then = reader.get(address(reader.get("/entries/7"), "The case as known then"))
    assert "As of Tuesday, December 1, 2026 at 12:00 PM" in words(then)
    offered = reader.get(address(reader.get("/cases/X-1?known_at=7"), "Show it as it stood on Dec 1"))
    assert words(offered) == words(then) != words(reader.get("/cases/X-1?known_at=7"))


def test_an_officer_rules_in_their_own_name_after_a_draft_and_can_correct_it(office):
    office.site.accounts.add("Other Officer", "hearing-officer", PASSWORD)
    office.sessions = office.sessions | {"other": office.site.accounts.sign_in("Other Officer", PASSWORD, "test")}
    officer, step = office.signed_in("other"), "/hearings/H-1?step=DecisionEntered"
    assert 'value="Other Officer"' in officer.get(step).text
    head, draft = office.ledger.head(), officer.send_form(step, outcome="liable")
    assert office.ledger.head() == head and "Download the draft" in draft.text
    as_another = officer.send_form(step, outcome="liable", by="front desk", do="preview")
    assert as_another.status_code == 403 and "rule in the name of" in words(as_another)
    officer.send_form(step, hidden(draft), outcome="liable")
    assert office.last_entry()["fact"]["by"] == "Other Officer"
    assert re.findall(r'href="/entries/(\d+)/correct"', officer.get("/hearings/H-1").text) == [str(head + 1)]


def test_the_docket_keeps_what_is_late_and_its_downloads_follow_the_officer(office, reader, clock):
    office.ledger.import_facts(
        [
            *(row for case in "ABCD" for row in appealed(case, case)),
            scheduled("2026-12-03T14:00", "A", place="Room 1", officer="Sample Officer"),
            scheduled("2026-12-03T09:00", "B", place="Room 2"),
            scheduled("2026-11-30T09:00", "C"),
        ]
    )
    week = words(reader.get(address(reader.get("/docket"), "This week")))
    assert re.search("Overdue.*Nov 30.*9:00 AM.*Room 2.*2:00 PM.*Room 1.*Never scheduled", week)
    chosen = reader.get("/docket?officer=Sample+Officer")
    assert reader.get(address(chosen, "Calendar")).text.count("BEGIN:VEVENT") == 1
    sheet = load_workbook(io.BytesIO(reader.get(address(chosen, "Excel")).content)).worksheets[0]
    assert {row[0] for row in sheet.values} & {*"ABCD"} == {"A"}
    clock.advance(hours=13)
    office.sessions = office.sessions | {"later": office.site.accounts.sign_in("front desk", PASSWORD, "test")}
    assert re.search("Heard, and not yet decided.*H-1", words(office.signed_in("later").get("/docket")))


def test_the_case_page_shows_standing_and_no_credit_hides_a_debt(office, clerk):
    office.ledger.import_facts(
        [
            fact("ReinspectionPassed", "2026-03-13T09:00"),
            fact("FinePaid", "2026-03-14", amount="400"),
            fact("PartyAdded", "2026-03-15", party="2", name="Fictional Paving", role="contractor"),
            fact("FinePaid", "2026-03-16", amount="600", party="2"),
        ]
    )
    page = clerk.get("/cases/X-1")
    assert re.search(r"Owed \$600.00 A credit of \$600.00.*Claimed \$600.00.*will be barred on", words(page))
    assert 'id="standing-claimed"' in page.text and "$600.00 is still unpaid" in words(page)
    assert "$600.00" in words(clerk.get("/cases?q=X-1"))
    assert clerk.get(address(page, "Send a demand notice")).status_code == 200
    assert "Claimed" in office.ledger.packet("X-1", format="html").decode()
    statement = office.job("read-only").get("/api/v1/papers/statement/X-1?party=2")
    assert "you have a credit of $600.00" in text_of(statement.content)


def test_a_party_sees_only_its_own_findings(office, reader):
    other = fact("NoticeServed", "2026-10-10T10:00", "H-1", method="hand", party="2", id="theirs")
    added = fact("PartyAdded", "2026-10-09", "H-1", party="2", name="Fictional Paving", role="contractor")
    office.ledger.import_facts([added, other])
    office.ledger.adopt_version("H-1", [SERVED_LATER | {"entry": "theirs"}], anyway="A test", **OFFICER)
    assert "No finding departs" in words(reader.get("/hearings/H-1?party=1"))


def test_a_draft_that_is_never_served_is_on_today(office):
    pdf = b"%PDF- made up"
    draft = Draft(sha256(pdf).hexdigest(), "H-1", "demand", "clerk", "form", {}, office.ledger.now())
    session = session_of(office.ledger)
    with session.database.writing():
        DraftTable(session.database).put(draft, pdf)
    [task] = [task for task in office.ledger.today().lists["waiting"] if task.draft]
    assert (task.case, task.notice, task.draft) == ("H-1", "demand", draft.key)


def test_a_clerk_gathers_cases_for_the_court_on_the_page(office, clerk):
    for case in ("X-2", "X-3"):
        assessed(office.ledger, case)
    filing = address(clerk.get("/cases/X-2"), "Certified record of assessment")
    assert 'value="X-3"' in clerk.get(filing).text
    form = hidden(clerk.get(filing)) | {"cases": "X-3"}
    assert [clerk.send_form(filing, form).status_code for _ in range(2)] == [303, 303]
    [filed] = [entry for entry in office.ledger.statement("X-3").timeline if entry.type == "AssessmentFiled"]
    assert filed.fields["filed_with"] == "X-2"
