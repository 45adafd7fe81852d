"""A town's deposits, as one aggregate, since no payment may be in two of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from ms4_es.domain.cashiering.items import Fault, Item, of_kind
from ms4_es.domain.cashiering.payments import Payment
from ms4_es.domain.events import DepositMade, Event, PaymentsBanked, ReceiptReturned
from ms4_es.domain.money import Cents, cents, dollars
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.domain.wording import brief_stored, counted, quoted
from ms4_es.domain.zone import Zone

Deposit = Item[DepositMade]
ReturnOf = Callable[[Payment], Item[ReceiptReturned] | None]


def over_or_short(deposit: DepositMade, receipts: Cents) -> Cents:
    """How much more a deposit accounts for than it holds. `receipts` is the sum of its receipts that the town took."""
    return cents(deposit.amount) + cents(deposit.fee or "0.00") - receipts - cents(deposit.from_cases or "0.00")


class Deposits:
    """Which deposit holds each payment. The payments are receipts, and what cases record under no such receipt."""

    def __init__(self, items: Sequence[Item[Event]], payments: Iterable[Payment] = ()) -> None:
        self.all = of_kind(items, DepositMade)
        self.banked = of_kind(items, PaymentsBanked)
        self.numbered = {item.fact.deposit: item for item in reversed(self.all)}
        payments = [*payments]
        self._receipts = {payment.receipt: payment for payment in payments if not payment.case}
        self.payments = [payment for payment in payments if not (payment.case and payment.receipt in self._receipts)]
        self._by_number: defaultdict[DocumentNumber, list[Payment]] = defaultdict(list)
        self._by_entry: dict[str, Payment] = {}
        for payment in self.payments:
            self._by_entry |= {str(payment.original): payment, str(payment.entry): payment}
            if payment.case and payment.receipt:
                self._by_number[DocumentNumber(payment.receipt)].append(payment)
        self.holder: dict[int, Deposit] = {}  # by the payment's entry
        self.contents: dict[int, list[Payment]] = {made.entry: [] for made in self.all}
        for made in self.all:
            for _, _, named in self._named_by(made):
                for payment in named:
                    if payment.entry not in self.holder:
                        self.holder[payment.entry] = made
                        self.contents[made.entry].append(payment)

    def _named_by(self, made: Deposit) -> Iterator[tuple[str, str, list[Payment]]]:
        """Each field and name in a deposit, with the payments that it stands for.

        A payment that is recorded later never gets into a deposit by bearing one of its numbers.
        """
        for number in made.fact.receipts:
            if number in self._receipts:
                yield "receipts", f"receipt {quoted(number)}", [self._receipts[number]]
                continue
            known = [p for p in self._by_number.get(DocumentNumber(number), ()) if p.original <= made.known_at]
            free = [p for p in known if self.holder.get(p.entry, made) is made and p.at[:10] <= made.fact.at[:10]]
            yield "receipts", f"receipt {quoted(number)}", free or known
        for number in made.fact.payments or ():
            payment = self._by_entry.get(number.lstrip("#"))
            found = [payment] if payment and payment.case and payment.original <= made.known_at else []
            yield "payments", f"the payment in entry {quoted(number)}", found

    def banked_by(self, original: int, at: str) -> Item[PaymentsBanked] | None:
        """The entry that says that some money went through the bank before deposits were tracked."""
        return next((item for item in self.banked if original <= item.known_at and at[:10] <= item.fact.through), None)

    def from_cases(self, made: Deposit) -> Cents:
        return sum(payment.amount for payment in self.contents[made.entry] if payment.case)

    def faults(self, made: Deposit, return_of: ReturnOf, zone: Zone) -> Iterator[Fault]:
        fact, name = made.fact, f"deposit {quoted(made.fact.deposit)}"
        if (first := self.numbered[fact.deposit]) is not made:
            message = f"{name} was made already, on {first.fact.at[:10]}; use the next number"
            yield Fault([first.entry, made.entry], "deposit", message)
        elif not (fact.receipts or fact.payments):
            yield Fault([made.entry], "receipts", f"{name} holds nothing; name its receipts")
        elif misfits := [*self._misfits(made, name, return_of, zone)]:
            yield from misfits
        else:
            yield from self._amounts(made, name)

    def _misfits(self, made: Deposit, name: str, return_of: ReturnOf, zone: Zone) -> Iterator[Fault]:
        earliest, latest = zone.span(made.fact.at)
        for field, which, payments in self._named_by(made):
            if not payments:
                fix = "record that payment, or take it out of the deposit"
                yield Fault([made.entry], field, f"{name} would hold {which}, which the town does not have; {fix}")
            for payment in payments:
                returned = return_of(payment)
                if (other := self.holder[payment.entry]) is not made:
                    fix = "to deposit a returned check again, take a new receipt for it" if returned else "leave it out"
                    message = f"{which} is in deposit {quoted(other.fact.deposit)} already; {fix}"
                    yield Fault([other.entry, made.entry], field, message)
                elif zone.span(payment.at)[0] > latest:
                    taken_on, made_on = brief_stored(payment.at), brief_stored(made.fact.at)
                    message = f"{which} was taken on {taken_on}, after {name} ({made_on}); check the times"
                    yield Fault(sorted([payment.entry, made.entry]), "at", message)
                elif returned and zone.span(returned.fact.at)[1] < earliest:
                    returned_on, made_on = brief_stored(returned.fact.at), brief_stored(made.fact.at)
                    message = f"{which} was returned on {returned_on}, before {name} ({made_on})"
                    yield Fault(sorted([returned.entry, made.entry]), "at", f"{message}; check the times")

    def _amounts(self, made: Deposit, name: str) -> Iterator[Fault]:
        fact, payments = made.fact, self.contents[made.entry]
        total, amount, fee = sum(payment.amount for payment in payments), cents(fact.amount), cents(fact.fee or "0.00")
        entries = sorted([made.entry, *(payment.entry for payment in payments)])
        by_hand = next((payment for payment in payments if payment.tender in ("cash", "check")), None)
        if fee and by_hand:
            message = f"{name} has a card processor's fee, and {by_hand.name} is {by_hand.tender}; deposit that apart"
            yield Fault(entries, "fee", message)
        elif (stated := cents(fact.from_cases or "0.00")) != self.from_cases(made):
            message = f"{name} holds {dollars(stated)} of cases' payments, and would hold"
            yield Fault(entries, "amount", f"{message} {dollars(self.from_cases(made))}; void the deposit first")
        elif total != amount + fee and not fact.discrepancy:
            sums = f"{dollars(amount)} and a fee of {dollars(fee)}" if fee else dollars(amount)
            fix = "correct one or the other, or explain the discrepancy to book it as over or short"
            yield Fault(entries, "amount", f"{name} is for {sums}, its receipts {dollars(total)}; {fix}")

    def banking_faults(self, banked: Item[PaymentsBanked]) -> Iterator[Fault]:
        """Its amount must be exact, so that the second person approves that sum and no other."""
        fact = banked.fact
        covered = [
            payment.amount
            for payment in self.payments
            if not (payment.history or payment.entry in self.holder)
            and self.banked_by(payment.original, payment.at) is banked
        ]
        if fact.through > fact.at[:10]:
            yield Fault([banked.entry], "through", f"{fact.through} is after {fact.at[:10]}; give an earlier day")
        elif sum(covered) != cents(fact.amount):
            found = f"{counted(len(covered), 'payment')}, for {dollars(sum(covered))}"
            message = f"what is undeposited through {fact.through} is {found}; check that sum against the bank"
            yield Fault([banked.entry], "amount", message)
