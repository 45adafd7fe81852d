"""The tables that hold what was recorded, and the number of their format."""

from ms4_es.errors import LedgerError
from ms4_es.store import guards
from ms4_es.store.database import Database

FORMAT = 3  # what this release writes, and the newest that it reads
_TYPES = {
    "sqlite": {"key": "TEXT", "number": "INTEGER", "bytes": "BLOB"},
    "postgres": {"key": 'TEXT COLLATE "C"', "number": "BIGINT", "bytes": "BYTEA"},
}
TABLES = {
    "ledger_format": "format {number} NOT NULL",
    "stored_events": """
        originator_id {key} NOT NULL, originator_version {number} NOT NULL, topic TEXT NOT NULL, state {bytes} NOT NULL,
        notification_id {number} PRIMARY KEY, id {key} NOT NULL UNIQUE, leaf {bytes} NOT NULL,
        UNIQUE (originator_id, originator_version)""",
    "attachments": "sha256 {key} PRIMARY KEY, content {bytes} NOT NULL",
    "confidential": "commitment {key} PRIMARY KEY, salt {bytes} NOT NULL, value TEXT NOT NULL",
}


def column_types(database: Database) -> dict[str, str]:
    return _TYPES[database.dialect]


def table_definitions(database: Database) -> dict[str, str]:
    return {name: f"CREATE TABLE {name} ({own.format(**column_types(database))})" for name, own in TABLES.items()}


def create_schema(database: Database) -> None:
    for statement in table_definitions(database).values():
        database.query(statement)
    database.query("INSERT INTO ledger_format VALUES (1)")
    guards.put_up(database)


def check_format(database: Database) -> None:
    with database.reading():
        found = database.query("SELECT MAX(format) FROM ledger_format") if database.has_table("ledger_format") else []
    if not found or not isinstance(found[0][0], int):
        if database.dialect == "postgres":
            raise LedgerError(f"{database.label} holds no ledger; start one with `ms4 init` or `ms4 restore`")
        raise not_a_ledger(database.label)
    if found[0][0] > FORMAT:
        raise newer_format(database.label, found[0][0])


def not_a_ledger(label: str) -> LedgerError:
    return LedgerError(
        f"{label} is not an ms4 ledger; check the path. For an export, use `ms4 restore` or `ms4 replay`"
    )


def newer_format(what: str, found: int) -> LedgerError:
    return LedgerError(
        f"{what} is in format {found}, which is newer than this release's format {FORMAT}; upgrade ms4-es"
    )
