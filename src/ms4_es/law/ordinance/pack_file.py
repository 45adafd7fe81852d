"""Reads a rule pack's TOML text. Every error names its key."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ms4_es.domain.fields import TEXT_LIMIT
from ms4_es.domain.money import cents
from ms4_es.domain.toml_text import read_toml
from ms4_es.domain.zone import FIRST_YEAR, zone_named
from ms4_es.errors import Problem, Refused
from ms4_es.law.ordinance.pack import Pack, PeriodName

PACK_LIMIT = 8 * TEXT_LIMIT
BUILT_IN = Path(__file__).parent / "packs"

_NEEDS: dict[PeriodName, tuple[PeriodName, ...]] = {
    "reinspection": ("cure",),
    "demand_notice": ("payment",),
    "hearing_notice": ("hearing",),
    "court_filing": ("court_appeal",),
    "spill_written": ("spill_notice",),
    "cost_protest": ("cost_payment", "cost_after_decision"),
}
_IN_DAYS: tuple[PeriodName, ...] = ("hearing_notice", "hearing", "schedule_limit")


def built_in_packs() -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(BUILT_IN.glob("*.toml"), reverse=True)]


@lru_cache(maxsize=256)
def read_pack(text: str) -> Pack:
    if len(text) > PACK_LIMIT:
        raise Refused([Problem("", "", f"the pack has {len(text):,} characters, and the limit is {PACK_LIMIT:,}")])
    try:
        pack = Pack.model_validate(read_toml(text))
    except ValidationError as error:
        raise Refused(map(_problem, error.errors())) from None
    except ValueError as error:
        raise Refused([Problem("", "", f"the pack is not valid TOML: {error}")]) from None
    if problems := [Problem("", key, message) for key, message in _contradictions(pack)]:
        raise Refused(problems)
    return pack


def _problem(error: ErrorDetails) -> Problem:
    key = ".".join(str(part) for part in error["loc"] if part != "[key]")
    message = error["msg"].replace("Input should", "it should")
    if error["type"] == "extra_forbidden":
        message = "no such key; check its spelling and the table that it is under"
    elif error["type"] == "missing":
        message = "this key is required; add it"
    elif error["type"] == "date_type":
        message = "write a date without quotes, such as 2026-07-01"
    elif {"amount", "amounts", "minimums"} & set(error["loc"]) and error["type"].startswith("string"):
        message = 'write dollars and cents in quotes, such as "250.00"'
    elif error["type"] == "string_pattern_mismatch":
        message = "use lower-case letters, digits and single underscores"
    return Problem("", key, message)


def read_new_pack(text: str) -> Pack:
    """Holds a pack that is not yet adopted to what a stored one need not meet."""
    pack = read_pack(text)
    if (spelt := zone_named(pack.zone).name) != pack.zone:
        raise Refused([Problem("", "zone", f"{pack.zone!r} is no time zone; write it as {spelt}")])
    return pack


def _contradictions(pack: Pack) -> Iterator[tuple[str, str]]:
    try:
        zone_named(pack.zone)
    except ValueError as error:
        yield "zone", str(error)
    if not FIRST_YEAR <= pack.effective.year <= pack.holidays.through:
        yield "effective", f"its year must be from {FIRST_YEAR} to holidays.through"
    for name, period in pack.periods.items():
        for needed in _NEEDS.get(name, ()):
            if needed not in pack.periods:
                yield f"periods.{needed}", f"periods.{name} depends on it; add it"
        if name in _IN_DAYS and period.unit == "hours":
            yield f"periods.{name}.unit", "this period is counted in whole days; use days, business_days or months"
    if "cure" in pack.periods and "notice" not in pack.service:
        yield "service.notice", "periods.cure runs from a notice, so say how a notice is served"
    if "lien" in pack.sections and "cost_payment" not in pack.periods:
        yield "periods.cost_payment", "sections.lien depends on it; add it"
    for key, scale in (("fine", pack.fine), ("daily", pack.daily)):
        if scale and scale.amounts and scale.minimums:
            yield f"{key}.minimums", "minimums are for an amount that the officer chooses; remove them or amounts"
        if scale and scale.maximum:
            highest = max(map(cents, scale.amounts + scale.minimums), default=0)
            if highest > cents(scale.maximum.amount):
                yield f"{key}.maximum.amount", "it is below one of the amounts or minimums; correct one of them"


def write_out_holidays(pack: Pack, effective: date) -> dict[str, str]:
    """The pack's holidays from the year of `effective` on, as dates and names."""
    import holidays

    rule, days = pack.holidays, {}
    if rule.country:
        years = range(effective.year, rule.through + 1)
        try:
            table = holidays.country_holidays(rule.country, subdiv=rule.subdivision, years=years, language="en_US")
        except (NotImplementedError, TypeError, ValueError):
            message = "no calendar is known for it and holidays.subdivision; use codes such as US and CT"
            raise Refused([Problem("", "holidays.country", message)]) from None
        for day in table:
            names = [
                name
                for name in table.get_list(day)
                if not any(drop.name in name and day.year < (drop.before or 9999) for drop in rule.drop)
            ]
            if names:
                days[day] = "; ".join(names)
        known = "\n".join(table.values())
        if unknown := [drop.name for drop in rule.drop if drop.name not in known]:
            raise Refused(Problem("", "holidays.drop", f"no holiday's name contains {name!r}") for name in unknown)
    return {day.isoformat(): name for day, name in sorted((days | rule.add).items())}
