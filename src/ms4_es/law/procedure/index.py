"""Every source of deadlines and every rule. None depends on another, so their order only breaks ties in a list."""

from functools import lru_cache

from ms4_es.domain import events as e
from ms4_es.law.findings import Rule
from ms4_es.law.ordinance.town import Town
from ms4_es.law.position import Parties, PartyPosition
from ms4_es.law.procedure import steps
from ms4_es.law.procedure.collecting import bills, collection, demand, fines, installments, liens, receipts, standing
from ms4_es.law.procedure.enforcing import (
    abatement,
    citations,
    correction,
    coverage,
    powers,
    remediation,
    service,
    spills,
)
from ms4_es.law.procedure.hearings import appeals, court, default_judgment, hearing
from ms4_es.law.time.deadlines import DeadlineState

Sources = dict[steps.Source, set[type[e.Event]]]
# Each source, and the facts without which it has no deadline to give.
DEADLINES: Sources = {
    correction.cure_deadlines: {e.NoticeServed},
    correction.compliance_checks: {e.ComplianceReported},
    remediation.remediation_deadlines: {e.NoticeServed, e.CitationIssued},
    **steps.standard("elimination"),
    remediation.schedule_deadlines: {e.ScheduleSet},
    collection.payment_deadlines: {e.CitationIssued},
    demand.demand_deadlines: {e.CitationIssued},
    hearing.hearing_requests: {e.CitationIssued, e.DemandNoticeSent},
    hearing.hearing_dates: {e.AppealFiled, e.HearingScheduled},
    standing.assessment_deadlines: {e.DecisionEntered, e.AssessmentNoticeSent},
    **steps.standard("cost_notice"),
    bills.bill_deadlines: {e.CostsBilled},
    **steps.standard("cost_hearing"),
    liens.lien_deadlines: {e.CostsBilled, e.LienRecorded},
    spills.spill_deadlines: {e.SpillDiscovered},
    **steps.standard("monitoring", "permit_proof", "practices", "clear_access"),
    powers.injunction_deadlines: {e.InjunctionDecided},
    **steps.standard("compensatory_action"),
    installments.installment_deadlines: {e.InstallmentsAgreed},
}
RULES_OF_PROCEDURE: tuple[Rule[PartyPosition], ...] = (
    coverage.same_respondent,
    coverage.provision_known,
    coverage.category_known,
    coverage.something_open,
    coverage.only_what_is_prohibited,
    correction.no_notice_to_the_state,
    service.properly_served,
    correction.notice_allows_enough,
    correction.cure_period_certain,
    fines.daily_fines_certain,
    fines.no_fine_on_the_state,
    fines.fine_as_the_ordinance_sets,
    fines.waiver_within_what_is_owed,
    remediation.order_has_a_deadline,
    remediation.schedule_within_its_limit,
    hearing.hearing_asked_in_time,
    appeals.notice_appealed_in_time,
    hearing.hearing_within_its_window,
    hearing.officer_independent,
    court.court_appeal_in_time,
    court.filed_after_the_time_to_appeal,
    court.filed_in_time,
    court.filed_after_an_assessment,
    bills.protest_in_time,
    bills.cost_hearing_soon,
    powers.power_in_the_ordinance,
    powers.access_cut_and_restored_lawfully,
    powers.petition_heard_first,
    powers.entry_allowed,
    powers.warrant_after_a_refusal,
    powers.penalty_waived_for_work,
    citations.cited_in_due_course,
    correction.report_checked_in_time,
    default_judgment.default_after_a_lapse,
    demand.default_within_the_demand,
    installments.installments_within_the_limit,
    hearing.decision_on_an_appeal,
    hearing.leaves_earlier_assessments,
    hearing.not_before_its_time,
    hearing.appearance_agrees,
    demand.demand_in_time,
    demand.nothing_barred_is_assessed,
    fines.decision_holds,
    fines.assessment_within_the_charges,
    fines.no_fine_if_corrected_in_time,
    fines.write_off_within_the_receivable,
    correction.plan_submitted_first,
    coverage.every_violation_named,
)
RULES_ACROSS_PARTIES: tuple[Rule[Parties], ...] = (
    abatement.entry_in_due_time,
    liens.lien_within_costs,
    liens.lien_after_the_owners_time,
    receipts.each_receipt_once,
    steps.steps_in_their_order,
)


def deadlines_of(position: PartyPosition) -> list[DeadlineState]:
    present, town = position.record.by_type, position.record.town
    deadlines = [deadline for source in _sources_for(town, frozenset(present)) for deadline in source(position)]
    return [*installments.stayed_by_agreements(position, deadlines)] if e.InstallmentsAgreed in present else deadlines


@lru_cache(maxsize=4096)
def _sources_for(town: Town, present: frozenset[type[e.Event]]) -> list[steps.Source]:
    """The sources that apply to a case. Those that only some packs use are added here, to spare the other towns."""
    sources = {**DEADLINES}
    if any("notice_appeal" in adoption.pack.periods for adoption in town.adoptions):
        sources[appeals.notice_appeals] = {e.NoticeServed}
    if any(adoption.pack.hearings.every_citation for adoption in town.adoptions):
        sources[hearing.hearing_dates] = {e.CitationIssued, *DEADLINES[hearing.hearing_dates]}
    sources[steps.own_deadlines] = town.starting_own_steps
    return [source for source, on in sources.items() if not on.isdisjoint(present)]
