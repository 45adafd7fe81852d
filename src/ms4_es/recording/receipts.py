"""Keeps receipts, deposits and the cases in step, within one transaction.

A receipt causes a payment in each of its cases, and a returned check causes a return in each. Voiding either one voids
what it caused. Then each receipt and deposit that the batch affects is checked whole.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case import Case, voided_already
from ms4_es.domain.cashiering.bank_rows import explanation_faults
from ms4_es.domain.cashiering.deposits import Deposit, Deposits
from ms4_es.domain.cashiering.items import Fault, Item, live_items, of_kind
from ms4_es.domain.cashiering.payments import Payment
from ms4_es.domain.cashiering.receipt import NUMBER_LIMIT, Receipt, shares_of
from ms4_es.domain.events.books import DEPOSITS, RECEIPTS, receipt_stream
from ms4_es.domain.money import Cents, decimal
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.domain.wording import listed, quoted
from ms4_es.law.ordinance.town import Town
from ms4_es.recording.parse import Filing, Problems
from ms4_es.recording.references import target_of
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.payments import case_cash
from ms4_es.store.lookups.streams import Streams, any_under, cases_naming, spellings, streams_named, streams_under

Items = list[Item[e.Event]]


def _receipt_named(town: str | None, fact: e.Event) -> str | None:
    """The stream of the receipt that a case's fact would be a part of."""
    if (type(fact) is e.FinePaid or type(fact) is e.PaymentReturned) and fact.receipt:
        return receipt_stream(town or "", fact.receipt)
    return None


def respell_receipts(session: LedgerSession, new: Sequence[Filing]) -> None:
    """Writes the number of each receipt that the town took as it was first written, so that r-1 names R-1."""
    naming: defaultdict[str, list[Filing]] = defaultdict(list)
    for filing in new:
        if "receipt" in filing.fields or "receipts" in filing.fields:
            naming[filing.town or ""].append(filing)
    for town, filings in naming.items():
        texts = {
            text for filing in filings for text in filing.fields.get("receipts") or [filing.fields.get("receipt", "")]
        }
        taken = spellings(session.database, receipt_stream(town, ""), {*map(DocumentNumber, texts)})
        for filing in filings:
            if filing.kind is e.ReceiptTaken:
                taken.setdefault(DocumentNumber(filing.fields["receipt"]), [filing.fields["receipt"]])
        for filing in filings if taken else ():
            if filing.kind is e.DepositMade:
                numbers = dict.fromkeys(_as_taken(text, taken) for text in filing.fields["receipts"])
                filing.built = replace(filing.fact, receipts=tuple(numbers))
            else:
                filing.built = replace(filing.fact, receipt=_as_taken(filing.fields["receipt"], taken))
                filing.receipt_is_taken = DocumentNumber(filing.fields["receipt"]) in taken


def _as_taken(text: str, taken: Mapping[DocumentNumber, Sequence[str]]) -> str:
    """A ledger of an earlier format may have two receipts that differ only in spelling, and each keeps its own."""
    written = taken.get(DocumentNumber(text), [text])
    return text if text in written else written[0]


class Cashiering:
    """The work of one batch. It adds to `new`, which must be numbered, and to the batch's stored `cases`."""

    def __init__(
        self,
        session: LedgerSession,
        new: list[Filing],
        cases: dict[str, Case],
        towns: Mapping[str, Town],
        problems: Problems,
    ) -> None:
        self.session, self.new, self.cases, self.towns, self.problems = session, new, cases, towns, problems
        self.head = session.log.head()
        self.streams: Streams = {}
        self.filed: defaultdict[str, list[Filing]] = defaultdict(list)  # by stream: the new facts that bear on it
        self.parts: defaultdict[str, Items] = defaultdict(list)  # by stream: the cases' stored facts
        self.voids: dict[int, Filing] = {}  # by the entry that each voids
        self.causes: dict[int, Filing] = {}  # the row that brought about each part
        self.voided_payments: list[Filing] = []  # the voids of cases' stored payments
        self.counts: Counter[int] = Counter()
        self.opened = {filing.case: filing.town for filing in new if filing.case}

    def settle(self) -> dict[str, int]:
        """Returns how many stored entries each stream of the books has, among those that the batch adds to."""
        concerned = self._gather()
        self._check_unnamed_returns()
        if not concerned:
            return {}
        given = len(self.new)
        self._load(self.filed)
        own = {filing.stream for filing in self.new}
        receipts = [name for name in self.filed if name.startswith(RECEIPTS) and (self.streams[name] or name in own)]
        self._load_parts(receipts)
        for name, filings in self.filed.items():
            drafts = [filing.draft() for filing in filings if filing.stream]
            for number, field, message in voided_already(self.streams[name], drafts):
                self.problems.add(self.new[number - self.head - 1], field, message)
        for name in receipts:
            self._settle_receipt(name)
        for town in self.towns.values():
            self._check_deposits(town, receipts)
        self._check_ids(self.new[:given], self.new[given:])
        return {name: len(entries) for name, entries in self.streams.items()}

    def _check_unnamed_returns(self) -> None:
        """Leaving out the receipt's number does not let cash bounce."""
        for filing in self.new:
            if filing.kind is e.PaymentReturned and not filing.fields.get("receipt") and filing.case in self.cases:
                case = self.cases[filing.case]
                facts = [item.fact for item in live_items(case.entries) if item.entry not in self.voids]
                facts += [other.fact for other in self.new if other.case == case.id]
                names = {receipt_stream(case.town, fact.receipt or "") for fact in facts if type(fact) is e.FinePaid}
                stored = streams_named(self.session.database, names, self.head)
                takings = [Receipt(name, live_items(stored.get(name, []))).taken for name in names]
                if takings and all(taken and taken.fact.tender == "cash" for taken in takings):
                    message = f"case {case.id} was paid only in cash, which can't bounce; name the check's receipt"
                    self.problems.add(filing, "receipt", f"{message}, or record a refund if it was paid back")

    def _check_ids(self, given: Sequence[Filing], parts: Sequence[Filing]) -> None:
        taken = {filing.id for filing in given} | self.session.log.with_ids(part.id or "" for part in parts).keys()
        for part in parts:
            if part.id in taken:
                self.problems.add(part, "id", f"its part needs the id {quoted(part.id)}, which is taken; give another")

    def _gather(self) -> bool:
        """Sorts the new facts by stream, and says whether the books are concerned at all."""
        for other in self.new:
            if isinstance(fact := other.fact, e.Bookkeeping):
                other.stream = fact.stream
                if isinstance(fact, e.OfReceipt) and len(fact.receipt) > NUMBER_LIMIT:
                    self.problems.add(other, "receipt", f"use a number of at most {NUMBER_LIMIT} characters")
                elif type(fact) is e.BankRowsExplained:
                    for field, message in explanation_faults(fact):
                        self.problems.add(other, field, message)
                elif type(fact) is e.AnnualReportFiled and (fact.known_at or 0) > self.head:
                    self.problems.add(other, "known_at", f"the ledger has entries 1 to {self.head}; give one of those")
            elif other.kind is e.EntryVoided:
                self.voids[target_of(other)] = other
        stored = {entry.entry: entry for entry in self.session.log.entries(n for n in self.voids if n <= self.head)}
        for filing in self.new:
            subject = (
                self.new[n - self.head - 1] if (n := self._voided_by(filing)) > self.head else stored.get(n, filing)
            )
            filing.stream = subject.stream if isinstance(subject.fact, e.Bookkeeping) else None
            if name := filing.stream or _receipt_named(subject.town, subject.fact):
                self.filed[name].append(filing)
            if filing.kind is e.EntryVoided and type(subject.fact) is e.FinePaid:
                self.voided_payments.append(filing)
        if self.voided_payments or any(filing.stream for filing in self.new):
            return True
        return bool(self.filed) and any_under(self.session.database, RECEIPTS)

    @staticmethod
    def _voided_by(filing: Filing) -> int:
        return target_of(filing) if filing.kind is e.EntryVoided else 0

    def _load(self, names: Iterable[str]) -> None:
        wanted = {name for name in names if name not in self.streams}
        self.streams |= {name: [] for name in wanted} | streams_named(self.session.database, wanted, self.head)

    def _load_parts(self, receipts: Sequence[str]) -> None:
        if not receipts:
            return
        facts = [entry.fact for name in receipts for entry in self.streams[name]]
        facts += [filing.fact for name in receipts for filing in self.filed[name]]
        wanted = {share.case for fact in facts if type(fact) is e.ReceiptTaken for share in shares_of(fact)}
        wanted |= cases_naming(
            self.session.database, "receipt", {DocumentNumber(name.split(":", 2)[2]) for name in receipts}, self.head
        )
        self.cases |= {case.id: case for case in self.session.log.cases(wanted - self.cases.keys(), self.head)}
        for case in self.cases.values():
            for item in live_items(case.entries):
                if name := _receipt_named(case.town, item.fact):
                    self.parts[name].append(item)

    def _items(self, name: str, without: Container[int]) -> Items:
        filed = [filing for filing in self.filed.get(name, ()) if filing.kind is not e.EntryVoided]
        items = live_items(self.streams[name]) + self.parts.get(name, [])
        items += [Item(filing.entry, filing.id or "", filing.case, filing.fact, filing.part_of) for filing in filed]
        return [item for item in items if item.entry not in without]

    def _receipt(self, name: str) -> Receipt:
        """As it would stand."""
        return Receipt(name.split(":", 2)[2], self._items(name, self.voids))

    def _settle_receipt(self, name: str) -> None:
        town = self.towns[name.split(":")[1]]
        gone = [item for item in live_items(self.streams[name]) if item.entry in self.voids]
        faults = len(self.problems)
        if len(self._receipt(name).takings) < 2:
            self._apply(name, next(iter(of_kind(gone, e.ReceiptTaken)), None))
        self._bounce(name, of_kind(gone, e.ReceiptReturned))
        receipt = self._receipt(name)
        if len(self.problems) > faults:
            return
        if receipt.taken is None and (voided := of_kind(gone, e.ReceiptTaken)):
            left: Items = [*receipt.payments, *receipt.bounces, *receipt.refunds, *receipt.returns]
            first = self.streams[name][0].transaction[0]  # a payment from before it stands by itself again
            if orphans := sorted(item.entry for item in left if item.entry >= first):
                message = f"receipt {quoted(receipt.number)} is needed by entry {listed(map(str, orphans))}"
                self.problems.add(self.voids[voided[0].entry], "entry", f"{message}; void that first")
        else:
            faults_found = [*receipt.cash_bounces(self.head)] or receipt.faults(town.zone)
            self._report(faults_found, self.filed[name])

    def _apply(self, name: str, old: Item[e.ReceiptTaken] | None) -> None:
        """A correction leaves alone each share that it does not change."""
        receipt = self._receipt(name)
        taken = receipt.taken if receipt.taken and receipt.taken.entry > self.head else None
        wanted = shares_of(taken.fact) if taken else []
        for share in shares_of(old.fact) if old else ():
            assert old is not None
            payment = receipt.payment_for(share, old.fact.at)
            if taken and share in wanted and (payment is None or taken.fact.at == old.fact.at):
                wanted.remove(share)
            elif payment and payment.entry not in self.voids:
                self._void(name, self.voids[old.entry], payment)
        for share in wanted:
            assert taken is not None
            fields = {"amount": share.amount, "number": share.number, "party": share.party}
            self._cash(name, taken, e.FinePaid, share.case, fields)

    def _bounce(self, name: str, old: Sequence[Item[e.ReceiptReturned]]) -> None:
        for returned in old:
            for bounce in self._receipt(name).bounces:
                if bounce.caused_by == returned.id:
                    self._void(name, self.voids[returned.entry], bounce)
        receipt = self._receipt(name)
        if receipt.taken and len(receipt.returns) == 1 and receipt.returns[0].entry > self.head:
            for case, fields in receipt.still_paid():
                self._cash(name, receipt.returns[0], e.PaymentReturned, case, fields)

    def _cash(self, name: str, cause: Item[e.OfReceipt], kind: type[e.Cash], case: str, fields: dict[str, Any]) -> None:
        filing, fact = self.new[cause.entry - self.head - 1], cause.fact
        town = self.cases[case].town if case in self.cases else self.opened.get(case)
        if town is None:
            self.problems.add(filing, "applied", f"there is no case {quoted(case)}; {self.session.case_hint(case)}")
        elif town != fact.town:
            message = f"case {case} is in {town}, and the receipt in {fact.town}; take a receipt for each town"
            self.problems.add(filing, "applied", message)
        else:
            self._add(name, filing, kind, case, fields | {"at": fact.at, "by": fact.by, "receipt": fact.receipt})

    def _void(self, name: str, cause: Filing, item: Item[e.Event]) -> None:
        void = self._add(name, cause, e.EntryVoided, item.case or "", cause.fields | {"entry": item.entry})
        void.target, self.voids[item.entry] = item.entry, void

    def _add(self, name: str, cause: Filing, kind: type[e.Event], case: str, fields: dict[str, Any]) -> Filing:
        self.counts[cause.entry] += 1
        given = {field: value for field, value in fields.items() if value is not None}
        where = ", ".join(filter(None, (cause.where, f"case {case}")))
        filing = Filing(where, (), None, kind, cause.order, given, {}, case, town=cause.town, built=kind(**given))
        filing.id, filing.entry = f"{cause.id}/part/{self.counts[cause.entry]}", self.head + len(self.new) + 1
        filing.part_of, filing.receipt_is_taken, self.causes[filing.entry] = cause.id, True, cause
        filing.numbered_before = cause.numbered
        self.new.append(filing)
        self.filed[name].append(filing)
        return filing

    def _check_deposits(self, town: Town, receipts: Iterable[str]) -> None:
        """The new ones, and those that hold a payment which the batch corrects, voids or returns."""
        name, prefix = DEPOSITS + town.id, receipt_stream(town.id, "")
        changed = [
            filing
            for receipt in receipts
            for filing in self.filed[receipt]
            if receipt.startswith(prefix) and filing.stream
        ]
        unpaid = [filing for filing in self.voided_payments if filing.town == town.id]
        if not (changed or unpaid or name in self.filed):
            return
        self._load([name])
        items, streams = self._items(name, self.voids), {filing.stream for filing in changed}
        affected = [
            made
            for made in of_kind(items, e.DepositMade)
            if made.entry > self.head
            or any(prefix + number in streams for number in made.fact.receipts)
            or (made.fact.from_cases and (unpaid or any(filing.kind is e.ReceiptTaken for filing in changed)))
        ]
        banked = [item for item in of_kind(items, e.PaymentsBanked) if item.entry > self.head]
        if not (affected or banked):
            return
        payments = self._payments(town.id, affected, all_receipts=bool(banked))
        filled = Deposits(items, payments)
        for made in (made for made in affected if made.entry > self.head):
            self._fill_in(self.new[made.entry - self.head - 1], filled.from_cases(made))
        deposits, entries = Deposits(self._items(name, self.voids), payments), {made.entry for made in affected}
        for made in (made for made in deposits.all if made.entry in entries):
            numbers = {prefix + number for number in made.fact.receipts}
            causes = [filing for filing in changed if filing.stream in numbers] + unpaid + changed
            faults = deposits.faults(made, lambda payment: self._return_of(prefix, payment), town.zone)
            self._report(faults, causes, or_else=causes[0] if causes else None)
        for item in deposits.banked:
            if item.entry > self.head:
                self._report(deposits.banking_faults(item), ())

    def _payments(self, town: str, deposits: Sequence[Deposit], *, all_receipts: bool) -> list[Payment]:
        """The receipts that some deposits name, as they would stand, and the cases' payments if they may hold any."""
        prefix, payments = receipt_stream(town, ""), list[Payment]()
        names = {prefix + number for made in deposits for number in made.fact.receipts}
        self._load(names)
        from_cases = any(made.fact.payments or made.fact.from_cases for made in deposits)
        if all_receipts or from_cases or not all(self._receipt(name).taken for name in names):
            stored = case_cash(self.session.log, self.head)
            payments += [payment for payment in stored.payments(town) if payment.entry not in self.voids]
            for filing in self.new:
                if type(fact := filing.fact) is e.FinePaid and filing.town == town and filing.entry not in self.voids:
                    replaced = stored.originals.get(filing.replaces or 0)
                    original = replaced.entry if replaced else filing.entry
                    history = original in stored.history or filing.case not in self.cases
                    payments.append(Payment.of(filing.entry, original, fact, filing.case)._replace(history=history))
            self.streams |= streams_under(self.session.database, prefix, self.head)
            self._load(name for name in self.filed if name.startswith(prefix))
            names = {name for name in self.streams if name.startswith(prefix)}
        takings = filter(None, (self._receipt(name).taken for name in names))
        return payments + [Payment.of(taken.entry, taken.entry, taken.fact) for taken in takings]

    def _return_of(self, prefix: str, payment: Payment) -> Item[e.ReceiptReturned] | None:
        return None if payment.case else next(iter(self._receipt(f"{prefix}{payment.receipt}").returns), None)

    @staticmethod
    def _fill_in(deposit: Filing, from_cases: Cents) -> None:
        if from_cases:
            deposit.settle(deposit.draft().filled(from_cases=str(decimal(from_cases))))
        else:
            deposit.built = replace(deposit.fact, from_cases=None)

    def _report(self, faults: Iterable[Fault], causes: Sequence[Filing], or_else: Filing | None = None) -> None:
        """Reports each error on the newest fact involved, or on the void that caused it."""
        for entries, field, message in faults:
            voids = [cause for cause in causes if cause.kind is e.EntryVoided]
            if entries[-1] > self.head:
                cause = self.causes.get(entries[-1]) or self.new[entries[-1] - self.head - 1]
                shared_out = cause.kind is e.ReceiptTaken and entries[-1] in self.causes and field == "amount"
                self.problems.add(cause, "applied" if shared_out else field, message)
            elif voids:
                self.problems.add(voids[0], "entry", message)
            elif or_else:
                self.problems.add(or_else, "receipt", message)
