import json

import pytest
from fastapi.routing import iter_route_contexts

from ms4_es.web.app import application
from tests.support import fact
from tests.web.office import NAMES, ROLES, hidden, words
from tests.web.routes import ROUTES, is_absent, may

APPROVED = {"reason": "made up", "approved_by": "treasurer"}
SUPERVISED = [
    fact("fine waived", "2026-04-01", amount="10", **APPROVED),
    fact("ACCRUAL_EXCUSED", "2026-04-01", since="2026-03-20", until="2026-03-21", **APPROVED),
    fact("entry-voided", "2026-04-01", entry="7", **APPROVED),
]


def test_the_table_of_routes_is_the_applications_own(office):
    routes = iter_route_contexts(application(office.site).routes)
    assert {(method, route.path) for route in routes for method in route.methods - {"HEAD"}} == ROUTES.keys()


@pytest.mark.slow
def test_no_data_route_answers_without_a_sign_in(office):
    strangers = [office.client(), office.client(cookies={office.site.cookie: office.tokens["supervisor"]})]
    strangers.append(office.client(headers={"Authorization": f"Bearer {office.sessions['supervisor']}"}))
    for (method, _), (address, least) in ROUTES.items():
        for stranger in strangers if least else ():
            response = stranger.request(method, address)
            if address.startswith("/api/"):
                assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), address
            else:
                assert response.headers["location"].startswith("/sign-in"), address
            assert "Example" not in response.text


@pytest.mark.slow
@pytest.mark.parametrize("role", ROLES)
def test_each_role_reaches_its_own_routes_and_no_other(office, role):
    browser, job = office.signed_in(role), office.job(role)
    for (method, _), (address, least) in ROUTES.items():
        if least:
            client = job if address.startswith("/api/") else browser
            if method == "GET":
                status, allowed = client.get(address).status_code, {200}
            else:
                response = job.post(address, json=[]) if client is job else browser.send_form(address, do="preview")
                status, allowed = response.status_code, {200, 303, 422}
            if is_absent(address):
                allowed = {303, 404, 422}
            assert status in (allowed if may(role, least) else {403}), (method, address)


@pytest.mark.parametrize("supervised", SUPERVISED, ids=lambda each: each["type"])
def test_a_clerks_waiver_excuse_or_void_waits_for_approval_by_any_way_in(office, clerk, supervised):
    job, before = office.job("clerk"), office.ledger.statement("X-1")
    rows = [fact("FinePaid", "2026-04-01", amount="5"), supervised]
    ways = [
        lambda: job.post("/api/v1/facts", json=supervised),
        lambda: job.post("/api/v1/imports", json=rows),
        lambda: clerk.send_form("/import", files={"file": ("facts.json", json.dumps(rows))}),
    ]
    if supervised["type"] != "entry-voided":
        ways.append(lambda: clerk.send_form(f"/record/{supervised['type']}?case=X-1", supervised))
    for send in ways:
        assert send().status_code in (202, 303)
        [proposal] = office.ledger.controls().waiting
        assert "Waiting for approval" in words(clerk.get("/cases/X-1"))
        clerk.send_form(f"/approvals/{proposal}", do="reject", reason="Withdrawn")
    after = office.ledger.statement("X-1")
    assert (after.money, after.timeline) == (before.money, before.timeline)
    assert office.job("supervisor").post("/api/v1/imports", json=rows).json()["recorded"] == 2


def test_a_form_cannot_be_made_to_record_another_type_case_or_operator(office, clerk):
    extra = {"type": "FineWaived", "case": "Y-2", "operator": "someone else", "reason": "Sampling", **APPROVED}
    assert clerk.send_form("/record/CostCharged?case=X-1", extra, at="2026-04-01", amount="5").status_code == 303
    entry = office.last_entry()
    assert [entry[key] for key in ("type", "case", "operator", "channel")] == [
        "CostCharged",
        "X-1",
        NAMES["clerk"],
        "web",
    ]


def test_only_a_supervisor_sees_the_complainant_and_only_on_asking(office, clerk, supervisor):
    secret = "the tenant upstairs"
    office.ledger.record(fact("ComplaintReceived", "2026-03-01", complainant=secret))
    for address in ("/cases/X-1", "/entries/9", "/entries/9/correct", "/packets/X-1?format=html", "/api/v1/entries"):
        response = supervisor.get(address)
        assert response.status_code == 200
        assert secret not in response.text
    assert clerk.get("/packets/X-1?format=html&complainant=yes").status_code == 403
    assert secret in supervisor.get("/packets/X-1?format=html&complainant=yes").text


def test_one_account_cannot_use_a_file_that_another_uploaded(office, clerk, supervisor):
    file = {"file": ("facts.json", json.dumps([fact("FinePaid", "2026-04-01", amount="5")]))}
    held = hidden(clerk.send_form("/import", files=file, do="preview"))["file_kept"]
    assert "no longer saved" in words(supervisor.send_form("/import", file_kept=held))
    assert office.ledger.head() == 8
