"""Asks an OpenID Connect provider who someone is, by the code flow with PKCE.

The server remembers nothing between the two steps, so any server of the ledger can finish a sign-in. The state, the
nonce and the PKCE verifier all derive from one secret in the browser's cookie. The provider's addresses and keys are
fetched for each sign-in, and waiting for it holds none of the threads that recording needs.
"""

import asyncio
import hmac
import re
import ssl
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import ClaimError, ExpiredTokenError, JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from ms4_es.domain.wording import quoted
from ms4_es.errors import Forbidden, Unavailable
from ms4_es.settings import SingleSignOn, is_loopback

WAIT_SECONDS = 5.0  # for each answer of the provider
_CLOCK_LEEWAY = 120  # seconds
_ALGORITHMS = ("RS256", "PS256", "ES256")
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_GOOGLE = "accounts.google.com"  # only to recognize that issuer, when the settings name it
_CLAIM_FAULTS = {
    "aud": "is for another application",
    "azp": "is for another application",
    "iss": "is from another issuer",
    "nonce": "is for another sign-in",
    **dict.fromkeys(("exp", "iat", "nbf"), "has expired, or this server's clock is wrong"),
}
_GET_HELP = "try again, and tell whoever runs this server if it goes on"


class Identity(NamedTuple):
    subject: str  # the issuer, and its own lasting name for the person
    email: str


def check_provider(settings: SingleSignOn) -> None:
    """Raises Unavailable, with the cause, unless the provider describes itself and gives its keys."""

    async def check() -> None:
        await _keys(settings, await _discover(settings))

    with ThreadPoolExecutor(1) as apart:  # the caller's thread may have an event loop of its own
        apart.submit(asyncio.run, check()).result()


async def sign_in_address(settings: SingleSignOn, callback: str, secret: str) -> str:
    """Where to send the browser that holds `secret`."""
    return prepare_grant_uri(
        (await _discover(settings))["authorization_endpoint"],
        settings.client_id,
        "code",
        redirect_uri=callback,
        scope="openid email profile",
        state=_derived(secret, "state"),
        nonce=_derived(secret, "nonce"),
        code_challenge=create_s256_code_challenge(_derived(secret, "verifier")),
        code_challenge_method="S256",
    )


async def identify(settings: SingleSignOn, callback: str, secret: str, answer: Mapping[str, str]) -> Identity:
    """Who came back with `answer`, the values in the callback's address. Raises Forbidden or Unavailable."""
    if not secret or not hmac.compare_digest(answer.get("state", "").encode(), _derived(secret, "state").encode()):
        raise Forbidden("that sign-in is too old, was used already, or began in another browser or tab; try again")
    if not answer.get("code"):
        raise Forbidden(f"the provider did not sign you in{_error_code(answer)}; {_GET_HELP}")
    provider = await _discover(settings)
    grant = {
        "grant_type": "authorization_code",
        "code": answer["code"],
        "redirect_uri": callback,
        "code_verifier": _derived(secret, "verifier"),
        "client_id": settings.client_id,
        "client_secret": settings.client_secret.get_secret_value(),
    }
    tokens = await _ask(settings, "POST", provider["token_endpoint"], data=grant)
    claims = _checked(settings, tokens, await _keys(settings, provider), _derived(secret, "nonce"))
    if not ("email" in claims or _is_entra(claims)) and "userinfo_endpoint" in provider:
        bearer = {"Authorization": f"Bearer {tokens.get('access_token')}"}
        details = await _ask(settings, "GET", provider["userinfo_endpoint"], headers=bearer)
        if details.get("sub") == claims["sub"]:
            claims = details | claims
    return Identity(f"{settings.issuer} {claims['sub']}", trusted_address(claims))


def trusted_address(claims: Mapping[str, Any]) -> str:
    """The address that the provider vouches for. Raises Forbidden if there is none."""
    if _is_entra(claims):  # Entra verifies no `email`, but a member's sign-in name is given out by the tenant itself
        if claims.get("idp", claims["iss"]) != claims["iss"]:
            raise Forbidden("you are a guest in the town's directory; use an account of the town's own, or a password")
        address = claims.get("preferred_username")
    else:
        address = claims.get("email") if claims.get("email_verified") is True else None
    if not address or not isinstance(address, str) or not address.isascii():  # other letters can fold into ASCII ones
        raise Forbidden("the provider gave no verified email address for you; ask whoever manages your work account")
    address = address.lower()
    # A personal Google account stays "verified" for a work address after its owner has lost that mailbox.
    if claims["iss"].removeprefix("https://") == _GOOGLE and not (claims.get("hd") or address.endswith("@gmail.com")):
        raise Forbidden("that is a personal Google account; use the one that the town's Google Workspace gave you")
    return address


def _is_entra(claims: Mapping[str, Any]) -> bool:
    """Entra's tokens name a tenant, which is also part of its issuer's address."""
    return bool(claims.get("tid")) and claims["tid"] in urlsplit(claims["iss"]).path.split("/")


def _checked(settings: SingleSignOn, tokens: dict[str, Any], keys: KeySet, nonce: str) -> dict[str, Any]:
    """The claims of the ID token."""
    issuers = [settings.issuer, *([_GOOGLE] if settings.issuer == f"https://{_GOOGLE}" else [])]
    expected = {"nonce": nonce, "client_id": settings.client_id, "access_token": tokens.get("access_token")}
    registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
    try:
        token = jwt.decode(str(tokens.get("id_token")), keys, registry=registry)
        claims = CodeIDToken(
            token.claims, token.header, {"iss": {"values": issuers}, "sub": {"essential": True}}, expected
        )
        claims.validate(leeway=_CLOCK_LEEWAY)
        return dict(claims)
    except ExpiredTokenError:
        fault = _CLAIM_FAULTS["exp"]
    except ClaimError as error:
        fault = _CLAIM_FAULTS.get(error.claim, "is not complete")
    except (JoseError, ValueError, TypeError):
        fault = "is not signed with one of its published keys"
    raise Forbidden(f"the provider's answer {fault}; {_GET_HELP}")


async def _discover(settings: SingleSignOn) -> dict[str, Any]:
    provider = await _ask(settings, "GET", f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration")
    if (issuer := provider.get("issuer")) != settings.issuer:
        raise Unavailable(f"the provider calls itself {quoted(str(issuer))}; single_sign_on.issuer must be the same")
    safe = ("https://", f"http://{urlsplit(settings.issuer).netloc}/") if _is_local(settings) else ("https://",)
    for name in (*_ENDPOINTS, *provider.keys() & {"userinfo_endpoint"}):
        if not str(provider.get(name)).startswith(safe):
            raise Unavailable(f"the provider gives no https:// address as its {name}; check single_sign_on.issuer")
    return provider


async def _keys(settings: SingleSignOn, provider: dict[str, Any]) -> KeySet:
    published: Any = await _ask(settings, "GET", provider["jwks_uri"])
    try:
        return KeySet.import_key_set(published)
    except (JoseError, ValueError, LookupError, TypeError):
        raise Unavailable("the provider's signing keys can't be read; check single_sign_on.issuer") from None


async def _ask(settings: SingleSignOn, method: str, address: str, **request: Any) -> dict[str, Any]:
    later = "try again later, or sign in with a password"
    try:
        roots = await asyncio.to_thread(ssl.create_default_context, cafile=settings.certificates)
        client = httpx.AsyncClient(verify=roots, timeout=None, trust_env=not _is_local(settings))
        async with client, asyncio.timeout(WAIT_SECONDS):
            response = await client.request(method, address, **request)
    except TimeoutError:
        raise Unavailable(f"the provider did not answer in {WAIT_SECONDS:g} seconds; {later}") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        cause = str(error) if isinstance(error, httpx.ConnectError | OSError) else type(error).__name__
        raise Unavailable(f"the provider can't be reached ({cause}); {later}") from None
    try:
        body = response.json()
    except ValueError:
        body = None
    if not isinstance(body, dict) or response.is_server_error:
        fix = later if response.is_server_error else "check single_sign_on.issuer"
        raise Unavailable(f"the provider's answer can't be used (status {response.status_code}); {fix}")
    if response.is_success:
        return body
    if body.get("error") == "invalid_grant":
        raise Forbidden("the provider says that this sign-in is too old, or was used already; try again")
    fix = "check the issuer, client_id and client_secret of single_sign_on, since a secret can expire"
    raise Unavailable(f"the provider refused this server{_error_code(body)}; {fix}")


def _error_code(answer: Mapping[str, Any]) -> str:
    """Only the code is shown, since a description may repeat what was sent."""
    code = str(answer.get("error"))
    return f" ({code})" if re.fullmatch(r"[a-z_]{1,40}", code) else ""


def _is_local(settings: SingleSignOn) -> bool:
    return is_loopback(urlsplit(settings.issuer).hostname or "")


def _derived(secret: str, purpose: str) -> str:
    return hmac.new(secret.encode(), purpose.encode(), "sha256").hexdigest()
