"""Addresses within the application. A case's id may hold any character, so it is always quoted whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request


def link(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def case_link(case: str, under: str = "cases", **query: object) -> str:
    return link(f"/{under}/{quote(case, safe='')}", **query)


def own_path(request: Request) -> str:
    """As it was sent, with its quoting. It starts with one slash, and so never names another site."""
    return "/" + quote(request.scope["raw_path"].partition(b"?")[0].lstrip(b"/"), safe="/%")


def values_asked(request: Request) -> dict[str, list[str]]:
    return {name: request.query_params.getlist(name) for name in request.query_params}


def changed(request: Request, **query: object) -> str:
    """This page's address, with some values changed. A name that it gives several times keeps each value."""
    asked = values_asked(request) | {name: [value] for name, value in query.items()}
    given = [(name, value) for name, values in asked.items() for value in values if value not in (None, "")]
    return f"{own_path(request)}?{urlencode(given)}".removesuffix("?")


@dataclass(frozen=True)
class Paged:
    rows: Sequence[Any]
    total: int
    number: int
    last: int


def paged(request: Request, rows: Sequence[Any], size: int) -> Paged:
    """The page that the address asks for, or the nearest that exists."""
    asked, last = request.query_params.get("page", ""), max(1, -(-len(rows) // size))
    number = min(last, max(1, int(asked[:9]))) if asked.isdecimal() else 1
    return Paged(rows[(number - 1) * size : number * size], len(rows), number, last)
