"""Records one version of the facts as a hearing officer's findings, in one transaction."""

from collections.abc import Iterable, Iterator, Mapping

from ms4_es.access.proposals import waiting_facts
from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.found import NEVER_FOUND, Wording, finding_omitted, finding_otherwise
from ms4_es.domain.catalog import title_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem, Refused
from ms4_es.hearings.contentions import Contention
from ms4_es.hearings.versions import Contest
from ms4_es.recording import pipeline
from ms4_es.recording.outcome import Recorded
from ms4_es.recording.parse import Submission
from ms4_es.recording.retries import first_attempt
from ms4_es.session import AsOf, KnownAt, LedgerSession

_CHARGING = (e.Opening, e.CitationIssued, e.CostsBilled, e.CostCharged, e.JudgmentEntered)
_OF_NO_EFFECT = (e.AppearanceEntered, e.ExhibitRuled, *e.NO_LEGAL_EFFECT)


def adopt_version(
    session: LedgerSession,
    case: str,
    contentions: Iterable[object],
    *,
    officer: str,
    reason: str | Mapping[str, str],
    at: AsOf = None,
    known_at: KnownAt = None,
    id: str | None = None,
    anyway: str | None = None,
) -> Recorded:
    """`known_at` is the knowledge on which the version was weighed. A fact entered since then stops it."""
    with session.database.writing():
        first = session.log.with_ids([f"{id}/1"]).get(f"{id}/1") if id and id.isprintable() else None
        when = at
        if at in (None, "now"):
            when = first_attempt(session, waiting_facts(session), id and f"{id}/1") or session.when("now", "at")
        contest = Contest(session, case, contentions, as_of=when, known_at=first.transaction[0] - 1 if first else None)
        if not contest.contentions:
            raise Refused([Problem("", "contentions", "there are none, and the record needs no finding to stand")])
        if known_at is not None:
            _check_unchanged(contest, session.position(known_at, contest.town.zone))
        problems = [Problem("", "", why) for why in contest.version((*range(len(contest.contentions)),)).impossible]
        problems += [
            Problem(quoted(contention.name), "", why)
            for contention in contest.contentions
            if (why := unfindable(contention))
        ]
        if problems:
            raise Refused(problems)
        submissions = list[Submission]()
        for contention in contest.contentions:
            why = reason if isinstance(reason, str) else reason.get(contention.name)
            made = {"case": contest.case.id, "at": when, "officer": officer, "reason": why}
            for kind, fields in _findings_for(contention):
                own_id = id and f"{id}/{len(submissions) + 1}"
                submissions.append(Submission(made | fields | {"id": own_id}, quoted(contention.name), kind=kind))
        return pipeline.record(session, pipeline.RecordFacts(submissions, anyway))


def unfindable(contention: Contention) -> str | None:
    """Why a contention can be priced, and yet not be found."""
    if contention.entry and isinstance(contention.entry.fact, NEVER_FOUND):
        fix = "it is undone by an entry of its own, or by a correction"
        return f'no finding changes an entry of "{title_of(contention.entry.type)}"; {fix}'
    if contention.fact and isinstance(fact := contention.fact[1], (*NEVER_FOUND, *_CHARGING)):
        return f'no finding supplies "{title_of(type(fact).__name__)}"; if it happened, the town records it'
    return None


def _findings_for(contention: Contention) -> Iterator[Wording]:
    if contention.entry:
        yield from finding_otherwise(contention.entry.entry, contention.entry.fact, contention.changes)
    if contention.fact:
        yield finding_omitted(contention.fact[1])
    for reading, answer in contention.reading.items():
        yield e.ReadingTaken, {"reading": reading, "answer": answer}


def entered_since(case: Case, known_at: int) -> list[AnyEntry]:
    """The later entries that could bear on a version. A hearing's own appearances and exhibits can't."""
    return [entry for entry in case.entries if entry.entry > known_at and not isinstance(entry.fact, _OF_NO_EFFECT)]


def _check_unchanged(contest: Contest, known_at: int) -> None:
    for entry in entered_since(contest.case, known_at):
        news = f"entry {entry.entry} ({title_of(entry.type).lower()}) was recorded after the version was weighed"
        raise Refused([Problem("", "known_at", f"{news}; weigh it again on the present record")])
