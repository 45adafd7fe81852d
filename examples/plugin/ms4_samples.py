"""A town's own projection: every water sample, with where it was taken."""

from collections.abc import Iterator

from ms4_es import CaseView, define_projection


def rows(case: CaseView) -> Iterator[tuple[str, str, str, str | None]]:
    for fact in case.facts:
        if fact["type"] == "SampleTaken":
            yield fact["at"], case.premises, fact["parameter"], fact.get("result")


PROJECTION = define_projection(
    "samples",
    title="Water samples",
    columns={"at": "when", "premises": "text", "parameter": "text", "result": "text"},
    rows=rows,
)
