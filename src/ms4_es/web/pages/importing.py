"""Importing a file, with a preview first."""

from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.documents.exports.tabular import MEDIA_TYPES
from ms4_es.errors import Forbidden, NotFound, Refused
from ms4_es.importing.import_file import Imported
from ms4_es.importing.maps.reconciling import ABSENT
from ms4_es.importing.template import template
from ms4_es.recording.corrections import Attachment
from ms4_es.recording.outcome import Unlawful
from ms4_es.reports import lookups
from ms4_es.web.auth import Recorder, Visit
from ms4_es.web.bodies import UPLOAD_LIMIT, Posted, Upload
from ms4_es.web.forms.fields import Control
from ms4_es.web.forms.flow import keep_files
from ms4_es.web.responses.failures import problems_of, status_of
from ms4_es.web.responses.rendering import download, go_to, page
from ms4_es.web.uploads import saved

router = APIRouter(prefix="/import")
SHOWN = 50  # of the findings, skipped rows and differences
Files = dict[str, dict[str, Attachment]]  # for the file and for the map
_ORDERS = {"month-first": "Month first: March 6", "day-first": "Day first: June 3"}
FILE_CONTROLS = (
    Control("dates", "Order of dates", "select", help="How to read 3/6/2026. By default, month first", options=_ORDERS),
    Control("sheet", "Sheet", "line", help="The sheet to read, if a workbook has several tables"),
)
_EXPORTED = Control(
    "exported", "Date of the export", "date", help="For a later export: what has changed is recorded on this day"
)


@router.get("")
def import_page(visit: Recorder) -> Response:
    return _form(visit, Posted({}, {}), {"file": {}, "map": {}})


@router.get("/template")
def blank_workbook(visit: Recorder) -> Response:
    return download(template(visit.ledger.ask(lookups.town_names)), "facts.xlsx", MEDIA_TYPES["xlsx"])


@router.post("")
def import_file(visit: Recorder, posted: Upload) -> Response:
    chosen: Files = {"file": {}, "map": {}}
    try:
        for name, files in chosen.items():
            keep_files(visit, posted, name, files)
            chosen[name] = dict([*files.items()][-1:])  # a new choice replaces the one before
        if posted.text("_do") == "draft":
            return _draft(visit, posted, chosen)
        result = _imported(visit, posted, chosen)
    except (Refused, NotFound, Forbidden) as error:
        return _form(visit, posted, chosen, error)
    if result.pending:
        return go_to(f"/approvals/{result.pending}?proposed=yes")
    return page(
        visit.request, "imports/imported", result=result, uploads=chosen, posted=posted, shown=SHOWN, absent=ABSENT
    )


def _imported(visit: Visit, posted: Posted, chosen: Files) -> Imported:
    options: dict[str, Any] = {
        control.name: control.read(posted.values) or None for control in (*FILE_CONTROLS, _EXPORTED)
    }
    with saved(_by_field(chosen)) as paths:
        run = partial(visit.ledger.import_file, paths["file"], map=paths.get("map"), **options)
        if posted.text("_do") == "record":
            with suppress(Unlawful):  # the preview then shows what stopped it, and asks for a reason
                return run(anyway=posted.text("_anyway").strip() or None)
        return run(dry_run=True, anyway="to list the likely repeats")


def _draft(visit: Visit, posted: Posted, chosen: Files) -> Response:
    with saved(_by_field(chosen)) as paths:
        text = visit.ledger.draft_map(
            paths["file"], town=posted.text("town") or None, sheet=posted.text("sheet") or None
        )
    return download(text.encode(), "map.toml", "application/toml")


def _by_field(chosen: Files) -> dict[str, Attachment]:
    return {name: file for name, files in chosen.items() for file in files.values()}


def _form(visit: Visit, posted: Posted, chosen: Files, error: Exception | None = None) -> Response:
    town = Control(
        "town",
        "Town",
        "select",
        help="Whose rules the tickets come under",
        options=visit.ledger.ask(lookups.town_names),
    )
    context = {
        "options": FILE_CONTROLS,
        "exported": _EXPORTED,
        "town": town,
        "values": posted.values,
        "limit": UPLOAD_LIMIT // 2**20,
    }
    return page(
        visit.request, "imports/import", status_of(error), problems=problems_of(error), uploads=chosen, **context
    )
