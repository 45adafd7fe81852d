"""In transaction mode, nothing that is set on a connection lasts, and other clients inherit whatever is left on it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ms4_es import Ledger, Refused
from tests import servers
from tests.servers import sql
from tests.support import fact, run_ms4, windsor_cited

pytestmark = pytest.mark.slow


def test_the_commands_work_one_after_another_on_shared_connections(pooled, tmp_path):
    url, restored, export = pooled(), pooled(), tmp_path / "log.jsonl"
    assert run_ms4("init", "--ledger", url).code == 0
    Ledger(url).import_facts(each for number in range(12) for each in windsor_cited(f"X-{number}"))
    for command in (
        ["record", "FinePaid", "X-1", "--at", "2026-03-12", "--amount", "250"],
        ["correct", "52", "amount=200", "--reason", "Mistyped", "--approved-by", "treasurer"],
        ["report", "balances"],
        ["show", "X-1", "--known-at", "2099-01-01"],
        ["replay"],
        ["verify"],
        ["export", "--out", export],
    ):
        ran = run_ms4(*command, "--ledger", url)
        assert ran.code == 0, ran.err
    assert sql(url, "SELECT paid_cents FROM ms4_v1_balances WHERE case_id = 'X-1'") == [(20_000,)]
    assert Ledger.restore(export, restored).verify().root == Ledger(url).verify().root


def test_more_writers_than_connections_still_take_turns(pooled):
    ledger = Ledger.create(pooled())
    ledger.import_facts([*windsor_cited(), fact("FinePaid", "2026-03-11", amount="5")])

    def refund(number):
        try:
            return ledger.record(fact("RefundIssued", "2026-03-12", amount="1", id=f"refund-{number}")).recorded
        except Refused:
            return 0

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(refund, range(12))) == 5
    assert (ledger.statement("X-1").money.paid, ledger.verify().entries) == (0, 13)


@pytest.mark.parametrize("settings", ["", "ignore_startup_parameters = options"])
def test_the_schema_that_is_named_is_the_one_that_is_used(postgres, settings, monkeypatch):
    name = postgres.new_database()
    direct = postgres.url(name)
    sql(direct, 'CREATE SCHEMA north; CREATE SCHEMA "South End"')
    with servers.pgbouncer(postgres, 2, settings) as port:
        url = f"postgresql://postgres:{servers.PASSWORD}@127.0.0.1:{port}/{name}"
        public, north = Ledger.create(url), Ledger.create(f"{url}?options=-csearch_path%3Dnorth")
        sql(url, "SET search_path = north")  # another client leaves this on a shared connection
        north.import_facts(windsor_cited())
        assert (north.verify().entries, public.head(), Ledger(url).head()) == (7, 3, 3)
        monkeypatch.setenv("PGOPTIONS", r'-c search_path="South\ End"')
        Ledger.create(url, packs=[])
    counts = [
        sql(direct, f"SELECT COUNT(*) FROM {schema}.stored_events") for schema in ("public", "north", '"South End"')
    ]
    assert counts == [[(3,)], [(7,)], [(1,)]]
