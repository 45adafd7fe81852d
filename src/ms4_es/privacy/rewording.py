"""Suggests other words for text that names a complainant, before it goes into the log for good."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from ms4_es.domain.catalog import CONFIDENTIAL_FIELD
from ms4_es.errors import NotFound, Refused
from ms4_es.privacy.names import MARKER, Phrase, phrases_for, phrases_for_name, streets_in, withhold
from ms4_es.privacy.redactor import ADDRESSES, Redactor
from ms4_es.session import LedgerSession

_PARTIES = ("respondent", "owner", "payer", "name")
# These must be exact, or are meant to hold the name.
_NOT_FREE_TEXT = (*_PARTIES, CONFIDENTIAL_FIELD, "phrase", "case", "number", "receipt", "officer", "approved_by")
_NAME = r"(?:\b(?:mrs?|ms|miss|mx|dr)\.? )?" + re.escape(MARKER)
_MENTION = re.compile(rf"(?i)\b(?:the )?complainant(?:, {_NAME},?| {_NAME})|{_NAME}")


class Rewording:
    """For one form: the complainants of its cases, and the one typed into it."""

    def __init__(self, session: LedgerSession, cases: Iterable[str], fields: Mapping[str, str]) -> None:
        self._fields = fields
        self._phrases = phrases_for_name(fields.get(CONFIDENTIAL_FIELD, ""), "")
        others = [fields.get(name, "") for name in _PARTIES]
        others += [street for name in ADDRESSES for street in streets_in(fields.get(name, ""))]
        self._spared: list[Phrase] = [phrase for text in others for phrase in phrases_for(text, "")]
        for case in cases:
            with suppress(NotFound, Refused):  # the form reports a wrong case number itself
                redactor = Redactor(session, case)
                self._phrases += redactor.name_phrases
                self._spared += redactor.spared

    def of_fields(self) -> dict[str, str]:
        """The suggested wording of each field that names a complainant."""
        free = {name: text for name, text in self._fields.items() if name.lstrip("_") not in _NOT_FREE_TEXT}
        found = {name: self._reworded(text) for name, text in free.items()}
        found["case"] = self._renamed(self._fields.get("case", ""))  # a new case's number goes into links
        return {name: wording for name, wording in found.items() if wording}

    def of_file_name(self, filename: str) -> str | None:
        suffix = PurePosixPath(filename).suffix
        stem = self._renamed(filename.removesuffix(suffix))
        return stem and stem + suffix

    def _renamed(self, name: str) -> str | None:
        left, found = withhold(name, self._phrases, self._spared, run_together=True)
        return left.replace(MARKER, "complainant") if found else None

    def _reworded(self, text: str) -> str | None:
        left, found = withhold(text, self._phrases, self._spared)

        def words(match: re.Match[str]) -> str:
            starts_sentence = left[: match.start()].rstrip(" ")[-1:] in ("", ".", "!", "?", "\n")
            return "The complainant" if starts_sentence else "the complainant"

        return _MENTION.sub(words, left) if found else None
