import io
import json
import subprocess
import sys
import threading
import zipfile
from datetime import timedelta

import pytest

from ms4_es.integrity.checkpoint_schedule import schedule_for
from ms4_es.integrity.witnesses.witness import Witness
from tests.support import fact
from tests.web.office import words
from tests.witnessing.outside import serving, through


@pytest.fixture
def witness(ledger, clock, tmp_path):
    return Witness(tmp_path / "witness", clock, [ledger.checkpoint().verifier_key], "auditor.example")


def test_with_no_address_nobody_is_asked_and_the_page_says_so(office, reader):
    schedule = office.site.ledger.ask(schedule_for, None, None, (), None)
    assert (schedule.interval, schedule.parties.urls) == ("day", [])
    assert "Never. The times of recording rest on the town's clock alone." in words(reader.get("/ledger"))
    assert reader.get("/ledger?download=checkpoint").status_code == 404


@pytest.mark.slow
def test_recording_goes_on_while_a_witness_hangs_and_the_page_follows_its_state(office, reader, witness):
    asked, released = threading.Event(), threading.Event()

    def answer(path, body):
        if released.is_set():
            return through(witness)(path.removeprefix("/secret"), body)
        asked.set()
        released.wait()
        return 503, b""

    with serving(answer) as url:
        schedule = office.site.upkeep.schedule = office.site.ledger.ask(
            schedule_for, None, None, [f"{url}/secret"], None
        )
        (first := threading.Thread(target=schedule.take_one)).start()
        try:
            assert asked.wait(60)
            paid = office.job("clerk").post("/api/v1/facts", json=fact("FinePaid", "2026-04-01", amount="5"))
            assert paid.status_code == 201 and reader.get("/packets/X-1?format=html").status_code == 200
            assert "A checkpoint every hour. The first is being taken." in words(reader.get("/ledger"))
        finally:
            released.set()
        first.join()
        page = words(reader.get("/ledger"))
        assert "Needs attention" in page and "status 503" in page and "secret" not in page
        assert schedule.take_one().failures == {}
    office.ledger.record(fact("FinePaid", "2026-04-02", amount="6"))
    page = words(reader.get("/ledger"))
    assert "Needs attention" not in page and "Entries 1 to 9. 1 later entry rests on the town's clock alone." in page
    assert "Cosignature by auditor.example, Tuesday, December 1, 2026 at 12:00 PM EST" in page
    archive = zipfile.ZipFile(io.BytesIO(reader.get("/ledger?download=checkpoint").content))
    trust = {"key": schedule.verifier_key, "witness_keys": witness.signer.verifier_key}
    assert office.ledger.verify(checkpoint=archive.read(archive.namelist()[0]).decode(), **trust).checkpoint_size == 9


def test_between_rounds_only_those_who_failed_are_asked_again(office, witness, clock):
    asked = []

    def answer(path, body):
        asked[-1].add(party := path.split("/")[1])
        return (503, b"") if party == "late" and len(asked) < 3 else through(witness)("/add-checkpoint", body)

    with serving(answer) as url:
        schedule = office.site.ledger.ask(schedule_for, None, None, [f"{url}/well", f"{url}/late"], None)
        rounds, pauses = schedule.rounds(), []
        for _ in range(5):
            asked.append(set())
            pauses.append(next(rounds)[1] // timedelta(minutes=1))
            clock.advance(minutes=pauses[-1])
    assert pauses == [5, 5, 50, 60, 60]
    assert asked == [{"well", "late"}, {"late"}, {"late"}, {"well", "late"}, {"well", "late"}]
    times = [each.name.split("-")[1] for each in sorted(schedule.folder.glob("0*"))]
    assert times == ["20261201T170000Z", "20261201T190000Z"]  # of one size, the first and the last


def test_a_round_that_can_sign_nothing_is_shown(office, reader, witness, tmp_path):
    office.site.upkeep.schedule = office.site.ledger.ask(schedule_for, None, None, (), timedelta(minutes=90))
    next(tmp_path.glob("settings/ms4/*.signed/*.checkpoint")).write_text("damaged")
    office.site.upkeep.schedule.take_one()
    page = words(reader.get("/ledger"))
    assert "No checkpoint could be signed." in page and "every 90 minutes" in page


def test_staff_download_the_proof_that_a_packets_check_asks_for(office, reader):
    expected = office.ledger.prove(since=3, size=7).to_dict()
    for query in ("packet=7&checkpoint=3", "packet=3&checkpoint=7"):
        assert json.loads(reader.get(f"/ledger/proof?{query}").content) == expected
    assert [reader.get(f"/ledger/proof?packet=3&checkpoint={each}").status_code for each in (99, "x")] == [404, 422]


@pytest.mark.slow
def test_the_command_takes_checkpoints_again_and_again(ms4, witness):
    assert ms4("serve", "--checkpoint-every", "10").code == 2
    assert "no web address" in ms4("serve", "--port", 0, "--witness", "auditor").err
    cosigned = threading.Semaphore(0)

    def answer(path, body):
        if (reply := through(witness)(path, body))[0] == 200:
            cosigned.release()
        return reply

    with serving(answer) as url:
        command = [sys.executable, "-m", "ms4_es", "serve", "--port", "0", "--witness", url, "--checkpoint-every", "1s"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                assert cosigned.acquire(timeout=60) and cosigned.acquire(timeout=60)
            finally:
                server.kill()
