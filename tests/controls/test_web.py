"""The rule by form and by API, with controls on and off."""

from contextlib import ExitStack

import pytest

from ms4_es import Ledger
from ms4_es.web.background_audits import Asked
from ms4_es.web.pages import checks
from tests.controls.conftest import PASSWORD
from tests.controls.frauds import APPEAL, FRAUDS, RULING, WAIVER, dollar_fines
from tests.support import fact
from tests.web import conftest as web
from tests.web.office import Client, hidden, words

server = web.server


class Visitor(Client):
    def fill_in(self, fact, do="record", **more):
        return self.send_form(f"/record/{fact['type']}?case=X-1", fact, do=do, **more)


@pytest.fixture
def site(server, path, clock):
    return server.serve(path, clock)


@pytest.fixture
def visitor(server, site, with_staff):
    """Signed in, and with the same account's token."""
    with ExitStack() as stack:

        def visit(name, secret=None):
            secret = secret or site.accounts.sign_in(name, PASSWORD, "here")
            known = {"cookies": {site.cookie: secret}, "headers": {"Authorization": f"Bearer {with_staff[1][name]}"}}
            client = stack.enter_context(Visitor(server.address, follow_redirects=True, **known))
            client.secret = secret
            return client

        yield visit


def test_under_controls_every_fraud_waits_by_form_and_by_api(staff, visitor):
    clerk, before = visitor("clerk"), staff.balance()
    for name, fraud in (FRAUDS | {"a waiver": WAIVER}).items():
        sent = clerk.post("/api/v1/facts?anyway=because", json=fraud)
        assert (sent.status_code, sent.json()["pending"]) == (202, staff.clerk.head()), name
        assert "Sent for approval" in words(clerk.fill_in(fraud, _anyway="because")), name
    assert clerk.post("/api/v1/imports", json=[WAIVER]).status_code == 409  # it waits already
    assert clerk.post("/api/v1/imports", json=[WAIVER | {"amount": "7"}]).status_code == 202
    assert (
        clerk.post(
            "/api/v1/imports/file", files={"file": ("f.csv", "type,case,at\nReinspectionPassed,X-1,2026-11-01")}
        ).status_code
        == 202
    )
    assert "wait for a second person" in words(clerk.fill_in(WAIVER | {"amount": "8"}, "preview"))
    assert staff.balance() == before


def test_the_queue_shows_the_dollars_and_approves_only_what_was_shown(staff, visitor, clock):
    number = staff.clerk.record(FRAUDS["withdrawn, with no approver"]).pending
    boss, address, owed = visitor("boss"), f"/approvals/{number}", staff.balance()
    assert f"${owed:,}" in words(boss.get("/approvals"))
    assert "_amount" not in hidden(visitor("clerk").get(address))
    seen = hidden(boss.get(f"/entries/{number}"))["_amount"]
    clock.advance(days=1)
    boss = visitor("boss")
    again = boss.send_form(address, do="approve", _amount=seen)
    assert again.status_code == 422 and "look at it again" in words(again)
    assert visitor("clerk").send_form(address, do="approve", _amount=hidden(again)["_amount"]).status_code == 403
    assert "Approved by boss" in words(boss.send_form(address, do="approve", _amount=hidden(again)["_amount"]))
    assert staff.balance() == 0


def test_the_api_decides_and_a_packs_changes_are_shown(staff, visitor):
    boss, deputy, number = visitor("boss"), visitor("deputy"), staff.boss.adopt(dollar_fines(staff.boss))
    assert "<ins>+amounts = [&#34;1.00&#34;" in deputy.get(f"/approvals/{number}").text
    assert boss.post(f"/api/v1/proposals/{number}/approve").status_code == 403
    assert deputy.post(f"/api/v1/proposals/{number}/reject?reason=No").json()["status"] == "rejected"
    assert deputy.get(f"/api/v1/proposals/{number}").json()["status"] == "rejected"


def test_the_one_time_link_is_nobodys_account(site, visitor, with_staff, path, clock):
    local = visitor("boss", site.use_link(site.link.partition("key=")[2]))
    assert local.send_form("/approvals", do="adopt").status_code == 403
    assert "Nothing is waiting" in words(visitor("boss").send_form("/approvals", do="adopt"))
    number = Ledger(path, token=with_staff[1]["clerk"], clock=clock).record(WAIVER).pending
    assert local.send_form(f"/approvals/{number}", do="approve", _amount="400").status_code == 403


def test_an_officer_rules_by_form_and_staff_change_their_own_passwords(staff, visitor):
    staff.clerk.import_facts([APPEAL])
    officer = visitor("officer")
    assert officer.fill_in(fact("FinePaid", "2026-11-01", amount="5")).status_code == 403
    assert "Recorded as entry" in words(officer.fill_in(RULING, _anyway="No hearing was needed"))
    officer.send_form("/password", do="change", current=PASSWORD, password=PASSWORD * 2, again=PASSWORD * 2)
    last = next(staff.boss.entries(after=staff.boss.head() - 1))
    assert (last["operator"], last["fact"]["change"]) == ("officer", "password")


def test_a_large_ledgers_audit_shows_progress_and_then_its_kept_result(visitor, site, ledger, monkeypatch):
    monkeypatch.setattr(checks, "AT_ONCE", 0)
    reader, head = visitor("clerk"), ledger.head()
    first = reader.get("/audit")
    assert first.headers["refresh"] == "2" and "<progress" in first.text
    site.audits.ask(Asked(None, None, None, None))[1].wait()
    with monkeypatch.context() as alone:
        alone.setattr("ms4_es.access.policy._rule_is_due", lambda *_: False)
        ledger.record(FRAUDS["an inspection dated back"])
    kept = words(reader.get("/audit"))
    assert f"known at entry {head}" in kept and "result of Dec 1, 2026 12:00 PM" in kept
    assert "does not cover the 1 entry recorded since" in kept and "took off" not in kept
    assert "took off" not in reader.get(f"/audit?format=csv&shown={head}").text
    assert "took off" in reader.get("/audit?format=csv").text
