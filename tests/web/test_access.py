import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ms4_es.access import accounts
from ms4_es.web import bodies
from ms4_es.web.middleware import POLICY
from tests.web.office import NAMES, PASSWORD, hidden, words
from tests.web.routes import ROUTES

CHARGE = "/record/CostCharged?case=X-1"
COST = {"at": "2026-04-01", "amount": "5", "reason": "Sampling"}


def test_the_link_signs_the_local_operator_in_once(office):
    first, second = office.client(), office.client()
    assert second.get(office.site.link + "x").status_code == 401
    assert first.get(office.site.link).headers["location"] == "/"
    assert "local operator · supervisor" in words(first.get("/"))
    assert first.get("/api/v1/cases/X-1").json()["case"] == "X-1"
    assert "has been used" in words(second.get(office.site.link))
    assert second.get("/").status_code == 303
    kept = dict(first.cookies)
    first.post("/sign-out", data=hidden(first.get("/")))
    assert office.client(cookies=kept).get("/").status_code == 303


def test_signing_in_gives_a_new_secret_and_returns_to_the_page_asked_for(office):
    client = office.client()
    form = client.get("/cases/X-1?as_of=2026-03-14").headers["location"]
    client.get(form)
    before = client.cookies[office.site.cookie]
    response = client.sign_in("Front  DESK", address=form)
    assert response.headers["location"] == "/cases/X-1?as_of=2026-03-14"
    assert re.search("HttpOnly.*SameSite=lax", response.headers["set-cookie"])
    assert client.cookies[office.site.cookie] != before
    assert "front desk · clerk" in words(client.get("/"))


def test_signing_in_never_leads_to_another_site(clerk):
    for target in ("//example.org", "https://example.org", "/\\example.org", "/cases\r\nX: y"):
        assert clerk.get("/sign-in", params={"next": target}).headers["location"] == "/"


def test_a_session_ends_at_sign_out_and_after_twelve_hours(office, clerk, reader, clock):
    clerk.send_form("/sign-out")
    assert office.signed_in("clerk").get("/").status_code == 303
    clock.advance(hours=11, minutes=59)
    assert reader.get("/").status_code == 200
    clock.advance(minutes=1)
    assert reader.get("/").status_code == 303


@pytest.mark.slow
def test_failed_sign_ins_lock_a_name_for_a_while(office, clock):
    client = office.client()
    wrong = [client.sign_in(NAMES["clerk"], "wrong") for _ in range(accounts.FAILURES_BY_NAME)]
    assert {each.status_code for each in wrong} == {401}
    assert words(client.sign_in("nobody")) == words(wrong[0])
    assert client.sign_in(NAMES["clerk"]).status_code == 429
    assert office.client().sign_in(NAMES["supervisor"]).status_code == 303
    clock.advance(minutes=accounts.FAILURE_MINUTES)
    assert client.sign_in(NAMES["clerk"]).status_code == 303


def test_failed_sign_ins_lock_an_address_whatever_the_names(office, monkeypatch):
    monkeypatch.setattr(accounts, "FAILURES_BY_ADDRESS", 2)
    client = office.client()
    assert [client.sign_in(name).status_code for name in ("one", "two", NAMES["clerk"])] == [401, 401, 429]


def test_a_new_role_a_new_password_and_a_removal_hold_at_once(office, clerk, supervisor):
    office.site.accounts.set_role(NAMES["clerk"], "read-only")
    assert clerk.send_form(CHARGE, COST).status_code == 403
    assert office.job("clerk").post("/api/v1/imports", json=[]).status_code == 403
    office.site.accounts.remove(NAMES["clerk"])
    office.site.accounts.add(NAMES["clerk"], "clerk", PASSWORD)
    office.site.accounts.set_password(NAMES["supervisor"], "another made-up password")
    assert [client.get("/").status_code for client in (clerk, supervisor)] == [303, 303]
    assert [office.job(role).get("/api/v1/entries").status_code for role in ("clerk", "supervisor")] == [401, 401]


@pytest.mark.slow
def test_staff_change_their_own_password(office, reader):
    new = {"password": "another made-up password", "again": "another made-up password"}
    assert "current password is wrong" in words(reader.send_form("/password", new, current="wrong"))
    assert "passwords differ" in words(reader.send_form("/password", new, current=PASSWORD, again="other"))
    assert reader.send_form("/password", new, current=PASSWORD).status_code == 303
    assert reader.get("/").status_code == 303
    assert office.client().sign_in(NAMES["read-only"], new["password"]).status_code == 303


def test_no_secret_is_stored_plainly_and_no_account_is_exported(office, path, tmp_path):
    secrets = [PASSWORD, *office.tokens.values(), *office.sessions.values()]
    assert not any(secret.encode() in Path(path).read_bytes() for secret in secrets)
    office.ledger.export(tmp_path / "log.jsonl")
    office.ledger.restore(tmp_path / "log.jsonl", tmp_path / "restored.ms4")
    assert b"$argon2id$" in Path(path).read_bytes()
    assert not any(b"$argon2" in (tmp_path / name).read_bytes() for name in ("log.jsonl", "restored.ms4"))


@pytest.mark.slow
def test_every_form_needs_its_token_and_the_api_takes_no_cookie_for_recording(office, supervisor):
    others = hidden(office.signed_in("clerk").get("/"))["_token"]
    for (method, _), (address, _) in ROUTES.items():
        for token in ({}, {"_token": others}) if method == "POST" else ():
            response = supervisor.post(address, data={"_do": "record", **COST, **token})
            assert response.status_code == (401 if address.startswith("/api/") else 403), address
    assert office.ledger.head() == 8


def test_a_form_from_another_origin_and_a_strange_host_are_refused(office, clerk):
    for origin in ("http://example.org", "null", "http://127.0.0.1:1"):
        clerk.headers["Origin"] = origin
        assert clerk.send_form(CHARGE, COST).status_code == 403
    for host in ("example.org", "127.0.0.1.example.org", "[", "192.0.2.1"):
        assert clerk.get("/", headers={"Host": host}).status_code == 400
    assert clerk.get("/", headers={"Host": "localhost:9000"}).status_code == 200
    assert office.ledger.head() == 8


def test_behind_tls_the_cookie_is_secure_and_there_is_no_link(office, server, path, clock):
    site = server.serve(path, clock, url="https://MS4.example.org:443/")
    client = office.client(headers={"Host": "ms4.example.org", "Origin": "https://ms4.example.org"})
    form = client.get("/sign-in")
    cookie = form.headers["set-cookie"]
    assert site.link is None
    assert re.fullmatch("__Host-ms4=.*; Secure", cookie)
    assert "max-age" in form.headers["strict-transport-security"]
    values = {**hidden(form), "name": NAMES["clerk"], "password": PASSWORD}
    assert client.post("/sign-in", data=values, headers={"Cookie": cookie.partition(";")[0]}).status_code == 303


def test_every_answer_carries_the_policy(clerk):
    for address in ("/", "/nowhere", "/entries/8/file", "/api/v1/cases/none", "/static/frame.css"):
        headers = clerk.get(address).headers
        assert (headers["content-security-policy"], headers["x-content-type-options"]) == (POLICY, "nosniff")
    assert "default-src 'none'" in POLICY
    assert "unsafe" not in POLICY


@pytest.mark.parametrize("declared", [True, False])
def test_an_upload_over_the_limit_is_refused_whether_or_not_it_gives_its_length(office, clerk, monkeypatch, declared):
    monkeypatch.setattr(bodies, "UPLOAD_LIMIT", 2**17)
    chunks = [b"note=", *[b"x" * 2**14] * 9]
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for client, address in ((clerk, CHARGE), (office.job("clerk"), "/api/v1/facts"), (office.client(), "/sign-in")):
        response = client.post(address, content=b"".join(chunks) if declared else iter(chunks), headers=form)
        assert response.status_code == 413
        assert "over the limit" in response.text


def test_a_changed_entry_fails_verification_and_every_page_then_says_so(reader, path):
    assert "Verification Passed" in words(reader.get("/ledger"))
    assert "Verified through entry 8" in words(reader.get("/"))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DROP TRIGGER stored_events_no_update")
        database.execute("UPDATE stored_events SET state = CAST(replace(state, 'C-1', 'C-2') AS BLOB)")
    assert re.search("Verification failed.*[Ee]ntry 7", words(reader.get("/ledger")))
    assert "failed its last verification" in words(reader.get("/cases"))
