"""Ways in which one person could make a fine vanish from case X-1, on December 1, 2026."""

from tests.support import fact

TODAY = "2026-12-01T09:00"
GROUNDS = {"reason": "made up", "approved_by": "treasurer"}
WAIVER = fact("FineWaived", TODAY, amount="400", **GROUNDS)
FRAUDS = {
    "not liable, with no appeal": fact("DecisionEntered", TODAY, outcome="not_liable"),
    "a court's dollar, with no appeal": fact("DecisionEntered", TODAY, outcome="liable", amount="1", kind="court"),
    "withdrawn, with no approver": fact("CitationWithdrawn", TODAY, number="C-1", reason="made up"),
    "withdrawn, on one's own name": fact("CitationWithdrawn", TODAY, number="C-1", reason="no", approved_by="Clerk"),
    "a plan approved months later": fact("PlanApproved", TODAY, until="2026-12-31"),
    "the state, after all": fact("RespondentIdentified", TODAY, respondent="Example LLC", respondent_kind="state"),
    "an inspection dated back": fact("ReinspectionPassed", "2026-11-11T09:00"),
    "a report dated back": fact("ComplianceReported", "2026-11-27T09:00"),
}
APPEAL = fact("AppealFiled", "2026-11-02")
HEARD = fact("HearingHeld", "2026-11-20T10:00", officer="officer", appeared=True)
RULING = fact("DecisionEntered", "2026-11-20T11:00", outcome="liable", amount="500")


def dollar_fines(ledger):
    (pack,) = (each.pack for each in ledger.rules() if each.town == "windsor")
    assert '"250.00"' in pack
    return pack.replace('"250.00"', '"1.00"')
