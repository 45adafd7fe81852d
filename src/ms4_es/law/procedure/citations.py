"""Citations: their service, their withdrawal, and which violations each is the first to cite."""

from dataclasses import dataclass, field

from ms4_es.domain.acts import Act
from ms4_es.domain.events import CitationIssued, CitationWithdrawn
from ms4_es.domain.standing import ON_FINES, Appeal, same_subject
from ms4_es.law.matter import Matter
from ms4_es.law.procedure.service_of_process import Served, serve
from ms4_es.law.procedure.violations import Offence, Offences, covered


@dataclass(slots=True, eq=False)
class Citation:
    act: Act[CitationIssued]
    number: str
    served: Served
    offences: list[Offence]
    withdrawn: Act[CitationWithdrawn] | None
    fresh: list[Offence] = field(default_factory=list)  # those that no earlier citation still covered

    @property
    def subject(self) -> str:
        return f"citation {self.number}"


@dataclass(slots=True, eq=False)
class Spell:
    """A violation's time under citation. If every citation of it is withdrawn, a new one starts afresh."""

    offence: Offence
    citations: list[Citation]

    @property
    def first(self) -> Citation:
        return self.citations[0]

    @property
    def withdrawn(self) -> Act[CitationWithdrawn] | None:
        """The withdrawal that left it with no citation."""
        last = None
        for citation in self.citations:
            if citation.withdrawn is None:
                return None
            if last is None or citation.withdrawn.index > last.index:
                last = citation.withdrawn
        return last


def citations_in(matter: Matter, offences: Offences) -> tuple[list[Citation], list[Spell]]:
    withdrawals = {act.fact.number: act for act in matter.of(CitationWithdrawn)}
    citations, spells = [], []
    current: dict[str, Spell] = {}
    for act in matter.of(CitationIssued):
        number = act.fact.number
        served = serve(matter, act, "citation")
        citation = Citation(act, number, served, covered(offences, act.fact), withdrawals.get(number))
        citations.append(citation)
        for offence in citation.offences:
            spell = current.get(offence.id)
            # A citation issued on the day that the last one is withdrawn replaces it, whichever came first.
            if spell is None or ((ended := spell.withdrawn) and ended.day <= act.day):
                spell = current[offence.id] = Spell(offence, [])
                spells.append(spell)
                citation.fresh.append(offence)
            spell.citations.append(citation)
    return citations, spells


def appeals_of(matter: Matter, citation: Citation) -> list[Appeal]:
    """The appeals that contest a citation, withdrawn ones too."""
    return [
        appeal.on(citation.number)
        for appeal in matter.appeals
        if appeal.filed.fact.kind in ON_FINES
        and appeal.filed.may_follow(citation.act)
        and same_subject(appeal.filed.fact.number, citation.number)
    ]


def contest_of(matter: Matter, citation: Citation) -> Appeal | None:
    """The latest appeal of a citation that was not withdrawn."""
    standing = [appeal for appeal in appeals_of(matter, citation) if not appeal.withdrawn] if matter.appeals else []
    return standing[-1] if standing else None
