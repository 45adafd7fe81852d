"""Reads an amount that may be below zero, as accounts write it."""

import re

from ms4_es.domain.money import Cents, cents
from ms4_es.domain.values import read_money, read_name
from ms4_es.domain.wording import quoted

_MINUS = dict.fromkeys(map(ord, "\u2212\u2013\u2014\uff0d"), "-")
_CURRENCY = r"(?:us ?\$|usd|\$)? ?"
_NEGATIVE = re.compile(rf"{_CURRENCY}(?:\((.+)\)|<(.+)>|- ?(.+))|(.+?) ?-", re.IGNORECASE)
_POSITIVE = re.compile(rf"{_CURRENCY}\+ ?(.+)|(.+?) ?\+", re.IGNORECASE)
_PLAIN = re.compile(r"(-?)\$?([0-9]{1,9}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,2})(?:\.([0-9]{1,2}))?")
_NOTHING = re.compile(rf"{_CURRENCY}-+", re.IGNORECASE)  # zero, in Excel's accounting format


def read_signed(value: object) -> Cents:
    """Below zero is -25.00, (25.00), <25.00> or 25.00-. Raises ValueError."""
    if type(value) is str and (plain := _PLAIN.fullmatch(value)):  # most cells, read quickly
        return int(plain[1] + plain[2].replace(",", "") + (plain[3] or "").ljust(2, "0"))
    text = read_name(value).translate(_MINUS).removeprefix("'")
    if _NOTHING.fullmatch(text):
        return 0
    negative = _NEGATIVE.fullmatch(text)
    found = negative or _POSITIVE.fullmatch(text)
    size = "".join(filter(None, found.groups())) if found else text
    if found and re.search(r"^\W*[-(+]|[-)+]$", size):
        raise ValueError(f"{quoted(value)} has two signs; write it as -1250.00")
    return cents(read_money(size, may_be_zero=True)) * (-1 if negative else 1)
