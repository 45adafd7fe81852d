import re
from datetime import timedelta
from html import unescape
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest

from ms4_es.law.statement.party_names import without_party
from ms4_es.recording.corrections import Attachment
from ms4_es.reports.history import MOST_STEPS, balance_history
from ms4_es.reports.registry import BUILT_IN
from ms4_es.web.pages.charts import balance_chart
from ms4_es.web.responses.links import case_link
from tests.support import fact, opening, session_of
from tests.web.office import NAMES, words

MARKUP = '<script>alert("x")</script>'


def cases_in(response):
    return re.findall(r'class="key"><a [^>]*>([^<]*)', response.text)


def test_the_first_page_keeps_the_towns_duties_apart_and_leaves_out_closed_cases(office, reader):
    facts = [opening("2026-11-01T09:00", case=case) for case in ("SOON", "LATE", "SHUT")]
    facts += [fact("NoticeServed", "2026-11-02T10:00", case, method="hand") for case in ("LATE", "SHUT")]
    facts += [fact("NoticeServed", "2026-11-30T10:00", "SOON", method="hand"), fact("CaseClosed", "2026-11-20", "SHUT")]
    office.ledger.import_facts(facts)
    town, respondents = words(reader.get("/")).split("The town's duties")[1].split("Respondents' deadlines")
    assert re.search("Overdue.*Re-inspect LATE.*Due within 14 days Re-inspect SOON", town)
    assert re.search("Overdue.*Pay the citation X-1.*Due within 14 days Correct the violation SOON", respondents)
    assert "SHUT" not in town + respondents
    assert "demand notice" not in town  # it is due in March
    assert "LATE" not in words(reader.get("/?town=norwich"))


def test_cases_are_searched_by_address_name_or_number_and_paged(office, reader):
    lanes = [opening(f"2026-05-{n:02}", case=f"P-{n}", premises=f"{n} Sample Lane") for n in range(1, 31)]
    office.ledger.import_facts([*lanes, opening("2026-01-01", "norwich", case="N-1", respondent="Café d'Example")])
    assert cases_in(reader.get("/cases")) == [f"P-{n}" for n in range(30, 5, -1)]
    assert cases_in(reader.get("/cases?q=lane&page=2")) == [f"P-{n}" for n in range(5, 0, -1)]
    assert 'href="/cases?q=lane&amp;page=2"' in reader.get("/cases?q=lane").text
    assert cases_in(reader.get("/cases?page=999")) == cases_in(reader.get("/cases?page=2"))
    searches = {
        "q=sample+17": ["P-17"],
        "q=CAFÉ+dexample": ["N-1"],
        "q=c-1": ["X-1"],
        "q=Citation+no.+C-1": ["X-1"],
        "q=citation": [],
        "q=%25": [],
    }
    for query, found in (searches | {"town=norwich": ["N-1"], "status=cited": ["X-1"]}).items():
        assert cases_in(reader.get(f"/cases?{query}")) == found


def test_the_case_page_answers_as_of_and_as_known_at_and_passes_both_to_the_packet(office, clerk):
    office.ledger.record(fact("FinePaid", "2026-03-12", amount="100"))
    assert "Owed $1,400.00" in words(clerk.get("/cases/X-1?as_of=2026-03-14&as_of_time=&known_at="))
    assert "Owed $1,150.00" in words(clerk.get("/cases/X-1?as_of=2026-03-14&as_of_time=10:59+AM"))
    earlier = clerk.get("/cases/X-1?as_of=2026-03-14&known_at=8")
    assert re.search(r"Owed \$1,500.00.*5 times \$250.00.*§ 3-176\(c\)\(1\)", words(earlier))
    assert "/record" not in earlier.text
    packet = re.search(r'href="(/packets/[^"]*)', earlier.text)[1].replace("&amp;", "&") + "&format=html"
    assert clerk.get(packet).content == office.ledger.packet("X-1", format="html", as_of="2026-03-14", known_at=8)
    assert "Nothing had happened" in words(clerk.get("/cases/X-1?as_of=2026-01-01"))


def test_a_packet_is_signed_once_the_ledger_has_a_key(office, reader, ms4, tmp_path):
    key = office.ledger.checkpoint().verifier_key
    (tmp_path / "packet.zip").write_bytes(reader.get("/packets/X-1?format=zip").content)
    checked = ms4("verify", "packet.zip", "--key", key)
    assert checked.code == 0, checked.err


def test_a_time_still_to_come_is_labelled(reader):
    for address in ("/cases/X-1", "/reports/balances", "/audit"):
        assert "Forecast." in words(reader.get(f"{address}?as_of=2027-01-01"))
        assert "Forecast." not in words(reader.get(address))


@pytest.mark.parametrize("case", ["/a/../50% #1?&x=é/", MARKUP])
@pytest.mark.slow
def test_any_printable_id_and_any_text_stay_text(office, supervisor, case):
    first = opening("2026-11-30T09:00", case=case, premises=MARKUP, respondent=MARKUP, description=f"{MARKUP}\u202e")
    office.ledger.record(first, attachments=[Attachment("<script>.txt", b"made up")])
    office.ledger.record(fact("NoticeServed", "2026-11-30T10:00", case, method="hand"))
    shown = supervisor.get(case_link(case))
    assert f"Case {case}" in words(shown)
    assert "\u202e" not in shown.text  # it would reverse the text after it
    links = {each.replace("&amp;", "&") for each in re.findall(r'href="(/[^"]*)"', shown.text)}
    for address in links | {"/reports/timeline", "/entries/9/correct", "/entries/9/void"}:
        if "record=yes" in address:  # a record on appeal is only ever a PDF
            assert supervisor.get(address).headers["content-type"] == "application/pdf"
            continue
        response = supervisor.get(f"{address}?format=html" if address.startswith("/packets") else address)
        if address.startswith("/whatif"):  # which pins its two clocks in the address
            response = supervisor.get(response.headers["location"])
        assert response.status_code == 200, address
        assert "<script" not in response.text, address
    assert supervisor.get(case_link(case, "api/v1/cases")).json()["case"] == case


@pytest.mark.slow
def test_every_report_shows_and_downloads_as_the_command_line_writes_it(reader, ms4):
    for name in BUILT_IN:
        assert reader.get(f"/reports/{name}").status_code == 200
        download = reader.get(f"/reports/{name}?as_of=2026-06-30&format=csv")
        assert download.text == ms4("report", name, "--as-of", "2026-06-30", "--format", "csv").out
        assert f'attachment; filename="{name}-2026-06-30.csv"' in download.headers["content-disposition"]
    assert reader.get("/reports/deadlines?format=ics").text.startswith("BEGIN:VCALENDAR")
    assert reader.get("/audit?format=xlsx").content.startswith(b"PK")
    assert "at most 1 open, and 1 on the last day" in reader.get("/reports/daily-violations?to=2026-03-14").text


def test_the_audit_page_shows_each_test_and_its_faults(office, reader):
    office.ledger.import_facts([fact("CitationIssued", "2026-04-01", number="C-5", method="first_class_mail")])
    shown, audit = words(reader.get("/audit")), office.ledger.audit()
    faults = [fault.message.split(": ", test.name == "findings")[-1] for test in audit.tests for fault in test.faults]
    assert faults
    assert all(text in shown for text in [*faults, *(test.title for test in audit.tests)])


def test_a_mistake_in_an_address_gets_a_page_that_names_it(supervisor):
    mistakes = {
        "/cases/X-2": (404, "no case 'X-2'"),
        "/cases/%00%ff": (422, "not text"),
        "/cases/X-1?as_of=soon": (422, "is no date"),
        "/cases/X-1?known_at=2": (404, "ask what was known later"),
        "/cases?status=odd": (422, "is no status"),
        "/?town=atlantis": (404, "no town"),
        "/packets/X-1?format=doc": (422, "pdf, html or zip"),
        "/reports/none": (404, "no report"),
        "/reports/annual?year=soon": (422, "four digits"),
        "/reports/balances?format=ics": (422, "only the deadlines"),
        "/entries/x": (422, "a letter in a number"),
        f"/entries/{10**30}": (404, "no entry"),
        "/entries/7/file": (404, "attached no file"),
        "/entries/1/correct": (422, "can't be corrected"),
        "/record/Fine": (404, "no type of fact"),
        "/record/FinePaid": (404, "belongs to a case"),
        "/attach": (422, "it is empty"),
        "/notices/letter?case=X-1": (404, "no notice"),
        "/static/..%2Fapp.py": (404, "nothing at this address"),
    }
    for address, (status, cause) in mistakes.items():
        response = supervisor.get(address)
        assert (response.status_code, cause.lower() in words(response).lower()) == (status, True), address
    for number in range(1, 9):
        assert supervisor.get(f"/entries/{number}").status_code == 200


def test_a_damaged_form_is_refused(clerk):
    for kind in ("multipart/form-data", "multipart/form-data; boundary=x"):
        assert clerk.post("/import", content=b"not a form", headers={"Content-Type": kind}).status_code == 400


def test_each_point_of_the_balance_history_is_what_a_statement_then_says(ledger):
    later = [fact("ComplianceReported", "2026-03-13T12:00"), fact("ReinspectionFailed", "2026-03-16T09:00")]
    ledger.import_facts([*later, fact("FinePaid", "2026-03-18", amount="3000")])
    history = balance_history(session_of(ledger), ledger.statement("X-1", as_of="2026-03-20"))
    assert history[-1][1] == 0
    for (moment, balance), (following, _) in pairwise(history):
        for at in (moment, max(moment, following - timedelta(seconds=1))):
            assert ledger.statement("X-1", as_of=at).money.balance == balance
    assert [label for _, label in balance_chart(history).levels] == ["-$1,000", "$0", "$1,000", "$2,000", "$3,000"]


def test_decades_of_daily_fines_make_a_short_history(ledger):
    statement = ledger.statement("X-1", as_of="2059-12-31")
    history = balance_history(session_of(ledger), statement)
    assert len(history) < MOST_STEPS + 20
    assert history[-1][1] == statement.money.balance


def test_a_value_given_twice_stays_in_each_download_and_outlasts_signing_in(office, reader):
    address = "/reports/deadlines?as_of=2026-04-01&status=missed&status=met"
    page = reader.get(address).text
    [picked] = re.findall(r'<option value="([^"]*)" selected', page)
    pinned = unescape(re.search(r'href="([^"]*)">Pin this view', page)[1])
    for again in (f"/reports/deadlines?as_of=2026-04-01&status={picked}", pinned):
        assert {row["status"] for row in reader.get(f"{again}&format=json").json()} == {"missed", "met"}
    versions = "/whatif/X-1?lower=A&lower=B"  # as the page's own ticks send it
    stranger = office.client().get(versions, follow_redirects=False)
    assert parse_qs(urlsplit(stranger.headers["location"]).query)["next"] == [versions]


@pytest.mark.parametrize(
    ("role", "first"),
    [("inspector", "/"), ("cashier", "/books"), ("hearing-officer", "/docket"), ("read-only", "/reports")],
)
def test_each_role_starts_on_its_own_page_and_can_still_reach_the_others(office, role, first):
    office.site.accounts.set_role(NAMES["clerk"], role)
    client = office.client()
    assert client.sign_in(NAMES["clerk"]).headers["location"] == first
    links = re.findall(r'href="(/[a-z]*)"', client.get("/password").text.partition('aria-label="Main"')[2])
    assert links[0] == first and {"/", "/cases", "/docket", "/books", "/reports", "/audit", "/ledger"} <= set(links)


def test_my_cases_are_those_assigned_to_me(office, clerk, supervisor):
    supervisor.send_form("/record/CaseAssigned?case=X-1", to=NAMES["clerk"])
    assert [cases_in(client.get("/cases?mine=yes")) for client in (clerk, supervisor)] == [["X-1"], []]
    assert "Tue, Mar 24, 2026" in words(clerk.get("/?mine=yes"))


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("party 2", ""),
        ("Plan submitted: party 2", "Plan submitted"),
        ("Party added: party 2; name Sample Owner", "Party added: name Sample Owner"),
        ("Costs billed: B-1; parties 1 and 2; by hand", "Costs billed: B-1; by hand"),
        ("Pay the bill (B-1, parties 1,2)", "Pay the bill (B-1)"),
        ("Note added: the block party 2 doors down", "Note added: the block party 2 doors down"),
    ],
)
def test_a_partys_number_is_left_out_where_its_name_is_shown(text, bare):
    assert without_party(text) == bare


def test_pages_name_a_party_and_do_not_number_it(office, clerk):
    added = fact("PartyAdded", "2026-03-11", party="2", name="Sample Owner", role="owner")
    cited = fact("CitationIssued", "2026-03-12T10:00", number="C-2", method="hand", party="2")
    office.ledger.import_facts([added, cited])
    lists = office.ledger.today().lists
    numbered = next(name for name, tasks in lists.items() if any("Sample Owner" in task.detail for task in tasks))
    void, waiver = f"/entries/{office.ledger.head()}/void", fact("FineWaived", "2026-04-01", amount="9", party="2")
    office.ledger.record(fact("CostCharged", "2026-03-14", amount="90", reason="Sampling", party="2"))
    proposal = office.job("clerk").post("/api/v1/facts", json=waiver | {"reason": "Hardship"}).json()["pending"]
    for address in ("/", f"/today/{numbered}", void, "/approvals", f"/approvals/{proposal}"):
        shown = words(clerk.get(address))
        assert "Sample Owner" in shown and "party 2" not in shown, address
    case = re.sub(r"(?s)<svg.*?</svg>", "", clerk.get("/cases/X-1").text)
    assert re.findall(r".{7}party 2", case) == ["Owner (party 2"]  # the one place that gives its number
