"""Importing a file, with a preview first."""

import re
import tempfile
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.application.recording.amending import Attachment
from ms4_es.documents.exports.tabular import MEDIA_TYPES
from ms4_es.errors import Problem, Refused
from ms4_es.intake.importing import Imported
from ms4_es.intake.template import template
from ms4_es.web.access import Clerk, Visit
from ms4_es.web.bodies import UPLOAD_LIMIT, Posted, Upload
from ms4_es.web.failures import problems_of, status_of
from ms4_es.web.fields import Control, town_names
from ms4_es.web.forms import hold_files
from ms4_es.web.rendering import download, page
from ms4_es.web.roles import Forbidden, require_for

router = APIRouter(prefix="/import")
SHOWN = 50  # of the findings, skipped rows and differences
Held = dict[str, dict[str, Attachment]]  # for the file and for the map
_ORDERS = {"month-first": "Month first: March 6", "day-first": "Day first: June 3"}
_CONTROLS = (
    Control("dates", "Order of dates", "select", help="How to read 3/6/2026. By default, month first", options=_ORDERS),
    Control("sheet", "Sheet", "line", help="The sheet to read, if a workbook has several tables"),
)


@router.get("")
def import_page(visit: Clerk) -> Response:
    return _form(visit, Posted({}, {}), {"file": {}, "map": {}})


@router.get("/template")
def blank_workbook(visit: Clerk) -> Response:
    return download(template(town_names(visit.session)), "facts.xlsx", MEDIA_TYPES["xlsx"])


@router.post("")
def import_file(visit: Clerk, posted: Upload) -> Response:
    held: Held = {"file": {}, "map": {}}
    try:
        for name, files in held.items():
            hold_files(visit, posted, name, files)
            held[name] = dict([*files.items()][-1:])  # a new choice replaces the one before
        result = _imported(visit, posted, held)
        for type_name in result.types:  # so that a preview refuses what the import would
            require_for(visit.account, type_name)
    except (Refused, Forbidden) as error:
        return _form(visit, posted, held, error)
    return page(visit.request, "imported", result=result, held=held, posted=posted, shown=SHOWN)


def _imported(visit: Visit, posted: Posted, held: Held) -> Imported:
    if not held["file"]:
        raise Refused([Problem("", "file", "none was chosen; choose the file to import")])
    options: dict[str, Any] = {control.name: control.read(posted.values) or None for control in _CONTROLS}
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: _saved(Path(folder, name), file) for name, files in held.items() for file in files.values()}
        dry_run = posted.text("_do") != "record"
        return visit.ledger.import_file(paths["file"], map=paths.get("map"), dry_run=dry_run, **options)


def _saved(folder: Path, file: Attachment) -> Path:
    """Under a safe form of its own name, since messages quote it."""
    folder.mkdir()
    path = folder / (re.sub(r"[^A-Za-z0-9._ -]", "_", file.filename)[-100:].strip(". ") or "file")
    path.write_bytes(file.content)
    return path


def _form(visit: Visit, posted: Posted, held: Held, error: Exception | None = None) -> Response:
    status, problems = (status_of(error), problems_of(error)) if error else (200, ())
    context = {"options": _CONTROLS, "values": posted.values, "limit": UPLOAD_LIMIT // 2**20}
    return page(visit.request, "import", status, problems=problems, held=held, **context)
