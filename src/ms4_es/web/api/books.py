"""The part of the API for a town's books. Receipts and deposits are facts, and the journal is a report."""

from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import Response

from ms4_es.accounting.proof import CashProof
from ms4_es.accounting.receipts import Receipt
from ms4_es.accounting.reconciliation import TRANSIT_DAYS, Reconciliation
from ms4_es.importing.files.file_conventions import DateOrder
from ms4_es.web.api import core
from ms4_es.web.api.imports import Sheet, files_in, taking_files
from ms4_es.web.auth import Clerk, Reader
from ms4_es.web.bodies import Parts
from ms4_es.web.responses.rendering import chosen_format
from ms4_es.web.uploads import saved

router = core.new_router()


@router.get("/receipts/{number:path}", response_model=Receipt, responses={200: {"content": {"application/pdf": {}}}})
def receipt(
    visit: Reader,
    number: str,
    town: Annotated[str | None, Query(description="Needed only where two towns have that number")] = None,
    format: Annotated[str, Query(description="json or pdf")] = "json",
) -> Response:
    """A receipt, and what became of its money."""
    if chosen_format(format, "json", "pdf") == "pdf":
        return Response(visit.ledger.printed_receipt(number, town=town), media_type="application/pdf")
    return core.as_response(visit.ledger.receipt(number, town=town).to_dict())


@router.post("/reconciliations", response_model=Reconciliation, openapi_extra=taking_files("file"))
def reconcile(
    visit: Clerk,
    posted: Parts,
    town: str,
    start: Annotated[str | None, Query(alias="from")] = None,
    end: Annotated[str | None, Query(alias="to")] = None,
    days: Annotated[int, Query(description="The most days that anything may be in transit")] = TRANSIT_DAYS,
    dates: Annotated[DateOrder | None, Query(description="How to read 3/6/2026")] = None,
    sheet: Sheet = None,
    record: Annotated[bool, Query(description="Sign the proof off, and store it with the file")] = False,
) -> Response:
    """Proves a town's cash against a bank's file. `reconciled` says whether everything is accounted for."""
    with saved(files_in(posted, "file")) as paths:
        options: dict[str, Any] = {"start": start, "end": end, "days": days, "dates": dates, "sheet": sheet}
        found = visit.ledger.reconcile(paths["file"], town=town, record=record, **options)
    return core.as_response(found.to_dict(), status=201 if record else 200)


@router.get(
    "/reconciliations/{number}", response_model=CashProof, responses={200: {"content": {"application/pdf": {}}}}
)
def reconciliation(
    visit: Reader, number: int, format: Annotated[str, Query(description="json or pdf")] = "json"
) -> Response:
    """A proof that was signed off, by its entry's number."""
    proof = visit.ledger.reconciliation(number)
    if chosen_format(format, "json", "pdf") == "pdf":
        return Response(visit.ledger.printed_reconciliation(proof), media_type="application/pdf")
    return core.as_response(proof.to_dict())
