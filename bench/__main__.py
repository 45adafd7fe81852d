"""Times ms4's commands beside hledger and Ledger, and prints a Markdown table."""

import argparse
import shutil
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from bench import inputs
from bench.bank import reconciling
from bench.cases import long_case
from bench.flood import flooded
from bench.growth import growth
from bench.pages import pages
from bench.release import beside_the_last_release
from bench.timing import MS4, Command, Row, against, in_turn, peak_megabytes, reported, seconds
from bench.whatif import rival_versions
from ms4_es import Ledger

FLOORS: Command = [sys.executable, "-m", "bench.floors"]
AS_OF = ("--as-of", "2025-12-31")


def beside_the_peers(folder: Path, count: int, runs: int) -> Iterator[Row]:
    ledger, journal = inputs.ledger(folder, count), inputs.journal(folder, count)
    hledger, peer, replay, verify, report, lines, start = seconds(
        ["hledger", "-f", journal, "balance"],
        ["ledger", "-f", journal, "balance"],
        [MS4, "replay", ledger, *AS_OF],
        [MS4, "verify", ledger],
        [MS4, "report", "balances", "--as-of", "2022-06-30", "--ledger", ledger],
        [MS4, "report", "journal", "--format", "csv", *AS_OF, "--ledger", ledger],
        [MS4, "verify", inputs.ledger(folder, 10)],
        runs=runs,
    )
    floor = reported([*FLOORS, ledger], runs)
    yield "`hledger balance`", f"{hledger:.2f} s", "", ""
    yield "`ledger balance`", f"{peer:.2f} s", "", ""
    yield (
        "`ms4 replay`",
        f"{replay:.2f} s, {replay / hledger:.2f} of hledger",
        against(replay, hledger * 0.4, "0.4 of hledger"),
        against(replay, peer, "Ledger"),
    )
    work, aim = verify - start, "twice selecting and hashing"
    yield (
        "`ms4 verify`",
        f"{verify:.2f} s, {work:.2f} s after start-up",
        against(verify, peer, "Ledger"),
        against(work, 2 * floor, aim),
    )
    quarter, half = against(report, hledger / 4, "a quarter of hledger"), against(report, peer / 2, "half of Ledger")
    yield "`ms4 report balances`", f"{report:.2f} s", quarter, half
    yield "`ms4 report journal`, as CSV", f"{lines:.2f} s", against(lines, 2 * replay, "2 replays"), ""


def importing(folder: Path, count: int, runs: int) -> Iterator[Row]:
    target = folder / "imported.ms4"
    both = in_turn(
        [MS4, "import", inputs.json_lines(folder, count), "--ledger", target], [MS4, "project", "--ledger", target]
    )
    peer: Command = ["hledger", "-f", inputs.journal(folder, count), "balance"]
    hledger, ours = seconds(peer, both, runs=min(3, runs), before=partial(inputs.start_afresh, target))
    inputs.start_afresh(target)
    memory = peak_megabytes(both)
    must = f"{against(ours, 2 * hledger, 'twice hledger')}; {against(memory, 250, 'memory', 'MB')}"
    measured = f"{ours:.2f} s, {ours / hledger:.1f} times hledger; {memory:.0f} MB"
    yield "`ms4 import`, then `ms4 project`", measured, must, against(ours, hledger, "hledger")


def one_long_case(folder: Path, _: int, runs: int) -> Iterator[Row]:
    """Timed in this process, since the cost of 200 facts is less than the drift in three start-ups."""
    target = folder / "long.ms4"

    def cost(count: int) -> float:
        inputs.start_afresh(target)
        ledger, facts = Ledger(target), [*long_case(count)]
        ledger.project()
        started = time.perf_counter()
        ledger.import_facts(facts)
        ledger.project()
        ledger.statement("LONG").to_dict()
        return time.perf_counter() - started

    short, long = (median(cost(count) for _ in range(runs)) for count in (200, 2000))
    work = "One case of 2,000 facts: import, project, show"
    yield (
        work,
        f"{long:.2f} s, {long / short:.1f} times 200",
        against(long, 15 * short, "15 times"),
        against(long, 10 * short, "10 times"),
    )


def at_scale(folder: Path, count: int, runs: int) -> Iterator[Row]:
    small, middle, large = (inputs.ledger(folder, size) for size in (1000, count, count * 10))
    copies = [Path(shutil.copyfile(path, folder / f"scratch-{path.name}")) for path in (small, large)]
    importing_libraries = "from pydantic import BaseModel; import eventsourcing.application, eventsourcing.sqlite"
    for name, *rest in (
        ("show", "C-000007", *AS_OF),
        ("record", "FinePaid", "C-000007", "--at", "2025-12-01", "--amount", "1", "--anyway", "It is timed again."),
    ):
        commands: list[Command] = [[MS4, name, *rest, "--ledger", path] for path in copies]
        few, many, libraries = seconds(*commands, [sys.executable, "-c", importing_libraries], runs=3 * runs)
        must, aim = (
            against(many, few * 1.2, "1.2 times that at 1,000"),
            against(many, libraries * 1.5, "1.5 times the imports"),
        )
        yield f"`ms4 {name}`, {count * 10:,} entries", f"{many:.2f} s", must, aim
    for path in copies:
        path.unlink()
    once, tenfold = seconds([MS4, "replay", middle, *AS_OF], [MS4, "replay", large, *AS_OF], runs=min(3, runs))
    memory = peak_megabytes([MS4, "replay", large, *AS_OF])
    must = f"{against(tenfold, once * 12, f'12 times that of {count:,}')}; {against(memory, 300, 'memory', 'MB')}"
    yield f"`ms4 replay`, {count * 10:,} entries", f"{tenfold:.2f} s, {memory:.0f} MB", must, ""


PARTS = {
    "peers": beside_the_peers,
    "import": importing,
    "release": beside_the_last_release,
    "case": one_long_case,
    "growth": growth,
    "pages": pages,
    "flood": flooded,
    "whatif": rival_versions,
    "bank": reconciling,
    "scale": at_scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--entries", type=int, default=100_000, help="the middle size; the large ledger has ten times it"
    )
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--folder", type=Path, default=Path("build/bench"))
    parser.add_argument("--only", choices=[*PARTS])
    options = parser.parse_args()
    if missing := [name for name in ("hledger", "ledger") if not shutil.which(name)]:
        sys.exit(f"The peers are missing. On Debian: apt-get install {' '.join(missing)}")
    options.folder.mkdir(parents=True, exist_ok=True)
    print(f"| Work, on {options.entries:,} entries unless stated | Measured | Must reach | Aim |\n|---|---|---|---|")
    for name, part in PARTS.items():
        for row in part(options.folder, options.entries, options.runs) if options.only in (None, name) else ():
            print(f"| {' | '.join(row)} |", flush=True)


main()
