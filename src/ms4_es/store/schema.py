"""The list of a ledger's tables, and its format number.

Creating, upgrading, verifying, repairing, backing up, scrubbing and the PostgreSQL grants all follow this list. The
projections' tables are not in it, since the log can always rebuild them.
"""

import re

from ms4_es.errors import LedgerError
from ms4_es.store.database import Database

FORMAT = 3  # what this release writes, and the newest that it reads
LOG_TABLES = {
    "ledger_format": "format {number} NOT NULL",
    "stored_events": """
        originator_id {key} NOT NULL, originator_version {number} NOT NULL, topic TEXT NOT NULL, state {bytes} NOT NULL,
        notification_id {number} PRIMARY KEY, id {key} NOT NULL UNIQUE, leaf {bytes} NOT NULL,
        UNIQUE (originator_id, originator_version)""",
    "attachments": "sha256 {key} PRIMARY KEY, content {bytes} NOT NULL",
    "confidential": "commitment {key} PRIMARY KEY, salt {bytes} NOT NULL, value TEXT NOT NULL",
}
# Rows here may be changed and deleted. Backups hold them, and exports do not. To add a table, add a line. A ledger in
# an older format lacks it until its first write, so code that only reads must ask `has_table` first.
SIDE_TABLES = {
    "accounts": "login {key} PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, password_hash TEXT NOT NULL",
    "account_passes": "digest {key} PRIMARY KEY, login {key} NOT NULL, kind TEXT NOT NULL, expires {number} NOT NULL",
    "account_emails": "login {key} PRIMARY KEY, email TEXT NOT NULL, subject TEXT NOT NULL",
    "account_failures": "subject {key} NOT NULL, expires {number} NOT NULL",
    "proposal_enclosures": "proposal {number} NOT NULL, digest {key} NOT NULL, content {bytes} NOT NULL",
    "notice_drafts": """
        digest {key} PRIMARY KEY, case_id TEXT NOT NULL, kind {key} NOT NULL, owner TEXT NOT NULL, form TEXT NOT NULL,
        typed TEXT NOT NULL, downloaded {number} NOT NULL, sequence {number} NOT NULL, pdf {bytes} NOT NULL""",
    "saved_items": """
        owner {key} NOT NULL, kind {key} NOT NULL, digest {key} NOT NULL, expires {number} NOT NULL,
        sequence {number} NOT NULL, name TEXT NOT NULL, content {bytes} NOT NULL, PRIMARY KEY (owner, kind, digest)""",
    "given_numbers": "series {key} NOT NULL, serial {number} NOT NULL, holder {key} NOT NULL",
    "backup_folders": "folder TEXT NOT NULL, ledger TEXT NOT NULL",
    "failed_jobs": """
        job {key} NOT NULL, server TEXT NOT NULL, cause TEXT NOT NULL, since {number} NOT NULL,
        tried {number} NOT NULL""",
    "sent_mail": "subject {key} PRIMARY KEY, sent {number} NOT NULL",
    "public_site": "url TEXT NOT NULL, link_key {key} NOT NULL",
    "submissions": """
        receipt {key} PRIMARY KEY, secret {key} NOT NULL UNIQUE, kind {key} NOT NULL, town {key} NOT NULL,
        case_id {key} NOT NULL, party {key} NOT NULL, person {key} NOT NULL, violations TEXT NOT NULL,
        sent {number} NOT NULL, digest {key} NOT NULL, photos {number} NOT NULL, is_open {number} NOT NULL,
        words TEXT NOT NULL, place TEXT NOT NULL, sender TEXT NOT NULL""",
    "submission_photos": """
        receipt {key} NOT NULL, ordinal {number} NOT NULL, digest {key} NOT NULL, size {number} NOT NULL,
        content {bytes} NOT NULL, PRIMARY KEY (receipt, ordinal)""",
    "pending_scrubs": "entry {number} NOT NULL, retry_at {number} NOT NULL",
}
SIDE_TABLE_COMMENT = "ms4 side table"  # on PostgreSQL, examples/grants.sql and ms4_scrub find the tables by it
_TYPES = {
    "sqlite": {"key": "TEXT", "number": "INTEGER", "bytes": "BLOB"},
    "postgres": {"key": 'TEXT COLLATE "C"', "number": "BIGINT", "bytes": "BYTEA"},
}


def column_types(database: Database) -> dict[str, str]:
    return _TYPES[database.dialect]


def all_tables() -> dict[str, str]:
    return LOG_TABLES | SIDE_TABLES


def table_definitions(database: Database) -> dict[str, str]:
    types = column_types(database)
    return {name: f"CREATE TABLE {name} ({columns.format(**types)})" for name, columns in all_tables().items()}


def erasable_tables() -> list[str]:
    """The tables whose rows may have held something that was purged."""
    return ["attachments", "confidential", *SIDE_TABLES]


def content_columns() -> list[tuple[str, str, str]]:
    """The table, name and PostgreSQL type of each column in those tables that holds text or a file."""
    return [
        (table, column, "TEXT" if kind == "TEXT" else "BYTEA")
        for table in erasable_tables()
        for column, kind in re.findall(r"(\w+) (TEXT|\{bytes\})", all_tables()[table])
    ]


def missing_side_tables(database: Database) -> list[str]:
    return [name for name in SIDE_TABLES if not database.has_table(name)]


def create_schema(database: Database) -> None:
    """Create an empty ledger's tables, inside the caller's write."""
    for name in LOG_TABLES:
        database.query(table_definitions(database)[name])
    database.query("INSERT INTO ledger_format VALUES (?)", [FORMAT])
    create_side_tables(database)


def create_side_tables(database: Database) -> None:
    """Create those that are missing, inside the caller's write."""
    for name in missing_side_tables(database):
        database.query(table_definitions(database)[name])
    if database.dialect == "postgres":
        for name in SIDE_TABLES:
            database.query(f"COMMENT ON TABLE {name} IS '{SIDE_TABLE_COMMENT}'")


def stored_format(database: Database) -> int:
    with database.reading():
        rows = database.query("SELECT MAX(format) FROM ledger_format") if database.has_table("ledger_format") else []
    if not rows or not isinstance(rows[0][0], int):
        if database.dialect == "postgres":
            raise LedgerError(f"{database.label} holds no ledger; start one there, or restore an export into it")
        raise not_a_ledger(database.label)
    if rows[0][0] > FORMAT:
        raise newer_format(database.label, rows[0][0])
    return rows[0][0]


def is_older(database: Database) -> bool:
    """Whether the ledger is still in an older format.

    Such a ledger is checked less strictly, so the last entry must agree: lowering the number alone hides nothing.
    """
    last = database.query("SELECT state FROM stored_events ORDER BY notification_id DESC LIMIT 1")
    is_new_entry = bool(last) and isinstance(last[0][0], bytes) and last[0][0].startswith(b'{"format":%d,' % FORMAT)
    return not is_new_entry and stored_format(database) < FORMAT


def needs_upgrade(database: Database) -> bool:
    with database.reading():
        return stored_format(database) < FORMAT or bool(missing_side_tables(database))


def not_a_ledger(label: str) -> LedgerError:
    return LedgerError(f"{label} is not an ms4 ledger; check the path. An export must be restored or replayed")


def newer_format(what: str, found: int) -> LedgerError:
    return LedgerError(
        f"{what} is in format {found}, which is newer than this release's format {FORMAT}; upgrade ms4-es"
    )
