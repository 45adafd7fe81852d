"""The part of the API that takes files: a table of facts, or another system's export and its map."""

from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import Response

from ms4_es.errors import Problem, Refused
from ms4_es.importing.files.file_conventions import DateOrder
from ms4_es.importing.import_file import Imported
from ms4_es.recording.corrections import Attachment
from ms4_es.web.api import core
from ms4_es.web.auth import Recorder
from ms4_es.web.bodies import Parts, Posted
from ms4_es.web.uploads import saved

router = core.new_router("/imports")
TOML = "application/toml"
Sheet = Annotated[str | None, Query(description="The sheet to read, if a workbook has several tables")]


def taking_files(*names: str) -> dict[str, Any]:
    parts = {name: {"type": "string", "format": "binary"} for name in names}
    return core.object_body(parts, "file", media_type="multipart/form-data")


@router.post(
    "/file",
    status_code=201,
    response_model=Imported,
    responses={200: {"model": Imported, "description": "A dry run, or nothing was new"}, **core.waiting(Imported)},
    openapi_extra=taking_files("file", "map"),
)
def import_file(
    visit: Recorder,
    posted: Parts,
    exported: Annotated[str | None, Query(description="The date of a later export; it needs a map")] = None,
    dates: Annotated[DateOrder | None, Query(description="How to read 3/6/2026")] = None,
    sheet: Sheet = None,
    dry_run: bool = False,
    anyway: core.Anyway = None,
) -> Response:
    """Records a file, all or nothing, as `ms4 import` does."""
    with saved(files_in(posted, "file", "map")) as paths:
        result = visit.ledger.import_file(
            paths["file"],
            map=paths.get("map"),
            exported=exported,
            dates=dates,
            sheet=sheet,
            dry_run=dry_run,
            anyway=anyway,
        )
    return core.as_recorded(result, stored=not dry_run)


@router.post(
    "/draft-map",
    response_class=Response,
    responses={200: {"content": {TOML: {"schema": {"type": "string"}}}}},
    openapi_extra=taking_files("file"),
)
def draft_map(visit: Recorder, posted: Parts, town: str | None = None, sheet: Sheet = None) -> Response:
    """A first draft of a map for an export. Nothing is stored."""
    with saved(files_in(posted, "file")) as paths:
        return Response(visit.ledger.draft_map(paths["file"], town=town, sheet=sheet), media_type=TOML)


def files_in(posted: Posted, *names: str) -> dict[str, Attachment]:
    """An option in the body must not be passed over, least of all `dry_run`."""
    for name in [*posted.values, *posted.files]:
        if name not in names or name in posted.values or len(posted.files[name]) > 1:
            fix = f"send one file as each of {' and '.join(names)}, with its filename, and put options in the address"
            raise Refused([Problem("", name[:60], f"this part can't be used; {fix}")])
    return {name: files[0] for name, files in posted.files.items()}
