"""Each case's facts and dated deadlines, in order."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ms4_es.domain.events import Event, EvidenceAttached
from ms4_es.domain.zone import HORIZON
from ms4_es.law.case_file import CaseFile
from ms4_es.law.statement.narration import summary
from ms4_es.reports.projection import History, Projection, Reader, Row
from ms4_projections.deadlines import DEADLINES, deadlines_wanted


def _rows(file: CaseFile) -> Iterable[Row]:
    return [(act.at, HORIZON, act.at, act.index, act.fact.at, type(act.fact).__name__, act.entry) for act in file.acts]


FACTS = History("facts", {"instant": int, "place": int, "at": str, "type": str, "entry": int}, _rows)


def _files_moved(reader: Reader, facts: Mapping[int, Event]) -> dict[int, Event]:
    """A file follows a correction of the entry that it supports."""
    files = {entry: fact for entry, fact in facts.items() if isinstance(fact, EvidenceAttached) and fact.entry}
    live = {row[6]: row[0] for row in reader.rows(FACTS)} if files else {}
    cases = {live[entry] for entry, fact in files.items() if fact.entry not in live}
    successors = {}
    for last in reader.entries(entry for entry, case in live.items() if case in cases):
        earlier = last
        while earlier.replaces:
            successors[earlier.replaces] = last.entry
            [earlier] = reader.entries([earlier.replaces])
    return {n: replace(fact, entry=successors[fact.entry]) for n, fact in files.items() if fact.entry in successors}


def _answer(reader: Reader) -> Iterable[Row]:
    facts = [row for row in reader.rows(FACTS) if reader.question.wants(row[4])]
    stored = {entry.entry: entry.fact for entry in reader.entries(row[6] for row in facts)}
    summaries = {entry: summary(fact) for entry, fact in (stored | _files_moved(reader, stored)).items()}
    found = [
        ((case, instant, 0, place, ""), (case, at, "fact", kind, "recorded", None, town, summaries.get(entry), entry))
        for case, town, instant, place, at, kind, entry in facts
    ]
    for instant, (case, town, rule, due, status, _, title, subject, _, law, _, entry) in deadlines_wanted(reader):
        if due:
            detail = f"{title}: {subject}" if subject else title
            found.append(
                ((case, instant, 1, entry, detail), (case, due, "deadline", rule, status, law, town, detail, entry))
            )
    return [row for _, row in sorted(found, key=lambda item: item[0])]


PROJECTION = Projection(
    "timeline",
    "Legal timelines",
    {
        "case": "text",
        "at": "when",
        **dict.fromkeys(("kind", "what", "status", "law", "town", "detail"), "text"),
        "entry": "count",
    },
    (FACTS, DEADLINES),
    _answer,
)
