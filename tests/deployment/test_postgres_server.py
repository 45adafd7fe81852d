"""What a real PostgreSQL server does around a ledger: other databases, standbys, and pg_dump."""

import subprocess
import time

import psycopg
import pytest

from ms4_es import Damaged, Ledger
from ms4_es.store.postgres import scrubbing
from tests import servers
from tests.servers import sql
from tests.support import fact, opening, windsor_cited

pytestmark = pytest.mark.slow
NAME = "A made-up neighbor"
GROUNDS = {"reason": "Ordered", "approved_by": "Town attorney"}


@pytest.fixture
def url(postgres, monkeypatch):
    """A writer's URL. Entry 4 has the complainant."""
    monkeypatch.setattr(scrubbing, "_TRIES", 3)
    monkeypatch.setattr("ms4_es.store.database._SCRUB_RETRY", 0)
    name = postgres.new_database()
    Ledger.create(postgres.url(name)).record(opening("2026-03-04", type="ComplaintReceived", complainant=NAME))
    postgres.grant_as_documented(name)
    return postgres.url(name, "ms4_writer")


def name_is_on_disk(postgres, url):
    sql(postgres.url("postgres"), "CHECKPOINT")
    ((oid,),) = sql(url, "SELECT oid FROM pg_database WHERE datname = current_database()")
    return any(NAME.encode() in file.read_bytes() for file in (postgres.folder / "data/base" / str(oid)).iterdir())


@pytest.mark.parametrize("foreseen", [True, False])
def test_a_write_in_another_database_delays_the_scrub_until_a_later_write(postgres, url, caplog, monkeypatch, foreseen):
    if not foreseen:  # only the check of the outcome can tell
        monkeypatch.setattr(scrubbing, "_OLDER_TRANSACTIONS", "SELECT 1 WHERE false")
    ledger = Ledger(url, operator="clerk")
    with psycopg.connect(postgres.url("postgres")) as other:
        other.execute("SELECT txid_current()")
        ledger.purge(4, **GROUNDS)
        assert "traces may remain" in caplog.text and name_is_on_disk(postgres, url)
    assert ledger.verify() and "entry 5 purged may remain" in caplog.text
    caplog.clear()
    ledger.record(fact("NoteAdded", "2026-03-05", note="Called"))
    assert ledger.verify() and "may remain" not in caplog.text and not name_is_on_disk(postgres, url)


def test_a_reader_on_a_standby_delays_the_scrub(postgres, url, caplog):
    with servers.standby(postgres) as standby, psycopg.connect(standby.url("postgres")) as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        while not sql(postgres.url("postgres"), "SELECT 1 FROM pg_stat_replication WHERE backend_xmin IS NOT NULL"):
            time.sleep(0.05)
        Ledger(url, operator="clerk").purge(4, **GROUNDS)
        assert "traces may remain" in caplog.text and name_is_on_disk(postgres, url)
    Ledger(url).project()
    assert not name_is_on_disk(postgres, url)


def test_a_ledger_that_was_dumped_and_loaded_twice_is_sound(postgres):
    url = postgres.url(postgres.new_database())
    Ledger.create(url).import_facts(windsor_cited())
    sound = Ledger(url).verify()
    for _ in range(2):
        dump = subprocess.run([postgres.programs / "pg_dump", url], check=True, capture_output=True).stdout
        url = postgres.url(postgres.new_database())
        psql = [postgres.programs / "psql", "-v", "ON_ERROR_STOP=1", url]
        subprocess.run(psql, input=dump, check=True, capture_output=True)
        assert Ledger(url).verify() == sound
    sql(url, "DROP VIEW ms4_v1_timeline; CREATE VIEW ms4_v1_timeline AS SELECT 1 AS entry")
    with pytest.raises(Damaged, match="ms4_v1_timeline was changed"):
        Ledger(url).verify()
