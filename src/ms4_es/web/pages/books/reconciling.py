"""Proving a town's cash against the bank, explaining other funds' rows, and signing the proof off."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.accounting.reconciliation import TRANSIT_DAYS, Reconciliation
from ms4_es.domain.cashiering.bank_rows import kind_of, suggested_pattern, words_of
from ms4_es.domain.cashiering.items import live_items, of_kind
from ms4_es.domain.events import BankRowsExplained
from ms4_es.domain.events.books import BANKS
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted
from ms4_es.errors import Problem, Refused
from ms4_es.recording.corrections import Attachment
from ms4_es.reports import lookups
from ms4_es.web.auth import Clerk, Reader, Visit
from ms4_es.web.bodies import Posted, Upload
from ms4_es.web.forms.fields import Control
from ms4_es.web.forms.flow import keep_files
from ms4_es.web.pages.books.desk import rows_of, town_asked
from ms4_es.web.pages.importing import FILE_CONTROLS
from ms4_es.web.responses.failures import problems_of, status_of
from ms4_es.web.responses.links import link
from ms4_es.web.responses.rendering import download, go_to, page
from ms4_es.web.uploads import saved

router = APIRouter(prefix="/books")
_MOST_OFFERED = 30  # groups of rows to explain at once
_CHOICES = (
    Control("start", "From", "date", help="By default, the statement's first day"),
    Control("end", "To", "date", help="By default, the statement's last day"),
    Control("days", "Most days in transit", "line", help=f"By default, {TRANSIT_DAYS}"),
    *FILE_CONTROLS,
)


class _Group(NamedTuple):
    """Unexplained rows that one explanation would cover. A returned item is alone, and has its date and amount."""

    pattern: str
    about: str
    date: str = ""
    amount: str = ""


def _groups(found: Reconciliation) -> Iterator[_Group]:
    rows, sums = Counter[str](), Counter[str]()
    for line in found.only_at_bank:
        pattern = suggested_pattern(line.description)
        if kind_of(words_of(line.description), amount := int(line.amount * 100)) == "return":
            about = f"Returned on {brief(line.date)}, for {dollars(-amount)}. If it is ours, record its return instead"
            yield _Group(line.description[:100], about, str(line.date), str(-line.amount))
        else:
            rows[pattern] += 1
            sums[pattern] += amount
    for pattern, count in rows.most_common():
        yield _Group(pattern, f"{counted(count, 'row')}, for {dollars(sums[pattern])}")


@router.get("/reconcile")
def reconcile_page(visit: Clerk) -> Response:
    return _page(visit, Posted({}, {}), {})


@router.post("/reconcile")
def reconcile(visit: Clerk, posted: Upload) -> Response:
    town, uploads, action = town_asked(visit).id, dict[str, Attachment](), posted.text("_do")
    try:
        keep_files(visit, posted, "file", uploads)
        uploads = dict([*uploads.items()][-1:])  # a new choice replaces the one before
        if not uploads:
            raise Refused([Problem("", "file", "none is chosen; choose the statement that you downloaded")])
        options: dict[str, Any] = {choice.name: value for choice in _CHOICES if (value := choice.read(posted.values))}
        if not (days := options.pop("days", str(TRANSIT_DAYS))).isdecimal():
            raise Refused([Problem("", "days", "give a whole number of days")])
        if action == "explain":
            _explain(visit, town, posted)
        with saved(dict(zip(["file"], uploads.values(), strict=False))) as paths:
            options |= {"town": town, "days": int(days[:9])}
            found = visit.ledger.reconcile(paths["file"], **options)
            if action == "sign" and posted.text("_shown") == _digest(found):
                signed = visit.ledger.reconcile(paths["file"], record=True, known_at=found.known_at, **options)
                return go_to(link("/books/reconciliation", entry=signed.entry, recorded=signed.entry))
    except Refused as error:
        return _page(visit, posted, uploads, status_of(error), problems=[*map(_at_its_box, problems_of(error))])
    if action == "pdf":
        return download(
            visit.ledger.printed_reconciliation(found), f"reconciliation-{found.end}.pdf", "application/pdf"
        )
    result = {"found": found, "shown": _digest(found), "groups": [*_groups(found)][:_MOST_OFFERED]}
    if action == "sign":
        changed = Problem("", "", "the file or the books have changed since the proof was shown; check this one")
        return _page(visit, posted, uploads, 409, problems=[changed], **result)
    return _page(visit, posted, uploads, 200, **result)


def _at_its_box(problem: Problem) -> Problem:
    field = {"from": "start", "to": "end"}.get(problem.field, problem.field)
    return Problem(problem.where, field, problem.message, problem.code)


def _digest(found: Reconciliation) -> str:
    return " ".join(map(str, (found.sha256, found.start, found.end, found.reconciled, *(s[1] for s in found.steps()))))


def _explain(visit: Visit, town: str, posted: Posted) -> None:
    names = "pattern", "reason", "date", "amount"
    rows = zip(*(posted.values.get(f"row_{name}", []) for name in names), strict=False)
    facts = [
        {"type": "BankRowsExplained", "town": town, **dict(zip(names, row, strict=True))}
        for row in rows
        if row[1].strip()
    ]
    for fact in facts:
        visit.ledger.record(fact, dry_run=True)
    for fact in facts:
        visit.ledger.record(fact)


def _page(visit: Visit, posted: Posted, uploads: object, status: int = 200, **result: object) -> Response:
    town = town_asked(visit).id
    context = {
        "town": town,
        "name": visit.ledger.ask(lookups.town_names)[town],
        "choices": _CHOICES,
        "labels": {"file": "The bank's file"} | {choice.name: choice.label for choice in _CHOICES},
        "values": posted.values,
        "uploads": uploads,
        "found": None,
        "problems": (),
        "signed": rows_of(visit, "reconciliations", town=town)[::-1],
        "explanations": of_kind(live_items(visit.ledger.ask(lookups.stream, BANKS + town)), BankRowsExplained),
    }
    return page(visit.request, "books/reconcile", status, **context | result)


@router.get("/reconciliation")
def signed_page(visit: Reader) -> Response:
    number = visit.asked("entry") or ""
    proof = visit.ledger.reconciliation(int(number[:15]) if number.isdecimal() else 0)
    if visit.asked("format") == "pdf":
        return download(
            visit.ledger.printed_reconciliation(proof), f"reconciliation-{proof.end}.pdf", "application/pdf"
        )
    if visit.asked("format") == "file":
        visit.account.require("clerk", "the bank's file")
        return download(visit.ledger.attachment(proof.sha256), proof.filename)
    return page(visit.request, "books/reconciliation", found=proof)
