"""The deadlines, findings and readings that the engine knows. A pack gives their lengths and sections."""

from typing import Literal, NamedTuple

Status = Literal["waiting", "open", "met", "late", "missed", "lapsed", "stayed", "moot"]
Side = Literal["town", "respondent"]
Level = Literal["unlawful", "advice", "respondent", "note"]
# What someone must do, what they may do, or a time that only has to pass, as while a record is kept.
DeadlineKind = Literal["duty", "right", "wait"]
# A respondent's period of calendar days runs on past a closed last day. The town's does not, except that the last
# day for a filing with a Connecticut court clerk does (Conn. Gen. Stat. § 51-347c).
RunsOn = Literal["no", "yes", "in_court", "at_the_clerks"]


class DeadlineRule(NamedTuple):
    title: str
    owed_by: Side
    expired: Status = "missed"  # what it becomes when its time passes unanswered
    runs_on: RunsOn = "no"

    @property
    def kind(self) -> DeadlineKind:
        return "duty" if self.expired == "missed" else "right" if self.expired == "lapsed" else "wait"


RULES = {
    "cure": DeadlineRule("Correct the violation", "respondent", runs_on="yes"),
    "reinspection": DeadlineRule("Re-inspect", "town"),
    "compliance_check": DeadlineRule("Check the compliance report", "town"),
    "payment": DeadlineRule("Pay the citation", "respondent", runs_on="yes"),
    "installment": DeadlineRule("Pay the installment", "respondent"),
    "remediation": DeadlineRule("Remediate", "respondent"),
    "demand_notice": DeadlineRule("Send the demand notice", "town"),
    "hearing_request": DeadlineRule("Ask for a hearing", "respondent", "lapsed", "yes"),
    "notice_appeal": DeadlineRule("Appeal the notice", "respondent", "lapsed", "yes"),
    "hearing": DeadlineRule("Hold the hearing", "town"),
    "court_appeal": DeadlineRule("Appeal to court", "respondent", "lapsed", "in_court"),
    "court_filing": DeadlineRule("File the assessment in court", "town"),
    "elimination": DeadlineRule("Eliminate the discharge or set a schedule", "town"),
    "schedule": DeadlineRule("Keep to the schedule", "respondent"),
    "cost_notice": DeadlineRule("Bill the abatement costs", "town"),
    "cost_protest": DeadlineRule("Protest the bill", "respondent", "lapsed", "yes"),
    "cost_payment": DeadlineRule("Pay the bill", "respondent", runs_on="yes"),
    "cost_hearing": DeadlineRule("Schedule the hearing on costs", "town"),
    "lien": DeadlineRule("Record a lien", "town", "lapsed"),
    "lien_release": DeadlineRule("Release the lien", "town"),
    "spill_notice": DeadlineRule("Report the spill", "respondent", runs_on="yes"),
    "spill_written": DeadlineRule("Confirm the spill in writing", "respondent", runs_on="yes"),
    "spill_records": DeadlineRule("Keep the spill's record on site", "respondent", "moot"),
    "spill_cleanup": DeadlineRule("Contain and clean up the spill", "respondent"),
    "spill_emergency": DeadlineRule("Tell emergency services at once", "respondent"),
    "monitoring": DeadlineRule("Monitor the discharge", "respondent"),
    "permit_proof": DeadlineRule("Prove compliance with the permit", "respondent"),
    "practices": DeadlineRule("Put management practices in place", "respondent"),
    "clear_access": DeadlineRule("Clear the way for inspection", "respondent"),
    "injunction": DeadlineRule("Obey the injunction", "respondent"),
    "compensatory_action": DeadlineRule("Do the compensatory work", "respondent"),
}


# `record` stops at an unlawful act. Advice and notes stop nothing, and neither does a respondent's own lapse.
FINDINGS: dict[str, tuple[Level, str]] = {
    "service_defective": (
        "unlawful",
        "A notice, citation or bill was served in a way that the ordinance does not allow",
    ),
    "state_respondent": ("unlawful", "The state was given a correction notice or a fine"),
    "exempt_discharge": ("unlawful", "A notice or citation covers an exempt discharge"),
    "defence_applies": ("unlawful", "A notice or citation covers a violation to which a defense applies"),
    "plan_undecided": ("unlawful", "A citation was issued while a timely plan awaited its answer"),
    "citation_without_notice": ("unlawful", "A citation had no correction notice before it"),
    "notice_too_short": ("unlawful", "A notice allows less time to correct than the ordinance requires"),
    "citation_premature": ("unlawful", "A citation was issued before the cure period ended"),
    "citation_without_reinspection": ("unlawful", "No re-inspection failed between the cure period and the citation"),
    "citation_unserved": ("unlawful", "A mailed citation or bill came back, and has not been received since"),
    "amount_differs": ("unlawful", "A citation states a fine other than the one that the ordinance sets"),
    "over_cap": ("unlawful", "A fine is above the most that the law allows"),
    "under_minimum": ("unlawful", "A fine is below the least that the law allows"),
    "schedule_too_long": ("unlawful", "A schedule ends too long after the source was confirmed"),
    "abatement_premature": ("unlawful", "The town entered to abate before it might"),
    "lien_premature": ("unlawful", "A lien was recorded before the owner's time had run"),
    "lien_excessive": ("unlawful", "A lien is for more than the unpaid abatement costs"),
    "hearing_outside_window": ("unlawful", "A hearing's first date is too soon or too late after its notice"),
    "officer_ineligible": ("unlawful", "The hearing officer is police, a town employee or an issuer of citations"),
    "default_premature": ("unlawful", "A default was entered with no lapsed request and no failure to appear"),
    "default_exceeds_notice": ("unlawful", "A default is for more than the demand notice stated"),
    "filing_premature": ("unlawful", "An assessment went to court while the respondent could still appeal"),
    "filing_late": ("unlawful", "An assessment was filed in court after its time"),
    "filing_without_assessment": (
        "unlawful",
        "A filing or a judgment has no assessment before it, or no notice of one",
    ),
    "demand_late": ("unlawful", "A demand notice was sent when every unpaid fine was barred"),
    "decision_before_hearing": ("unlawful", "A hearing was opened or decided before the time for which it was set"),
    "appearance_contradicted": ("unlawful", "Someone appeared for a respondent who is recorded as not appearing"),
    "termination_without_notice": ("unlawful", "Access was terminated with no notice beforehand"),
    "step_skipped": ("unlawful", "An act came without a step that the town's pack puts before it"),
    "step_premature": ("unlawful", "An act came before a right or a waiting period in the town's pack had run"),
    "too_many_installments": ("unlawful", "An agreement has more installments than the ordinance allows"),
    "waiver_excessive": ("unlawful", "A waiver is for more than had been charged"),
    "nothing_open": ("unlawful", "A fact covers no violation, since none was open"),
    "closed_with_outstanding": ("unlawful", "A case was closed with money, a violation or a duty outstanding"),
    "case_closed": ("unlawful", "A violation, notice or citation was added to a closed case"),
    "decision_without_appeal": ("unlawful", "A decision other than a default has no undecided appeal of its kind"),
    "decision_undoes_assessment": ("unlawful", "A decision on later charges lowers an earlier assessment"),
    "assessment_excessive": ("unlawful", "A decision's amount is above the fines allowed by then, or above the bill"),
    "fined_though_corrected": ("unlawful", "A fine stands for a violation that was corrected within its cure period"),
    "plan_not_submitted": ("unlawful", "A plan was approved, and none was waiting"),
    "violation_not_covered": ("unlawful", "A violation was entered late, and a notice or citation does not name it"),
    "receipt_repeated": ("unlawful", "A case has two payments under one receipt number"),
    "receipt_unknown": ("unlawful", "A returned payment names a receipt that the case lacks, or has returned already"),
    "write_off_excessive": ("unlawful", "A write-off is for more than was on the books"),
    "no_prior_warning": ("advice", "A citation had no written warning before it"),
    "changed_after_decision": ("advice", "Later entries would give another sum than the one that a decision assessed"),
    "barred_fine_assessed": ("advice", "A decision fixed fines that had been barred"),
    "accrued_during_late_check": ("advice", "Fines accrued while the town's check of a report was overdue"),
    "order_without_deadline": ("advice", "An order states no deadline"),
    "cost_hearing_distant": ("advice", "A hearing on costs was scheduled in time, but for a day after the period"),
    "petition_undecided": ("advice", "Access was terminated while a petition awaited its answer"),
    "warrant_without_refusal": ("advice", "A warrant was sought with no refusal of entry on record"),
    "power_not_in_ordinance": ("advice", "The town used a power that rests on some other law"),
    "penalty_not_waived": ("advice", "Compensatory work was done, and fines are still owed"),
    "respondent_changed": ("advice", "The respondent changed after a notice or citation was served"),
    "category_near_miss": ("advice", "A discharge's category is close to one that the pack may exempt"),
    "unknown_provision": ("advice", "A violation names a section that the pack does not know"),
    "appeal_late": ("respondent", "An appeal came after its deadline"),
    "access_refused": ("respondent", "The town was refused entry"),
    "reconnected_without_approval": ("respondent", "Access was reinstated without the town's approval"),
    "overpaid": ("note", "More was paid than is owed"),
    "time_missing": ("note", "A fact has no time, and the time matters"),
    "calendar_exceeded": ("note", "A deadline falls past the town's adopted calendar, so it is not computed"),
}

# Each open question, and what each answer to it means.
READINGS = {
    "accrual_start": {
        "cure_end": "daily fines count from the end of the cure period",
        "citation_received": "daily fines count from the citation's receipt, if that is later",
    },
    "part_period": {
        "ignored": "only whole periods are charged",
        "charged": "a period is charged once it has begun",
    },
    "accrual_stop": {
        "report": "a compliance report stops the fines, unless a later re-inspection fails",
        "inspection": "only a passed re-inspection or abatement stops the fines",
    },
    "appeal_stays_accrual": {
        "no": "daily fines run on during an appeal",
        "yes": "no period that overlaps an undecided appeal is charged",
    },
}
