"""Finds cases by what a caller says, which is seldom spelled as it was typed."""

import re
from collections.abc import Callable
from unicodedata import combining, normalize

from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.events import ReceiptTaken
from ms4_es.domain.events.books import RECEIPTS
from ms4_es.reports.query import report
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import streams_under

MOST_WORDS = 20
_ALIKE = """
    street st saint; road rd; avenue ave av; drive dr; lane ln; court ct; place pl; boulevard blvd; terrace ter terr;
    circle cir; highway hwy; parkway pkwy; turnpike tpke tpk; square sq; route rte rt; extension ext; trail trl;
    heights hts; crossing xing; center centre ctr; point pt; mount mt; hill hl; north n; south s; east e; west w;
    apartment apt; suite ste; building bldg; first 1st; second 2nd; third 3rd; fourth 4th; fifth 5th; sixth 6th;
    seventh 7th; eighth 8th; ninth 9th; tenth 10th; company co; corporation corp; incorporated inc; limited ltd;
    association assn assoc; brothers bros; and &
"""
_SPELLINGS = {word: group.split() for group in _ALIKE.split(";") for word in group.split()}
# These letters are not a plain one with an accent, so decomposing leaves them as they are.
_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})  # noqa: RUF001
# Someone who asks for "citation no. WC-100" means WC-100.
_LABEL = re.compile(
    r"(?<!\S)(?:(?:case|citation|ticket|notice|bill|invoice|receipt|check|deposit|docket|parcel|number|no\.?|#):?\s+)+"
    r"(?=\S*\d)"
)
_PUNCTUATION = re.compile(r"[^\w;]+|_")


def cases_matching(session: LedgerSession, said: str, town: str | None = None) -> set[str]:
    """The cases that have every word somewhere in their id, addresses, names, numbers, payers or checks."""
    matches, index = matcher(said), report(session, "index", town=town)
    with session.database.reading():
        receipts = streams_under(session.database, RECEIPTS, index.known_at).values()
    taken = (item.fact for entries in receipts for item in of_kind(live_items(entries), ReceiptTaken))
    payers = {(fact.town, fact.receipt): f"{fact.payer}; {fact.reference or ''}" for fact in taken}
    found = set()
    for case, its_town, addresses, names, numbers in index.rows:
        paid_by = filter(None, (payers.get((its_town, number)) for number in numbers.split("; ")))
        if matches("; ".join((case, addresses, names, numbers, *paid_by))):
            found.add(case)
    return found


def matcher(said: str) -> Callable[[str], bool]:
    """A test of whether a text has each of the words."""
    words = " ".join(_folded(said).split()[:MOST_WORDS])
    tests = [_test_for(word) for word in _LABEL.sub("", words).split()]

    def matches(text: str) -> bool:
        folded = _folded(text)
        return all(test(folded) for test in tests)

    return matches


def _folded(text: str) -> str:
    """Without capitals or accents."""
    if text.isascii():
        return text.lower()
    return "".join(letter for letter in normalize("NFKD", text.casefold()) if not combining(letter)).translate(_LETTERS)


def _test_for(word: str) -> Callable[[str], bool]:
    """A word may be part of a longer one, whatever the punctuation. Its other spellings count only as whole words."""
    bare = _PUNCTUATION.sub("", word).replace(";", "")[:200]
    patterns = [r"[^\w;]*".join(map(re.escape, bare)) if bare else re.escape(word)]
    patterns += [rf"(?<![\w']){re.escape(spelling)}(?!\w)" for spelling in _SPELLINGS.get(bare or word, ())]
    search = re.compile("|".join(patterns)).search
    return lambda text: search(text) is not None
