"""Which characters a PDF can show. Typst's own fonts come first; the system's serve only for what those lack."""

import re
from dataclasses import dataclass
from functools import cache
from unicodedata import category, normalize

import typst

# All but Latin, Greek, Cyrillic, and common punctuation and signs.
_UNBUNDLED = re.compile(
    r"[^\n -~\u00a1-\u00ac\u00ae-\u02ff\u0370-\u0377\u037a-\u037f\u0384-\u038a\u038c\u038e-\u03a1\u03a3-\u0482"
    r"\u048a-\u04ff\u1e00-\u1eff\u2010-\u2027\u2030-\u203a\u20a0-\u20b5\u2100-\u211e\u2122\u2153-\u215e"
    r"\u2190-\u2195\u2212-\u2265]"
)
_JOINERS = frozenset("\u200c\u200d")  # unseen, but part of the spelling of Persian and Indian names


@dataclass(frozen=True, slots=True)
class Typeface:
    """The fonts for one document."""

    borrowed: frozenset[str] = frozenset()  # the characters that come from the system's fonts

    @property
    def fonts(self) -> typst.Fonts:
        return _fonts(system=bool(self.borrowed))

    def showable(self, text: str) -> str:
        """A character that the fonts lack is written as its Unicode number: [U+6C34]."""
        return _UNBUNDLED.sub(lambda found: self._shown(found[0]), normalize("NFC", text))

    def shows(self, text: str) -> bool:
        return self.showable(text).count("[U+") == text.count("[U+")

    def _shown(self, character: str) -> str:
        return character if character in self.borrowed else " " if character.isspace() else f"[U+{ord(character):04X}]"


def typeface_for(text: str) -> Typeface:
    """Control characters are never borrowed, since some would reorder the text around them."""
    lacking = set(_UNBUNDLED.findall(normalize("NFC", text)))
    found = _in_system_fonts(sorted(character for character in lacking if category(character)[0] not in "CZ"))
    return Typeface(found | (lacking & _JOINERS) if found else found)


def _in_system_fonts(characters: list[str]) -> frozenset[str]:
    """PDF/A allows no missing glyph. So each character is set on a line of its own, and the errors name the lines."""
    if not characters:
        return frozenset()
    lines = [f"\\u{{{ord(character):x}}} #parbreak()" for character in characters]
    source = "\n".join(["#set document(date: datetime(year: 2000, month: 1, day: 1))", *lines]).encode()
    try:
        typst.compile(source, font_paths=_fonts(system=True), pdf_standards="a-2a")
    except typst.TypstError as error:
        failed = {int(line) for line in re.findall(r"\.typ:(\d+):", error.diagnostic)}
        return frozenset(character for line, character in enumerate(characters, 2) if failed and line not in failed)
    return frozenset(characters)


@cache
def _fonts(*, system: bool) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=system)
