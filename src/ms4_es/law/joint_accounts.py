"""Shares each payment, return, refund, waiver and write-off among the accounts of a party (reading).

A party has its own account, and one for each group with which it owes a joint bill. A sum goes to the account that it
names, then to the party's own, then to its others. Money that goes back undoes the shares that its payment made.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.parties import RESPONDENT, Debtors, members
from ms4_es.domain.money import Cents, cents, decimal
from ms4_es.domain.zone import Instant
from ms4_es.law.position import PartyPosition
from ms4_es.law.record import CaseRecord

Sum = e.Cash | e.FineWaived | e.DebtWrittenOff
Shares = Counter[str]  # by debtor


class _Payment(NamedTuple):
    fact: e.Cash
    unreturned: Shares  # a check bounces whole, whatever was refunded from it
    refundable: Shares


class _Account:
    """One debtor's facts so far. It is worked out again only when its last position can't settle a question."""

    def __init__(self, record: CaseRecord) -> None:
        self._record = record
        self._waiting: list[AnyFact] = []
        self._position: PartyPosition | None = None  # None once anything but a payment has changed the account
        self._paid_since = 0

    def add(self, act: AnyFact) -> None:
        self._waiting.append(act)
        if type(act.fact) is e.FinePaid:
            self._paid_since += cents(act.fact.amount)
        elif not isinstance(act.fact, e.NO_LEGAL_EFFECT):
            self._position = None

    def position(self) -> PartyPosition:
        if self._waiting or self._position is None:
            self._record = self._record.after(self._waiting)
            self._position, self._waiting, self._paid_since = PartyPosition.of(self._record), [], 0
        return self._position

    def owed(self, most: Cents, now: Instant) -> Cents:
        """What it owes, up to a sum. Payments since its last position can have spared only late charges."""
        if self._position and self._record.acts:
            account = self._position.account
            totals, then = account.totals(now), account.totals(self._record.acts[-1].at)
            at_most = totals.balance - self._paid_since
            at_least = at_most - (totals.penalties + totals.interest - then.penalties - then.interest)
            if at_least >= most or at_least == at_most or at_most <= 0:
                return max(0, min(most, at_most))
        return max(0, min(most, self.position().account.totals(now).balance))

    def unpaid_on(self, bill: str, most: Cents, now: Instant) -> Cents:
        """What is unpaid of one bill, up to a sum."""
        if self._position:
            unpaid = self._position.allocation.unpaid(now, "bill", number=bill)
            if unpaid == 0 or unpaid - self._paid_since >= most:
                return min(most, unpaid)
        return min(most, self.position().allocation.unpaid(now, "bill", number=bill))


class Accounts:
    """Every debtor's account in a case, as its facts come in order."""

    def __init__(self, records: dict[str, CaseRecord], whose: Debtors) -> None:
        self.debtors = [*records]
        self._whose = whose
        self._accounts = {debtor: _Account(record) for debtor, record in records.items()}
        self._of_party: dict[str, list[str]] = {}
        for debtor in records:
            for party in members(debtor):
                self._of_party.setdefault(party, []).append(debtor)
        self._payments: dict[str, list[_Payment]] = {}  # by payer
        self._freed: dict[int, tuple[str | None, str]] = {}  # by decision: a party, and the account that it doesn't owe

    def add(self, debtor: str, act: AnyFact) -> None:
        if debtor in self._accounts:
            self._accounts[debtor].add(act)

    def position(self, debtor: str) -> PartyPosition:
        return self._accounts[debtor].position()

    def note_ruling(self, act: AnyFact) -> None:
        fact = act.fact
        if isinstance(fact, e.DecisionEntered) and fact.outcome == "not_liable" and "," in self._whose.of(fact):
            self._freed[act.entry] = fact.party, self._whose.of(fact)
        elif isinstance(fact, e.DecisionVacated):
            self._freed.pop(fact.entry, None)

    def share_out(self, act: AnyFact, fact: Sum) -> None:
        payer, named = self._whose.payer(fact), self._whose.of(fact)
        own = self._of_party.get(payer, [])
        owed = [debtor for debtor in own if (payer, debtor) not in self._freed.values()]
        debtors = [debtor for debtor in dict.fromkeys([named, payer, *owed]) if debtor in own]
        if len(own) < 2:
            shares = Counter(dict.fromkeys(own or [RESPONDENT], cents(fact.amount)))
        elif isinstance(fact, e.FinePaid):
            shares = self._paid(fact, payer, debtors, act.at)
            self._payments.setdefault(payer, []).append(_Payment(fact, shares.copy(), shares.copy()))
        elif isinstance(fact, e.Cash):
            shares = self._taken_back(fact, payer, act.at)
        else:
            shares = self._forgiven(act, fact, debtors)
        for debtor, share in shares.items():
            if share:
                self.add(debtor, replace(act, fact=replace(fact, amount=str(decimal(share)))))

    def _paid(self, fact: e.Cash, payer: str, debtors: Sequence[str], now: Instant) -> Shares:
        left, shares = cents(fact.amount), Shares()
        if fact.number and debtors[0] != payer:  # after the bill that it names, fines come before the other bills
            shares[debtors[0]] = self._accounts[debtors[0]].unpaid_on(fact.number, left, now)
            left, debtors = left - shares.total(), [payer, debtors[0], *debtors[2:]]
        for debtor in debtors:
            if left:
                share = max(0, self._accounts[debtor].owed(left + shares[debtor], now) - shares[debtor])
                shares[debtor] += share
                left -= share
        shares[payer] += left
        return shares

    def _taken_back(self, fact: e.Cash, payer: str, now: Instant) -> Shares:
        """The payments that match best give way, latest first. A refund comes out of any credit that they left."""
        left, shares, refund = cents(fact.amount), Shares(), isinstance(fact, e.RefundIssued)
        payments = sorted(
            [*reversed(self._payments.get(payer, []))],
            key=lambda payment: (
                not (fact.number and payment.fact.number == fact.number),
                payment.unreturned.total() != cents(fact.amount),
            ),
        )
        named = [payment for payment in payments if fact.receipt and payment.fact.receipt == fact.receipt]
        credit = Shares()
        for debtor in self._of_party[payer] if refund else ():
            credit[debtor] = -self.position(debtor).account.totals(now).balance
        for group in (named, payments):
            for from_credit in (True, False) if refund else (False,):
                for payment in group:
                    source = payment.refundable if refund else payment.unreturned
                    for debtor in reversed(source) if left else ():
                        share = min(left, source[debtor])
                        if from_credit:
                            share = max(0, min(share, credit[debtor] - shares[debtor]))
                        payment.refundable[debtor] = max(0, payment.refundable[debtor] - share)
                        payment.unreturned[debtor] -= 0 if refund else share
                        shares[debtor] += share
                        left -= share
        shares[payer] += left
        return shares

    def _forgiven(self, act: AnyFact, fact: Sum, debtors: Sequence[str]) -> Shares:
        """A write-off may name the balance at its day's end, so what it has left over goes to that day's charges."""
        left, shares, writing_off = cents(fact.amount), Shares(), isinstance(fact, e.DebtWrittenOff)
        zone = self.position(debtors[0]).record.zone
        for now in (act.at, zone.end_of(act.day)) if writing_off else (act.at,):
            for debtor in debtors:
                totals = self.position(debtor).account.totals(now)
                room = totals.balance - (totals.written_off if writing_off else 0) - shares[debtor]
                shares[debtor] += (share := max(0, min(left, room)))
                left -= share
        shares[debtors[0]] += left
        return shares
