"""The hearings that belong in a calendar, those called off or voided included."""

from collections.abc import Iterator
from typing import NamedTuple

from ms4_es.domain.case import Case
from ms4_es.domain.case.corrections import first_entries
from ms4_es.domain.zone import When
from ms4_es.law.case_file import CaseFile
from ms4_es.law.procedure.hearings.docket import MATTERS, hearing_status, hearings_in
from ms4_es.privacy.redactor import Redactors
from ms4_es.reports.projection import Report
from ms4_es.session import LedgerSession


class HearingDate(NamedTuple):
    when: When
    summary: str
    description: str
    place: str | None
    cancelled: bool
    overdue: bool


def hearing_dates(report: Report, session: LedgerSession, redactors: Redactors) -> dict[str, HearingDate]:
    """Each hearing has its deadline's key, so that a calendar replaces the deadline with the scheduled time."""
    steps = (
        entry for name in ("HearingScheduled", "HearingHeld") for entry in session.log.of_type(name, report.known_at)
    )
    wanted = {step.case for step in steps if report.town in (None, step.town) and report.case in (None, step.case)}
    dates: dict[str, HearingDate] = {}
    for case in session.log.cases(filter(None, wanted), report.known_at):
        found: dict[str, HearingDate] = {}
        for known_at in sorted({void.transaction[0] - 1 for void in case.voids.values()}):
            found |= {
                key: hearing._replace(cancelled=True, overdue=False)
                for key, hearing in _dates(report, session, case, known_at)
            }
        found |= _dates(report, session, case, report.known_at)
        dates |= redactors.value(case.id, found)
    return dates


def _dates(report: Report, session: LedgerSession, case: Case, known_at: int) -> Iterator[tuple[str, HearingDate]]:
    if not (entries := [entry for entry in case.entries if entry.entry <= known_at]):
        return
    town, firsts = session.town((then := Case(entries)).town, known_at), first_entries(entries)
    parties = CaseFile(then, town).at(town.zone.through(report.as_of)).parties
    for record in (party.record for party in parties):
        for hearing in hearings_in(record):
            chosen = {"Place": hearing.place, "Officer": hearing.officer}  # as the docket's page can narrow it
            if hearing.hearing_at and all(report.asked.get(name, value) == value for name, value in chosen.items()):
                status = hearing_status(
                    hearing.outcome, town.zone.span(hearing.hearing_at)[1], town.zone.through(report.as_of)
                )
                who = record.particulars
                summary = f"{case.id}: {MATTERS[hearing.kind]}{f' ({hearing.outcome})' if hearing.outcome else ''}"
                about = "\n".join(
                    filter(None, (who.respondent, who.premises, hearing.officer and f"Before {hearing.officer}"))
                )
                date = HearingDate(
                    town.zone.read(hearing.hearing_at),
                    summary,
                    about,
                    hearing.place,
                    status == "cancelled",
                    status == "overdue",
                )
                yield f"{firsts[hearing.trigger.entry]}/hearing/1", date
