"""What a transaction took from the town. It is judged by its effect, supposing that nothing more is recorded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple

from ms4_es.access import routine
from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.cashiering.items import live_items
from ms4_es.domain.cashiering.receipt import Receipt
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events.books import receipt_stream
from ms4_es.domain.money import Cents, cents, dollars
from ms4_es.domain.wording import listed, normalized, plain
from ms4_es.domain.zone import HORIZON, HOUR, Instant, instant_of
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.ordinance.town import Town
from ms4_es.law.position import PartyPosition
from ms4_es.law.receivables.postings import Totals
from ms4_es.law.receivables.time_to_pay import last_day_to_pay, payables_in
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import streams_named
from ms4_es.workers import chunks

_YEAR = 365 * 24 * HOUR
_USUAL_FEE_PERCENT = 5  # a card processor's fee above this, plus 50 cents a receipt, counts as a shortage


class Reduction(NamedTuple):
    entry: AnyEntry  # of several in one transaction, the one that took off most
    case: str | None  # None for cash that no case holds
    town: str
    amount: Cents  # what it took off on the day of recording, which may be nothing
    undid: str  # in words
    routine: bool
    approver: str | None
    delay_days: int  # from the day on which it takes effect to the day of recording
    in_a_year: Cents  # what it will have taken off a year later

    @property
    def recorded(self) -> datetime:
        return datetime.fromisoformat(self.entry.recorded_at).replace(microsecond=0)

    @property
    def authenticated(self) -> bool:
        """Whether the approver is an account that approved a proposal. Otherwise it is a name that someone typed."""
        return bool(self.entry.authority and self.entry.authority.approver)


class _Loss(NamedTuple):
    """How much worse off the town is in one position of a case than in another."""

    today: Cents
    in_a_year: Cents
    weakened: tuple[str, ...]  # each way in which the debt is harder to collect

    def exceeds(self, amount: Cents) -> bool:
        return self.today > amount or self.in_a_year > amount or bool(self.weakened)


def reductions_of(session: LedgerSession, entries: Sequence[AnyEntry]) -> Iterator[Reduction]:
    """The reductions in a transaction that is not yet stored."""
    head, towns = session.log.head(), session.towns(session.log.head())
    of_case: defaultdict[str, list[AnyEntry]] = defaultdict(list)
    of_town: defaultdict[str, list[AnyEntry]] = defaultdict(list)
    of_books: defaultdict[str, list[AnyEntry]] = defaultdict(list)
    for entry in entries:
        if entry.case:
            of_case[entry.case].append(entry)
        elif entry.stream:
            of_books[entry.stream].append(entry)
        elif entry.town in towns and changes_the_law(entry, towns[entry.town]):
            of_town[entry.town].append(entry)
    amended = towns | {name: Town([*towns[name].entries, *new]) for name, new in of_town.items()}
    for names in chunks(
        sorted({*of_case, *(case for town in of_town for case in session.log.case_ids_in(town, head))})
    ):
        stored = {case.id: case for case in session.log.cases(names, head)}
        for name in names:
            case = stored.get(name, Case()).evolve(of_case[name])
            before = CaseFile(stored[name], towns[stored[name].town]) if name in stored else None
            if of_case[name] or (before and may_touch(of_town[case.town], before)):
                new = sorted([*of_case[name], *of_town[case.town]], key=lambda entry: entry.entry)
                yield from reductions_by(new, before, CaseFile(case, amended[case.town]))
    streams = streams_named(session.database, of_books, head)
    for name, new in of_books.items():
        yield from cash_reductions(session, streams.get(name, []), new, entries)


def reductions_by(new: Sequence[AnyEntry], before: CaseFile | None, after: CaseFile) -> list[Reduction]:
    """The reductions in one case. Each new negative adjustment is one, and whatever else was lost is one more."""
    now = instant_of(datetime.fromisoformat(new[0].recorded_at))
    acting = [entry for entry in new if not isinstance(entry.fact, e.NO_LEGAL_EFFECT)] or [*new]
    payments = [entry for entry in acting if type(entry.fact) is e.FinePaid]
    judge = _Judge(now, paid=bool(payments), timely=all(routine.is_timely(entry, after) for entry in payments))
    earlier, position = before.at(now) if before else None, after.at(now)
    loss, adjustments = judge.loss(earlier, position), _new_adjustments(new, earlier, position)
    if not (loss.exceeds(0) or adjustments):
        return []
    is_routine = {entry.entry: routine.is_routine(entry, after) for entry in acting}
    amounts = {entry.entry: adjustments.pop(entry.entry) for entry in acting if entry.entry in adjustments}
    adjusted = sum(amounts.values())
    rest = max(0, loss.today - adjusted if loss.today else sum(adjustments.values()))
    lead = None
    if len(acting) == 1:
        lead = acting[0].entry
        amounts[lead] = loss.today or adjusted + rest
    elif rest or loss.exceeds(adjusted):
        lead = judge.main_cause(is_routine, earlier, after, adjusted)
        amounts[lead] = amounts.get(lead, 0) + rest
    reductions = []
    for entry in (entry for entry in acting if entry.entry in amounts):
        amount = amounts[entry.entry]
        later = max(0, loss.in_a_year - loss.today) if entry.entry == lead else 0
        words = [_describe_change(earlier, position, now)] if earlier and amount and amount == loss.today else []
        if amount and not words:
            words.append(f"an adjustment of {dollars(-amount)}")
        if later:
            words.append(f"{dollars(amount + later)} less would be owed in a year")
        reductions.append(
            Reduction(
                entry=entry,
                case=after.case.id,
                town=after.town.id,
                amount=amount,
                undid="; ".join([*words, *(loss.weakened if entry.entry == lead else ())]),
                routine=is_routine[entry.entry] and not (entry.authority and entry.authority.proposal),
                approver=routine.second_person(entry, after),
                delay_days=routine.delay_of(entry, after),
                in_a_year=amount + later,
            )
        )
    return reductions


class _Judge(NamedTuple):
    """Compares positions at the time of recording. Interest and penalties that a payment saves are no loss."""

    now: Instant
    paid: bool  # the transaction has a payment
    timely: bool  # each of its payments was entered within the routine days

    def loss(self, before: CasePosition | None, after: CasePosition | None) -> _Loss:
        was, stands = _by_debtor(before), _by_debtor(after)
        today = in_a_year = 0
        weakened: list[str] = []
        for debtor in was | stands:
            old, new = was.get(debtor), stands.get(debtor)
            today += _fall(old, new, self.now, late_charges=not (self.paid and self.timely))
            in_a_year += _fall(old, new, self.now + _YEAR, late_charges=not self.paid) if old else 0
            if new and new.account.totals(self.now + _YEAR).balance > 0:
                weakened += _weakenings(old, new)
        if before and after and _liens(after) < _liens(before) and any(map(_has_an_unpaid_bill, after.parties)):
            weakened.append(f"the unpaid lien goes from {dollars(_liens(before))} to {dollars(_liens(after))}")
        return _Loss(today, max(today, in_a_year), tuple(dict.fromkeys(weakened)))

    def main_cause(
        self, is_routine: dict[int, bool], before: CasePosition | None, after: CaseFile, adjusted: Cents
    ) -> int:
        """The entry that cost most. It is a routine one only if the others alone cost no more than `adjusted`."""

        def without(left_out: Iterable[int]) -> CasePosition | None:
            numbers = set(left_out)
            entries = [entry for entry in after.case.entries if entry.entry not in numbers]
            of_town = [entry for entry in after.town.entries if entry.entry not in numbers]
            town = after.town if len(of_town) == len(after.town.entries) else Town(of_town)
            return CaseFile(Case(entries), town).at(self.now) if entries else None

        numbers = [*is_routine]
        routine_ones = [number for number in numbers if is_routine[number]]
        suspects = [number for number in numbers if not is_routine[number]]
        if routine_ones and not (suspects and self.loss(before, without(routine_ones)).exceeds(adjusted)):
            suspects = routine_ones
        if len(suspects) == 1:
            return suspects[0]

        def cost_of(number: int) -> tuple[Cents, Cents, int]:
            place = numbers.index(number)
            loss = self.loss(without(numbers[place:]), without(numbers[place + 1 :]))
            return loss.today, loss.in_a_year, len(loss.weakened)

        return max(suspects, key=cost_of)


def _by_debtor(position: CasePosition | None) -> dict[str, PartyPosition]:
    return {party.record.debtor: party for party in position.parties} if position else {}


def _fall(before: PartyPosition | None, after: PartyPosition | None, at: Instant, *, late_charges: bool) -> Cents:
    """How much less one debtor is charged or has paid, or how much more is written off."""
    was, stands = (party.account.totals(at) if party else Totals() for party in (before, after))
    charged = (was.balance + was.paid) - (stands.balance + stands.paid)
    if not late_charges:
        charged -= (was.interest + was.penalties) - (stands.interest + stands.penalties)
    return max(max(charged, 0) + max(was.paid - stands.paid, 0), stands.written_off - was.written_off)


def _weakenings(before: PartyPosition | None, after: PartyPosition) -> Iterator[str]:
    """The ways in which one debtor's debt has become harder to collect."""
    agreed = [_terms(act.fact) for act in before.record.of(e.InstallmentsAgreed)] if before else []
    for act in after.record.of(e.InstallmentsAgreed):
        if _terms(act.fact) not in agreed:
            yield f"payment is put off to {act.fact.count} installments from {act.fact.first_due}"
    if before is None:
        return
    old, new = before.record.particulars, after.record.particulars
    names = [(old.respondent, new.respondent), *([(old.owner, new.owner)] if before.record.of(e.CostsBilled) else [])]
    for was, name in names:
        if was and normalized(was) != normalized(name or ""):
            yield f"the debt of {was} passes to {name or 'nobody'}"
    due = _due_dates(after)
    for number, was_due in _due_dates(before).items():
        if due.get(number, was_due) > was_due:
            yield f"payment of {number} is put off"


def _terms(agreement: e.InstallmentsAgreed) -> tuple[object, ...]:
    return agreement.count, agreement.first_due, agreement.number, agreement.amount


def _due_dates(party: PartyPosition) -> dict[str, Instant]:
    """When each citation and bill must be paid. One that is not yet served, or is under appeal, has no date."""
    payables = [payable for payable in payables_in(party.record, party.citations) if not payable.withdrawn]
    ends = {payable.act.fact.number: last_day_to_pay(party.record, payable) for payable in payables}
    return {number: end.at if end else HORIZON for number, end in ends.items()}


def _liens(position: CasePosition) -> Cents:
    total = 0
    for act in position.record.of(e.LienRecorded, e.LienReleased):
        total = total + cents(act.fact.amount) if type(act.fact) is e.LienRecorded else 0
    return total


def _has_an_unpaid_bill(party: PartyPosition) -> bool:
    return any(bill.fact.number not in party.allocation.covers for bill in party.record.of(e.CostsBilled))


def _negative_adjustments(position: CasePosition | None) -> dict[int, Cents]:
    sums: defaultdict[int, Cents] = defaultdict(int)
    for posting in position.account.postings if position else ():
        if posting.account == "adjustments":
            sums[posting.entry] -= posting.run.each * posting.run.times
    return {entry: amount for entry, amount in sums.items() if amount > 0}


def _new_adjustments(new: Sequence[AnyEntry], before: CasePosition | None, after: CasePosition) -> dict[int, Cents]:
    """By entry. A corrected one counts for what it adds. An older one counts if it only now takes something off."""
    if not (negative := _negative_adjustments(after)):
        return {}
    earlier, replaced = _negative_adjustments(before), {entry.entry: entry.replaces or 0 for entry in new}
    added = {entry: amount - earlier.get(replaced.get(entry, 0), 0) for entry, amount in negative.items()}
    return {entry: amount for entry, amount in added.items() if amount > 0 and entry not in earlier}


def _describe_change(before: CasePosition, after: CasePosition, now: Instant) -> str:
    changes = []
    was, stands = _by_debtor(before), _by_debtor(after)
    for debtor in was | stands:
        old, new = (side[debtor].account.totals(now) if debtor in side else Totals() for side in (was, stands))
        whose = f" of party {debtor}" if len(was | stands) > 1 else ""
        for name, old_sum, new_sum in zip(Totals._fields, old, new, strict=True):
            if old_sum != new_sum:
                changes.append(f"{plain(name)}{whose} from {dollars(old_sum)} to {dollars(new_sum)}")
    return listed(changes)


def changes_the_law(entry: AnyEntry, town: Town) -> bool:
    """Whether an entry of a town adopts a pack, closes its offices for a day, or voids such a closure."""
    return type(entry.fact) is e.RulesAdopted or _closure_in(entry, town) is not None


def may_touch(of_town: Sequence[AnyEntry], file: CaseFile) -> bool:
    """A closure bears only on a case that was counting days on that day."""
    closures = [_closure_in(entry, file.town) for entry in of_town]
    if not file.acts or None in closures:
        return bool(file.acts)
    days = [date.fromisoformat(closure.date).toordinal() for closure in closures if closure]
    return any(file.acts[0].day <= day <= file.counted_to for day in days)


def _closure_in(entry: AnyEntry, town: Town) -> e.OfficeClosed | None:
    fact = entry.fact
    if type(fact) is e.EntryVoided:
        fact = next((other.fact for other in town.entries if other.entry == fact.entry), fact)
    return fact if type(fact) is e.OfficeClosed else None


def cash_reductions(
    session: LedgerSession, earlier: Sequence[AnyEntry], new: Sequence[AnyEntry], together: Iterable[AnyEntry]
) -> Iterator[Reduction]:
    """The cash that some new entries of a receipt or of the deposits take out of the town's books.

    `together` is their whole transaction. What it takes back from cases is in those cases' own reductions.
    """
    for entry in new:
        if type(banked := entry.fact) is e.PaymentsBanked:
            words = f"payments through {banked.through} count as banked, though no deposit holds them"
            yield _cash_reduction(session, entry, entry, cents(banked.amount), words)
        if type(deposit := entry.fact) is e.DepositMade and (deposit.discrepancy or deposit.fee):
            names = [receipt_stream(deposit.town, number) for number in deposit.receipts]
            receipts = streams_named(session.database, names, entry.entry)
            for other in (other for other in together if other.stream in names and other.entry > session.log.head()):
                receipts.setdefault(other.originator_id, []).append(other)
            expected = sum(Receipt("", live_items(entries)).amount for entries in receipts.values())
            expected += cents(deposit.from_cases or "0.00")
            fee = cents(deposit.fee or "0.00")
            usual_fee = fee if fee <= expected * _USUAL_FEE_PERCENT // 100 + 50 * len(names) else 0
            if (short := expected - cents(deposit.amount) - usual_fee) > 0:
                words = (
                    f"deposit {deposit.deposit} is {dollars(cents(deposit.amount))}, its receipts {dollars(expected)}"
                )
                yield _cash_reduction(session, entry, entry, short, words)
    number = next((entry.fact.receipt for entry in (*earlier, *new) if isinstance(entry.fact, e.OfReceipt)), None)
    if number is None:
        return
    was, stands = Receipt(number, live_items(earlier)), Receipt(number, live_items([*earlier, *new]))
    start = was.cash if earlier else stands.amount
    if start > stands.cash and (amount := start - stands.cash - _taken_from_cases(session, new, together)) > 0:
        causes = [entry for entry in new if type(entry.fact) is not e.ReceiptTaken]
        lead = min(causes, key=lambda entry: type(entry.fact) is e.ReceiptReturned)
        voided = getattr(lead.fact, "entry", None)
        subject = next((entry for entry in earlier if entry.entry == voided), lead)
        words = f"cash from receipt {number} goes from {dollars(start)} to {dollars(stands.cash)}"
        yield _cash_reduction(session, lead, subject, amount, words)


def _taken_from_cases(session: LedgerSession, causes: Sequence[AnyEntry], together: Iterable[AnyEntry]) -> Cents:
    ids, total = {entry.id for entry in causes}, 0
    for fact in (entry.fact for entry in together if entry.caused_by in ids):
        voided = type(fact) is e.EntryVoided
        cash = session.entry(fact.entry).fact if type(fact) is e.EntryVoided else fact
        if isinstance(cash, e.Cash):
            total += cents(cash.amount) if (type(cash) is e.FinePaid) == voided else -cents(cash.amount)
    return max(0, total)


def _cash_reduction(session: LedgerSession, entry: AnyEntry, subject: AnyEntry, amount: Cents, words: str) -> Reduction:
    town, approved = session.town(entry.town or "", session.log.head()), entry.authority and entry.authority.approver
    return Reduction(
        entry=entry,
        case=None,
        town=town.id,
        amount=amount,
        undid=words,
        routine=type(entry.fact) is e.ReceiptReturned and not approved,
        approver=approved or getattr(entry.fact, "approved_by", None),
        delay_days=routine.days_until_recorded(subject.fact.at, entry, town.zone),
        in_a_year=amount,
    )
