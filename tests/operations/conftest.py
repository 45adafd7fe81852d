import pytest

from ms4_es import Ledger, NewAccount, Setup
from tests.web.office import PASSWORD

LETTERHEAD = {
    "office": "Stormwater Office",
    "address": "9 Example Street, Windsor, CT 06095",
    "payable_to": "Town of Windsor",
    "remit_to": "Collector, 9 Example Street",
    "appeals_to": "Town Clerk, 9 Example Street",
}


@pytest.fixture
def set_up(tmp_path, clock):
    """Windsor, as `setup` leaves it, with one supervisor."""
    answers = Setup("windsor", LETTERHEAD, [NewAccount("director", "supervisor", PASSWORD, "director@example.org")])
    Ledger.set_up(tmp_path / "town.ms4", answers, operator="installer", clock=clock)
    return Ledger(tmp_path / "town.ms4", operator="installer", clock=clock)
