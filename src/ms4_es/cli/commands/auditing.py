"""Commands that test the history. None of them changes the ledger."""

import shlex
import sys
from pathlib import Path
from typing import Any

import click

from ms4_es.cli.options import FILE, as_of_option, common, json_option, when_options
from ms4_es.cli.output import FORECAST, say, say_json, send, tell, wrapped
from ms4_es.cli.text.statement_text import describe_deadline
from ms4_es.cli.witness_options import brought_options
from ms4_es.documents.exports.tabular import aligned
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, spoken
from ms4_es.integrity.replay import Replay
from ms4_es.ledger import Ledger
from ms4_es.reports.steps import Step


@click.command(epilog="Example: ms4 replay ledger.jsonl --as-of 2026-06-30")
@click.argument("source", required=False)
@click.option("--case", help="Step through this case entry by entry, with its balance and deadlines after each.")
@when_options
@json_option
@common
def replay(
    source: str | None,
    case: str | None,
    as_of: str | None,
    known_at: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Verify a ledger or an export, recompute every case from its entries, and compare stored projections."""
    with Ledger(source or location, operator=operator, read_only=True) as ledger:
        if case:
            ledger.verify()
            steps = ledger.steps(case, as_of=as_of, known_at=known_at)
            say_json([step.to_dict() for step in steps]) if as_json else say("\n\n".join(map(_describe_step, steps)))
            return
        result = ledger.replay(as_of=as_of, known_at=known_at)
        if ledger.is_forecast(result.as_of):
            tell(FORECAST)
    say_json(result.to_dict()) if as_json else say(_describe_replay(result))
    if result.mismatches:
        for mismatch in result.mismatches[:50]:
            if mismatch.case:
                tell(f"The stored table {mismatch.table} differs from the replay for case {mismatch.case}")
            else:
                tell(f"The stored table, view or trigger {mismatch.table} is not as it should be")
        tell("The entries are sound. Find out who changed the tables, then run `ms4 project --rebuild`.")
        sys.exit(1)


def _describe_replay(result: Replay) -> str:
    lines = [f"Verified {counted(result.entries, 'entry', 'entries')}. Root: {result.root}"]
    lines.append(f"Replayed {counted(result.cases, 'case')} as of {spoken(result.as_of)}:")
    names = ("fines", "adjustments", "costs", "paid", "balance")
    lines += [f"  {name:<12}{dollars(getattr(result.money, name)):>20}" for name in names]
    if result.mismatches:
        return "\n".join([*lines, f"Stored projections DIFFER in {counted(len(result.mismatches), 'place')}."])
    agree = f"Stored projections agree for {counted(result.compared, 'case')}."
    return "\n".join([*lines, agree if result.compared else "No stored projection is current, so none was compared."])


def _describe_step(step: Step) -> str:
    lines = [
        wrapped(f"{brief(step.at)}. {step.summary}", 14, f"Entry {step.entry}"),
        wrapped(f"Recorded {step.recorded_at} by {step.operator}", 14),
        wrapped(f"As of {brief(step.as_of)}: {step.status}, balance {dollars(step.money.balance)}", 14),
    ]
    return "\n".join([*lines, *map(describe_deadline, step.deadlines)])


@click.command(epilog="Example: ms4 audit --format csv --out audit.csv")
@click.argument("source", required=False)
@when_options
@click.option("--town", help="Only this town.")
@click.option(
    "--late-after", type=click.IntRange(min=0), default=30, metavar="DAYS", help="When an entry is late. Default: 30."
)
@click.option(
    "--format",
    type=click.Choice(["table", "csv", "json", "xlsx"]),
    help="Default: as --out ends, else table. Each has a row a fault; --json nests them.",
)
@click.option("--out", type=FILE, help="Write to this file, a row for each fault.")
@brought_options
@json_option
@common
def audit(
    source: str | None,
    as_of: str | None,
    known_at: str | None,
    town: str | None,
    late_after: int,
    format: str | None,
    out: Path | None,
    checkpoints: tuple[Path, ...],
    keys: tuple[str, ...],
    witness_keys: tuple[str, ...],
    timestamp_roots: Path | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Run the audit tests on a ledger or an export. It exits with 1 if any fails."""
    from ms4_es.audit.results import RESULTS

    with Ledger(source or location, operator=operator, read_only=True) as ledger:
        result = ledger.audit(
            as_of=as_of,
            known_at=known_at,
            town=town,
            late_after_days=late_after,
            checkpoint_files=checkpoints,
            key=keys,
            witness_keys=witness_keys,
            timestamp_roots=timestamp_roots,
        )
        if as_table := bool(out or (format not in (None, "table") and not as_json)):
            send(result.as_report(), "json" if as_json else format, out, ledger)
    if as_json and not out:
        say_json(result.to_dict())
    elif not as_table:
        rows = [(test.name, RESULTS[test.result], test.examined, len(test.faults), test.title) for test in result.tests]
        say(
            "\n".join(
                aligned(("test", "result", "examined", "faults", "that"), rows, (False, False, True, True, False))
            )
        )
        for test in result.tests:
            if test.faults or (
                test.note and (test.examined or test.name in ("projections", "backdated_log", "controls"))
            ):
                say("\n" + wrapped(f"{test.name}: {test.note}".strip()))
            for fault in test.faults:
                entries = f" [entries {', '.join(map(str, fault.entries))}]" if fault.entries else ""
                say(wrapped(f"{fault.case or 'no case'}: {fault.message}{entries}", 4, "  -"))
    sys.exit(0 if result.passed else 1)


@click.command(epilog="Example: ms4 sample citations --size 25 --seed 20260630 --known-at 2026-06-30")
@click.argument("name", metavar="REPORT")
@click.option("--size", type=click.IntRange(min=1), required=True, help="How many rows. With fewer, all are given.")
@click.option("--seed", required=True, help="Any number or words. Choose it once the ledger's last entry is fixed.")
@when_options
@click.option("--town", help="Only this town.")
@click.option("--from", "start", metavar="DATE", help="The first day wanted.")
@click.option("--to", "end", metavar="DATE", help="The last day wanted.")
@click.option("--status", multiple=True, help="Only these, for a report that takes it.")
@click.option(
    "--format", type=click.Choice(["table", "csv", "json", "xlsx"]), help="Default: as --out ends, else table."
)
@click.option("--out", type=FILE, help="Write to this file.")
@json_option
@common
def sample(
    name: str, format: str | None, out: Path | None, as_json: bool, location: str, operator: str | None, **question: Any
) -> None:
    """Draw rows of a report at random, the same on any machine for the same seed and --known-at.

    With --known-at, --as-of defaults to the time at which that entry was recorded.
    """
    with Ledger(location, operator=operator, read_only=True) as ledger:
        found = ledger.sample(name, **question)
        asked = question | {"as_of": found.as_of.isoformat(), "known_at": found.known_at}
        asked["status"] = ",".join(question["status"])
        flags = {"start": "from", "end": "to", "as_of": "as-of", "known_at": "known-at"}
        words = [f"--{flags.get(flag, flag)}={value}" for flag, value in asked.items() if value]
        tell(f"{found.title}. To draw it again: ms4 sample {shlex.join([found.name, *words])}")
        send(found, "json" if as_json else format, out, ledger)


@click.command(epilog="Example: ms4 diff --from 2026-06-30 --to now")
@click.argument("source", required=False)
@click.option("--from", "earlier", required=True, metavar="ENTRY_OR_WHEN", help="The earlier point of knowledge.")
@click.option("--to", "later", metavar="ENTRY_OR_WHEN", help="The later one. Default: the last entry.")
@as_of_option
@json_option
@common
def diff(
    source: str | None,
    earlier: str,
    later: str | None,
    as_of: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Show which balances, counts and deadlines later entries restated.

    The date in question is --as-of. Here it defaults to the time of --from.
    """
    with Ledger(source or location, operator=operator, read_only=True) as ledger:
        found = ledger.diff(earlier, later, as_of=as_of)
    if as_json:
        say_json([restatement.to_dict() for restatement in found])
    elif not found:
        say("Nothing was restated.")
    else:
        rows = [(e.case, e.kind, e.what, e.before or "-", e.after or "-", " ".join(map(str, e.entries))) for e in found]
        say(f"As of {spoken(found[0].as_of)}:")
        say("\n".join(aligned(("case", "kind", "what", "before", "after", "by entries"), rows, [False] * 6)))
