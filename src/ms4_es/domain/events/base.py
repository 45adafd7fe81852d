"""What all events share."""

from enum import IntEnum, auto
from typing import Annotated, Any, ClassVar, dataclass_transform

from msgspec import Struct, StructMeta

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


class _EventType(StructMeta):
    """Gives every event these options, since a subclass would not inherit them all."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> Any:
        options |= {"kw_only": True, "frozen": True, "forbid_unknown_fields": True, "gc": False}
        return super().__new__(cls, name, bases, namespace, **options)


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Event(Struct, metaclass=_EventType, frozen=True, kw_only=True):
    """Something that happened. The docstring of each subclass is its help text."""

    stage: ClassVar[Stage]
    of_town: ClassVar[bool] = False  # it names its town, and has no case

    at: Annotated[Moment, Help("When it happened: a time or a date")]
    by: Annotated[Name | None, Help("Who acted, or saw it")] = None
    note: Annotated[Text | None, Help("Anything else worth keeping")] = None


class Covering(Event):
    """An event about some of the case's violations. The list is settled when it is recorded."""

    violations: Annotated[Names, Help("The violations it covers; by default, all that were open at its time")] = ()


Party = Annotated[Name | None, Help("Which party; by default that of the number named, else 1")]
Reason = Annotated[Text, Help("Why")]
Approver = Annotated[Name, Help("The second person who approved it")]
Description = Annotated[Text | None, Help("What it was, in words")]
