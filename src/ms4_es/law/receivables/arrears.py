"""What was unpaid of each citation's fine and each bill as time went by. Costs and late charges are left out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.events import CitationIssued
from ms4_es.domain.money import Cents
from ms4_es.domain.zone import Instant
from ms4_es.law.receivables.account import CaseAccount
from ms4_es.law.receivables.allocation import Worksheet, worked
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.record import CaseRecord


class Unpaid(NamedTuple):
    act: AnyFact
    amount: Cents  # just after it


class _DailyFines(NamedTuple):
    """How they stood just after an act."""

    act: AnyFact
    paid: Cents  # with any credit, which they will draw on
    shares: Mapping[Charge, Cents]


class Arrears(Struct, frozen=True, eq=False):
    changes: Mapping[AnyFact, Mapping[AnyFact, Cents]]  # of each document, after each act that touched it
    daily: Sequence[_DailyFines]  # kept only where some citation bills its daily fines too
    with_daily: frozenset[AnyFact]

    @classmethod
    def of(cls, record: CaseRecord, account: CaseAccount) -> "Arrears":
        citations = record.of(CitationIssued)
        with_daily = frozenset[AnyFact](act for act in citations if record.pack(act).payment_covers_daily_fines)
        changes: dict[AnyFact, dict[AnyFact, Cents]] = {}
        sheet, daily = Worksheet(), []
        for act, numbers in worked(sheet, record, account):
            for debt in [debt for number in numbers for debt in sheet.numbered.get(number or "", ())]:
                if debt.kind in ("citation", "bill"):
                    changes.setdefault(debt.act, {})[act] = sheet.net(debt, act.at) - sheet.paid[debt]
            if with_daily and sheet.daily:
                paid = sheet.paid[sheet.daily] + sum(sheet.credits.values())
                daily.append(_DailyFines(act, paid, {**sheet.daily_shares}))
        return cls(changes, daily, with_daily)

    def history(self, document: AnyFact, due: Instant) -> list[Unpaid]:
        """From the document's own act on. Where it bills its daily fines too, those up to `due` are counted."""
        own = self.changes.get(document) or {document: 0}
        if document not in self.with_daily or not self.daily:
            return [Unpaid(*change) for change in own.items()]
        history, fine = [], 0
        by_then = {charge: charge.gross(due) for charge in self.daily[-1].shares}
        for fines in [fines for fines in self.daily if fines.act.index >= document.index]:
            fine = own.get(fines.act, fine)
            history.append(Unpaid(fines.act, fine + _unpaid_daily(fines, document, due, by_then)))
        return history or [Unpaid(*change) for change in own.items()]


def _unpaid_daily(fines: _DailyFines, citation: AnyFact, due: Instant, by_then: Mapping[Charge, Cents]) -> Cents:
    """A citation's unpaid daily fines. Payments go to the oldest periods, and reductions to the latest."""
    left, unpaid = fines.paid, 0
    for charge, share in fines.shares.items():
        owed = by_then[charge]
        if share < 0:
            owed = max(0, min(owed, charge.gross(max(fines.act.at, due)) + share))
        unpaid += max(0, owed - left) if charge.act is citation else 0
        left = max(0, left - owed)
    return unpaid
