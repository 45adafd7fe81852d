"""Every type of fact, from every role and from no account, gets one verdict on every interface."""

import csv
import json
import shutil
from contextlib import contextmanager
from itertools import cycle

import pytest
from starlette.testclient import TestClient

from ms4_es import Attachment, Forbidden, Ledger, LedgerError, Unlawful
from ms4_es import ledger as ledger_module
from ms4_es.access import accounts as accounts_module
from ms4_es.access.roles import ROLES
from ms4_es.domain.catalog import FACT_TYPES, fields_of
from ms4_es.web.app import application
from ms4_es.web.auth import form_token
from ms4_es.web.site import Site
from tests.controls.conftest import PASSWORD, QUICK
from tests.support import NOW, Clock, fact, run_ms4, windsor_cited

TODAY = "2026-12-01"
ACTORS = (None, *ROLES)
# The ledger's states, each with its number of supervisors.
OFFICES = {"one supervisor": 1, "two supervisors": 2, "under controls": 2}
BY_KIND = {"name": "Made up", "text": "Made up", "money": "10.00", "flag": "true", "count": "2", "when": "2026-12-20"}
BY_NAME = {"at": TODAY, "town": "windsor", "party": "1", "number": "C-1", "receipt": "R-1", "step": "conference"}
SPECIAL = {
    "CitationIssued": {"number": "C-2"},
    "CostsBilled": {"number": "B-1"},
    "PartyAdded": {"party": "2"},
    "DischargeObserved": {"violation": "new"},
    "ViolationFound": {"provision": "3-169(b)"},
    "DischargeLocated": {"outfall": "O-1"},
    "PremisesIdentified": {"parcel_id": "P-1"},
    "ReinspectionPassed": {"at": "2026-06-01"},
    "ReceiptTaken": {"receipt": "R-2"},
    "DepositMade": {"receipts": "R-1", "amount": "100.00"},
    "AnnualReportFiled": {"year": "2025"},
    "FactFound": {"entry": "#5", "found_at": "2026-03-07"},
    "ExhibitRuled": {"entry": "#{exhibit}"},
    "EntryVoided": {"entry": "#{exhibit}"},
    "DecisionVacated": {"entry": "#5"},
    "AccrualExcused": {"since": "2026-11-01"},
}
KEY_TYPES = ("FinePaid", "FineWaived", "ReinspectionPassed", "PartyReleased", "DecisionEntered", "AccountMapped")


@pytest.fixture(scope="module")
def offices(blank, tmp_path_factory):
    """For each state: a ledger to copy, each role's token and session, and the number of its one exhibit."""
    made, clock = {}, Clock()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(accounts_module, "_HASHER", QUICK)
        for office, supervisors in OFFICES.items():
            path = shutil.copy(blank, tmp_path_factory.mktemp("office") / "ledger.ms4")
            ledger = Ledger(path, operator="setup", clock=clock)
            receipt = {"type": "ReceiptTaken", "town": "windsor", "at": "2026-11-01", "receipt": "R-1"}
            receipt |= {"amount": "100", "payer": "Example LLC", "tender": "check", "applied": ["X-1=50"]}
            ledger.import_facts([*windsor_cited(), fact("AppealFiled", "2026-11-02"), receipt])
            (exhibit,) = ledger.attach("X-1", [Attachment("photo.txt", b"a made-up photograph")]).entries
            accounts, names = ledger.accounts(), {role: role for role in ROLES}
            names |= {"deputy": "supervisor"} if supervisors == 2 else {}
            for name, role in names.items():
                accounts.add(name, role, PASSWORD)
            tokens = {name: accounts.new_token(name, days=None) for name in names}
            sessions = {name: accounts.sign_in(name, PASSWORD, "test") for name in names}
            if office == "under controls":
                Ledger(path, clock=clock, token=tokens["supervisor"]).adopt_controls()
            made[office] = path, tokens, sessions, exhibit
    return made


@pytest.fixture(scope="module")
def app(offices):
    """One application, since FastAPI is slow to build its routes. Each request is given its own site."""
    return application(Site(str(offices["one supervisor"][0]), host="127.0.0.1", port=80))


def sample(type_name, exhibit):
    """A fact of that type for case X-1, with each field that it needs."""
    kind, fields = FACT_TYPES[type_name], {}
    for name, spec in fields_of(kind).items():
        if spec.required and name != "approved_by":
            fields[name] = BY_NAME.get(name) or next(iter(spec.choices), None) or BY_KIND.get(spec.kind, "2026-12-20")
    fields |= {name: value.format(exhibit=exhibit) for name, value in SPECIAL.get(type_name, {}).items()}
    return {"type": type_name, **({} if kind.of_town or type_name == "EntryVoided" else {"case": "X-1"}), **fields}


class Desk:
    """One actor at a fresh copy of one office. Each method sends a fact, and says what became of it."""

    def __init__(self, office, actor, app, folder, monkeypatch):
        self.original, self.tokens, self.sessions, _ = office
        self.actor, self.app, self.folder, self.monkeypatch, self.copies = actor, app, folder, monkeypatch, 0

    def fresh(self):
        self.copies += 1
        self.path = shutil.copy(self.original, self.folder / f"{self.actor}-{self.copies}.ms4")
        return Ledger(self.path, operator="operator", clock=Clock(), token=self.tokens.get(self.actor))

    def verdict_of(self, send):
        try:
            result = send()
        except Forbidden:
            return "forbidden"
        except LedgerError as error:
            return "stopped" if isinstance(error, Unlawful) else "refused"
        return "proposed" if result.needs_approval else "recorded"

    def python(self, fact, anyway):
        return self.verdict_of(lambda: self.fresh().record(fact, anyway=anyway))

    def dry_run(self, fact, anyway):
        return self.verdict_of(lambda: self.fresh().record(fact, anyway=anyway, dry_run=True))

    def imported(self, fact, anyway):
        ledger, file = self.fresh(), self.folder / "facts.csv"
        with file.open("w", newline="") as out:
            csv.writer(out).writerows([fact.keys(), fact.values()])
        return self.verdict_of(lambda: ledger.import_file(file, anyway=anyway))

    def command_line(self, fact, anyway):
        self.fresh()
        self.monkeypatch.setenv("MS4_TOKEN", self.tokens.get(self.actor, ""))
        fields = {name: value for name, value in fact.items() if name not in ("type", "case")}
        options = [f"--{name}={value}" for name, value in (fields | ({"anyway": anyway} if anyway else {})).items()]
        case = [fact["case"]] if "case" in fact else []
        ran = run_ms4("record", fact["type"], *case, *options, "--json", "--ledger", self.path, "--operator=operator")
        self.monkeypatch.delenv("MS4_TOKEN")
        if ran.code == 0:
            return "proposed" if "pending" in json.loads(ran.out) else "recorded"
        forbidden = any(words in ran.err for words in ("the role of", "needs an account", "a hearing officer "))
        return "stopped" if "--anyway" in ran.err else "forbidden" if forbidden else "refused"

    @contextmanager
    def browser(self):
        self.fresh()
        site = Site(str(self.path), host="127.0.0.1", port=80, operator="operator", clock=Clock())
        self.app.state.site = site
        secret = self.sessions[self.actor] if self.actor else site.use_link(site.link.partition("key=")[2])
        yield TestClient(self.app, "http://127.0.0.1", cookies={site.cookie: secret}, follow_redirects=False), secret

    def api(self, fact, anyway):
        with self.browser() as (client, _):
            headers = {"Authorization": f"Bearer {self.tokens[self.actor]}"}
            answer = client.post(
                "/api/v1/facts", json=fact, headers=headers, params={"anyway": anyway} if anyway else {}
            )
        return {201: "recorded", 202: "proposed", 403: "forbidden", 409: "stopped", 422: "refused"}[answer.status_code]

    def form(self, fact, anyway):
        address, values = f"/record/{fact['type']}?case=X-1", dict(fact)
        if fact["type"] == "EntryVoided":
            address = f"/entries/{fact['entry'][1:]}/void"
            values = {"_reason": fact["reason"], "_approved_by": fact.get("approved_by", "")}
        if fact["type"] == "ReceiptTaken":
            values["debts"] = "hold"
        if fact["type"] == "FinePaid":  # on the web, every payment has a receipt
            address = "/record/ReceiptTaken?town=windsor&case=X-1"
            values |= {"payer": "Example LLC", "tender": "cash", "debts": "X-1 party 1"}
        with self.browser() as (client, secret):
            values |= {"_token": form_token(secret), "_do": "record", "_anyway": anyway or ""}
            answer = client.post(address, data=values)
        if answer.status_code == 303:
            return "proposed" if answer.headers["location"].startswith("/approvals/") else "recorded"
        return {403: "forbidden", 409: "stopped", 422: "refused"}[answer.status_code]


def every_case():
    """The types on which the offices differ most are tried in each. The others take the offices in turn."""
    for type_name, in_turn in zip(FACT_TYPES, cycle(OFFICES), strict=False):
        for office in OFFICES if type_name in KEY_TYPES else [in_turn]:
            quick = type_name == "FineWaived" and office == "one supervisor"
            yield pytest.param(type_name, office, marks=() if quick else pytest.mark.slow)


@pytest.mark.parametrize(("type_name", "office"), [*every_case()])
def test_every_interface_gives_the_same_verdict(type_name, office, offices, app, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger_module, "_system_clock", lambda: NOW)
    sent = sample(type_name, offices[office][3])
    for actor in ACTORS:
        desk = Desk(offices[office], actor, app, tmp_path, monkeypatch)
        must_name = actor in (None, "supervisor") and office == "one supervisor"
        named = {"approved_by": "treasurer"} if must_name and "approved_by" in fields_of(FACT_TYPES[type_name]) else {}
        ways = [desk.dry_run, desk.command_line, desk.form, *([desk.api] if actor else [])]
        verdict = desk.python(sent | named, None)
        if verdict == "stopped":
            assert {way.__name__: way(sent | named, None) for way in ways} == dict.fromkeys(names_of(ways), verdict)
        anyway = "it did happen" if verdict == "stopped" else None
        verdict, ways = desk.python(sent | named, anyway) if anyway else verdict, [*ways, desk.imported]
        found = {way.__name__: way(sent | named, anyway) for way in ways}
        assert found == dict.fromkeys(names_of(ways), verdict), actor
        if verdict == "proposed" and (actor, office) != ("supervisor", "one supervisor"):
            check_approval(desk, sent, anyway)


def names_of(ways):
    return [way.__name__ for way in ways]


def check_approval(desk, sent, anyway):
    """What a supervisor approves is stored in the sender's name, with that supervisor as its approver."""
    number = desk.fresh().record(sent, anyway=anyway).pending
    approver = "deputy" if desk.actor == "supervisor" else "supervisor"
    ledger = Ledger(desk.path, clock=Clock(), token=desk.tokens[approver])
    stored = [entry for entry in ledger.entries(after=ledger.approve(number).entries[0] - 1) if entry["town"]]
    assert sent["type"] in {entry["type"] for entry in stored}
    assert {(entry["operator"], entry["authority"]["approver"]) for entry in stored} == {
        (desk.actor or "operator", approver)
    }
    assert {entry["fact"].get("approved_by", approver) for entry in stored} == {approver}


R, P, F = "recorded", "proposed", "forbidden"


@pytest.mark.parametrize(
    ("type_name", "office", "expected"),
    [  # no account, read-only, inspector, cashier, clerk, supervisor, hearing officer
        ("FinePaid", "one supervisor", [R, F, F, R, R, R, F]),
        ("FinePaid", "two supervisors", [R, F, F, R, R, R, F]),
        ("FinePaid", "under controls", [F, F, F, R, R, R, F]),
        ("ReinspectionPassed", "one supervisor", [R, F, P, F, P, R, F]),
        ("ReinspectionPassed", "two supervisors", [P, F, P, F, P, P, F]),
        ("RefundIssued", "one supervisor", [R, F, F, P, P, R, F]),
        ("CitationWithdrawn", "one supervisor", [R, F, F, F, P, R, F]),
        ("PartyReleased", "under controls", [F, F, F, F, P, P, F]),
        ("DecisionEntered", "under controls", [F, F, F, F, P, P, R]),
        ("AccountMapped", "under controls", [F, F, F, F, F, R, F]),
    ],
)
def test_the_verdicts_themselves(type_name, office, expected, offices, app, tmp_path, monkeypatch):
    sent = sample(type_name, offices[office][3])
    desks = [Desk(offices[office], actor, app, tmp_path, monkeypatch) for actor in ACTORS]
    assert [desk.python(sent, "it did happen") for desk in desks] == expected
