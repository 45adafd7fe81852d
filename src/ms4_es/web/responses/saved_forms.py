"""A form that could not be accepted is saved whole, and its sender is led back to it."""

import json
from contextlib import suppress

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from ms4_es.errors import NotFound, Unavailable
from ms4_es.integrity.saved_work import key_for
from ms4_es.recording.corrections import Attachment
from ms4_es.web.auth import Reader, secret_of, site_of
from ms4_es.web.bodies import FormNotAccepted, Posted, SmallForm, takes_files, whole_form
from ms4_es.web.responses.links import changed, link
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter(prefix="/saved-forms/{key}")
_ENDED = "your sign-in had ended when you sent it"


def save_and_explain(request: Request, error: Exception) -> Response:
    """For someone who is signed in."""
    assert isinstance(error, FormNotAccepted)
    return _page(request, _save(request, request.state.account.name, error.posted, str(error)), error.status)


async def save_until_sign_in(request: Request) -> Response | None:
    """Only for a browser that was signed in lately, so that a stranger can store nothing here."""
    owner = await run_in_threadpool(site_of(request).last_visitor, secret_of(request)) if takes_files(request) else None
    if owner:
        with suppress(HTTPException, Unavailable):
            posted, left_out = await whole_form(request)
            key = await run_in_threadpool(
                _save, request, owner, posted, ", and ".join(filter(None, [_ENDED, left_out]))
            )
            return go_to(link("/sign-in", next=f"/saved-forms/{key}"))
    return None


def _save(request: Request, owner: str, posted: Posted, why: str) -> str:
    saved_work = site_of(request).saved_work
    values = {name: texts for name, texts in posted.values.items() if name not in ("_token", "_do", "_saved")}
    with saved_work.locked():
        for name, files in posted.files.items():
            saved_work.save(owner, "file", by_key := {key_for(file): file for file in files})
            values[f"{name}_kept"] = [*values.get(f"{name}_kept", []), *by_key]
        saved_work.discard(owner, "form", posted.values.get("_saved", []))
        form = Attachment("form", json.dumps({"address": changed(request), "values": values, "why": why}).encode())
        saved_work.save(owner, "form", {key_for(form): form})
    return key_for(form)


@router.get("")
def saved_form(visit: Reader, key: str) -> Response:
    return _page(visit.request, key)


@router.post("")
def discard(visit: Reader, key: str, _: SmallForm) -> Response:
    saved_work, owner = visit.site.saved_work, visit.account.name
    if saved := saved_work.fetch(owner, "form", key):
        saved_work.discard(owner, "file", _file_keys(json.loads(saved.content)["values"]))
    saved_work.discard(owner, "form", [key])
    return go_to("/")


def _page(request: Request, key: str, status: int = 200) -> Response:
    saved_work, owner = site_of(request).saved_work, request.state.account.name
    if (saved := saved_work.fetch(owner, "form", key)) is None:
        raise NotFound("that form is another account's, or it was sent, thrown away or purged, or it has expired")
    form = json.loads(saved.content)
    files = filter(None, (saved_work.fetch(owner, "file", file_key) for file_key in _file_keys(form["values"])))
    return page(request, "forms/saved", status, key=key, form=form, files=[file.filename for file in files])


def _file_keys(values: dict[str, list[str]]) -> list[str]:
    return [key for name, keys in values.items() if name.endswith("_kept") for key in keys]
