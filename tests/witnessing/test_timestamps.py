import random
from base64 import b64decode
from hashlib import sha256
from pathlib import Path

import pytest
from asn1crypto import cms, tsp, x509
from rfc3161_client import decode_timestamp_response

from ms4_es import Damaged, Ledger, LedgerError
from ms4_es.integrity.checkpoints import read_note
from ms4_es.integrity.witnesses.timestamps import roots_in, timestamp_on
from tests.support import windsor_cited
from tests.witnessing.outside import real_time, serving


def test_openssl_accepts_the_reply_as_over_the_three_lines(ms4, authority, tmp_path):
    ran = ms4("checkpoint", "--out", "a.checkpoint", "--timestamp", authority.url)
    assert ran.code == 0 and "timestamp by Example ec" in ran.err and "Warning" not in ran.err
    digest = sha256((tmp_path / "a.checkpoint").read_bytes().partition(b"\n\n")[0] + b"\n").hexdigest()
    reply = tmp_path / "a.checkpoint.tsr"
    assert b"OK" in authority.openssl("ts", "-verify", "-digest", digest, "-in", reply, "-CAfile", authority.roots)


def test_a_chain_in_any_order_is_checked(ledger, authority, tmp_path):
    unsorted = 0
    for chain in ("ec/mid/root", "ec/root/mid", "rsa/mid/root", "rsa/root/mid"):
        signed = ledger.checkpoint(out=tmp_path / "a", timestamp=f"{authority.address}/{chain}")
        found = ledger.verify(checkpoint_files=tmp_path / "a", key=signed.verifier_key, timestamp_roots=authority.roots)
        assert [(each.checked, each.by) for each in found.attestations] == [(True, f"Example {chain.split('/')[0]}")]
        assert (tmp_path / "a.tsr").read_bytes() == b64decode(signed.timestamp)
        try:
            decode_timestamp_response(b64decode(signed.timestamp))
        except ValueError:
            unsorted += 1
    assert unsorted >= 2  # the library alone refuses these


def test_only_the_verifiers_own_roots_make_a_timestamp_checked(ms4, authority, key, tmp_path):
    verify = ("verify", "--checkpoint", "a", "--key", key)
    ms4("checkpoint", "--out", "a")
    assert "has no timestamp" in ms4(*verify, "--timestamp-roots", authority.roots).err
    ms4("checkpoint", "--out", "a", "--timestamp", f"{authority.url}/root")
    assert "anyone could have made it" in ms4(*verify).out
    checked = ms4(*verify, "--timestamp-roots", authority.roots).out
    assert "Entries 1 to 3 existed by" in checked and "not checked" not in checked
    assert "not from an authority under those root" in ms4(*verify, "--timestamp-roots", authority.other_roots).err
    assert "holds no certificate" in ms4(*verify, "--timestamp-roots", "a").err
    ms4("checkpoint", "--out", "a", "--timestamp", f"{authority.address}/ec")
    assert "intermediate" in ms4(*verify, "--timestamp-roots", authority.roots).err
    Path("both.pem").write_text(authority.roots.read_text() + (authority.folder / "mid.pem").read_text())
    assert ms4(*verify, "--timestamp-roots", "both.pem").code == 0


@pytest.mark.parametrize("signer", ["ec", pytest.param("rsa", marks=pytest.mark.slow)])
def test_no_changed_reply_gives_another_time_or_a_traceback(ledger, authority, signer):
    signed = ledger.checkpoint(timestamp=f"{authority.address}/{signer}/mid")
    head, reply, chance = read_note(signed.note), b64decode(signed.timestamp), random.Random(3161)
    [true], roots = signed.attestations, roots_in(authority.roots)
    with pytest.raises(Damaged, match="wrong signature"):
        timestamp_on(head, reply.replace(f"{true.at:%Y%m%d%H%M%S}".encode(), f"2020{true.at:%m%d%H%M%S}".encode()))
    refused = 0
    for _ in range(300):
        at = chance.randrange(len(reply))
        changed = reply[:at] + chance.choice([chance.randbytes(1) + reply[at + 1 :], reply[at + 1 :], b""])
        try:
            found = timestamp_on(head, changed, roots)
            assert (found.at, found.by) == (true.at, true.by)
        except Damaged:
            refused += 1
    assert refused > 280  # the rest changed only what no signature covers


def test_a_timestamp_stays_while_it_applies_and_is_never_lost(ms4, ledger, authority, key, tmp_path):
    ms4("checkpoint", "--out", "a", "--timestamp", authority.url)
    reply = Path("a.tsr").read_bytes()
    assert ms4("checkpoint", "--out", "a").code == 0 and Path("a.tsr").read_bytes() == reply
    ledger.import_facts(windsor_cited())
    ms4("checkpoint", "--out", "a")
    assert [each.read_bytes() for each in tmp_path.rglob("*.tsr*")] == [reply] and not Path("a.tsr").exists()
    Path("a.tsr").write_bytes(reply)
    assert "not over this checkpoint" in ms4("verify", "--checkpoint", "a", "--key", key).err
    Path("a.tsr").write_bytes(b"someone's own file")
    ms4("checkpoint", "--out", "a")
    assert next(tmp_path.glob("a.tsr.*.old")).read_bytes() == b"someone's own file"


def test_a_bad_answer_is_named_and_the_checkpoint_is_still_written(ms4, ledger, authority, key, down):
    replayed = b64decode(ledger.checkpoint(timestamp=authority.url).timestamp)
    answers = {
        "/again": ((200, replayed), "answers another request"),
        "/refusal": ((200, bytes.fromhex("30053003020102")), "did not grant"),
        "/page": ((200, b"<html>"), "not an RFC 3161 reply"),
        "/long": ((200, bytes(200_000)), "too long"),
        "/moved": ((307, b"", ("Location", authority.url)), "status 307"),
    }
    with serving(lambda path, _: answers[path][0]) as address:
        for url, fault in [(down, "could not be reached"), *((address + at, why) for at, (_, why) in answers.items())]:
            ran = ms4("checkpoint", "--out", "a", "--timestamp", url)
            assert (ran.code, ran.out.strip(), fault in ran.err, Path("a.tsr").exists()) == (1, key, True, False), url
    assert ms4("verify", "--checkpoint", "a", "--key", key).code == 0


@pytest.mark.parametrize(
    "url", ["", "file:///x", "127.0.0.1:1", "http://", "http://127.0.0.1/a b", "http://a:b@127.0.0.1"]
)
def test_what_is_no_web_address_is_refused_before_anything_is_signed(ledger, tmp_path, url):
    with pytest.raises(LedgerError, match="address"):
        ledger.checkpoint(key_file=tmp_path / "key", timestamp=url)
    assert not (tmp_path / "key").exists()


def test_a_timestamp_catches_a_clock_that_is_or_was_far_ahead(ms4, ledger, clock, path, authority):
    clock.now = real_time()
    clock.advance(days=365)
    ledger.import_facts(windsor_cited())
    assert "this machine's clock" in ledger.checkpoint(timestamp=authority.url).cautions[0]
    signed = Ledger(path).checkpoint(out="a", timestamp=authority.url)
    assert "entry 7 claims" in signed.cautions[0]
    told = ms4("verify", "--checkpoint", "a", "--key", signed.verifier_key).out
    assert "Warning: Entries 4 to 7 claim" in told and "clock was ahead" in told


def test_a_token_that_holds_an_attribute_certificate_is_read(ledger, authority):
    signed = ledger.checkpoint(timestamp=authority.url)
    reply = tsp.TimeStampResp.load(b64decode(signed.timestamp))
    content = reply["time_stamp_token"]["content"]
    issued = content["certificates"][0].chosen
    name = [x509.GeneralName("directory_name", issued.issuer)]
    information = {
        "version": "v2",
        "holder": {"entity_name": name},
        "issuer": cms.AttCertIssuer("v2_form", {"issuer_name": name}),
        "signature": issued["signature_algorithm"],
        "serial_number": 1,
        "att_cert_validity_period": {"not_before_time": real_time(), "not_after_time": real_time()},
        "attributes": [],
    }
    fields = {"ac_info": information, "signature_algorithm": issued["signature_algorithm"], "signature": b"made up"}
    body = cms.AttributeCertificateV2(fields).dump()[1:]
    for tag in (b"\xa1", b"\xa2"):  # some authorities put version 2 under the tag of version 1
        content["certificates"].append(cms.CertificateChoices.load(tag + body))
    found = timestamp_on(read_note(signed.note), reply.dump(), roots_in(authority.roots))
    assert body in reply.dump() and (found.at, found.checked) == (signed.attestations[0].at, True)
