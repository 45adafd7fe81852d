"""What led to a decision: the steps, who appeared, the exhibits and the facts found."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from ms4_es.documents.notices.draft import Letter, day_of
from ms4_es.documents.notices.wording import standing_citations
from ms4_es.documents.rendering.content import (
    Block,
    Cell,
    Column,
    Items,
    Paragraph,
    Table,
    cell,
    small,
    stopped,
)
from ms4_es.documents.rendering.rulings import rulings_in
from ms4_es.domain.case.exhibits import exhibit_numbers
from ms4_es.domain.case.parties import members
from ms4_es.domain.catalog import given_fields
from ms4_es.domain.events import Event, EvidenceAttached, ReinspectionPassed
from ms4_es.domain.wording import MONTHS, brief, clock_time, plain, sentence, spoken, violations_named
from ms4_es.domain.zone import When
from ms4_es.law.ordinance.rules import READINGS
from ms4_es.law.statement.model import TimelineEntry

_STEPS = {
    "CitationIssued": "the town issued citation {number} for {violations}, served {method}.",
    "CitationServed": "{paper} was served again, {method}.",
    "CitationWithdrawn": "the town withdrew citation {number}.",
    "CostsBilled": "the town billed the costs of abatement, in bill {number}.",
    "DeliveryConfirmed": "{paper} was received.",
    "DeliveryFailed": "{paper} came back undelivered.",
    "DemandNoticeSent": "the town sent notice of the unpaid citation, and of the right to a hearing.",
    "TerminationNoticeServed": "the town served notice that access to the storm sewer system would end.",
    "AppealFiled": "{who} {appeal}.",
    "AppealWithdrawn": "{who} withdrew the appeal.",
    "HearingScheduled": "the town gave notice of a hearing on {hearing_at}.",
    "HearingContinued": "the hearing was continued to {hearing_at}.",
    "HearingHeld": "the hearing was held, before {officer}.",
    "DecisionEntered": "an earlier decision was entered: {outcome}.",
    "DecisionVacated": "an earlier decision was vacated.",
}
_APPEALS = {
    "hearing": "demanded a hearing",
    "court": "appealed to the court",
    "abatement_cost": "protested the costs",
    "suspension": "petitioned for a hearing on access",
    "order": "appealed the order",
}
_SERVED = {
    "hand": "by hand",
    "certified_and_first_class": "by certified and first class mail",
    "abode": "at the respondent's home",
    "business_address": "at the respondent's business address",
    "statutory_agent": "on the respondent's statutory agent",
}
_CONDUCT = {
    "DischargeObserved": "a discharge was seen (violation {violation}).",
    "ViolationFound": "a violation of section {provision} was found (violation {violation}).",
    "SpillDiscovered": "a release was discovered.",
    "SourceConfirmed": "the town confirmed the source of {violations}.",
    "NoticeServed": "the town served {notice} {violations}, {method}.",
    "PlanSubmitted": "the respondent submitted a plan for correcting {violations}.",
    "PlanApproved": "the town approved the plan, with time until {until}.",
    "PlanRejected": "the town rejected the plan.",
    "ComplianceReported": "the respondent reported in writing that it had corrected {violations}.",
    "ReinspectionFailed": "a re-inspection found {violations} uncorrected.",
    "ReinspectionPassed": "a re-inspection found {violations} corrected.",
    "Corrected": "the respondent corrected {violations}.",
    "AbatementCompleted": "the town finished abating {violations}.",
    "PartyReleased": "the respondent's tie to the premises ended: {reason}",
    "AccrualExcused": "the town excused the time from {since} to {until}.",
}


class Proceedings:
    def __init__(self, letter: Letter) -> None:
        self.letter = letter
        self.live = [
            entry for entry in letter.statement.timeline if not entry.voided and entry.entry != letter.entry.entry
        ]
        self.kind, number = letter.fields["kind"], letter.fields.get("number")
        self.citations = [entry for entry in standing_citations(letter) if number in (None, entry.fields["number"])]
        cited = {name for citation in self.citations for name in citation.fields.get("violations", ())}
        self.violations = [
            violation for violation in letter.statement.violations if violation.id in cited or not self.citations
        ]
        self.hearings = [entry for entry in letter.earlier("HearingHeld") if entry.fields["kind"] == self.kind]
        by_officer = [*letter.earlier("FactFound"), *letter.earlier("ExhibitRuled"), *self.hearings]
        self.officer: str | None = letter.fields.get("by") or (by_officer[-1].fields["officer"] if by_officer else None)
        self._as_found = {act.entry: act.fact for act in letter.position.record.acts if act.found_in}
        self._entries = {entry.entry: entry for entry in self.live}

    def steps(self) -> Iterator[Block]:
        """Those of this matter. One that the officer found otherwise is among the findings of fact."""
        steps = [
            cell(self._recorded(entry))
            for entry in self.live
            if entry.type in _STEPS and not entry.found_by and self._is_in_this_matter(entry)
        ]
        yield Items((*steps,)) if steps else Paragraph("No citation, appeal or hearing is on record.")

    def _is_in_this_matter(self, entry: TimelineEntry) -> bool:
        if entry.type == "CostsBilled":
            return bool(self.kind == "abatement_cost")
        return entry.fields.get("kind", self.kind) in (self.kind, "court")

    def appearances(self) -> Iterator[Block]:
        for hearing in self.hearings:
            came, when = "appeared" if hearing.fields["appeared"] else "did not appear", spoken(day_of(hearing.at))
            yield Paragraph(f"On {when}, before {hearing.fields['officer']}, the respondent {came}.")
        people = dict.fromkeys(
            f"{entry.fields['name']}, {entry.fields['capacity']}, for the {entry.fields['side']}"
            for entry in self.letter.earlier("AppearanceEntered")
            if entry.fields["kind"] == self.kind
        )
        if people:
            yield Items(tuple(map(cell, people)))
        elif not self.hearings:
            yield Paragraph("No hearing is on record, and so no appearance.")

    def exhibits(self) -> Iterator[Block]:
        """Those that were ruled on, and those on file by then, but not the papers served on another party."""
        statement, rulings = self.letter.statement, rulings_in(self.letter.statement)
        own = {None, *(entry.entry for entry in statement.timeline)} - {self.letter.entry.entry}
        on_file = {entry.entry for entry in self.live if entry.fields.get("entry") in own}
        numbers = exhibit_numbers(self.letter.position.case)
        files = [
            (number, fact)
            for number, fact in self.letter.position.case.live()
            if isinstance(fact, EvidenceAttached) and (number in on_file or number in rulings)
        ]
        rows = [
            (
                cell(str(numbers[number])),
                cell(fact.description or fact.filename),
                cell(brief(day_of(self.letter.zone.read(fact.at)))),
                cell(*map(_describe_ruling, rulings.get(number, ()))) or cell("Not ruled on"),
            )
            for number, fact in sorted(files, key=lambda file: numbers[file[0]])
        ]
        columns = (Column("Exhibit", 9), Column("What it is", 40), Column("Dated", 16), Column("Ruling", 35))
        yield Table(columns, (*rows,)) if rows else Paragraph("No exhibit is on record.")

    def findings(self) -> Iterator[Block]:
        """The facts in the order found. Where one departs from the town's record, it says how and why."""
        found = [finding for entry in self.live if (finding := self._finding(entry))]
        if corrected := self.letter.fields.get("corrected_at"):
            names = violations_named(violation.id for violation in self.violations if violation.status != "dismissed")
            found.append(cell(_dated(self.letter.zone.read(corrected), f"the respondent corrected {names}.")))
        for reading in self.letter.earlier("ReadingTaken"):
            answer = READINGS[reading.fields["reading"]][reading.fields["answer"]]
            found.append(cell(f"The ordinance leaves a question open. I read it so that {answer}.", _reason(reading)))
        yield Items((*found,), numbered=True) if found else Paragraph("No fact about conduct is on record.")

    def _finding(self, entry: TimelineEntry) -> Cell:
        fact, reasons = (
            self._as_found.get(entry.entry),
            [_reason(self._entries[n]) for n in entry.found_by if n in self._entries],
        )
        if entry.type == "OmissionFound" and fact:
            return cell(self._found(entry, fact), small("The town has no record of this."), _reason(entry))
        if entry.found_by and fact:
            return cell(self._found(entry, fact), small(f"The town's version: {self._recorded(entry)}"), *reasons)
        if entry.found_by:
            return cell(f"This, which the town recorded, did not happen: {self._recorded(entry)}", *reasons)
        return cell(self._recorded(entry)) if entry.type in _CONDUCT else ()

    def _recorded(self, entry: TimelineEntry) -> str:
        return _dated(entry.at, self._sentence(entry, entry.type, entry.fields) or _unworded(entry.summary))

    def _found(self, entry: TimelineEntry, fact: Event) -> str:
        """Nobody finds that the town came to look, only that the violation had ended."""
        supplied = entry.type == "OmissionFound" and isinstance(fact, ReinspectionPassed)
        text = self._sentence(entry, "Corrected" if supplied else type(fact).__name__, given_fields(fact))
        return _dated(entry.happened, text or _unworded(entry.as_found or ""))

    def _sentence(self, entry: TimelineEntry, type_name: str, given: Mapping[str, Any]) -> str | None:
        if not (wording := _STEPS.get(type_name) or _CONDUCT.get(type_name)):
            return None
        fields, zone = dict(given), self.letter.zone
        fields |= {name: _at(zone.read(fields[name])) for name in ("hearing_at", "since", "until") if name in fields}
        joint = members(entry.party or "")
        actor = fields.get("party") or joint[0] if joint[1:] else self.letter.party
        fields |= {
            "violations": violations_named(fields.get("violations", ())),
            "method": _SERVED.get(method := fields.get("method", ""), f"by {plain(method)}"),
            "notice": "an order on" if fields.get("kind") == "order" else "a notice to correct",
            "paper": self._paper(fields.get("number")),
            "appeal": _APPEALS.get(fields.get("kind", "")),
            "outcome": plain(fields.get("outcome", "")),
            "who": "the respondent" if actor == self.letter.party else f"{self._name_of(actor)}, who shares the bill,",
        }
        return f"{stopped(wording.format_map(fields))} {stopped(fields.get('description', ''))}".strip()

    def _paper(self, number: str | None) -> str:
        for type_name, noun in (("CitationIssued", "citation"), ("CostsBilled", "bill")):
            if any(entry.fields["number"] == number for entry in self.letter.earlier(type_name)):
                return f"{noun} {number}"
        return f"notice {number}" if number else "the notice"

    def _name_of(self, party: str) -> str:
        names = {added.fields["party"]: added.fields["name"] for added in self.letter.earlier("PartyAdded")}
        return str(names.get(party, f"party {party}"))


def _at(when: When) -> str:
    day = f"{MONTHS[when.month - 1]} {when.day}, {when.year}"
    return f"{day}, at {clock_time(when.replace(second=0))}" if isinstance(when, datetime) else day


def _dated(when: When, clause: str) -> str:
    return f"On {_at(when)}, {clause}"


def _unworded(summary: str) -> str:
    return stopped(f"this took place: {summary}")


def _reason(finding: TimelineEntry) -> str:
    return stopped(f"Reason: {finding.fields['reason']}")


def _describe_ruling(ruling: TimelineEntry) -> str:
    fields = ruling.fields
    offered = f", offered by the {fields['offered_by']}" if "offered_by" in fields else ""
    return sentence(fields["ruling"]) + offered + (f": {fields['reason']}" if "reason" in fields else "")
