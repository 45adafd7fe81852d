"""A key never signs two histories of a ledger, by a checkpoint or by a packet."""

import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ms4_es import Damaged, Ledger
from ms4_es.integrity import settings_folder, signing
from ms4_es.integrity.checkpoints import read_note
from ms4_es.integrity.verify import checked_tree
from tests.support import fact, session_of, windsor_cited


def pay(ledger, amount):
    ledger.record(fact("FinePaid", "2026-03-11", amount=amount))


@pytest.fixture
def backup(ledger, clock, tmp_path):
    """A copy of seven entries. The live ledger has an eighth."""
    ledger.import_facts(windsor_cited())
    ledger.backup(tmp_path / "backup.ms4")
    pay(ledger, "250")
    return Ledger(tmp_path / "backup.ms4", operator="clerk", clock=clock)


def by_checkpoint(ledger, key):
    return ledger.checkpoint(key_file=key)


def by_packet(ledger, key):
    return ledger.packet("X-1", format="html", key_file=key)


@pytest.mark.parametrize("first", [by_checkpoint, by_packet])
@pytest.mark.parametrize("then", [by_checkpoint, by_packet])
def test_a_backup_that_is_shorter_as_long_or_longer_is_refused(ledger, backup, tmp_path, first, then):
    first(ledger, key := tmp_path / "town.key")
    for amount, fault in [("1", "has only 7"), ("2", "other entries"), ("3", "other entries")]:
        with pytest.raises(Damaged, match=f"{fault}.*a new key"):
            then(backup, key)
        pay(backup, amount)
    then(ledger, key)


def test_a_packet_of_an_earlier_time_is_signed_only_from_the_same_history(ledger, backup, tmp_path):
    ledger.checkpoint(key_file=(key := tmp_path / "town.key"))
    ledger.packet("X-1", format="html", known_at=7, key_file=key)
    pay(backup, "1")
    with pytest.raises(Damaged):
        backup.checkpoint(key_file=key)  # the earlier packet did not move the record back
    with pytest.raises(Damaged):
        backup.packet("X-1", format="html", known_at=7, key_file=key)


@pytest.mark.skipif(sys.platform == "win32", reason="few accounts may make links there")
def test_a_link_to_the_key_shares_its_record_and_another_ledger_has_its_own(ledger, backup, tmp_path):
    ledger.checkpoint(key_file=tmp_path / "town.key")
    (tmp_path / "link.key").symlink_to("town.key")
    with pytest.raises(Damaged):
        backup.checkpoint(key_file=tmp_path / "link.key")
    assert Ledger.create(tmp_path / "other.ms4", packs=[]).checkpoint(key_file=tmp_path / "town.key").size == 1


def test_of_two_forks_signed_at_once_only_one_ever_is(ledger, backup, tmp_path):
    pay(backup, "1")

    def sign(each, key, together):
        together.wait()
        try:
            return signing.signer_for(session_of(each), key, trees[each]).verifier_key, trees[each].root
        except Damaged:
            return None

    trees = {each: checked_tree(session_of(each)) for each in (ledger, backup)}
    with ThreadPoolExecutor(4) as pool:
        for number in range(10):  # each time with no key yet, so that they also race to make it
            found = [
                *pool.map(sign, [ledger, backup] * 2, [tmp_path / f"{number}.key"] * 4, [threading.Barrier(4)] * 4)
            ]
            assert found.count(None) == 2 and len(set(found)) == 2


def test_a_signer_who_was_overtaken_is_no_rollback(ledger, backup, tmp_path):
    stale = checked_tree(session_of(ledger))
    pay(ledger, "5")
    signed = ledger.checkpoint(key_file=tmp_path / "key")
    assert signing.signer_for(session_of(ledger), tmp_path / "key", stale).verifier_key == signed.verifier_key
    [record] = (tmp_path / "key.signed").glob("*.checkpoint")
    assert read_note(record.read_text("utf-8")).size == 9


def test_the_way_on_after_a_restore(ms4, backup, path, tmp_path):
    old = ms4("checkpoint", "--out", "before").out.strip()
    shutil.copy(tmp_path / "backup.ms4", path)
    for out in ("before", "after"):
        refused = ms4("checkpoint", "--out", out)
        assert refused.code == 1 and "ms4 checkpoint --new-key" in refused.err
    assert ms4("packet", "X-1", "--out", "packet.html").code == 1
    assert ms4("checkpoint", "--out", "before", "--new-key").code == 1
    assert not [*tmp_path.rglob("*.retired"), *tmp_path.glob("after"), *tmp_path.glob("packet.html")]
    new = ms4("checkpoint", "--out", "after", "--new-key").out.strip()
    assert new != old and ms4("verify", "--checkpoint", "after", "--key", new).code == 0
    assert "truncated" in ms4("verify", "--checkpoint", "before", "--key", old).err
    assert ms4("packet", "X-1", "--out", "packet.html").code == 0 and new in (tmp_path / "packet.html").read_text()
    [retired] = tmp_path.rglob("*.retired")
    assert "has signed 8 entries" in ms4("checkpoint", "--out", "again", "--key-file", retired).err


def test_a_key_in_a_read_only_folder_still_signs_and_still_refuses(ledger, backup, tmp_path, monkeypatch):
    monkeypatch.setattr(signing, "first_writable", lambda folders: settings_folder.first_writable(folders[1:]))
    assert ledger.checkpoint(key_file=tmp_path / "key").cautions == ()
    assert not (tmp_path / "key.signed").exists()
    monkeypatch.setattr(signing, "first_writable", lambda _: None)
    with pytest.raises(Damaged):
        backup.checkpoint(key_file=tmp_path / "key")
    assert "won't be refused" in ledger.checkpoint(key_file=tmp_path / "key").cautions[0]


def test_a_damaged_record_is_not_taken_for_none(ledger, tmp_path):
    ledger.checkpoint(key_file=tmp_path / "key")
    next((tmp_path / "key.signed").glob("*.checkpoint")).write_text("")
    with pytest.raises(Damaged, match="what this key last signed"):
        ledger.checkpoint(key_file=tmp_path / "key")


def test_a_key_moves_once_to_the_platforms_settings_folder(ledger, key, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_config_path", lambda *_, **__: tmp_path / "Library" / "ms4")
    signed = ledger.checkpoint()
    assert signed.verifier_key == key and "Library" in signed.key_file and not (tmp_path / "settings/ms4").exists()
