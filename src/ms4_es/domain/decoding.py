"""Turns the bytes of a text file into text, in whichever encoding Windows or a spreadsheet saved it."""

from math import inf

from charset_normalizer import from_bytes


def decode_text(content: bytes, *, unmarked_utf16: bool = False) -> str | None:
    """Read UTF-8, UTF-16 or Windows-1252, or return None. By default, UTF-16 needs its byte order mark."""
    encodings = ["utf_8", "utf_16", *(["utf_16_le"] if unmarked_utf16 else []), "cp1252"]
    # The library's scores penalize symbols such as a true minus sign. So no encoding is rejected for its score, and
    # valid UTF-8 wins over a better score, and over any encoding that the text itself names.
    matches = from_bytes(content, cp_isolation=encodings, threshold=inf, preemptive_behaviour=False)
    match = max(matches, key=lambda match: match.encoding == "utf_8" and match.multi_byte_usage > 0, default=None)
    return None if match is None else str(match)
