"""Prices every combination of some contentions. Nothing is stored."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import reduce
from itertools import combinations
from operator import or_

from ms4_es.domain.case import Case
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.case.consistency import impossibilities
from ms4_es.domain.case.found import FOUND_OTHERWISE, HEARING_FINDINGS, finding_otherwise
from ms4_es.domain.case.parties import Debtors, is_personal, members
from ms4_es.domain.case.scenario import Scenario
from ms4_es.domain.catalog import title_of
from ms4_es.domain.events import HearingFinding
from ms4_es.domain.money import decimal
from ms4_es.domain.wording import quoted
from ms4_es.errors import Problem, Refused
from ms4_es.hearings.answers import Version, WhatIf
from ms4_es.hearings.contentions import Contention, read_contentions
from ms4_es.hearings.sensitivity import Combination, weights_of
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.findings import Finding
from ms4_es.law.review import Findings, findings_at
from ms4_es.law.statement.build import known_party, state
from ms4_es.law.statement.model import Statement, money_of
from ms4_es.law.versions import parties_being_heard
from ms4_es.session import AsOf, KnownAt, LedgerSession

Faults = dict[tuple[int, str], tuple[AnyFact, str]]  # by entry and field: the fact at fault, and why


class Contest:
    """A case at one time, on what was known at one entry, and the contentions about it."""

    def __init__(
        self,
        session: LedgerSession,
        case: str,
        contentions: Iterable[object],
        *,
        as_of: AsOf = None,
        known_at: KnownAt = None,
        party: str | None = None,
        shown: Callable[[Case], Case] = lambda case: case,
    ) -> None:
        with session.database.reading():
            self.case, self.town, self.known_at = session.case(case, known_at)
            self.case = shown(self.case)
            asked = session.as_of(as_of, self.town.zone)
            self.contentions = read_contentions(session, self.case, self.town, self.known_at, contentions)
        self.now = self.town.zone.through(asked)
        self.as_of = self.town.zone.local(self.now) if isinstance(asked, datetime) else asked
        file = CaseFile(self.case, self.town)
        self.recorded = file.at(self.now)
        self.party = known_party(self.recorded, party) if party else None
        self.being_heard = parties_being_heard(file.latest.record)
        self._scenarios = [self._scenario(place, contention) for place, contention in enumerate(self.contentions, 1)]
        self._conflicts = {
            (one, other): why
            for one, other in combinations(range(len(self.contentions)), 2)
            if (why := self.contentions[one].conflict_with(self.contentions[other]))
        }
        self._assumed = {contention.fact[0]: contention.name for contention in self.contentions if contention.fact}
        self._positions = {(): self.recorded} | dict[Combination, CasePosition]()
        self._faults: dict[Combination, Faults] = {}
        self._findings_on_record = self._findings(self.recorded)

    @property
    def binds_its_party(self) -> bool:
        """Whether a reading that is adopted now would hold for the party that was asked about."""
        return not (self.party and self.being_heard) or self.party in self.being_heard

    def _scenario(self, place: int, contention: Contention) -> Scenario:
        """A finding outranks a changed entry. So to contest what is already found is to assume a later finding."""
        if contention.reading and self.being_heard:  # it is priced for those whom adopting it would bind
            return contention.scenario.only_for(self.being_heard if self.binds_its_party else [self.party or ""])
        entry, standing = contention.entry, self.recorded.record.of(*HEARING_FINDINGS)
        if not (entry and any(isinstance(a.fact, FOUND_OTHERWISE) and a.fact.entry == entry.entry for a in standing)):
            return contention.scenario
        made = {"at": standing[-1].fact.at, "officer": "the hearing officer", "reason": contention.name}
        found = finding_otherwise(entry.entry, entry.fact, contention.changes)
        first = self.known_at + len(self.contentions) + 2 * place
        return Scenario(assumed=tuple((n, kind(**made, **fields)) for n, (kind, fields) in enumerate(found, first)))

    def scenario(self, chosen: Combination) -> Scenario:
        return reduce(or_, (self._scenarios[place] for place in chosen), Scenario())

    def position(self, chosen: Combination) -> CasePosition:
        if chosen not in self._positions:
            self._positions[chosen] = CaseFile(self.case, self.town, self.scenario(chosen)).at(self.now)
        return self._positions[chosen]

    def acts(self, chosen: Combination) -> list[AnyFact]:
        """A version's facts, as any findings of fact leave them."""
        acts = self.position(chosen).record.acts
        if not self.party:
            return [*acts]
        debtors = Debtors(acts)
        return [act for act in acts if not is_personal(act.fact) or self.party in members(debtors.of(act.fact))]

    def statement(self, chosen: Combination) -> Statement:
        return state(self.case, self.town, self.as_of, self.known_at, party=self.party, scenario=self.scenario(chosen))

    def answer(self, *, strict: bool = True) -> WhatIf:
        """If `strict`, it raises Refused for a contention that is true in no combination."""
        places = range(len(self.contentions))
        versions = {}
        for size in range(len(places) + 1):
            for chosen in combinations(places, size):
                versions[chosen] = self.version(chosen)
                self._positions = {(): self.recorded}
        if problems := [
            Problem(f"contention {place + 1} ({quoted(contention.name)})", "", versions[place,].impossible[0])
            for place, contention in enumerate(self.contentions)
            if strict and all(version.impossible for chosen, version in versions.items() if place in chosen)
        ]:
            raise Refused(problems)
        weights = weights_of(self.contentions, versions)
        return WhatIf(self.case.id, self.as_of, self.known_at, self.party, (*weights,), (*versions.values(),))

    def version(self, chosen: Combination) -> Version:
        names = tuple(self.contentions[place].name for place in chosen)
        if impossible := [*self._conflicts_in(chosen)] or [*self._own_faults(chosen)]:
            return Version(names, impossible=(*impossible,))
        position, on_record = self.position(chosen), self._findings_on_record
        totals, findings = self._owed(position).totals(self.now), self._findings(position)
        return Version(
            assuming=names,
            money=money_of(totals),
            findings=(*findings.values(),),
            difference=decimal(totals.balance - self._owed(self.recorded).totals(self.now).balance),
            made_unlawful=tuple(f for key, f in findings.items() if f.level == "unlawful" and key not in on_record),
            made_lawful=tuple(f for key, f in on_record.items() if f.level == "unlawful" and key not in findings),
            late=(*dict.fromkeys(self._late(position)),),
            orphaned=(
                *{
                    act.entry: self._describe_orphan(act, why) for act, why in self._new_faults(chosen).values()
                }.values(),
            ),
        )

    def _owed(self, position: CasePosition) -> CasePosition:
        return position.owed_by(self.party) if self.party else position

    def _late(self, position: CasePosition) -> Iterator[str]:
        for deadline in self._owed(position).deadlines:
            if deadline.status(self.now) in ("late", "missed", "lapsed"):
                yield deadline.terms.title + (f" ({deadline.subject})" if deadline.subject else "")

    def _findings(self, position: CasePosition) -> Findings:
        findings = findings_at(position, self.now)
        if self.party:
            debtors, acts = Debtors(position.record.acts), position.record.acts
            others = {a.entry for a in acts if is_personal(a.fact) and self.party not in members(debtors.of(a.fact))}
            findings = {key: finding for key, finding in findings.items() if key[1] not in others}
        return {key: self._with_names(finding) for key, finding in findings.items()} if self._assumed else findings

    def _with_names(self, finding: Finding) -> Finding:
        """An assumed fact is no entry, so it goes by the name of its contention."""
        if max(finding.entries) <= self.known_at:
            return finding
        return replace(finding, message=self.named(finding.message))

    def named(self, text: str) -> str:
        def name(found: re.Match[str]) -> str:
            return f"assumed in {quoted(self._assumed[int(found[1])])}" if int(found[1]) in self._assumed else found[0]

        return re.sub(r"\bentry (\d{1,18})\b", name, text)

    def _conflicts_in(self, chosen: Combination) -> Iterator[str]:
        return (why for (one, other), why in self._conflicts.items() if one in chosen and other in chosen)

    def _new_faults(self, chosen: Combination) -> Faults:
        """What could not have happened in a version, less the contradictions already on the record."""
        for combination in ((), chosen):
            if combination not in self._faults:
                self._faults[combination] = _faults_in(self.position(combination).record.acts, self)
        return {key: fault for key, fault in self._faults[chosen].items() if key not in self._faults[()]}

    def _own_faults(self, chosen: Combination) -> Iterator[str]:
        """A contention fails if it makes its own fact impossible. One that only strands another fact is priced."""
        faults = self._new_faults(chosen)
        for place in chosen if faults else ():
            contention = self.contentions[place]
            if keys := [key for key in faults if key[0] == contention.number]:
                otherwise = self._new_faults(tuple(other for other in chosen if other != place))
                yield from (
                    f"{quoted(contention.name)} can't be: {faults[key][1]}." for key in keys if key not in otherwise
                )

    def _describe_orphan(self, act: AnyFact, why: str) -> str:
        return self.named(f"{title_of(type(act.fact).__name__)} (entry {act.entry}) no longer fits: {why}.")


def _faults_in(acts: Sequence[AnyFact], contest: Contest) -> Faults:
    """The contradictions among some facts. Each message loses the advice that is meant for recording."""
    facts = {act.entry: act for act in acts if not isinstance(act.fact, HearingFinding)}
    found = (
        impossibility for impossibility in impossibilities(acts, contest.town.zone) if impossibility.entry in facts
    )
    return {(entry, field): (facts[entry], message.partition("; ")[0]) for entry, field, message in found}
