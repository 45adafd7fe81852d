"""What later entries restated about an earlier date, and which entries did it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache

from ms4_es.domain.answer import Answer, as_json
from ms4_es.domain.case import Case
from ms4_es.domain.zone import When
from ms4_es.errors import Problem, Refused
from ms4_es.law.case_file import CaseFile
from ms4_es.law.ordinance.town import Town
from ms4_es.law.receivables.postings import Totals
from ms4_es.law.statement.model import money_of
from ms4_es.reports.projector import stale_cases
from ms4_es.session import AsOf, KnownAt, LedgerSession
from ms4_es.workers import chunks, sparing_the_collector

Figures = dict[tuple[str, str], str]  # (kind, what) and its value
_NO_MONEY = {("money", name): value for name, value in as_json(money_of(Totals())).items()}


@dataclass(frozen=True, slots=True)
class Restatement(Answer):
    """One figure, before and after. None means that it did not exist."""

    case: str
    town: str
    as_of: date | datetime
    kind: str  # money, count or deadline
    what: str
    before: str | None
    after: str | None
    entries: tuple[int, ...]  # those that moved it


def restatements(session: LedgerSession, earlier: KnownAt, later: KnownAt, as_of: AsOf) -> list[Restatement]:
    with sparing_the_collector():
        first, last = session.position(earlier), session.position(later)
        if first > last:
            raise Refused([Problem("", "from", f"entry {first} is after entry {last}; swap the two points")])
        when = _date_in_question(session, earlier, first) if as_of is None else session.as_of(as_of)
        towns = session.towns(last)

        @cache
        def town_at(name: str, count: int) -> Town:
            return Town(towns[name].entries[:count])

        found: list[Restatement] = []
        for some in chunks(stale_cases(session, first, last)):
            for case in session.log.cases(some, last):
                rules = [entry for name in {own.town or "" for own in case.entries} for entry in towns[name].entries]
                moves = sorted(entry.entry for entry in (*case.entries, *rules) if entry.entry > first)
                history = {}
                for position in (first, *moves):
                    then = Case([entry for entry in case.entries if entry.entry <= position])
                    count = sum(rule.town == then.town and rule.entry <= position for rule in rules)
                    history[position] = _figures(then, town_at(then.town, count), when) if then.entries else _NO_MONEY
                found += _changes(case, when, history)
    return found


def _date_in_question(session: LedgerSession, earlier: KnownAt, position: int) -> When:
    """The earlier point's own time: what a report made then would have covered."""
    if isinstance(earlier, int) or earlier is None or (isinstance(earlier, str) and earlier.strip().isdecimal()):
        return session.as_of(datetime.fromisoformat(session.entry(max(1, position)).recorded_at), session.home_zone())
    return session.as_of(earlier)


def _figures(case: Case, town: Town, as_of: When) -> Figures:
    now = town.zone.through(as_of)
    position = CaseFile(case, town).at(now)
    figures = {("money", name): value for name, value in as_json(money_of(position.totals(now))).items()}
    violations = [
        violation for violation in position.violations.values() if violation.citations or not violation.exempt
    ]
    daily = {charge.violation: charge for charge in position.account.charges if charge.kind == "daily"}
    counts = {
        "open": sum(violation.corrected is None and not violation.dismissed_by for violation in violations),
        "cited": sum(bool(violation.citations) for violation in violations),
        "continuing": sum(charge.periods(now) for charge in daily.values()),
    }
    figures |= {("count", name): str(count) for name, count in counts.items() if count}
    seen: Counter[str] = Counter()
    for deadline in position.deadlines:
        what = f"{deadline.rule} ({deadline.subject})" if deadline.subject else deadline.rule
        seen[what] += 1
        due = f", due {deadline.due.when(town.zone).isoformat()}" if deadline.due else ""
        first = f", from {date.fromordinal(deadline.not_before)}" if deadline.not_before else ""
        figures["deadline", what + (f" no. {seen[what]}" if seen[what] > 1 else "")] = (
            deadline.status(now) + first + due
        )
    return figures


def _changes(case: Case, as_of: When, history: dict[int, Figures]) -> Iterator[Restatement]:
    moved: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    first = previous = next(iter(history.values()))
    for entry, figures in history.items():
        for key in previous | figures:
            if previous.get(key) != figures.get(key):
                moved[key].append(entry)
        previous = figures
    for key in first | previous:
        nothing = "0" if key[0] == "count" else None
        if (before := first.get(key, nothing)) != (after := previous.get(key, nothing)):
            yield Restatement(case.id, case.town, as_of, *key, before, after, tuple(moved[key]))
