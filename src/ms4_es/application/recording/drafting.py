"""Reads a batch of submissions into drafts, each with its case, its town and its event."""

from collections.abc import Mapping, Sequence

from ms4_es.application.recording.outcome import Progress
from ms4_es.application.recording.references import link
from ms4_es.application.recording.submission import Draft, Problems, Submission, build, read_draft
from ms4_es.application.session import LedgerSession
from ms4_es.domain.case import Case
from ms4_es.domain.events import OfficeClosed, Opening
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.domain.zone import Instant
from ms4_es.law.ordinance.town import Town


def read_drafts(
    session: LedgerSession, submissions: Sequence[Submission], problems: Problems, progress: Progress
) -> list[Draft]:
    drafts = []
    for order, source in enumerate(submissions):
        if draft := read_draft(source, order, problems):
            drafts.append(draft)
        progress("Checking", order + 1, len(submissions))
    named = {draft.id: draft for draft in reversed(drafts) if draft.id}
    for draft in drafts:
        if "entry" in draft.fields:
            link(draft, named, session.log, problems)
    return drafts


def build_all(
    session: LedgerSession,
    drafts: list[Draft],
    stored: Mapping[str, Case],
    towns: Mapping[str, Town],
    now: Instant,
    problems: Problems,
) -> None:
    """Finds each draft's town. A new case takes it from whichever of its rows names one."""
    named = {case.id: case.town for case in stored.values()}
    opened = {draft.case for draft in drafts if issubclass(draft.kind, Opening)} | named.keys()
    for draft in drafts:
        if draft.case and "town" in draft.header and draft.header["town"] in towns:
            named.setdefault(draft.case, draft.header["town"])
    unknown = set()
    for draft in drafts:
        given = draft.fields.get("town") if draft.kind is OfficeClosed else draft.header.get("town")
        draft.town = named.get(draft.case) if draft.case else draft.town or given
        if given and given not in towns:
            problems.add(draft, "town", f"there is no town {quoted(given)}; {suggestion(given, towns)}")
            unknown.add(draft.case)
        if draft.case and draft.case not in opened:
            hint = "" if len(drafts) > 1 else f" Or {session.case_hint(draft.case)}"
            first = "A case starts with a complaint, a discharge, a violation or a spill."
            problems.add(draft, "case", f"there is no case {quoted(draft.case)}. {first}{hint}")
        elif draft.town and draft.town in towns:
            build(draft, towns[draft.town], now, problems)
        elif draft.case and issubclass(draft.kind, Opening) and draft.case not in unknown:
            problems.add(draft, "town", f"a case's first fact needs it; {suggestion('', towns)}")
            unknown.add(draft.case)
        else:
            draft.broken = True  # its town's fault is reported on another row or field
