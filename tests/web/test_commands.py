import io
import signal
import subprocess
import sys

import pytest

from ms4_es.web.server import listen
from tests.web.office import NAMES, Client


@pytest.fixture
def typing(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{text}\n".encode())))


def test_an_account_from_its_making_to_its_removal(office, ms4, typing):
    typing("a made-up pass phrase é")
    assert ms4("user", "add", "finance job", "--role", "read-only").code == 0
    assert office.client().sign_in("finance job", "a made-up pass phrase é").status_code == 303
    old, new = (
        office.client(headers={"Authorization": f"Bearer {ms4('user', 'token', 'finance job').out.strip()}"})
        for _ in range(2)
    )
    assert [job.post("/api/v1/imports", json=[]).status_code for job in (old, new)] == [401, 403]
    ms4("user", "role", "Finance Job", "clerk")
    assert new.post("/api/v1/imports", json=[]).status_code == 200
    assert "finance job      clerk" in ms4("user", "list").out
    assert ms4("user", "token", "finance job", "--revoke").out == ""
    assert new.get("/api/v1/entries").status_code == 401
    typing("another made-up password")
    assert ms4("user", "password", "finance job").code == 0
    assert office.client().sign_in("finance job", "another made-up password").status_code == 303
    assert ms4("user", "remove", "finance job").code == 0
    assert "finance" not in ms4("user", "list").out


@pytest.mark.parametrize(
    ("arguments", "password", "cause"),
    [
        (("add", "new", "--role", "clerk"), "short", "12 to 200 characters"),
        (("add", " ", "--role", "clerk"), "long enough to pass", "it is empty"),
        (("add", NAMES["clerk"].upper(), "--role", "clerk"), "long enough to pass", "has an account already"),
        (("remove", "front dsk"), "", "did you mean front desk?"),
    ],
)
def test_a_mistake_about_an_account_is_named(ms4, typing, arguments, password, cause):
    typing(password)
    ran = ms4("user", *arguments)
    assert ran.code == 1
    assert cause in ran.err


def test_serve_refuses_what_cannot_work(ms4, blank, ledger):
    ledger.export("log.jsonl")
    with listen("127.0.0.1", 0) as taken:
        refusals = {
            ("--port", taken.getsockname()[1]): "choose another --port",
            ("--port", 0, "--url", "ms4.example.org/path"): "no site's address",
            ("--port", 0, "--url", "https://ms4.example.org", "--ledger", blank): "has no accounts",
            ("--port", 0, "--ledger", "log.jsonl"): "ms4 restore",
            ("--port", 0, "--ledger", "none.ms4"): "no ledger",
        }
        for options, cause in refusals.items():
            ran = ms4("serve", *options)
            assert (ran.code, cause in ran.err) == (1, True), ran.err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send Ctrl+C to one process")
@pytest.mark.slow
def test_serve_prints_a_link_that_works_and_stops_quietly(path):
    command = [sys.executable, "-m", "ms4_es", "serve", "--port", "0", "--ledger", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")
            with Client(link.partition("/sign-in")[0], follow_redirects=True) as client:
                assert "The town's duties" in client.get(link).text.replace("&#39;", "'")
        finally:
            server.send_signal(signal.SIGINT)
        out, err = server.communicate()
    assert (server.returncode, out, "Traceback" in err) == (0, "", False) and "Controls are off" in err
