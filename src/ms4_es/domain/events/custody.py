"""What was done to the ledger itself. These belong to no case, so no law reads them and no balance moves."""

from typing import Annotated

from ms4_es.domain.events.base import Approver, Event, Reason, Stage
from ms4_es.domain.fields import EntryNumber, Help, Name, Names


class ClockCorrected(Event):
    """A clock had been ahead. Times of recording go on from this entry's, which is before the last one's."""

    stage = Stage.CLOSE
    entry: Annotated[EntryNumber, Help("The first entry whose time of recording was still to come")]
    reason: Reason
    approved_by: Approver


class ContentPurged(Event):
    """An entry's attachment or confidential value was purged. The entry itself stays, and still counts."""

    stage = Stage.CLOSE
    entry: Annotated[EntryNumber, Help("The entry that held it")]
    digest: Annotated[Name, Help("The hash by which that entry names it")]
    reason: Reason
    approved_by: Approver
    named_in: Annotated[Names | None, Help("For a name, each field and file that holds it, such as 7.note")] = None
