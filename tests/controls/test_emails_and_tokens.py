"""Email addresses, accounts with no password, and how long tokens last."""

from datetime import UTC, datetime, timedelta

import pytest

from ms4_es import Forbidden, Ledger, Refused
from ms4_es.access.accounts import WrongPassword
from ms4_es.access.roles import Account
from tests.controls.conftest import PASSWORD
from tests.controls.frauds import WAIVER

ADDRESS = "office@example.org"


@pytest.fixture
def accounts(staff):
    return staff.accounts("boss")


def signed_in(accounts, subject, email):
    return accounts.holder(accounts.sign_in_by_provider(subject, email), "session").name


def test_a_token_stops_working_after_90_days(staff, accounts, clock):
    staff.tokens["clerk"] = token = accounts.new_token("clerk")
    clock.advance(days=90, seconds=-1)
    assert accounts.holder(token, "token").name == "clerk"
    clock.advance(seconds=1)
    assert accounts.holder(token, "token") is None
    with pytest.raises(Forbidden, match="token"):
        staff.clerk.record(WAIVER)


@pytest.mark.parametrize(
    ("options", "works", "ended"), [((), 89, 91), (("--days", 7), 6, 8), (("--never-expires",), 9000, None)]
)
def test_the_command_sets_how_long_a_token_lasts(ms4, tmp_path, monkeypatch, options, works, ended):
    Ledger.create(path := tmp_path / "new.ms4").accounts().add("job", "read-only", PASSWORD)
    monkeypatch.setenv("MS4_LEDGER", str(path))
    token = ms4("user", "token", "job", *options).out.strip()

    def holder_after(days):
        return Ledger(path, clock=lambda: datetime.now(UTC) + timedelta(days)).accounts().holder(token, "token")

    assert holder_after(works) == Account("job", "read-only")
    assert ended is None or holder_after(ended) is None


def test_an_address_is_one_accounts_alone_and_a_refusal_changes_nothing(staff, accounts):
    accounts.set_email("clerk", ADDRESS.upper())
    head = staff.boss.head()
    for address in (ADDRESS, "no address", "a@example.org\nBcc: b@example.org", "a@example.org, b@example.org"):
        with pytest.raises(Refused, match="email"):
            accounts.set_email("deputy", address)
        with pytest.raises(Refused, match="email"):
            accounts.add("newcomer", "clerk", None, address)
    assert (accounts.emails(), len(accounts.all())) == ({Account("clerk", "clerk"): ADDRESS}, 4)
    assert staff.boss.head() == head
    assert ADDRESS not in str([*staff.boss.entries()])


def test_an_address_set_by_another_person_needs_confirming(staff, accounts):
    with pytest.raises(Forbidden):
        staff.accounts("clerk").set_email("deputy", ADDRESS)
    (own := staff.accounts("deputy")).set_email("deputy", "own@example.org")
    assert own.pending is None
    accounts.set_email("deputy", ADDRESS)
    waiver = staff.boss.record(WAIVER).pending
    with pytest.raises(Forbidden, match="may be on both sides"):
        staff.deputy.approve(waiver)
    staff.clerk.approve(accounts.pending)
    assert staff.deputy.approve(waiver).amount == 400


def test_an_account_and_a_subject_belong_to_each_other_until_the_address_is_set_again(staff, accounts):
    accounts.set_email("clerk", ADDRESS)
    accounts.set_email("deputy", "deputy@example.org")
    session = accounts.sign_in_by_provider("first", ADDRESS)
    assert signed_in(accounts, "first", "renamed@example.org") == "clerk"
    assert signed_in(accounts, "first", "deputy@example.org") == "clerk"
    with pytest.raises(Forbidden, match="another work account"):
        accounts.sign_in_by_provider("second", ADDRESS)
    assert accounts.holder(staff.tokens["clerk"], "token")
    accounts.set_email("clerk", ADDRESS)
    assert (accounts.holder(session, "session"), accounts.holder(staff.tokens["clerk"], "token")) == (None, None)
    assert signed_in(accounts, "second", ADDRESS) == "clerk"


def test_an_account_added_again_does_not_inherit_the_earlier_holder(accounts):
    accounts.set_email("clerk", ADDRESS)
    accounts.sign_in_by_provider("first", ADDRESS)
    accounts.remove("clerk")
    accounts.add("clerk", "clerk", PASSWORD)
    with pytest.raises(Forbidden, match="no account here"):
        accounts.sign_in_by_provider("first", ADDRESS)


def test_an_account_with_no_password_takes_none_until_it_is_given_one(accounts):
    assert not accounts.add("newcomer", "clerk", None, ADDRESS).has_password
    for password in ("", PASSWORD):
        with pytest.raises(WrongPassword):
            accounts.sign_in("newcomer", password, "a test")
    with pytest.raises(Refused, match="signs in by its address"):
        accounts.set_email("newcomer", None)
    accounts.set_password("newcomer", PASSWORD)
    assert accounts.holder(accounts.sign_in("newcomer", PASSWORD, "a test"), "session").has_password


def test_one_supervisor_keeps_a_password(staff, accounts):
    accounts.add("newcomer", "supervisor", None, ADDRESS)
    accounts.remove("deputy")
    head = staff.boss.head()
    for change in (lambda: accounts.remove("boss"), lambda: accounts.set_role("boss", "clerk")):
        with pytest.raises(Forbidden, match="one supervisor needs a password"):
            change()
    assert (staff.boss.head(), accounts.find("boss").role) == (head, "supervisor")


def test_the_command_adds_an_account_with_no_password(ms4, tmp_path, monkeypatch):
    Ledger.create(path := tmp_path / "new.ms4")
    monkeypatch.setenv("MS4_LEDGER", str(path))
    add = ("user", "add", "field office", "--no-password", "--role")
    assert "signs in by its address" in ms4(*add, "clerk").err
    assert "one supervisor needs a password" in ms4(*add, "supervisor", "--email", ADDRESS).err
    assert ms4(*add, "clerk", "--email", ADDRESS).code == 0
    assert ms4("user", "email", "field office", "other@example.org").code == 0
    assert "other@example.org" in ms4("user", "list").out
