"""Commands for rival versions of a case's facts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ms4_es.cli.options import FILE, common, json_option, when_options
from ms4_es.cli.output import FORECAST, say, say_json, tell, wrapped
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import quoted, spoken, suggestion
from ms4_es.errors import Problem, Refused
from ms4_es.hearings.answers import Version, Weight, WhatIf
from ms4_es.hearings.wording import describe_change, describe_weight, findings_named
from ms4_es.importing.contentions import contentions_in_file
from ms4_es.ledger import Ledger


@click.command(epilog="Example: ms4 whatif W-2026-001 contentions.toml --as-of 2026-04-14")
@click.argument("case")
@click.argument("file", type=FILE)
@when_options
@click.option("--party", metavar="ID", help="Only what concerns this party. The respondent is 1.")
@json_option
@common
def whatif(case: str, file: Path, as_json: bool, location: str, operator: str | None, **question: Any) -> None:
    """Price every combination of the contentions in a JSON or TOML file. Nothing is stored.

    FILE lists up to eight. Each has a `name`, and one of: `entry` with `changes`, `entry` with `without = true`, a
    `fact` to assume, or a `reading` such as accrual_start=citation_received.
    """
    contentions = contentions_in_file(file)
    with Ledger(location, operator=operator) as ledger:
        answer = ledger.whatif(case, contentions, **question)
        if ledger.is_forecast(answer.as_of):
            (tell if as_json else say)(FORECAST)
    if as_json:
        say_json(answer.to_dicts())
    else:
        say("\n".join(_describe(answer)))


@click.command(
    "adopt-version",
    epilog='Example: ms4 adopt-version W-2026-001 contentions.toml --officer "A. Sample" --reason "The delivery log"',
)
@click.argument("case")
@click.argument("file", type=FILE)
@click.option("--assuming", multiple=True, metavar="NAME", help="Adopt only this contention. Default: all in the file.")
@click.option("--officer", required=True, help="The hearing officer.")
@click.option("--reason", required=True, help="Why the officer finds so.")
@click.option("--at", metavar="WHEN", help="When the findings were made. Default: now.")
@click.option("--known-at", metavar="ENTRY", help="The entry at which it was weighed. A later fact then stops it.")
@click.option("--id", help="Your own id for the findings, which makes a retry safe.")
@click.option("--anyway", metavar="REASON", help="Record them though a check stops them.")
@json_option
@common
def adopt_version(
    case: str, file: Path, assuming: tuple[str, ...], as_json: bool, location: str, operator: str | None, **made: Any
) -> None:
    """Record a version of the facts as a hearing officer's findings. FILE is as for `ms4 whatif`."""
    from ms4_es.cli.commands.recording import say_recorded

    contentions = contentions_in_file(file)
    names = [str(contention.get("name") if isinstance(contention, dict) else "").strip() for contention in contentions]
    if unknown := [name for name in assuming if name not in names]:
        raise Refused(
            Problem("", "--assuming", f"the file has no contention {quoted(name)}; {suggestion(name, names)}")
            for name in unknown
        )
    chosen = [
        contention for contention, name in zip(contentions, names, strict=True) if name in assuming or not assuming
    ]
    with Ledger(location, operator=operator) as ledger:
        say_recorded(ledger, ledger.adopt_version(case, chosen, **made), as_json)


def _describe(answer: WhatIf) -> Iterator[str]:
    letters = {weight.name: chr(ord("A") + place) for place, weight in enumerate(answer.contentions)}
    whose = f", party {answer.party}" if answer.party else ""
    yield wrapped(f"Case {answer.case}{whose}, as of {spoken(answer.as_of)}, known at entry {answer.known_at}.")
    if answer.contentions:
        yield "\nContentions"
    for contention in answer.contentions:
        yield from _weighed(contention, letters)
    yield f"\n{'Assuming':<17} {'Owed':>13} {'Difference':>13}"
    for version in answer.versions:
        yield from _priced(version, letters)
    versions = answer.versions
    for title, notes in (
        (
            "Unlawful on the record",
            [finding.message for finding in versions[0].findings if finding.level == "unlawful"],
        ),
        ("What can't be", [why for version in versions for why in version.impossible]),
        (
            "Facts that no longer fit in some versions, which are priced with them left in",
            [why for v in versions for why in v.orphaned],
        ),
    ):
        if notes:
            yield f"\n{title}"
            yield from (wrapped(note, 4, "  - ") for note in dict.fromkeys(notes))


def _weighed(weight: Weight, letters: dict[str, str]) -> Iterator[str]:
    yield wrapped(f"{weight.name}: {weight.statement}", 5, f"  {letters[weight.name]}  ")
    yield wrapped(describe_weight(weight), 5)
    for finding in weight.made_unlawful:
        yield wrapped(f"Can make unlawful: {finding.message} ({finding.law})", 5)
    if weight.deadlines:
        yield wrapped(f"Can decide if in time: {'; '.join(weight.deadlines)}", 5)
    for finding in weight.made_lawful:
        yield wrapped(f"Can answer: {finding.message} ({finding.law})", 5)


def _priced(version: Version, letters: dict[str, str]) -> Iterator[str]:
    assuming = " ".join(letters[name] for name in version.assuming) or "The record"
    if version.money is None:
        yield f"  {assuming:<15} {'impossible':>13}"
        return
    notes = [f"unlawful: {findings_named(version.made_unlawful)}"] if version.made_unlawful else []
    notes += [f"answered: {findings_named(version.made_lawful)}"] if version.made_lawful else []
    notes += ["some facts no longer fit"] if version.orphaned else []
    owed, change = dollars(version.money.balance), describe_change(version.difference) if version.assuming else ""
    yield f"  {assuming:<15} {owed:>13} {change:>13}  {'; '.join(notes)}".rstrip()
