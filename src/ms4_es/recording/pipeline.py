"""Records a batch of facts, all or nothing. Everything is checked under the write lock."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ms4_es.access.gate import NeedsApproval
from ms4_es.errors import Problem
from ms4_es.recording.batch import Batch
from ms4_es.recording.legality import Unlawful
from ms4_es.recording.outcome import Recorded
from ms4_es.recording.proposal_payload import hold
from ms4_es.recording.submissions.submission import Submission
from ms4_es.session import LedgerSession
from ms4_es.workers import Progress, sparing_the_collector


class _Transaction(Batch):
    """A batch that is stored, or else held whole as a proposal."""

    pending: int | None = None

    def store_or_hold(self, anyway: str | None = None, files: Sequence[bytes] = (), named: Iterable[str] = ()) -> None:
        try:
            self.store()
        except NeedsApproval as stopped:
            self.pending = hold(self, stopped, anyway=anyway if self.stops else None, files=files, named={*named})
            self.head = self.session.log.head()
            return
        for content in files:
            self.session.blobs.keep_file(content)

    def result(self, *, stored: bool) -> Recorded:
        result = super().result(stored=stored and not self.pending)
        if not self.pending:
            return result
        held = {filing.entry for filing in self.new}
        entries = tuple(self.pending if number in held else number for number in result.entries)
        return replace(result, recorded=0, entries=entries, pending=self.pending)


def record(
    session: LedgerSession, submissions: Sequence[Submission], *, anyway: str | None = None, files: Iterable[bytes] = ()
) -> Recorded:
    """An unlawful act stops it, unless `anyway` says why not."""
    with session.database.writing():
        batch = _Transaction(session, submissions, importing=False)
        batch.prepare(anyway=anyway)
        if batch.stops and not anyway:
            raise Unlawful(batch.stops)
        batch.store_or_hold(anyway, [*files], (str(submission.fields.get("id")).strip() for submission in submissions))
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
        batch = _Transaction(session, submissions, importing=True, progress=progress, unread=unread)
        batch.prepare()
        yield batch
        if not dry_run:
            batch.store_or_hold()
