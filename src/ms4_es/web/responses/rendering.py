"""Pages and downloads. Users' text stays text in both."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ms4_es.documents.exports.tabular import MEDIA_TYPES, REPORT_FORMATS, render
from ms4_es.documents.exports.text import harmless
from ms4_es.documents.exports.workpaper import file_name
from ms4_es.domain.catalog import title_of
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, in_words, listed, quoted, sentence, spoken, with_weekday
from ms4_es.errors import Problem, Refused
from ms4_es.law.statement.party_names import with_names, without_party
from ms4_es.reports.projection import Report
from ms4_es.web.auth import Visit, form_token, secret_of, site_of
from ms4_es.web.responses.labels import label_of, shares_in_words
from ms4_es.web.responses.links import case_link, changed, link, own_path
from ms4_es.web.responses.menus import menus


def as_sentence(message: object) -> str:
    """A message from the ledger, as a sentence on a page."""
    text = str(message)
    starts_with_name = not re.match(r"[a-z']+[ ,;]", text)  # such as a file's, whose spelling must stay
    return (text if starts_with_name else sentence(text)) + ("" if text.endswith((".", "?")) else ".")


def _as_text(value: object) -> object:
    return harmless(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent.parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_as_text,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    as_sentence=as_sentence,
    brief=brief,
    counted=counted,
    dollars=dollars,
    label_of=label_of,
    listed=listed,
    sentence=sentence,
    shares_in_words=shares_in_words,
    spoken=spoken,
    title_of=title_of,
    with_names=with_names,
    with_weekday=with_weekday,
    without_party=without_party,
    words=lambda token: sentence(in_words(token)),
)
_TEMPLATES.globals.update(link=link, case_link=case_link, changed=changed, own_path=own_path, menus=menus)


def page(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    site, secret = site_of(request), secret_of(request)
    frame = {
        "request": request,
        "account": getattr(request.state, "account", None),
        "local": site.is_local(secret),
        "token": form_token(secret),
        "check": site.check,
        "failed_jobs": site.upkeep.failures,
    }
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(frame | context), status)


def go_to(address: str) -> RedirectResponse:
    return RedirectResponse(address, 303)


def download(content: bytes, filename: str, media_type: str = "application/octet-stream") -> Response:
    name = "".join(char if char.isprintable() and char not in '/\\:*?"<>|' else "_" for char in filename)[-150:]
    fallback = re.sub(r"[^A-Za-z0-9._-]", "_", name)
    disposition = f"attachment; filename=\"{fallback}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


def chosen_format(format: str, *known: str) -> str:
    if format not in known:
        raise Refused([Problem("", "format", f"{quoted(format)} is not a format here; use {listed(known, 'or')}")])
    return format


def report_download(visit: Visit, report: Report, format: str) -> Response:
    """The format `workpaper` is a workbook for people."""
    workpaper = chosen_format(format, *REPORT_FORMATS, "workpaper") == "workpaper"
    format = "xlsx" if workpaper else format
    content = visit.ledger.ask(lambda session: render(report, format, session, workpaper=workpaper))
    name = file_name(report, pinned=workpaper or bool(visit.asked("known_at")))
    forecast = "-forecast" if visit.ledger.is_forecast(report.as_of) else ""
    return download(content, f"{name}{forecast}.{format}", MEDIA_TYPES[format])
