"""A short run of the simulation. `make soak` is the long one."""

import json
import subprocess
import sys

import pytest

from tests.servers import postgres_programs, program
from tests.simulation import lost_payment
from tests.support import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's way of preloading a library"),
]


@pytest.mark.parametrize(("store", "faults"), [("sqlite", 80), ("postgres", 40)])
def test_faults_lose_and_double_nothing(store, faults):
    program("cc")
    if store == "postgres":
        postgres_programs()
    command = [sys.executable, "-m", "tests.simulation", f"--{store}={faults}", f"--epoch={faults}", "--json"]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert ran.stdout, ran.stderr
    result = json.loads(ran.stdout)[store]
    assert result["failed"] == {} and ran.returncode == 0
    assert sum(result["faults"].values()) >= faults
    kinds = {"kill", "disk", "clock"} | ({"restart"} if store == "postgres" else set())
    assert {name.partition(":")[0] for name in result["faults"]} == kinds
    assert sum(count for name, count in result["work"].items() if name.endswith("write done")) >= 5


def test_a_payment_made_while_the_server_imports_and_shows_a_page_is_kept():
    assert [*lost_payment.rounds(1, size=4000)] == [{}]
