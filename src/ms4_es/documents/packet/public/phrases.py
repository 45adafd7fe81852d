"""Finds a name or a phrase in what people typed, whatever its capitals, accents, spacing and punctuation."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from unicodedata import category, combining, east_asian_width, normalize

MARKER = "[withheld]"
_UNMISTAKABLE = 5  # so many letters are taken for the name even inside a longer word, as in "jsmith2.jpg"
_LONGEST_WORD = 40
# Letters that Unicode does not take apart, and the spellings of those whose accent may be written as a letter.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i", "ħ": "h"}
)
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_TITLES = re.compile("mrs?|ms|miss|mx|dr|rev|jr|sr|iii?|esq|inc|llc|corp|ltd|com|org|net|gov|edu")
_FILLERS = re.compile("the|and|of|at|[io]n|to|by|for|from|near|next|via|de[lr]?|la|[ae]l|st|street|rd|road|ave|avenue")
_TELEPHONE = re.compile(r"\d(?:[\s().-]{0,2}\d){6,}")


@dataclass(frozen=True, slots=True)
class Phrase:
    letters: str  # folded
    reason: str
    initialled: bool = False  # a part of a name with an initial, which must stand as whole words


def phrases_for(text: str, reason: str) -> list[Phrase]:
    """The phrase as a whole."""
    spellings = (text, normalize("NFC", text).lower().translate(_SPELT_OUT))
    return [Phrase(letters, reason) for letters in dict.fromkeys(map(folded, spellings)) if letters]


def phrases_for_name(name: str, reason: str) -> list[Phrase]:
    """The whole name, each part alone, and two parts or their initials together in either order."""
    words = _words_of(name)
    words += [part for word in words if 1 < len(word) < 5 and _is_unspaced(word[0]) for part in (word[0], word[1:])]
    words += [part for word in words for part in re.split("['\u2019]", word)[1:] if len(part) > 2]
    parts = [word for word in words if len(folded(word)) > 1 or _is_unspaced(word[0])]
    pairs = [(one, other) for one, other in permutations(words[:6], 2) if other in parts]
    joined = [one + other for one, other in pairs]
    initialled = [each for one, other in pairs if len(other) > 2 for each in (one[0] + other, other + one[0])]
    numbers = [each[-count:] for each in map(folded, _TELEPHONE.findall(name)) for count in (len(each), 10, 7)]
    spellings = [name, *parts, *joined, *numbers]
    phrases = [phrase for spelling in spellings for phrase in phrases_for(spelling, reason)]
    return [*dict.fromkeys([*phrases, *(Phrase(folded(each), reason, initialled=True) for each in initialled)])]


def _words_of(name: str) -> list[str]:
    """Titles are left out. So are the small words of an address, but not where one is a name, as in "Ann Street"."""
    words = [each for each in re.split(r"[\s,;:/@._()&\d\u2010-\u2015-]+", name) if folded(each)]
    words = [word for word in words if not _TITLES.fullmatch(folded(word))]
    named = words[-1:] if len(words) <= 3 and not any(map(str.isdigit, name)) else []
    return [word for word in words if word in named or not _FILLERS.fullmatch(folded(word))]


def folded(text: str) -> str:
    return "".join(map(_folded, text))


def withhold(text: str, phrases: Iterable[Phrase]) -> tuple[str, list[str]]:
    """The text with each phrase replaced, and the reasons that applied. Neighbours become one marker."""
    found = sorted(_Text(text).find(phrases))
    parts: list[str] = []
    at = 0
    for start, end, _ in found:
        if not parts or text[at:start].strip(" .,_-'\u2019"):
            parts += [text[at:start], MARKER]
        at = max(at, end)
    return "".join([*parts, text[at:]]), [*dict.fromkeys(reason for _, _, reason in found)]


class _Text:
    """Its letters and digits, folded, each with its place in the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.letters = folded(text)
        self.places = [at for at, each in enumerate(text) for _ in _folded(each)]

    def find(self, phrases: Iterable[Phrase]) -> Iterator[tuple[int, int, str]]:
        for phrase in phrases:
            start = -1
            while (start := self.letters.find(phrase.letters, start + 1)) >= 0:
                if span := self._span(start, phrase):
                    yield *span, phrase.reason

    def _span(self, start: int, phrase: Phrase) -> tuple[int, int] | None:
        """Whole words are taken, since the letters left over would hint at the name."""
        first, last = start, (end := start + len(phrase.letters))
        while not self._is_edge(first) and start - first < _LONGEST_WORD:
            first -= 1
        while not self._is_edge(last) and last - end < _LONGEST_WORD:
            last += 1
        whole = first == start and self.letters[end:last] in ("", "s")
        within = end - start >= _UNMISTAKABLE and not any(map(self._is_gap, range(start + 1, end)))
        if phrase.initialled and (not whole or self._is_article(start) or self._is_article(end - 1)):
            return None
        if not (whole or within or end - start >= 2 * _UNMISTAKABLE):
            return None
        after = self.places[last - 1] + 1
        while after < len(self.text) and combining(self.text[after]):
            after += 1
        return self.places[first], after

    def _is_article(self, at: int) -> bool:
        """The word "a" is no initial."""
        alone = all(each in (0, len(self.letters)) or self._is_gap(each) for each in (at, at + 1))
        return alone and self.text[self.places[at]] == "a"

    def _is_gap(self, at: int) -> bool:
        """Whether a space or a stop comes before that letter."""
        return any(category(each)[0] in "ZPS" or each.isspace() for each in self._between(at))

    def _is_edge(self, at: int) -> bool:
        """Whether a word starts at that letter, as it does twice within "photoAnn2"."""
        if at in (0, len(self.letters)) or self._is_gap(at):
            return True
        before, here = self.text[self.places[at - 1]], self.text[self.places[at]]
        if self.places[at - 1] == self.places[at]:
            return False
        capital = here.isupper() and (
            before.islower() or self.text[self.places[at] + 1 : self.places[at] + 2].islower()
        )
        return capital or before.isdigit() != here.isdigit() or _is_unspaced(before) or _is_unspaced(here)

    def _between(self, at: int) -> str:
        return self.text[self.places[at - 1] + 1 : self.places[at]]


@cache
def _folded(character: str) -> str:
    letters = normalize("NFKD", character).casefold().translate(_PLAIN)
    return "".join(letter for letter in letters if letter.isalnum() and category(letter) != "Lm")


def _is_unspaced(character: str) -> bool:
    """Chinese, Japanese, Korean and Thai put no space inside a name, or around it."""
    return east_asian_width(character) == "W" or "\u0e00" <= character <= "\u0eff"
