"""Times whole commands. Memory is read from /proc, so it needs Linux."""

import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

MS4 = Path(sys.executable).with_name("ms4")
Command = list[str | Path]
Row = tuple[str, str, str, str]


def against(measured: float, limit: float, what: str, unit: str = "s") -> str:
    return f"{'met' if measured <= limit else '**missed**'}: {what}, {limit:.2f} {unit}"


def in_turn(*commands: Command) -> Command:
    return ["sh", "-c", " && ".join(shlex.join(map(str, command)) for command in commands)]


def seconds(*commands: Command, runs: int, before: Callable[[], object] = tuple) -> list[float]:
    """Each command's median wall time. They take turns, so that a drift in the machine's speed falls on all alike."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, own in zip(commands, times, strict=True):
            before()
            started = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
            own.append(time.perf_counter() - started)
    return [median(own) for own in times]


def reported(command: Command, runs: int) -> float:
    return median(float(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(runs))


def peak_megabytes(command: Command) -> float:
    """The most memory that a command and its workers held together: their summed proportional set sizes."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(OSError, IndexError):
                rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in _family(str(process.pid))]
                peak = max(peak, sum(int(text.split("\nPss:")[1].split()[0]) for text in rollups))
            time.sleep(0.05)
    return peak * 1024 / 1e6


def _family(pid: str) -> list[str]:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(member for child in children for member in _family(child))]
