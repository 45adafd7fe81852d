"""What led to a decision: the steps, who appeared, the exhibits and the facts found."""

from collections.abc import Iterator

from ms4_es.documents.notices.draft import Letter, day_of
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
    strong,
)
from ms4_es.documents.rendering.rulings import describe_ruling, findings_of_fact, rulings_in
from ms4_es.domain.events import EvidenceAttached
from ms4_es.domain.wording import brief, plain, sentence, spoken, violations_named
from ms4_es.law.statement.model import TimelineEntry

_STEPS = {
    "CitationIssued": "The town issued citation {number} for {violations}, served {method}.",
    "CitationServed": "{number} was served again, {method}.",
    "CitationWithdrawn": "The town withdrew citation {number}.",
    "CostsBilled": "The town billed the costs of abatement, in bill {number}.",
    "DeliveryConfirmed": "{number} was received.",
    "DeliveryFailed": "{number} came back undelivered.",
    "DemandNoticeSent": "The town sent notice of the unpaid citation, and of the right to a hearing.",
    "TerminationNoticeServed": "The town served notice that access to the storm sewer system would end.",
    "AppealFiled": "The respondent {appeal}.",
    "AppealWithdrawn": "The respondent withdrew the appeal.",
    "HearingScheduled": "The town gave notice of a hearing on {hearing_at}.",
    "HearingContinued": "The hearing was continued to {hearing_at}.",
    "HearingHeld": "The hearing was held, before {officer}.",
    "DecisionEntered": "An earlier decision was entered: {outcome}.",
    "DecisionVacated": "The decision in entry {entry} was vacated.",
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
    "DischargeObserved": "A discharge was seen (violation {violation}).",
    "ViolationFound": "A violation of section {provision} was found (violation {violation}).",
    "SpillDiscovered": "A release was discovered.",
    "SourceConfirmed": "The town confirmed the source of {violations}.",
    "NoticeServed": "The town served {notice} on {violations}, {method}.",
    "PlanSubmitted": "The respondent submitted a plan for correcting {violations}.",
    "PlanApproved": "The town approved the plan, with time until {until}.",
    "PlanRejected": "The town rejected the plan.",
    "ComplianceReported": "The respondent reported in writing that it had corrected {violations}.",
    "ReinspectionFailed": "A re-inspection found {violations} uncorrected.",
    "ReinspectionPassed": "A re-inspection found {violations} corrected.",
    "AbatementCompleted": "The town finished abating {violations}.",
    "PartyReleased": "The respondent's tie to the premises ended: {reason}",
    "AccrualExcused": "The town excused the time from {since} to {until}.",
}


class Proceedings:
    def __init__(self, letter: Letter) -> None:
        self.letter = letter
        self.live = [
            entry for entry in letter.statement.timeline if not entry.voided and entry.entry != letter.entry.entry
        ]
        self.kind, number = letter.fields["kind"], letter.fields.get("number")
        withdrawn = {entry.fields["number"] for entry in letter.earlier("CitationWithdrawn")}
        self.citations = [
            entry
            for entry in letter.earlier("CitationIssued")
            if entry.fields["number"] not in withdrawn and number in (None, entry.fields["number"])
        ]
        cited = {name for citation in self.citations for name in citation.fields.get("violations", ())}
        self.violations = [
            violation for violation in letter.statement.violations if violation.id in cited or not self.citations
        ]
        self.hearings = [entry for entry in letter.earlier("HearingHeld") if entry.fields["kind"] == self.kind]
        sitting = [*letter.earlier("FactFound"), *letter.earlier("ExhibitRuled"), *self.hearings]
        self.officer: str | None = letter.fields.get("by") or (sitting[-1].fields["officer"] if sitting else None)

    def steps(self) -> Iterator[Block]:
        steps = [self._told(entry, _STEPS) for entry in self.live if entry.type in _STEPS]
        yield Items((*steps,)) if steps else Paragraph("No citation, appeal or hearing is on record.")

    def appearances(self) -> Iterator[Block]:
        for hearing in self.hearings:
            came = "appeared" if hearing.fields["appeared"] else "did not appear"
            yield Paragraph(f"On {spoken(hearing.at)}, before {hearing.fields['officer']}, the respondent {came}.")
        rows = [
            (
                cell(brief(day_of(entry.at))),
                cell(entry.fields["name"]),
                cell(f"{sentence(entry.fields['capacity'])}, for the {entry.fields['side']}"),
            )
            for entry in self.letter.earlier("AppearanceEntered")
            if entry.fields["kind"] == self.kind
        ]
        if rows:
            yield Table((Column("Date", 16), Column("Who appeared", 44), Column("As", 40)), (*rows,))
        elif not self.hearings:
            yield Paragraph("No hearing is on record, and so no appearance.")

    def exhibits(self) -> Iterator[Block]:
        """Those that were ruled on, and those on file by then, but not the papers served on another party."""
        statement, rulings = self.letter.statement, rulings_in(self.letter.statement)
        own = {None, *(entry.entry for entry in statement.timeline)} - {self.letter.entry.entry}
        on_file = {entry.entry for entry in self.live if entry.fields.get("entry") in own}
        rows = [
            (
                cell(str(number)),
                cell(fact.description or fact.filename, small(fact.filename if fact.description else "")),
                cell(brief(day_of(self.letter.zone.read(fact.at)))),
                cell(*(describe_ruling(statement, entry) for entry in rulings.get(number, ())))
                or cell(small("None on record")),
            )
            for number, fact in self.letter.case.live()
            if isinstance(fact, EvidenceAttached) and (number in on_file or number in rulings)
        ]
        columns = (Column("Exhibit", 10), Column("What it is", 40), Column("Dated", 15), Column("Ruling", 35))
        if not rows:
            yield Paragraph("No exhibit is on record.")
        elif rulings:
            yield Table(columns, (*rows,))
        else:
            yield Paragraph("These were on file. No ruling that admits or excludes any of them is on record:")
            yield Table(columns[:3], tuple(row[:3] for row in rows))

    def findings(self) -> Iterator[Block]:
        found = [*findings_of_fact(self.letter.statement, self.letter.zone)]
        if corrected := self.letter.fields.get("corrected_at"):
            names = violations_named(violation.id for violation in self.violations if violation.status != "dismissed")
            found.append(cell(f"The correction of {names} was made on {spoken(self.letter.zone.read(corrected))}."))
        if found:
            yield Items((*found,), numbered=True)
            yield Paragraph("Apart from what is found above, the decision takes these facts from the town's record:")
        else:
            yield Paragraph("No finding departs from the town's record. The decision takes these facts from it:")
        conduct = tuple(self._told(entry, _CONDUCT) for entry in self.live if entry.type in _CONDUCT)
        yield Items(conduct, numbered=not found)

    def _told(self, entry: TimelineEntry, sentences: dict[str, str]) -> Cell:
        fields, zone = dict(entry.fields), self.letter.zone
        fields |= {name: brief(zone.read(fields[name])) for name in ("hearing_at", "since", "until") if name in fields}
        fields |= {
            "violations": violations_named(fields.get("violations", ())),
            "method": _SERVED.get(method := fields.get("method", ""), f"by {plain(method)}"),
            "notice": "an order" if fields.get("kind") == "order" else "a notice to correct",
            "appeal": _APPEALS.get(fields.get("kind", "")),
            "outcome": plain(fields.get("outcome", "")),
        }
        said = [
            stopped(sentences[entry.type].format_map(fields)),
            stopped(fields.get("description", "")),
            f"(Entry {entry.entry})",
        ]
        otherwise = strong("Found otherwise: see the findings of fact.") if entry.found_by else None
        return cell(f"{brief(entry.at)}. {' '.join(filter(None, said))}", otherwise)
