"""Records a batch of facts, all or nothing. Everything is checked under the write lock."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ms4_es.application.recording.batch import Batch
from ms4_es.application.recording.guards import Unlawful
from ms4_es.application.recording.outcome import Progress, Recorded
from ms4_es.application.recording.submission import Submission
from ms4_es.application.session import LedgerSession
from ms4_es.application.workers import sparing_the_collector
from ms4_es.errors import Problem


def record(
    session: LedgerSession, submissions: Sequence[Submission], *, anyway: str | None = None, files: Iterable[bytes] = ()
) -> Recorded:
    """An unlawful act stops it, unless `anyway` says why not."""
    with session.database.writing():
        batch = Batch(session, submissions, importing=False)
        batch.prepare(anyway=anyway)
        if batch.stops and not anyway:
            raise Unlawful(batch.stops)
        batch.store()
        for content in files:
            session.vault.keep_file(content)
    return batch.result(stored=True)


@contextmanager
def importing(
    session: LedgerSession,
    submissions: Iterable[Submission],
    *,
    dry_run: bool,
    progress: Progress | None = None,
    unread: Iterable[Problem] = (),
) -> Iterator[Batch]:
    """Yields the checked batch, then stores it. Unlawful acts are recorded and reported.

    `unread` holds the faults of rows that never became submissions, so that a file's faults are all reported at once.
    """
    with sparing_the_collector(), session.database.reading() if dry_run else session.database.writing():
        batch = Batch(session, submissions, importing=True, progress=progress, unread=unread)
        batch.prepare()
        yield batch
        if not dry_run:
            batch.store()
