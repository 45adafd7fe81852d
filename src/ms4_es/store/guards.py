"""The triggers and functions by which the database itself keeps the log append-only."""

from typing import NamedTuple

from ms4_es.store.database import Database
from ms4_es.store.schema import SIDE_TABLE_COMMENT, content_columns

APPEND_ONLY = ("stored_events", "attachments", "confidential")
_REFUSAL = "the ledger is append-only: void an entry instead"
# REPLACE deletes the rows in its way without firing their triggers. The same file may be inserted twice.
_CONFLICTS = {
    "stored_events": (
        "notification_id = NEW.notification_id",
        "id = NEW.id",
        "originator_id = NEW.originator_id AND originator_version = NEW.originator_version",
    ),
    "attachments": ("rowid = NEW.rowid", "sha256 = NEW.sha256 AND content IS NOT NEW.content"),
    "confidential": ("rowid = NEW.rowid", "commitment = NEW.commitment"),
}
# A PostgreSQL ledger in an older format may have this trigger, which the upgrade drops.
OLD_FORMAT_TRIGGER = (
    "CREATE TRIGGER stored_events_format AFTER INSERT ON stored_events "
    "FOR EACH ROW WHEN ((get_byte(new.state, 10) <> 49)) EXECUTE FUNCTION ms4_raise_format()"
)
# CLUSTER rewrites a table as VACUUM FULL does, but may run in a function. It needs an index, and any will do.
_SCRUB = f""" BEGIN
    IF wanted NOT IN ('attachments', 'confidential')
       AND obj_description(to_regclass(quote_ident(wanted)), 'pg_class') IS DISTINCT FROM '{SIDE_TABLE_COMMENT}' THEN
        RAISE EXCEPTION 'that table holds nothing that can be purged';
    END IF;
    EXECUTE format('LOCK TABLE %I NOWAIT', wanted);
    EXECUTE format('CREATE INDEX ms4_scrub_order ON %I ((1))', wanted);
    EXECUTE format('CLUSTER %I USING ms4_scrub_order', wanted);
    DROP INDEX ms4_scrub_order;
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


class Function(NamedTuple):
    arguments: str
    returns: str
    body: str
    as_owner: bool = False  # it runs with its owner's rights, for a role that may only append


FUNCTIONS = {
    "ms4_refuse": Function("", "trigger", f" BEGIN RAISE EXCEPTION '{_REFUSAL}'; END "),
    "ms4_destroy": Function("wanted text", "void", _DESTROY, as_owner=True),
    "ms4_scrub": Function("wanted text", "void", _SCRUB, as_owner=True),
}


def triggers(database: Database) -> dict[str, Trigger]:
    found: dict[str, Trigger] = {}

    def add(table: str, suffix: str, event: str, action: str) -> None:
        name = f"{table}_{suffix}"
        found[name] = Trigger(table, f"CREATE TRIGGER {name} BEFORE {event} ON {table} {action}")

    refuse = f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
    for table in APPEND_ONLY:
        if database.dialect == "postgres":
            add(
                table, "append_only", "DELETE OR UPDATE OR TRUNCATE", "FOR EACH STATEMENT EXECUTE FUNCTION ms4_refuse()"
            )
        else:
            conflict = " OR ".join(f"EXISTS (SELECT 1 FROM {table} WHERE {test})" for test in _CONFLICTS[table])
            add(table, "no_update", "update", refuse)
            add(table, "no_delete", "delete", refuse)
            add(table, "no_replace", "insert", f"WHEN {conflict} {refuse}")
    return found


def install(database: Database) -> None:
    """Create or replace every trigger and function, inside the caller's write."""
    if database.dialect == "postgres":
        _install_functions(database)
        for table, column, _ in content_columns():  # the planner's statistics would quote their values
            database.query(f"ALTER TABLE {table} ALTER {column} SET STATISTICS 0")
    for name, trigger in triggers(database).items():
        on = f" ON {trigger.table}" if database.dialect == "postgres" else ""
        database.query(f"DROP TRIGGER IF EXISTS {name}{on}")
        database.query(trigger.sql)


def _install_functions(database: Database) -> None:
    database.query("DROP FUNCTION IF EXISTS ms4_raise_format CASCADE")
    schema = database.query("SELECT quote_ident(current_schema())")[0][0]
    for name, function in FUNCTIONS.items():
        rights = f"SECURITY DEFINER SET search_path = {schema}, pg_temp" if function.as_owner else ""
        database.query(
            f"CREATE OR REPLACE FUNCTION {name}({function.arguments}) RETURNS {function.returns} LANGUAGE plpgsql "
            f"{rights} AS $${function.body}$$"
        )
        if function.as_owner:
            database.query(f"REVOKE ALL ON FUNCTION {name} FROM PUBLIC")
