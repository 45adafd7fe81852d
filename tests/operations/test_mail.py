"""Mail, against a real mail server on loopback."""

import email
import email.policy
import ssl
import subprocess
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from ms4_es import Ledger, Unavailable
from ms4_es.operations.mail import send_due
from ms4_es.operations.upkeep import Upkeep
from ms4_es.settings import Mail, Settings
from tests.servers import program, reserved_port
from tests.support import fact, opening, windsor_cited
from tests.web.office import PASSWORD

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")
URL = "https://ms4.example.org"


class Inbox(list):
    refusing = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address == self.refusing:
            return "550 No such person"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def take(self):
        """Each message since the last look: who got it, then its subject and text."""
        taken = sorted((mail["To"].partition("@")[0], f"{mail['Subject']}\n{mail.get_content()}") for mail in self)
        self.clear()
        return taken


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("mail") / "server.pem"
    made = ["req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", path, "-out", path, "-subj", "/CN=mail"]
    subprocess.run(
        [program("openssl"), *made, "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True
    )
    return path


@pytest.fixture
def mail(certificate):
    with reserved_port() as port:
        sender = {"sender": "ledger@example.org", "user": "ledger", "password": PASSWORD}
        yield Mail(host="127.0.0.1", port=port, certificates=certificate, **sender)


@contextmanager
def mail_server(mail, certificate):
    """It demands STARTTLS and a password."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == PASSWORD.encode(), handled=False)

    demands = {"tls_context": context, "require_starttls": True, "auth_required": True, "authenticator": check}
    server = Controller(inbox := Inbox(), "127.0.0.1", mail.port, ready_timeout=60, server_hostname="mail", **demands)
    server.start()
    try:
        yield inbox
    finally:
        server.stop()


@pytest.fixture
def town(set_up):
    """X-1 is the inspector's, and X-2 is nobody's. The complainant's name was typed into X-2's address."""
    complaint = opening("2026-03-04", type="ComplaintReceived", case="X-2", complainant="Maria Sample")
    facts = [*windsor_cited("X-1"), complaint, *windsor_cited("X-2")]
    place = {"premises": "Behind Maria Sample's house"}
    set_up.import_facts([fact | place if fact["case"] == "X-2" and "premises" in fact else fact for fact in facts])
    for name, role in (("desk", "clerk"), ("field", "inspector"), ("till", "cashier"), ("auditor", "read-only")):
        set_up.accounts().add(name, role, None, f"{name}@example.org")
    set_up.record({"type": "CaseAssigned", "case": "X-1", "to": "field"})
    return set_up


def test_each_person_gets_their_own_work_once_a_day_with_no_complainant(town, mail, certificate, clock):
    with mail_server(mail, certificate) as inbox:
        town.ask(send_due, mail, URL)
        got = dict(inbox.take())
        assert {name: {case for case in ("X-1", "X-2") if case in text} for name, text in got.items()} == {
            "desk": {"X-2"},
            "director": {"X-2"},
            "field": {"X-1"},
        }
        assert "Behind" in got["desk"] and not any(word in "".join(got.values()) for word in ("Maria", "Sample"))
        clock.advance(hours=18)  # six in the morning, in the town
        Ledger(town.label, clock=clock).ask(send_due, mail, URL)
        assert inbox.take() == []
        clock.advance(hours=1)
        town.ask(send_due, mail, URL)
        assert len(inbox.take()) == 3


def test_supervisors_hear_of_a_proposal_once_without_its_words(town, mail, certificate, clock):
    mail = mail.model_copy(update={"hour": 23})
    clerk = Ledger(town.label, token=town.accounts().new_token("desk"), clock=clock)
    proposal = clerk.record(fact("FineWaived", "2026-11-30", "X-2", amount="250", reason="Maria Sample asked")).pending
    with mail_server(mail, certificate) as inbox:
        for _ in range(2):
            town.ask(send_due, mail, URL)
        [(to, text)] = inbox.take()
    assert to == "director" and f"{URL}/approvals/{proposal}" in text and "$250.00" in text and "Maria" not in text


def test_recording_goes_on_while_the_server_is_down_and_the_mail_follows(town, mail, certificate, clock):
    upkeep = town.ask(Upkeep, Settings(mail=mail), URL)
    upkeep.do_what_is_due()
    [failed] = upkeep.failures()
    assert failed.job == "mail" and "can't be sent through 127.0.0.1" in failed.cause
    assert town.record({"type": "NoteAdded", "case": "X-1", "note": "A call"}).recorded
    clock.advance(minutes=5)
    with mail_server(mail, certificate) as inbox:
        upkeep.do_what_is_due()
        assert len(inbox.take()) == 3 and upkeep.failures() == []


def test_one_refused_address_stops_no_other(town, mail, certificate):
    with mail_server(mail, certificate) as inbox:
        inbox.refusing = "desk@example.org"
        with pytest.raises(Unavailable, match="refused the address desk@"):
            town.ask(send_due, mail, URL)
        assert [to for to, _ in inbox.take()] == ["director", "field"]


def test_nothing_goes_to_a_server_whose_certificate_is_not_trusted(town, mail, certificate):
    with mail_server(mail, certificate) as inbox, pytest.raises(Unavailable, match="certificate") as raised:
        town.ask(send_due, mail.model_copy(update={"certificates": None}), URL)
    assert not inbox and PASSWORD not in str(raised.value)
