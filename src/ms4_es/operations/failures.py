"""The server's jobs that are failing. They are kept in the ledger, so that every server and `doctor` know of them."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ms4_es.session import LedgerSession

JOBS = {
    "backup": "The ledger is not being backed up.",
    "checkpoint": "The last checkpoint was not signed, or not witnessed.",
    "projections": "Reports in SQL are out of date.",
    "mail": "Mail is not going out.",
}


@dataclass(frozen=True, slots=True)
class FailedJob:
    job: str
    server: str  # the machine's name
    cause: str
    since: datetime
    tried: datetime

    @property
    def headline(self) -> str:
        return JOBS[self.job]


def failed_jobs(session: LedgerSession) -> list[FailedJob]:
    """A server that has not tried again for a day is taken to be gone."""
    database, sql = session.database, "SELECT * FROM failed_jobs WHERE tried > ? ORDER BY since, job"
    with database.reading():
        rows = (
            database.query(sql, [int(session.clock().timestamp()) - 86400]) if database.has_table("failed_jobs") else []
        )
    return [
        FailedJob(job, server, cause, datetime.fromtimestamp(since, UTC), datetime.fromtimestamp(tried, UTC))
        for job, server, cause, since, tried in rows
    ]


def save_failures(session: LedgerSession, server: str, failures: list[FailedJob]) -> None:
    """Replaces what is known of one server's jobs."""
    if {known for known in failed_jobs(session) if known.server == server} != {*failures}:
        with session.database.writing():
            session.database.query("DELETE FROM failed_jobs WHERE server = ?", [server])
            rows = [(f.job, server, f.cause, int(f.since.timestamp()), int(f.tried.timestamp())) for f in failures]
            session.database.execute_many("INSERT INTO failed_jobs VALUES (?, ?, ?, ?, ?)", rows)
