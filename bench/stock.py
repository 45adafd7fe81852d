"""The plainest aggregate that stock `eventsourcing` can store."""

from eventsourcing.domain import Aggregate, event


class Matter(Aggregate):
    def __init__(self, premises: str) -> None:
        self.premises = premises
        self.payments: list[str] = []

    @event("Paid")
    def pay(self, amount: str) -> None:
        self.payments.append(amount)
