import pytest

from tests.support import norwich_cited, windsor_cited


@pytest.fixture
def books(ledger):
    """Norwich's A and B each owe $100. Windsor's W owes $250, and $250 more each day."""
    ledger.import_facts([*norwich_cited("A"), *norwich_cited("B"), *windsor_cited("W")])
    return ledger


@pytest.fixture
def prove(books, tmp_path):
    """Reconciles rows of a date, a description, a check's number and an amount. An opening balance makes them run."""

    def reconciled(*rows, opening=None, **options):
        lines, balance = ["Date,Description,Check number,Amount" + ("" if opening is None else ",Balance")], opening
        for row in rows:
            balance = None if opening is None else balance + int(row.rpartition(",")[2])
            lines.append(f"2026-{row}" + ("" if opening is None else f",{balance}"))
        (tmp_path / "bank.csv").write_text("\n".join(lines))
        return books.reconcile(tmp_path / "bank.csv", town="norwich", **options)

    return reconciled
