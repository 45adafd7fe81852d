import base64
import hashlib
import random
import stat

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from ms4_es import Damaged, LedgerError
from ms4_es.integrity.checkpoints import check_signature, read_note
from ms4_es.store.merkle import Tree, extends, includes, leaf_hash
from ms4_es.store.verifying import checking
from tests.support import windsor_cited

LEAVES = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657", "606162636465666768696a6b6c6d6e6f"]


def tree_of(lines):
    return Tree(b"".join(map(leaf_hash, lines)))


def test_the_known_root():
    root = tree_of(map(bytes.fromhex, LEAVES)).root
    assert root.hex() == "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328"


def test_every_proof_in_every_small_tree_holds_and_no_altered_one_does():
    lines = [bytes([number]) for number in range(34)]
    for size in range(1, len(lines) + 1):
        tree = tree_of(lines[:size])
        for index in range(size):
            path, leaf = tree.inclusion(index), leaf_hash(lines[index])
            assert includes(tree.root, size, index, leaf, path)
            assert not includes(tree.root, size, index, leaf_hash(b"other"), path)
            assert not includes(tree.root, size, index + 1, leaf, path)
            assert not includes(tree.root, size, index, leaf, [*path, leaf])
            old, proof = tree_of(lines[: index + 1]).root, tree.consistency(index + 1)
            assert tree.root_at(index + 1) == old and extends(tree.root, size, old, index + 1, proof)
            assert not extends(tree.root, size, leaf_hash(b"other"), index + 1, proof)
            assert not extends(leaf_hash(b"other"), size, old, index + 1, proof)
            assert not extends(tree.root, size, old, index + 1, [*proof, leaf])


def test_a_checkpoint_is_a_c2sp_signed_note(ledger, tmp_path):
    signed = ledger.checkpoint(key_file=tmp_path / "signing.key")
    body, signature = signed.note.split("\n\n")
    name, key_id, key = signed.verifier_key.split("+", 2)
    public, blob = base64.b64decode(key), base64.b64decode(signature.split()[2])
    assert body.split("\n") == [name, "3", base64.b64encode(bytes.fromhex(ledger.verify().root)).decode()]
    assert signature.startswith(f"\N{EM DASH} {name} ") and public[0] == 1
    assert blob[:4].hex() == key_id == hashlib.sha256(name.encode() + b"\n" + public).hexdigest()[:8]
    Ed25519PublicKey.from_public_bytes(public[1:]).verify(blob[4:], body.encode() + b"\n")
    assert stat.S_IMODE((tmp_path / "signing.key").stat().st_mode) == 0o600
    assert ledger.checkpoint(key_file=tmp_path / "signing.key") == signed
    (tmp_path / "signing.key").chmod(0o644)
    with pytest.raises(LedgerError, match="owner alone"):
        ledger.checkpoint(key_file=tmp_path / "signing.key")


def test_a_ledger_proves_its_entries_and_that_it_extends_a_checkpoint(ledger):
    signed = ledger.checkpoint()
    ledger.import_facts(windsor_cited())
    assert ledger.verify(checkpoint=signed.note, key=signed.verifier_key).checkpoint_size == 3
    root, one, grown = bytes.fromhex(ledger.verify().root), ledger.prove(entry=5), ledger.prove(since=3)
    assert includes(root, 7, 4, leaf_hash(one.line.encode()), [*map(bytes.fromhex, one.path)])
    assert extends(root, 7, read_note(signed.note).root, 3, [*map(bytes.fromhex, grown.path)])


def test_a_sound_log_passes_in_parts_with_no_second_pass(ledger, monkeypatch):
    ledger.import_facts(windsor_cited())
    root, check, spans = ledger.verify().root, checking._check_part, []
    monkeypatch.setattr(checking, "PART", 3)
    monkeypatch.setattr(checking, "_check_part", lambda *given: spans.append(given[2]) or check(*given))
    assert (ledger.verify().root, spans) == (root, [0, 3, 6])


def test_a_checkpoint_needs_its_own_key_and_its_own_text(ledger, tmp_path):
    signed, other = ledger.checkpoint(), ledger.checkpoint(key_file=tmp_path / "other.key")
    with pytest.raises(Damaged, match="not signed with that key"):
        ledger.verify(checkpoint=signed.note, key=other.verifier_key)
    with pytest.raises(Damaged, match="signature is wrong"):
        ledger.verify(checkpoint=signed.note.replace("\n3\n", "\n2\n"), key=signed.verifier_key)
    cosigned = signed.note + other.note.split("\n\n")[1]
    assert ledger.verify(checkpoint=cosigned.replace("\n", "\r\n"), key=other.verifier_key).checkpoint_size == 3


def test_a_mangled_checkpoint_or_key_gets_a_clear_error(ledger):
    signed, chance = ledger.checkpoint(), random.Random(5)
    for _ in range(1500):
        texts = [signed.note.rstrip("\n"), signed.verifier_key]
        which = chance.randrange(2)
        at = chance.randrange(1, len(texts[which]) - 1)
        piece = chance.choice(["", "\n\n", "+-", "\0", "é", "\ud800", "==", "9" * 30, " x "])
        texts[which] = texts[which][:at] + piece + texts[which][at + 1 :]
        with pytest.raises(LedgerError):
            check_signature(read_note(texts[0] + "\n"), texts[1])
