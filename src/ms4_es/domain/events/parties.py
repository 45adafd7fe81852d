"""People who answer for a discharge beside its first respondent."""

from typing import Annotated, Literal

from ms4_es.domain.events.base import Event, Reason, Stage
from ms4_es.domain.fields import Help, Name, RespondentKind


class PartyAdded(Event):
    """Another person or business is held responsible too, and gets its own notices, deadlines and fines."""

    stage = Stage.INVESTIGATE
    party: Annotated[Name, Help("Its id in this case, such as 2; the respondent is party 1")]
    name: Annotated[Name, Help("The person or business")]
    role: Annotated[Literal["owner", "occupant", "contractor", "other"], Help("Its tie to the premises")]
    kind: Annotated[
        RespondentKind | None, Help("A person, a business or the state, which includes its staff on duty")
    ] = None
    address: Annotated[Name | None, Help("Its mailing address")] = None
    respondent_id: Annotated[Name | None, Help("The town's own id for it, which links its cases")] = None


class PartyReleased(Event):
    """A party's tie to the premises ended, as by a sale. Its daily fines stop, and what had accrued stays with it."""

    stage = Stage.COMPLETE
    party: Annotated[Name, Help("Its id; the respondent's is 1")]
    reason: Reason
