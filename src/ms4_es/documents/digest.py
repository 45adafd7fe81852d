"""The day's work as plain text, for a terminal or for mail."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from email.message import EmailMessage
from functools import cache, partial

from ms4_es.documents.exports.text import harmless
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, spoken
from ms4_es.privacy.redactor import Redactor
from ms4_es.reports.today import LISTS, Task, Today
from ms4_es.session import LedgerSession

MOST = 50  # of each list


def headline(day: Today) -> str:
    hearings = day.lists["hearings"]
    overdue = len(day.lists["town_overdue"]) + sum(hearing.overdue for hearing in hearings)
    coming = counted(sum(not hearing.overdue for hearing in hearings), "hearing")
    barred = sum(task.amount or 0 for task in day.lists["barred"])
    warning = f"{dollars(barred)} to be barred, " if barred else ""
    warning += f"{len(sent):,} sent online, " if (sent := day.lists["submissions"]) else ""
    return f"{warning}{overdue:,} overdue from the town, {len(day.lists['waiting']):,} waiting, {coming} soon"


def digest(day: Today, most: int = MOST, more: Callable[[Task, str], Iterable[str]] = lambda *_: ()) -> Iterator[str]:
    """`more` gives further lines for a task in a list."""
    yield f"{spoken(day.day)}: {headline(day)}."
    if day.approvals:
        yield f"\nWaiting for a second person's approval: {counted(day.approvals, 'proposal')}."
    for name, tasks in day.lists.items():
        if tasks:
            yield f"\n{LISTS[name]} ({len(tasks):,})"
            yield from (line for task in tasks[:most] for line in (*_describe(task, name), *more(task, name)))
        if len(tasks) > most:
            yield f"  And {len(tasks) - most:,} more."


def _describe(task: Task, name: str) -> Iterator[str]:
    leads = {"waiting": "since ", "barred": "barred on ", "submissions": "sent "}
    lead = leads.get(name, "not held on " if task.kind and task.overdue else "")
    yield f"  {task.title}, {lead + brief(task.when) if task.when else 'no set date'}"
    yield "    " + " · ".join(filter(None, (task.case, task.premises, task.detail)))


def for_mail(session: LedgerSession, day: Today, most: int = MOST) -> Today:
    """Mail leaves the office, so the tasks that it lists name no complainant."""
    redactor_of = cache(partial(Redactor, session))

    def redacted(task: Task) -> Task:
        if not task.case:
            return task
        text = redactor_of(task.case).text
        return replace(task, case=text(task.case), premises=text(task.premises), detail=text(task.detail))

    lists = {name: (*map(redacted, tasks[:most]), *tasks[most:]) for name, tasks in day.lists.items()}
    return replace(day, lists=lists)


def message(to: Iterable[str], subject: str, lines: Iterable[str]) -> EmailMessage:
    """Whoever sends it adds the sender and the date."""
    mail = EmailMessage()
    mail["To"], mail["Subject"] = ", ".join(to), f"Stormwater enforcement, {subject}"
    mail.set_content("\n".join(map(harmless, lines)), cte="quoted-printable")
    return mail


def subject_of(day: Today) -> str:
    return f"{brief(day.day)}: {headline(day)}"
