import json

import jsonschema
import pytest

from tests.support import fact, windsor_cited
from tests.web.office import NAMES


@pytest.fixture
def job(office):
    return office.job("clerk")


@pytest.mark.parametrize(("command", "address"), [("show", "cases"), ("explain", "explanations")])
def test_a_statement_is_the_same_bytes_as_the_command_lines(job, ms4, command, address):
    response = job.get(f"/api/v1/{address}/X-1?as_of=2026-03-14&known_at=7&reading=part_period=charged")
    options = ("--as-of", "2026-03-14", "--known-at", "7", "--reading", "part_period=charged")
    assert response.text == ms4(command, "X-1", *options, "--json").out
    assert (response.headers["ms4-forecast"], response.headers["ms4-known-at"]) == ("false", "7")
    assert job.get(f"/api/v1/{address}/X-1?as_of=2026-12-02").headers["ms4-forecast"] == "true"


def test_a_report_takes_the_command_lines_options(job, ms4):
    response = job.get("/api/v1/reports/deadlines?as_of=2026-04-01&status=missed&status=met&from=2026-03-10")
    options = ("--as-of", "2026-04-01", "--status", "missed,met", "--from", "2026-03-10")
    assert response.text == ms4("report", "deadlines", *options, "--format", "json").out
    assert [row["rule"] for row in response.json()] == ["reinspection", "payment"]


def test_the_feed_gives_each_entry_once_as_it_is_stored(job, ms4):
    seen, stored = [], ms4("entries").out.splitlines()
    while page := job.get("/api/v1/entries", params={"after": len(seen), "limit": 3}).json():
        seen += page
    assert seen == [*map(json.loads, stored)]
    assert stored[-1] in job.get("/api/v1/entries").text


def test_a_fact_is_recorded_once_under_the_tokens_name(office, job):
    payment = fact("FinePaid", "2026-04-01", amount=19.99, id="bank-1")
    answers = [job.post("/api/v1/facts", json=payment) for _ in range(2)]
    assert [(each.status_code, each.json()["entries"]) for each in answers] == [(201, [9]), (200, [9])]
    entry = office.last_entry()
    assert (entry["operator"], entry["channel"], entry["fact"]["amount"]) == (NAMES["clerk"], "web", "19.99")


def test_an_unlawful_act_is_stopped_alone_and_reported_in_an_import(office, job):
    rows = [row for row in windsor_cited("Y-2") if row["type"] != "ReinspectionFailed"]
    rehearsal = job.post("/api/v1/imports?dry_run=true", json=rows)
    assert (rehearsal.status_code, rehearsal.json()["recorded"], office.ledger.head()) == (200, 3, 8)
    assert rehearsal.json()["findings"][0]["finding"]["code"] == "citation_without_reinspection"
    assert job.post("/api/v1/imports", json=rows[:2]).status_code == 201
    stopped = job.post("/api/v1/facts", json=rows[2])
    assert (stopped.status_code, stopped.json()["findings"][0]["code"]) == (409, "citation_without_reinspection")
    assert job.post("/api/v1/facts?anyway=It+happened", json=rows[2]).status_code == 201


def test_a_bad_request_is_named_in_json(office, job):
    bodies = {
        b"{": (400, "not JSON"),
        b"\xff\xfe\xfd": (400, "not JSON"),
        b"[" * 100_000: (400, "not JSON"),
        b"[]": (422, "one flat object"),
        b'{"type": "FinePaid", "case": "X-1", "at": "2026-04-01", "amount": NaN}': (422, "is no amount"),
        b'{"type": "NoteAdded", "case": "X-1", "at": "2026-04-01", "note": "\\ud800"}': (422, "not text"),
        b'{"type": "NoteAdded", "case": "X-1", "at": "2026-04-01", "operator": "x"}': (422, "only the ledger"),
    }
    for body, (status, cause) in bodies.items():
        response = job.post("/api/v1/facts", content=body)
        assert (response.status_code, cause in response.json()["error"]) == (status, True), body[:80]
    assert job.post("/api/v1/imports", json={}).status_code == 422
    assert job.get("/api/v1/entries?limit=0").json()["problems"][0]["field"] == "limit"
    assert [job.get(f"/api/v1/{each}").status_code for each in ("cases/none", "none", "facts")] == [404, 404, 405]
    assert office.ledger.head() == 8


def test_answers_agree_with_the_openapi_description(office, job):
    description = office.client().get("/api/v1/openapi.json").json()
    answers = {
        ("/api/v1/cases/{case}", "get", "200"): job.get("/api/v1/cases/X-1"),
        ("/api/v1/cases/{case}", "get", "4XX"): job.get("/api/v1/cases/X-1?as_of=soon"),
        ("/api/v1/explanations/{case}", "get", "200"): job.get("/api/v1/explanations/X-1"),
        ("/api/v1/facts", "post", "201"): job.post("/api/v1/facts", json=fact("FinePaid", "2026-04-01", amount="5")),
    }
    for (address, method, status), response in answers.items():
        operation = description["paths"][address][method]
        schema = operation["responses"][status]["content"]["application/json"]["schema"]
        jsonschema.validate(response.json(), schema | {"components": description["components"]})
        assert operation["security"] == [{"HTTPBearer": []}]
    assert all(address.startswith("/api/v1/") for address in description["paths"])


def test_a_misspelt_parameter_is_refused_and_nothing_is_recorded(job):
    before = job.get("/api/v1/entries").text
    payment = fact("FinePaid", "2026-03-12", amount="1")
    answers = [
        job.post("/api/v1/facts?dryrun=true", json=payment),
        job.post("/api/v1/imports?dry-run=true", json=[payment]),
        job.get("/api/v1/reports/balances?as-of=2026-06-30"),
    ]
    assert [each.status_code for each in answers] == [422] * 3 and "did you mean as_of" in answers[2].text
    assert job.get("/api/v1/entries").text == before
