"""Installs plug-ins for the length of a test."""

import tomllib
from contextlib import contextmanager
from importlib.metadata import EntryPoint

import pytest

from ms4_es import define_projection
from ms4_es.reports import registry
from ms4_es.store import views
from tests.support import ROOT, session_of

FOLDER = ROOT / "examples" / "plugin"


def _figures(case):
    yield from (("balances", name, cents, None) for name, cents in case.balances.items())
    yield from (("party", each["party"], each["balances"]["balance"], None) for each in case.parties)


def _standing(case):
    yield from (("standing", name, cents, None) for name, cents in case.standing.items() if name != "next_barred_on")
    yield "next_barred_on", "", None, case.standing["next_barred_on"]


def _deadlines(case):
    return ((each["rule"], each["status"], None, each["due"]) for each in case.deadlines)


# Each reads one kind of figure, so that no other kind's changes can hide a missed one.
_COLUMNS = {"what": "text", "name": "text", "cents": "money", "due": "text"}
MONEY, STANDING, DEADLINES = (
    define_projection(f"seen-{name}", title="Seen", columns=_COLUMNS, rows=rows)
    for name, rows in (("money", _figures), ("standing", _standing), ("deadlines", _deadlines))
)
MEASURES = define_projection(
    "measures",
    title="Measures",
    columns={"order": "number", "wet": "flag", "remark": "text"},
    rows=lambda case: [(-0.25, True, "-0.25"), (0, False, case.premises)],
)


@contextmanager
def installed(*also):
    """The example's projections, and those of this module that are named."""
    points = tomllib.loads((FOLDER / "pyproject.toml").read_text("utf-8"))["project"]["entry-points"]
    values = points["ms4_es.projections"] | {globals()[name].name: f"{__name__}:{name}" for name in also}
    found = registry._entry_points() | {name: EntryPoint(name, value, "") for name, value in values.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(FOLDER)
        patch.setattr(registry, "_entry_points", lambda: found)
        yield


def set_database_clock(monkeypatch, ledger, now):
    """The views read the database's clock, which a test can't move. So they are made again with a fixed time."""
    database = session_of(ledger).database
    monkeypatch.setitem(views._DIALECTS[database.dialect], "now", f"CAST({int(now.timestamp()) * 1000} AS BIGINT)")
    with database.writing():
        views.ensure_views(database, anew=True)
