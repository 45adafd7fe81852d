import contextlib
import io
import json
import random
import zipfile
from hashlib import sha256
from types import SimpleNamespace

import pytest

from ms4_es import Ledger
from ms4_es.documents.packet import unpacking
from ms4_es.documents.packet.bundle import MANIFEST, SEAL, manifest_of
from ms4_es.documents.packet.checking import check_packet
from ms4_es.errors import Damaged, LedgerError
from ms4_es.integrity.witnesses.verifier_inputs import Brought
from ms4_es.recording.corrections import Attachment
from tests.support import Clock, fact, norwich_cited, run_ms4, windsor_cited

EXHIBIT = "exhibits/11-note.txt"


def members_of(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packets")
    ledger = Ledger.create(folder / "ledger.ms4", operator="clerk", clock=Clock())
    ledger.import_facts(windsor_cited())
    ledger.import_facts(norwich_cited("X-2"))
    ledger.record({"type": "OfficeClosed", "town": "windsor", "date": "2026-03-12", "at": "2026-03-12"})
    ledger.attach("X-1", [Attachment("note.txt", b"Made up")], at="2026-03-10")
    earlier = ledger.checkpoint(key_file=folder / "key")
    ledger.record(fact("FinePaid", "2026-03-11", amount="250"))
    checkpoint = ledger.checkpoint(key_file=folder / "key")
    return SimpleNamespace(
        signed=members_of(ledger.packet("X-1", format="zip", key_file=folder / "key")),
        unsigned=members_of(ledger.packet("X-1", format="zip", as_of="2026-03-14")),
        key=checkpoint.verifier_key,
        note=checkpoint.note,
        earlier=earlier.note,
        other_key=ledger.checkpoint(key_file=folder / "other").verifier_key,
    )


@pytest.fixture
def zipped(tmp_path):
    """Writes members as a zip. With `rehash`, the manifest is made to agree, as a careful forger would."""

    def write(members, *, rehash=False, compression=zipfile.ZIP_STORED):
        if rehash:
            hashes = {name: sha256(each).hexdigest() for name, each in members.items() if name not in (MANIFEST, SEAL)}
            members = members | {MANIFEST: manifest_of(hashes)}
        with zipfile.ZipFile(tmp_path / "packet.zip", "w", compression) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "packet.zip"

    return write


def holding(note=None, key=None):
    return Brought(note, keys=(key,) if key else ())


def without(members, *names):
    return {name: content for name, content in members.items() if name not in names}


def without_entry(members, number):
    proofs = json.loads(members["proofs.json"])
    del proofs["paths"][str(number)]
    lines = [line for line in members["entries.jsonl"].splitlines(True) if json.loads(line)["entry"] != number]
    return members | {"proofs.json": json.dumps(proofs).encode(), "entries.jsonl": b"".join(lines)}


def test_the_proofs_cover_the_case_and_its_towns_rules_and_closures_and_no_other_case(made):
    types = [json.loads(line)["type"] for line in made.signed["entries.jsonl"].splitlines()]
    assert (types.count("RulesAdopted"), types.count("OfficeClosed"), types.count("CitationIssued")) == (1, 1, 1)
    assert b"X-2" not in made.signed["entries.jsonl"]


def test_the_command_needs_no_ledger_and_says_what_it_cannot_show(made, zipped, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = zipped(made.signed, compression=zipfile.ZIP_DEFLATED)
    result = run_ms4("verify", path, "--key", made.key, "--json").json
    assert [result[name] for name in ("case", "entries", "exhibits", "recomputed")] == ["X-1", 9, 1, True]
    assert "key that it carries" in run_ms4("verify", path).out
    unsigned = run_ms4("verify", zipped(made.unsigned)).out
    assert "anyone could have remade the whole packet" in unsigned
    assert "Only the full export" in unsigned


def test_any_changed_removed_or_added_member_fails(made, zipped):
    for members in (made.signed, made.unsigned):
        for name, content in members.items():
            for altered in (members | {name: content + b"\n"}, without(members, name), members | {f"x{name}": content}):
                with pytest.raises(LedgerError):
                    check_packet(zipped(altered))


def test_the_signature_covers_the_pdf(made, zipped):
    with pytest.raises(Damaged, match="not the one that was signed"):
        check_packet(zipped(made.signed | {"packet.pdf": b"%PDF forged"}, rehash=True), holding(key=made.key))


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        ("entries.jsonl", b'"250.00"}', b'"950.00"}', "entry 12 is not in the checkpoint's log"),
        ("statement.json", b'"paid": "250.00"', b'"paid": "0.00"', "'money' differs"),
        (EXHIBIT, b"Made", b"Fake", "not the file that the ledger recorded"),
        ("proofs.json", b'"format": 1', b'"format": 3', "upgrade ms4-es"),
    ],
)
def test_a_forgery_with_a_new_manifest_fails(made, zipped, name, old, new, fault):
    with pytest.raises(LedgerError, match=fault):
        check_packet(zipped(made.unsigned | {name: made.unsigned[name].replace(old, new)}, rehash=True))


def test_what_is_left_out_shows(made, zipped):
    for members, fault in [
        (without(made.unsigned, EXHIBIT), "the file of entry 11 was removed"),
        (without_entry(made.unsigned, 6), "an entry before entry 7 was left out"),
        (without_entry(made.unsigned, 10), "not what its entries give"),
    ]:
        with pytest.raises(Damaged, match=fault):
            check_packet(zipped(members, rehash=True))


def test_another_engines_statement_is_not_recomputed(made, zipped):
    statement = made.unsigned["statement.json"].replace(b'"engine": ', b'"engine": 9')
    path = zipped(made.unsigned | {"statement.json": statement}, rehash=True)
    assert "was not worked out again" in run_ms4("verify", path).out


def test_a_key_or_checkpoint_from_elsewhere_must_agree(made, zipped):
    assert check_packet(zipped(made.unsigned), holding(made.note, made.key)).checkpoint_given
    origin, size, *_ = made.note.split("\n")
    for members, note, key, fault in [
        (made.signed, None, made.other_key, "not signed with that key"),
        (made.unsigned, None, made.key, "unsigned"),
        (made.unsigned, made.note, made.other_key, "not signed with that key"),
        (made.signed, made.earlier, made.key, "prove --since 11 --size 12"),
        (made.signed, f"{origin}\n{size}\n{made.earlier.splitlines()[2]}\n", None, "rewritten log"),
    ]:
        with pytest.raises(LedgerError, match=fault):
            check_packet(zipped(members), holding(note, key))


def test_a_zip_that_would_swell_is_refused_unread(made, zipped, monkeypatch):
    path = zipped(made.unsigned | {"entries.jsonl": bytes(2**21)}, compression=zipfile.ZIP_DEFLATED)
    monkeypatch.setattr(unpacking, "MOST_KEPT", 2**20)
    with pytest.raises(Damaged, match="over 1 MiB"):
        check_packet(path)
    monkeypatch.setattr(unpacking, "MOST_BYTES", 2**20)
    with pytest.raises(Damaged, match="as no packet does"):
        check_packet(path)


def test_a_member_given_twice_is_refused(made, zipped):
    with zipfile.ZipFile(path := zipped(made.unsigned), "a") as archive, pytest.warns(UserWarning):
        archive.writestr("packet.pdf", made.unsigned["packet.pdf"])
    with pytest.raises(Damaged, match="twice"):
        check_packet(path)


def mangled(chance, content):
    at = chance.choice([chance.randrange(len(content)), len(content) - 1 - chance.randrange(min(800, len(content)))])
    patch = chance.choice([b"", chance.randbytes(2), b"\xff" * 4, b"null", b"[" * 5000, b"9" * 5000, b"-1", b"\\ud800"])
    return content[:at] + patch + chance.choice([content[at + len(patch) + 1 :], content[at + len(patch) :], b""])


def test_mangled_zips_get_a_clear_error_and_never_a_traceback(made, zipped):
    chance, refused = random.Random(2026), 0
    members = made.unsigned | {"packet.pdf": b"", "packet.html": b""}
    whole = zipped(members, rehash=True, compression=zipfile.ZIP_DEFLATED).read_bytes()
    for _ in range(300):
        name = chance.choice(["entries.jsonl", "proofs.json", "statement.json", "checkpoint.txt"])
        path = zipped(members | {name: mangled(chance, members[name])}, rehash=True)
        if chance.random() < 0.5:
            path.write_bytes(mangled(chance, whole))
        refused += 1
        with contextlib.suppress(LedgerError):
            check_packet(path)
            refused -= 1
    assert refused > 250  # the rest changed only spacing, or a zip's own dates and attributes
