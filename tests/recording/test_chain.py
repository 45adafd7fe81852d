"""Nothing that the log offers breaks its chain."""

import pytest
from msgspec.structs import replace

from ms4_es import LedgerError
from tests.law.facts import CITED
from tests.support import session_of


@pytest.fixture
def log(ledger):
    ledger.import_facts(CITED)
    return session_of(ledger).log


def following(log, **changes):
    """The next entry of the case."""
    return replace(log.entry(6), **{"entry": 8, "version": 5, "transaction": (8, 8), "id": "next"} | changes)


def test_what_is_appended_is_chained_to_what_was_there(ledger, log):
    with log.database.writing():
        log.save(*[following(log, transaction=(8, 9))])
        log.save(*[following(log, transaction=(8, 9), entry=9, version=6, id="last")])
    assert ledger.verify().entries == 9


@pytest.mark.parametrize(
    "changes",
    [{"entry": 7, "transaction": (7, 7)}, {"entry": 9, "transaction": (9, 9)}, {"version": 4}, {"version": 6}],
    ids=["a number again", "a gap in the numbers", "a version again", "a gap in the versions"],
)
def test_an_entry_out_of_turn_is_not_appended(ledger, log, changes):
    with pytest.raises(LedgerError), log.database.writing():
        log.save(*[following(log, **changes)])
    assert ledger.verify().entries == 7
