"""The pages of a hearing: the docket, the hearing itself, rival versions, and adopting one."""

from fastapi import APIRouter

from ms4_es.web.pages.hearings import adopting, docket, filing, hearing_view, whatif

router = APIRouter()
for _part in (docket, hearing_view, whatif, adopting, filing):
    router.include_router(_part.router)
