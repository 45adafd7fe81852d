"""Commands for the two-person rule."""

from typing import TYPE_CHECKING

import click

from ms4_es.cli.options import anyway_option, common, json_option, known_at_option
from ms4_es.cli.output import describe_pending, say, say_json, tell, wrapped
from ms4_es.documents.exports.tabular import aligned
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, entries_named
from ms4_es.ledger import Ledger

if TYPE_CHECKING:
    from ms4_es.access.controls import Controls
    from ms4_es.approvals import Effect

_MOST_EFFECTS = 50


@click.group(epilog="Example: MS4_TOKEN=$(cat token.txt) ms4 controls adopt")
def controls() -> None:
    """Show, start or end the two-person rule. It starts by itself once there are two supervisors."""


@controls.command(epilog="Example: ms4 controls show --known-at 2026-06-30")
@known_at_option
@json_option
@common
def show(known_at: str | None, as_json: bool, location: str, operator: str | None) -> None:
    """Say whether the rule was in force, and who could approve. It works on an export too."""
    with Ledger(location, operator=operator, read_only=True) as ledger:
        _say(ledger.controls(known_at=known_at), as_json)


@controls.command(epilog="Example: ms4 controls adopt --routine-days 5")
@click.option(
    "--routine-days", type=int, metavar="DAYS", help="How late an inspection may be entered by one person. Default: 3."
)
@json_option
@common
def adopt(routine_days: int | None, as_json: bool, location: str, operator: str | None) -> None:
    """Switch the rule on, with a supervisor's token. Add the accounts first: later ones need confirming."""
    found = Ledger(location, operator=operator).adopt_controls(routine_days=routine_days)
    _say(found, as_json)
    if sum(account.role == "supervisor" for account in found.accounts) < 2:
        tell("Warning: there is one supervisor, so nobody can approve what that supervisor proposes.")


@controls.command(epilog='Example: ms4 controls end --reason "The finance system now approves these"')
@click.option("--reason", required=True, help="Why. It stays in the log for good.")
@json_option
@common
def end(reason: str, as_json: bool, location: str, operator: str | None) -> None:
    """Propose to switch the rule off."""
    _say(Ledger(location, operator=operator).end_controls(reason=reason), as_json)


def _say(found: "Controls", as_json: bool) -> None:
    from ms4_es.access.controls import CONTROLS_OFF

    if as_json:
        say_json(found.to_dict())
    elif found.pending:
        say(describe_pending(found.pending))
    else:
        days = counted(found.routine_days or 0, "day")
        on = f"Controls are on, by entry {found.entry}. An inspection entered within {days} is routine."
        say(on if found.in_force else f"{CONTROLS_OFF} `ms4 controls adopt` switches them on.")
        if rows := [
            (account.name, account.role, "" if account.confirmed else "not confirmed") for account in found.accounts
        ]:
            say("\n".join(aligned(("account", "role", ""), rows, (False, False, False))))
        if found.waiting:
            say(f"{counted(len(found.waiting), 'proposal')} waiting: `ms4 report approvals` lists them.")


@click.command(epilog="Example: ms4 approve 42 --amount 400")
@click.argument("entry")
@click.option("--dry-run", is_flag=True, help="Show what it would take off now, and store nothing.")
@click.option("--amount", metavar="AMOUNT", help="Approve it only if it takes off just this.")
@anyway_option
@json_option
@common
def approve(
    entry: str,
    dry_run: bool,
    amount: str | None,
    anyway: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Approve another account's proposal. It is judged afresh, and recorded in the proposer's name."""
    from ms4_es.cli.text.statement_text import finding_lines
    from ms4_es.recording.outcome import describe_finding

    ledger = Ledger(location, operator=operator, read_only=dry_run)
    if dry_run:
        found = ledger.proposal(entry)
        lines = [wrapped(f"Proposal {found.entry}, by {found.operator} on {brief(found.recorded_at)}: {found.summary}")]
        if found.status != "waiting":
            lines.append(f"It was {found.status} by entry {found.decided_by}.")
        elif found.obstacle:
            lines.append(f"It can't be recorded now: {found.obstacle}")
        else:
            lines += [f"It would take off {dollars(found.amount)}.", *describe_effects(found.effects)]
        say_json(found.to_dict()) if as_json else say("\n".join([*lines, *map(describe_finding, found.stops)]))
        return
    done = ledger.approve(entry, amount=amount, anyway=anyway)
    if as_json:
        say_json(done.to_dict())
        return
    say(f"Recorded entry {done.entry}: proposal {done.proposal} is approved, and took off {dollars(done.amount)}.")
    if stored := done.entries:
        say(f"It is stored as {entries_named(range(stored[0], stored[-1] + 1))}.")
    for line in (
        *describe_effects(done.effects),
        *finding_lines(finding.finding for finding in done.findings[:_MOST_EFFECTS]),
    ):
        say(line)


def describe_effects(effects: "tuple[Effect, ...]") -> list[str]:
    lines = [
        wrapped(f"{effect.case or 'Cash'}: {dollars(effect.amount)}, {effect.undoes}", 4, "  -") for effect in effects
    ]
    return lines[:_MOST_EFFECTS] + (
        [f"  and {len(lines) - _MOST_EFFECTS:,} more, which --json lists"] if len(lines) > _MOST_EFFECTS else []
    )


@click.command(epilog='Example: ms4 reject 42 --reason "No hardship was shown"')
@click.argument("entry")
@click.option("--reason", required=True, help="Why. It stays in the log for good.")
@json_option
@common
def reject(entry: str, reason: str, as_json: bool, location: str, operator: str | None) -> None:
    """Reject a proposal, or withdraw your own."""
    done = Ledger(location, operator=operator).reject(entry, reason=reason)
    say_json(done.to_dict()) if as_json else say(f"Recorded entry {done.entry}: proposal {done.proposal} is rejected.")
