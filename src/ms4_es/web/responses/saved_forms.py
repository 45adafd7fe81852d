"""A form that could not be taken is kept whole, and its sender is led back to it."""

import json
from contextlib import suppress

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from ms4_es.errors import NotFound
from ms4_es.recording.corrections import Attachment
from ms4_es.web.auth import Reader, secret_of, site_of
from ms4_es.web.bodies import Posted, SmallForm, Unsent, takes_files, whole_form
from ms4_es.web.responses.links import changed, link
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter(prefix="/unsent/{key}")
_ENDED = "your sign-in had ended when you sent it"


def save_and_explain(request: Request, error: Exception) -> Response:
    """For someone who is signed in."""
    assert isinstance(error, Unsent)
    return _page(request, _keep(request, request.state.account.name, error.posted, str(error)), error.status)


async def kept_until_sign_in(request: Request) -> Response | None:
    """Only for a browser that was lately shown a form, so that a stranger can store nothing here."""
    owner = await run_in_threadpool(site_of(request).last_visitor, secret_of(request)) if takes_files(request) else None
    if owner:
        with suppress(HTTPException):
            posted, left_out = await whole_form(request)
            key = await run_in_threadpool(
                _keep, request, owner, posted, ", and ".join(filter(None, [_ENDED, left_out]))
            )
            return go_to(link("/sign-in", next=f"/unsent/{key}"))
    return None


def _keep(request: Request, owner: str, posted: Posted, why: str) -> str:
    held = site_of(request).held
    values = {name: own for name, own in posted.values.items() if name not in ("_token", "_do", "_unsent")}
    for name, files in posted.files.items():
        values[f"{name}_held"] = [*values.get(f"{name}_held", []), *(held.hold(owner, file) for file in files)]
    held.discard(owner, posted.values.get("_unsent", []), "form")
    form = {"address": changed(request), "values": values, "why": why}
    return held.hold(owner, Attachment("form", json.dumps(form).encode()), "form")


@router.get("")
def unsent(visit: Reader, key: str) -> Response:
    return _page(visit.request, key)


@router.post("")
def discard(visit: Reader, key: str, _: SmallForm) -> Response:
    visit.site.held.discard(visit.account.name, [key], "form")
    return go_to("/")


def _page(request: Request, key: str, status: int = 200) -> Response:
    site, owner = site_of(request), request.state.account.name
    if (kept := site.held.fetch(owner, key, "form")) is None:
        raise NotFound("that form is another account's, or was sent or thrown away, or is no longer kept")
    form = json.loads(kept.content)
    keys = [each for name, own in form["values"].items() if name.endswith("_held") for each in own]
    files = [file.filename for each in keys if (file := site.held.fetch(owner, each))]
    return page(request, "forms/unsent", status, key=key, form=form, files=files)
