import shutil
import socket

import pytest

from ms4_es.integrity.witnesses.witness import Witness
from tests.web.test_browser import lacking
from tests.witnessing.outside import Authority, serving, through


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    if not shutil.which("openssl"):
        lacking("openssl is not on PATH")
    made = Authority(tmp_path_factory.mktemp("authority"))
    with serving(made) as made.address:
        made.url = f"{made.address}/ec/mid"
        yield made


@pytest.fixture
def key(ledger):
    """The verifier key of the ledger's usual signing key, which has signed its first three entries."""
    return ledger.checkpoint().verifier_key


@pytest.fixture
def witness(tmp_path, clock, key):
    """It shares the ledger's clock, until it is given another."""
    made = Witness(tmp_path / "witness", clock, [key], "auditor.example")
    with serving(through(made)) as made.url:
        made.key = made.signer.verifier_key
        yield made


@pytest.fixture
def down():
    """An address that is ours, and at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
