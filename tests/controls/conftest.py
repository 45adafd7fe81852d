"""A made-up office with a clerk, two supervisors and a hearing officer. Case X-1 is fined $250 a day."""

import shutil
from dataclasses import dataclass

import pytest
from argon2 import PasswordHasher

from ms4_es import Ledger
from ms4_es.access import accounts as users
from tests.support import Clock, session_of, windsor_cited

STAFF = {"clerk": "clerk", "boss": "supervisor", "deputy": "supervisor", "officer": "hearing-officer"}
PASSWORD = "made-up password for tests"
QUICK = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)


@pytest.fixture(autouse=True)
def _quick_hashes_and_no_token(monkeypatch):
    monkeypatch.setattr(users, "_HASHER", QUICK)
    monkeypatch.delenv("MS4_TOKEN", raising=False)


@pytest.fixture(scope="session")
def with_staff(blank, tmp_path_factory):
    """Its case has entries 4 to 7."""
    path = shutil.copy(blank, tmp_path_factory.mktemp("staff") / "ledger.ms4")
    ledger = Ledger(path, operator="setup", clock=Clock())
    ledger.import_facts(windsor_cited())
    accounts = users.Accounts(session_of(ledger))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(users, "_HASHER", QUICK)
        for name, role in STAFF.items():
            accounts.add(name, role, PASSWORD)
    return path, {name: accounts.new_token(name, days=None) for name in STAFF}


@pytest.fixture
def path(with_staff, tmp_path):
    return shutil.copy(with_staff[0], tmp_path / "ledger.ms4")


@dataclass
class Staff:
    """Each attribute that is an account's name is the ledger, opened with that account's token."""

    path: object
    clock: Clock
    tokens: dict

    def __getattr__(self, name):
        return Ledger(self.path, operator="whoever", clock=self.clock, token=self.tokens[name])

    def accounts(self, name):
        return users.Accounts(session_of(getattr(self, name)))

    def balance(self, case="X-1"):
        return self.clerk.statement(case).money.balance


@pytest.fixture
def staff(with_staff, path, clock):
    """Under controls."""
    staff = Staff(path, clock, dict(with_staff[1]))
    staff.boss.adopt_controls()
    return staff
