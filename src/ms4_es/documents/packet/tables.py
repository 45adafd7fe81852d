"""The tables that both sides of a packet use: entries, deadlines and findings."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from ms4_es.documents.packet.dossier import Dossier
from ms4_es.documents.packet.parties import whose
from ms4_es.documents.rendering.balance_table import cited
from ms4_es.documents.rendering.content import (
    Cell,
    Column,
    Line,
    Table,
    cell,
    small,
    stopped,
    strong,
)
from ms4_es.documents.rendering.drawing import party_named, status_in_words
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, title_of
from ms4_es.domain.wording import brief, clock_time, entries_listed, listed, plain, sentence, spoken
from ms4_es.domain.zone import When
from ms4_es.law.statement.model import NEVER_HAPPENED, Deadline, Finding, TimelineEntry

_LEVELS = {"unlawful": "Against the town", "advice": "Advice", "respondent": "Against the respondent", "note": "Note"}
_CHANNELS = {"record": "", "import": ", by import", "web": ", on the web"}


def is_lapse(deadline: Deadline) -> bool:
    return deadline.status in ("missed", "late")


def dated(when: When) -> Cell:
    if isinstance(when, datetime):
        return cell(brief(when.date()), small(f"{clock_time(when.replace(second=0))} {when.tzname()}"))
    return cell(brief(when))


def describe_entry(entry: TimelineEntry) -> str:
    if entry.as_found == NEVER_HAPPENED:
        return f"{NEVER_HAPPENED}: {title_of(entry.type).lower()}"
    return f"As found: {entry.as_found}" if entry.as_found else entry.summary


def entry_table(dossier: Dossier, entries: Iterable[TimelineEntry]) -> Table:
    columns = Column("Entry", 8), Column("Happened", 14), Column("What", 56), Column("Entered", 22)
    rows = (
        (
            cell(str(entry.entry)),
            dated(entry.happened),
            cell(
                Line(describe_entry(entry), "struck" if entry.voided else "plain"),
                *map(small, _remarks(dossier, entry)),
            ),
            cell(brief(entry.recorded_at.replace(second=0)), small(f"{entry.operator}{_CHANNELS[entry.channel]}")),
        )
        for entry in entries
    )
    return Table(columns, (*rows,))


def _remarks(dossier: Dossier, entry: TimelineEntry) -> Iterator[str]:
    if party := whose(dossier.statement, entry.party):
        yield f"{party}."
    if number := dossier.numbers.get(entry.entry) or dossier.numbers.get(entry.fields.get("entry", 0)):
        yield f"Exhibit {number}."
    if entry.as_found:
        source = "The town's version" if entry.found_by else "The finding"
        yield stopped(f"{source}, {brief(entry.at)}: {entry.summary}")
    if entry.found_by:
        yield f"The hearing officer found otherwise, in {entries_listed(entry.found_by)}."
    if void := dossier.case.voids.get(entry.entry):
        yield f"Voided by entry {void.entry}, approved by {void.fact.approved_by}. Reason: {void.fact.reason}"
    if entry.replaces:
        yield f"It corrects entry {entry.replaces}."
    if entry.override:
        yield f"The ledger warned against it. The reason for entering it anyway: {entry.override}"
    if entry.estimated:
        yield f"Estimated, since the source lacked it: {listed(map(plain, entry.estimated))}."
    if CONFIDENTIAL_FIELD in entry.fields and entry.entry in dossier.purged:
        yield f"Complainant: purged by entry {dossier.purged[entry.entry]}."
    elif CONFIDENTIAL_FIELD in entry.fields:
        known = dossier.complainants
        yield f"Complainant: {'withheld' if known is None else known.get(entry.entry, 'not held in this ledger')}."


def deadline_table(deadlines: Iterable[Deadline]) -> Table:
    columns = Column("Deadline", 17), Column("Due", 13), Column("Status", 9), Column("Working", 61)
    rows = (
        (
            cell(strong(deadline.title), small(sentence(deadline.subject)), small(f"For the {deadline.owed_by}")),
            (
                *(dated(deadline.due) if deadline.due else cell("No date")),
                *cell(small(f"From {brief(deadline.not_before)}") if deadline.not_before else None),
            ),
            cell(Line(status_in_words(deadline), "alert" if is_lapse(deadline) else "strong")),
            cell(*deadline.working, small(cited(deadline.law, deadline.basis))),
        )
        for deadline in deadlines
    )
    return Table(columns, (*rows,))


def finding_table(findings: Iterable[Finding], lapses: Iterable[Deadline] = ()) -> Table:
    rows = [
        (
            cell(Line(_LEVELS[finding.level], "alert" if finding.level in ("unlawful", "respondent") else "strong")),
            cell(
                finding.message,
                f"It would have been lawful from {spoken(finding.lawful_from)}." if finding.lawful_from else None,
                small(f"{cited(finding.law, finding.basis)}; {entries_listed(finding.entries)}; {plain(finding.code)}"),
            ),
        )
        for finding in findings
    ]
    rows += [
        (
            cell(Line("The town's deadline", "alert")),
            cell(describe_lapse(lapse), small(f"{cited(lapse.law, lapse.basis)}; {entries_listed(lapse.entries)}")),
        )
        for lapse in lapses
    ]
    return Table((Column("Kind", 24), Column("Finding", 76)), (*rows,))


def describe_lapse(deadline: Deadline) -> str:
    due = f", due {brief(deadline.due)}" if deadline.due else ""
    party = f" ({named})" if (named := party_named(deadline)) else ""
    return f"{deadline.title}{party}{due}: {'done late' if deadline.status == 'late' else deadline.status}."
