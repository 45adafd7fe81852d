"""What staff mark to be kept out of a public copy."""

from typing import Annotated

from ms4_es.domain.events.base import Event, Stage
from ms4_es.domain.fields import EntryNumber, Help, Name, Text


class WithholdingMarked(Event):
    """An exhibit, a field or a phrase is to be withheld from the case's public copy. Voiding this lifts the mark."""

    stage = Stage.CLOSE
    reason: Annotated[Text, Help("Why it is withheld, as the public copy is to state it")]
    entry: Annotated[EntryNumber | None, Help("The exhibit, or the entry whose field is withheld")] = None
    field: Annotated[Name | None, Help("The field of that entry")] = None
    phrase: Annotated[Text | None, Help("Words to withhold wherever they were typed in the case")] = None
