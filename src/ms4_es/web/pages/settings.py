"""A supervisor's page: the letterhead, the number series, the accounts, and how the server's own jobs are going."""

from calendar import month_name
from contextlib import suppress

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.reports import lookups, office
from ms4_es.reports.periods import last_fiscal_month
from ms4_es.web.auth import Supervisor
from ms4_es.web.pages.books.desk import town_asked
from ms4_es.web.responses.rendering import page

router = APIRouter()


@router.get("/settings")
def settings_page(visit: Supervisor) -> Response:
    town, ask, last_backup = town_asked(visit), visit.ledger.ask, None
    with suppress(OSError):  # the backup job then says why
        last_backup = visit.site.upkeep.rotation.latest()
    context = {
        "town": town.id,
        "towns": ask(lookups.town_names),
        "head": ask(office.letterhead, ask(lookups.packs_today)[town.id]),
        "series": ask(office.number_series, town.id),
        "year_ends": month_name[ask(last_fiscal_month, town.id) or 0],
        "accounts": visit.site.accounts.all(),
        "emails": visit.site.accounts.emails(),
        "last_backup": last_backup,
        "schedule": visit.site.upkeep.schedule,
        "sends_mail": bool(visit.site.settings.mail),
        "in_town": lambda moment: moment.astimezone(town.zone.info).replace(second=0),
    }
    return page(visit.request, "settings", **context)
