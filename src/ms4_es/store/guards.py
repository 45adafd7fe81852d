"""The triggers and functions by which the database itself keeps the log append-only."""

from typing import NamedTuple

from ms4_es.store.database import Database

APPEND_ONLY = ("stored_events", "attachments", "confidential")
PURGEABLE = {"attachments": "content", "confidential": "value"}
_REFUSAL = "the ledger is append-only: void an entry instead"
_EDITION = 2  # of the guards, kept in SQLite's user_version
# REPLACE deletes the rows in its way without firing their triggers. A file may be offered twice.
_IN_THE_WAY = {
    "stored_events": (
        "notification_id = NEW.notification_id",
        "id = NEW.id",
        "originator_id = NEW.originator_id AND originator_version = NEW.originator_version",
    ),
    "attachments": ("rowid = NEW.rowid", "sha256 = NEW.sha256 AND content IS NOT NEW.content"),
    "confidential": ("rowid = NEW.rowid", "commitment = NEW.commitment"),
}
# These two run with their owner's rights, for a role that may only append. Each keeps to the ledger's own schema.
_RAISE_FORMAT = """ BEGIN
    UPDATE ledger_format SET format = get_byte(NEW.state, 10) - 48 WHERE format < get_byte(NEW.state, 10) - 48;
    RETURN NULL;
END """
_DESTROY = """ BEGIN
    IF NOT EXISTS (SELECT FROM stored_events WHERE topic = 'ContentPurged.1'
                   AND position(convert_to('"digest":"' || wanted || '"', 'UTF8') IN state) > 0) THEN
        RAISE EXCEPTION 'no entry records that purge';
    END IF;
    ALTER TABLE attachments DISABLE TRIGGER attachments_append_only;
    ALTER TABLE confidential DISABLE TRIGGER confidential_append_only;
    DELETE FROM attachments WHERE sha256 = wanted;
    DELETE FROM confidential WHERE commitment = wanted;
    ALTER TABLE attachments ENABLE TRIGGER attachments_append_only;
    ALTER TABLE confidential ENABLE TRIGGER confidential_append_only;
END """


class Trigger(NamedTuple):
    table: str
    sql: str  # as the database gives it back
    edition: int = 1


class Function(NamedTuple):
    arguments: str
    returns: str
    body: str
    edition: int = 1  # those of the second have their owner's rights


FUNCTIONS = {
    "ms4_refuse": Function("", "trigger", f" BEGIN RAISE EXCEPTION '{_REFUSAL}'; END "),
    "ms4_raise_format": Function("", "trigger", _RAISE_FORMAT, 2),
    "ms4_destroy": Function("wanted text", "void", _DESTROY, 2),
}


def triggers(database: Database) -> dict[str, Trigger]:
    found: dict[str, Trigger] = {}

    def add(table: str, ending: str, event: str, action: str, edition: int = 1) -> None:
        name = f"{table}_{ending}"
        found[name] = Trigger(table, f"CREATE TRIGGER {name} {event} ON {table} {action}", edition)

    if database.dialect == "postgres":
        for table in APPEND_ONLY:
            add(
                table,
                "append_only",
                "BEFORE DELETE OR UPDATE OR TRUNCATE",
                "FOR EACH STATEMENT EXECUTE FUNCTION ms4_refuse()",
            )
        later = "FOR EACH ROW WHEN ((get_byte(new.state, 10) <> 49)) EXECUTE FUNCTION ms4_raise_format()"
        add("stored_events", "format", "AFTER INSERT", later, 2)
        return found
    refuse = f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
    for table in APPEND_ONLY:
        add(table, "no_update", "BEFORE update", refuse)
        add(table, "no_delete", "BEFORE delete", refuse)
        taken = " OR ".join(f"EXISTS (SELECT 1 FROM {table} WHERE {test})" for test in _IN_THE_WAY[table])
        add(table, "no_replace", "BEFORE insert", f"WHEN {taken} {refuse}", 2)
    return found


def edition_of(database: Database) -> int:
    """Release 1 made the first, which is no fault."""
    if database.dialect == "sqlite":
        return _EDITION if database.query("PRAGMA user_version")[0][0] >= _EDITION else 1
    ours = "SELECT proname FROM pg_proc WHERE pronamespace = quote_ident(current_schema())::regnamespace AND proname IN"
    return max((FUNCTIONS[name].edition for (name,) in database.query_in(ours, FUNCTIONS)), default=1)


def are_current(database: Database) -> bool:
    return edition_of(database) == _EDITION


def put_up(database: Database) -> None:
    """Makes every guard as this release defines it, inside the caller's write."""
    postgres = database.dialect == "postgres"
    for name, function in FUNCTIONS.items() if postgres else ():
        schema = database.query("SELECT quote_ident(current_schema())")[0][0]
        rights = f"SECURITY DEFINER SET search_path = {schema}, pg_temp" if function.edition > 1 else ""
        database.query(
            f"CREATE OR REPLACE FUNCTION {name}({function.arguments}) RETURNS {function.returns} LANGUAGE plpgsql "
            f"{rights} AS $${function.body}$$"
        )
        if rights:
            database.query(f"REVOKE ALL ON FUNCTION {name} FROM PUBLIC")
    for name, trigger in triggers(database).items():
        database.query(f"DROP TRIGGER IF EXISTS {name}{f' ON {trigger.table}' if postgres else ''}")
        database.query(trigger.sql)
    if not postgres:
        database.query(f"PRAGMA user_version = {_EDITION}")
    for table, column in PURGEABLE.items() if postgres else ():  # the planner's statistics would quote their values
        database.query(f"ALTER TABLE {table} ALTER {column} SET STATISTICS 0")
