"""Times staff pages while the public port of the same server is flooded from this machine."""

import asyncio
import itertools
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import httpx

from bench import inputs
from bench.timing import MS4, Row, against
from ms4_es import Ledger

CASE = "C-000007"
PAGES = {"Today": "/", "A case's page": f"/cases/{CASE}"}
CONNECTIONS, MOST_REQUESTS, SECONDS = 32, 300_000, 15


def flooded(folder: Path, count: int, runs: int) -> Iterator[Row]:
    path = Path(shutil.copyfile(inputs.ledger(folder, count), folder / "flooded.ms4"))
    ledger, home = Ledger(path), folder.absolute() / "flooded.ms4.home"
    ledger.record(
        {"type": "PartyAdded", "case": CASE, "at": "now", "party": "9", "name": "Made Up", "role": "other"},
        anyway="The ledger is years old",
    )
    link = ledger.link(CASE, party="9")
    command = [str(MS4), "serve", "--port", "0", "--public-port", "0", "--ledger", str(path)]
    settings = os.environ | {"XDG_CONFIG_HOME": str(home), "XDG_DATA_HOME": str(home)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=settings) as server:
        try:
            addresses = (found[0] for line in server.stdout or () if (found := re.search(r"http://\S+", line)))
            sign_in, public = itertools.islice(addresses, 2)
            yield from _measure(sign_in, public, link, runs)
        finally:
            server.terminate()
    for left in folder.glob("flooded.ms4*"):
        shutil.rmtree(left) if left.is_dir() else left.unlink()


def _measure(sign_in: str, public: str, link: str, runs: int) -> Iterator[Row]:
    with httpx.Client(base_url=sign_in.partition("/sign-in")[0], trust_env=False, timeout=120) as staff:
        staff.get(sign_in)
        staff.get(public).raise_for_status()

        def load(address: str) -> float:
            started = time.perf_counter()
            staff.get(address).raise_for_status()
            return time.perf_counter() - started

        def usual() -> dict[str, float]:
            return {name: median(load(address) for _ in range(3 * runs)) for name, address in PAGES.items()}

        usual()  # the server verifies the ledger and backs it up as it starts
        before, during = usual(), {name: list[float]() for name in PAGES}
        with ProcessPoolExecutor(1) as pool:
            flood = pool.submit(_flood, urlsplit(public).port or 0, link)
            while not flood.done():
                for name, address in PAGES.items():
                    during[name].append(load(address))
        after, statuses = usual(), flood.result()
    sent = f"{statuses.total():,} requests, {statuses[429]:,} refused"
    for name, times in during.items():
        quiet = min(before[name], after[name])
        measured = f"{median(times):.3f} s; usually {quiet:.3f} s; {sent}"
        yield (
            f"{name}, with the public port flooded",
            measured,
            against(median(times), 2 * quiet, "twice the usual"),
            "",
        )


def _flood(port: int, link: str) -> Counter[int]:
    """A party's page, guessed links, the form and reports, each from a new address, as a proxy would pass them on."""
    statuses, numbers, ends = Counter[int](), iter(range(MOST_REQUESTS)), time.monotonic() + SECONDS
    report = "town=windsor&place=Made-up+Road&words=A+made-up+report"
    kinds = [("GET", link, ""), ("GET", "/my/" + "a" * 32, ""), ("GET", "/report", ""), ("POST", "/report", report)]

    async def connection() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in itertools.takewhile(lambda _: time.monotonic() < ends, numbers):
            method, address, body = kinds[number % len(kinds)]
            writer.write(
                f"{method} {address} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n"
                f"Content-Type: application/x-www-form-urlencoded\r\n"
                f"X-Forwarded-For: 2001:db8:{number % 65536:x}::1\r\n\r\n{body}".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
            statuses[int(head[9:12])] += 1
        writer.close()

    async def run() -> None:
        await asyncio.wait_for(asyncio.gather(*(connection() for _ in range(CONNECTIONS))), SECONDS + 120)

    asyncio.run(run())
    return statuses
