"""`ms4 serve --public-port`, as a real process."""

import itertools
import re
import socket
import subprocess
import sys
import time

import httpx
import pytest

from tests.public.visitors import RESIDENT, path_of


@pytest.mark.slow
def test_the_public_pages_have_a_port_of_their_own_and_end_when_the_server_is_killed(ledger, path):
    command = [sys.executable, "-m", "ms4_es", "serve", "--ledger", str(path), "--port", "0", "--public-port", "0"]
    command += ["--public-url", "https://Town.example.org/"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            addresses = (found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            _, public = itertools.islice(addresses, 2)
            assert ledger.link("X-1").startswith("https://town.example.org/my/")
            with httpx.Client(base_url=public, trust_env=False, timeout=200) as client:
                assert "What you owe today" in client.get(path_of(ledger)).text
                assert client.get("/cases/X-1").status_code == 404
                assert client.post("/report", data=RESIDENT).status_code == 303
                statuses = [client.get("/x", headers={"X-Forwarded-For": "192.0.2.1"}).status_code for _ in range(125)]
                assert 429 in statuses
                assert client.get("/x", headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.2"}).status_code == 404
        finally:
            server.kill()
        assert path_of(ledger)[4:] not in server.stdout.read()  # it ends once every process has closed the pipe
    time.sleep(0.1)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", httpx.URL(public).port))
