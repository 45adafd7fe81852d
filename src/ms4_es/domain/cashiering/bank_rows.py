"""What a row of a bank's statement is, going by its words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ms4_es.domain.events import BankRowsExplained
from ms4_es.domain.money import Cents

_RETURN = re.compile(
    r" (return\w*|rtn\w*|rtd|ret[dn]?|nsf|bounced?|(charged?|chg) ?(backs?|bk)|dishonou?red|unpaid|insufficient"
    r"|revers\w+) "
)
_FEE = re.compile(
    r" (fees?|(service|svc|maintenance|analysis|monthly|bank|item|check|nsf|overdraft) (charges?|chg)(?! back| bk)) "
)
_GIVEN_BACK = re.compile(r" (revers\w+|refund\w*|rebate|waived|waiver) ")
_INTEREST = re.compile(r" (interest|int (paid|earned|pd|credit)) ")
_CHECK = re.compile(r" (?:check|chk|ck|cheque|item|serial) (?:paid )?(?:no |num |number )?(\d{1,8}) (?!\d|of \d)")
_MOST_FOR_A_RETURN_FEE = 100_00
# The town's own deposits and checks are described with these words too.
_COMMON = re.compile(r"( (deposits?|dep|branch|remote|mobile|counter|teller|customer|credit|debit|checks?|paid|ach))+ ")

_DATE_OR_SUM = re.compile(
    r"(?<![\w/.-])(\d\d?/\d\d?(/\d{2,4})?|\d\d?-\d\d?-\d{2,4}|\d{4}-\d\d-\d\d|(\d{1,3}(,\d{3})+|\d+)\.\d\d)(?![\w/-])"
)


@lru_cache(maxsize=4096)
def words_of(text: str) -> str:
    """With a space on each side of every word. Banks pad numbers with zeros, and change their punctuation."""
    words = re.findall(r"[^\W\d_]+|\d+", text.casefold())
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "


def without_dates_and_sums(text: str) -> str:
    """Their digits are no check's or deposit's number. A word takes their place, to keep their neighbors apart."""
    return _DATE_OR_SUM.sub(" and ", text)


def kind_of(words: str, amount: Cents) -> str | None:
    """A fee, interest, a return, or None for any other row."""
    if amount > 0:
        if _FEE.search(words) and _GIVEN_BACK.search(words):
            return "fee"
        return "interest" if _INTEREST.search(words) else None
    if _RETURN.search(words):
        return "fee" if _FEE.search(words) and -amount <= _MOST_FOR_A_RETURN_FEE else "return"
    return "fee" if _FEE.search(words) and not _GIVEN_BACK.search(words) else None


def check_in(words: str) -> str | None:
    """The number of the check that a description names."""
    found = _CHECK.search(words)
    return found[1] if found else None


def suggested_pattern(description: str) -> str:
    """A description's longest run of words with no digits, since those differ from row to row."""
    runs = re.split(r"\S*\d\S*", description)
    return " ".join(max(runs, key=len).split())[:100] or description[:100]


def is_common(pattern: str) -> bool:
    """Whether a pattern fits this ledger's own rows as well as another fund's."""
    return bool(_COMMON.fullmatch(words_of(pattern)))


def explanation_faults(fact: BankRowsExplained) -> Iterator[tuple[str, str]]:
    words = words_of(fact.pattern)
    if not words.strip():
        yield "pattern", "it has no letters or digits; give words from the rows' descriptions"
    elif bool(fact.date) != bool(fact.amount):
        yield "amount" if fact.date else "date", "a single row is named by its date and its amount; give both"
    elif not fact.date and kind_of(words, -1) == "return":
        yield "pattern", "a returned item is never explained by a pattern; give that one row's date and amount"
