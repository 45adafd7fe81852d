"""Drafts a notice from the case as it would stand once the notice is served. It adds no entry."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from ms4_es.access.commit import transaction
from ms4_es.access.policy import identify
from ms4_es.access.roles import OFFICER
from ms4_es.documents.notices.draft import Letter, Notice, cautions_for, day_of, file_name, letter_for, parties_served
from ms4_es.documents.notices.kinds import DESCRIPTION, NOTICES, NoticeKind
from ms4_es.documents.notices.recorded import as_known_then, chosen_decision, decision_letters, kept_copy
from ms4_es.documents.notices.stamps import Stamp, details_of, stamp_in
from ms4_es.documents.notices.stating import PAPERS, pack_today, paper
from ms4_es.documents.notices.sums import demanded, sum_of
from ms4_es.documents.rendering.content import Block, Document, Letterhead, clipped
from ms4_es.domain.catalog import NUMBERED
from ms4_es.domain.links import without_link
from ms4_es.domain.money import decimal
from ms4_es.domain.values import is_blank, read_text
from ms4_es.domain.wording import listed, plain, quoted, suggestion
from ms4_es.domain.zone import When
from ms4_es.errors import NotFound, Problem, Refused
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import state
from ms4_es.law.statement.model import Finding, Statement
from ms4_es.privacy.links import printed_link
from ms4_es.privacy.names import MARKER
from ms4_es.privacy.redactor import UNREAD_CAUTION, Redactor
from ms4_es.recording import pipeline
from ms4_es.recording.addressees import OWNER, mark_for
from ms4_es.recording.corrections import Attachment
from ms4_es.recording.numbering import Numbering, holder_for
from ms4_es.recording.parse import Submission
from ms4_es.reports.office import with_letterhead
from ms4_es.session import LedgerSession, named

__all__ = ["NOTICES", "Notice", "NoticeKind", "as_drafted", "draft", "kinds_for", "pack_today"]

# What the ledger settles is written into the fact, so that it is recorded just as the notice states it.
_SETTLED = ("violations", "offence", "prior_citations", "cited_before", "missed_deadline", "kind")
# These stand in for missing fields, so that writing can go on and name whatever else is missing. No notice is made.
_STAND_INS = {
    "number": "(none)",
    "method": "hand",
    "amount": "1",
    "daily_amount": "1",
    "hearing_at": "2099-01-01 12:00",
}
_REDACTED = f"Words that name the complainant are printed as {MARKER}. Check that the notice still says all it must."
_UNSEARCHED = "The complainant's name was purged, so what you typed for this notice could not be searched for it."


def kinds_for(session: LedgerSession, case: str) -> list[NoticeKind]:
    """The notices that the case's town provides for today."""
    pack = pack_today(session, case)
    return [kind for kind in NOTICES.values() if kind.provided_by(pack)]


def draft(session: LedgerSession, kind: str, case: str, fields: Mapping[str, object], *, hold_number: bool) -> Notice:
    """Raises Refused, naming each required item that is missing. An `id` among the fields makes a retry safe."""
    if kind in PAPERS:
        return paper(session, kind, case, fields)
    if kind not in NOTICES:
        raise NotFound(f"there is no notice {quoted(kind)}; {suggestion(kind, [*NOTICES, *PAPERS])}")
    while True:
        notice = _draft(session, kind, case, fields)
        series, given = NOTICES[kind].series, _as_first_tried(session, _given(NOTICES[kind], fields)[0])
        if not (hold_number and series) or "number" in given:
            return notice
        with transaction(session, start_controls=False) as tx:
            tx.writer.require_types([NOTICES[kind].fact_type])
            fact, numbering = notice.fact, Numbering(session)
            holder, town = holder_for(series, fact["case"], given), session.case(case)[1]
            if numbering.next(town.id, series, fact["at"][:4], holder).text == fact["number"]:  # else it was just taken
                numbering.save(holder)
                return notice


def _draft(session: LedgerSession, kind: str, case: str, fields: Mapping[str, object]) -> Notice:
    from ms4_es.documents.rendering.pdf import is_showable, to_pdf

    stops: tuple[Finding, ...]
    with session.database.reading():
        redactor, (stored, town, head), kept = Redactor(session, case), session.case(case), None
        if recorded := _on_record(session, kind, case, fields):
            fact, fields, stops = recorded.sending, {"entry": recorded.entry}, ()
            town = session.town(as_known_then(stored, town, recorded.entry)[0].town, head)  # it may have moved since
            letters = decision_letters(redactor.case(stored), redactor.town(town), recorded.entry)
            stored, town, then = as_known_then(stored, town, recorded.entry)
            kept = kept_copy(session, case, recorded.entry)
        else:
            letters, fact, stops = _prepare(session, NOTICES[kind], case, fields, redactor)
        for letter in letters:
            letter.pack = with_letterhead(session, letter.pack, then if recorded else head)
        if kind != "decision" and len(letters) == 1:  # a decision never changes, and a joint paper has several readers
            letters[0].link = printed_link(session, case, letters[0].party, letters[0].now)
    whole = state(stored, town, letters[0].entry.at, head)
    for letter in letters:  # a bill for costs is made out to the owner, who may be the one who complained
        if letter.statement.owner and (kind == "costs" or letter.fields.get("kind") == "abatement_cost"):
            letter.statement = replace(letter.statement, owner=whole.owner and redactor.addressee(whole.owner))
    letter, blocks = letters[0], (*_written(NOTICES[kind], letters),)
    if missing := dict.fromkeys(problem for letter in letters for problem in letter.missing.values()):
        raise Refused(missing)
    if kind == "demand":
        fact["amount"] = str(decimal(sum_of(demanded(letter))))
    case, dated = letter.statement.case, day_of(letter.entry.at)
    settled = {name: fact[name] for name in _settled_in(kind) if name in fact}
    settled = {name: value for name, value in settled.items() if redactor.value(value) == value}
    settled |= {"decision": recorded and recorded.entry} if kind == "decision" else {}
    details = details_of(NOTICES[kind], stored.id, fields)
    stamp = Stamp(details, letter.entry.at.isoformat(), settled, [*_addressees(letters, whole)])
    title = f"{letter.title}, case {case}"
    document = Document(title, letter.pack.name, dated, clipped(title, 110), blocks, stamp.text)
    pdf, cautions = kept or to_pdf(document), [*cautions_for(letter, shown=is_showable(document))]
    if any(MARKER in str(block) for block in blocks):
        cautions.append(UNREAD_CAUTION if redactor.unread_text() else _REDACTED)
    if redactor.name_is_gone and not recorded:
        cautions.append(_UNSEARCHED)
    return Notice(pdf, fact, _attachment(NOTICES[kind], case, dated, pdf), stops, (*cautions,))


def _addressees(letters: list[Letter], whole: Statement) -> Iterator[str]:
    names = {party.id: party.name for party in whole.parties} | {OWNER: whole.owner}
    for party in (OWNER if letter.goes_to == "owner" else letter.party for letter in letters if letter.goes_to):
        yield mark_for(party, names[party])


def _written(kind: NoticeKind, letters: list[Letter]) -> Iterator[Block]:
    """Each party's letter starts on a page of its own."""
    for letter in letters:
        for block in kind.write(letter):
            yield replace(block, new_page=letter is not letters[0]) if isinstance(block, Letterhead) else block
        if kind.name != "decision":
            yield letter.signature()
            yield from letter.own_page()


def as_drafted(
    session: LedgerSession, kind: str, case: str, fields: Mapping[str, object], pdf: bytes, *, at_any_time: bool = False
) -> Notice | None:
    """An earlier draft as it stands, whatever was entered since. None unless the PDF was drafted from these fields.

    With `at_any_time`, the fields may say that it was served at another time than it states.
    """
    given, _ = _given(NOTICES[kind], fields)
    with session.database.reading():
        stored, town, _ = session.case(case)
        at, recorded = _time_of(session, town, _as_first_tried(session, given)), _on_record(session, kind, case, fields)
    stamp = stamp_in(pdf)
    details = details_of(NOTICES[kind], stored.id, {"entry": recorded.entry} if recorded else fields)
    if not stamp or stamp.details != details:
        return None
    if not (recorded or stamp.at == at.isoformat() or (at_any_time and "at" in given)):
        return None
    settled = {name: stamp.settled[name] for name in _settled_in(kind) if name in stamp.settled}
    fact = {"type": NOTICES[kind].fact_type, "case": stored.id, **given, **settled, "at": at.isoformat()}
    attachment = _attachment(
        NOTICES[kind], Redactor(session, case).text(stored.id), day_of(town.zone.read(stamp.at)), pdf
    )
    return Notice(pdf, recorded.sending if recorded else fact, attachment, (), ())


@dataclass(frozen=True, slots=True)
class _OnRecord:
    """A decision that is on record already, and the note that records its sending."""

    entry: int
    sending: dict[str, Any]


def _on_record(session: LedgerSession, kind: str, case: str, fields: Mapping[str, object]) -> _OnRecord | None:
    given, _ = _given(NOTICES[kind], fields)
    if kind != "decision" or ("outcome" in given and "entry" not in given):
        return None
    stored, town, _ = session.case(case)
    entry, at = chosen_decision(session, stored, town, given), _time_of(session, town, _as_first_tried(session, given))
    note = f"The written decision in entry {entry} was sent"
    retry = {"id": given["id"]} if "id" in given else {}
    return _OnRecord(entry, {"type": "NoteAdded", "case": stored.id, "at": at.isoformat(), "note": note, **retry})


def _settled_in(kind: str) -> tuple[str, ...]:
    return (*_SETTLED, *{"demand": ["amount"], "citation": ["number"], "costs": ["number", "party"]}.get(kind, []))


def _attachment(kind: NoticeKind, case: str, dated: date, pdf: bytes) -> Attachment:
    return Attachment(file_name(kind.name, case, dated), without_link(pdf), f"{kind.title}, as it was sent")


def _time_of(session: LedgerSession, town: Town, fields: Mapping[str, Any]) -> When:
    return town.zone.read(town.zone.store(session.when(fields.get("at", "now"), "at", town.zone)))


def _prepare(
    session: LedgerSession, kind: NoticeKind, case: str, fields: Mapping[str, object], redactor: Redactor
) -> tuple[list[Letter], dict[str, Any], tuple[Finding, ...]]:
    stored, town, head = session.case(case)
    given, description = _given(kind, fields)
    fact: dict[str, Any] = {"type": kind.fact_type, "case": stored.id, **_as_first_tried(session, given), **kind.fixed}
    if kind.name == "decision" and "by" not in fact and session.actor and session.actor.signed_in:
        fact |= {"by": writer.name} if (writer := identify(session)).role == OFFICER else {}
    at = _time_of(session, town, fact)
    fact["at"] = at.isoformat()
    start = town.zone.span(fact["at"])[0]
    pack = town.pack_at(start)
    if not kind.provided_by(pack):
        offered = listed((notice.name for notice in NOTICES.values() if notice.provided_by(pack)), "or")
        raise Refused([Problem("", "", f"{town.id}'s rules provide no {kind.name} notice; use {offered}")])
    if kind.name == "costs" and not fact.keys() & {"party", "parties"}:
        fact |= owner_among_parties(state(stored, town, at, head))
    is_numbered = bool(kind.series) and "number" not in fact
    if kind.series and is_numbered:
        holder = holder_for(kind.series, stored.id, given)
        fact["number"] = Numbering(session).next(town.id, kind.series, fact["at"][:4], holder).text
    lacking = {problem.field: problem for problem in _lacking(kind, pack, fact)}
    moment = max(session.clock(), town.zone.local(start))  # a notice may be drafted for a later day
    rehearsal = Submission(fact | {name: _STAND_INS[name] for name in lacking}, drafted=is_numbered)
    batch = pipeline.rehearse_at(session, moment, rehearsal)
    served = batch.cases().get(stored.id, stored)
    entry = next(entry for entry in state(served, town, at, head).timeline if entry.entry == batch.filings[0].entry)
    if entry.voided:
        raise Refused([Problem("", "id", f"it belongs to entry {entry.entry}, which was voided; give a new one")])
    fact |= {name: entry.fields[name] for name in _SETTLED if name in entry.fields}
    redactor.unread.discard(entry.entry)  # whoever drafts a notice is reading what they type for it
    served, town = redactor.case(served), redactor.town(town)
    if kind.name == "decision":
        return decision_letters(served, town, entry.entry), fact, (*batch.stops,)
    entry = next(line for line in state(served, town, at, head).timeline if line.entry == entry.entry)
    description = description and redactor.text(description)
    letters = [
        replace(
            letter_for(kind.title, served, town, head, entry, party),
            pack=pack,
            description=description,
            missing={**lacking},
        )
        for party in parties_served(entry)
    ]
    return letters, fact, (*batch.stops,)


def owner_among_parties(statement: Statement) -> dict[str, str]:
    """With no owner on record, a bill for costs goes to the one party whose role is owner."""
    owners = [party.id for party in statement.parties if party.role == "owner" and not party.released]
    return {"party": owners[0]} if len(owners) == 1 and not statement.owner else {}


def _as_first_tried(session: LedgerSession, given: dict[str, object]) -> dict[str, object]:
    """A retry under the same id keeps the time, and all else, that the first attempt settled."""
    key = named("id", given["id"]) if "id" in given else ""
    if not (first := session.log.with_ids([key]).get(key)):
        return given
    names = "at", "amount", *_SETTLED, *(["number"] if type(first.fact) in NUMBERED else [])
    settled = {name: value for name in names if (value := getattr(first.fact, name, None))}
    relative = str(given.get("at")).strip().lower() in ("now", "today")
    return settled | given | ({"at": first.fact.at} if relative else {})


def _lacking(kind: NoticeKind, pack: Pack, fact: dict[str, Any]) -> Iterator[Problem]:
    """What the fact itself can't do without."""
    chosen = {"amount": not pack.fine.amounts, "daily_amount": pack.daily and not pack.daily.amounts}
    for spec in kind.fields:
        needed = spec.required or (kind.name == "citation" and chosen.get(spec.name))
        if needed and spec.name in _STAND_INS and spec.name not in fact:
            choices = f": {listed(map(plain, spec.choices), 'or')}" if spec.choices else ""
            yield Problem("", spec.name, f"the notice needs it ({spec.help[0].lower()}{spec.help[1:]}{choices})")


def _given(kind: NoticeKind, fields: Mapping[str, object]) -> tuple[dict[str, object], str | None]:
    """The fact's fields, and the description, which only the notice holds."""
    given = {name: value for name, value in fields.items() if not is_blank(value)}
    known = [spec.name for spec in kind.fields]
    if unknown := [name for name in given if name not in (*known, "id")]:
        raise Refused(
            Problem("", str(name)[:60], f"this notice has no such field; {suggestion(str(name), known, most=20)}")
            for name in unknown
        )
    try:
        description = read_text(given.pop(DESCRIPTION.name)) if DESCRIPTION.name in given else None
    except ValueError as error:
        raise Refused([Problem("", DESCRIPTION.name, str(error))]) from None
    return given, description
