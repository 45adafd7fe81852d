"""RFC 3161 timestamps over a checkpoint's three lines."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import ClassVar

from asn1crypto import cms, core, tsp
from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from rfc3161_client import (
    HashAlgorithm,
    TimestampRequestBuilder,
    TimeStampResponse,
    VerificationError,
    VerifierBuilder,
    decode_timestamp_response,
)

from ms4_es.errors import Damaged, LedgerError
from ms4_es.files import open_file
from ms4_es.integrity.checkpoints import Head
from ms4_es.integrity.witnesses.attestations import Attestation

MOST_ROOTS = 4 * 2**20  # bytes
_SHA256 = x509.ObjectIdentifier("2.16.840.1.101.3.4.2.1")
_DIGESTS = {"sha256": hashes.SHA256(), "sha384": hashes.SHA384(), "sha512": hashes.SHA512()}
_RSA_PSS = "1.2.840.113549.1.1.10"
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, x509.InvalidVersion)


def request_for(head: Head) -> tuple[bytes, int | None]:
    """The query, and its nonce. It asks for the authority's certificate, and tells the authority only a hash."""
    request = TimestampRequestBuilder(head.three_lines.encode(), HashAlgorithm.SHA256).build()
    return request.as_bytes(), request.nonce


def roots_in(path: Path) -> list[x509.Certificate]:
    with open_file(path) as file:
        content = file.read(MOST_ROOTS)
    try:
        if b"-----BEGIN" in content:
            return x509.load_pem_x509_certificates(content)
        return [x509.load_der_x509_certificate(content)]
    except _UNREADABLE:
        raise LedgerError(
            f"{path} holds no certificate; give the authority's root certificate, as PEM or DER"
        ) from None


def timestamp_on(
    head: Head, reply: bytes, roots: Sequence[x509.Certificate] = (), nonce: int | None = None
) -> Attestation:
    """Raises Damaged unless the reply is whole and is over this checkpoint. Only `roots` can show who made it."""
    try:
        parsed = _Reply.load(reply)
        if parsed["status"]["status"].native not in ("granted", "granted_with_mods"):
            raise _unusable("is a refusal: the authority did not grant the request")
        signed_data = parsed["time_stamp_token"]["content"]
        response = decode_timestamp_response(_normalized(signed_data))
        stamped = response.tst_info
        imprint = stamped.message_imprint.hash_algorithm, stamped.message_imprint.message
        if imprint != (_SHA256, sha256(head.three_lines.encode()).digest()):
            raise _unusable("is not over this checkpoint")
        if nonce is not None and stamped.nonce != nonce:
            raise _unusable("answers another request")
        certificate = _certificate_of(response, roots)
        _check_signature(signed_data, certificate)
        if roots:
            VerifierBuilder(tsa_certificate=certificate, roots=[*roots]).build().verify(response, imprint[1])
        if not 1970 < stamped.gen_time.year < 9000:
            raise ValueError
        names = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
        by = str(names[0].value) if names else certificate.subject.rfc4514_string()
        return Attestation("timestamp", by, stamped.gen_time, head.size, checked=bool(roots))
    except VerificationError as error:
        why = str(error).partition("Verify error: ")[2].partition('"')[0] or str(error)[:100]
        raise Damaged(
            f"the timestamp is not from an authority under those root certificates ({why}); "
            "give the authority's root, with any intermediate certificate that the reply lacks"
        ) from None
    except InvalidSignature:
        raise _unusable("has a wrong signature, so it was changed") from None
    except (*_UNREADABLE, UnsupportedAlgorithm):
        raise _unusable("is not an RFC 3161 reply, or is damaged") from None


def _unusable(why: str) -> Damaged:
    return Damaged(f"the timestamp {why}; get it again from whoever gave it")


class _Reply(core.Sequence):  # type: ignore[misc]
    """asn1crypto's TimeStampResp requires the token, which a refusal lacks."""

    _fields: ClassVar = [("status", tsp.PKIStatusInfo), ("time_stamp_token", cms.ContentInfo, {"optional": True})]


def _normalized(signed_data: cms.SignedData) -> bytes:
    """The token as a granted reply that has only X.509 certificates, in DER's order, as rfc3161-client requires.

    Authorities send certificates in any order, and some add attribute certificates. No signature covers that list.
    """
    certificates = [choice for choice in signed_data["certificates"] or () if choice.name == "certificate"]
    names = ("version", "digest_algorithms", "encap_content_info", "signer_infos")
    fields = {name: signed_data[name] for name in names}
    content = cms.SignedData({**fields, "certificates": sorted(certificates, key=lambda choice: choice.dump())})
    token = cms.ContentInfo({"content_type": "signed_data", "content": content})
    return bytes(_Reply({"status": {"status": "granted"}, "time_stamp_token": token}).dump())


def _certificate_of(response: TimeStampResponse, given: Sequence[x509.Certificate]) -> x509.Certificate:
    [signer] = response.signed_data.signer_infos
    for certificate in (*map(x509.load_der_x509_certificate, response.signed_data.certificates), *given):
        if (certificate.issuer, certificate.serial_number) == (signer.issuer, signer.serial_number):
            return certificate
    raise _unusable("lacks its authority's certificate")


def _check_signature(signed_data: cms.SignedData, certificate: x509.Certificate) -> None:
    """Check against the token's certificate, which shows damage without a root. Rarer algorithms need the roots."""
    signer = signed_data["signer_infos"][0]
    digest, key = _DIGESTS.get(signer["digest_algorithm"]["algorithm"].native), certificate.public_key()
    if digest is None or signer["signature_algorithm"]["algorithm"].dotted == _RSA_PSS:
        return
    signed = signer["signed_attrs"].untag().dump()  # RFC 5652, 5.4: they are signed under the tag of a set
    hashed = hashes.Hash(digest)
    hashed.update(bytes(signed_data["encap_content_info"]["content"]))
    if hashed.finalize() not in signed:
        raise InvalidSignature
    if isinstance(key, rsa.RSAPublicKey):
        key.verify(signer["signature"].native, signed, padding.PKCS1v15(), digest)
    elif isinstance(key, ec.EllipticCurvePublicKey):
        key.verify(signer["signature"].native, signed, ec.ECDSA(digest))
