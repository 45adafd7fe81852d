"""Where one receipt stands, and a town's cash book."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from ms4_es.accounting.cash_book import CashBook, cash_books
from ms4_es.domain import events as e
from ms4_es.domain.answer import Answer
from ms4_es.domain.cashiering import receipt as aggregate
from ms4_es.domain.cashiering.items import Item, live_items, of_kind
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events.books import DEPOSITS, receipt_stream
from ms4_es.domain.money import decimal
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.domain.wording import listed, quoted
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.law.case_file import CaseFile
from ms4_es.reports.projection import Question
from ms4_es.reports.query import TableReader
from ms4_es.session import AsOf, LedgerSession, named
from ms4_es.store.lookups.streams import cases_naming, spellings, stream_entries, streams_named

_KINDS = {e.FinePaid: "payment", e.PaymentReturned: "returned", e.ReceiptRefunded: "refund"}


@dataclass(frozen=True, slots=True)
class ReceiptUse:
    """A payment to a case, its return, or a refund of what was unapplied."""

    entry: int
    kind: str  # payment, returned or refund
    at: date | datetime
    amount: Decimal
    case: str | None
    premises: str | None
    number: str | None
    party: str | None
    debtor: str | None = None  # that party's name


@dataclass(frozen=True, slots=True)
class Receipt(Answer):
    """A receipt, and what became of its money."""

    town: str
    receipt: str
    status: str  # taken, deposited, returned or void
    at: date | datetime
    amount: Decimal
    payer: str
    tender: str
    reference: str | None
    taken_by: str
    entry: int
    applied: Decimal
    refunded: Decimal
    unapplied: Decimal  # negative where some was refunded, and then the whole was returned
    uses: tuple[ReceiptUse, ...]
    deposit: str | None
    returned_at: date | datetime | None
    entries: tuple[int, ...]  # its own, the voided ones too
    known_at: int


def cash_book(session: LedgerSession, town: str, as_of: AsOf = None, known_at: int | None = None) -> CashBook:
    with session.database.reading():
        position = session.position(known_at)
        found = session.town(town, position)
        question = Question(session.as_of(as_of, found.zone), position, found.id)
        return next(cash_books(TableReader(session, question, ())))


def receipt(session: LedgerSession, number: str, town: str | None = None) -> Receipt:
    number = named("receipt", number)
    with session.database.reading():
        head = session.log.head()
        entries = _entries_of(session, number, town, head)
        number = entries[0].originator_id.split(":", 2)[2]  # as it was first written
        takings = [Item(entry.entry, entry.id, None, entry.fact) for entry in entries]
        own, town = live_items(entries), entries[0].town or ""
        rules = session.town(town, head)
        zone = rules.zone
        taken = (of_kind(own, e.ReceiptTaken) or of_kind(takings, e.ReceiptTaken))[-1]
        wanted = {share.case for share in aggregate.shares_of(taken.fact)}
        wanted |= cases_naming(session.database, "receipt", {DocumentNumber(number)}, head)
        cases = {case.id: case for case in session.log.cases(wanted, head) if case.town == town and own}
        slips = of_kind(live_items(stream_entries(session.database, DEPOSITS + town, head)), e.DepositMade)
        deposit = next((slip for slip in slips if own and number in slip.fact.receipts), None)
        original = session.entry(taken.entry)
        while original.replaces:
            original = session.entry(original.replaces)
    cash = (item for case in cases.values() for item in live_items(case.entries))
    found = aggregate.Receipt(
        number, own + [x for x in cash if isinstance(x.fact, e.Cash) and x.fact.receipt == number]
    )
    names = {
        (case.id, person.record.debtor): person.record.particulars.respondent
        for case in cases.values()
        for person in CaseFile(case, rules).latest.people
    }

    def use(item: Item[e.Cash] | Item[e.ReceiptRefunded]) -> ReceiptUse:
        fact, premises = item.fact, cases[item.case].opening_particulars().premises if item.case else None
        named = (fact.number, fact.party) if isinstance(fact, e.Cash) else (None, None)
        what = _KINDS[type(fact)], zone.read(fact.at), Decimal(fact.amount)
        return ReceiptUse(item.entry, *what, item.case, premises, *named, names.get((item.case or "", named[1] or "1")))

    uses = [use(item) for group in (found.payments, found.bounces, found.refunds) for item in group]
    fact = taken.fact
    return Receipt(
        town=town,
        receipt=number,
        status="void" if not own else "returned" if found.returns else "deposited" if deposit else "taken",
        at=zone.read(fact.at),
        amount=Decimal(fact.amount),
        payer=fact.payer,
        tender=fact.tender,
        reference=fact.reference,
        taken_by=fact.by or original.operator,
        entry=taken.entry,
        applied=decimal(found.applied),
        refunded=decimal(found.refunded),
        unapplied=decimal((0 if found.returns else found.amount - found.applied) - found.refunded),
        uses=tuple(sorted(uses, key=lambda receipt_use: (receipt_use.at.toordinal(), receipt_use.entry))),
        deposit=deposit.fact.deposit if deposit else None,
        returned_at=zone.read(found.returns[0].fact.at) if found.returns else None,
        entries=tuple(entry.entry for entry in entries),
        known_at=head,
    )


def _entries_of(session: LedgerSession, number: str, town: str | None, head: int) -> list[AnyEntry]:
    towns = [session.town(town, head).id] if town else session.towns(head)
    names, wanted = [], DocumentNumber(number)
    for name in towns:
        written = spellings(session.database, receipt_stream(name, ""), {wanted}).get(wanted, [])
        names += [receipt_stream(name, number if number in written else text) for text in written[:1]]
    streams = [*streams_named(session.database, names, head).values()]
    if not streams:
        raise NotFound(f"there is no receipt {quoted(number)}; check its number", code="unknown_receipt")
    if len(streams) > 1:
        both = listed(stream[0].town or "" for stream in streams)
        raise Refused([Problem("", "town", f"{both} each have a receipt {quoted(number)}; name the town")])
    return streams[0]
