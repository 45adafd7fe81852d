import pytest

from ms4_es import Ledger
from ms4_es.access.accounts import Accounts
from tests.store import conftest as store
from tests.support import session_of, windsor_cited
from tests.web.office import PASSWORD, words

postgres = store.server


@pytest.mark.slow
def test_the_documented_grants_are_enough_to_sign_in_record_and_manage_accounts(office, server, postgres, clock):
    database = postgres.new_database()
    owner = Ledger.create(postgres.url(database), operator="setup", clock=clock)
    owner.import_facts(windsor_cited())
    Accounts(session_of(owner)).add("front desk", "clerk", PASSWORD)
    postgres.grant_as_documented(database)

    site, client = server.serve(postgres.url(database, "ms4_writer"), clock), office.client()
    assert client.sign_in("front desk", "wrong").status_code == 401
    assert client.sign_in("front desk").status_code == 303
    client.secret = client.cookies[site.cookie]
    recorded = client.send_form("/record/CostCharged?case=X-1", at="2026-04-01", amount="5", reason="Sampling")
    assert "Recorded as entry 9" in words(client.get(recorded.headers["location"]))
    token = site.accounts.new_token("front desk")
    assert site.accounts.holder(token, "token").role == "clerk"
    site.accounts.set_password("front desk", "another made-up password")
    assert (client.get("/").status_code, site.accounts.holder(token, "token")) == (303, None)
