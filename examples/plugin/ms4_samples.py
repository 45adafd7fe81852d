"""A town's own projections: every water sample with where it was taken, and the cases to follow up."""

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


def follow_ups(case: CaseView) -> Iterator[tuple[int, int, int, str | None]]:
    """Each case that owes something, with what can be enforced and the town's next deadline."""
    if case.balances["balance"] > 0:
        dues = [each["due"] for each in case.deadlines if each["status"] == "open" and each["owed_by"] == "town"]
        enforceable = case.standing["established"] + case.standing["secured"]
        missed = sum(each["status"] == "missed" for each in case.deadlines)
        yield case.balances["balance"], enforceable, missed, min(filter(None, dues), default=None)


FOLLOW_UPS = define_projection(
    "follow-ups",
    title="Cases to follow up",
    columns={"balance": "money", "enforceable": "money", "missed_deadlines": "count", "next_due": "when"},
    rows=follow_ups,
)
