"""From nothing to a ledger that is ready, and what `doctor` says when it is not."""

import io
import json
import os
import shutil
import stat
import subprocess
import sys

import pytest
from pypdf import PdfReader

from ms4_es import Ledger, NewAccount, Refused, Setup
from ms4_es.settings import read_settings
from tests.operations.conftest import LETTERHEAD
from tests.support import ROOT, fact, norwich_cited, run_ms4, windsor_cited
from tests.web.office import PASSWORD

ANSWERS = ["--town", "Windsor", "--address", "9 Example Street, Windsor, CT 06095", "--account", "director:supervisor"]
CORRECT = {"at": "2026-03-06T10:00", "method": "hand", "remedy": "Stop the discharge", "description": "Paint"}


@pytest.fixture
def setup(tmp_path, monkeypatch):
    def run(*options, passwords=1):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{PASSWORD}\n".encode() * passwords)))
        return run_ms4("setup", *options)

    (tmp_path / "office").mkdir()
    monkeypatch.chdir(tmp_path / "office")
    return run


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).split())


def not_ready(ledger):
    return {found.check for found in ledger.doctor().checks if found.status == "not_ready"}


def test_setup_leaves_one_town_ready_with_private_files(setup):
    made = setup(*ANSWERS, "--fiscal-year-ends", "december", "--case-numbers", "SW-####", "--json").json
    assert run_ms4("doctor", "--json").json["ready"]
    ledger = Ledger("ledger.ms4")
    assert [rules.town for rules in ledger.rules()] == ["windsor"]
    assert (
        ledger.record({"type": "ComplaintReceived", "town": "windsor", "at": "today", "premises": "A"}).number
        == "SW-0001"
    )
    assert ledger.report("roll-forward", town="windsor", period="FY2025").as_of.isoformat() == "2025-12-31"
    assert {stat.S_IMODE(os.stat(made[name]).st_mode) for name in ("settings", "service", "key_file")} == {0o600}  # noqa: PTH116
    assert stat.S_IMODE(os.stat(made["backups"]).st_mode) == 0o700  # noqa: PTH116


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (ANSWERS[:2], "give --address"),
        (ANSWERS[:4], "somebody must be a supervisor"),
        (["--town", "Hartford", *ANSWERS[2:]], "no built-in rules for 'Hartford'"),
        ([*ANSWERS, "--receipt-numbers", "R-1"], "receipt numbers: pattern: write letters"),
        ([*ANSWERS, "--url", "ms4.example.org"], "url: 'ms4.example.org' is no site's address"),
        ([*ANSWERS, "--public-url", "https://storm water.example.org"], "public_url:"),
        ([*ANSWERS, "--backups", f"{__file__}/copies"], "backups: "),
        ([*ANSWERS, "--payment-page", "javascript:pay()"], "payment_page: give a whole address"),
        ([*ANSWERS, "--fiscal-year-ends", "summer"], "ends:"),
        ([*ANSWERS, "--account", "desk:boss"], "write --account as NAME:ROLE"),
        ([*ANSWERS, "--account", "desk:clerk"], "password: it needs 12"),
    ],
)
def test_a_bad_answer_is_named_and_leaves_nothing_behind(setup, tmp_path, options, says):
    ran = setup(*options)
    assert ran.code and says in ran.err.replace('"', "'")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_setup_again_keeps_what_it_is_not_asked_to_change(setup):
    setup(*ANSWERS, "--fiscal-year-ends", "december", "--case-numbers", "SW-####", "--url", "https://a.example.org")
    assert setup(*ANSWERS[:4], "--case-numbers", "W-YYYY-###", "--url", "https://A.example.org/").code == 0
    ledger = Ledger("ledger.ms4")
    assert ledger.report("roll-forward", town="windsor", period="FY2025").as_of.isoformat() == "2025-12-31"
    complaint = {"type": "ComplaintReceived", "town": "windsor", "at": "2025-03-05", "premises": "A"}
    assert ledger.record(complaint).number == "W-2025-001"


def test_setup_again_keeps_the_letterheads_other_lines_and_moves_the_offices_mail(setup):
    def letterheads():
        return [entry["fact"] for entry in Ledger("ledger.ms4").entries() if entry["type"] == "LetterheadSet"]

    lockbox, page = "Lockbox 7, Hartford, CT", "https://pay.example.org"
    setup(*ANSWERS, "--contact", "555-0100", "--remit-to", lockbox, "--payment-page", page)
    assert setup("--town", "windsor", "--account", "desk:clerk").code == 0
    assert len(letterheads()) == 1
    assert setup("--town", "windsor", "--address", "2 New Street", "--contact", "").code == 0
    moved = letterheads()[-1]
    assert (moved["remit_to"], moved["payment_page"], moved.get("contact")) == (lockbox, page, None)
    assert moved["appeals_to"] == f"{moved['office']}, 2 New Street"


def test_setup_again_refuses_an_answer_that_would_have_no_effect(setup, tmp_path):
    setup(*ANSWERS)
    ledger = Ledger("ledger.ms4")
    head, amended = ledger.head(), tmp_path / "amended.toml"
    amended.write_text(f"{ledger.rules()[0].pack}\n# Amended\n", encoding="utf-8")
    for options, says in (
        (["--url", "https://a.example.org"], "set server.url there"),
        (["--public-url", "https://a.example.org"], "set server.public_url there"),
        (["--backups", tmp_path], "set backups.folder there"),
        (["--pack", amended], "has other rules already"),
    ):
        ran = setup(*ANSWERS[:4], *options)
        assert ran.code == 1 and says in ran.err
    assert ledger.head() == head


def test_setup_under_controls_needs_an_account_and_makes_a_proposal(setup, monkeypatch):
    setup(*ANSWERS, "--account", "treasurer:supervisor", passwords=2)
    ledger = Ledger("ledger.ms4")
    token = ledger.accounts().new_token("director")
    ledger.start_controls_if_due()
    moving = (*ANSWERS[:2], "--address", "2 New Street")
    assert "needs an account" in setup(*moving).err
    monkeypatch.setenv("MS4_TOKEN", token)
    assert (setup(*moving, "--json").json["pending"],) == ledger.controls().waiting


def test_another_towns_pack_is_set_up_too(setup):
    assert setup("--pack", ROOT / "examples/exampleton.toml", "--office", "Works", *ANSWERS[2:]).code == 0
    assert run_ms4("doctor").code == 0


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it needs a terminal")
def test_at_a_terminal_it_asks_each_question(tmp_path):
    import pty

    ours, theirs = pty.openpty()
    asked = {"Town": "norwich", "mailing address": "5 Example Way", "first supervisor": "director", "assword": PASSWORD}
    asked["confirmation"] = PASSWORD
    command = [sys.executable, "-m", "ms4_es", "setup"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as run:
        os.close(theirs)
        heard = ""
        while "Next:" not in heard:
            heard += os.read(ours, 4096).decode()
            if heard.endswith(": "):
                question = heard.splitlines()[-1].partition(" [")[0]
                os.write(ours, next((f"{say}\n" for ask, say in asked.items() if ask in question), "\n").encode())
                heard = ""
    os.close(ours)
    assert run.returncode == 0
    assert Ledger(tmp_path / "ledger.ms4").doctor().ready


def test_doctor_says_what_a_bare_ledger_lacks_and_setup_supplies_it(ledger, path, ms4, clock):
    assert not_ready(ledger) == {"towns", "accounts", "key", "backups"}
    ran = ms4("doctor")
    assert ran.code == 1 and "ms4 setup --town norwich" in ran.out
    assert json.loads(ms4("doctor", "--json").out)["ready"] is False
    Ledger.set_up(path, Setup("windsor", LETTERHEAD, [NewAccount("director", "supervisor", PASSWORD)]), clock=clock)
    assert not_ready(ledger) == {"towns"}
    Ledger.set_up(path, Setup("norwich", LETTERHEAD, []), clock=clock)
    assert ledger.doctor().ready
    clock.advance(days=2)
    assert not_ready(ledger) == {"backups"}


def test_a_notice_bears_the_letterhead_in_force_and_never_an_assumed_one(ledger):
    ledger.import_facts([*windsor_cited()[:1], *norwich_cited("N-1")])
    assert "275 Broad Street" in text_of(ledger.notice("correction", "X-1", CORRECT).pdf)
    first = ledger.record({"type": "LetterheadSet", "town": "windsor", **LETTERHEAD}).entries[0]
    notice = ledger.notice("correction", "X-1", CORRECT)
    assert "Town Clerk, 9 Example Street" in text_of(notice.pdf) and "Broad" not in text_of(notice.pdf)
    assert not any("letterhead" in caution for caution in notice.cautions)
    with pytest.raises(Refused, match="address of the City of Norwich is only assumed"):
        ledger.notice("statement", "N-1")
    ledger.record({"type": "EntryVoided", "entry": first, "reason": "Wrong building", "approved_by": "director"})
    with pytest.raises(Refused, match="only assumed"):
        ledger.notice("correction", "X-1", CORRECT)


@pytest.mark.slow
def test_a_decision_keeps_the_letterhead_that_it_had(set_up):
    heard = [
        fact("DemandNoticeSent", "2026-04-01"),
        fact("AppealFiled", "2026-04-03", kind="hearing", number="C-1"),
        fact("HearingHeld", "2026-05-01T10:00", kind="hearing", officer="officer", appeared=True),
        fact("DecisionEntered", "2026-05-01T11:00", kind="hearing", outcome="liable", amount="250"),
    ]
    set_up.import_facts([*windsor_cited(), *heard])
    before = set_up.notice("decision", "X-1").pdf
    set_up.record({"type": "LetterheadSet", "town": "windsor", **LETTERHEAD, "remit_to": "Annex, 2 Other Road"})
    assert set_up.notice("decision", "X-1").pdf == before and "Collector, 9 Example Street" in text_of(before)
    assert "Collector, 9 Example Street" in text_of(set_up.packet("X-1", record=True))
    assert "Annex, 2 Other Road" in text_of(set_up.notice("statement", "X-1").pdf)


def test_under_two_supervisors_a_new_address_for_payments_waits_for_the_other(set_up, clock):
    set_up.accounts().add("treasurer", "supervisor", PASSWORD)
    director = Ledger(set_up.label, token=set_up.accounts().new_token("director"), clock=clock)
    assert director.record({"type": "LetterheadSet", "town": "windsor", **LETTERHEAD, "remit_to": "Box 1"}).pending


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[server]\nprot = 80", "server.prot: there is no such setting; did you mean"),
        ("[serve]\nport = 80", "serve: there is no such setting"),
        ("[server]\nport = 70000", "server.port: it should be less than or equal to 65535"),
        ('[server]\nurl = "https://a.example/ms4"', "server.url:"),
        ('[checkpoints]\nevery = "weekly"', "checkpoints.every: give a whole number"),
        ('[mail]\nhost = "smtp.example.org"', "mail.sender: this setting is required"),
        ('[mail]\nhost = "smtp.example.org"\nsender = "a@example.org"\nsecurity = "none"', "mail: security"),
        ('[mail]\nhost = "h"\nsender = "a@example.org"\nuser = "u"\npassword = "made-up"', "others can read it"),
        ('[mail]\nhost = "h"\nsender = "a@example.org"\ncertificates = "ledger.ms4.toml"', "mail.certificates: no"),
        ('[backups]\nfolder = "~no-such-account/copies"', "backups.folder: "),
        ("[server\n", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_refused_by_name_before_the_server_starts(ms4, path, text, says):
    (settings := path.with_name("ledger.ms4.toml")).write_text(text)
    settings.chmod(0o644)
    ran = ms4("serve", "--port", "0")
    assert ran.code == 1 and says in ran.err and "made-up" not in ran.err
    assert says in ms4("doctor").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_saved_by_notepad_are_read_with_paths_beside_them(tmp_path, encoding):
    (tmp_path / "s.toml").write_bytes('[backups]\r\nfolder = "copies é"\r\n'.encode(encoding))
    assert read_settings(tmp_path / "s.toml").backups.folder == tmp_path / "copies é"


def test_a_ledger_in_an_older_format_is_examined_and_set_up(tmp_path):
    path = shutil.copy(ROOT / "tests/format1/ledger.ms4", tmp_path)
    assert "ledger" in not_ready(Ledger(path, read_only=True))
    Ledger.set_up(path, Setup("windsor", LETTERHEAD, [NewAccount("new director", "supervisor", PASSWORD)]))
    assert not not_ready(Ledger(path, read_only=True)) & {"key", "backups", "projections", "accounts"}
