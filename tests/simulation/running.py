"""Runs epochs on one store until enough faults have landed, and checks each."""

import gc
import logging
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from tests import servers, storm
from tests.simulation import checks, desks, machine, stores
from tests.simulation.epoch import Epoch
from tests.simulation.jobs import DONE, REPORTS, SHARED_CASE, Agenda, Backup, History, Question, Write
from tests.simulation.processes import ALL_WRITES, ROLES, Office, apart


def warm_up(office, folder):
    """Does each kind of job once, so that forked processes start with their code loaded and their validators built."""
    for name in [*storm.TYPES, *storm.later_types()]:
        desks.in_python(office, Write("record", "", [{"type": name, "case": SHARED_CASE, "at": "2026-03-12"}]))
    agenda = Agenda(0, History(1))
    for job in [*(Question("report", name, "2026-03-31", 1) for name in REPORTS), agenda.batch("batch")]:
        desks.at_the_command_line(office, job)
    for _ in range(20):
        job = agenda.next(ALL_WRITES)
        outcome, value = desks.at_the_command_line(office, job)
        if isinstance(job, Write):
            agenda.settle(job, outcome, value)
    sending = agenda.sending()
    sending.receipt = desks.in_python(office, sending)[1]
    desks.at_the_command_line(office, agenda.acceptance(sending))
    desks.at_the_command_line(office, Backup(str(folder / "backup.ms4"), 0))
    checks.failures(office.location, History(sys.maxsize))

    def visit():
        desks.over_http(office, agenda.payment("payment"))
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
    threading.Thread(target=visit).start()
    ROLES["server"].work(office, None)
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        thread.join()
    gc.collect()
    gc.freeze()


def keep_settings_in(folder):
    """The server's signing key and its backups."""
    os.environ.update(XDG_CONFIG_HOME=f"{folder}/settings", XDG_DATA_HOME=f"{folder}/data")


def simulate(name, faults, asked):
    result = {"epochs": 0, "faults": Counter(), "work": Counter(), "types": Counter(), "failed": {}}
    disk = machine.disk()
    logging.disable(logging.WARNING)  # the ledger's advice about the clock and the disk
    with stores.opened(name, disk) as store, servers.reserved_port() as port:
        with tempfile.TemporaryDirectory() as folder, store.ledger(Path(folder)) as location:
            keep_settings_in(folder)
            warm_up(Office(location, store.token, port, disk.parent), Path(folder))
        while (left := faults - result["faults"].total()) > 0 and len(result["failed"]) < 5:
            seed = asked.seed + result["epochs"]
            with tempfile.TemporaryDirectory() as folder, store.ledger(Path(folder)) as location:
                Path(folder).chmod(0o755 if seed % 2 else 0o700)  # a ledger that other accounts may read, or not
                keep_settings_in(folder)
                epoch = Epoch(seed, store, Office(location, store.token, port, disk.parent), Path(folder))
                history = epoch.run(min(left, asked.epoch))
                store.recover()
                if failures := apart(checks.failures, location, history):
                    result["failed"][seed] = failures
                    if asked.keep:
                        shutil.copytree(folder, asked.keep / f"{name}-{seed}", dirs_exist_ok=True)
            result["epochs"] += 1
            result["faults"] += epoch.faults
            result["work"] += epoch.work
            result["types"].update(
                part[0] for write in history.writes if DONE in write.attempts for part in write.parts
            )
            state = f"FAILED {[*failures]}" if failures else "passed"
            print(
                f"{name}, seed {seed}: {state}; {result['faults'].total():,} faults by {time.strftime('%X')}",
                file=sys.stderr,
            )
    return result
