"""Money that was taken and did not reach the bank."""

from collections.abc import Iterable, Sequence

from ms4_es.accounting.cash_movements import movements_of
from ms4_es.audit.check import GRACE_DAYS, Check
from ms4_es.domain.cashiering.deposits import Deposits
from ms4_es.domain.cashiering.items import live_items
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import ReceiptTaken
from ms4_es.domain.events.books import DEPOSITS, receipt_stream
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.zone import When
from ms4_es.law.ordinance.town import Town
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import stream_entries, streams_under


class BooksCheck(Check):
    """A test that is shown each town's receipts and deposits, before any case."""

    def see_books(self, town: Town, now: int, receipts: Iterable[Sequence[AnyEntry]], deposits: Deposits) -> None:
        raise NotImplementedError


def show_books(
    session: LedgerSession, checks: Iterable[Check], towns: Iterable[Town], as_of: When, known_at: int
) -> None:
    for town in towns:
        now, database = town.zone.through(as_of), session.database
        receipts = streams_under(database, receipt_stream(town.id, ""), known_at).values()
        made = live_items(stream_entries(database, DEPOSITS + town.id, known_at))
        deposits = Deposits([item for item in made if town.zone.span(item.fact.at)[0] <= now])
        for check in checks:
            if isinstance(check, BooksCheck):
                check.see_books(town, now, receipts, deposits)


class ReceiptsDeposited(BooksCheck):
    """Cash and checks that are in no deposit after 14 days, and deposits that are short of their receipts."""

    name, title = "deposits", "Receipts reached the bank whole"

    def see_books(self, town: Town, now: int, receipts: Iterable[Sequence[AnyEntry]], deposits: Deposits) -> None:
        zone, amounts = town.zone, {}
        for entries in receipts:
            movements = [movement for movement in movements_of(entries) if zone.span(movement.fact.at)[0] <= now]
            if movements and type(fact := movements[0].fact) is ReceiptTaken:
                self.examined += 1
                amounts[fact.receipt], days = cents(fact.amount), zone.day_of(now) - zone.day_of(zone.span(fact.at)[0])
                bounced = fact.tender == "check" and any(movement.kind == "rest_returned" for movement in movements)
                in_hand = fact.tender in ("cash", "check") and fact.receipt not in deposits.holding and not bounced
                if in_hand and days > GRACE_DAYS:
                    taken = f"{dollars(cents(fact.amount))} by {fact.tender}, was taken {days:,} days ago"
                    self.fault(None, f"Receipt {fact.receipt}, {taken} and is in no deposit.", movements[0].entry)
        for made in deposits.all:
            if (short := sum(amounts.get(receipt, 0) for receipt in made.fact.receipts) - cents(made.fact.amount)) > 0:
                message = f"Deposit {made.fact.deposit} is {dollars(short)} short: {made.fact.discrepancy}"
                self.fault(None, message, made.entry)
