"""The protocol is c2sp.org/tlog-witness, and the signatures are those of c2sp.org/tlog-cosignature."""

import random
import subprocess
import sys
import threading
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ms4_es import Damaged, Ledger, LedgerError, Unavailable
from ms4_es.integrity.checkpoints import Head, Signer, read_note
from ms4_es.integrity.witnesses.witness import Witness
from ms4_es.store.merkle import Tree, leaf_hash
from tests.support import NOW, fact, windsor_cited
from tests.witnessing.outside import serving

pytestmark = pytest.mark.slow

LOG = Signer("example.org/log", Ed25519PrivateKey.from_private_bytes(bytes(32)))


def request(old, size, *, fork=b"", signer=LOG, origin=LOG.key.name, proof=None):
    tree = Tree(b"".join(leaf_hash(fork + bytes([number])) for number in range(size)))
    proof = tree.consistency(old if old <= size else 0) if proof is None else proof
    lines = "".join(f"{b64encode(node).decode()}\n" for node in proof)
    return f"old {old}\n{lines}\n{signer.sign(Head(origin, size, tree.root))}".encode()


@pytest.fixture
def fresh(tmp_path, clock):
    return Witness(tmp_path / "fresh", clock, [LOG.verifier_key])


def test_a_cosignature_is_as_the_specification_says(fresh):
    reply = fresh.add_checkpoint(body := request(0, 5))
    dash, name, blob = reply.text.removesuffix("\n").split(" ")
    key_name, key_id, public = fresh.signer.verifier_key.split("+", 2)
    blob, public, seconds = b64decode(blob), b64decode(public), int(NOW.timestamp())
    assert (reply.status, dash, name, public[0]) == (200, "\N{EM DASH}", key_name, 4)
    assert blob[:4].hex() == key_id == sha256(f"{name}\n".encode() + public).hexdigest()[:8]
    assert blob[4:12] == seconds.to_bytes(8, "big")
    message = f"cosignature/v1\ntime {seconds}\n".encode() + body.split(b"\n\n")[1] + b"\n"
    Ed25519PublicKey.from_public_bytes(public[1:]).verify(blob[12:], message)


def test_each_refusal_has_its_status_and_changes_nothing(fresh):
    stranger = Signer(LOG.key.name, Ed25519PrivateKey.generate())
    empty_with_a_root = f"old 0\n\n{LOG.sign(Head(LOG.key.name, 0, bytes(32)))}".encode()
    assert [fresh.add_checkpoint(each).status for each in (request(0, 5, proof=[bytes(32)]), empty_with_a_root)] == [
        422
    ] * 2
    assert fresh.add_checkpoint(request(0, 5)).status == 200
    for status, body in [
        (404, request(5, 9, origin="example.org/other")),
        (403, request(5, 9, signer=stranger)),
        (403, request(5, 9).replace(b"\n9\n", b"\n8\n")),
        (400, request(5, 3)),
        (400, request(5, 9).replace(b"old 5", b"old 05")),
        (400, request(5, 9, proof=[bytes(32)] * 64)),
        (400, request(5, 9, proof=[bytes(31)])),
        (409, request(0, 3)),
        (409, request(4, 9)),
        (422, request(5, 5, fork=b"x")),
        (422, request(5, 9, fork=b"x")),
        (422, request(5, 9, proof=[])),
        (422, request(5, 5, proof=[bytes(32)])),
    ]:
        assert fresh.add_checkpoint(body).status == status, body
    assert fresh.add_checkpoint(request(0, 9))[:3] == (409, "5\n", "text/x.tlog.size")
    assert [fresh.add_checkpoint(request(*sizes)).status for sizes in ((5, 5), (5, 9))] == [200, 200]
    assert [*fresh.folder.rglob("*.refused")]  # what the town signed is kept as evidence


def test_mangled_requests_are_never_cosigned_as_anything_else(fresh):
    fresh.add_checkpoint(request(0, 5))
    chance, body = random.Random(7), request(5, 9)
    for _ in range(500):
        at = chance.randrange(len(body))
        changed = body[:at] + chance.choice([b"", b"\n\n", b"\xff", b"\0", b"9" * 5000, b"\r"]) + body[at + 1 :]
        assert fresh.add_checkpoint(changed).status in (400, 403, 404, 409, 422)


def test_of_rival_requests_at_once_to_two_servers_of_one_folder_one_wins(fresh, clock):
    both, together = [fresh, Witness(fresh.folder, clock)], threading.Barrier(8)

    def send(number):
        body = request(0, 3 + number, fork=bytes([number]))
        together.wait()
        return both[number % 2].add_checkpoint(body)

    with ThreadPoolExecutor(8) as pool:
        replies = [*pool.map(send, range(8))]
    [winner] = [number for number, each in enumerate(replies) if each.status == 200]
    assert {each[:2] for each in replies if each.status != 200} == {(409, f"{3 + winner}\n")}


def test_asking_again_and_again_fills_no_disk_and_a_lost_record_is_no_fresh_start(fresh, clock):
    for old in (0, 5, 5, 5):
        fresh.add_checkpoint(request(old, 5))
        clock.advance(hours=1)
    names = sorted(each.name for each in fresh.folder.rglob("*.checkpoint"))
    assert names == ["000000005-first.checkpoint", "000000005-last.checkpoint", "latest.checkpoint"]
    next(fresh.folder.rglob("latest.checkpoint")).unlink()
    with pytest.raises(Damaged, match="is gone"):
        fresh.add_checkpoint(request(0, 2, fork=b"x"))


def test_a_key_may_be_trusted_for_a_ledger_of_another_name(tmp_path, clock):
    shared = Witness(tmp_path, clock, [f"example.org/second={LOG.verifier_key}"])
    assert [
        shared.add_checkpoint(request(0, 1, origin=each)).status for each in (LOG.key.name, "example.org/second")
    ] == [404, 200]


@contextmanager
def running(*options):
    command = [sys.executable, "-m", "ms4_es", "witness", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip(), server.stdout.readline().strip()
        finally:
            server.kill()


def test_the_command_remembers_through_a_kill_and_refuses_a_rollback_and_a_fork(ms4, ledger, key, clock, tmp_path):
    ledger.import_facts(windsor_cited())
    ledger.backup("old.ms4")
    ledger.record(fact("FinePaid", "2026-03-11", amount="250"))
    with running("--key", key) as (url, witness_key), httpx.Client(base_url=url, trust_env=False, verify=False) as web:
        assert ms4("checkpoint", "--out", "a", "--witness", url).code == 0
        assert web.post("/add-checkpoint", content=bytes(150_000)).status_code == 413
        conflict = web.post("/add-checkpoint", content=b"old 0\n\n" + Path("a").read_bytes())
        assert (conflict.status_code, conflict.text, conflict.headers["content-type"]) == (
            409,
            "8\n",
            "text/x.tlog.size",
        )
        assert (
            web.get(f"/{sha256(key.split('+')[0].encode()).hexdigest()}/checkpoint").content == Path("a").read_bytes()
        )
        assert web.get(f"/{'0' * 64}/checkpoint").status_code == 404
    assert ms4("verify", "--checkpoint", "a", "--key", key, "--witness-key", witness_key).code == 0
    copied = tmp_path / "copied.key"  # without its record, as a dishonest keeper would
    copied.touch(0o600)
    copied.write_bytes(Path(ledger.checkpoint().key_file).read_bytes())
    with running() as (url, same_key):
        forged = ("checkpoint", "--out", "b", "--ledger", "old.ms4", "--key-file", copied, "--witness", url)
        assert same_key == witness_key and "refused a rollback" in ms4(*forged).err
        for amount in ("1", "2"):
            Ledger("old.ms4", clock=clock).record(fact("FinePaid", "2026-03-11", amount=amount))
            assert "refused a fork" in ms4(*forged).err
        ledger.record(fact("FinePaid", "2026-03-12", amount="5"))
        assert ms4("checkpoint", "--out", "a", "--witness", f"{url}/").code == 0
    assert (
        "no cosignature" in ms4("verify", "old.ms4", "--checkpoint", "b", "--key", key, "--witness-key", same_key).err
    )


def test_overwriting_keeps_cosignatures_while_they_apply(ms4, ledger, witness, key):
    def signers():
        return [name for name, _ in read_note(Path("a").read_text("utf-8")).signatures][1:]

    for options in (["--witness", witness.url], [], ["--witness", witness.url]):
        assert ms4("checkpoint", "--out", "a", *options).code == 0 and signers() == ["auditor.example"]
        assert ms4("verify", "--checkpoint", "a", "--key", key, "--witness-key", witness.key).code == 0
    ledger.import_facts(windsor_cited())
    assert ms4("checkpoint", "--out", "a").code == 0 and signers() == []


def test_verify_demands_each_witness_that_is_named(ledger, witness, key, fresh):
    note = ledger.checkpoint(witnesses=witness.url).note
    head = read_note(note)
    name, blob = head.signatures[1]
    earlier = head.with_signatures([(name, blob[:4] + (int(NOW.timestamp()) - 86400).to_bytes(8) + blob[12:])]).note
    for text, keys, fault in [
        (earlier, [witness.key], "cosignature of auditor.example is wrong"),
        (note, [witness.key, fresh.signer.verifier_key], "has no cosignature of the witness"),
        (note, [key], "not a witness's key"),
    ]:
        with pytest.raises(LedgerError, match=fault):
            ledger.verify(checkpoint=text, key=key, witness_keys=keys)
    with pytest.raises(LedgerError, match="go together"):
        ledger.verify(witness_keys=witness.key)
    assert not ledger.verify(checkpoint=earlier, key=key).attestations[0].checked


def test_an_ml_dsa_cosignature_is_checked(ledger, key):
    private = pytest.importorskip("cryptography.hazmat.primitives.asymmetric.mldsa").MLDSA44PrivateKey.generate()
    head, public = read_note(ledger.checkpoint().note), b"\x06" + private.public_key().public_bytes_raw()
    key_id, time = sha256(b"pq\n" + public).digest()[:4], int(NOW.timestamp()).to_bytes(8)
    origin = bytes([len(head.origin)]) + head.origin.encode()
    signature = private.sign(b"subtree/v1\n\0\x02pq" + time + origin + bytes(8) + head.size.to_bytes(8) + head.root)
    trust = {"key": key, "witness_keys": f"pq+{key_id.hex()}+{b64encode(public).decode()}"}
    [found] = ledger.verify(
        checkpoint=head.with_signatures([("pq", key_id + time + signature)]).note, **trust
    ).attestations
    assert (found.at, found.checked) == (NOW, True)
    with pytest.raises(Damaged, match="is wrong"):
        ledger.verify(checkpoint=head.with_signatures([("pq", key_id + time[:-1] + b"\1" + signature)]).note, **trust)


def test_one_party_that_is_down_or_answers_nonsense_does_not_stop_another(ledger, witness, key, down, tmp_path):
    name, own = read_note(ledger.checkpoint().note).signatures[0]
    posing = (
        f"\N{EM DASH} {name} {b64encode(own[:4] + int(NOW.timestamp()).to_bytes(8) + bytes(64)).decode()}\n".encode()
    )
    answers = {"posing": (200, posing), "page": (200, b"<p>\n\n"), "stuck": (409, b"1\n"), "unknown": (404, b"")}
    with serving(lambda path, _: answers[path.split("/")[1]]) as address, pytest.raises(Unavailable) as raised:
        ledger.checkpoint(out=tmp_path / "a", witnesses=[down, *(f"{address}/{each}" for each in answers), witness.url])
    assert str(raised.value).count("\n") == 5
    assert ledger.verify(checkpoint_files=tmp_path / "a", key=key, witness_keys=witness.key).checkpoint_size == 3


@pytest.mark.parametrize("conflict", [b"", b"3\n", b"Conflict\n"])
def test_a_409_for_another_root_at_the_same_size_is_named_as_a_fork(ms4, conflict):
    with serving(lambda _, body: (409, b"3\n" if body.startswith(b"old 0") else conflict)) as url:
        ran = ms4("checkpoint", "--out", "a", "--witness", url)
    assert ran.code == 1 and "refused a fork" in ran.err
