"""Finds the projections, built-in and a town's own, through the `ms4_es.projections` entry points."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.errors import LedgerError, NotFound
from ms4_es.reports.projection import EXTENTS, Projection, Table
from ms4_es.reports.reductions import CASH_REDUCTIONS, REDUCTIONS

FROM_THE_LOG = ("reductions", "approvals", "submissions")  # these read no tables, and other reports need not load them
BUILT_IN = (
    *("balances", "daily-violations", "timeline", "deadlines", "cases"),
    *("aging", "receipts", "roll-forward", "annual", "parties"),
    *("aging-by-party", "overdue", "receipt-book", "day-sheet", "journal", "journal-summary"),
    *("docket", "waiting", "index", "annual-discharges", "annual-changes", "places"),
    *("undeposited", "reconciliations"),
    *("citations", "violations", "standing", "valuation", "allowance-rates", "adjustments", *FROM_THE_LOG),
)


@cache
def _entry_points() -> dict[str, EntryPoint]:
    found: dict[str, EntryPoint] = {}
    for point in entry_points(group="ms4_es.projections"):
        if found.setdefault(point.name, point).value != point.value:
            raise LedgerError(f"two packages offer the projection {point.name}; rename or uninstall one")
    if missing := [name for name in BUILT_IN if name not in found]:
        raise LedgerError(f"the built-in projections {listed(missing)} are missing; install ms4-es again")
    return found


def projection_names() -> list[str]:
    return [*BUILT_IN, *sorted(_entry_points().keys() - set(BUILT_IN))]


def projection(name: str) -> Projection:
    point = _entry_points().get(name) or _entry_points().get(name.lower().replace("_", "-"))
    if point is None:
        raise NotFound(f"there is no report {quoted(name)}; {suggestion(name, projection_names(), most=50)}")
    try:
        found = point.load()
    except Exception as error:
        raise LedgerError(f"the projection {name} can't be loaded ({error!r}); fix or uninstall its package") from error
    if not isinstance(found, Projection):
        raise LedgerError(f"{point.value} is no projection; make it with ms4_es.define_projection")
    return found


def tables_of(names: Iterable[str]) -> list[Table]:
    return [*{table.name: table for name in names for table in _tables(name)}.values()]


def _tables(name: str) -> Iterable[Table]:
    if name == "reductions":  # only its SQL view reads them
        return REDUCTIONS, CASH_REDUCTIONS
    return () if name in FROM_THE_LOG else (EXTENTS, *projection(name).tables)
