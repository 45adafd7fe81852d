"""The manual's own nginx sample, with TLS, before `ms4 serve`, with its accounts on PostgreSQL behind PgBouncer."""

import re
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import pytest

from ms4_es import Ledger
from tests import servers
from tests.support import ROOT, fact, run_ms4, session_of, windsor_cited
from tests.web.office import PASSWORD, hidden, words

pytestmark = pytest.mark.slow
PAGE = (ROOT / "docs" / "how-to" / "server.md").read_text("utf-8")
[SAMPLE] = re.findall(r"With nginx:\s*```text\n(.*?)```", PAGE, re.DOTALL)
SEARCHED = "Madeupname"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [servers.program("openssl"), *request.split(), "-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


@contextmanager
def nginx(sample, folder, keys, port, upstream, second=None):
    """Only ports and paths are changed. Around the sample are logs like those that Debian's nginx.conf sets."""
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": f"127.0.0.1:{upstream}",
        "/etc/ssl/ms4": keys,
        "/var/log/nginx": folder,
    }.items():
        sample = sample.replace(theirs, str(ours))
    if second:  # requests then go to the two servers in turn
        both = f"upstream both {{ server 127.0.0.1:{upstream}; server 127.0.0.1:{second}; }}"
        sample = both + sample.replace(f"http://127.0.0.1:{upstream}", "http://both")
    spools = "".join(f"{each}_temp_path {folder};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; error_log {folder}/error.log; events {{}}\n"
        f"http {{ access_log {folder}/access.log; ssl_protocols TLSv1.2 TLSv1.3; {spools}\n{sample}}}"
    )
    with servers.listening([servers.program("nginx"), "-e", folder / "error.log", "-c", folder / "nginx.conf"], port):
        yield


def browser(keys, port, address="127.0.0.1"):
    transport = httpx.HTTPTransport(verify=ssl.create_default_context(cafile=keys / "cert.pem"), local_address=address)
    return httpx.Client(base_url=f"https://127.0.0.1:{port}", transport=transport, trust_env=False, timeout=60)


def sign_in(client, name="front desk", password=PASSWORD, **headers):
    form = hidden(client.get("/sign-in")) | {"name": name, "password": password}
    return client.post("/sign-in", data=form, headers={"Origin": str(client.base_url), **headers})


@pytest.fixture(scope="module")
def site(pooled, keys, tmp_path_factory):
    url, ms4 = pooled(), [sys.executable, "-m", "ms4_es"]
    Ledger.create(url).import_facts(windsor_cited())
    add = [*ms4, "user", "add", "front desk", "--role", "clerk", "--ledger", url]
    subprocess.run(add, input=PASSWORD, text=True, check=True, capture_output=True)
    with ExitStack() as stack:
        port, upstream = (stack.enter_context(servers.reserved_port()) for _ in range(2))
        serve = [*ms4, "serve", "--ledger", url, "--port", upstream, "--url", f"https://127.0.0.1:{port}"]
        stack.enter_context(servers.listening(serve, upstream))
        stack.enter_context(nginx(SAMPLE, tmp_path_factory.mktemp("nginx"), keys, port, upstream))
        yield SimpleNamespace(url=url, port=port, upstream=upstream)


def test_a_clerk_signs_in_with_a_secure_cookie_and_a_job_records_with_a_token(site, keys):
    with browser(keys, site.port) as client:
        signed_in = sign_in(client)
        name, *attributes = (each.strip().lower() for each in signed_in.headers["set-cookie"].split(";"))
        assert name.startswith("__host-ms4=") and {"secure", "httponly", "path=/"} <= set(attributes)
        assert signed_in.status_code == 303 and not signed_in.headers["location"].startswith("http:")
        page = client.get("/cases/X-1")
        assert "1 Example Road" in page.text and "max-age" in page.headers["strict-transport-security"]

        token = run_ms4("user", "token", "front desk", "--ledger", site.url).out.strip()
        payment = '{"type": "FinePaid", "case": "X-1", "at": "2026-03-12", "amount": "5"}'
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        over_nginx_default_limit = payment + " " * 2**21
        assert client.post("/api/v1/facts", content=over_nginx_default_limit, headers=headers).status_code == 201
    assert [each["operator"] for each in Ledger(site.url).entries() if each["type"] == "FinePaid"] == ["front desk"]


def test_two_servers_on_one_ledger_behave_as_one(site, postgres, keys, tmp_path, monkeypatch):
    ledger = Ledger(postgres.url(site.url.rpartition("/")[2]))  # past the pool, whose two connections the servers need
    charge = "/record/CostCharged?case=X-1"
    ledger.record(fact("RespondentIdentified", "2026-03-05", respondent="Example LLC", respondent_address="1 Road"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "another machine"))
    with ExitStack() as stack:
        port, second = (stack.enter_context(servers.reserved_port()) for _ in range(2))
        serve = [sys.executable, "-m", "ms4_es", "serve", "--ledger", site.url, "--port", second]
        stack.enter_context(servers.listening([*serve, "--url", f"https://127.0.0.1:{site.port}"], second))
        stack.enter_context(nginx(SAMPLE, tmp_path, keys, port, site.upstream, second))
        client = stack.enter_context(browser(keys, port))
        assert sign_in(client).status_code == 303

        # Each request goes to the server that did not get the one before.
        cost, file = {"at": "2026-04-01", "amount": "7", "reason": "Lab"}, {"_files": ("stub.txt", b"a made-up scan")}
        saved = client.post(charge, data=cost | {"_token": "from an earlier sign-in"}, files=file)
        assert "stub.txt" in words(client.get(f"/saved-forms/{hidden(saved)['_saved']}"))
        preview = client.post(charge, data=cost | hidden(saved) | {"_do": "resume"})
        assert client.post(charge, data=cost | hidden(preview) | {"_do": "record"}).status_code == 303
        assert client.get(f"/entries/{ledger.head()}/file").content == b"a made-up scan"

        demand = "/notices/demand?case=X-1"
        form = hidden(client.get(demand)) | {"at": "2026-04-02"}
        pdf = client.post(demand, data=form | {"_do": "download"}).content
        assert "not yet recorded as served" in words(client.get("/cases/X-1"))
        client.get("/static/icon.svg")
        assert client.post(demand, data=form | {"_do": "record"}).status_code == 303
        assert client.get(f"/entries/{ledger.head()}/file").content == pdf

        form, head = hidden(client.get(demand)) | cost | {"at": "2026-04-03", "_do": "record"}, ledger.head()
        with session_of(ledger).database.writing():
            waiting = client.post(charge, data=form).headers["location"]
            assert [client.get(waiting).status_code for _ in range(2)] == [202, 202]
        for _ in range(100):
            if 202 not in [(answer := client.get(waiting)).status_code, (other := client.get(waiting)).status_code]:
                break
            time.sleep(0.1)
        assert answer.headers["location"] == other.headers["location"] == f"/cases/X-1?recorded={head + 1}"
        assert ledger.head() == head + 1


def test_failed_sign_ins_lock_their_own_address_whatever_it_claims_to_be(site, keys):
    with browser(keys, site.port, "127.0.0.2") as careless, browser(keys, site.port, "127.0.0.3") as colleague:
        for number in range(30):
            claim = {"X-Forwarded-For": f"192.0.2.{number}"}
            assert sign_in(careless, f"nobody {number}", "wrong", **claim).status_code == 401
        assert (sign_in(careless).status_code, sign_in(colleague).status_code) == (429, 303)


@pytest.mark.parametrize("as_written", [True, False])
def test_no_log_holds_a_searched_name_even_while_the_server_is_down(site, keys, tmp_path, as_written):
    sample = SAMPLE if as_written else re.sub(r"(access|error)_log .*", "", SAMPLE)
    with servers.reserved_port() as port, servers.reserved_port() as stopped:
        for upstream, status in ((site.upstream, 303), (stopped, 502)):
            with nginx(sample, tmp_path, keys, port, upstream), browser(keys, port) as client:
                referer = {"Referer": f"{client.base_url}/cases?q={SEARCHED}"}
                assert client.get(f"/cases?q={SEARCHED}", headers=referer).status_code == status
    logs = {each.name: each.read_text() for each in tmp_path.glob("*.log")}
    assert "/cases" in "".join(logs.values())
    assert {name for name in logs if SEARCHED in logs[name]} == (set() if as_written else {"access.log", "error.log"})
