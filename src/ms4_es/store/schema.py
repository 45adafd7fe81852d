"""The tables of format 1."""

from ms4_es.errors import LedgerError
from ms4_es.store.database import Database
from ms4_es.store.sqlite import not_a_ledger

FORMAT = 2  # the newest that this release reads
APPEND_ONLY = ("stored_events", "attachments", "confidential")
_TYPES = {
    "sqlite": {"key": "TEXT", "number": "INTEGER", "bytes": "BLOB"},
    "postgres": {"key": 'TEXT COLLATE "C"', "number": "BIGINT", "bytes": "BYTEA"},
}
_TABLES = (
    "CREATE TABLE ledger_format (format {number} NOT NULL)",
    """CREATE TABLE stored_events (
        originator_id {key} NOT NULL, originator_version {number} NOT NULL, topic TEXT NOT NULL, state {bytes} NOT NULL,
        notification_id {number} PRIMARY KEY, id {key} NOT NULL UNIQUE, leaf {bytes} NOT NULL,
        UNIQUE (originator_id, originator_version))""",
    "CREATE TABLE attachments (sha256 {key} PRIMARY KEY, content {bytes} NOT NULL)",
    "CREATE TABLE confidential (commitment {key} PRIMARY KEY, salt {bytes} NOT NULL, value TEXT NOT NULL)",
)
_REFUSAL = "the ledger is append-only: void an entry instead"


def column_types(database: Database) -> dict[str, str]:
    return _TYPES[database.dialect]


def create_schema(database: Database) -> None:
    for statement in _TABLES:
        database.query(statement.format(**column_types(database)))
    database.query("INSERT INTO ledger_format VALUES (1)")
    if database.dialect == "postgres":
        database.query(
            "CREATE FUNCTION ms4_refuse() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN RAISE EXCEPTION '{_REFUSAL}'; END $$"
        )
    for table in APPEND_ONLY:
        if database.dialect == "postgres":
            database.query(
                f"CREATE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
                "FOR EACH STATEMENT EXECUTE FUNCTION ms4_refuse()"
            )
            continue
        for change in ("update", "delete"):
            database.query(
                f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
            )


def check_format(database: Database) -> None:
    with database.reading():
        found = database.query("SELECT MAX(format) FROM ledger_format") if database.has_table("ledger_format") else []
    if not found or not isinstance(found[0][0], int):
        if database.dialect == "postgres":
            raise LedgerError(f"{database.label} holds no ledger; start one with `ms4 init` or `ms4 restore`")
        raise not_a_ledger(database.label)
    if found[0][0] > FORMAT:
        raise newer_format(database.label, found[0][0])


def newer_format(what: str, found: int) -> LedgerError:
    return LedgerError(
        f"{what} is in format {found}, which is newer than this release's format {FORMAT}; upgrade ms4-es"
    )
