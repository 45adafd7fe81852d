"""The journal's lines, made only as they are asked for. Years of daily fines come to millions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, cached_property
from itertools import chain, count
from typing import NamedTuple, overload

from ms4_es.accounting.daily_postings import PRIOR, Stretch
from ms4_es.accounting.periods import Period
from ms4_es.domain.money import decimal
from ms4_es.domain.zone import Day
from ms4_es.reports.projection import Row, TypedRows, iso_day

Writer = Callable[[list[Row]], list[str]]  # gives each row's text
_amount = cache(decimal)


class _Form(NamedTuple):
    """A template for a stretch's debit and credit lines, which lacks only the day."""

    stretch: Stretch
    id_before: str
    id_after: str
    debit: Row
    credit: Row

    def on(self, day: date) -> tuple[Row, Row]:
        booked = self.stretch.booked
        head = f"{self.id_before}{day}{self.id_after}", date.fromordinal(booked) if booked else day, day
        return head + self.debit, head + self.credit


def _form(town: str, codes: Mapping[str, str], stretch: Stretch) -> _Form:
    (entry, kind, party, violation, case, receipt, debit, credit), mark, booked, _, _, cents = stretch
    if cents < 0:
        debit, credit = credit, debit
    amount, nothing, where = _amount(abs(cents)), _amount(0), (case or None, town)
    when, about = (entry, mark == PRIOR), (kind, party or None, receipt or None)
    return _Form(
        stretch,
        f"{entry}:{kind}:{party and party + ':'}{violation and violation + ':'}",
        f":{iso_day(booked)}{mark and ':' + mark}" if booked else "",
        (*where, debit, amount, nothing, *when, codes.get(debit, debit), *about),
        (*where, credit, nothing, amount, *when, codes.get(credit, credit), *about),
    )


class JournalLines(TypedRows):
    """In the order of booking, each debit before its credit. The values are as a `Report` gives them."""

    def __init__(self, periods: Sequence[Period]) -> None:
        self.periods = periods
        self._length = 2 * sum(stretch.days for period in periods for stretch in period.stretches)

    @property
    def stretches(self) -> list[Stretch]:
        return [stretch for period in self.periods for stretch in period.stretches]

    @cached_property
    def _forms(self) -> list[_Form]:
        return [_form(period.town, period.codes, stretch) for period in self.periods for stretch in period.stretches]

    @cached_property
    def _days(self) -> list[tuple[Day, list[int], list[int]]]:
        """Each day of booking, with the forms that are booked on it whole, and those of which it is one day."""
        whole: defaultdict[Day, list[int]] = defaultdict(list)
        daily: defaultdict[Day, list[int]] = defaultdict(list)
        for index, form in enumerate(self._forms):
            _, _, booked, first, days, _ = form.stretch
            if booked:
                whole[booked].append(index)
            else:
                for day in range(first, first + days):
                    daily[day].append(index)
        return [(day, whole[day], daily[day]) for day in sorted(whole.keys() | daily.keys())]

    def _days_of(self, index: int) -> range:
        stretch = self._forms[index].stretch
        return range(stretch.first, stretch.first + stretch.days)

    @cached_property
    def _places(self) -> tuple[list[int], list[Day]]:
        """Each posting's form, and its day."""
        forms: list[int] = []
        days: list[Day] = []
        for day, whole, daily in self._days:
            for index in whole:
                forms += [index] * len(own := self._days_of(index))
                days += own
            forms += daily
            days += [day] * len(daily)
        return forms, days

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        indexes, days = self._places
        return chain.from_iterable(map(_Form.on, map(self._forms.__getitem__, indexes), map(date.fromordinal, days)))

    @overload
    def __getitem__(self, place: int) -> Row: ...
    @overload
    def __getitem__(self, place: slice) -> list[Row]: ...
    def __getitem__(self, place: int | slice) -> Row | list[Row]:
        if isinstance(place, slice):
            return [self[index] for index in range(len(self))[place]]
        (posting, side), (indexes, days) = divmod(range(len(self))[place], 2), self._places
        return self._forms[indexes[posting]].on(date.fromordinal(days[posting]))[side]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and [*self] == [*other]

    def __repr__(self) -> str:
        return f"<{len(self):,} lines of the journal>"

    @property
    def debits(self) -> Decimal:
        """The sum of the debits, which equals that of the credits."""
        return decimal(sum(abs(stretch.cents) * stretch.days for stretch in self.stretches))

    def written(self, write: Writer) -> Iterator[str]:
        """Yield each day's text. For speed, a stretch is formatted once with a placeholder date, which is replaced."""
        names = "\n".join({"\n".join(form.stretch.subject[2:6]) for form in self._forms})
        names += "\n".join(code for period in self.periods for code in period.codes.values())
        blank = next(day for day in map(date.fromordinal, count(400_000)) if str(day) not in names)
        rows = write([row for form in self._forms for row in form.on(blank)])
        texts, hole = [debit + credit for debit, credit in zip(rows[::2], rows[1::2], strict=True)], str(blank)
        for day, whole, daily in self._days:
            yield "".join([texts[index].replace(hole, iso_day(own)) for index in whole for own in self._days_of(index)])
            yield "".join(map(texts.__getitem__, daily)).replace(hole, iso_day(day))
