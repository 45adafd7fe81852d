from datetime import UTC, datetime

import pytest

from ms4_es import Ledger
from tests.law.conftest import given as given
from tests.towns.packs import PACKS


@pytest.fixture(scope="session")
def blank(tmp_path_factory):
    """A new ledger with every town here, to copy."""
    path = tmp_path_factory.mktemp("towns") / "ledger.ms4"
    Ledger.create(path, packs=PACKS.values(), operator="setup", clock=lambda: datetime(2020, 1, 1, tzinfo=UTC))
    Ledger(path).project()
    return path
