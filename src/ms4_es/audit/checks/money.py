"""Money that was not billed, secured, returned or pursued as it should be."""

from ms4_es.audit.check import Check, Subject
from ms4_es.domain import events as e
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief
from ms4_es.law.ordinance.rules import RULES

_BILLING_DAYS = 30
_WARNING_DAYS = 60


class AbatementBilled(Check):
    """Abatement with no bill, once the town's time to bill has passed. Where the law sets none, after 30 days."""

    name, title = "unbilled_abatement", "Abatement with no bill"

    def see(self, subject: Subject) -> None:
        record = subject.position.record
        for work in record.of(e.AbatementCompleted):
            self.examined += 1
            due = next(
                (
                    deadline.due
                    for deadline in subject.position.deadlines
                    if deadline.rule == "cost_notice" and deadline.trigger is work
                ),
                None,
            )
            overdue = subject.now > due.at if due else subject.days_since(work) > _BILLING_DAYS
            if overdue and not record.first_after(work, e.CostsBilled):
                message = f"The town abated {subject.days_since(work):,} days ago, and has sent no bill."
                self.fault(subject.case, message, work.entry)


class Liens(Check):
    """Liens recorded too early or for too much, or not released although the costs are paid."""

    name, title = "liens", "Liens that are too early, too large or not released"

    def see(self, subject: Subject) -> None:
        record = subject.position.record
        self.examined += len(record.of(e.LienRecorded))
        for finding in subject.findings:
            if finding.code in ("lien_premature", "lien_excessive"):
                self.fault(subject.case, finding.message, *finding.entries)
        for deadline in subject.position.deadlines:
            if deadline.rule == "lien_release" and deadline.status(subject.now) == "open":
                self.fault(
                    subject.case, "No abatement costs are owed, and the lien is not released.", deadline.trigger.entry
                )


class Credits(Check):
    """Cases in which a party paid more than it owes."""

    name, title = "credits", "Overpayments that were not refunded"

    def see(self, subject: Subject) -> None:
        payments = subject.position.record.of(e.FinePaid)
        self.examined += bool(payments)
        if payments and (credit := -sum(balance for balance in subject.balances.values() if balance < 0)):
            message = f"A credit of {dollars(credit)} has not been refunded."
            self.fault(subject.case, message, *(act.entry for act in payments))


class ExpiringDebts(Check):
    """Unpaid fines within 60 days of the last day to send the demand notice or to file in court, or past it."""

    name, title = "expiring_debts", "Debts near or past their time limit"

    def see(self, subject: Subject) -> None:
        zone = subject.file.town.zone
        for deadline in subject.position.deadlines:
            if deadline.rule in ("demand_notice", "court_filing") and deadline.due:
                self.examined += 1
                left = deadline.due.day - zone.day_of(subject.now)
                if deadline.status(subject.now) in ("open", "missed") and left <= _WARNING_DAYS:
                    when = f"{'ended' if left < 0 else 'ends'} {brief(deadline.due.when(zone))}"
                    owed, step = dollars(subject.balances[deadline.debtor]), RULES[deadline.rule].title.lower()
                    message = f"{owed} is owed. The time to {step} {when}."
                    self.fault(subject.case, message, deadline.trigger.entry)


class ClosedOwing(Check):
    """Closed cases that have a balance to pay."""

    name, title = "closed_owing", "Cases closed with money owing"

    def see(self, subject: Subject) -> None:
        if closed := subject.position.closed_by:
            self.examined += 1
            if owed := sum(balance for balance in subject.balances.values() if balance > 0):
                self.fault(subject.case, f"The case is closed, and {dollars(owed)} is owed.", closed.entry)
