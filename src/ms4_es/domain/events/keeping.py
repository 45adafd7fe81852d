"""Keeping the record itself: evidence, voids, closing, and each town's rules and calendar."""

from typing import Annotated

from ms4_es.domain.events.base import Approver, Description, Event, Reason, Stage
from ms4_es.domain.fields import Count, Date, EntryNumber, Help, Name, Text, Token


class EvidenceAttached(Event):
    """A file was stored as evidence."""

    stage = Stage.CLOSE
    sha256: Annotated[Name, Help("The hash of its content")]
    filename: Annotated[Name, Help("Its name")]
    size: Annotated[Count, Help("Its size in bytes")]
    description: Description = None
    entry: Annotated[EntryNumber | None, Help("The id or number of the entry that it supports")] = None


class NoteAdded(Event):
    """A call, a visit or anything else that has no legal effect."""

    stage = Stage.CLOSE
    note: Annotated[Text, Help("What happened")]


class CaseAssigned(Event):
    """A member of staff took over the case. It has no legal effect."""

    stage = Stage.CLOSE
    to: Annotated[Name | None, Help("Who takes it over; leave it out to assign the case to nobody")] = None


class CaseClosed(Event):
    """The town closed the case."""

    stage = Stage.CLOSE
    reason: Annotated[Text | None, Help("Why")] = None


class CaseReopened(Event):
    """The town reopened a closed case."""

    stage = Stage.CLOSE
    reason: Reason


class EntryVoided(Event):
    """An entry was a mistake. It stays in the log, and counts at no date."""

    stage = Stage.CLOSE
    entry: Annotated[EntryNumber, Help("The mistaken entry's id or number")]
    reason: Reason
    approved_by: Approver


class OfficeClosed(Event):
    """A town's offices were or will be closed for a day, so it is no business day. It has no case."""

    stage = Stage.OBSERVE
    of_town = True
    town: Annotated[Token, Help("The town")]
    date: Annotated[Date, Help("The day of the closure")]
    reason: Annotated[Text | None, Help("Why")] = None


class RulesAdopted(Event):
    """A town's rules were adopted, with its holidays and its time zone's changes written out."""

    stage = Stage.OBSERVE
    town: Annotated[Token, Help("The town")]
    effective: Annotated[Date, Help("The first day on which it applies")]
    pack: Annotated[Text, Help("The rules, as TOML text")]
    holidays: Annotated[dict[str, str], Help("Each holiday's date and name")]
    zone_offsets: Annotated[dict[str, str] | None, Help("Each change of the zone's clocks, and its new name")] = None


class LedgerCreated(Event):
    """The first entry, which gives the ledger its identity."""

    stage = Stage.OBSERVE
    origin: Annotated[Name, Help("The ledger's name in its checkpoints")]
