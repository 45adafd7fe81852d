"""Each case's facts and dated deadlines, in order."""

from collections.abc import Iterable

from ms4_es.domain.catalog import EVENT_TYPES
from ms4_es.law.assess import Assessment
from ms4_es.law.narration import summary
from ms4_es.projection import Projection, Reader, Row, Table
from ms4_projections.deadlines import DEADLINES, deadlines_wanted


def _rows(assessment: Assessment) -> Iterable[Row]:
    for act in assessment.matter.acts:
        fact = act.fact
        fields = fact.__pydantic_serializer__.to_json(fact, exclude_none=True).decode()
        yield act.at, act.index, fact.at, type(fact).__name__, fields, act.entry


FACTS = Table(
    "facts",
    {"instant": int, "place": int, "at": str, "type": str, "fields": str, "entry": int},
    _rows,
    lasting_from="instant",
)


def _told(kind: str, fields: str) -> str:
    return summary(EVENT_TYPES[kind].model_validate_json(fields))


def _answer(reader: Reader) -> Iterable[Row]:
    found = [
        ((case, instant, 0, place, ""), (case, at, "fact", kind, "recorded", None, town, _told(kind, fields), entry))
        for case, town, instant, place, at, kind, fields, entry in reader.rows(FACTS)
        if reader.question.wants(at)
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
