"""A town's deposits, as one aggregate, since no receipt may be in two of them."""

from collections.abc import Callable, Iterator, Sequence

from ms4_es.domain.cashiering.items import Fault, Item, of_kind
from ms4_es.domain.cashiering.receipt import Receipt
from ms4_es.domain.events import DepositMade, Event
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import quoted
from ms4_es.domain.zone import Zone


class Deposits:
    def __init__(self, items: Sequence[Item[Event]]) -> None:
        self.all = of_kind(items, DepositMade)
        self.numbered = {item.fact.deposit: item for item in reversed(self.all)}
        self.holding = {number: item for item in reversed(self.all) for number in item.fact.receipts}

    def faults(self, made: Item[DepositMade], receipt_of: Callable[[str], Receipt], zone: Zone) -> Iterator[Fault]:
        fact, name = made.fact, f"deposit {quoted(made.fact.deposit)}"
        if (first := self.numbered[fact.deposit]) is not made:
            message = f"{name} was made already, on {first.fact.at[:10]}; use the next number"
            yield Fault([first.entry, made.entry], "deposit", message)
            return
        receipts = [*map(receipt_of, fact.receipts)]
        faults = [fault for receipt in receipts for fault in self._misfits(made, name, receipt, zone)]
        total, amount = sum(receipt.amount for receipt in receipts), cents(fact.amount)
        entries = sorted([made.entry, *(receipt.taken.entry for receipt in receipts if receipt.taken)])
        if faults:
            yield from faults
        elif total != amount and not fact.discrepancy:
            fix = "correct one or the other, or give `discrepancy` to book the difference as over or short"
            yield Fault(entries, "amount", f"{name} is for {dollars(amount)}, its receipts {dollars(total)}; {fix}")

    def _misfits(self, made: Item[DepositMade], name: str, receipt: Receipt, zone: Zone) -> Iterator[Fault]:
        which, (earliest, latest) = f"receipt {quoted(receipt.number)}", zone.span(made.fact.at)
        if (taken := receipt.taken) is None:
            fix = "record ReceiptTaken for it, or take it out of the deposit"
            yield Fault([made.entry], "receipts", f"{name} would hold {which}, which the town does not have; {fix}")
        elif (other := self.holding[receipt.number]) is not made:
            message = f"{which} is in deposit {quoted(other.fact.deposit)} already; leave it out"
            yield Fault([other.entry, made.entry], "receipts", message)
        elif zone.span(taken.fact.at)[0] > latest:
            message = f"{which} was taken on {taken.fact.at}, after {name} ({made.fact.at}); check the times"
            yield Fault(sorted([taken.entry, made.entry]), "at", message)
        elif receipt.returns and zone.span((returned := receipt.returns[0]).fact.at)[1] < earliest:
            message = f"{which} was returned on {returned.fact.at}, before {name} ({made.fact.at}); check the times"
            yield Fault(sorted([returned.entry, made.entry]), "at", message)
