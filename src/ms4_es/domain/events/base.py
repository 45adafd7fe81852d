"""What all events share."""

from enum import IntEnum, auto
from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict

from ms4_es.domain.fields import Help, Moment, Name, Names, Text


class Stage(IntEnum):
    """Orders facts that happened at the same time, or on one day with no time given.

    The main stages are observe, notice, plan, report, inspect, cite, appeal, decide, pay and close. Those between them
    put an answer after the thing that it answers.
    """

    COMPLAIN = auto()
    OBSERVE = auto()
    INVESTIGATE = auto()
    NOTICE = auto()
    PLAN = auto()
    ANSWER_PLAN = auto()
    REPORT = auto()
    INSPECT = auto()
    ACT = auto()
    COMPLETE = auto()
    CITE = auto()
    SERVE = auto()
    DEMAND = auto()
    APPEAL = auto()
    SCHEDULE = auto()
    CONTINUE = auto()
    HEAR = auto()
    DECIDE = auto()
    ASSESS = auto()
    PAY = auto()
    REPAY = auto()
    CLOSE = auto()


class Event(BaseModel):
    """Something that happened. The docstring of each subclass is its help text."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, protected_namespaces=())
    stage: ClassVar[Stage]
    format: ClassVar[int] = 1  # the first stored format that has this type

    at: Annotated[Moment, Help("When it happened: a time or a date")]
    by: Annotated[Name | None, Help("Who acted, or saw it")] = None
    note: Annotated[Text | None, Help("Anything else worth keeping")] = None


class Covering(Event):
    """An event about some of the case's violations. The list is settled when it is recorded."""

    violations: Annotated[Names, Help("The violations it covers; by default, all that were open at its time")] = ()


Reason = Annotated[Text, Help("Why")]
Approver = Annotated[Name, Help("The second person who approved it")]
Description = Annotated[Text | None, Help("What it was, in words")]
