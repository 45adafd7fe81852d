"""The list of cases, and one case."""

from collections import defaultdict
from datetime import datetime
from decimal import Decimal
from functools import partial

from fastapi import APIRouter
from fastapi.responses import Response
from markupsafe import Markup

from ms4_es.access.roles import login_of
from ms4_es.approvals import waiting_on
from ms4_es.documents.rendering.drawing import timeline_svg
from ms4_es.documents.rendering.standing import segments_of
from ms4_es.errors import Problem, Refused
from ms4_es.integrity.purge import without_purged
from ms4_es.law.statement.model import Statement
from ms4_es.reports import lookups
from ms4_es.reports.history import balance_history
from ms4_es.reports.office import assignees
from ms4_es.reports.query import CASE_STATUSES
from ms4_es.reports.search import cases_matching
from ms4_es.reports.submissions import open_submissions
from ms4_es.reports.today import BARRED_DAYS, SAVING_STEPS, named_rows
from ms4_es.web.auth import Reader, Visit
from ms4_es.web.forms.fields import names_of, split_when
from ms4_es.web.pages.charts import balance_chart
from ms4_es.web.pages.notices import notices_offered, waiting_drafts
from ms4_es.web.pages.papers import collection_papers, paper_link, saving_papers
from ms4_es.web.pages.steps import Steps
from ms4_es.web.responses.links import paged
from ms4_es.web.responses.rendering import page

router = APIRouter()
PAGE_SIZE = 25


@router.get("/cases")
def cases(visit: Reader) -> Response:
    town = visit.asked("town")
    rows = named_rows(visit.ledger.report("cases", town=town, status=visit.request.query_params.getlist("status")))
    if said := visit.asked("q"):
        matching = visit.ledger.ask(cases_matching, said, town)
        rows = [row for row in rows if row["case"] in matching]
    assigned = visit.ledger.ask(assignees)
    if visit.asked("mine"):
        rows = [row for row in rows if login_of(assigned.get(row["case"], "")) == login_of(visit.account.name)]
    rows.sort(key=lambda row: (row["opened"], row["case"]), reverse=True)
    unpaid = defaultdict[str, Decimal](Decimal)  # one party's credit never hides another's debt
    for row in named_rows(visit.ledger.report("standing", town=town)):
        unpaid[row["case"]] += row["unpaid"]
    balances = {row[0]: row[-1] for row in visit.ledger.report("balances", town=town).rows} | unpaid
    context = {"balances": balances, "towns": visit.ledger.ask(lookups.town_names), "statuses": CASE_STATUSES}
    return page(visit.request, "cases/cases", found=paged(visit.request, rows, PAGE_SIZE), assigned=assigned, **context)


@router.get("/cases/{case:path}")
def case_page(visit: Reader, case: str) -> Response:
    as_of, known_at, party = visit.asked_as_of(), visit.asked("known_at"), visit.asked("party")
    problems: tuple[Problem, ...] = ()
    try:
        explained = visit.ledger.explain(case, as_of=as_of, known_at=known_at, party=party)
    except Refused as error:  # the page keeps what was typed, over the case as it stands
        explained, as_of, problems = visit.ledger.explain(case), None, error.problems
    statement = visit.ledger.ask(without_purged, explained.statement)
    day, time = split_when(statement.as_of.isoformat() if as_of else None)
    may_record = visit.account.may_record("NoteAdded") and not (as_of or known_at)
    context = {
        "steps": Steps(visit, visit.ledger.statement(case) if party else statement).likely() if may_record else [],
        "names_of": partial(names_of, statement),
        "alternatives": explained.alternatives,
        "drawing": Markup(timeline_svg(statement)),
        "chart": balance_chart(visit.ledger.ask(balance_history, statement, party)),
        "segments": segments_of(statement),
        "saving": saving_papers(statement),
        "saving_steps": SAVING_STEPS,
        "barred_days": BARRED_DAYS,
        "papers": collection_papers(visit, statement),
        "paper_link": paper_link,
        "assignee": visit.ledger.ask(assignees, statement.case).get(statement.case),
        "forecast": visit.ledger.is_forecast(statement.as_of, statement.town),
        "notices": notices_offered(visit, statement),
        "proposals": visit.ledger.ask(waiting_on, case=statement.case),
        "submissions": visit.ledger.ask(open_submissions, statement.case),
        "drafts": waiting_drafts(visit, statement.case),
        "known_then": _recorded(visit, statement) if known_at and not (as_of or problems) else None,
        "asked": {
            "as_of": as_of,
            "day": visit.asked("as_of") if problems else day,
            "time": visit.asked("as_of_time") or time,
            "known_at": known_at,
            "party": party,
        },
    }
    return page(
        visit.request, "cases/case", 422 if problems else 200, statement=statement, problems=problems, **context
    )


def _recorded(visit: Visit, statement: Statement) -> datetime:
    """When the last entry known was recorded."""
    recorded_at = visit.ledger.ask(lookups.entry_details, statement.known_at).recorded_at
    return recorded_at.astimezone(visit.ledger.ask(lookups.town, statement.town).zone.info).replace(microsecond=0)
