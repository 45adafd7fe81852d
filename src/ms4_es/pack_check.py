"""Checking a rule pack before it is adopted: its keys, and then its own worked examples."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ms4_es.domain.answer import Answer, as_json
from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.errors import LedgerError, Problem, Refused
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.pack.examples import Example, Expectation
from ms4_es.law.ordinance.pack_file import advice_on, read_new_pack, write_out_holidays
from ms4_es.law.ordinance.sentences import PackRule, rules_in
from ms4_es.ledger import Ledger

_OPENING = {"premises": "1 Example Road", "respondent": "Example LLC", "respondent_kind": "business"}
_AFTER_ALL = datetime(2099, 12, 31, tzinfo=UTC)  # so that no example's fact is in the future


@dataclass(frozen=True, slots=True)
class CheckedPack(Answer):
    """A sound pack, with its rules in words and the titles of the examples that it passed."""

    town: str
    name: str
    ordinance: str
    effective: date
    zone: str
    calendar_through: int
    holidays: int
    periods: int
    rules: tuple[PackRule, ...]
    examples: tuple[str, ...]
    advice: tuple[str, ...]


def check_pack(text: str) -> CheckedPack:
    """Checks a pack's TOML text and runs its examples, with no ledger. Raises Refused with each key at fault."""
    pack = read_new_pack(text)
    holidays = len(write_out_holidays(pack, pack.effective))
    if failures := [*_failures(text, pack)]:
        raise Refused(failures)
    return CheckedPack(
        town=pack.town,
        name=pack.name,
        ordinance=pack.ordinance,
        effective=pack.effective,
        zone=pack.zone,
        calendar_through=pack.holidays.through,
        holidays=holidays,
        periods=len(pack.periods),
        rules=(*rules_in(pack),),
        examples=tuple(example.title for example in pack.examples),
        advice=(*advice_on(pack),),
    )


def _failures(text: str, pack: Pack) -> Iterator[Problem]:
    """Each example has a ledger of its own, so that one is never another's earlier offense."""
    for number, example in enumerate(pack.examples):
        with TemporaryDirectory() as folder:
            ledger = Ledger.create(
                Path(folder, "example.ms4"), packs=[text], operator="example", clock=lambda: _AFTER_ALL
            )
            for key, message in _run(ledger, pack.town, example):
                yield Problem("", f"examples.{number}.{key}", f"{quoted(example.title)}: {message}")


def _run(ledger: Ledger, town: str, example: Example) -> Iterator[tuple[str, str]]:
    facts = [*_filled_in(town, example)]
    try:
        ledger.import_facts(facts)
    except Refused as refusal:
        yield from (("facts", str(problem)) for problem in refusal.problems)
        return
    last = next((fact["case"] for fact in reversed(facts) if "case" in fact), "")
    for number, expected in enumerate(example.expect):
        try:
            statement = ledger.statement(expected.case or last, as_of=expected.as_of, readings=expected.readings)
        except LedgerError as error:
            yield f"expect.{number}", str(error)
            continue
        for key, message in _differences(expected, statement.to_dict()):
            yield f"expect.{number}.{key}", f"as of {expected.as_of}, {message}"


def _filled_in(town: str, example: Example) -> Iterator[dict[str, Any]]:
    """An example need not name its case, its town, its premises or its respondent."""
    opened = set()
    for fact in example.facts:
        if fact.get("type") == "OfficeClosed":
            yield {"town": town} | fact
        else:
            case = str(fact.get("case", "X-1"))
            yield {"case": case} | ({} if case in opened else {"town": town, **_OPENING}) | fact
            opened.add(case)


def _differences(expected: Expectation, statement: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    fix = "fix the rule or the example"
    periods = {violation["id"]: violation["continuing"] for violation in statement["violations"]}
    for table, wanted, got in (
        ("money", expected.money, statement["money"]),
        ("continuing", expected.continuing, periods),
    ):
        for name, value in wanted.items():
            if name not in got:
                yield f"{table}.{name}", f"there is no {quoted(name)}; {suggestion(name, got)}"
            elif got[name] != value:
                yield f"{table}.{name}", f"the pack gives {got[name]}, not {value}; {fix}"
    for rule, fields in expected.deadlines.items():
        found = [
            {key: deadline.get(key) for key in fields}
            for deadline in statement["deadlines"]
            if deadline["rule"] == rule
        ]
        if as_json(fields) not in found:
            text = listed(", ".join(f"{key} {value}" for key, value in deadline.items()) for deadline in found)
            yield f"deadlines.{rule}", f"the pack gives {text if found else 'no such deadline'}; {fix}"
    codes = {finding["code"]: finding["message"] for finding in statement["findings"]}
    yield from (("findings", f"{code} is not found; {fix}") for code in expected.findings if code not in codes)
    yield from (
        ("no_findings", f"{code} is found ({codes[code]}); {fix}") for code in expected.no_findings if code in codes
    )
