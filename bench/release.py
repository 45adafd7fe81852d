"""Times this code beside the last release, which is installed from the repository's own history."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bench import inputs
from bench.timing import MS4, Command, Row, against, in_turn, seconds

RELEASE, COMMIT = "2.0.0", "dfb39d8"


def installed_release(folder: Path) -> Path:
    """Its `ms4` command, in an environment of its own."""
    source = folder.resolve() / f"release-{RELEASE}"
    command, python = source / ".venv/bin/ms4", source / ".venv/bin/python"
    if not command.exists():
        source.mkdir(exist_ok=True)
        archive = subprocess.run(["git", "archive", COMMIT], capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        subprocess.run([sys.executable, "-m", "venv", source / ".venv"], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", source / "requirements.txt", source], check=True)
    return command


def beside_the_last_release(folder: Path, count: int, runs: int) -> Iterator[Row]:
    """Each imports the same facts into a ledger of its own, and then reads that ledger."""
    ledgers = {installed_release(folder): folder / "release.ms4", MS4: folder / "current.ms4"}
    facts = inputs.json_lines(folder, count)

    def importing(ms4: Path, path: Path) -> Command:
        steps: list[Command] = [[ms4, "init"], [ms4, "import", facts], [ms4, "project"]]
        return in_turn(["rm", "-f", path, f"{path}-wal", f"{path}-shm"], *([*s, "--ledger", path] for s in steps))

    def row(work: str, commands: list[Command], share: float, runs: int) -> Row:
        theirs, ours = seconds(*commands, runs=runs)
        measured = f"{ours:.2f} s, {ours / theirs:.2f} of {RELEASE}"
        return f"{work}, beside {RELEASE}", measured, against(ours, share * theirs, f"{share:g} of {RELEASE}"), ""

    yield row("Import with its projections", [importing(*pair) for pair in ledgers.items()], 0.8, min(3, runs))
    for name, *rest in (("replay", "--as-of", "2025-12-31"), ("verify",), ("show", "C-000007")):
        commands: list[Command] = [[ms4, name, *rest, "--ledger", path] for ms4, path in ledgers.items()]
        yield row(f"`ms4 {name}`", commands, 1, 5 * runs if name == "show" else runs)
