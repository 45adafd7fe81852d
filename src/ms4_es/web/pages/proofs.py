"""What staff hand to outsiders: the last witnessed checkpoint, and consistency proofs."""

import io
from typing import Annotated
from urllib.parse import urlsplit
from zipfile import ZipFile, ZipInfo

from fastapi import APIRouter, Query
from fastapi.responses import Response

from ms4_es.documents.exports.text import json_text
from ms4_es.errors import LedgerError, NotFound
from ms4_es.integrity.checkpoint_schedule import last_witnessed
from ms4_es.integrity.checkpoints import text_in
from ms4_es.integrity.keys import load_key
from ms4_es.integrity.witnesses import checkpoint_files
from ms4_es.reports import lookups
from ms4_es.web.auth import Reader, Visit
from ms4_es.web.responses.rendering import download

router = APIRouter()


def verifier_key(visit: Visit) -> str | None:
    """None if there is no key, and empty if it can't be read. Showing the page never makes one."""
    if not ((path := visit.site.signing_key()) and path.exists()):
        return None
    try:
        return load_key(path, "").verifier_key
    except (LedgerError, OSError):
        return ""


def witnessing_shown(visit: Visit) -> dict[str, object]:
    """What the ledger's page says of checkpoints."""
    zone, last = visit.ledger.ask(lookups.home_zone).info, visit.ledger.ask(last_witnessed)
    return {
        "schedule": visit.site.upkeep.schedule,
        "verifier_key": verifier_key(visit),
        "witnessed": last[1] if last else [],
        "in_town": lambda moment: moment.astimezone(zone).replace(second=0),
        "host_of": lambda url: urlsplit(url).netloc,  # the rest of an address may be a secret
    }


def checkpoint_download(visit: Visit) -> Response:
    """A zip, since a checkpoint and its timestamp must keep their names and stay together."""
    if not (last := visit.ledger.ask(last_witnessed)):
        raise NotFound("no checkpoint has been witnessed yet; ask whoever looks after the ledger to take one")
    path, output = last[0], io.BytesIO()
    with ZipFile(output, "w") as archive:  # never a ledger
        archive.writestr(ZipInfo(path.name), text_in(path))
        if reply := checkpoint_files.timestamp_beside(path):
            archive.writestr(ZipInfo(checkpoint_files.timestamp_file(path).name), reply)
    return download(output.getvalue(), f"{path.stem}.zip", "application/zip")


@router.get("/ledger/proof")
def proof(visit: Reader, packet: Annotated[int, Query(ge=1)], checkpoint: Annotated[int, Query(ge=1)]) -> Response:
    old, new = sorted((packet, checkpoint))
    found = visit.ledger.prove(since=old, size=new)
    return download(f"{json_text(found.to_dict())}\n".encode(), f"proof-{old}-to-{found.size}.json", "application/json")
