"""RFC 3161 timestamps over a checkpoint's three lines."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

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
_DIGESTS = {  # by the contents of their object identifiers
    bytes.fromhex(f"6086480165030402{number:02}"): kind
    for number, kind in enumerate((hashes.SHA256(), hashes.SHA384(), hashes.SHA512()), 1)
}
_RSA_PSS = bytes.fromhex("2a864886f70d01010a")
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
        status, *token = _parts(_parts(reply)[0].content)
        if _parts(status.content)[0].content not in (b"\0", b"\1") or not token:
            raise _unfit("is a refusal: the authority did not grant the request")
        signed_data = _parts(_parts(_parts(token[0].content)[1].content)[0].content)
        response = decode_timestamp_response(_sorted(token[0], signed_data))
        stamped = response.tst_info
        imprint = stamped.message_imprint.hash_algorithm, stamped.message_imprint.message
        if imprint != (_SHA256, sha256(head.three_lines.encode()).digest()):
            raise _unfit("is not over this checkpoint")
        if nonce is not None and stamped.nonce != nonce:
            raise _unfit("answers another request")
        certificate = _certificate_of(response, roots)
        _check_whole(signed_data, certificate)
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
        raise _unfit("has a wrong signature, so it was changed") from None
    except (*_UNREADABLE, UnsupportedAlgorithm):
        raise _unfit("is not an RFC 3161 reply, or is damaged") from None


def _unfit(why: str) -> Damaged:
    return Damaged(f"the timestamp {why}; get it again from whoever gave it")


class _Element(NamedTuple):
    whole: bytes
    content: bytes


def _parts(der: bytes) -> list[_Element]:
    """The ASN.1 elements that are laid end to end in these bytes."""
    found, at = [], 0
    while at < len(der):
        start, length = at + 2, der[at + 1]
        if length & 0x80:
            start += length & 0x7F
            length = int.from_bytes(der[at + 2 : start])
        if start + length > len(der):
            raise ValueError
        found.append(_Element(der[at : start + length], der[start : start + length]))
        at = start + length
    return found


def _sorted(token: _Element, signed_data: list[_Element]) -> bytes:
    """The token as a granted reply, with its certificates in DER's order, which the library demands.

    Authorities send them in any order, and no signature covers that order, or the reply's status.
    """
    content = token.whole
    for certificates in (element.content for element in signed_data if element.whole[0] == 0xA0):
        content = content.replace(certificates, b"".join(sorted(part.whole for part in _parts(certificates))), 1)
    content = b"\x30\x03\x02\x01\x00" + content
    width = (len(content).bit_length() + 7) // 8
    return bytes([0x30, 0x80 | width]) + len(content).to_bytes(width) + content


def _certificate_of(response: TimeStampResponse, given: Sequence[x509.Certificate]) -> x509.Certificate:
    [signer] = response.signed_data.signer_infos
    for certificate in (*map(x509.load_der_x509_certificate, response.signed_data.certificates), *given):
        if (certificate.issuer, certificate.serial_number) == (signer.issuer, signer.serial_number):
            return certificate
    raise _unfit("lacks its authority's certificate")


def _check_whole(signed_data: list[_Element], certificate: x509.Certificate) -> None:
    """Against the certificate inside it, which shows damage with no root at hand. Rarer algorithms need the roots."""
    _, _, digest_name, attributes, algorithm, signature, *_ = _parts(_parts(signed_data[-1].content)[0].content)
    digest, key = _DIGESTS.get(_parts(digest_name.content)[0].content), certificate.public_key()
    if digest is None or _parts(algorithm.content)[0].content == _RSA_PSS:
        return
    hashed = hashes.Hash(digest)
    hashed.update(_parts(_parts(signed_data[2].content)[1].content)[0].content)
    if hashed.finalize() not in attributes.content:
        raise InvalidSignature
    signed = b"\x31" + attributes.whole[1:]  # RFC 5652, 5.4: they are signed under the tag of a set
    if isinstance(key, rsa.RSAPublicKey):
        key.verify(signature.content, signed, padding.PKCS1v15(), digest)
    elif isinstance(key, ec.EllipticCurvePublicKey):
        key.verify(signature.content, signed, ec.ECDSA(digest))
