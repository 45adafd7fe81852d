"""The day's work: all that waits on the town, and what respondents owe soon. It reads only the stored projections."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from ms4_es.access.proposals import waiting
from ms4_es.domain.answer import Answer
from ms4_es.law.procedure.hearings.docket import MATTERS
from ms4_es.reports.projection import Report
from ms4_es.reports.query import report
from ms4_es.session import AsOf, LedgerSession

SOON_DAYS = 14
LISTS = {
    "hearings": f"Hearings overdue, or within {SOON_DAYS} days",
    "waiting": "Waiting on the town, with no deadline",
    "town_overdue": "Overdue from the town",
    "town_due": f"Due from the town within {SOON_DAYS} days",
    "respondent_overdue": "Overdue from respondents",
    "respondent_due": f"Due from respondents within {SOON_DAYS} days",
}


@dataclass(frozen=True, slots=True)
class Task:
    """`when` is its due date, a hearing's time, or the day since which it has waited."""

    case: str
    town: str
    premises: str
    title: str
    detail: str
    when: date | datetime | None
    overdue: bool = False
    party: str | None = None  # these two name a hearing
    kind: str | None = None


@dataclass(frozen=True, slots=True)
class Today(Answer):
    as_of: date | datetime
    known_at: int
    cases: int
    open_cases: int
    approvals: int  # the proposals that wait for a second person, in any town
    lists: dict[str, tuple[Task, ...]]

    @property
    def day(self) -> date:
        return date.fromordinal(self.as_of.toordinal())


def named_rows(found: Report) -> list[dict[str, Any]]:
    return [dict(zip(found.columns, row, strict=True)) for row in found.rows]


def today(session: LedgerSession, *, town: str | None = None, as_of: AsOf = None) -> Today:
    cases = report(session, "cases", town=town, as_of=as_of)
    asked: dict[str, Any] = {"town": town, "as_of": cases.as_of}
    last_day, lists = cases.as_of.toordinal() + SOON_DAYS, {name: list[Task]() for name in LISTS}
    premises = {row[0]: row[4] for row in cases.rows if row[2] != "closed"}
    open_cases = len(premises)
    for row in named_rows(report(session, "waiting", **asked)):
        premises[row["case"]] = row["premises"]  # a closed case is back on the lists once something waits in it
        party = f"party {row['party']}" if row["party"] not in (None, "1") else ""
        lists["waiting"].append(Task(row["case"], row["town"], row["premises"], row["title"], party, row["since"]))
    for row in named_rows(report(session, "docket", **asked)):
        if row["status"] in ("scheduled", "overdue") and row["hearing_at"].toordinal() <= last_day:
            detail = ", ".join(filter(None, (row["place"], row["officer"] and f"before {row['officer']}")))
            about = (row["case"], row["town"], row["premises"], MATTERS[row["kind"]], detail, row["hearing_at"])
            lists["hearings"].append(Task(*about, row["status"] == "overdue", row["party"], row["kind"]))
    unheard = {task.case for task in lists["hearings"] if task.overdue}
    deadlines = report(session, "deadlines", status="missed,open", **asked)
    with session.database.reading():
        towns, approvals = session.towns(deadlines.known_at), len(waiting(session, cases.known_at))
    for row in named_rows(deadlines):
        case, kind, missed = row["case"], towns[row["town"]].rules[row["rule"]].kind, row["status"] == "missed"
        near = row["due"].toordinal() <= last_day if row["due"] else kind == "duty"
        on_the_docket = row["rule"] == "hearing" and (case in unheard or not missed)
        if near and case in premises and kind != "wait" and not on_the_docket:
            title = row["title"] + (" (a right)" if kind == "right" else "")
            task = Task(case, row["town"], premises[case], title, row["subject"], row["due"], missed)
            lists[f"{row['owed_by']}_{'overdue' if missed else 'due'}"].append(task)
    ordered = {name: (*(reversed(own) if name.endswith("overdue") else own),) for name, own in lists.items()}
    return Today(cases.as_of, cases.known_at, len(cases.rows), open_cases, approvals, ordered)
