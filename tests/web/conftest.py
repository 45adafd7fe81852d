import shutil
import threading

import pytest
import uvicorn

from ms4_es import Ledger
from ms4_es.access.accounts import Accounts
from ms4_es.recording.corrections import Attachment
from ms4_es.web.server import listen
from tests.support import Clock, session_of, windsor_cited
from tests.web.office import NAMES, PASSWORD, Office, Server


@pytest.fixture(scope="session")
def staffed(blank, tmp_path_factory):
    """A ledger to copy, since hashing passwords is slow. Case X-1 has entries 4 to 7, and a photograph as entry 8."""
    path = shutil.copy(blank, tmp_path_factory.mktemp("staffed") / "ledger.ms4")
    ledger = Ledger(path, operator="setup", clock=Clock())
    ledger.import_facts(windsor_cited())
    ledger.attach("X-1", [Attachment("outfall.jpg", b"a made-up photograph")], at="2026-03-10T15:00")
    ledger.project()
    accounts = Accounts(session_of(ledger))
    accounts._record = lambda *_: None  # as the first release made them, with no entries
    for role, name in NAMES.items():
        accounts.add(name, role, PASSWORD)
    sessions = {role: accounts.sign_in(name, PASSWORD, "setup") for role, name in NAMES.items()}
    return path, sessions, {role: accounts.new_token(name, days=None) for role, name in NAMES.items()}


@pytest.fixture
def path(staffed, tmp_path):
    return shutil.copy(staffed[0], tmp_path / "ledger.ms4")


@pytest.fixture(scope="module")
def server():
    with listen("127.0.0.1", 0) as listener:
        server = Server(listener.getsockname()[1])
        running = uvicorn.Server(uvicorn.Config(server, log_level="warning", lifespan="off"))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        yield server
        running.should_exit = True
        thread.join()


@pytest.fixture
def office(server, staffed, path, clock, ledger):
    office = Office(server.serve(path, clock), server.address, ledger, *staffed[1:], clients=[])
    yield office
    for client in office.clients:
        client.close()


@pytest.fixture
def clerk(office):
    return office.signed_in("clerk")


@pytest.fixture
def supervisor(office):
    return office.signed_in("supervisor")


@pytest.fixture
def reader(office):
    return office.signed_in("read-only")
