"""What staff withhold from the documents that leave the office, and what they release."""

from typing import Annotated

from ms4_es.domain.events.base import Event, Stage
from ms4_es.domain.fields import Count, EntryNumber, Flag, Help, Name, Text


class WithholdingMarked(Event):
    """An exhibit, a field or a phrase is to be withheld from the case's public copy. Voiding this lifts the mark."""

    stage = Stage.CLOSE
    reason: Annotated[Text, Help("Why it is withheld, as the public copy is to state it")]
    entry: Annotated[EntryNumber | None, Help("The exhibit, or the entry whose field is withheld")] = None
    field: Annotated[Name | None, Help("The field of that entry")] = None
    phrase: Annotated[Text | None, Help("Words to withhold wherever they were typed in the case")] = None
    everywhere: Annotated[Flag | None, Help("Whether packets, notices and other documents withhold it too")] = None


class ExhibitReleased(Event):
    """A person looked at an exhibit and found nothing in it to withhold. Voiding this takes the release back."""

    stage = Stage.CLOSE
    entry: Annotated[EntryNumber, Help("The exhibit")]


class TextReleased(Event):
    """A person read the text that could not be searched for a purged name, and marked whatever holds that name."""

    stage = Stage.CLOSE
    through: Annotated[Count, Help("The last entry that was read")]
