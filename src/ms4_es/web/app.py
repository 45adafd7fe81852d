"""Puts the application together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse

from ms4_es.errors import NotFound
from ms4_es.web.api import books as books_api
from ms4_es.web.api import closing as closing_api
from ms4_es.web.api import controls as controls_api
from ms4_es.web.api import core
from ms4_es.web.api import documents as documents_api
from ms4_es.web.api import hearings as hearings_api
from ms4_es.web.api import imports as imports_api
from ms4_es.web.api import purging as purging_api
from ms4_es.web.api import rules as rules_api
from ms4_es.web.api import submissions as submissions_api
from ms4_es.web.auth import API
from ms4_es.web.middleware import SecurityHeaders
from ms4_es.web.pages import (
    approvals,
    books,
    cases,
    checks,
    documents,
    entries,
    hearings,
    importing,
    notices,
    overview,
    people,
    proofs,
    purging,
    recording,
    reports,
    rules,
    settings,
    signing,
    submissions,
)
from ms4_es.web.responses import saved_forms
from ms4_es.web.responses.advising import Advising
from ms4_es.web.responses.failures import handle_failures
from ms4_es.web.site import Site

_API = (
    *(core, documents_api, books_api, closing_api, controls_api, hearings_api),
    *(imports_api, rules_api, submissions_api, purging_api),
)
_PAGES = (
    *(approvals, books, cases, checks, documents, entries, hearings, importing, notices, overview, people, proofs),
    *(purging, recording, reports, rules, saved_forms, settings, signing, submissions),
)
_ASSETS = {path.name: path for path in (Path(__file__).parent / "static").iterdir()}


def application(site: Site) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        site.audits.close()

    app = FastAPI(
        title="ms4-es",
        version="1",
        description="Statements, reports, the entry feed and recording. Amounts are decimal strings.",
        openapi_url=f"{API}/openapi.json",
        docs_url=None,  # FastAPI's documentation pages load scripts from other sites
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
    )
    app.state.site = site
    app.add_middleware(Advising)
    app.add_middleware(SecurityHeaders, site=site)
    handle_failures(app)
    for module in _API:
        app.include_router(module.router)
    for module in _PAGES:
        app.include_router(module.router, include_in_schema=False)
    app.add_api_route("/static/{name}", _asset, include_in_schema=False)
    return app


def _asset(name: str) -> FileResponse:
    if name not in _ASSETS:
        raise NotFound("there is no such file; check the address")
    return FileResponse(_ASSETS[name])
