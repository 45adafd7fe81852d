"""The hearings that belong in a calendar, those called off or voided included."""

from collections.abc import Iterator
from typing import NamedTuple

from ms4_es.application.session import LedgerSession
from ms4_es.domain.case import Case
from ms4_es.domain.case.corrections import first_entries
from ms4_es.domain.zone import When
from ms4_es.law.case_file import CaseFile
from ms4_es.law.procedure.hearings.docket import MATTERS, hearings_in
from ms4_es.projection import Report


class HearingDate(NamedTuple):
    when: When
    summary: str
    description: str
    place: str | None
    cancelled: bool


def hearing_dates(report: Report, session: LedgerSession) -> dict[str, HearingDate]:
    """Each under the key of its deadline, so that a calendar which holds that moves it to the real time."""
    steps = (
        each for name in ("HearingScheduled", "HearingHeld") for each in session.log.of_type(name, report.known_at)
    )
    wanted = {each.case for each in steps if report.town in (None, each.town) and report.case in (None, each.case)}
    dates: dict[str, HearingDate] = {}
    for case in session.log.cases(filter(None, wanted), report.known_at):
        for known_at in sorted({each.transaction[0] - 1 for each in case.voids.values()}):
            dates |= {key: each._replace(cancelled=True) for key, each in _dates(report, session, case, known_at)}
        dates |= _dates(report, session, case, report.known_at)
    return dates


def _dates(report: Report, session: LedgerSession, case: Case, known_at: int) -> Iterator[tuple[str, HearingDate]]:
    if not (entries := [each for each in case.entries if each.entry <= known_at]):
        return
    town, firsts = session.town((then := Case(entries)).town, known_at), first_entries(entries)
    parties = CaseFile(then, town).at(town.zone.through(report.as_of)).parties
    for record in (party.record for party in parties):
        for each in hearings_in(record):
            if each.hearing_at:
                who = record.particulars
                summary = f"{case.id}: {MATTERS[each.kind]}{f' ({each.outcome})' if each.outcome else ''}"
                about = "\n".join(
                    filter(None, (who.respondent, who.premises, each.officer and f"Before {each.officer}"))
                )
                date = HearingDate(
                    town.zone.read(each.hearing_at), summary, about, each.place, each.outcome == "cancelled"
                )
                yield f"{firsts[each.trigger.entry]}/hearing/1", date
