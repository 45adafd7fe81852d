"""Single sign-on against npm's oidc-provider, on loopback."""

import json
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from ms4_es import Forbidden, Ledger, LedgerError, Refused
from ms4_es.operations import single_sign_on
from ms4_es.operations.single_sign_on import check_provider, trusted_address
from ms4_es.settings import Settings, SingleSignOn, read_settings
from ms4_es.web.site import Site
from tests.servers import listening, program, reserved_port
from tests.store import conftest as store
from tests.support import ROOT
from tests.web import test_browser
from tests.web.office import PASSWORD, words
from tests.web.test_browser import WCAG, follow, lacking, press

browser, axe, postgres = test_browser.browser, test_browser.axe, store.server
SECRET = "made-up~client+secret"
PERSON = {"sub": "person-1", "email": "Field@Example.org", "email_verified": True}
ENTRA = {"tid": "tenant", "preferred_username": "Field@example.org", "email": "other@example.org"}
BUTTON = "Sign in with your work account"


def issuer_at(port):
    """To a browser, localhost is another site than 127.0.0.1, as a real provider is."""
    return f"http://localhost:{port}/tenant"


def configured(issuer, secret=SECRET, **more):
    return Settings(single_sign_on=SingleSignOn(issuer=issuer, client_id="ms4", client_secret=secret, **more))


@dataclass
class Provider:
    issuer: str
    script: Path

    def will(self, claims=(), **faults):
        self.script.write_text(json.dumps({"claims": PERSON | dict(claims), **faults}))


@contextmanager
def running_provider(port, server, folder, *pem):
    if not (ROOT / "node_modules/oidc-provider").is_dir():
        lacking("oidc-provider is missing: run the `npm install` line of .ci/run")
    provider = Provider(issuer_at(port), folder / "script.json")
    provider.will()
    command = [program("node"), ROOT / "tests/web/provider.mjs", port, f"{server.address}/sign-in/callback"]
    with listening([*command, SECRET, provider.script, *pem], port):
        yield provider


@pytest.fixture(scope="module")
def running(server, tmp_path_factory):
    with reserved_port() as port, running_provider(port, server, tmp_path_factory.mktemp("provider")) as provider:
        yield provider


@pytest.fixture
def serve(office, server, path, clock):
    office.site.accounts.add("field office", "clerk", None, "field@example.org")
    return lambda *given, **more: server.serve(path, clock, settings=configured(*given, **more))


@pytest.fixture
def provider(running, serve):
    running.will()
    serve(running.issuer)
    return running


@pytest.fixture
def page(browser, office, provider):
    faults, ours = [], (office.address, provider.issuer)
    with browser.new_context(base_url=office.address, java_script_enabled=False) as context:
        page = context.new_page()
        page.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        yield page
    assert faults == []


def through_provider(page, address="/"):
    page.goto(address)
    follow(page, BUTTON)
    press(page, "Continue")


def callback_for(client, start="/sign-in/provider"):
    """Goes as far as the address that the provider sends the browser back to."""
    login = client.get(client.get(start).headers["location"])
    resume = client.post(login.url.join(login.headers["location"]))
    return client.get(resume.headers["location"]).headers["location"]


def refusal(client, address=None, status=403):
    response = client.get(address or callback_for(client))
    assert (response.status_code, client.get("/").status_code) == (status, 303)
    assert SECRET not in response.text and "eyJ" not in response.text
    return words(response)


def signs_in(client):
    return client.get(callback_for(client)).status_code == 303 and "field office · clerk" in words(client.get("/"))


def test_someone_signs_in_and_records_without_javascript(office, page):
    through_provider(page, "/record/NoteAdded?case=X-1")
    expect(page).to_have_url(f"{office.address}/record/NoteAdded?case=X-1")
    expect(page.get_by_role("link", name="Change your password")).to_have_count(0)
    page.locator("[name=note]").fill("A call")
    press(page, "Record")
    expect(page.locator("main")).to_contain_text("Recorded as entry")
    assert office.last_entry()["operator"] == "field office"
    assert page.goto("/password").status == 403


def test_a_wrong_audience_is_refused_in_a_browser(provider, page):
    provider.will(token={"aud": "another-application"})
    through_provider(page)
    expect(page.get_by_role("alert")).to_contain_text("is for another application")
    assert "/sign-in" in page.goto("/cases").url


def test_a_replayed_code_is_refused_in_a_browser_even_with_its_cookie(page):
    sent = []
    page.on("request", lambda request: "/sign-in/callback?" in request.url and sent.append(request.url))
    page.goto("/")
    follow(page, BUTTON)
    attempt = [cookie for cookie in page.context.cookies() if cookie["name"].endswith("-attempt")]
    press(page, "Continue")
    press(page, "Sign out")
    page.goto(sent[0])
    expect(page.get_by_role("alert")).to_contain_text("began in another browser")
    page.context.add_cookies(attempt)
    page.goto(sent[0])
    expect(page.get_by_role("alert")).to_contain_text("The provider says that this sign-in is too old, or was used")
    assert "/sign-in" in page.goto("/cases").url


def test_a_removed_account_is_signed_out_and_stays_out_in_a_browser(office, page):
    through_provider(page)
    expect(page.locator(".who")).to_contain_text("field office")
    office.site.accounts.remove("field office")
    page.goto("/cases")
    follow(page, BUTTON)  # the provider still knows the browser
    expect(page.get_by_role("alert")).to_contain_text("No account here has the address 'field@example.org'")
    assert len(office.site.accounts.all()) == 3


def test_the_sign_in_page_is_accessible(browser, office, provider, axe):
    with browser.new_context(bypass_csp=True) as context:
        (page := context.new_page()).goto(f"{office.address}/sign-in/callback")
        expect(page.get_by_role("link", name=BUTTON)).to_be_visible()
        page.evaluate(axe)
        assert page.evaluate("options => axe.run(options)", WCAG)["violations"] == []


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"token": {"aud": ["ms4", "another"], "azp": "another"}}, "for another application"),
        ({"token": {"iss": "http://localhost/another"}}, "from another issuer"),
        ({"token": {"exp": 1_000_000_000}}, "has expired"),
        ({"token": {"nonce": "another"}}, "for another sign-in"),
        ({"token": {"nonce": None}}, "for another sign-in"),
        ({"token": {"sub": ""}}, "is not complete"),
        ({"token": {"sub": "not the person whose details are given"}}, "no verified email"),
        ({"alg": "none"}, "not signed with one of its published keys"),
        ({"alg": "HS256"}, "not signed with one of its published keys"),
        ({"alg": "stranger"}, "not signed with one of its published keys"),
        ({"claims": {"email_verified": False}}, "no verified email"),
        ({"claims": {"email": "<b>@example.org"}}, "No account here has the address '<b>@example.org'"),
        ({"token": ENTRA | {"idp": "another directory"}}, "You are a guest"),
        ({"refuse": True}, "did not sign you in (access_denied)"),
    ],
)
def test_a_wrong_answer_signs_nobody_in(office, provider, fault, said):
    provider.will(**fault)
    assert said in refusal(office.client())


@pytest.mark.parametrize("claims", [PERSON, ENTRA], ids=["as Google", "as Entra"])
def test_the_address_may_be_in_the_token_itself(office, provider, claims):
    provider.will({"email": "unused@example.org"}, token=claims)
    assert signs_in(office.client())


def test_a_code_works_only_in_the_browser_that_asked_for_it(office, provider):
    first, second = office.client(), office.client()
    theirs, ours = callback_for(first), callback_for(second)
    assert "began in another browser" in refusal(office.client(), theirs)
    assert "began in another browser" in refusal(second, theirs)
    code, state = parse_qs(urlsplit(theirs).query)["code"][0], parse_qs(urlsplit(ours).query)["state"][0]
    assert "The provider says" in refusal(second, f"/sign-in/callback?code={code}&state={state}")
    assert second.get(ours).status_code == 303


@pytest.mark.parametrize(
    ("asked", "reached"),
    [("/cases?q=a.b%2526;c", "/cases?q=a.b%26;c"), ("//localhost", "/"), ("/c" + "=" * 2000, "/")],
    ids=["a page", "another site", "too long"],
)
def test_a_sign_in_leads_only_to_this_sites_pages(office, provider, asked, reached):
    client = office.client()
    assert client.get(callback_for(client, f"/sign-in/provider?next={asked}")).headers["location"] == reached


def test_another_person_with_the_same_address_is_refused(office, provider):
    assert signs_in(office.client())
    provider.will({"sub": "person-2"})
    assert "Another work account has signed in here" in refusal(office.client())


def test_a_wrong_client_secret_is_named_and_not_shown(office, provider, serve):
    serve(provider.issuer, SECRET + "-old")
    assert "(invalid_client); check the issuer, client_id and client_secret" in refusal(office.client(), status=503)


def test_passwords_work_while_the_provider_is_down_and_its_new_keys_work_at_once(office, server, serve, tmp_path):
    with reserved_port() as port:
        site, client = serve(issuer_at(port)), office.client()
        assert "can't be reached" in refusal(client, "/sign-in/provider", 503)
        with pytest.raises(LedgerError, match="can't be reached"):
            check_provider(site.settings.single_sign_on)
        assert client.sign_in("front desk").status_code == 303
        assert "Change your password" in client.get("/").text
        client.secret = client.cookies[site.cookie]
        assert client.send_form("/record/NoteAdded?case=X-1", at="2026-04-01", note="A call").status_code == 303
        for _ in range(2):
            with running_provider(port, server, tmp_path):
                assert signs_in(office.client())


def test_a_provider_over_tls_needs_a_trusted_certificate(office, server, serve, tmp_path):
    key, certificate, both = (tmp_path / name for name in ("key.pem", "certificate.pem", "both.pem"))
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost", "-keyout", key]
    request += ["-addext", "subjectAltName=DNS:localhost", "-out", certificate]
    subprocess.run([program("openssl"), *request], check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    with reserved_port() as port, running_provider(port, server, tmp_path, both):
        serve(issuer := issuer_at(port).replace("http:", "https:"))
        assert "certificate verify failed" in refusal(office.client(), "/sign-in/provider", 503)
        serve(issuer, certificates=certificate)
        assert signs_in(office.client())


def test_the_check_names_what_is_wrong_with_the_provider(provider):
    check_provider(settings := configured(provider.issuer).single_sign_on)
    for discovery, said in [
        ({"issuer": "another"}, "calls itself 'another'"),
        ({"token_endpoint": "ftp://localhost/token"}, "no https:// address as its token_endpoint"),
        ({"jwks_uri": f"{provider.issuer}/.well-known/openid-configuration"}, "keys can't be read"),
        ({"jwks_uri": f"{provider.issuer}/login/page"}, "can't be used"),
    ]:
        provider.will(discovery=discovery)
        with pytest.raises(LedgerError, match=said):
            check_provider(settings)


def test_a_provider_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(single_sign_on, "WAIT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(LedgerError, match="did not answer"):
        check_provider(configured(f"http://127.0.0.1:{silent.getsockname()[1]}").single_sign_on)


def test_one_server_finishes_what_another_began_on_postgres(office, server, provider, postgres, clock):
    database, client = postgres.new_database(), office.client()
    Ledger.create(postgres.url(database), clock=clock).accounts().add("field office", "clerk", None, PERSON["email"])
    postgres.grant_as_documented(database)
    server.serve(postgres.url(database, "ms4_writer"), clock, settings=configured(provider.issuer))
    callback = callback_for(client)
    server.serve(postgres.url(database, "ms4_writer"), clock, settings=configured(provider.issuer))
    assert client.get(callback).status_code == 303
    assert "field office · clerk" in words(client.get("/"))


def test_with_no_provider_set_the_page_offers_none(office):
    client = office.client()
    assert "Sign in with" not in client.get("/sign-in").text
    assert {client.get(f"/sign-in/{step}").headers["location"] for step in ("provider", "callback")} == {"/sign-in"}


GOOGLE = {"iss": "https://accounts.google.com", "email": "field@example.org", "email_verified": True}


def test_a_google_workspace_address_is_trusted():
    assert trusted_address(GOOGLE | {"hd": "example.org"}) == "field@example.org"


@pytest.mark.parametrize(
    "claims",
    [
        GOOGLE,
        GOOGLE | {"iss": "accounts.google.com"},
        GOOGLE | {"hd": "example.org", "email_verified": "false"},
        GOOGLE | {"hd": "example.org", "email": "cler\N{KELVIN SIGN}@example.org"},
        {"iss": "https://example.org/tenant/v2.0", "tid": "tenant", "email": "field@example.org"},
        {"iss": "https://example.org/another/v2.0", **ENTRA},
    ],
)
def test_an_address_that_nobody_vouches_for_is_refused(claims):
    with pytest.raises(Forbidden):
        trusted_address(claims)


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        *(
            ("issuer", f"https://example.org/{shared}/v2.0", f"'{shared.lower()}' lets in people from outside")
            for shared in ("common", "Organizations", "consumers", "9188040d-6c67-4c5b-b112-36a304b66dad")
        ),
        ("issuer", "http://example.org", "give the https:// address"),
        ("issuer", "example.org", "give the https:// address"),
        ("issuer", "https://example.org:port", "Port"),
        ("issuer", "https://example.org/.well-known/openid-configuration", "only the issuer's address"),
        ("issuer", "https://example.org/{tenantid}/v2.0", "only the issuer's address"),
        ("issuer", f"https://ms4:{SECRET}@example.org", "only the issuer's address"),
        ("client_id", None, "required"),
        ("client_secret", " ", "it is empty"),
        ("client_secert", SECRET, "no such setting"),
        ("certificates", "absent.pem", "there is no file"),
        ("certificates", "ms4.toml", "give a PEM file"),
    ],
)
def test_a_bad_setting_is_refused_by_name(tmp_path, name, value, said):
    values = {"issuer": "https://example.org/tenant/v2.0", "client_id": "ms4", "client_secret": SECRET, name: value}
    lines = [f'{key} = "{text}"' for key, text in values.items() if text]
    (file := tmp_path / "ms4.toml").write_text("\n".join(["[single_sign_on]", *lines]))
    file.chmod(0o600)
    with pytest.raises(Refused) as refused:
        read_settings(file)
    [problem] = refused.value.problems
    assert problem.field == f"single_sign_on.{name}"
    assert said in problem.message and SECRET not in problem.message


def test_a_site_on_a_network_needs_its_https_address(ledger, path):
    ledger.accounts().add("another clerk", "clerk", PASSWORD)
    options = {"host": "0.0.0.0", "port": 8000, "settings": configured("https://example.org")}
    with pytest.raises(Refused, match=r"server\.url: single sign-on needs"):
        Site(str(path), **options)
    assert Site(str(path), url="https://ms4.example.org", **options).secure
