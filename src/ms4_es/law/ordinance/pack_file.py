"""Reads a rule pack's TOML text. Every error names its key."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from ms4_es.domain.fields import TEXT_LIMIT
from ms4_es.domain.toml_text import read_toml
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.domain.zone import zone_named
from ms4_es.errors import Problem, Refused
from ms4_es.law.ordinance.contradictions import Faults, contradictions
from ms4_es.law.ordinance.key_faults import fix_for_line, problem_of
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.rules import FINDINGS, RULES

PACK_LIMIT = 8 * TEXT_LIMIT
BUILT_IN = Path(__file__).parent / "packs"


def built_in_packs() -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(BUILT_IN.glob("*.toml"), reverse=True)]


@lru_cache(maxsize=256)
def read_pack(text: str) -> Pack:
    if len(text) > PACK_LIMIT:
        raise Refused([Problem("", "", f"the pack has {len(text):,} characters, and the limit is {PACK_LIMIT:,}")])
    try:
        pack = Pack.model_validate(read_toml(text))
    except ValidationError as error:
        raise Refused(map(problem_of, error.errors())) from None
    except ValueError as error:
        raise Refused([Problem("", "", f"the pack is not valid TOML: {error}{fix_for_line(text, error)}")]) from None
    if problems := [Problem("", key, message) for key, message in contradictions(pack)]:
        raise Refused(problems)
    return pack


def read_new_pack(text: str) -> Pack:
    """Reads a pack for adoption, with the stricter checks that a stored pack need not pass."""
    pack = read_pack(text)
    if problems := [Problem("", key, message) for key, message in _unfit_to_adopt(pack)]:
        raise Refused(problems)
    return pack


def _unfit_to_adopt(pack: Pack) -> Faults:
    if (spelled := zone_named(pack.zone).name) != pack.zone:
        yield "zone", f"{pack.zone!r} is no time zone; write it as {spelled}"
    for name in [step for step in pack.steps if step in RULES]:
        yield f"steps.{name}", "a standard deadline has this name; give it under [periods] or [sections], or rename it"
    for number, example in enumerate(pack.examples):
        for place, expected in enumerate(example.expect):
            key, codes = f"examples.{number}.expect.{place}", (*expected.findings, *expected.no_findings)
            if not (codes or expected.money or expected.continuing or expected.deadlines):
                yield key, "it expects nothing; give money, continuing, deadlines, findings or no_findings"
            for code in [code for code in codes if code not in FINDINGS]:
                yield key, f"{quoted(code)} is no finding; {suggestion(code, FINDINGS)}"


def advice_on(pack: Pack) -> Iterator[str]:
    """Warnings about choices that are allowed, but are usually mistakes."""
    daily = pack.daily
    if not (daily or pack.fine.levied):
        yield "It has no [fine] and no [daily], so it fines nobody."
    from_its_day = pack.daily_from == "citation" and pack.readings.part_period == "charged"
    if daily and pack.fine.levied and from_its_day and daily.fine_covers_its_period is None:
        yield "A citation's day bears both fines. To charge it once, set daily.fine_covers_its_period."
    if daily and daily.unit == "calendar_day" and "part_period" not in pack.readings.model_fields_set:
        yield 'Only whole calendar days are charged. If a part of one counts, set readings.part_period = "charged".'
    if pack.repeats and not pack.tiered:
        yield "No amount depends on the offense number, so [repeats] changes nothing."
    if not (pack.holidays.country or pack.holidays.add):
        yield "It has no holidays. Give holidays.country and holidays.subdivision."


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
