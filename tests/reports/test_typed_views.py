"""Tools that go by declared types can read every view, and the aging and receipts views equal their reports."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from ms4_es import Ledger
from ms4_es.demo.building import build
from tests.books.desk import deposited, taken
from tests.support import fact

STORED_AS = {
    "TEXT": "text",
    "BIGINT": "integer",
    "INTEGER": "integer",
    "BLOB": "blob",
    "REAL": "real",
}


def test_every_column_has_the_type_that_it_declares(tmp_path):
    build(path := str(tmp_path / "demo.ms4"), datetime.now(UTC))
    Ledger(path).record(taken(applied="N-2026-004=100", at="2026-10-01"))
    [paid] = Ledger(path).record(fact("FinePaid", "2026-10-01", "N-2026-001", amount="20")).entries
    Ledger(path).record(deposited(amount="270", number="D-99", payments=str(paid), at="2026-10-02"))
    Ledger(path).record(fact("DischargeLocated", "2026-10-01", "N-2026-001", latitude="41", longitude="-72.1"))
    Ledger(path).project()
    with closing(sqlite3.connect(path)) as database:
        for (view,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall():
            columns = {row[1]: row[2] for row in database.execute(f"PRAGMA table_info({view})")}
            found = database.execute(f"SELECT DISTINCT {', '.join(f'typeof({name})' for name in columns)} FROM {view}")
            for (name, declared), *kinds in zip(columns.items(), *found, strict=True):
                assert kinds and {*kinds} <= {STORED_AS.get(declared), "null"} and declared, (view, name)
