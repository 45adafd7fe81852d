"""Finds a name or a phrase in what people typed, whatever its capitals, accents, spacing and punctuation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import permutations
from typing import Literal
from unicodedata import category, combining, east_asian_width, normalize

MARKER = "[withheld]"
_INSIDE_A_FILE_NAME = 5  # so many letters are taken for the name even inside a longer word, as in "jsmith2.jpg"
_INSIDE_A_WORD = 7  # in a sentence it takes more, or "Chris" would be found in "Christmas"
_ACROSS_WORDS = 10
_LONGEST_WORD = 40
# Letters that Unicode does not take apart, and the spellings of those whose accent may be written as a letter.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i", "ħ": "h"}
)
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_TITLES = re.compile("mrs?|ms|miss|mx|dr|rev|jr|sr|iii?|esq|inc|llc|corp|ltd|com|org|net|gov|edu")
_FILLERS = re.compile("the|and|of|at|[io]n|to|by|for|from|near|next|via|de[lr]?|la|[ae]l|st|street|rd|road|ave|avenue")
_TELEPHONE = re.compile(r"\d(?:[\s().-]{0,2}\d){6,}")
# A clerk may type these in place of a name. They identify no one.
_NO_NAME = re.compile(
    "an?|anon|anonymous|unknown|unnamed|none|neighbou?rs?|residents?|caller|citizen|concerned|tenant|passer|passerby"
    "|employee|former|customer|local|member|public|staff|name|not|no|given|door"
)
# Names that are also everyday words in these cases. Alone and in small letters, one is taken for the word.
_EVERYDAY = re.compile(
    "black|blue|brown|gr[ae]y|green|white|rust|rusty|amber|sandy|long|short|small|little|young|strong|good|best|new"
    "|low|high|north|south|east|west|spring|summer|winter|day|weeks?|march|april|may|june|august|dawn|rain|snow|frost"
    "|storm|flood|waters?|brooks?|rivers?|lakes?|ponds?|pools?|wells?|marsh|banks?|beach|fields?|hills?|woods?|stones?"
    "|rock|clay|sands?|bush|reed|moss|rose|parks?|lane|street|bridges?|mills?|church|hall|house|wall|gates?|yard|town"
    "|city|state|will|bill|mark|grant|page|price|case|cash|check|fine|law|post|close|cook|baker|mason|painter|foreman"
    "|driver|love|hope|chase|sue|rob|drew|ray|max|do|he|so|an|can|fish|car|wash|auto|oil|works|health|fire|police"
    "|department|association|company|school|sewer|drain|watershed|inspector|officer|owner|manager"
)
_BEFORE_A_NAME = re.compile(r"(?i)\b(mrs?|ms|miss|mx|dr|per|named?|complainant|neighbou?r|caller|call(ed)?)\W{1,3}$")
_AFTER_A_NAME = re.compile(
    r"(?i)['\u2019]s\b|\s+(call(ed|s)|rang|phoned|sa(id|ys|w)|report(ed|s)|complain(ed|s)|wrote|told|asked|e-?mailed)\b"
)
_DATE = re.compile(r"(?i)(march|april|may|june|august) \d")
_RUN_TOGETHER = re.compile(r"\w[_@./\\]\w|[^\W\d]\d|\d[^\W\d]")
_STREET = re.compile(
    r"(?i)\b[\w'-]+ (st|street|rd|road|ave|avenue|ln|lane|dr|drive|way|ct|court|pl|place|blvd|boulevard|terrace|hall)\b"
)
_REMARK = re.compile(r"(?i)\s*[(;\[]|,?\s(c/o|per|attn|via|says|according)\b")
_ABBREVIATIONS = ("am", "pm", "us", "po", "eg", "ie", "ct", "pe", "nb", "ps")


@dataclass(frozen=True, slots=True)
class Phrase:
    letters: str  # folded
    reason: str
    # How a name was shortened: "M. Reyes", "M.R.", a part that is an everyday word, or "mrsreyes".
    form: Literal["whole", "initialed", "initials", "everyday", "titled"] = "whole"
    of_name: bool = False


def phrases_for(text: str, reason: str) -> list[Phrase]:
    """The phrase as a whole."""
    spellings = (text, normalize("NFC", text).lower().translate(_SPELLED_OUT))
    return [Phrase(letters, reason) for letters in dict.fromkeys(map(folded, spellings)) if letters]


def phrases_for_name(name: str, reason: str) -> list[Phrase]:
    """The whole name, each part alone, its initials, and two parts or their initials together in either order."""
    words = _words_of(name)
    whole = [name] if words else []
    first_last = _words_of(" ".join(reversed(name.split(",", 1))))
    initials = {"".join(folded(word)[0] for word in some) for some in (first_last, first_last[:2], first_last[::2])}
    words += [part for word in words if 1 < len(word) < 5 and _is_unspaced(word[0]) for part in (word[0], word[1:])]
    words += [part for word in words for part in re.split("['\u2019]", word)[1:] if len(part) > 2]
    parts = [word for word in words if len(folded(word)) > 1 or _is_unspaced(word[0])]
    pairs = [(one, other) for one, other in permutations(words[:6], 2) if other in parts]
    joined = [one + other for one, other in pairs]
    titled = [title + part for part in parts for title in ("mr", "mrs", "ms") if len(part) > 2]
    initialed = [text for one, other in pairs if len(other) > 2 for text in (one[0] + other, other + one[0])]
    numbers = [digits[-count:] for digits in map(folded, _TELEPHONE.findall(name)) for count in (len(digits), 10, 7)]
    phrases = [phrase for text in (*whole, *parts, *joined, *numbers) for phrase in phrases_for(text, reason)]
    described = re.match("(An?|The) [a-z]", name)  # as in "A woman walking her dog"
    everyday = {folded(part) for part in parts if _EVERYDAY.fullmatch(folded(part)) or (described and part.islower())}
    phrases = [replace(phrase, form="everyday") if phrase.letters in everyday else phrase for phrase in phrases]
    phrases += [Phrase(folded(text), reason, "titled") for text in titled]
    phrases += [Phrase(folded(text), reason, "initialed") for text in initialed]
    phrases += [Phrase(text, reason, "initials") for text in sorted(initials - {*_ABBREVIATIONS}) if len(text) > 1]
    return [replace(phrase, of_name=True) for phrase in dict.fromkeys(phrases)]


def holds_name(text: str, name: str) -> bool:
    """Whether some text holds a name. A new complaint's form can ask this before its case exists."""
    return bool(withhold(text, phrases_for_name(name, "named"))[1])


def holds_whole_name(text: str, name: str) -> bool:
    """Whether it has two parts of the name, or the only part."""
    parts = [word for word in _words_of(name) if len(folded(word)) > 1]
    found = [part for part in parts if withhold(text, phrases_for(part, "named"), run_together=True)[1]]
    return bool(parts) and len(found) >= min(2, len(parts))


def begins_with_name(text: str, name: str) -> bool:
    return holds_whole_name(" ".join(_words_of(text)[:2]), name)


def has_other_words(text: str, names: Iterable[str]) -> bool:
    """Whether it has a word that is no part of these names, and no initial."""
    left, _ = withhold(text, [phrase for name in names for phrase in phrases_for_name(name, "")], run_together=True)
    return any(len(word) > 1 for word in _words_of(left.replace(MARKER, " ")))


def shares_only_first_name(text: str, names: Sequence[str]) -> bool:
    """Whether it is someone else's full name, as "Maria Lopez" is beside "Maria Sample"."""
    first, _, rest = text.partition(" ")
    given = {folded(word) for name in names for word in _words_of(name.split(",")[-1])[:-1] or _words_of(name)[1:]}
    other = rest.istitle() and len(rest.split()) <= 2 and not any(holds_name(rest, name) for name in names)
    return other and len(folded(rest)) > 1 and folded(first) in given


def without_remark(name: str) -> str:
    """A party's name, up to an aside such as "(says the neighbor)"."""
    return _REMARK.split(name, maxsplit=1)[0]


def streets_in(address: str) -> list[str]:
    return [found[0] for found in _STREET.finditer(address)]


def _words_of(name: str) -> list[str]:
    """Titles are left out. So are the small words of an address, but not where one is a name, as in "Ann Street"."""
    words = [word for word in re.split(r"[\s,;:/@._()&\d\u2010-\u2015-]+", name) if folded(word)]
    words = [word for word in words if not _TITLES.fullmatch(folded(word))]
    if all(_NO_NAME.fullmatch(folded(word)) or _FILLERS.fullmatch(folded(word)) for word in words):
        return []
    words = [word for word in words if len(word) < 5 or not _NO_NAME.fullmatch(folded(word))]
    named = words[-1:] if len(words) <= 3 and not any(map(str.isdigit, name)) else []
    return [word for word in words if word in named or not _FILLERS.fullmatch(folded(word))]


def folded(text: str) -> str:
    return "".join(map(_folded, text))


def withhold(
    text: str, phrases: Sequence[Phrase], spared: Iterable[Phrase] = (), *, run_together: bool = False
) -> tuple[str, list[str]]:
    """The text with each phrase replaced, and the reasons that applied. Phrases side by side become one marker.

    A name is left alone inside a `spared` phrase. `run_together` says that the text is a file's name or an id.
    """
    if not phrases:
        return text, []
    searched = _Text(text, run_together=run_together)
    matches = [*searched.find(phrases)]
    others = [*searched.find(spared)] if matches else []
    found = sorted(
        (start, end, phrase.reason)
        for start, end, phrase in matches
        if not (phrase.of_name and any(first <= start and end <= last for first, last, _ in others))
    )
    parts: list[str] = []
    at = 0
    for start, end, _ in found:
        if not parts or text[at:start].strip(" .,_-'\u2019"):
            parts += [text[at:start], MARKER]
        at = max(at, end)
    return "".join([*parts, text[at:]]), [*dict.fromkeys(reason for _, _, reason in found)]


class _Text:
    """Its letters and digits, folded, each with its place in the text."""

    def __init__(self, text: str, *, run_together: bool) -> None:
        self.text, self.run_together = text, run_together
        self.letters = folded(text)

    @cached_property
    def places(self) -> list[int]:
        return [at for at, character in enumerate(self.text) for _ in _folded(character)]

    def find(self, phrases: Iterable[Phrase]) -> Iterator[tuple[int, int, Phrase]]:
        for phrase in phrases:
            start = -1
            while (start := self.letters.find(phrase.letters, start + 1)) >= 0:
                if span := self._span(start, phrase):
                    yield *span, phrase

    def _span(self, start: int, phrase: Phrase) -> tuple[int, int] | None:
        """Whole words are taken, since the letters left over would hint at the name."""
        first, last = start, (end := start + len(phrase.letters))
        while not self._is_edge(first) and start - first < _LONGEST_WORD:
            first -= 1
        while not self._is_edge(last) and last - end < _LONGEST_WORD:
            last += 1
        whole = first == start and self.letters[end:last] in ("", "s")
        begins, after = self.places[first], self.places[last - 1] + 1
        while after < len(self.text) and combining(self.text[after]):
            after += 1
        word, before, rest = self.text[begins:after], self.text[max(0, begins - 40) : begins], self.text[after:][:40]
        packed = self.run_together or _RUN_TOGETHER.search(
            re.split(r"\s", before)[-1] + word + re.split(r"\s", rest)[0]
        )
        unbroken = not any(map(self._is_gap, range(start + 1, end)))
        inside = unbroken and end - start >= (_INSIDE_A_FILE_NAME if packed else _INSIDE_A_WORD)
        match phrase.form:
            case "initials":
                found = bool(re.fullmatch(r"(\w\. ?)+\w", word)) and word.isupper() and last == end and whole
            case "titled":
                found = whole and unbroken
            case "initialed":
                possessive = word.endswith(("'s", "\u2019s"))  # that "s" is no initial, and the name is found alone
                found = whole and not (possessive or self._is_article(start) or self._is_article(end - 1))
            case "everyday" if not packed:
                as_name = not word.islower() or _BEFORE_A_NAME.search(before) or _AFTER_A_NAME.match(rest)
                found = whole and bool(as_name) and not _DATE.match(word + rest)
            case _:
                found = whole or inside or end - start >= _ACROSS_WORDS
        return (begins, after) if found else None

    def _is_article(self, at: int) -> bool:
        """The word "a" is no initial."""
        alone = all(edge in (0, len(self.letters)) or self._is_gap(edge) for edge in (at, at + 1))
        return alone and self.text[self.places[at]] == "a"

    def _is_gap(self, at: int) -> bool:
        """Whether a space or punctuation comes before that letter."""
        return any(category(mark)[0] in "ZPS" or mark.isspace() for mark in self._between(at))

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
