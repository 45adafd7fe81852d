"""Reads what was sent, after the sender is known, and stops at the limit while reading."""

import hmac
import json
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.exceptions import HTTPException
from starlette.types import Message

from ms4_es.application.recording.amending import Attachment
from ms4_es.web.access import Clerk, Recorder, form_token, secret_of
from ms4_es.web.roles import Forbidden

UPLOAD_LIMIT = 50 * 2**20
SMALL_LIMIT = 2**16  # for forms that need no right to record
MOST_FILES = 20


@dataclass(frozen=True)
class Posted:
    values: dict[str, list[str]]
    files: dict[str, list[Attachment]]

    def text(self, name: str) -> str:
        return "".join(self.values.get(name, [])[-1:])


def _limited(request: Request, limit: int) -> Request:
    size = f"{limit // 2**20} MiB" if limit >= 2**20 else f"{limit // 2**10} KiB"
    too_large = HTTPException(413, f"what was sent is over the limit of {size}; send fewer or smaller files")
    declared, received = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and int(declared[:20]) > limit:
        raise too_large

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large
        return message

    return Request(request.scope, receive)


async def _parts(request: Request, limit: int) -> Posted:
    values: defaultdict[str, list[str]] = defaultdict(list)
    files: defaultdict[str, list[Attachment]] = defaultdict(list)
    try:
        async with _limited(request, limit).form(max_files=MOST_FILES, max_fields=2000) as form:
            for name, value in form.multi_items():
                if isinstance(value, str):
                    values[name].append(value.replace("\r\n", "\n"))
                elif value.filename:
                    files[name].append(Attachment(value.filename, await value.read()))
    except ValueError:
        raise HTTPException(400, "the form arrived damaged; load it again, and send it once more") from None
    return Posted(dict(values), dict(files))


async def _form(request: Request, limit: int) -> Posted:
    posted, secret = await _parts(request, limit), secret_of(request)
    if not (secret and hmac.compare_digest(posted.text("_token").encode(), form_token(secret).encode())):
        raise Forbidden("the form is from an earlier sign-in or another site, so nothing was done; load it again")
    return posted


async def _small_form(request: Request) -> Posted:
    return await _form(request, SMALL_LIMIT)


async def _upload(visit: Recorder) -> Posted:
    return await _form(visit.request, UPLOAD_LIMIT)


async def _api_upload(visit: Clerk) -> Posted:
    """It needs no form token, since the API takes no cookie for writing."""
    return await _parts(visit.request, UPLOAD_LIMIT)


async def _json(visit: Recorder) -> Any:
    body = await _limited(visit.request, UPLOAD_LIMIT).body()
    try:
        return json.loads(body, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise HTTPException(400, f"the body is not JSON ({error}); check its syntax") from None


SmallForm = Annotated[Posted, Depends(_small_form)]
Upload = Annotated[Posted, Depends(_upload)]
Parts = Annotated[Posted, Depends(_api_upload)]
Json = Annotated[Any, Depends(_json)]
