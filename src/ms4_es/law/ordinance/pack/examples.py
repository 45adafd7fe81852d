"""A pack's worked examples: facts, and the answers that its ordinance gives."""

# ruff: noqa: RUF012 - pydantic copies a default

from datetime import date, datetime
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from ms4_es.law.ordinance.pack.parts import Line, Part

Balance = Annotated[str, StringConstraints(pattern=r"^-?[0-9]{1,15}\.[0-9]{2}$")]


class Expectation(Part):
    as_of: Line | datetime | date
    why: str = ""
    case: Line | None = None  # by default, that of the last fact
    readings: dict[Line, Line] = {}
    money: dict[Line, Balance] = {}
    continuing: dict[Line, int] = {}
    deadlines: dict[Line, dict[Line, Any]] = {}
    findings: tuple[Line, ...] = ()
    no_findings: tuple[Line, ...] = ()


class Example(Part):
    title: Line
    facts: Annotated[tuple[dict[str, Any], ...], Field(min_length=1, max_length=200)]
    expect: Annotated[tuple[Expectation, ...], Field(min_length=1, max_length=50)]
