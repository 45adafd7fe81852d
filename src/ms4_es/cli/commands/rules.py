"""Commands for rule packs."""

from datetime import date
from itertools import groupby
from pathlib import Path
from textwrap import fill

import click

import ms4_es
from ms4_es.cli.options import FILE, as_of_option, common, json_option, known_at_option
from ms4_es.cli.output import describe_pending, say, say_json
from ms4_es.documents.exports.tabular import aligned
from ms4_es.domain.wording import brief, counted, listed
from ms4_es.importing.files.text import read_text_file
from ms4_es.law.ordinance.pack_file import PACK_LIMIT, read_new_pack
from ms4_es.law.ordinance.phrases import BASES, COUNTING
from ms4_es.ledger import Ledger
from ms4_es.reports import lookups

_WIDTH = 100


def read_pack_file(path: Path) -> str:
    return read_text_file(path, 4 * PACK_LIMIT)


@click.group(epilog="Example: ms4 rules show windsor > windsor.toml")
def rules() -> None:
    """List, show, check, explain and adopt rule packs."""


@rules.command("list", epilog="Example: ms4 rules list")
@known_at_option
@json_option
@common
def list_(known_at: str | None, as_json: bool, location: str, operator: str | None) -> None:
    """List each town's adopted packs."""
    with Ledger(location, operator=operator) as ledger:
        adopted = ledger.rules(known_at=known_at)
    names = ("town", "name", "effective", "entry", "calendar_through")
    if as_json:
        say_json([{name: adoption.to_dict()[name] for name in names} for adoption in adopted])
    else:
        say(
            "\n".join(
                aligned(names, [[getattr(adoption, name) for name in names] for adoption in adopted], [False] * 5)
            )
        )


@rules.command(epilog="Example: ms4 rules show windsor --holidays 2026")
@click.argument("town")
@click.option("--holidays", "year", type=int, metavar="YEAR", help="List that year's holidays and closures instead.")
@as_of_option
@known_at_option
@json_option
@common
def show(
    town: str,
    year: int | None,
    as_of: str | None,
    known_at: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Print the pack in force, as TOML that can be amended and adopted."""
    with Ledger(location, operator=operator) as ledger:
        found, instant = ledger.ask(lookups.town_at, town, as_of, known_at)
    adoption = found.adoption_at(instant)
    if year is not None:
        days = {date.fromordinal(day): why for day, why in found.calendar.days_off().items()}
        wanted = {day.isoformat(): why for day, why in days.items() if day.year == year}
        say_json(wanted) if as_json else say("\n".join(f"{day}  {why}" for day, why in wanted.items()))
    elif as_json:
        say_json(
            adoption.pack.model_dump(mode="json") | {"effective": adoption.fact.effective, "entry": adoption.entry}
        )
    else:
        say(adoption.fact.pack.rstrip("\n").expandtabs(4))


@rules.command(epilog="Example: ms4 rules check windsor.toml")
@click.argument("file", type=FILE)
@json_option
@common
def check(file: Path, as_json: bool, location: str, operator: str | None) -> None:
    """Check a pack, and run its worked examples, without adopting it. It needs no ledger."""
    pack = ms4_es.check_pack(read_pack_file(file))
    if as_json:
        say_json(pack.to_dict())
        return
    say(f"{file} is a sound pack for {pack.name}, effective {pack.effective}.")
    periods, holidays = counted(pack.periods, "period"), counted(pack.holidays, "holiday")
    say(f"It has {periods}, and {holidays} through {pack.calendar_through}.")
    for title in pack.examples:
        say(f"Example passed: {title}")
    for advice in pack.advice:
        say(f"Note: {advice}")


@rules.command(epilog="Example: ms4 rules explain windsor")
@click.argument("pack", metavar="TOWN_OR_FILE")
@as_of_option
@known_at_option
@json_option
@common
def explain(
    pack: str, as_of: str | None, known_at: str | None, as_json: bool, location: str, operator: str | None
) -> None:
    """Print a town's pack in force, or a pack's file, as plain sentences with each section and each assumption."""
    from ms4_es.law.ordinance.sentences import in_words

    if Path(pack).suffix or Path(pack).name != pack or Path(pack).is_file():
        read = in_words(read_new_pack(read_pack_file(Path(pack))))
    else:
        with Ledger(location, operator=operator) as ledger:
            read = ledger.explain_rules(pack, as_of=as_of, known_at=known_at)
    if as_json:
        say_json(read.to_dict())
        return
    rules_in_words = read.rules
    say(f"{read.name}: {read.ordinance}")
    say(fill(f"In force from {brief(read.effective)}. {BASES} {COUNTING.format(zone=read.zone)}", _WIDTH))
    for topic, own in groupby(enumerate(rules_in_words, 1), key=lambda item: item[1].topic):
        say(f"\n{topic}")
        for number, rule in own:
            line = f"{rule.text} [{rule.law}; {rule.basis}] {rule.note}"
            say(fill(line, _WIDTH, initial_indent=f"{number:3}. ", subsequent_indent=" " * 5, break_on_hyphens=False))
    say("\nTo confirm")
    for basis, what in (("assumed", "Assumed"), ("reading", "Readings")):
        numbers = [str(number) for number, rule in enumerate(rules_in_words, 1) if rule.basis == basis]
        say(fill(f"{what}: {listed(numbers)}.", _WIDTH, initial_indent=" " * 5, subsequent_indent=" " * 5))


@rules.command(epilog="Example: ms4 rules adopt windsor.toml --effective 2027-07-01")
@click.argument("file", type=FILE)
@click.option("--effective", metavar="DATE", help="The first day on which it applies. Default: the pack's own.")
@json_option
@common
def adopt(file: Path, effective: str | None, as_json: bool, location: str, operator: str | None) -> None:
    """Adopt a new town's pack, or an amendment. Answers at an earlier --known-at stay as they were."""
    ledger = Ledger(location, operator=operator)
    if read_new_pack(text := read_pack_file(file)).examples:
        ms4_es.check_pack(text)
    head, entry = ledger.head(), ledger.adopt(text, effective=effective)
    pending = entry in ledger.controls().waiting
    if as_json or pending:
        answer = {"entry": entry, "recorded": int(entry > head and not pending)} | (
            {"pending": entry} if pending else {}
        )
        say_json(answer) if as_json else say(describe_pending(entry))
        return
    adopted = next(rule for rule in ledger.rules(known_at=entry) if rule.entry == entry)
    verb = "Recorded" if entry > head else "Nothing added. Already recorded as"
    say(f"{verb} entry {entry}: rules for {adopted.name}, effective {adopted.effective}")
    if entry > head:
        say(f"To see what it restates: ms4 diff --from {entry - 1} --to {entry} --as-of now")
