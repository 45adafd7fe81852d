"""Each party's private link. It is worked out from the case and the ledger's key, so no link is ever stored.

A link belongs to a person. It ends when it is revoked, when another person becomes that party, and when the entry that
named the person is voided or given another name.
"""

import hmac
import json
import re
from base64 import b32decode, b32encode
from dataclasses import dataclass, replace
from hashlib import sha256

from ms4_es.access.policy import identify
from ms4_es.access.roles import SUPERVISOR
from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.corrections import first_entries
from ms4_es.domain.case.parties import RESPONDENT
from ms4_es.domain.links import LINK_PATH, PRIVATE_LINK
from ms4_es.domain.wording import normalized
from ms4_es.domain.zone import Instant, Zone
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.session import LedgerSession
from ms4_es.settings import read_origin
from ms4_es.store.side_tables.public import public_site, save_public_site

# A token has the number of its case's first entry, a signature of its holder, and a signature of those two.
_ENTRY, _HOLDER, _SEAL = 4, 10, 6  # bytes
_TOKEN_ALONE = re.compile(r"(?<![a-z0-9])[a-z2-7]{32}(?![a-z0-9])")
_TOKEN_AFTER_PATH = re.compile(r"(?=my([a-z2-7]{32}))")
_SEPARATORS = re.compile(r"%(?:25)*2f|[^a-z0-9]")  # mail programs write a slash as %2F
NO_PAGE = "there is no page at this address"


@dataclass(frozen=True, slots=True)
class Holder:
    """The person who is now a party to a case."""

    case: str
    party: str
    names: tuple[str, ...]  # each spelling, the latest last
    predecessors: int = 0  # how many people were this party earlier
    since: Instant | None = None  # when this one took the place of the last
    earlier_entries: frozenset[int] = frozenset()  # those first made before the ledger knew of that

    @property
    def person(self) -> str:
        return sha256(f"{self.predecessors} {normalized(self.names[0])}".encode()).hexdigest()[:32]

    def held_at(self, instant: Instant) -> bool:
        return self.since is None or self.since <= instant


def holders_of(case: Case, zone: Zone) -> dict[str, Holder]:
    """By party. One that has no name yet has no holder."""
    holders: dict[str, Holder] = {}
    for act in case.acts(zone):
        fact = act.fact
        name = fact.name if isinstance(fact, e.PartyAdded) else getattr(fact, "respondent", None)
        if not name or not isinstance(fact, (e.Opening, e.PartyAdded, e.RespondentIdentified)):
            continue
        party, another = getattr(fact, "party", None) or RESPONDENT, getattr(fact, "another", None)
        if (last := holders.get(party)) is None:
            holders[party] = Holder(case.id, party, (name,))
        elif another or (another is None and normalized(name) != normalized(last.names[-1])):
            firsts = first_entries(case.entries)
            earlier = frozenset(entry for entry, first in firsts.items() if first < firsts[act.entry])
            holders[party] = Holder(case.id, party, (name,), last.predecessors + 1, act.at, earlier)
        else:
            holders[party] = replace(last, names=(*last.names, name))
    return holders


def token_for(key: bytes, case: Case, holder: Holder) -> str:
    revoked = sum(
        isinstance(entry.fact, e.LinkRevoked) and (entry.fact.party or RESPONDENT) == holder.party
        for entry in case.entries
    )
    about = json.dumps([case.id, holder.party, holder.person, revoked]).encode()
    signature = hmac.digest(key, b"holder" + about, "sha256")[:_HOLDER]
    body = _masked(case.entries[0].entry, signature).to_bytes(_ENTRY) + signature
    return b32encode(body + _seal(key, body)).decode().lower()


def _masked(number: int, signature: bytes) -> int:
    """It is its own inverse. Without it, each link would begin with a run of one letter, which is hard to type."""
    return number ^ int.from_bytes(signature[:_ENTRY])


def _seal(key: bytes, body: bytes) -> bytes:
    return hmac.digest(key, b"seal" + body, "sha256")[:_SEAL]


def was_issued(key: bytes, token: str) -> bool:
    """Whether this ledger made it, though it may have ended since. It reads nothing, so a guess costs no query."""
    if not (token.isascii() and PRIVATE_LINK.fullmatch(LINK_PATH + token)):
        return False
    raw = b32decode(token, casefold=True)
    return hmac.compare_digest(raw[-_SEAL:], _seal(key, raw[:-_SEAL]))


def tokens_in(key: bytes, text: str) -> list[str]:
    """This ledger's tokens in a text, though a link was wrapped, rewritten by a mail program or made a file's name."""
    text = text.lower()
    found = {*_TOKEN_ALONE.findall(text), *_TOKEN_AFTER_PATH.findall(_SEPARATORS.sub("", text))}
    return sorted(token for token in found if was_issued(key, token))


def holder_of(session: LedgerSession, token: str) -> Holder:
    """Raises the same NotFound for a link that has ended as for one that never was."""
    with session.database.reading():
        if (site := public_site(session.database)) and was_issued(site.key, token):
            raw = b32decode(token, casefold=True)
            first = session.log.entry(_masked(int.from_bytes(raw[:_ENTRY]), raw[_ENTRY:]))
            if first and first.case:
                case, town, _ = session.case(first.case)
                for holder in holders_of(case, town.zone).values():
                    if hmac.compare_digest(token_for(site.key, case, holder), token.lower()):
                        return holder
    raise NotFound(NO_PAGE)


def may_have_links(session: LedgerSession) -> bool:
    """A link lets its holder write as the party, so an account gets one only if it may serve a notice."""
    writer = identify(session) if session.actor else None
    return writer is not None and (writer.role is None or writer.account.may_record("NoticeServed"))


def printed_link(session: LedgerSession, case: str, party: str, dated: Instant) -> str | None:
    """The link for a paper. There is none without a public address, or if the paper is for an earlier person."""
    with session.database.reading():
        if not ((site := public_site(session.database)) and site.url and may_have_links(session)):
            return None
        stored, town, _ = session.case(case)
    holder = holders_of(stored, town.zone).get(party)
    return site.url + LINK_PATH + token_for(site.key, stored, holder) if holder and holder.held_at(dated) else None


def set_public_url(session: LedgerSession, url: str | None) -> str:
    """Stores the address that notices print, and returns it. None leaves it as it is, and an empty one removes it."""
    if session.actor and (writer := identify(session)).limited_by_role:
        writer.account.require(SUPERVISOR, "changing the public address")
    try:
        return save_public_site(session.database, url and read_origin(url)).url
    except ValueError as error:
        raise Refused([Problem("", "public_url", str(error))]) from None


def link_key(session: LedgerSession) -> bytes:
    """It is made when it is first needed."""
    return (public_site(session.database) or save_public_site(session.database, None)).key
