"""Commands for rule packs."""

from datetime import date
from pathlib import Path

import click

from ms4_es.cli.options import FILE, as_of_option, common, json_option, known_at_option
from ms4_es.cli.output import say, say_json
from ms4_es.documents.exports.tabular import aligned
from ms4_es.domain.wording import counted, pending_told
from ms4_es.errors import LedgerError
from ms4_es.files import open_file
from ms4_es.law.ordinance.pack_file import PACK_LIMIT, read_new_pack, write_out_holidays
from ms4_es.ledger import Ledger, session_of


def read_pack_file(path: Path) -> str:
    with open_file(path) as file:
        content = file.read(4 * PACK_LIMIT + 4)
    utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    for encoding in ("utf-16",) if utf16 else ("utf-8-sig", "cp1252"):
        try:
            return content.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise LedgerError(f"{path} is not text; save the pack as UTF-8")


@click.group(epilog="Example: ms4 rules show windsor > windsor.toml")
def rules() -> None:
    """List, show, check and adopt rule packs."""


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
        say_json([{name: each.to_dict()[name] for name in names} for each in adopted])
    else:
        say("\n".join(aligned(names, [[getattr(each, name) for name in names] for each in adopted], [False] * 5)))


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
    with Ledger(location, operator=operator) as ledger, (session := session_of(ledger)).database.reading():
        found = session.town(town, session.position(known_at))
        adoption = found.adoption_at(found.zone.through(session.as_of(as_of, found.zone)))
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
@common
def check(file: Path, location: str, operator: str | None) -> None:
    """Check a pack without adopting it. It needs no ledger."""
    pack = read_new_pack(read_pack_file(file))
    holidays = counted(len(write_out_holidays(pack, pack.effective)), "holiday")
    say(f"{file} is a sound pack for {pack.name}, effective {pack.effective}.")
    say(f"It has {counted(len(pack.periods), 'period')}, and {holidays} through {pack.holidays.through}.")


@rules.command(epilog="Example: ms4 rules adopt windsor.toml --effective 2027-07-01")
@click.argument("file", type=FILE)
@click.option("--effective", metavar="DATE", help="The first day on which it applies. Default: the pack's own.")
@json_option
@common
def adopt(file: Path, effective: str | None, as_json: bool, location: str, operator: str | None) -> None:
    """Adopt a new town's pack, or an amendment. Answers at an earlier --known-at stay as they were."""
    ledger = Ledger(location, operator=operator)
    head, entry = ledger.head(), ledger.adopt(read_pack_file(file), effective=effective)
    pending = entry in ledger.controls().waiting
    if as_json or pending:
        answer = {"entry": entry, "recorded": int(entry > head and not pending)} | (
            {"pending": entry} if pending else {}
        )
        say_json(answer) if as_json else say(pending_told(entry))
        return
    adopted = next(each for each in ledger.rules(known_at=entry) if each.entry == entry)
    verb = "Recorded" if entry > head else "Nothing added. Already recorded as"
    say(f"{verb} entry {entry}: rules for {adopted.name}, effective {adopted.effective}")
    if entry > head:
        say(f"To see what it restates: ms4 diff --from {entry - 1} --to {entry} --as-of now")
