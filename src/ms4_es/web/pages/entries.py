"""One entry: what it holds, its file, and voiding or correcting it."""

from dataclasses import replace
from functools import partial

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.accounting.chart import titled
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, fields_of, given_fields, title_of
from ms4_es.domain.events import BooksClosed, Opening, PartyAdded, ReceiptTaken
from ms4_es.errors import Problem, Refused
from ms4_es.integrity import purge
from ms4_es.law.statement.narration import summary
from ms4_es.law.statement.party_names import with_names
from ms4_es.privacy.purged import without_purged_names
from ms4_es.recording import corrections
from ms4_es.recording.outcome import Preview, Recorded
from ms4_es.reports import lookups
from ms4_es.web.auth import Reader, Recorder, Visit
from ms4_es.web.bodies import Upload
from ms4_es.web.forms.fields import Control, Values, asked_in, controls_for, debt_of, described, known_in, known_to
from ms4_es.web.forms.flow import Form, Sent, answer, show
from ms4_es.web.pages.books.payments import ReceiptParts
from ms4_es.web.responses.labels import shares_in_words
from ms4_es.web.responses.rendering import download, go_to, page

router = APIRouter(prefix="/entries/{number}")
_UNSHOWN = (
    *("pack", "holidays", "zone_offsets", "lines", "named_in"),
    *("totals", "figures", "notes", "uncleared", "cleared_early"),  # a close and a reconciliation have their own tables
)
_STAYS = "It will stay on record, struck through, as though it had never happened."
_NAME_KEPT = "It is withheld. Leave it empty to keep it"
_NAME_GONE = "This ledger no longer holds it. Leave it empty to go on without it"
_VOID = (
    Control("_reason", "What was wrong", "text", required=True),
    Control("_approved_by", "Void approved by", "line", required=True, help="The second person who approved it"),
)


@router.get("")
def entry_page(visit: Reader, number: int) -> Response:
    details = visit.ledger.ask(lookups.entry_details, number)
    [entry], zone = visit.ledger.ask(without_purged_names, [details.entry]), details.zone
    if entry.type in ("ProposalMade", "ProposalContinued"):
        return go_to(f"/approvals/{number if entry.type == 'ProposalMade' else entry.transaction[0]}")
    hidden = {*_UNSHOWN}
    if entry.authority and entry.authority.approver:  # the page names that account, and no typed name
        hidden.add("approved_by")
    given = {"at": zone.store(zone.read(entry.fact.at)), **given_fields(entry.fact)}
    fields = described(visit, entry.type, {name: given[name] for name in given if name not in hidden}, entry.case)
    context = {
        "recorded_at": details.recorded_at,
        "void": details.void,
        "balances": titled(entry.fact.totals) if isinstance(entry.fact, BooksClosed) else {},
        "purge": details.purge,
        "purgeable": details.purgeable,
        "correctable": corrections.is_correctable(entry),
    }
    return page(visit.request, "cases/entry", entry=entry, fields=fields, **context)


@router.get("/file")
def attached_file(visit: Reader, number: int) -> Response:
    name, content = visit.ledger.ask(purge.attached_file, number)
    return download(content, name)


@router.get("/void")
def void_page(visit: Recorder, number: int) -> Response:
    return show(visit, _void_form(visit, number))


@router.post("/void")
def void(visit: Recorder, number: int, posted: Upload) -> Response:
    return answer(visit, _void_form(visit, number), posted)


@router.get("/correct")
def correction_page(visit: Recorder, number: int) -> Response:
    return show(visit, _correction_form(visit, number))


@router.post("/correct")
def correct(visit: Recorder, number: int, posted: Upload) -> Response:
    return answer(visit, _correction_form(visit, number), posted)


def _void_form(visit: Visit, number: int) -> Form:
    [entry] = visit.ledger.ask(without_purged_names, [visit.ledger.ask(lookups.entry, number)])
    visit.account.require_type(entry.type)

    def fact(sent: Sent) -> dict[str, object]:
        reason, approved_by = _grounds(sent)
        return {"type": "EntryVoided", "id": sent.id, "entry": number, "reason": reason, "approved_by": approved_by}

    statement = visit.ledger.statement(entry.case) if entry.case else None
    about = shares_in_words(summary(entry.fact), partial(debt_of, visit))
    return Form(
        f"Void entry {number}",
        f"{with_names(about, statement) if statement else about}. {_STAYS}",
        _VOID,
        lambda sent: visit.ledger.record(fact(sent), anyway=sent.anyway),
        (lambda sent: visit.ledger.preview(fact(sent))) if entry.case else None,
        statement=statement,
        button="Void",
    )


def _correction_form(visit: Visit, number: int) -> Form:
    entry = visit.ledger.ask(lookups.entry, number)
    visit.account.require_type(entry.type)
    if not corrections.is_correctable(entry):
        raise Refused([Problem("", "", f"entry {number} is of a kind that can't be corrected; record the fact anew")])
    statement = visit.ledger.statement(entry.case) if entry.case else None
    known = (
        known_in(statement, entry.type) | known_to([visit.ledger.ask(lookups.packs_today)[statement.town]])
        if statement
        else {}
    )
    fixed = ("town", "violation", "entry", "applied", *(["party"] if isinstance(entry.fact, PartyAdded) else []))
    specs = [spec for name, spec in fields_of(type(entry.fact)).items() if name not in fixed]
    specs = asked_in(statement, specs) if statement else specs
    stored, values = {"at": entry.fact.at, **given_fields(entry.fact)}, Values()
    if statement and isinstance(entry.fact, Opening):
        specs.insert(1, replace(fields_of(Opening)["town"], required=True, help="Another town takes the whole case"))
        known, stored["town"] = known | {"town": visit.ledger.ask(lookups.town_names)}, statement.town
    name_is_gone = visit.ledger.ask(corrections.as_submitted, entry).get(CONFIDENTIAL_FIELD, "") is None
    controls = [
        replace(control, help=_NAME_GONE if name_is_gone else _NAME_KEPT)
        if control.name == CONFIDENTIAL_FIELD
        else control
        for control in controls_for(specs, known)
    ]
    for control in controls:
        if control.name in stored and control.name != CONFIDENTIAL_FIELD:
            values |= control.holding(stored[control.name])
    parts = ReceiptParts(visit, entry.fact) if isinstance(entry.fact, ReceiptTaken) else None

    def changes(sent: Sent) -> dict[str, object]:
        changed = {
            control.name: sent.fields[control.name]
            for control in controls
            if control.name in sent.fields and sent.fields[control.name] != control.read(values)
        }
        changed |= parts.changes(sent) if parts else {}
        if not changed:
            raise Refused([Problem("", "", "nothing differs from the entry; change what was wrong")])
        return ({CONFIDENTIAL_FIELD: ""} if name_is_gone else {}) | changed | {"id": sent.id}

    def record(sent: Sent) -> Recorded:
        reason, approved_by = _grounds(sent)
        return visit.ledger.correct(number, changes(sent), reason=reason, approved_by=approved_by, anyway=sent.anyway)

    def preview(sent: Sent) -> Preview:
        reason, approved_by = _grounds(sent)
        return visit.ledger.preview_correction(number, changes(sent), reason=reason, approved_by=approved_by)

    title = f"Correct entry {number}: {title_of(entry.type).lower()}"
    intro = "Change what is wrong. The old entry stays on record, struck through."
    form = Form(title, intro, [*controls, *_VOID], record, preview, statement, values, "Correct")
    return parts.added_to(form) if parts else form


def _grounds(sent: Sent) -> tuple[str, str | None]:
    """The void's reason and approver, whose controls have names that no field of a fact has."""
    if empty := [control.name for control in _VOID if not sent.fields.get(control.name, "not asked")]:
        raise Refused(Problem("", name, "a void needs it; fill it in") for name in empty)
    return str(sent.fields["_reason"]), str(sent.fields.get("_approved_by", "")) or None
