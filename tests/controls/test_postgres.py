"""The two-person rule on PostgreSQL, with no more than the grants that the manual gives."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ms4_es import Ledger, LedgerError
from ms4_es.access.accounts import Accounts
from tests.controls.conftest import PASSWORD, STAFF, Staff
from tests.law.facts import CORRECTED, waived
from tests.store import conftest as store
from tests.support import fact, session_of

server = store.server


@pytest.fixture
def staff(server, clock):
    database = server.new_database()
    owner = Ledger.create(url := server.url(database), operator="setup", clock=clock)
    owner.import_facts(CORRECTED)
    accounts = Accounts(session_of(owner))
    for name, role in STAFF.items():
        accounts.add(name, role, PASSWORD)
    tokens = {name: accounts.new_token(name, days=None) for name in STAFF}
    Ledger(url, clock=clock, token=tokens["boss"]).adopt_controls()
    server.grant_as_documented(database)
    return Staff(server.url(database, "ms4_writer"), clock, tokens)


def test_a_proposal_waits_with_its_secret_and_two_approvers_at_once_record_it_once(staff):
    complaint = fact("ComplaintReceived", "2026-04-01", complainant="Made-up Caller")
    proposal = staff.clerk.import_facts([complaint, waived("2026-04-02", "400")]).pending
    kept = "SELECT COUNT(*) FROM proposal_enclosures"
    assert (staff.balance(), store.sql(staff.path, kept)) == (1250, [(1,)])
    with pytest.raises(LedgerError):
        staff.clerk.approve(proposal)

    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(each.approve, proposal) for each in (staff.boss, staff.deputy)]
    assert all(each.exception() is None or isinstance(each.exception(), LedgerError) for each in tries)
    types = [each["type"] for each in staff.boss.entries(after=proposal)]
    assert sorted(types) == ["ComplaintReceived", "FineWaived", "ProposalApproved"]
    assert (staff.balance(), store.sql(staff.path, kept)) == (850, [(0,)])

    second = staff.boss.record(waived("2026-04-03", "100")).pending
    assert staff.deputy.reject(second, reason="No hardship shown").status == "rejected"
    assert (staff.balance(), staff.boss.controls().waiting, staff.boss.replay().mismatches) == (850, (), ())
