"""Whether a citation had the notice, the time and the re-inspection that must come before it."""

from collections.abc import Sequence

from ms4_es.domain.acts import AnyAct
from ms4_es.domain.events import NoticeServed, ReinspectionFailed
from ms4_es.domain.wording import spoken
from ms4_es.domain.zone import Instant
from ms4_es.law.matter import Matter
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.procedure.citations import Citation, Spell
from ms4_es.law.procedure.cure import Cures


def check_citations(matter: Matter, cures: Cures, spells: list[Spell]) -> None:
    for spell in spells:
        for citation in spell.citations:
            pack = matter.pack(citation.act)
            if "cure" in pack.periods:
                _check_notice(matter, cures, spell, citation, pack)
            if (warning := pack.sections.get("warning")) and not any(
                type(act.fact) is NoticeServed and citation.act.may_follow(act) for act in spell.offence.acts
            ):
                message = f"No written warning came before citation {citation.number}. {warning.note}".strip()
                matter.find("no_prior_warning", warning, message, citation.act)


def _check_notice(matter: Matter, cures: Cures, spell: Spell, citation: Citation, pack: Pack) -> None:
    offence, act = spell.offence, citation.act
    cited = f"Citation {citation.number} cites violation {offence.id}"
    notice = cures.governing(offence, spell.first.act)
    if notice is None:
        message = f"{cited} with no correction notice before it. Serve one, and let its period run."
        matter.find("citation_without_notice", pack.periods["cure"], message, act, about=offence.id)
        return
    # A citation is judged by the period as it stood. A plan that was pending then is followed to its answer.
    cure = cures.under(notice, offence, before=act)
    if cure.pending:
        message = f"{cited} while a timely plan awaited its answer. A plan must be decided first."
        matter.find("plan_undecided", pack.section("plan"), message, act, cure.pending, about=offence.id)
        cure = cures.under(notice, offence)
    end = cure.end.end if cure.end else None
    if cure.end and cure.end.guessed_from and notice.end:  # a rejection with no time may have come at any hour
        end = max(notice.end.end, cure.end.guessed_from.earliest)
    ends = matter.zone.local(end) if end else None
    if end is None or act.latest < end:
        when = f"ends on {spoken(ends)}" if ends else "has begun"
        message = f"{cited} before the cure period {when}."
        matter.find("citation_premature", notice.period, message, act, notice.act, about=offence.id, lawful_from=ends)
    if "reinspection" in pack.periods and not (end and _failed_between(offence.acts, end, act)):
        since = f" ({spoken(ends)})" if ends else ""
        message = f"{cited} with no failed re-inspection since the end of the cure period{since}."
        matter.find("citation_without_reinspection", pack.periods["reinspection"], message, act, about=offence.id)


def _failed_between(acts: Sequence[AnyAct], start: Instant, citation: AnyAct) -> bool:
    return citation.latest >= start and any(
        type(act.fact) is ReinspectionFailed and act.latest >= start and citation.may_follow(act) for act in acts
    )
