"""The day's work: all that waits on the town, and what respondents owe soon. It reads only the stored projections."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from ms4_es.access.proposals import waiting
from ms4_es.access.roles import login_of
from ms4_es.access.routine import ROUTINE_DAYS
from ms4_es.domain.answer import Answer
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief
from ms4_es.domain.zone import instant_of
from ms4_es.law.ordinance.town import Town
from ms4_es.law.procedure.hearings.docket import MATTERS
from ms4_es.law.statement.party_names import named, without_party
from ms4_es.reports.drafts import waiting_drafts
from ms4_es.reports.office import assignees
from ms4_es.reports.projection import Report
from ms4_es.reports.query import catch_up_if_possible, report
from ms4_es.reports.submissions import open_submissions
from ms4_es.session import AsOf, LedgerSession
from ms4_es.workers import sparing_the_collector

SOON_DAYS, BARRED_DAYS = 14, 90
SAVED_BY = {"demand_notice": "demand", "court_filing": "filing"}  # each limit that bars, and the paper that meets it
SAVING_STEPS = {"demand": "Send a demand notice", "filing": "File the assessment in court"}
LISTS = {
    "submissions": "Sent online, and waiting to be accepted or refused",
    "barred": f"To be barred within {BARRED_DAYS} days, unless the town acts",
    "hearings": f"Hearings overdue, or within {SOON_DAYS} days",
    "waiting": "Waiting on the town, with no deadline",
    "town_overdue": "Overdue from the town",
    "town_due": f"Due from the town within {SOON_DAYS} days",
    "respondent_overdue": "Overdue from respondents",
    "respondent_due": f"Due from respondents within {SOON_DAYS} days",
}
Places = Mapping[str, tuple[str, str]]  # each case's town and premises


@dataclass(frozen=True, slots=True)
class Task:
    """`when` is its due date, a hearing's time, the day since which it has waited, or the first day on
    which `amount` is barred.
    """

    case: str
    town: str
    premises: str
    title: str
    detail: str
    when: date | datetime | None
    overdue: bool = False
    party: str | None = None  # with `kind`, it names a hearing
    kind: str | None = None
    amount: Decimal | None = None  # what will be barred
    notice: str | None = None  # the kind of paper to draft, or of the draft that waits
    draft: str | None = None  # that draft's key
    submission: str | None = None  # the receipt of what was sent online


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

    def of_cases(self, cases: Container[str]) -> "Today":
        lists = {name: tuple(task for task in tasks if task.case in cases) for name, tasks in self.lists.items()}
        return replace(self, lists=lists)


def named_rows(found: Report) -> list[dict[str, Any]]:
    return [dict(zip(found.columns, row, strict=True)) for row in found.rows]


def today(
    session: LedgerSession, *, town: str | None = None, as_of: AsOf = None, assigned_to: str | None = None
) -> Today:
    catch_up_if_possible(session)
    # All the reports read one snapshot, so that they have the same cases.
    with sparing_the_collector(), session.database.reading():
        cases = report(session, "cases", town=town, as_of=as_of, known_at=session.log.head())
        whole = _today(session, cases)
        if assigned_to is None:
            return whole
        own = {case for case, name in assignees(session).items() if login_of(name) == login_of(assigned_to.strip())}
    return replace(whole.of_cases(own), open_cases=sum(row[0] in own and row[2] != "closed" for row in cases.rows))


def _today(session: LedgerSession, cases: Report) -> Today:
    asked: dict[str, Any] = {"town": cases.town, "as_of": cases.as_of, "known_at": cases.known_at}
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
    deadlines = named_rows(report(session, "deadlines", status="missed,open", **asked))
    towns, approvals = session.towns(cases.known_at), len(waiting(session, cases.known_at))
    for row in deadlines:
        case, kind, missed = row["case"], towns[row["town"]].rules[row["rule"]].kind, row["status"] == "missed"
        when = row["due"] or row["not_before"]  # a lien has a first day, and no last
        near = when.toordinal() <= last_day if when else kind == "duty"
        on_the_docket = row["rule"] == "hearing" and (case in unheard or not missed)
        if near and case in premises and kind != "wait" and not on_the_docket:
            title = row["title"] + (" (a right)" if kind == "right" else "")
            since = "" if row["due"] or not when else f"from {brief(when)}"
            detail = ", ".join(filter(None, (row["subject"], since)))
            task = Task(case, row["town"], premises[case], title, detail, row["due"], missed)
            lists[f"{row['owed_by']}_{'overdue' if missed else 'due'}"].append(task)
    places = {row[0]: (row[1], row[4]) for row in cases.rows}
    lists["barred"] += _to_be_barred(report(session, "standing", **asked), deadlines, places, towns)
    lists["barred"].sort(key=_day)
    lists["waiting"] += _unserved(session, places, towns, cases.as_of)
    lists["waiting"].sort(key=_day)
    lists["submissions"] += _sent_online(session, places, towns, cases.town, cases.as_of)
    _name_the_parties(session, lists, asked)
    ordered = {name: (*(reversed(tasks) if name.endswith("overdue") else tasks),) for name, tasks in lists.items()}
    return Today(cases.as_of, cases.known_at, len(cases.rows), open_cases, approvals, ordered)


def _name_the_parties(session: LedgerSession, lists: Mapping[str, list[Task]], asked: dict[str, Any]) -> None:
    """Stored rows give a party's number. The names are read only if some task needs one."""
    names: dict[str, dict[str, str | None]] = {}
    for tasks in lists.values():
        for place, task in enumerate(tasks):
            if without_party(task.detail) != task.detail:
                for row in () if names else named_rows(report(session, "parties", **asked)):
                    names.setdefault(row["case"], {})[row["party"]] = row["name"]
                tasks[place] = replace(task, detail=named(task.detail, names.get(task.case, {})))


def _day(task: Task) -> int:
    return task.when.toordinal() if task.when else 0


def _to_be_barred(
    standing: Report, deadlines: Iterable[dict[str, Any]], places: Places, towns: Mapping[str, Town]
) -> Iterator[Task]:
    limits: dict[tuple[str, int], list[dict[str, Any]]] = {}
    for row in deadlines:
        if row["rule"] in SAVED_BY and row["due"]:
            limits.setdefault((row["case"], row["due"].toordinal() + 1), []).append(row)
    for row in named_rows(standing):
        case, day, party = row["case"], row["next_barred_on"], row["party"]
        if not day or day.toordinal() > standing.as_of.toordinal() + BARRED_DAYS:
            continue
        due = limits.get((case, day.toordinal()), [])
        due = [limit for limit in due if limit["subject"].endswith(f"party {party}")] or due
        paper: str | None = SAVED_BY[due[0]["rule"]] if due else "demand"
        step, town = SAVING_STEPS[paper or ""], towns[row["town"]]
        if paper == "demand" and town.pack_at(town.zone.through(day)).hearings.requested_after != "demand_notice":
            paper = None  # the ledger drafts none for this town
        yield Task(
            case,
            *places[case],
            title=f"{step} by {brief(day - timedelta(days=1))}, or lose {dollars(row['next_barred'])}",
            detail=f"{row['name'] or f'Party {party}'} owes {dollars(row['unpaid'])} in all",
            when=day,
            party=party,
            amount=row["next_barred"],
            notice=paper,
        )


def _unserved(session: LedgerSession, places: Places, towns: Mapping[str, Town], as_of: date) -> Iterator[Task]:
    for draft in waiting_drafts(session):
        if place := places.get(draft.case):
            day = draft.downloaded.astimezone(towns[place[0]].zone.info).date()
            if day.toordinal() <= as_of.toordinal():
                title, detail = f"Serve or discard the draft: {draft.kind}", f"downloaded by {draft.owner}"
                yield Task(draft.case, *place, title, detail, day, notice=draft.kind, draft=draft.key)


def _sent_online(
    session: LedgerSession, places: Places, towns: Mapping[str, Town], town: str | None, as_of: date
) -> Iterator[Task]:
    """Parties' submissions come first, since their fines depend on them. No task holds anything a sender typed."""
    for sent in sorted(open_submissions(session), key=lambda sent: sent.party is None):
        if town not in (None, sent.town):
            continue
        if instant_of(sent.sent) <= towns[sent.town].zone.through(as_of):
            case, proposed = sent.case or "", f", proposal {sent.entry}" if sent.entry else ""
            yield Task(
                case,
                *places.get(case, (sent.town, "")),
                title=sent.title,
                detail=f"receipt {sent.receipt}{proposed}",
                when=sent.sent.replace(second=0),
                overdue=as_of.toordinal() - sent.sent.toordinal() > ROUTINE_DAYS,
                party=sent.party,
                submission=sent.receipt,
            )
