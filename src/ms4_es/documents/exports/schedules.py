"""The schedules of the auditor's workbook, each from a report of one town and period."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from typing import Any

from ms4_es.accounting.daily_postings import OWN_DAY, PRIOR, Stretch, balances, booked_within
from ms4_es.accounting.journal import JournalLines
from ms4_es.accounting.proof import signed_proofs
from ms4_es.documents.exports.formulas import Formula, Schedule
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import BankReconciled, BooksClosed
from ms4_es.domain.events.closing import AGE_BANDS
from ms4_es.domain.money import decimal
from ms4_es.domain.wording import brief
from ms4_es.law.ordinance.town import Town
from ms4_es.reports.as_closed import close_of
from ms4_es.reports.projection import ColumnKind, Report, Row
from ms4_es.reports.query import report
from ms4_es.session import LedgerSession

CUT_OFF_DAYS = 15  # on each side of the period's end
BEFORE, AFTER = "This period", "Next period"
_DAY = timedelta(days=1)
_ACCOUNTS = ("receivable", "unenforceable", "allowance", "cash")  # these have a row even with no balance


@dataclass(frozen=True)
class Schedules:
    """The period's schedules are as it was closed. Later events, and the reductions, are as known at `head`."""

    session: LedgerSession
    town: Town
    start: date
    end: date
    today: date
    head: int

    def close_of(self, day: date) -> Entry[BooksClosed] | None:
        return close_of(self.session, self.town.id, day, self.head)

    def known_at(self, day: date) -> int:
        """The last entry that the books of a day take in."""
        return close.transaction[1] if (close := self.close_of(day)) else self.head

    def _report(self, name: str, **question: Any) -> Report:
        """From the entries alone, so that a stored table that was tampered with can't get into the workbook."""
        defaults: dict[str, Any] = {"end": self.end, "known_at": self.known_at(self.end)}
        return report(self.session, name, town=self.town.id, stored=False, **defaults | question)

    def _made(self, title: str, columns: dict[str, ColumnKind], rows: list[Row], *totals: str) -> Report:
        return Report(title, title, self.today, self.head, columns, rows, totals)

    @cached_property
    def _stretches(self) -> list[Stretch]:
        lines = self._report("journal", end=self.today, known_at=self.head).rows
        assert isinstance(lines, JournalLines)
        return lines.stretches

    @cached_property
    def roll_forward(self) -> Schedule:
        about = "Opening + restated + charged + adjusted - paid = closing. What stands written off rolls beside it."
        return Schedule("Roll-forward", about, self._report("roll-forward", start=self.start))

    @cached_property
    def aging(self) -> Schedule:
        about = "What each party had unpaid at the period's end, by the days since it was charged."
        return Schedule("Aging", about, self._report("aging-by-party"))

    @cached_property
    def standing(self) -> Schedule:
        about = "How far each unpaid dollar could be enforced at the period's end, written off or not."
        return Schedule("Standing", about, self._report("standing"))

    @cached_property
    def rates(self) -> Schedule:
        """The recorded rates are numbers, so that an auditor can try others."""
        found = self._report("allowance-rates")
        percents = ("proposed_percent", "recorded_percent")
        rows = [
            tuple(
                Decimal(f"{value:.2f}") if value is not None and name in percents else value
                for name, value in zip(found.columns, row, strict=True)
            )
            for row in found.rows
        ]
        columns: dict[str, ColumnKind] = {**found.columns, **dict.fromkeys(percents, "count")}
        return Schedule("Rates", " ".join(found.notes), replace(found, columns=columns, rows=rows))

    @cached_property
    def valuation(self) -> Schedule:
        about = "The allowance is each age's enforceable sum times its recorded percent on the sheet Rates."
        sheet = Schedule("Valuation", about, self._report("valuation"))
        rows = range(len(sheet.report.rows))
        sheet = sheet.with_column("allowance", [self._allowance(sheet, row) for row in rows])
        parts = ("gross", "claimed", "contested", "barred", "allowance")
        cells = ([sheet.cell(row, column) for column in parts] for row in rows)
        return sheet.with_column("net", [gross - a - b - c - d for gross, a, b, c, d in cells])

    def _allowance(self, sheet: Schedule, row: int) -> Formula:
        terms = [
            (sheet.cell(row, band), self.rates.cell(place, "recorded_percent")) for place, band in enumerate(AGE_BANDS)
        ]
        text = "+".join(f"{amount.text}*Rates!{rate.text}" for amount, rate in terms)
        value = sum((amount.value * (rate.value or 0) for amount, rate in terms), Decimal(0)) / 100
        # The inner rounding keeps binary fractions from tipping half a cent the wrong way.
        return Formula(f"ROUND(ROUND(({text})/100,6),2)", value.quantize(Decimal("0.01"), ROUND_HALF_UP))

    @cached_property
    def accounts(self) -> Schedule:
        days = (self.start - _DAY, self.end)
        opening, closing = (balances(booked_within(self._stretches, 0, day.toordinal())) for day in days)
        rows = [
            (name, decimal(opening[name]), decimal(closing[name] - opening[name]), decimal(closing[name]))
            for name in dict.fromkeys((*_ACCOUNTS, *sorted(closing)))
        ]
        figures = ("opening", "change", "closing")
        columns: dict[str, ColumnKind] = {"account": "text", **dict.fromkeys(figures, "money")}
        about = "Each account's balance in the journal. A credit is negative."
        return Schedule("Accounts", about, self._made("Trial balance", columns, rows, *figures))

    @cached_property
    def reconciliations(self) -> Schedule:
        """Where a period was reconciled again, the later proof stands."""
        found = self._report("reconciliations", end=None, known_at=self.head)
        start, end, entry = map([*found.columns].index, ("start", "end", "entry"))
        within = (row for row in found.rows if row[start] <= self.end and row[end] >= self.start)
        latest = {(row[start], row[end]): row for row in sorted(within, key=lambda row: row[entry])}
        about = (
            "Bank + in transit - outstanding - books = difference. Books - other money = the ledger's cash. "
            "Only the last proof of each period is here."
        )
        proofs = dict(signed_proofs(self.session, self.town.id, self.head))
        rows = [
            (*row, _other_money(proofs[row[entry]]), self._cash_on(row[end]))
            for row in sorted(latest.values(), key=lambda row: (row[end], row[entry]))
        ]
        columns: dict[str, ColumnKind] = {**found.columns, "other_money": "money", "journal_cash": "money"}
        sheet = Schedule("Reconciliations", about, replace(found, columns=columns, rows=rows))
        parts = ("bank", "in_transit", "outstanding", "books")
        cells = ([sheet.cell(row, column) for column in parts] for row in range(len(latest)))
        return sheet.with_column("recomputed", [bank + transit - out - books for bank, transit, out, books in cells])

    def _cash_on(self, day: date) -> Decimal:
        return decimal(balances(booked_within(self._stretches, 0, day.toordinal()))["cash"])

    @cached_property
    def late_cash(self) -> Decimal:
        """The cash that the last proof has on its true date, and the journal booked after a close."""
        if not self.reconciliations.report.rows:
            return Decimal(0)
        end, entry = (self.reconciliations.values(column)[-1] for column in ("end", "entry"))
        if entry <= self.known_at(end):
            return Decimal(0)
        lines = self._report("journal", start=end + _DAY, end=self.today, known_at=entry).rows
        assert isinstance(lines, JournalLines)
        late = (stretch._replace(booked=OWN_DAY) for stretch in lines.stretches if stretch.mark == PRIOR)
        return decimal(balances(booked_within(late, 0, end.toordinal()))["cash"])

    @cached_property
    def undeposited(self) -> Schedule:
        found = self._report("undeposited", end=self.today, known_at=self.head)
        at = [*found.columns].index("at")
        rows = [row for row in found.rows if row[at].toordinal() <= self.end.toordinal()]
        about = f"Taken by the period's end, and in no deposit by {brief(self.today)}."
        return Schedule("Undeposited", about, replace(found, rows=rows))

    @cached_property
    def adjustments(self) -> Schedule:
        about = "What each entry adjusted, wrote off or recovered in the period. Reductions says who stood behind it."
        return Schedule("Adjustments", about, self._report("adjustments", start=self.start))

    @cached_property
    def reductions(self) -> Schedule:
        about = "Every reduction dated in the period, even if entered since. Its amount is as of its recording."
        return Schedule("Reductions", about, self._report("reductions", start=self.start, known_at=self.head))

    @cached_property
    def before_cut_off(self) -> Decimal:
        """The receivable on the eve of the cut-off days, by the cases."""
        eve = self.end - timedelta(days=CUT_OFF_DAYS)
        rows = self._report("aging", end=eve, known_at=self.known_at(eve)).to_dicts()
        return sum((Decimal(row["receivable"]) for row in rows), Decimal(0))

    @cached_property
    def cut_off(self) -> Schedule:
        end, moved = self.end.toordinal(), Counter[tuple[Any, ...]]()
        for side, first in ((BEFORE, end - CUT_OFF_DAYS + 1), (AFTER, end + 1)):
            for stretch in booked_within(self._stretches, first, first + CUT_OFF_DAYS - 1):
                subject, booked = stretch.subject, date.fromordinal(stretch.booked or stretch.first)
                key = booked, subject.entry, subject.case, subject.kind, stretch.mark == PRIOR, side
                moved[key] += balances([stretch])["receivable"]
        entries = self.session.log.entries({key[1] for key in moved})
        zone = self.town.zone.info
        recorded = {entry.entry: datetime.fromisoformat(entry.recorded_at).astimezone(zone).date() for entry in entries}
        rows = [(key[0], recorded[key[1]], *key[1:], decimal(cents)) for key, cents in sorted(moved.items()) if cents]
        columns: dict[str, ColumnKind] = {"booked_from": "when", "entry_recorded": "when", "entry": "count"}
        columns |= {"case": "text", "kind": "text", "prior_period": "flag", "side": "text", "amount": "money"}
        about = f"What moved the receivable in the {CUT_OFF_DAYS} days on each side of the period's end."
        return Schedule("Cut-off", about, self._made("Cut-off", columns, rows))

    @cached_property
    def since(self) -> Schedule:
        opening = None if self.close_of(self.end) else self.head
        found = self._report(
            "roll-forward", start=self.end + _DAY, end=self.today, known_at=self.head, opening_known_at=opening
        )
        about = "Restated is what was entered into the period after its close. Collected is paid, up to what was owed."
        sheet = Schedule("Since", about, replace(found, title="Roll-forward since the period's end"))
        parts = ("opening", "restated", "paid")
        cells = ([sheet.cell(row, column) for column in parts] for row in range(len(found.rows)))
        return sheet.with_column("collected", [_collected(owed + restated, paid) for owed, restated, paid in cells])

    @cached_property
    def later_receipts(self) -> Schedule:
        found = self._report("receipts", start=self.end + _DAY, end=self.today, known_at=self.head)
        about = f"Money taken and paid back after the period, through {brief(self.today)}."
        return Schedule("Later receipts", about, found)

    def in_order(self) -> list[Schedule]:
        return [
            *(self.roll_forward, self.aging, self.standing, self.valuation, self.rates, self.accounts),
            *(self.reconciliations, self.undeposited, self.adjustments, self.reductions),
            *(self.cut_off, self.since, self.later_receipts),
        ]


def _other_money(proof: BankReconciled) -> Decimal:
    """What a proof adds to the ledger's cash to reach its book balance, such as other funds and the bank's fees."""
    added = ("brought_forward", "other_funds", "fees", "interest", "early")
    return sum((Decimal(proof.figures[name]) for name in added), -Decimal(proof.figures["apart"]))


def _collected(owed: Formula, paid: Formula) -> Formula:
    return Formula(f"MAX(0,MIN({owed.text},{paid.text}))", max(Decimal(0), min(owed.value, paid.value)))
