"""Proves a town's cash against a bank's statement, and stores the proof when someone signs it off."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from hashlib import sha256
from typing import NamedTuple

from ms4_es.access.commit import transaction
from ms4_es.accounting.cash_book import BankItem, CashBook
from ms4_es.accounting.matching import Expected, Posted, matched
from ms4_es.accounting.proof import PROBLEMS, CashProof, WorkpaperLine, is_bank_holiday, signed_proofs
from ms4_es.accounting.receipts import cash_book
from ms4_es.domain.cashiering.bank_rows import check_in, is_common, kind_of, without_dates_and_sums, words_of
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.events import BankReconciled, BankRowsExplained
from ms4_es.domain.events.books import BANKS, ProofLine
from ms4_es.domain.money import Cents, cents, decimal, dollars
from ms4_es.domain.wording import brief, counted, sentence
from ms4_es.errors import Problem, Refused
from ms4_es.reports.periods import month_end
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import stream_entries
from ms4_es.store.transfer import ATTACHMENT_LIMIT

TRANSIT_DAYS, MOST_TRANSIT_DAYS = 7, 90
REFUND_DAYS = 180  # a payee may hold the town's check until it is stale
_MOST_LINES = 400  # in a section of the workpaper; the rest are added up in one line


@dataclass(frozen=True, slots=True)
class BankLine:
    date: date
    description: str
    reference: str
    amount: Decimal  # above zero for money in
    where: str  # its place in the file
    check_number: str = ""


class BankFile(NamedTuple):
    """A statement. A balance, or an end of its period, is None if the file does not give it."""

    name: str
    content: bytes
    lines: Sequence[BankLine]  # in the file's order
    notes: Sequence[str]  # what was skipped or assumed
    opening: Cents | None  # the balance before the first line
    closing: Cents | None  # the balance after the last line
    start: date | None
    end: date | None


@dataclass(frozen=True, slots=True)
class BookItem:
    date: date
    kind: str  # deposit, return or refund
    number: str | None  # the deposit's or the receipt's
    amount: Decimal
    entry: int
    in_transit: bool  # it is unmatched, and still within its days on the period's last day


@dataclass(frozen=True, slots=True)
class Match:
    book: BookItem
    bank: BankLine


@dataclass(frozen=True, slots=True)
class Reconciliation(CashProof):
    """A proof, with every match and all that is unmatched on each side."""

    matched: tuple[Match, ...]
    only_in_books: tuple[BookItem, ...]
    only_at_bank: tuple[BankLine, ...]  # neither matched nor explained


def reconcile(
    session: LedgerSession,
    town: str,
    file: BankFile,
    *,
    start: date | None,
    end: date | None,
    days: int,
    record: bool = False,
    known_at: int | None = None,
) -> Reconciliation:
    """With `known_at`, it signs off only if the proof is still what it was at that entry."""
    if not 0 <= days <= MOST_TRANSIT_DAYS:
        raise Refused([Problem("", "days", f"give from 0 to {MOST_TRANSIT_DAYS} days")])
    with session.database.reading():
        found = session.town(town, head := session.log.head())
        today = session.clock().astimezone(found.zone.info).date()
        period = _period(file, start, end, today)
        if not start and _opens_on_its_eve(file, period, signed_proofs(session, found.id, head)):
            period = period[0] + timedelta(days=1), period[1]
        work = _Work(session, found.id, file, period, days, head if known_at is None else known_at)
    if not record:
        return work.result
    if period[1] > today:
        raise Refused([Problem("", "to", f"{period[1]} is still to come; end the period by today")])
    if len(file.content) > ATTACHMENT_LIMIT:
        raise Refused([Problem("", "file", f"it is over {ATTACHMENT_LIMIT // 2**20} MiB; download a shorter period")])
    with transaction(session) as tx:
        tx.writer.require_types(["BankReconciled"])
        if work.result.known_at != (head := session.log.head()):
            shown, work = work.result, _Work(session, found.id, file, period, days, head)
            if known_at is not None and replace(shown, known_at=head) != work.result:
                raise Refused([Problem("", "", "the books have changed since this proof was shown; check it again")])
        fact = work.as_fact(found.zone.store(session.clock()))
        stored = stream_entries(session.database, BANKS + found.id, head)
        entry = stored[-1] if stored else None
        if not (entry and entry.operator == tx.writer.name and _is_same(entry.fact, fact)):
            (entry,) = entries = tx.entries([fact], town=found.id, version=len(stored) + 1)
            tx.commit(entries)
            session.blobs.keep_file(file.content)
    return replace(work.result, entry=entry.entry, signed_by=entry.operator, signed_at=found.zone.read(entry.fact.at))


def _is_same(stored: object, new: BankReconciled) -> bool:
    names = ("start", "end", "sha256", "figures", "lines")
    return type(stored) is BankReconciled and all(getattr(stored, name) == getattr(new, name) for name in names)


def _period(file: BankFile, start: date | None, end: date | None, today: date) -> tuple[date, date]:
    """By default it is the one that the file states, or else the whole months of its rows, up to today."""
    days = [line.date for line in file.lines]
    first, last = file.start, file.end
    if days:
        latest = max(days)
        first = first or min(days).replace(day=1)
        last = last or max(latest, min(today, month_end(latest.year, latest.month)))
    start, end = start or first, end or last
    if not (start and end):
        raise Refused([Problem("", "from", "the file has no rows, and states no period; give the first and last day")])
    if first and last and (start > last or end < first or (file.start or start) > start or (file.end or end) < end):
        message = f"the file is for {first} to {last}, which does not cover the days asked for; choose their statement"
        raise Refused([Problem("", "file", message)])
    if start > end:
        raise Refused([Problem("", "to", f"{end} is before {start}; check the dates, and the file")])
    return start, end


def _opens_on_its_eve(file: BankFile, period: tuple[date, date], signed: Sequence[tuple[int, BankReconciled]]) -> bool:
    """Some banks date the opening balance by the last day of the statement before."""
    first, last = period
    is_idle = first == file.start and first < last and all(line.date != first for line in file.lines)
    return is_idle and any(proof.end == str(first) for _, proof in signed)


class _Row(NamedTuple):
    line: BankLine
    posted: Posted
    figure: str | None  # fees, interest or other_funds, if that explains it
    reason: str


class _Work:
    """One reconciliation. It starts where the signed proof of the banking day before ended, if there is one."""

    def __init__(
        self, session: LedgerSession, town: str, file: BankFile, period: tuple[date, date], days: int, known_at: int
    ) -> None:
        self.file, self.days, (self.start, self.end) = file, days, period
        self.book: CashBook = cash_book(session, town, self.end, known_at)
        self.notes, self.lines = [*file.notes], list[WorkpaperLine]()
        signed = [proof for _, proof in signed_proofs(session, town, known_at) if proof.end < str(self.start)]
        self.previous = max(reversed(signed), key=lambda proof: proof.end, default=None)
        if self.previous:
            last = date.fromisoformat(self.previous.end)
            between = range(last.toordinal() + 1, self.start.toordinal())
            if not all(is_bank_holiday(self.book.town, day) for day in between):
                self.previous = None
                self.notes.append(f"the last signed proof ends on {brief(last)}, which leaves a gap")
        self.all_items = self.book.bank_items()
        stream = live_items(stream_entries(session.database, BANKS + town, known_at))
        self.rows = [*self._read_rows([item.fact for item in of_kind(stream, BankRowsExplained)])]
        cleared = self._cleared_before(session)
        self.items = [item for item in self.all_items if not (item.apart or item.original in cleared)]
        self.items.sort(key=lambda item: (item.kind == "refund", not self._within(item.date), item.date, item.entry))
        places = matched([*map(self._expected, self.items)], [row.posted for row in self.rows])
        self.row_of = {self.items[index]: self.rows[place].line for index, place in sorted(places.items())}
        used = set(places.values())
        self.other_rows = [
            row for place, row in enumerate(self.rows) if place not in used and self._within(row.line.date)
        ]
        self.open = sorted(filter(self._is_open, self.items))
        self.result = self._result(town, known_at)

    def _within(self, day: date) -> bool:
        return self.start <= day <= self.end

    def _cleared_before(self, session: LedgerSession) -> set[int]:
        """The first entries of the items that the previous proof shows at the bank, by their dates at that time.

        An item that was voided since passes that on to a new one of the same kind, day and amount.
        """
        if (previous := self.previous) is None:
            return set()
        then = cash_book(session, previous.town, self.end, previous.known_at).bank_items()
        uncleared, early = set(previous.uncleared), set(previous.cleared_early)
        cleared = {
            item.original: item
            for item in then
            if (item.original not in uncleared if str(item.date) <= previous.end else item.original in early)
        }
        live = {item.original for item in self.all_items}
        voided = Counter((item.kind, item.date, item.amount) for item in cleared.values() if item.original not in live)
        for item in self.all_items:
            if item.original > previous.known_at and voided[key := (item.kind, item.date, item.amount)]:
                voided[key] -= 1
                cleared[item.original] = item
        return set(cleared)

    def _is_open(self, item: BankItem) -> bool:
        """Whether it had yet to reach the bank at the start. With no previous proof, earlier items count as cleared."""
        if line := self.row_of.get(item):
            return line.date >= self.start
        return item.date >= self.start or self.previous is not None

    def _expected(self, item: BankItem) -> Expected:
        """A deposit reaches the bank later. A return may be entered by the bank's date, or by that of its notice."""
        day = item.date.toordinal()
        earliest = day - self.days if item.kind == "return" else day
        if self.previous and item.entry <= self.previous.known_at:  # that proof found it in none of the earlier rows
            earliest = max(earliest, self.start.toordinal())
        latest = day + (REFUND_DAYS if item.kind == "refund" else self.days)
        names = [name for name in (item.number, item.check) if name]
        slip = item.number if item.kind == "deposit" and (item.number or "").isdecimal() else None
        return Expected(item.amount, day, earliest, latest, names, item.check or slip, item.kind)

    def _read_rows(self, explanations: Sequence[BankRowsExplained]) -> Iterator[_Row]:
        """A pattern never explains a returned item, and nothing explains the return of one of this ledger's checks."""
        patterns = [(words_of(fact.pattern), fact, is_common(fact.pattern)) for fact in reversed(explanations)]
        checks = defaultdict[str, set[Cents]](set)
        for payment in self.book.holdings.payments:
            if payment.tender == "check" and payment.reference:
                checks[words_of(payment.reference).strip()].add(payment.amount)
        for line in self.file.lines:
            amount, words = cents(str(line.amount)), words_of(line.description)
            kind, check = kind_of(words, amount), line.check_number
            if amount < 0 and not check:
                bare = words_of(without_dates_and_sums(line.description))
                numbers = [*words_of(line.reference).split(), *bare.split()] if kind == "return" else []
                check = (
                    check_in(bare)
                    or check_in(words_of(line.reference))
                    or next((word for word in numbers if -amount in checks.get(word, ())), "")
                )
            ours = bool(check) and -amount in checks.get(words_of(check).strip(), ())
            figure, reason, common = {"fee": "fees", "interest": "interest"}.get(kind or ""), "", False
            for pattern, fact, fits_ours in patterns if not ours else ():
                if pattern in words and (
                    (fact.date, cents(fact.amount)) == (str(line.date), abs(amount))
                    if fact.amount
                    else kind != "return"
                ):
                    figure, reason, common = "other_funds", fact.reason, fits_ours
                    break
            text = f"{line.reference} / {line.description}"
            posted = Posted(amount, line.date.toordinal(), text, check, "other" if figure and not common else kind)
            yield _Row(line, posted, figure, reason or ("Bank fees" if figure == "fees" else "Interest"))

    def _opening(self, ours: Cents) -> Cents:
        """The balance before the period's first day. `ours` is what the ledger had in the bank then."""
        file = self.file
        if file.closing is not None:
            return file.closing - sum(row.posted.amount for row in self.rows if row.line.date >= self.start)
        if file.opening is not None:
            return file.opening + sum(row.posted.amount for row in self.rows if row.line.date < self.start)
        source = "the previous proof's balance" if self.previous else "what the books had banked before"
        self.notes.append(f"the file states no balance, so the bank's is {source}, plus the file's rows")
        return cents(self.previous.figures["bank"]) if self.previous else ours

    def _add(self, section: str, day: date | None, description: str, amount: Cents, entry: int | None = None) -> None:
        self.lines.append(WorkpaperLine(section, day, sentence(description)[:200], decimal(amount), entry))

    def _section_of(self, item: BankItem) -> str | None:
        line = self.row_of.get(item)
        if line and line.date <= self.end:
            return "matched" if item.date <= self.end else "early"
        if item.date > self.end:
            return None
        if line or self._expected(item).latest > self.end.toordinal():
            return "in_transit" if item.amount > 0 else "outstanding"
        return "missing"

    def _list_everything(self) -> dict[str, Cents]:
        """Writes the workpaper's lines. Returns the sum of each section, and of each kind of explained row."""
        sums = defaultdict[str, Cents](int)
        for item in self.open:
            if section := self._section_of(item):
                line, what = self.row_of.get(item), " ".join(filter(None, (item.kind, item.number)))
                what += f", check {item.check}" if item.check else ""
                what += f", at the bank on {brief(line.date)} ({line.where})" if line else ""
                self._add(section, item.date, what, item.amount, item.entry)
                sums[section] += item.amount
        for payment in self.book.undeposited:
            section = "undeposited" if self.book.days_since(payment.at) > self.days else "in_transit"
            what = f"{payment}, taken by {payment.operator}"
            self._add(section, payment.day, what, payment.amount, payment.entry)
            sums[section] += payment.amount
        explained = defaultdict[str, list[Cents]](list)
        for line, posted, figure, reason in self.other_rows:
            if figure:
                sums[figure] += posted.amount
                explained[reason].append(posted.amount)
            else:
                what = " ".join(filter(None, (line.description, line.reference, f"({line.where})")))
                self._add("unexplained", line.date, what, posted.amount)
        for reason, amounts in sorted(explained.items()):
            self._add("explained", None, f"{reason}: {counted(len(amounts), 'row')}", sum(amounts))
        return sums

    def _figures(self, sums: dict[str, Cents]) -> dict[str, Cents]:
        book, still_open = self.book, set(self.open)
        paid_back = [item for item in self.all_items if item.kind != "deposit" and item.date <= self.end]
        cash = sum(payment.amount for payment in book.payments) + sum(item.amount for item in paid_back)
        cash += sum(book.over_or_short(made) - cents(made.fact.fee or "0.00") for made in book.deposits)
        apart = sum(payment.amount for payment in book.apart) + sum(item.amount for item in paid_back if item.apart)
        ours = sum(item.amount for item in self.all_items if not (item.apart or item in still_open))
        opening = self._opening(ours)
        if self.previous:
            carried = {name: cents(amount) for name, amount in self.previous.figures.items()}
            forward = sum(carried[name] for name in ("brought_forward", "other_funds", "fees", "interest"))
            if opening != carried["bank"]:
                self.notes.append(f"the bank opens at {dollars(opening)}, and had closed at {dollars(carried['bank'])}")
            if carried["difference"]:
                self.notes.append(
                    f"the previous proof was signed with a difference of {dollars(carried['difference'])}"
                )
        else:
            forward = opening - ours
            if forward or ours:
                self.notes.append(
                    "no signed proof ends on the day before, so earlier deposits, returns and refunds are assumed "
                    "to have reached the bank, and the rest of its opening balance to be other money"
                )
        figures = {name: sums[name] for name in ("other_funds", "fees", "interest", "early")}
        figures["brought_forward"] = forward
        books = cash - apart + sum(figures.values())
        bank = opening + sum(row.posted.amount for row in self.rows if self._within(row.line.date))
        figures |= {"bank": bank, "in_transit": sums["in_transit"], "outstanding": -sums["outstanding"]}
        difference = bank + sums["in_transit"] + sums["outstanding"] - books
        return figures | {"books": books, "difference": difference, "cash": cash, "apart": apart}

    def _result(self, town: str, known_at: int) -> Reconciliation:
        self.figures = {name: decimal(amount) for name, amount in self._figures(self._list_everything()).items()}

        def described(item: BankItem) -> BookItem:
            waiting = item not in self.row_of and self._section_of(item) != "missing"
            return BookItem(item.date, item.kind, item.number, decimal(item.amount), item.entry, waiting)

        listed = [item for item in self.open if self._section_of(item)]
        return Reconciliation(
            town=town,
            start=self.start,
            end=self.end,
            known_at=known_at,
            reconciled=not (self.figures["difference"] or any(line.section in PROBLEMS for line in self.lines)),
            lines=tuple(_shortened(self.lines)),
            notes=tuple(self.notes),
            filename=self.file.name,
            sha256=sha256(self.file.content).hexdigest(),
            entry=None,
            signed_by=None,
            signed_at=None,
            matched=tuple(Match(described(item), self.row_of[item]) for item in listed if item in self.row_of),
            only_in_books=tuple(described(item) for item in listed if item not in self.row_of),
            only_at_bank=tuple(row.line for row in self.other_rows if not row.figure),
            **self.figures,
        )

    def as_fact(self, at: str) -> BankReconciled:
        proof, sections = self.result, {item: self._section_of(item) for item in self.open}
        lines = [
            ProofLine(
                line.section, str(line.date) if line.date else None, line.description, str(line.amount), line.entry
            )
            for line in proof.lines
        ]
        uncleared = [item for item in self.open if sections[item] in ("in_transit", "outstanding", "missing")]
        early = [
            item for item in self.all_items if item.date > self.end and sections.get(item, "early") and not item.apart
        ]
        return BankReconciled(
            at=at,
            town=proof.town,
            start=str(self.start),
            end=str(self.end),
            known_at=proof.known_at,
            days=self.days,
            reconciled=proof.reconciled,
            figures={name: str(amount) for name, amount in self.figures.items()},
            lines=tuple(lines),
            notes=proof.notes,
            uncleared=tuple(item.original for item in uncleared),
            cleared_early=tuple(item.original for item in early),
            filename=proof.filename,
            sha256=proof.sha256,
            size=len(self.file.content),
        )


def _shortened(lines: Sequence[WorkpaperLine]) -> Iterator[WorkpaperLine]:
    sections = defaultdict[str, list[WorkpaperLine]](list)
    for line in lines:
        sections[line.section].append(line)
    for section, listed in sections.items():
        yield from listed[:_MOST_LINES]
        if rest := listed[_MOST_LINES:]:
            yield WorkpaperLine(
                section, None, f"And {len(rest):,} more", sum((line.amount for line in rest), Decimal(0))
            )
