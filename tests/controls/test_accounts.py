"""Accounts are in the log, and nobody becomes their own second person."""

import json
import sqlite3
from contextlib import closing

import pytest

from ms4_es import Forbidden, Ledger
from ms4_es.access.accounts import Accounts, WrongPassword
from tests.controls.conftest import PASSWORD
from tests.controls.frauds import APPEAL, HEARD, RULING, WAIVER
from tests.support import fact, session_of

NOTE = fact("NoteAdded", "2026-11-30", note="A call")


def minted(staff, by, name, role):
    """Returns the proposal that would confirm it."""
    accounts = staff.accounts(by)
    accounts.add(name, role, PASSWORD)
    staff.tokens[name] = accounts.new_token(name)
    return accounts.pending


def test_an_export_shows_who_could_approve_on_any_day_and_no_secret(staff, clock, tmp_path):
    clock.advance(days=10)
    staff.accounts("boss").set_role("deputy", "read-only")
    token = staff.accounts("boss").new_token("clerk")
    staff.boss.export(tmp_path / "log.jsonl")
    with Ledger(tmp_path / "log.jsonl") as export:
        for day, expected in [("2026-12-05", ["boss", "deputy"]), ("2026-12-12", ["boss"])]:
            assert [
                each.name for each in export.controls(known_at=day).accounts if each.role == "supervisor"
            ] == expected
        text = json.dumps([*export.entries()])
    assert not any(secret in text for secret in (token, PASSWORD, "argon2"))


def test_without_a_supervisors_token_nobody_mints_anything(staff, ledger):
    for accounts in (Accounts(session_of(ledger)), staff.accounts("clerk"), staff.accounts("officer")):
        for act, *arguments in [
            (accounts.add, "puppet", "supervisor", PASSWORD),
            (accounts.set_role, "clerk", "supervisor"),
            (accounts.set_password, "boss", PASSWORD),
            (accounts.new_token, "boss"),
            (accounts.revoke_token, "boss"),
            (accounts.remove, "boss"),
        ]:
            with pytest.raises(Forbidden):
                act(*arguments)
    assert ledger.head() == ledger.controls().entry


def test_a_password_gets_ones_own_token(staff, ledger):
    accounts = Accounts(session_of(ledger))
    with pytest.raises(WrongPassword):
        accounts.as_holder_of("deputy", "not the password at all")
    staff.tokens["deputy"] = accounts.as_holder_of("deputy", PASSWORD).new_token("deputy")
    staff.deputy.approve(staff.boss.record(WAIVER).pending)


def test_a_minted_account_is_no_second_person_on_either_side(staff):
    minted(staff, "boss", "puppet", "supervisor")
    minted(staff, "puppet", "grandpuppet", "supervisor")
    minted(staff, "boss", "sock", "clerk")
    staff.tokens["deputy"] = staff.accounts("boss").new_token("deputy")
    assert not staff.sock.record(NOTE).pending
    for proposer, approver in [("boss", "puppet"), ("boss", "grandpuppet"), ("sock", "boss"), ("boss", "deputy")]:
        with pytest.raises(Forbidden, match="may be on both sides"):
            getattr(staff, approver).approve(getattr(staff, proposer).record(WAIVER, anyway="Again").pending)


def test_someone_independent_confirms_an_account(staff):
    number = minted(staff, "boss", "newcomer", "supervisor")
    for name in ("boss", "newcomer", "officer"):
        with pytest.raises(Forbidden):
            getattr(staff, name).approve(number)
    staff.clerk.approve(number)
    assert staff.newcomer.approve(staff.boss.record(WAIVER).pending).amount == 400


def test_a_supervisor_who_makes_herself_an_officer_does_not_rule_alone(staff):
    staff.clerk.import_facts([APPEAL, HEARD])
    staff.accounts("boss").set_role("boss", "hearing-officer")
    assert staff.boss.record(RULING).pending


def test_with_nobody_else_left_a_change_is_confirmed_alone_after_a_week(staff, clock):
    for name in ("clerk", "deputy"):
        staff.accounts("boss").remove(name)
    with pytest.raises(Forbidden, match="only supervisor"):
        staff.accounts("boss").remove("boss")
    number = minted(staff, "boss", "newcomer", "clerk")
    with pytest.raises(Forbidden, match="alone from Dec 8, 2026"):
        staff.boss.approve(number)
    clock.advance(days=7)
    staff.boss.approve(number)
    assert staff.boss.approve(staff.newcomer.record(WAIVER).pending).amount == 400


def test_a_role_changed_in_the_table_alone_is_refused(staff, path):
    number = staff.boss.record(WAIVER).pending
    with closing(sqlite3.connect(path)) as sql, sql:
        sql.execute("UPDATE accounts SET role = 'supervisor' WHERE login = 'clerk'")
    with pytest.raises(Forbidden, match="by the log the role is clerk"):
        staff.clerk.approve(number)


def test_a_restored_ledger_stays_under_controls_and_can_get_a_supervisor(staff, tmp_path):
    staff.boss.export(tmp_path / "log.jsonl")
    restored = Ledger.restore(tmp_path / "log.jsonl", tmp_path / "restored.ms4")
    accounts = Accounts(session_of(restored))
    with pytest.raises(Forbidden):
        restored.record(NOTE)
    accounts.add("boss", "supervisor", PASSWORD)
    with pytest.raises(Forbidden):
        accounts.add("puppet", "supervisor", PASSWORD)
    assert [each.name for each in restored.controls().accounts] == ["boss"]
    token = accounts.as_holder_of("boss", PASSWORD).new_token("boss")
    assert Ledger(tmp_path / "restored.ms4", token=token).record(WAIVER).pending
