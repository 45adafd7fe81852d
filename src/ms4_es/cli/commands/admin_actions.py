"""Commands that act on the ledger itself, and need a second person."""

from collections.abc import Callable
from typing import Any

import click

from ms4_es.cli.options import common, json_option
from ms4_es.cli.output import describe_pending, say, say_json, wrapped
from ms4_es.domain.wording import entries_listed
from ms4_es.ledger import Ledger

_KINDS = {"attachment": "file", "confidential": "complainant's name"}


def _grounds(command: Callable[..., Any]) -> Callable[..., Any]:
    reason = click.option("--reason", required=True, help="Why. It stays in the log for good.")
    approver = click.option(
        "--approved-by", metavar="NAME", help="The second person who approved it, unless it becomes a proposal."
    )
    return reason(approver(json_option(common(command))))


@click.command(epilog='Example: ms4 purge 42 --reason "Another household\'s photo" --approved-by "Town attorney"')
@click.argument("entry")
@_grounds
def purge(entry: str, reason: str, approved_by: str | None, as_json: bool, location: str, operator: str | None) -> None:
    """Destroy an entry's attachment or confidential value, for good. ENTRY is its number or its id."""
    from ms4_es.integrity.purge import OUT_OF_REACH, describe_still_held

    done = Ledger(location, operator=operator).purge(entry, reason=reason, approved_by=approved_by)
    if as_json or done.pending:
        say_json(done.to_dict()) if as_json else say(describe_pending(done.entry))
        return
    verb = "Nothing added. Already recorded as" if done.duplicate else "Recorded"
    say(f"{verb} entry {done.entry}: the {_KINDS[done.kind]} of {entries_listed(done.purged)} is purged.")
    if done.still_held_by:
        say(describe_still_held(done))
    say(wrapped(OUT_OF_REACH))


@click.command("correct-clock", epilog='Example: ms4 correct-clock 57 --reason "Wrong year" --approved-by "Director"')
@click.argument("entry", type=click.IntRange(min=1))
@_grounds
def correct_clock(
    entry: int, reason: str, approved_by: str | None, as_json: bool, location: str, operator: str | None
) -> None:
    """Go back to the true time, after entries were recorded under a clock that was ahead.

    ENTRY is the first that is dated ahead, as `ms4 verify` names it. Make sure first that this clock is right.
    """
    done = Ledger(location, operator=operator).correct_clock(entry, reason=reason, approved_by=approved_by)
    if as_json or done.pending:
        say_json(done.to_dict()) if as_json else say(describe_pending(done.entry))
        return
    say(
        f"Recorded entry {done.entry}: every entry before it counts as known from now, and new ones bear the true time."
    )
    if done.still_to_come:
        early = entries_listed(done.still_to_come)
        say(f"The fact itself is dated in the future in {early}. Fix that with `ms4 correct`.")
