"""The cashier's desk and the month's end."""

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.web.auth import Recorder
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.flow import answer, show
from ms4_es.web.pages.books import closing, desk, reconciling
from ms4_es.web.pages.books.payments import applying

router = APIRouter()
router.include_router(desk.router)
router.include_router(closing.router)
router.include_router(reconciling.router)


@router.get("/books/apply")
def apply_page(visit: Recorder) -> Response:
    return show(visit, applying(visit))


@router.post("/books/apply")
def apply(visit: Recorder, posted: Upload) -> Response:
    return answer(visit, applying(visit), posted)
