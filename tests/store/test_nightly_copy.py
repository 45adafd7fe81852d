"""The manual's nightly copy equals a full reload, whatever was recorded and however much time has passed."""

import os
import runpy
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from itertools import cycle

import pytest

from ms4_es import Attachment, Ledger
from ms4_es.integrity.replay import replay
from ms4_es.store import views
from tests import storm
from tests.books.desk import GROUNDS, deposited, refunded, returned, taken, void
from tests.reports.plugin import installed, set_database_clock
from tests.store.conftest import sql
from tests.support import ROOT, fact, norwich_cited, opening, session_of, windsor_cited

pytestmark = pytest.mark.slow
SCRIPT = ROOT / "examples" / "nightly_copy.py"
RECIPE = runpy.run_path(str(SCRIPT))
NOT_COPIED = {"ms4_v1_position", "ms4_v1_cursors", "ms4_v1_changes", "ms4_v1_time_changes", "ms4_v1_balances_as_of"}


def copied_views(ledger):
    database = session_of(ledger).database
    with database.reading():
        return views.definitions(database).keys() - NOT_COPIED


def reloaded(location, names):
    with closing(RECIPE["connect"](str(location))) as database:
        found = {name: database.execute(f"SELECT * FROM {name}").fetchall() for name in names}
    return {
        name: Counter(tuple(str(x) if isinstance(x, date) else x for x in row) for row in rows)
        for name, rows in found.items()
    }


def assert_equal(location, copy, names, when=None):
    found, wanted = reloaded(copy, names), reloaded(location, names)
    wrong = {name: (found[name] - rows, rows - found[name]) for name, rows in wanted.items() if found[name] != rows}
    assert not wrong, when
    return wanted


def assert_the_reductions_are_the_report(ledger, location):
    columns = "entry, case_id, town, type, amount_cents, at, recorded_at, operator, approver, authenticated, routine"
    rows = sql(location, f"SELECT {columns}, delay_days, undid, in_a_year_cents FROM ms4_v1_reductions")
    in_cents = (
        row | {name: int(row[name].replace(".", "")) for name in ("amount", "in_a_year")}
        for row in ledger.report("reductions").to_dicts()
    )
    assert Counter(rows) == Counter(tuple(row.values()) for row in in_cents)
    return rows


def test_over_corrections_closes_and_months_from_any_time_zone(ledger, location, clock, tmp_path, monkeypatch):
    copy, filled = tmp_path / "copy.db", set()
    zones = cycle(["UTC", "Pacific/Kiritimati", "America/New_York", "Pacific/Pago_Pago", "Asia/Kathmandu"])

    def night(moment):
        """Runs the job as its own program, and then moves to the next working day. Gives the rows fetched."""
        clock.now = datetime.fromisoformat(moment).replace(tzinfo=UTC)
        set_database_clock(monkeypatch, ledger, clock.now)
        ledger.project()
        env = os.environ | dict.fromkeys(("TZ", "PGTZ"), next(zones))
        ran = subprocess.run([sys.executable, SCRIPT, location, copy], env=env, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        filled.update(name for name, rows in assert_equal(location, copy, copied_views(ledger), moment).items() if rows)
        assert_the_reductions_are_the_report(ledger, location)
        clock.advance(hours=15)
        return int(ran.stdout.split()[1])

    def entry_of(case, kind):
        return [each["entry"] for each in ledger.entries() if (each["case"], each["type"]) == (case, kind)][-1]

    with installed():
        clock.now = datetime(2026, 3, 10, 22, tzinfo=UTC)
        ledger.adopt((ROOT / "examples/packs/kokomo.toml").read_text("utf-8"))
        ledger.import_facts([*windsor_cited(), *norwich_cited("A"), *norwich_cited("B"), taken()])
        ledger.import_facts(
            [
                *(opening("2026-03-02", case=case) for case in ("MOVED", "GONE")),
                opening("2026-03-02", "kokomo", case="K"),
                fact("CostsBilled", "2026-03-09", "K", number="B-1", amount="4000", method="hand"),
                fact("PartyAdded", "2026-03-05", "A", party="2", name="Sample Owner", role="owner"),
                fact("DischargeLocated", "2026-03-06", latitude="41.85", longitude="-72.64"),
                fact("SampleTaken", "2026-03-06", parameter="E. coli"),
            ]
        )
        [photo] = ledger.attach("X-1", [Attachment("photo.txt", b"made up")]).entries
        if "://" in location:
            sql(location, "ANALYZE")  # as the server would soon do by itself
        night("2026-03-11T01:00")
        [deposit] = ledger.record(deposited(amount="240", discrepancy="Counted short")).entries
        night("2026-03-12T01:00")
        night("2026-03-13T01:00")  # the evening before in the town, with one more daily fine
        ledger.record(refunded("5"))
        ledger.correct(entry_of("MOVED", "DischargeObserved"), {"town": "norwich"}, **GROUNDS)
        ledger.record(void(entry_of("GONE", "DischargeObserved")) | {"at": "2026-03-13"})
        ledger.record({"type": "OfficeClosed", "at": "2026-03-13", "town": "windsor", "date": "2026-03-09"})
        ledger.purge(photo, reason="Not of this case", approved_by="director")
        night("2026-03-21T04:30")
        ledger.record(returned())
        ledger.record(fact("FineWaived", "2026-03-20", amount="40", **GROUNDS))
        night("2026-04-05T01:00")
        for town in ("windsor", "norwich", "kokomo"):
            ledger.close_books(town=town, through="2026-03-31", anyway="A made-up month")
        night("2026-04-06T23:59")
        ledger.correct(entry_of("X-1", "FineWaived"), {"amount": "90"}, **GROUNDS)
        ledger.record(void(deposit) | {"at": "2026-04-07"})
        ledger.record(
            {"type": "AccountMapped", "at": "2026-04-07", "town": "windsor", "account": "fines", "code": "41"}
        )
        night("2026-05-12T01:00")
        ledger.record(fact("ReinspectionPassed", "2026-04-20T12:00"))
        ledger.record(fact("FinePaid", "2026-05-12", "K", amount="1000"))
        ledger.close_books(town="windsor", through="2026-04-30", anyway="A made-up month")
        for moment in ("2026-05-13T01:00", "2026-11-01T05:30", "2027-03-30T01:00", "2027-04-02T04:00"):
            fetched = night(moment)
        assert filled == copied_views(ledger)
        assert 0 < fetched < sum(rows.total() for rows in reloaded(copy, filled).values()) / 2
        assert sql(copy, "SELECT case_id, town FROM ms4_v1_cases WHERE case_id IN ('MOVED', 'GONE')") == [
            ("MOVED", "norwich")
        ]
        assert sql(copy, "SELECT barred_cents > 0 FROM ms4_v1_standing WHERE case_id = 'X-1'") == [(1,)]
        assert {case for (case,) in sql(copy, "SELECT case_id FROM ms4_v1_reductions")} >= {None, "X-1", "A"}
        assert replay(session_of(ledger), with_days=True).mismatches == ()


@pytest.mark.parametrize("seed", range(int(os.environ.get("MS4_TEST_SEEDS", "1"))))
def test_over_a_random_walk_and_the_quiet_years_after_it(tmp_path, monkeypatch, seed):
    path, copy, take, last = tmp_path / "walk.ms4", tmp_path / "copy.db", storm.Walk.take, {}

    def night(ledger, now):
        set_database_clock(monkeypatch, ledger, now)
        ledger.project()
        RECIPE["main"](str(path), copy)
        assert_equal(path, copy, copied_views(ledger), now)

    def take_and_copy(walk, ledger, step, now):
        take(walk, ledger, step, now)
        last.update(ledger=ledger, now=now, steps=last.get("steps", 0) + 1)
        if last["steps"] % 4 == 0:
            night(ledger, now)
            assert_the_reductions_are_the_report(ledger, path)

    monkeypatch.setattr(storm.Walk, "take", take_and_copy)
    storm.build(path, seed, 5, later=True)
    for step in range(24):
        night(last["ledger"], last["now"] + timedelta(hours=31 * step**2))
    assert replay(session_of(last["ledger"]), with_days=True).mismatches == ()


def test_whatever_changes_from_one_run_to_the_next_is_in_the_feed(path, clock):
    """No fine here runs for long, since a case with one is fetched every night, whatever else changes."""
    ledger = Ledger(path, clock=clock)
    # With the usual 12 months, fines are barred on the days on which they age, and either would name the case.
    pack = (ROOT / "src/ms4_es/law/ordinance/packs/windsor.toml").read_text("utf-8")
    shorter = pack.replace("demand_notice = { length = 12,", "demand_notice = { length = 8,")
    assert shorter != pack and ledger.adopt(shorter, effective="2026-01-01")
    plan = fact("InstallmentsAgreed", "2026-03-04", "N-3", count=3, first_due="2026-04-15", approved_by="director")
    ledger.import_facts([*windsor_cited(), fact("ReinspectionPassed", "2026-04-25T12:00"), *windsor_cited("X-2")[:2]])
    ledger.import_facts([*norwich_cited("N-2"), *norwich_cited("N-3"), plan])
    ledger.project()
    database, changed = session_of(ledger).database, Counter()
    with database.reading():
        selects, before = views.definitions(database), {}

        def at(view, instant):
            return set(
                database.query(selects[f"ms4_v1_{view}"].replace(views._DIALECTS["sqlite"]["now"], str(instant)))
            )

        start, step = int(datetime(2026, 3, 31, 1, tzinfo=UTC).timestamp()) * 1000, 3 * 86_400_000
        for now in range(start, start + 135 * step, step):
            named = {case for instant, _, case in at("time_changes", now) if instant > now - step}
            for view in ("deadlines", "standing", "aging"):
                rows = at(view, now)
                cases = {row[0] for row in rows ^ before.get(view, rows)}
                assert cases <= named, (view, (now - start) // step)
                before[view] = rows
                changed[view] += len(cases)
            changed["quiet runs"] += not named
    assert min(changed.values()) > 5, changed


def test_a_settled_case_is_not_fetched_again(ledger, location, clock, monkeypatch):
    ledger.import_facts([*windsor_cited(), *norwich_cited("N-2"), fact("FinePaid", "2026-03-03", "N-2", amount="100")])
    ledger.project()
    set_database_clock(monkeypatch, ledger, clock.now)
    [(now,)] = sql(location, "SELECT DISTINCT instant FROM ms4_v1_cursors")
    assert sql(location, "SELECT case_id FROM ms4_v1_time_changes WHERE instant > ?", now - 86_400_000) == [("X-1",)]


def test_it_starts_again_after_a_restored_backup_and_can_copy_each_days_balances(path, tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPE["update"].__globals__, "SKIPPED", set())
    copy, ledger = tmp_path / "copy.db", Ledger(path)
    ledger.import_facts(norwich_cited())
    ledger.backup(backup := tmp_path / "backup.ms4")
    ledger.import_facts([opening("2026-03-02", case="LOST")])
    restored = Ledger(shutil.copy(backup, tmp_path / "restored.ms4"))
    for each, place, day in (
        (ledger, path, 3),
        (restored, tmp_path / "restored.ms4", 4),
        (restored, tmp_path / "restored.ms4", 5),
    ):
        each.import_facts(
            [fact("FinePaid", f"2026-03-0{day}", amount=day), fact("NoteAdded", "2026-03-06", note=str(day))]
        )
        each.project()
        RECIPE["main"](str(place), copy)
        assert_equal(place, copy, copied_views(each) | {"ms4_v1_balances_as_of"})


def test_a_run_that_fails_leaves_the_copy_as_it_was(path, tmp_path):
    copy, ledger = tmp_path / "copy.db", Ledger(path)
    RECIPE["main"](str(path), copy)
    ledger.import_facts(norwich_cited())
    sql(path, "DROP VIEW ms4_v1_journal")
    with pytest.raises(sqlite3.OperationalError):
        RECIPE["main"](str(path), copy)
    assert sql(copy, "SELECT MAX(entry) FROM ms4_v1_entries UNION SELECT entry FROM cursors") == [(3,)]
