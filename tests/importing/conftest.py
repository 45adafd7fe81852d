import pytest

from tests.importing.samples import CLEAN, Importer


@pytest.fixture
def load(ledger, tmp_path):
    return Importer(ledger, tmp_path)


@pytest.fixture
def clean(load):
    """The sample's facts as they are stored, with their ids."""
    return load(CLEAN).facts
