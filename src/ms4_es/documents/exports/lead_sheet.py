"""The auditor's workbook: a lead sheet whose formulas tie the schedules behind it."""

import io
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from ms4_es.accounting.closing import months_reconciled
from ms4_es.accounting.daily_postings import UNENFORCEABLE_STANDINGS
from ms4_es.documents.exports.formulas import TABLE_TOP, Formula, Schedule
from ms4_es.documents.exports.schedules import BEFORE, CUT_OFF_DAYS, Schedules
from ms4_es.documents.exports.workbook import FORMATS, Book, require_room
from ms4_es.documents.exports.workpaper import heading_of
from ms4_es.domain.events.closing import AGE_BANDS
from ms4_es.domain.wording import brief, listed
from ms4_es.errors import Problem, Refused
from ms4_es.integrity.verify import checked_tree
from ms4_es.law.procedure.collecting.standing import STANDINGS
from ms4_es.reports import periods
from ms4_es.session import KnownAt, LedgerSession, named

_ZERO = Formula("0", Decimal(0))


class Tie(NamedTuple):
    """Two sums that come from different places, and must be equal."""

    label: str
    one: Formula
    other: Formula


def workpapers(session: LedgerSession, town_name: str, period: str, known_at: KnownAt = None) -> bytes:
    """A period that has not ended is given through yesterday."""
    with session.database.reading():
        head = session.position(known_at)
        town = session.town(named("town", town_name), head)
        start, end = periods.read_period(session, named("period", period), town.id, head)
    today = session.clock().astimezone(town.zone.info).date()
    if not (start and end):
        raise Refused([Problem("", "period", "it needs a first and a last day; give both, or a name such as FY2026")])
    if start >= today:
        raise Refused([Problem("", "period", f"it begins on {brief(start)}, and no day of it has ended; check it")])
    if known_at is not None:  # so that it comes out the same on any later day
        recorded = datetime.fromisoformat(session.entry(head).recorded_at).astimezone(town.zone.info).date()
        today = min(today, max(recorded, end + timedelta(days=1)))
    schedules = Schedules(session, town, start, min(end, today - timedelta(days=1)), today, head)
    for schedule in schedules.in_order():
        require_room(schedule.report)
    book = Book(out := io.BytesIO(), "Workpapers", today)
    _LeadSheet(book).write(schedules, is_interim=schedules.end < end)
    for schedule in schedules.in_order():
        _write_schedule(book, schedule)
    book.close()
    return out.getvalue()


def _summary(papers: Schedules) -> Iterator[tuple[str, Formula | None]]:
    """A line with no formula is the sum of those above it."""
    roll, valuation = papers.roll_forward, papers.valuation
    yield "Receivable at the start", roll.sum("opening") - roll.sum("opening_written_off")
    yield "Corrections to earlier periods", roll.sum("restated") - roll.sum("restated_written_off")
    yield "Charged", roll.sum("charged")
    yield "Adjusted", roll.sum("adjusted")
    yield "Paid", _ZERO - roll.sum("paid")
    yield "Written off", _ZERO - roll.sum("write_offs")
    yield "Recovered after a write-off", roll.sum("recoveries")
    yield "Gross receivable", None
    yield "Claimed, and not yet enforceable", _ZERO - valuation.sum("claimed")
    yield "Contested", _ZERO - valuation.sum("contested")
    yield "Barred, and no longer enforceable", _ZERO - valuation.sum("barred")
    yield "Allowance on the rest", _ZERO - valuation.sum("allowance")
    yield "Net receivable", None


def _ties(papers: Schedules) -> Iterator[Tie]:
    roll, aging, valuation, since = papers.roll_forward, papers.aging, papers.valuation, papers.since

    def booked(account: str, column: str = "closing") -> Formula:
        return papers.accounts.sum_where(column, "account", account)

    opening = roll.sum("opening") - roll.sum("opening_written_off")
    if not papers.close_of(papers.start - timedelta(days=1)):  # an open month takes its corrections itself
        opening += roll.sum("restated") - roll.sum("restated_written_off")
    moved = roll.sum("opening", "restated", "charged", "adjusted") - roll.sum("paid")
    written_off = roll.sum("opening_written_off", "restated_written_off", "write_offs") - roll.sum("recoveries")
    closing, gross = roll.sum("closing"), roll.sum("receivable")
    yield Tie("Roll-forward: its movements, to its closing balance", moved, closing)
    yield Tie("Roll-forward: its write-offs, to what stands written off", written_off, roll.sum("written_off"))
    yield Tie("Roll-forward: its opening receivable, to the journal", opening, booked("receivable", "opening"))
    yield Tie("Roll-forward: its closing receivable, to the journal", gross, booked("receivable"))
    yield Tie("Aging: its bands and credits, to the roll-forward", aging.sum(*AGE_BANDS, "credit"), closing)
    yield Tie("Standing: the five standings, to the aging", papers.standing.sum(*STANDINGS), aging.sum(*AGE_BANDS))
    yield Tie(
        "Valuation: its parts, to the roll-forward",
        valuation.sum(*UNENFORCEABLE_STANDINGS, *AGE_BANDS, "credit"),
        gross,
    )
    if _valuation_is_booked(papers):
        unenforceable = valuation.sum(*UNENFORCEABLE_STANDINGS)
        yield Tie("Valuation: not enforceable, to the journal", unenforceable, _ZERO - booked("unenforceable"))
        yield Tie("Valuation: the allowance, to the journal", valuation.sum("allowance"), _ZERO - booked("allowance"))
    if (proofs := papers.reconciliations).report.rows:
        yield Tie("Reconciliations: their differences, to zero", proofs.sum_of_sizes("recomputed"), _ZERO)
        cash = booked("cash") if proofs.values("end")[-1] == papers.end else proofs.last("journal_cash")
        if papers.late_cash:
            cash += Formula(f"({papers.late_cash})", papers.late_cash)
        books = proofs.last("books") - proofs.last("other_money")
        yield Tie("Last reconciliation: its book balance, to the journal's cash", books, cash)
    for label, column in (("adjustments", "adjusted"), ("write-offs", "write_offs")):
        yield Tie(
            f"Reductions: {label} by entry, to the roll-forward", papers.adjustments.sum(column), roll.sum(column)
        )
    last_days = Formula(str(papers.before_cut_off), papers.before_cut_off)
    last_days += papers.cut_off.sum_where("amount", "side", BEFORE)
    yield Tie(f"Cut-off: the receivable {CUT_OFF_DAYS} days before, and its changes", last_days, gross)
    yield Tie("Cut-off: the next period's opening, to this closing", since.sum("opening"), closing)
    paid_in_cases = papers.later_receipts.sum_where_given("amount", "case")
    yield Tie("Later receipts in cases, to the next period's payments", paid_in_cases, since.sum("paid"))


def _valuation_is_booked(papers: Schedules) -> bool:
    """A close of format 2 booked none."""
    close = papers.close_of(papers.end)
    return bool(close and close.fact.through == papers.end.isoformat() and close.format >= 3)


def _matters(papers: Schedules) -> Iterator[tuple[str, Formula]]:
    yield "Taken by the period's end, and still in no deposit", papers.undeposited.sum("amount")
    if (proofs := papers.reconciliations).report.rows and proofs.values("end")[-1] < papers.end:
        cash = papers.accounts.sum_where("closing", "account", "cash")
        yield "Cash booked in the period after its last reconciliation", cash - proofs.last("journal_cash")
    if late := papers.late_cash:
        yield "Cash that the last reconciliation has, and a later month booked", Formula(str(late), late)
    yield "Entered into the period since its close, net", papers.since.sum("restated")
    yield "Reductions in the register", papers.reductions.sum("amount")
    yield "Of what was owed at the period's end, collected since", papers.since.sum("collected")


def _notes(papers: Schedules, *, is_interim: bool) -> Iterator[str]:
    if is_interim:
        yield "The period has not ended, so this workbook stops at yesterday."
    months = months_reconciled(papers.town, papers.reconciliations.report, papers.start, papers.end)
    if unreconciled := [str(month) for month in months if not month.reconciled]:
        yield f"Not reconciled to the bank: {listed(unreconciled)}."
    if not _valuation_is_booked(papers):
        yield "No close booked a valuation on the period's last day, so the journal does not hold this net receivable."
    yield from papers.valuation.report.notes


class _LeadSheet:
    def __init__(self, book: Book) -> None:
        self.book, self.sheet, self.row = book, book.book.add_worksheet("Lead"), 0

    def write(self, papers: Schedules, *, is_interim: bool) -> None:
        sheet, ties = self.sheet, [*_ties(papers)]
        sheet.write_string(0, 0, "Lead sheet: fines and costs receivable", self._style(bold=True, font_size=14))
        self.row = 3
        for text in self._particulars(papers):
            self._line(text)
        self._heading("From the opening receivable to the net", "Amount")
        first, running = self.row + 1, Decimal(0)
        for label, formula in _summary(papers):
            if formula:
                running += formula.value
                self._line(label, formula)
            else:
                self._line(label, Formula(f"SUM(B{first}:B{self.row})", running), bold=True, top=1)
                first = self.row
        self._heading("Ties", "This", "That", "Difference", "Result")
        self._write_ties(ties)
        self._heading("To follow up", "Amount")
        for label, formula in _matters(papers):
            self._line(label, formula)
        self._heading("Notes")
        for note in _notes(papers, is_interim=is_interim):
            sheet.merge_range(self.row, 0, self.row, 4, "", wrapped := self._style(text_wrap=True, valign="top"))
            sheet.write_string(self.row, 0, note, wrapped)
            sheet.set_row(self.row, 15 * (1 + len(note) // 120))
            self.row += 1
        sheet.set_column(0, 0, 58)
        sheet.set_column(1, 4, 16)
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 1)

    @staticmethod
    def _particulars(papers: Schedules) -> Iterator[str]:
        session, town, close = papers.session, papers.town, papers.close_of(papers.end)
        last_month = periods.last_fiscal_month(session, town.id, papers.head)
        period = periods.describe_period(periods.Span(papers.start, papers.end), last_month)
        yield f"{town.adoptions[-1].pack.name}, {period}"
        state = f"As closed by entry {close.entry}" if close else "The period is not closed"
        yield f"{state}. Later events are through {brief(papers.today)}, as known at entry {papers.head}."
        yield f"Root of entries 1 to {papers.head}: {checked_tree(session, papers.head, log_only=True).root.hex()}"

    def _write_ties(self, ties: Sequence[Tie]) -> None:
        first = self.row + 1
        for label, one, other in ties:
            row, difference = self.row + 1, one.value - other.value
            result = Formula(f'IF(D{row}=0,"Ties","DIFFERS")', "DIFFERS" if difference else "Ties")
            self._line(label, one, other, Formula(f"ROUND(B{row}-C{row},2)", difference), result)
        all_tie, some_differ = "Every total ties.", "SOME TOTALS DIFFER. See the ties below."
        verdict = f'IF(COUNTIF(E{first}:E{self.row},"Ties")={len(ties)},"{all_tie}","{some_differ}")'
        found = all_tie if all(tie.one.value == tie.other.value for tie in ties) else some_differ
        self.sheet.write_formula(1, 0, verdict, self._style(bold=True), found)
        alarm = {
            "type": "text",
            "criteria": "containing",
            "value": "DIFFER",
            "format": self._style(font_color="#B00020"),
        }
        self.sheet.conditional_format(1, 0, 1, 0, alarm)
        self.sheet.conditional_format(first - 1, 4, self.row - 1, 4, alarm)

    def _style(self, **style: Any) -> Any:
        return self.book.book.add_format(style)

    def _heading(self, *headings: str) -> None:
        for column, heading in enumerate(headings):
            style = self._style(bold=True, bottom=1, align="right" if column else "left")
            self.sheet.write_string(self.row + 1, column, heading, style)
        self.row += 2

    def _line(self, label: str, *formulas: Formula, **style: Any) -> None:
        self.sheet.write_string(self.row, 0, label, self._style(**style))
        for column, formula in enumerate(formulas, 1):
            money = self._style(num_format=FORMATS["money"], align="right", **style)
            self.sheet.write_formula(self.row, column, formula.text, money, formula.value)
        self.row += 1


def _write_schedule(book: Book, schedule: Schedule) -> None:
    sheet, report = book.book.add_worksheet(schedule.name), schedule.report
    sheet.write_string(0, 0, report.title, book.book.add_format({"bold": True, "font_size": 14}))
    sheet.write_string(1, 0, f"{schedule.about} Known at entry {report.known_at}.")
    book.table(sheet, TABLE_TOP, report, [*map(heading_of, report.columns)])
    for index, (column, kind) in enumerate(report.columns.items()):
        if column in report.totals:
            total, style = schedule.sum(column), book.book.add_format({"bold": True, "num_format": FORMATS[kind]})
            sheet.write_formula(TABLE_TOP - 1, index, total.text, style, total.value)
        elif report.totals and not index:
            sheet.write_string(TABLE_TOP - 1, 0, "Total", book.bold)
    sheet.freeze_panes(TABLE_TOP + 1, 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(TABLE_TOP)
