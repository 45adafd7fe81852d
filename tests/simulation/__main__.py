"""Runs the simulation on the ms4-es that this Python has, and exits with 1 if a check fails. It needs Linux and cc."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.simulation import machine


def options():
    parser = argparse.ArgumentParser("python -m tests.simulation", description=__doc__)
    parser.add_argument("--sqlite", type=int, default=0, metavar="FAULTS", help="faults to land on SQLite")
    parser.add_argument("--postgres", type=int, default=0, metavar="FAULTS", help="faults to land on PostgreSQL")
    parser.add_argument("--seed", type=int, default=1, help="that of the first epoch; each next one adds 1")
    parser.add_argument("--epoch", type=int, default=100, metavar="FAULTS", help="faults to land on each ledger")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to copy the files of an epoch that fails")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser.parse_args()


def show(results):
    for store, result in results.items():
        print(f"\n{store}: {sum(result['faults'].values()):,} faults in {result['epochs']} epochs")
        for name, count in [*sorted(result["faults"].items()), *sorted(result["work"].items())]:
            print(f"{count:9,}  {name}")
        print(f"{len(result['types']):9,}  types of event stored")
        print(f"{len(result['failed']):9,}  epochs failed")
        for seed, failures in result["failed"].items():
            for check, found in failures.items():
                print(f"  seed {seed}, {check.replace('_', ' ')}: {found[0][-500:]} ({len(found)} in all)")


def main():
    asked = options()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped"))  # so that servers and folders are cleared away
    if not machine.is_running():
        with tempfile.TemporaryDirectory(prefix="ms4-sim-") as folder:
            command = [sys.executable, "-m", "tests.simulation", *sys.argv[1:]]
            return subprocess.run(command, env=machine.build(Path(folder))).returncode
    from tests.simulation.running import simulate

    results = {name: simulate(name, faults, asked) for name in ("sqlite", "postgres") if (faults := vars(asked)[name])}
    if asked.json:
        print(json.dumps(results))
    else:
        show(results)
        print(f"\n{sum(os.times()[:4]):,.0f} seconds of processor time, PostgreSQL's apart")
    return int(any(result["failed"] for result in results.values()))


sys.exit(main())
