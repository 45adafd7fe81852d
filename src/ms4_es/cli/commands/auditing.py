"""Commands that test the history. Only the review of a fault changes the ledger."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ms4_es.cli.options import FILE, as_of_option, common, json_option, when_options
from ms4_es.cli.output import FORECAST, describe_pending, say, say_json, send, tell, wrapped
from ms4_es.cli.text.statement_text import describe_deadline
from ms4_es.cli.witness_options import brought_options
from ms4_es.documents.exports.tabular import aligned
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, entries_listed, spoken
from ms4_es.integrity.replay import Replay
from ms4_es.ledger import Ledger
from ms4_es.reports.steps import Step

if TYPE_CHECKING:
    from ms4_es.audit.results import Audit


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


_late_after_option = click.option(
    "--late-after", type=click.IntRange(min=0), default=30, metavar="DAYS", help="When an entry is late. Default: 30."
)


@click.command(epilog="Example: ms4 audit --period FY2026 --out audit.csv")
@click.argument("source", required=False)
@when_options
@click.option("--town", help="Only this town.")
@click.option("--period", help="Only the faults of this period: FY2026, 2026, 2026-06 or FIRST..LAST.")
@_late_after_option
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
    period: str | None,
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
    with Ledger(source or location, operator=operator, read_only=True) as ledger:
        result = ledger.audit(
            as_of=as_of,
            known_at=known_at,
            town=town,
            period=period,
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
        _say_audit(result)
    sys.exit(0 if result.passed else 1)


def _say_audit(result: "Audit") -> None:
    from ms4_es.audit.results import RESULTS

    if result.period:
        say(f"Period: {result.period}")
    rows = [(test.name, RESULTS[test.result], test.examined, len(test.faults), test.title) for test in result.tests]
    say(
        "\n".join(aligned(("test", "result", "examined", "faults", "subject"), rows, (False, False, True, True, False)))
    )
    for test in result.tests:
        worth_noting = test.examined or test.name in ("projections", "backdated_log", "controls")
        if test.faults or test.reviewed or (test.note and worth_noting):
            say("\n" + wrapped(f"{test.name}: {test.note}".strip()))
        for fault in (*test.faults, *test.reviewed):
            entries = f" [entries {', '.join(map(str, fault.entries))}]" if fault.entries else ""
            state = fault.review or f"[fault {fault.id}]"
            say(wrapped(f"{fault.case or 'no case'}: {fault.message}{entries} {state}", 4, "  -"))


@click.command(
    epilog='Example: ms4 review-fault 3f2a9c41d07be655 --reason "Ticket 17 was spoiled" --approved-by director'
)
@click.argument("faults", metavar="FAULT...", nargs=-1, required=True)
@click.option("--reason", required=True, help="What was looked into, and why the fault is accepted.")
@click.option("--approved-by", help="The second person. It is not needed where the review becomes a proposal.")
@click.option("--period", help="The period whose audit found it, if today's audit does not.")
@click.option("--town", help="The town whose audit found it, if the audit of all towns does not.")
@as_of_option
@_late_after_option
@json_option
@common
def review_fault(late_after: int, as_json: bool, location: str, operator: str | None, **review: Any) -> None:
    """Mark audit faults as reviewed, so that they no longer fail the audit.

    FAULT is the id that `ms4 audit` prints. A mark covers that fault only, and lapses if the fault changes.
    """
    with Ledger(location, operator=operator) as ledger:
        done = ledger.review_faults(**review, late_after_days=late_after)
    if as_json:
        say_json(done.to_dict())
    elif done.pending:
        say(describe_pending(done.pending))
    elif done.entries:
        say(f"Recorded {entries_listed(done.entries)}: {counted(len(done.entries), 'fault')} marked as reviewed")
    else:
        say("Nothing was stored. That was reviewed before.")


@click.command(epilog="Example: ms4 sample citations --size 25 --seed 20260630 --known-at 2026-06-30")
@click.argument("name", metavar="REPORT")
@click.option("--size", type=click.IntRange(min=1), required=True, help="How many rows. With fewer, all are given.")
@click.option("--seed", required=True, help="Any number or words. Choose it once the ledger's last entry is fixed.")
@when_options
@click.option("--town", help="Only this town.")
@click.option("--by", metavar="COLUMN", help="Draw in proportion to the dollars in this column.")
@click.option("--period", help="FY2026, 2026, 2026-06 or FIRST..LAST.")
@click.option("--from", "start", metavar="DATE", help="The period's first day, in place of --period.")
@click.option("--to", "end", metavar="DATE", help="The period's last day.")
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
