"""Money that comes in, goes back or is forgiven."""

from typing import Annotated

from ms4_es.domain.events.base import Approver, Covering, Event, Party, Reason, Stage
from ms4_es.domain.fields import Count, Date, Help, Moment, Money, Name

Amount = Annotated[Money, Help("Dollars and cents")]
_Number = Annotated[Name | None, Help("The citation or bill that it is for")]


class Cash(Event):
    """Money that changed hands."""

    amount: Amount
    receipt: Annotated[Name | None, Help("The receipt's number")] = None
    number: _Number = None
    party: Party = None


class FinePaid(Cash):
    """The town received a payment of fines or costs."""

    stage = Stage.PAY


class PaymentReturned(Cash):
    """A payment bounced. Give the receipt of that payment."""

    stage = Stage.REPAY


class RefundIssued(Cash):
    """The town paid money back."""

    stage = Stage.REPAY


class FineWaived(Event):
    """The town forgave part or all of what is owed."""

    stage = Stage.PAY
    amount: Amount
    reason: Reason
    approved_by: Approver
    number: _Number = None
    party: Party = None


class CostCharged(Event):
    """The town charged a cost other than abatement, such as sampling."""

    stage = Stage.CITE
    amount: Amount
    reason: Reason
    party: Party = None


class AccrualExcused(Covering):
    """The town excused a span of time from daily fines."""

    stage = Stage.DECIDE
    since: Annotated[Moment, Help("The span's start; a date means from its start")]
    until: Annotated[Moment, Help("The span's end; a date means through its end")]
    reason: Reason
    approved_by: Approver
    party: Party = None


class InstallmentsAgreed(Event):
    """The town agreed to be paid in equal monthly installments. It changes no amount."""

    stage = Stage.ASSESS
    count: Annotated[Count, Help("How many installments")]
    first_due: Annotated[Date, Help("When the first is due; the rest fall on that day of each month")]
    approved_by: Approver
    number: _Number = None
    amount: Annotated[Money | None, Help("The sum agreed; by default all that is unpaid")] = None
    party: Party = None


class DebtWrittenOff(Event):
    """The town took a debt off its books. It is no waiver: the debt is still owed."""

    stage = Stage.REPAY
    amount: Amount
    reason: Reason
    approved_by: Approver
    number: Annotated[Name | None, Help("A joint bill, if the debt is that and not the party's own")] = None
    party: Party = None
