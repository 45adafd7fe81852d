"""Times the web application's heaviest pages, on a ledger of about 20,000 cases."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from fastapi.testclient import TestClient

from bench import inputs
from bench.timing import MS4, Row, against, seconds
from ms4_es import Ledger
from ms4_es.web.app import application
from ms4_es.web.site import Site


def pages(folder: Path, count: int, runs: int) -> Iterator[Row]:
    path = Path(shutil.copyfile(inputs.ledger(folder, 2 * count), folder / "served.ms4"))
    ledger, site = Ledger(path), Site(str(path), host="127.0.0.1", port=8000)
    with TestClient(application(site), base_url=site.url) as client:
        client.get(site.link or "")

        def load(address: str) -> float:
            started = time.perf_counter()
            client.get(address).raise_for_status()
            return time.perf_counter() - started

        def after_a_closure(day: int) -> float:
            closed = {"type": "OfficeClosed", "town": "windsor", "at": "2024-03-01", "date": f"2024-03-{day:02}"}
            ledger.record(closed, anyway="The ledger is years old")
            return load("/")

        usual = median(load("/") for _ in range(runs))
        closed = median(after_a_closure(4 + day) for day in range(min(runs, 5)))
        work = f"Today after an `OfficeClosed`, {2 * count:,} entries"
        yield work, f"{closed:.2f} s; usually {usual:.2f} s", against(closed, 3 * usual, "3 times the usual"), ""

        (replay,) = seconds([MS4, "replay", path], runs=1)
        started = time.perf_counter()
        while "<progress" in client.get("/audit").text:
            time.sleep(0.25)
        first, later = time.perf_counter() - started, median(load("/audit") for _ in range(runs))
        measured = f"{later:.2f} s; its first run {first:.2f} s"
        must, aim = against(later, 1, "at once"), against(first, 2 * replay, "a first run within 2 replays")
        yield f"The Audit page, {2 * count:,} entries", measured, must, aim
    for file in folder.glob("served.ms4*"):
        file.unlink()
