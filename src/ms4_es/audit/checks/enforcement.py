"""Whether the town did what its ordinance asks of it."""

from itertools import chain

from ms4_es.audit.check import GRACE_DAYS, Check, Scope, Subject
from ms4_es.domain import events as e
from ms4_es.domain.catalog import title_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events.books import CLOSES, DEPOSITS, receipt_stream
from ms4_es.domain.wording import brief, listed, plain, violations_named
from ms4_es.law import prior_offenses
from ms4_es.law.enforcement.violations import covered
from ms4_es.session import LedgerSession
from ms4_es.store.lookups.streams import stream_entries, streams_under

_LOOKS = (
    e.InspectionMade,
    e.DischargeObserved,
    e.ViolationFound,
    e.SampleTaken,
    e.ReinspectionFailed,
    e.ReinspectionPassed,
)


class TownDeadlines(Check):
    """The town's own dated duties that were missed, or done late."""

    name, title = "town_deadlines", "Deadlines that the town missed"

    def see(self, subject: Subject) -> None:
        for deadline in subject.position.deadlines:
            if deadline.terms.owed_by == "town" and deadline.terms.kind == "duty" and deadline.due:
                self.examined += 1
                if (status := deadline.status(subject.now)) in ("missed", "late"):
                    due = brief(deadline.due.when(subject.file.town.zone))
                    entries = [act.entry for act in (deadline.trigger, deadline.answer) if act]
                    self.fault(
                        subject.case,
                        f"{deadline.terms.title}, due {due}: {status} ({deadline.cite.law}).",
                        *entries,
                    )


class UnlawfulActs(Check):
    """Findings that an act of the town was unlawful. Advice is left out."""

    name, title = "findings", "Acts of the town that the ordinance does not allow"

    def see(self, subject: Subject) -> None:
        self.examined += len(subject.position.record.acts)
        for finding in subject.findings:
            if finding.level == "unlawful":
                self.fault(subject.case, f"{finding.code}: {finding.message} ({finding.law})", *finding.entries)


class Overrides(Check):
    """Entries and closes that were stopped, and were then recorded anyway, with a reason."""

    name, title = "overrides", "Entries recorded although they were stopped"

    def see(self, subject: Subject) -> None:
        for entry in subject.entries:
            self._see_entry(entry)

    def see_ledger(self, session: LedgerSession, scope: Scope) -> None:
        for town in scope.towns.values():
            for close in stream_entries(session.database, CLOSES + town.id, scope.known_at):
                if type(close.fact) is e.BooksClosed and close.fact.through <= scope.as_of.isoformat():
                    self._see_entry(close)
            receipts = streams_under(session.database, receipt_stream(town.id, ""), scope.known_at).values()
            deposits = stream_entries(session.database, DEPOSITS + town.id, scope.known_at)
            for entry in chain(town.entries, deposits, *receipts):
                if entry.override and town.zone.span(entry.fact.at)[0] <= town.zone.through(scope.as_of):
                    self._see_entry(entry)

    def _see_entry(self, entry: AnyEntry) -> None:
        self.examined += entry.channel != "import"
        if entry.override:
            message = f"{title_of(entry.type)}, recorded anyway by {entry.operator}: {entry.override}"
            self.fault(entry.case, message, entry.entry)


class Complaints(Check):
    """Complaints over 14 days old with no inspection, sighting or sample after them."""

    name, title = "complaints", "Complaints with no inspection"

    def see(self, subject: Subject) -> None:
        record = subject.position.record
        for complaint in record.of(e.ComplaintReceived):
            self.examined += 1
            if (days := subject.days_since(complaint)) > GRACE_DAYS and not record.first_after(complaint, *_LOOKS):
                self.fault(subject.case, f"A complaint has had no inspection in {days:,} days.", complaint.entry)


class FailedReinspections(Check):
    """Re-inspections that failed after the cure period, over 14 days ago, with no citation of that violation."""

    name, title = "uncited_failures", "Failed re-inspections with no citation"

    def see(self, subject: Subject) -> None:
        record = subject.position.record
        cures = [
            deadline
            for deadline in subject.position.deadlines
            if deadline.rule == "cure" and deadline.due and deadline.outcome not in ("stayed", "moot")
        ]
        for failed in record.of(e.ReinspectionFailed):
            expired = {
                name
                for deadline in cures
                if deadline.due and failed.latest >= deadline.due.end
                if isinstance(notice := deadline.trigger.fact, e.NoticeServed)
                for name in notice.violations
            }
            due = [
                violation
                for violation in covered(subject.position.violations, failed.fact)
                if violation.id in expired and not violation.exempt
            ]
            if due and record.particulars.respondent_kind != "state":
                self.examined += 1
                if subject.days_since(failed) > GRACE_DAYS and (
                    names := [violation.id for violation in due if not violation.citations]
                ):
                    self.fault(
                        subject.case,
                        f"A re-inspection of {violations_named(names)} failed, and was never cited.",
                        failed.entry,
                    )


class OffenceNumbers(Check):
    """Where fines are tiered: a citation whose offense number is not what the ledger's earlier citations now give."""

    name, title = "offence_numbers", "Citations priced as the wrong offense"

    def see_ledger(self, session: LedgerSession, scope: Scope) -> None:
        history = prior_offenses.History()
        for town in scope.towns.values():
            tiered, now = any(adoption.pack.looks_back for adoption in town.adoptions), town.zone.through(scope.as_of)
            for case in session.log.cases(
                session.log.case_ids_in(town.id, scope.known_at) if tiered else (), scope.known_at
            ):
                history.add(case, town, [act for act in case.acts(town.zone) if act.at <= now])
        for cited in history.citations:
            fact, priors = cited.act.fact, history.priors(cited)
            self.examined += bool(fact.offence or fact.cited_before or fact.missed_deadline)
            for name, found in history.relied_on(cited).items():
                if (stated := getattr(fact, name)) and not found:
                    message = f"Citation {fact.number} relies on {stated} ({plain(name)}), and none on record counts."
                    self.fault(cited.case, message, cited.act.entry)
            if fact.offence and fact.offence != len(priors) + 1:
                message = (
                    f"Citation {fact.number} is priced as offense {fact.offence}. "
                    f"The earlier citations that count ({listed(priors)}) make it offense {len(priors) + 1}."
                )
                self.fault(cited.case, message, cited.act.entry)
