"""`ms4 verify` and the page that checks a packet in a browser, which must agree. The page runs in real Chromium."""

import io
import json
import zipfile
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import pytest

from ms4_es import Attachment, Ledger
from ms4_es.documents.packet.bundle import CHECKER, MANIFEST, SEAL, bundle, checker_page, manifest_of
from ms4_es.documents.packet.dossier import gather
from ms4_es.integrity.witnesses.witness import Witness
from tests.documents.test_checking import members_of, without, without_entry
from tests.support import Clock, fact, opening, run_ms4, session_of, windsor_cited
from tests.web.test_browser import WCAG, axe, browser  # noqa: F401
from tests.witnessing.outside import serving, through

pytestmark = pytest.mark.slow

RELEASE_1 = (
    Path(__file__).parent / "release1-packet.zip"
)  # made by that release, of a made-up case; never write it again
RELEASE_1_KEY = "ms4-es/46743f74-b55b-4520-b47f-dc921663fafd+51cc28e1+AZZDsjOgwNM7EV+cJ8I3cRUUBbLr1zIw6Z8n8JDARFly"
EXHIBIT, MARKUP = "exhibits/8-caf-note.txt", "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """Packets of nine entries; witnessed checkpoints of 3, 7, 9 and 11; and a fork of 11 that parted after 7."""
    folder, clock = tmp_path_factory.mktemp("town"), Clock()
    ledger, key_file = Ledger.create(folder / "ledger.ms4", operator=MARKUP, clock=clock), folder / "key"
    key = ledger.checkpoint(key_file=key_file).verifier_key
    witness = Witness(folder / "witness", clock, [key], "auditor.example")
    with serving(through(witness)) as url:

        def sign():
            ledger.checkpoint(key_file=key_file, out=folder / f"{ledger.head()}.checkpoint", witnesses=url)

        sign()
        ledger.import_facts(windsor_cited())
        sign()
        ledger.backup(folder / "fork.ms4")
        ledger.attach("X-1", [Attachment("café note.txt", b"Made up")], at="2026-03-10")
        ledger.record(fact("FinePaid", "2026-03-11", amount="250"))
        sign()
        ledger.import_facts([fact("NoteAdded", "2026-03-12", note=str(each)) for each in range(2)])
        sign()
    fork = Ledger(folder / "fork.ms4", clock=clock)
    fork.import_facts([fact("NoteAdded", "2026-03-12", note=str(each)) for each in range(2)])
    fork.checkpoint(key_file=folder / "other", out=folder / "fork9.checkpoint")
    fork.import_facts([fact("NoteAdded", "2026-03-13", note=str(each)) for each in range(2)])
    other_key = fork.checkpoint(key_file=folder / "other", out=folder / "fork11.checkpoint").verifier_key
    for name, source, old, size in [
        ("3", ledger, 3, 9),
        ("7", ledger, 7, 9),
        ("11", ledger, 9, 11),
        ("fork", fork, 9, 11),
    ]:
        (folder / f"{name}.proof").write_text(json.dumps(source.prove(since=old, size=size).to_dict()), "utf-16")
    signed = members_of(ledger.packet("X-1", format="zip", known_at=9, key_file=key_file))
    dossier = gather(session_of(ledger), "X-1", None, 9)
    unsigned, purged = (
        members_of(bundle(each, {"packet.pdf": b"%PDF"}))
        for each in (dossier, replace(dossier, exhibits={}, purged={8: 99}))
    )
    keys = {"key": key, "other_key": other_key, "witness_key": witness.signer.verifier_key}
    return SimpleNamespace(folder=folder, signed=signed, unsigned=unsigned, purged=purged, **keys)


def zipped(members, *, rehash=False, compression=zipfile.ZIP_STORED):
    if rehash:
        hashes = {name: sha256(each).hexdigest() for name, each in members.items() if name not in (MANIFEST, SEAL)}
        members = members | {MANIFEST: manifest_of(hashes)}
    with zipfile.ZipFile(output := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


@pytest.fixture(scope="module")
def page(browser, town):  # noqa: F811
    """The copy that came in the zip, opened as a file, with the network off."""
    (town.folder / CHECKER).write_bytes(town.signed[CHECKER])
    opened, faults = browser.new_context(offline=True).new_page(), []
    opened.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
    for event in ("pageerror", "dialog", "console"):
        opened.on(event, lambda said: faults.append(said))
    opened.goto((town.folder / CHECKER).as_uri())
    yield opened
    assert faults == []


def on_page(page, packet, key="", witness="", **files):
    page.evaluate(
        "([key, witness]) => { form.reset(); $('key').value = key; $('witness').value = witness }", [key, witness]
    )
    for name, path in [*files.items(), ("packet", packet)]:
        if path:
            page.set_input_files(f"#{name}", path)
    page.wait_for_selector("#verdict:is(.passed, .open, .failed)")
    return page.evaluate("[$('verdict').className, $('verdict').innerText + $('report').innerText]")


@pytest.fixture
def both(page, town, tmp_path, monkeypatch):
    """Gives the page's verdict and words, and the command's words. The command must fail just when the page does."""
    monkeypatch.chdir(tmp_path)

    def check(content, key="", checkpoint="", proof="", witness=""):
        (path := tmp_path / "packet.zip").write_bytes(content)
        checkpoint, proof = (
            checkpoint and town.folder / f"{checkpoint}.checkpoint",
            proof and town.folder / f"{proof}.proof",
        )
        options = {"--key": key, "--checkpoint": checkpoint, "--proof": proof, "--witness-key": witness}
        ran = run_ms4("verify", path, *(f"{name}={value}" for name, value in options.items() if value))
        verdict, words = on_page(page, path, key, witness, checkpoint=checkpoint, proof=proof)
        assert (ran.code == 1) == (verdict == "failed" or "can't be finished" in words), (words, ran)
        return verdict, words, ran.out + ran.err

    return check


def test_only_a_key_from_elsewhere_earns_a_pass(both, town, page, axe):  # noqa: F811
    assert town.signed[CHECKER] == checker_page()
    assert both(zipped(town.unsigned))[0] == "open"
    verdict, words, _ = both(zipped(town.signed))
    assert verdict == "open" and town.key in words
    assert both(zipped(town.signed), town.other_key)[0] == both(zipped(town.unsigned), town.key)[0] == "failed"
    assert "not a whole verifier key" in both(zipped(town.signed), town.key[:-1])[1]
    verdict, words, _ = both(zipped(town.signed, compression=zipfile.ZIP_DEFLATED), town.key)
    assert verdict == "passed" and "Citation issued\tMar 10, 2026, 2:00 PM EDT" in words and MARKUP in words
    assert "What this page can't prove" in page.inner_text("#limits")
    page.evaluate(axe)
    assert page.evaluate("options => axe.run(options)", WCAG)["violations"] == []


def test_a_packet_of_release_1_still_checks(both):
    assert both(RELEASE_1.read_bytes(), RELEASE_1_KEY)[0] == "passed"
    altered = without(members_of(RELEASE_1.read_bytes()), "exhibits/8-note.txt")
    assert both(zipped(altered, rehash=True), RELEASE_1_KEY)[0] == "failed"


def test_an_entry_given_by_its_hash_checks_in_both(both, ledger):
    ledger.record(opening("2026-03-04", type="ComplaintReceived", complainant="Okonkwo", description="Okonkwo rang"))
    ledger.attach("X-1", [Attachment("call.txt", b"Okonkwo again")], at="2026-03-05")
    members = members_of(ledger.packet("X-1", format="zip"))
    verdict, *said = both(zipped(members))
    assert verdict == "open" and all("Given by hash alone" in words and "file of entry 5" in words for words in said)
    proofs = json.loads(members["proofs.json"])
    proofs["leaves"]["4"] = proofs["leaves"]["5"]
    assert both(zipped(members | {"proofs.json": json.dumps(proofs).encode()}, rehash=True))[0] == "failed"
    assert both(zipped(without(members, "redacted.jsonl"), rehash=True))[0] == "failed"


def test_every_alteration_fails_in_both(both, town):
    def edited(members, name, old, new):
        assert old in members[name]
        return zipped(members | {name: members[name].replace(old, new)}, rehash=True)

    signed, unsigned, whole = town.signed, town.unsigned, zipped(town.unsigned)
    with pytest.warns(UserWarning), zipfile.ZipFile(twice := io.BytesIO(whole), "a") as archive:
        archive.writestr("packet.pdf", b"%PDF other")
    for content, fault in [
        (zipped(signed | {"packet.pdf": b"%PDF forged"}), "“packet.pdf” was changed"),
        (zipped(signed | {"extra.pdf": b""}), "“extra.pdf” was added"),
        (zipped(without(signed, EXHIBIT)), "was removed"),
        (zipped(signed | {"packet.pdf": b"%PDF forged"}, rehash=True), "not those that were signed"),
        (zipped(without(signed, SEAL)), "signature was removed"),
        (edited(signed, "checkpoint.txt", b"\n9\n", b"\n8\n"), "changed after it was signed"),
        (edited(unsigned, "entries.jsonl", b'"250.00"}', b'"950.00"}'), "Entry 9 is not what the ledger holds"),
        (edited(unsigned, EXHIBIT, b"Made", b"Fake"), "not the file that the ledger recorded"),
        (edited(unsigned, "proofs.json", b'"paths"', b'"other"'), "not in the form"),
        (zipped(without(unsigned, EXHIBIT), rehash=True), "The file of entry 8 was removed"),
        (zipped(without(unsigned, "entries.jsonl"), rehash=True), "no entries.jsonl"),
        (zipped(without_entry(unsigned, 6), rehash=True), "before entry 7 was left out"),
        (twice.getvalue(), "twice"),
        (whole[: len(whole) // 2], "cut short"),
    ]:
        verdict, words, _ = both(content)
        assert verdict == "failed" and fault in words, words


@pytest.mark.parametrize(
    ("size", "which", "beyond"), [(3, "earlier", "4, 5, 6, 7, 8"), (7, "earlier", "8"), (11, "later", "")]
)
def test_a_consistency_proof_links_an_earlier_or_later_checkpoint(both, town, size, which, beyond):
    packet, asked = zipped(town.signed), f"ms4 prove --since {min(size, 9)} --size {max(size, 9)}"
    assert all(asked in each for each in both(packet, town.key, size)[1:])
    verdict, *told = both(packet, town.key, size, size, town.witness_key)
    assert verdict == "passed"
    for words, when in zip(told, ["Dec 1, 2026, 12:00 PM EST", "2026-12-01 17:00:00 UTC"], strict=True):
        assert f"the {which} checkpoint" in words and f"existed by {when}" in words
        assert (f"entries {beyond}" in words and "does not vouch" in words) if beyond else "does not vouch" not in words


@pytest.mark.parametrize(("ending", "encoding"), [("\r", "utf-8"), (" \r\n", "utf-16"), ("\n", "utf-8-sig")])
def test_a_checkpoint_that_went_through_mail_or_an_editor_still_checks(both, town, ending, encoding):
    text = (town.folder / "9.checkpoint").read_text("utf-8") + "\n \n"
    (town.folder / "mailed.checkpoint").write_bytes(text.replace("\n", ending).encode(encoding))
    assert both(zipped(town.signed), town.key, "mailed", witness=town.witness_key)[0] == "passed"


def test_no_proof_links_a_fork_and_no_other_witness_passes(both, town, tmp_path):
    packet = zipped(town.signed)
    assert both(packet, town.key, 9)[0] == "passed"
    for checkpoint, proof in [("fork9", ""), ("fork11", "fork"), ("fork11", 11), (11, "fork")]:
        verdict, *told = both(packet, "", checkpoint, proof)
        assert verdict == "failed" and all("rewritten" in each for each in told)
    assert "other points" in both(packet, town.key, 11, 7)[1]
    assert both(packet, town.key, 9, witness=Witness(tmp_path / "another", Clock()).signer.verifier_key)[0] == "failed"


def test_the_command_makes_the_proof_itself_where_the_ledger_is_at_hand(town, tmp_path):
    (tmp_path / "packet.zip").write_bytes(zipped(town.unsigned))
    verify = ("verify", tmp_path / "packet.zip", "--key", town.key, "--checkpoint", town.folder / "witness", "--ledger")
    result = run_ms4(*verify, town.folder / "ledger.ms4", "--json").json
    assert (result["checkpoint_size"], result["beyond_checkpoint"]) == (11, [])
    assert "rewritten" in run_ms4(*verify, town.folder / "fork.ms4").err


def test_a_purged_exhibit_and_a_public_copy_are_stated(both, town):
    assert all("The file of entry 8 is absent" in each for each in both(zipped(town.purged))[1:])
    public = zipped(without(town.unsigned, "entries.jsonl") | {"withheld.json": b"[]"}, rehash=True)
    assert all("no entry or exhibit is proven" in each for each in both(public)[1:])


def test_a_purge_among_the_packets_entries_is_proven(both, ledger):
    ledger.import_facts(windsor_cited())
    ledger.attach("X-1", [Attachment("note.txt", b"Made up")], at="2026-03-10")
    ledger.purge(8, reason="Another case's file", approved_by="supervisor")
    for known_at, words in [(9, "Entry 9, which is proven, purged it"), (8, "The packet says that it was purged")]:
        assert all(words in each for each in both(ledger.packet("X-1", format="zip", known_at=known_at))[1:])


def test_the_page_compares_a_loose_document_and_explains_a_wrong_file(page, town, tmp_path):
    (packet := tmp_path / "packet.zip").write_bytes(zipped(town.signed))
    for extra, expected in [(b"", "passed"), (b" ", "failed")]:
        (copy := tmp_path / "mailed.pdf").write_bytes(town.signed["packet.pdf"] + extra)
        assert on_page(page, packet, town.key, copy=copy)[0] == expected
    assert "That is not a zip" in on_page(page, copy)[1]
