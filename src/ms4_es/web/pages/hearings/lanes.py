"""Two versions of a case laid out on one time axis. Both have the same rows, and a row that differs says so."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ms4_es.documents.rendering.drawing import status_in_words
from ms4_es.documents.rendering.scale import Scale, day_number
from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.catalog import title_of
from ms4_es.domain.wording import MONTHS, brief, counted, sentence
from ms4_es.domain.zone import When
from ms4_es.hearings.answers import Version
from ms4_es.hearings.sensitivity import Combination
from ms4_es.hearings.versions import Contest
from ms4_es.law.statement.model import Statement
from ms4_es.law.time.periods import when_of
from ms4_es.web.pages.hearings.sensitivity import LETTERS

_WIDTH = 560  # nominal: it decides how many days are named. Places are given as percentages
# These are drawn always. Any other act is drawn when it is contested, or unlawful in one version only.
_MAIN = (
    *(e.Sighting, e.SpillDiscovered, e.NoticeServed, e.PlanSubmitted, e.PlanApproved, e.PlanRejected),
    *(e.ComplianceReported, e.ReinspectionFailed, e.ReinspectionPassed, e.CitationIssued, e.AbatementCompleted),
)
_MAIN_PERIODS = ("cure",)
Key = tuple[int, str]  # a row's part of the drawing, and its label


@dataclass(frozen=True)
class Side:
    """One of the two versions. One that is impossible has no statement."""

    chosen: Combination
    version: Version
    statement: Statement | None = None
    acts: Sequence[tuple[AnyFact, When]] = ()
    letters: dict[int, str] = field(default_factory=dict)  # by entry: the contentions that move or assume it

    @classmethod
    def of(cls, contest: Contest, chosen: Combination, version: Version) -> "Side":
        if version.impossible:
            return cls(chosen, version)
        statement, letters = contest.statement(chosen), dict[int, str]()
        for place in chosen:
            if number := contest.contentions[place].number:
                letters[number] = letters.get(number, "") + LETTERS[place]
        acts = [(act, when_of(act, contest.town.zone)) for act in contest.acts(chosen)]
        return cls(chosen, version, statement, acts, letters)

    @property
    def unlawful(self) -> set[int]:
        return {finding.entries[0] for finding in self.version.findings if finding.level == "unlawful"}


@dataclass(frozen=True)
class Mark:
    """An act, or with an `end` a period. Its places are days, until it is drawn."""

    start: float
    end: float | None = None
    look: str = ""
    entry: int = 0
    letters: str = field(default="", compare=False)
    was: float | None = None  # where the upper version has it


@dataclass(frozen=True)
class Row:
    label: str
    marks: list[Mark]
    value: str
    differs: bool = False


@dataclass(frozen=True)
class Drawing:
    ticks: list[tuple[float, str]]
    cuts: list[tuple[float, float, int]]  # the stretches drawn shorter than scale, each with its days
    lanes: list[list[Row]]


def draw(sides: Sequence[Side]) -> Drawing | None:
    upper, lower = sides
    if not (upper.statement and lower.statement):
        return None
    notable = {*upper.letters, *lower.letters} | (upper.unlawful ^ lower.unlawful)
    acts = [dict(_acts(side, notable)) for side in sides]
    periods = [dict(_periods(side.statement)) for side in sides if side.statement]
    for key in {*periods[0], *periods[1]}:
        if key[0] == 2 and periods[0].get(key) == periods[1].get(key):
            del periods[0][key], periods[1][key]
    rows = [own | others for own, others in zip(acts, periods, strict=True)]
    days = [day for own in rows for row in own.values() for mark in row.marks for day in (mark.start, mark.end) if day]
    if not days:
        return None
    firsts = {key: min([m.start for m in row.marks], default=0) for own in reversed(rows) for key, row in own.items()}
    order, scale = sorted(firsts, key=lambda key: (key[0], firsts[key])), Scale(days, 14, _WIDTH - 14)

    def x(day: float) -> float:
        return round(100 * scale.x(day) / _WIDTH, 2)

    lanes = [[_placed(_compared(key, own, rows[0], rows[1], lower), x) for key in order] for own in rows]
    ticks = [(round(100 * at / _WIDTH, 2), f"{MONTHS[day.month - 1][:3]} {day.day}") for at, day in scale.ticks()]
    return Drawing(ticks, [(x(start) + 1, x(end) - 1, round(end - start)) for start, end in scale.cuts], lanes)


def _acts(side: Side, notable: set[int]) -> Iterator[tuple[Key, Row]]:
    by_type: dict[str, list[tuple[AnyFact, When]]] = {}
    for act, when in side.acts:
        if (isinstance(act.fact, _MAIN) or act.entry in notable) and not isinstance(act.fact, e.HearingFinding):
            by_type.setdefault(title_of(type(act.fact).__name__), []).append((act, when))
    unlawful = side.unlawful
    for label, own in by_type.items():
        marks = [
            Mark(
                day_number(when),
                None,
                ("unlawful" if act.entry in unlawful else ""),
                act.entry,
                side.letters.get(act.entry, ""),
            )
            for act, when in own
        ]
        value = brief(own[0][1]) + (f", and {len(own) - 1} more" if len(own) > 1 else "")
        if any(mark.look for mark in marks):
            value += " · unlawful"
        yield (0, label), Row(label, marks, value)


def _periods(statement: Statement) -> Iterator[tuple[Key, Row]]:
    """The time to correct, every other period that has run, and the daily fines."""
    rows: dict[Key, Row] = {}
    for deadline in statement.deadlines:
        if deadline.due and (since := deadline.not_before or deadline.runs_from):
            start, end = day_number(since, 0 if deadline.not_before else 0.999), day_number(deadline.due, 0.999)
            label = "Time to " + deadline.title[0].lower() + deadline.title[1:]
            row = Row(label, [], f"to {brief(deadline.due)} · {status_in_words(deadline)}")
            rows.setdefault((1 if deadline.rule in _MAIN_PERIODS else 2, label), row).marks.append(
                Mark(start, max(start, end), f"period {deadline.status}")
            )
    yield from rows.items()
    for violation in [violation for violation in statement.violations if violation.spans]:
        label = sentence(f"daily fines{f', violation {violation.id}' if len(statement.violations) > 1 else ''}")
        spans = violation.spans
        marks = [Mark(day_number(s.since), day_number(s.until), "fines" if s.charged else "period") for s in spans]
        charged = counted(sum(span.periods for span in spans if span.charged), "period")
        yield (3, label), Row(label, marks, f"{charged} charged{', and running' if violation.accruing else ''}")


def _compared(key: Key, own: dict[Key, Row], upper: dict[Key, Row], lower: dict[Key, Row], below: Side) -> Row:
    """The lower lane also shows where the upper has each act that it moves or lacks."""
    row = replace(own.get(key) or Row(key[1], [], "none"), differs=upper.get(key) != lower.get(key))
    if own is upper or key[0] or key not in upper:
        return row
    was = {mark.entry: mark.start for mark in upper[key].marks}
    marks = [replace(m, was=was[m.entry]) if was.get(m.entry, m.start) != m.start else m for m in row.marks]
    kept = {mark.entry for mark in marks}
    gone = [
        Mark(at, None, "gone", entry, below.letters.get(entry, "")) for entry, at in was.items() if entry not in kept
    ]
    return replace(row, marks=[*gone, *marks])


def _placed(row: Row, x: Callable[[float], float]) -> Row:
    marks = [replace(m, start=x(m.start), end=m.end and x(m.end), was=m.was and x(m.was)) for m in row.marks]
    return replace(row, marks=marks)
