"""What someone can do in a case, each with the address of its one form."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from ms4_es.documents.notices.drafting import NOTICES, kinds_for, pack_today
from ms4_es.documents.notices.stating import papers_for
from ms4_es.domain.case.parties import members
from ms4_es.domain.catalog import FACT_TYPES, fields_of, title_of
from ms4_es.hearings.hearing_view import sitting_in
from ms4_es.law.statement.model import Party, Statement
from ms4_es.reports.submissions import KINDS, open_submissions
from ms4_es.web.auth import Visit
from ms4_es.web.forms.fields import name_of
from ms4_es.web.pages.papers import paper_link
from ms4_es.web.responses.links import case_link, link

MOST_PARTIES = 6  # in a larger case, the next steps are not worked out for each party
WITH_LETTERS = {kind.fact_type for kind in NOTICES.values()} | {"TerminationNoticeServed"}
NO_LETTER = "This only records it: the ledger writes no such letter for this town."
_AT_THE_HEARING = ("HearingHeld", "HearingContinued", "DecisionEntered")
_HEARING_STEPS = (*_AT_THE_HEARING, "HearingScheduled", "AppearanceEntered", "ExhibitRuled")


@dataclass(frozen=True)
class Step:
    title: str
    about: str
    address: str

    def titled(self, title: str) -> Self:
        return replace(self, title=title)


class Steps:
    """The steps that one account may take in one case."""

    def __init__(self, visit: Visit, statement: Statement) -> None:
        self._visit, self._statement = visit, statement
        self._pack = visit.ledger.ask(pack_today, statement.case)
        self._letters = visit.ledger.ask(kinds_for, statement.case)
        self._writes_filings = any(kind.name == "filing" for kind in visit.ledger.ask(papers_for, statement.case))
        self._citation_is_the_notice = all(kind.fact_type != "NoticeServed" for kind in self._letters)
        self._sitting_of = cache(lambda party: visit.ledger.ask(sitting_in, statement.case, party, None))

    def recording(self, type_name: str, party: str | None = None) -> list[Step]:
        """The forms that record this type of fact. Payments, notices, filings and hearings have their own pages."""
        case, account = self._statement.case, self._visit.account
        if not account.may_record(type_name):
            return []
        if type_name == "FinePaid":
            address = link("/record/ReceiptTaken", town=self._statement.town, case=case)
            return [Step("Take a payment", "Records it, and makes the receipt.", address)]
        if type_name == "AssessmentFiled" and self._writes_filings and self._is_one_party(party):
            about = "Makes the record for the court, and records its filing."
            return [Step("File the assessment in court", about, paper_link("filing", case, party))]
        letters = [
            Step(kind.title, kind.effect(self._pack), link(f"/notices/{kind.name}", case=case, party=party))
            for kind in self._letters
            if kind.fact_type == type_name and account.may_record("EvidenceAttached")
        ]
        if letters and not (type_name == "DecisionEntered" and self.at_the_hearing(type_name, party)):
            return letters
        address = self.at_the_hearing(type_name, party) or link(f"/record/{type_name}", case=case, party=party)
        about = f"{FACT_TYPES[type_name].__doc__} {NO_LETTER if type_name in WITH_LETTERS and not letters else ''}"
        return [Step(title_of(type_name), about.strip(), address)]

    def at_the_hearing(self, type_name: str, party: str | None) -> str | None:
        """The address of a step of a hearing that awaits its decision. With several hearings, that of their list."""
        if type_name not in _HEARING_STEPS or not ((sitting := self._sitting_of(party)) and sitting.pending):
            return None
        if type_name == "DecisionEntered" and not self._is_one_party(party):
            return None  # it may be a default, against a party that asked for no hearing
        if sum(party is None or party in members(debtor) for debtor, _, _ in sitting.matters) > 1:
            return case_link(self._statement.case, "hearings", party=party)
        return case_link(self._statement.case, "hearings", party=sitting.party, kind=sitting.kind, step=type_name)

    def _is_one_party(self, party: str | None) -> bool:
        return bool(party) or len(self._statement.parties) == 1

    def likely(self) -> list[Step]:
        """The most likely comes first. No notice can go out until it is known who is responsible."""
        statement, steps = self._statement, [*self._by_the_law()]
        if statement.status != "closed" and not statement.respondent:
            named = self.recording("RespondentIdentified", "1" if len(statement.parties) > 1 else None)
            place = 0 if statement.violations else len(steps)
            steps[place:place] = [step.titled("Name the respondent") for step in named]
        return [*self._answers(), *dict.fromkeys(steps)]

    def _answers(self) -> Iterator[Step]:
        """What was sent online comes first. Typed in again, it would count from a later time."""
        for sent in self._visit.ledger.ask(open_submissions, self._statement.case):
            if sent.status == "waiting" and self._visit.account.may_record(KINDS[sent.kind][1]):
                about = "It was sent online. Once accepted, it counts from the time that it was sent."
                yield Step(f"Answer the {sent.title.lower()}", about, f"/submissions/{sent.receipt}")

    def _by_the_law(self) -> Iterator[Step]:
        statement = self._statement
        if not 1 < len(statement.parties) <= MOST_PARTIES:
            for type_name in statement.next_steps:
                yield from self._first_for(statement, type_name)
            return
        own = [(party, self._visit.ledger.statement(statement.case, party=party.id)) for party in statement.parties]
        ranked = [(rank, name, party, view) for party, view in own for rank, name in enumerate(view.next_steps)]
        for _, type_name, party, view in sorted(ranked, key=lambda item: item[0]):
            if "party" not in fields_of(FACT_TYPES[type_name]) or type_name == "FinePaid":
                yield from self._first_for(statement, type_name) if type_name in statement.next_steps else ()
            elif not party.released or party.unpaid:
                yield from (
                    step.titled(f"{step.title}: {name_of(party)}") for step in self._first_for(view, type_name, party)
                )

    def _first_for(self, statement: Statement, type_name: str, party: Party | None = None) -> list[Step]:
        if type_name == "NoticeServed" and "CitationIssued" in statement.next_steps and self._citation_is_the_notice:
            return []
        steps = self.recording(type_name, party.id if party else None)[:1]
        appeals = [entry for entry in statement.timeline if entry.type == "AppealFiled" and not entry.voided]
        if steps and type_name in _AT_THE_HEARING and appeals and appeals[-1].fields["kind"] != "court":
            address = case_link(statement.case, "hearings", party=party and party.id)
            return [Step("Hold the hearing", "Appearances, exhibits and the decision.", address)]
        return steps
