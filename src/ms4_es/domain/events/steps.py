"""The steps that a town's rules declare."""

from typing import Annotated

from ms4_es.domain.events.base import Description, Event, Party, Stage
from ms4_es.domain.fields import Help, Names, Token


class StepTaken(Event):
    """A step of the town's own, such as a conference, was taken."""

    stage = Stage.ACT
    step: Annotated[Token, Help("The step's name in the town's rules")]
    violations: Annotated[Names, Help("The violations it is for; by default all, corrected ones too")] = ()
    description: Description = None
    party: Party = None
