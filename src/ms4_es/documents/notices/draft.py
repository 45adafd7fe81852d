"""A notice as it is written: what the law engine says of its case, and the passages that notices share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from ms4_es.documents.rendering.balance_table import account_table
from ms4_es.documents.rendering.content import (
    Blanks,
    Block,
    Cell,
    Heading,
    Items,
    Letterhead,
    Paragraph,
    PrivateLink,
    cell,
    clipped,
    facts,
    small,
    strong,
)
from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import RESPONDENT, members
from ms4_es.domain.wording import listed, plain, spoken
from ms4_es.domain.zone import Instant, When, Zone
from ms4_es.errors import Problem
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.ordinance.pack import Cite, Pack, PeriodName
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import state
from ms4_es.law.statement.model import Deadline, Finding, Line, Statement, TimelineEntry, Violation
from ms4_es.law.time.periods import describe_span
from ms4_es.recording.corrections import Attachment

_METHODS = {
    "hand": "By hand",
    "certified_and_first_class": "By certified mail, return receipt requested, and by first class mail",
    "certified_mail": "By certified mail, return receipt requested",
    "first_class_mail": "By first class mail",
    "abode": "By a true and attested copy left at your usual home",
    "business_address": "By delivery to your business address",
    "statutory_agent": "By delivery to your statutory agent",
}


@dataclass(frozen=True, slots=True)
class Notice:
    pdf: bytes
    fact: dict[str, Any]  # to record when it is served. It is empty for a paper that records nothing
    attachment: Attachment
    stops: tuple[Finding, ...]  # the findings that would need a reason before it could be recorded
    cautions: tuple[str, ...]  # for whoever sends it. The notice itself does not show them


def file_name(kind: str, case: str, dated: date) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", f"{kind} {clipped(case, 60)} {dated}") + ".pdf"


def to_the_minute(when: When) -> When:
    return when.replace(second=0, microsecond=0) if isinstance(when, datetime) else when


def day_of(when: When) -> date:
    return when.date() if isinstance(when, datetime) else when


def describe_end(when: When) -> str:
    """Midnight is given as the end of the day that it closes, so that no one counts on the day after."""
    if isinstance(when, datetime) and when.time() == time.min:
        when = when.date() - timedelta(days=1)
    return spoken(when) if isinstance(when, datetime) else f"the end of {spoken(when)}"


@dataclass(slots=True)
class Letter:
    title: str
    pack: Pack
    zone: Zone
    statement: Statement  # of its party alone, at the notice's own time, with the notice served
    entry: TimelineEntry
    party: str
    position: CasePosition  # that party's accounts, its own first
    now: Instant
    description: str | None = None
    goes_to: str | None = None  # "owner" or "respondent", once its opening is written
    link: str | None = None  # the address of its party's own page, if it is to be printed
    missing: dict[str, Problem] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)  # the sections that it cites and the pack only assumes

    @property
    def fields(self) -> dict[str, Any]:
        return self.entry.fields

    def need(self, name: str, value: Any, message: str) -> Any:
        """A required item. Writing goes on without it, so that all that is missing is named at once."""
        if not value:
            self.missing.setdefault(name, Problem("", name, message))
        return value or ""

    def office(self, name: str) -> str:
        fix = "the notice must state it; have a supervisor set the town's letterhead"
        return str(self.need(f"letterhead.{name}", getattr(self.pack.letterhead, name), fix))

    def law(self, cite: Cite) -> str:
        if cite.basis == "assumed" and cite.law not in self.assumed:
            self.assumed.append(cite.law)
        return cite.law

    def earlier(self, type_name: str) -> list[TimelineEntry]:
        return [entry for entry in self.statement.timeline if entry.type == type_name and not entry.voided]

    def deadline(self, rule: str) -> Deadline | None:
        """The one that this notice starts."""
        own = (
            deadline
            for deadline in self.statement.deadlines
            if (deadline.rule, deadline.entries[0]) == (rule, self.entry.entry)
        )
        return next(own, None)

    def within(self, rule: PeriodName) -> str:
        """For instance: within 10 days after you receive this notice (its section)."""
        period = self.pack.periods[rule]
        start = {"receipt": "you receive", "date": "the date of", "postmark": "the postmark on"}[period.runs_from]
        noun = "citation" if self.entry.type == "CitationIssued" else "notice"
        arrives = "so that it arrives " if period.in_time_if == "received" else ""
        return f"{arrives}within {describe_span(period)} after {start} this {noun} ({self.law(period)})"

    def ends(self, rule: PeriodName) -> str:
        """The sentence that gives a period's end, if that is known yet."""
        found = self.deadline(rule)
        return f" You have until {describe_end(found.due)}." if found and found.due else ""

    def goes_to_owner(self, on_costs: bool) -> bool:
        """A paper about costs goes to the owner on record, unless it is for a party in its own name."""
        return on_costs and "party" not in self.fields and self.entry.party == RESPONDENT

    def describe_party(self) -> str:
        """Which party it is for, where the case has several."""
        return f"Party {self.party} in this case" if self.earlier("PartyAdded") else ""

    def addressee(self, *, to_owner: bool) -> tuple[str | None, str | None]:
        """A name and an address."""
        statement = self.statement
        if self.goes_to_owner(to_owner):
            return statement.owner, statement.owner_address
        return statement.respondent, statement.respondent_address

    def opening(self, *, to_owner: bool = False, addressed: bool = False, served: bool = True) -> Iterator[Block]:
        """The letterhead, and who and where it is about. A notice that is not handed over needs an address."""
        statement, head, method = self.statement, self.pack.letterhead, self.fields.get("method")
        role = "owner" if self.goes_to_owner(to_owner) else "respondent"
        self.goes_to = role
        fix = f'record it as "{role.title()} identified", dated no later than the notice'
        if self.earlier("PartyAdded"):
            fix += ", or name the party to bill" if role == "owner" else f", for party {self.party}"
        name, address = self.addressee(to_owner=to_owner)
        name = self.need(role, name, f"the notice must name the {role}; {fix}")
        if addressed or (served and method != "hand"):
            self.need(f"{role}_address", address, f"the notice must give the {role}'s address; {fix}")
        lines = (head.office, ", ".join(head.address), head.contact)
        number = self.fields.get("number")
        yield Letterhead(self.pack.name, (*filter(None, lines),), f"{self.title} {number}" if number else self.title)
        parcel = f" (parcel {statement.parcel_id})" if statement.parcel_id else ""
        yield facts(
            ("To", cell(strong(name), address, small("" if role == "owner" else self.describe_party()))),
            ("Premises", statement.premises + parcel),
            ("Case", statement.case),
            ("Date", spoken(to_the_minute(self.entry.at) if method == "hand" else day_of(self.entry.at))),
            ("Served", _METHODS.get(method or "")),
        )

    def violations(self, chosen: list[Violation] | None = None) -> Iterator[Block]:
        """Those that the notice covers, unless others are chosen."""
        if chosen is None:
            chosen = [
                violation
                for violation in self.statement.violations
                if violation.id in self.fields.get("violations", ())
            ]
            self.need("violations", chosen, "no violation was open at that time; record one, or check the date")
            for violation in chosen:
                fix = f"the notice must say what violation {violation.id} is, and its entry does not; describe it"
                self.need("description", self.description or self._nature(violation), fix)
        yield Heading("The violations" if len(chosen) > 1 else "The violation")
        yield Items(tuple(map(self._violation, chosen)))
        if self.description:
            yield Paragraph(self.description)

    def _nature(self, violation: Violation) -> str | None:
        seen = next(
            sighting.fields for sighting in self._sightings() if sighting.fields.get("violation") == violation.id
        )
        return violation.description or seen.get("category") or seen.get("provision")

    def _sightings(self) -> list[TimelineEntry]:
        return self.earlier("DischargeObserved") + self.earlier("ViolationFound")

    def _violation(self, violation: Violation) -> Cell:
        title = strong(f"Violation {violation.id}: {plain(violation.title)} ({violation.law})")
        return cell(title, violation.description, f"Found on {spoken(violation.observed)}.")

    def remedy(self, law: str) -> Iterator[Block]:
        yield Heading("What you must do")
        yield Paragraph(
            self.need("remedy", self.fields.get("remedy"), f"the notice must state the steps to take ({law})")
        )

    def account(self) -> Iterator[Block]:
        yield account_table(
            self.statement, f"Balance at {describe_end(to_the_minute(self.statement.as_of))}", working=False
        )

    def where_to_pay(self) -> str:
        return f"Make payment out to {self.office('payable_to')}, and send it to {self.office('remit_to')}."

    def right_to_contest(self) -> Iterator[Block]:
        yield Heading("Your right to a hearing")
        yield Paragraph(
            f"You may contest your liability before a hearing officer. To do so, "
            f"deliver a written demand, in person or by mail, "
            f"{self.within('hearing_request')} to {self.office('appeals_to')}.{self.ends('hearing_request')}"
        )
        yield Paragraph(
            "If you demand no hearing, an assessment and a judgment will be entered against you. "
            "That judgment may issue with no further notice to you.",
            "strong",
        )

    def right_to_appeal(self, what: str) -> Iterator[Block]:
        if self.entry.type == "NoticeServed" and "notice_appeal" in self.pack.periods:
            yield Heading("Your right to appeal")
            yield Paragraph(
                f"You may appeal this {what}. Write to {self.office('appeals_to')} "
                f"{self.within('notice_appeal')}.{self.ends('notice_appeal')}"
            )
        elif section := self.pack.sections.get("appeal"):
            yield Heading("Your right to appeal")
            yield Paragraph(
                f"You have the right to appeal this {what}, by the procedure that {self.law(section)} names. "
                + (f"{section.note} " if section.note else "")
                + f"Write to {self.office('appeals_to')}."
            )

    def own_page(self) -> Iterator[Block]:
        """A letter to the owner on record has none, since the owner may not be the party."""
        if self.link and self.goes_to == "respondent":
            yield PrivateLink(
                "Your case online.",
                "Scan this code, or type the address, to see what you owe and why, and to report that you have "
                "corrected a violation.",
                "Keep the address private: anyone who has it can write in your name. The town's file copy omits it.",
                self.link,
            )

    def signature(self) -> Blanks:
        signer = ", ".join(filter(None, [self.fields.get("by"), self.pack.letterhead.signer]))
        return Blanks(f"For the {self.pack.name}:", (signer or "Signature", "Date signed"))


def letter_for(
    title: str, case: Case, town: Town, known_at: int, entry: TimelineEntry, party: str, when: When | None = None
) -> Letter:
    """The letter to one party, from the case as of the entry's time, or as of `when`."""
    statement, now = state(case, town, when or entry.at, known_at, party=party), town.zone.through(when or entry.at)
    position = CaseFile(case, town).at(now).owed_by(party)
    lines, as_found = (tuple(map(_for_its_party, lines)) for lines in (statement.lines, statement.lines_as_found))
    statement = replace(statement, lines=lines, lines_as_found=as_found)
    return Letter(title, town.pack_at(now), town.zone, statement, entry, party, position, now)


def _for_its_party(line: Line) -> Line:
    """Every line in a letter is its reader's, so the ledger's numbers for parties are left off."""
    title = re.sub(rf" \(part(y|ies) {re.escape(line.party)}\)$", "", line.title)
    return replace(line, title=f"{title} (joint bill)" if len(members(line.party)) > 1 else title)


def cautions_for(letter: Letter, *, shown: bool) -> Iterator[str]:
    if letter.pack.letterhead.basis == "assumed":
        yield "The letterhead and its addresses are assumed. Have a supervisor set the letterhead first."
    if letter.describe_party() and not letter.fields.keys() & {"party", "parties"}:
        yield f"The case has several parties, and this is for party {letter.entry.party}. Name another if it is theirs."
    if letter.assumed:
        yield f"The notice cites {listed(letter.assumed)}, which the town's rules only assume. Have that confirmed."
    if not shown:
        yield (
            "This machine's fonts lack some characters, so each is printed as its Unicode number, such as [U+6C34]. "
            "If they belong to a name, install a font for its script, such as one of Noto's, and draft it again."
        )
    for finding in letter.statement.findings:  # an officer also sees what the ledger raises against earlier acts
        own = finding.entries[0] == letter.entry.entry
        if (not own and letter.entry.type == "DecisionEntered") if finding.level == "unlawful" else own:
            yield f"{finding.message} ({finding.law})"


def parties_served(entry: TimelineEntry) -> list[str]:
    """A paper about a joint bill goes to each party that owes it, unless it names one."""
    named = entry.fields.get("party") if "parties" not in entry.fields else None
    return [named] if named else members(entry.party or RESPONDENT)
