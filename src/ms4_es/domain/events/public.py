"""What staff decide about the public pages. An accepted submission is recorded as the fact that it reports."""

from typing import Annotated

from ms4_es.domain.events.base import Event, Party, Stage
from ms4_es.domain.fields import Help, Moment, Name, Text


class SubmissionRefused(Event):
    """Staff refused something that was sent online. A party's is in its case, and a resident's is in none."""

    stage = Stage.CLOSE
    submission: Annotated[Name, Help("The number on the sender's receipt")]
    subject: Annotated[Name, Help("What was sent, such as a report of compliance")]
    sent: Annotated[Moment, Help("When it was sent")]
    digest: Annotated[Name, Help("The hash on that receipt")]
    reason: Annotated[Text, Help("Why, as the sender is told")]
    party: Party = None


class LinkRevoked(Event):
    """The link to a party's own page was ended, and a new one took its place. Voiding this does not bring it back."""

    stage = Stage.CLOSE
    party: Party = None
