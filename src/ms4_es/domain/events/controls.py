"""The two-person rule: its adoption, proposals and their fate, and who holds which role. These belong to no case."""

from typing import Annotated, Any, Literal

from ms4_es.domain.events.base import Event, Reason, Stage
from ms4_es.domain.fields import EntryNumber, Help, Is, Name, Text

Action = Literal[
    "record",
    "import",
    "adopt_rules",
    "purge",
    "correct_clock",
    "change_controls",
    "end_controls",
    "confirm_account",
    "review_faults",
]
Change = Literal["added", "listed", "role", "password", "email", "token", "token_revoked", "removed"]
_Held = Annotated[tuple[dict[str, Any], ...], Help("What is proposed, as it will be put to the ledger again")]
_Proposal = Annotated[EntryNumber, Help("The proposal")]


class ControlsAdopted(Event):
    """The two-person rule was switched on, or its setting was changed."""

    stage = Stage.CLOSE
    routine_days: Annotated[
        int, Is("count"), Help("The days within which an inspection or a report of compliance is routine")
    ]


class ControlsEnded(Event):
    """The two-person rule was switched off."""

    stage = Stage.CLOSE
    reason: Reason


class ProposalMade(Event):
    """Something that needs a second person was asked for. It changes nothing until it is approved."""

    stage = Stage.CLOSE
    action: Annotated[Action, Help("What approving it does")]
    summary: Annotated[Text, Help("The same in words")]
    amount: Annotated[Name, Help("The dollars that it would have taken off when it was made")]
    held: _Held
    anyway: Annotated[Text | None, Help("Why it is to be recorded although it was unlawful")] = None


class ProposalContinued(Event):
    """More of a proposal that is too long for one entry. It is in the same transaction."""

    stage = Stage.CLOSE
    held: _Held


class ProposalApproved(Event):
    """Its operator approved a proposal. What was proposed is in the entries just before this one."""

    stage = Stage.CLOSE
    entry: _Proposal
    amount: Annotated[Name, Help("The dollars that it took off")]


class ProposalRejected(Event):
    """Its operator rejected a proposal, or withdrew one of their own."""

    stage = Stage.CLOSE
    entry: _Proposal
    reason: Reason


class AccountChanged(Event):
    """An account was added, changed or removed. It holds no password and no token."""

    stage = Stage.CLOSE
    account: Annotated[Name, Help("The account's name")]
    change: Annotated[Change, Help("What was done; listed means that it was found with no entry of its own")]
    role: Annotated[Name | None, Help("Its role from now on")] = None
