import pytest

from tests.support import norwich_cited, windsor_cited


@pytest.fixture
def books(ledger):
    """Norwich's A and B each owe $100. Windsor's W owes $250, and $250 more each day."""
    ledger.import_facts([*norwich_cited("A"), *norwich_cited("B"), *windsor_cited("W")])
    return ledger
