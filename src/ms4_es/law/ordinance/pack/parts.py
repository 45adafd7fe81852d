"""What every part of a pack is made of: its source, and lengths of time."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Basis = Literal["text", "reading", "assumed"]
Unit = Literal["hours", "days", "business_days", "months"]
RunsFrom = Literal["receipt", "date", "postmark"]
Slug = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$", max_length=60)]
Line = Annotated[str, StringConstraints(min_length=1, max_length=500)]
Length = Annotated[int, Field(ge=1, le=3660, strict=True)]
Day = Annotated[date, Field(strict=True)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Cite(Part):
    """Where a rule comes from, and how sure that is."""

    law: Line
    basis: Basis
    note: str = ""


class Span(Part):
    length: Length
    unit: Unit


class Period(Cite, Span):
    runs_from: RunsFrom = "receipt"
    runs_on: bool | None = None  # past a closed last day. By default only a respondent's period does
    in_time_if: Literal["mailed", "received"] = "mailed"  # for an appeal
