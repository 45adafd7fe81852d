import shutil

import pytest

from ms4_es import Ledger
from tests.public.visitors import FRIDAY, cite, visitor
from tests.support import Clock


@pytest.fixture(scope="session")
def cited(blank, tmp_path_factory):
    """A ledger to copy, and the citation that was served in it."""
    path = shutil.copy(blank, tmp_path_factory.mktemp("cited") / "ledger.ms4")
    return path, cite(Ledger(path, operator="clerk", clock=Clock(FRIDAY)))


@pytest.fixture
def path(cited, tmp_path):
    return shutil.copy(cited[0], tmp_path / "ledger.ms4")


@pytest.fixture
def clock():
    return Clock(FRIDAY)


@pytest.fixture
def client(ledger):
    return visitor(ledger)
