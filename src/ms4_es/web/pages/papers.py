"""Which paper a party's debt calls for next, and the address of each."""

from ms4_es.documents.notices.stating import PaperKind, papers_for
from ms4_es.law.statement.model import Deadline, Party, Statement
from ms4_es.reports.today import SAVED_BY
from ms4_es.web.auth import Visit
from ms4_es.web.responses.links import case_link, link


def paper_link(kind: str, case: str, party: str | None = None, draft: str | None = None) -> str:
    if kind == "filing":
        return case_link(case, "filings", party=party)
    if kind == "certificate":
        return case_link(case, "papers/certificate", party=party)
    return link(f"/notices/{kind}", case=case, party=None if party == "1" else party, draft=draft)


def _deadlines(statement: Statement, party: Party, status: str) -> list[Deadline]:
    return [deadline for deadline in statement.deadlines if (deadline.party, deadline.status) == (party.id, status)]


def saving_papers(statement: Statement) -> dict[str, str | None]:
    """For each party, the paper that saves what is barred next."""
    saving = {}
    for party in statement.parties:
        limits = (deadline.rule for deadline in _deadlines(statement, party, "open") if deadline.due)
        saving[party.id] = next((SAVED_BY[rule] for rule in limits if rule in SAVED_BY), None)
    return saving


def collection_papers(visit: Visit, statement: Statement) -> list[tuple[PaperKind, Party]]:
    """The certificate after a notice that went unanswered, and the record once an assessment's notice is mailed."""
    kinds, offered = {kind.name: kind for kind in visit.ledger.ask(papers_for, statement.case)}, []
    decided = {
        entry.party: entry.entry for entry in statement.timeline if entry.type == "DecisionEntered" and not entry.voided
    }
    for party in (party for party in statement.parties if party.standing.established):
        lapsed = [
            right.entries[0] for right in _deadlines(statement, party, "lapsed") if right.rule == "hearing_request"
        ]
        if "certificate" in kinds and max(lapsed, default=0) > decided.get(party.id, 0):
            offered.append((kinds["certificate"], party))
        to_file = any(deadline.rule == "court_filing" for deadline in _deadlines(statement, party, "open"))
        if "filing" in kinds and to_file and visit.account.may_record("AssessmentFiled"):
            offered.append((kinds["filing"], party))
    return offered
