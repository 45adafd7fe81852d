"""Whether the town might enter to abate."""

from datetime import date

from ms4_es.domain.acts import Act
from ms4_es.domain.events import (
    Abating,
    NuisanceDeclared,
    PremisesEntered,
)
from ms4_es.domain.wording import spoken
from ms4_es.law.matter import Matter
from ms4_es.law.procedure.citations import Citation, contest_of


def check_entry(matter: Matter, citations: list[Citation], entry: Act[Abating]) -> None:
    """It may after the deadline to remediate or, once a citation is appealed, after it is upheld."""
    pack = matter.pack(entry)
    if (
        "abatement" in pack.sections
        and not _has_ground(matter, entry)
        and (fault := _too_soon(matter, entry, citations))
    ):
        message = f"{matter.told(entry)}: {fault[0]}. If there was immediate danger or a nuisance, give that reason."
        level = pack.abatement.early_entry
        matter.find("abatement_premature", pack.section("abatement"), message, entry, level=level, lawful_from=fault[1])


def _has_ground(matter: Matter, entry: Act[Abating]) -> bool:
    grounds = [act for act in matter.of(PremisesEntered) if act.fact.reason] + [*matter.of(NuisanceDeclared)]
    return bool(entry.fact.reason) or any(
        entry.may_follow(act) and set(entry.fact.violations) <= set(act.fact.violations) for act in grounds
    )


def _too_soon(matter: Matter, entry: Act[Abating], citations: list[Citation]) -> tuple[str, date | None] | None:
    names = set(entry.fact.violations)
    upheld: set[str] = set()
    for citation in citations:
        contest = contest_of(matter, citation)
        if (
            contest
            and not citation.withdrawn
            and names & set(citation.act.fact.violations)
            and contest.filed.latest <= entry.earliest
        ):
            ended = contest.ended
            if ended is None:
                return f"the appeal of citation {citation.number} was undecided", None
            if ended.fact.__dict__.get("outcome") == "not_liable":
                return f"citation {citation.number} was not upheld", None
            upheld.update(set(citation.act.fact.violations) - set(ended.fact.__dict__.get("dismissed", ())))
    for name in sorted(names - upheld) if names else [""]:
        dues = [
            term.due
            for term in matter.terms
            if term.rule in ("remediation", "schedule")
            and term.due
            and term.outcome != "moot"
            and entry.may_follow(term.trigger)
            and (not name or name in term.trigger.fact.__dict__["violations"])
        ]
        if not dues:
            return "no deadline to remediate had been set", None
        last = max(dues, key=lambda due: due.at)
        if entry.latest < last.end:
            lawful = matter.zone.local(last.at) if last.timed else date.fromordinal(last.day + 1)
            return f"the respondent had until {spoken(last.when(matter.zone))} to remediate", lawful
    return None
