"""Reads a batch of submissions into filings, each with its case, its town and its event."""

from collections.abc import Iterable, Mapping, Sized

from ms4_es.domain.case import Case
from ms4_es.domain.events import Opening
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.domain.zone import Instant
from ms4_es.law.ordinance.town import Town
from ms4_es.recording.submissions.early_history import EarlyHistory
from ms4_es.recording.submissions.moving import moves_in
from ms4_es.recording.submissions.references import link
from ms4_es.recording.submissions.submission import Filing, Problems, Submission, build, read_filing
from ms4_es.recording.submissions.untyped import allowing_for
from ms4_es.session import LedgerSession
from ms4_es.workers import Progress


def read_filings(
    session: LedgerSession, submissions: Iterable[Submission], problems: Problems, progress: Progress
) -> list[Filing]:
    filings, count = [], len(submissions) if isinstance(submissions, Sized) else 0
    untyped = []
    for order, source in enumerate(submissions):
        if filing := read_filing(source, order, problems):
            filings.append(filing)
        else:
            untyped.append((order, source))
        if count:
            progress("Checking", order + 1, count)
    named = {filing.id: filing for filing in reversed(filings) if filing.id}
    for filing in filings:
        if "entry" in filing.fields:
            link(filing, named, session.log, problems)
    return allowing_for(untyped, filings) if untyped else filings


def build_all(
    session: LedgerSession,
    filings: list[Filing],
    stored: Mapping[str, Case],
    towns: Mapping[str, Town],
    now: Instant,
    problems: Problems,
) -> None:
    """Finds each filing's town. A new case takes it from whichever of its rows names one."""
    named = {case.id: case.town for case in stored.values()} | moves_in(filings, stored, towns, problems)
    opened = {filing.case for filing in filings if issubclass(filing.kind, Opening)} | named.keys()
    for filing in filings:
        if filing.case and "town" in filing.header and filing.header["town"] in towns:
            named.setdefault(filing.case, filing.header["town"])
    unknown, early = set(), EarlyHistory()
    for filing in filings:
        given = filing.fields.get("town") if filing.kind.of_town else filing.header.get("town")
        filing.town = named.get(filing.case) if filing.case else filing.town or given
        if given and given not in towns:
            problems.add(filing, "town", f"there is no town {quoted(given)}; {suggestion(given, towns)}")
            unknown.add(filing.case)
        if filing.case and filing.case not in opened:
            hint = "" if len(filings) > 1 else f" Or {session.case_hint(filing.case)}"
            first = "A case starts with a complaint, a discharge, a violation or a spill."
            problems.add(filing, "case", f"there is no case {quoted(filing.case)}. {first}{hint}")
        elif filing.town and filing.town in towns:
            if not early.takes(filing, towns[filing.town]):
                build(filing, towns[filing.town], now, problems)
        elif filing.case and issubclass(filing.kind, Opening) and filing.case not in unknown:
            problems.add(filing, "town", f"a case's first fact needs it; {suggestion('', towns)}")
            unknown.add(filing.case)
        else:
            filing.broken = True  # its town's fault is reported on another row or field
    early.report(problems)
