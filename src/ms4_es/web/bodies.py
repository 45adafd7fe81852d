"""Reads what was sent, after the sender is known, and stops at the limit while reading."""

import hmac
import json
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.types import Message

from ms4_es.domain.wording import counted, listed
from ms4_es.errors import Forbidden, LedgerError
from ms4_es.recording.corrections import Attachment
from ms4_es.web.auth import Recorder, form_token, secret_of

UPLOAD_LIMIT = 50 * 2**20
SMALL_LIMIT = 2**16  # for forms that need no right to record
MOST_FILES = 20
_READ_ON = 4  # a form whose files are too large is read up to this many times the limit, to save what was typed


@dataclass(frozen=True)
class Posted:
    values: dict[str, list[str]]
    files: dict[str, list[Attachment]]

    def text(self, name: str) -> str:
        return "".join(self.values.get(name, [])[-1:])


class FormNotAccepted(LedgerError):
    """A form that was read whole, and can't be acted on as it is."""

    def __init__(self, why: str, status: int, posted: Posted) -> None:
        super().__init__(why)
        self.status, self.posted = status, posted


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


async def _parts(request: Request, limit: int, left_out: list[str] | None = None) -> Posted:
    """With `left_out`, the files that don't fit are named there, and the rest is still read."""
    values: defaultdict[str, list[str]] = defaultdict(list)
    files: defaultdict[str, list[Attachment]] = defaultdict(list)
    room, places, lenient = limit, MOST_FILES, left_out is not None
    reading = _limited(request, limit * _READ_ON if lenient else limit)
    try:
        async with reading.form(max_files=1000 if lenient else MOST_FILES, max_fields=2000) as form:
            for name, value in form.multi_items():
                if isinstance(value, str):
                    values[name].append(value.replace("\r\n", "\n"))
                elif value.filename and left_out is not None and (not places or (value.size or 0) > room):
                    left_out.append(value.filename)
                elif value.filename:
                    room, places = room - (value.size or 0), places - 1
                    files[name].append(Attachment(value.filename, await value.read()))
    except ValueError:
        raise HTTPException(400, "the form arrived damaged; load it again, and send it once more") from None
    return Posted(dict(values), dict(files))


def takes_files(request: Request) -> bool:
    return request.method == "POST" and request.headers.get("content-type", "").startswith("multipart/form-data")


async def whole_form(request: Request) -> tuple[Posted, str | None]:
    """The form, and a message about any files that were left out."""
    left_out: list[str] = []
    posted = await _parts(request, UPLOAD_LIMIT, left_out)
    limit = f"a form takes {MOST_FILES} files and {UPLOAD_LIMIT // 2**20} MiB at a time"
    more = [counted(len(left_out) - 5, "more file")] if left_out[5:] else []
    return posted, f"{limit}. Add {listed(left_out[:5] + more)} separately" if left_out else None


def _has_valid_token(request: Request, posted: Posted) -> bool:
    secret = secret_of(request)
    return bool(secret) and hmac.compare_digest(posted.text("_token").encode(), form_token(secret).encode())


async def _form(request: Request, limit: int) -> Posted:
    if not _has_valid_token(request, posted := await _parts(request, limit)):
        raise Forbidden("the form is from an earlier sign-in or another site, so nothing was done; load it again")
    return posted


async def _small_form(request: Request) -> Posted:
    return await _form(request, SMALL_LIMIT)


async def _upload(visit: Recorder) -> Posted:
    if not takes_files(visit.request):
        return await _form(visit.request, UPLOAD_LIMIT)
    posted, left_out = await whole_form(visit.request)
    if not _has_valid_token(visit.request, posted):
        raise FormNotAccepted(", and ".join(filter(None, ["it is from an earlier sign-in", left_out])), 403, posted)
    if left_out:
        raise FormNotAccepted(left_out, 413, posted)
    await run_in_threadpool(visit.site.saved_work.discard, visit.account.name, "form", posted.values.get("_saved", []))
    return posted


async def _api_upload(visit: Recorder) -> Posted:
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
