"""The printed receipt. A reprint shows all that has become of its money since."""

from collections.abc import Iterator
from dataclasses import replace

from ms4_es.accounting.receipts import Receipt, ReceiptUse
from ms4_es.documents.rendering.content import (
    Blanks,
    Block,
    Callout,
    Cell,
    Column,
    Document,
    Letterhead,
    Paragraph,
    Table,
    cell,
    facts,
    small,
    strong,
)
from ms4_es.documents.rendering.pdf import to_pdf
from ms4_es.domain.cashiering.receipt import shares_of
from ms4_es.domain.events import ReceiptTaken
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, sentence, spoken
from ms4_es.privacy.redactor import Redactor
from ms4_es.reports.office import letterhead
from ms4_es.session import LedgerSession

_COLUMNS = (Column("Date", 4), Column("What", 12), Column("Amount", 4, right=True))
_USES = {"payment": "Paid on case {}", "returned": "Taken back from case {}", "refund": "Refunded"}


def printed(session: LedgerSession, receipt: Receipt) -> bytes:
    town = session.town(receipt.town, receipt.known_at)
    for case in _cases_ever_named(session, receipt):
        receipt = _redacted(receipt, Redactor(session, case))
    pack, title = town.pack_at(town.zone.through(receipt.at)), f"Receipt {receipt.receipt}"
    head = letterhead(session, pack, receipt.known_at)
    top = Letterhead(pack.name, (*filter(None, (head.office, ", ".join(head.address), head.contact)),), title)
    footer = f"{title}, entry {receipt.entry}, as known at entry {receipt.known_at}"
    day = town.zone.local(town.zone.through(receipt.at)).date()
    return to_pdf(Document(title, pack.name, day, footer, (top, *_body(receipt))))


def _cases_ever_named(session: LedgerSession, receipt: Receipt) -> list[str]:
    """A receipt that was voided, or corrected to another case, still has what was typed about the first."""
    takings = (entry.fact for entry in session.log.entries(receipt.entries) if isinstance(entry.fact, ReceiptTaken))
    shared = {share.case for fact in takings for share in shares_of(fact)}
    return sorted(shared | {use.case for use in receipt.uses if use.case})


def _redacted(receipt: Receipt, redactor: Redactor) -> Receipt:
    payer = redactor.addressee(receipt.payer)
    return replace(redactor.value(receipt), payer=payer, status=receipt.status, tender=receipt.tender)


def _body(receipt: Receipt) -> Iterator[Block]:
    if receipt.status == "void":
        yield Callout("VOID. This receipt was entered by mistake, and is no proof of payment.")
    elif receipt.returned_at:
        yield Callout(f"RETURNED on {brief(receipt.returned_at)}. This receipt is no proof of payment.")
    yield facts(
        ("Received from", strong(receipt.payer)),
        ("Amount", strong(dollars(receipt.amount))),
        ("Paid by", " ".join(filter(None, (sentence(receipt.tender), receipt.reference)))),
        ("Received", spoken(receipt.at)),
        ("Taken by", receipt.taken_by),
    )
    if receipt.status == "void":
        return
    label = "Refunded before it bounced, and so owed" if receipt.unapplied < 0 else "Not applied to any case"
    rest = [(cell(), cell(strong(label)), cell(strong(dollars(abs(receipt.unapplied)))))] if receipt.unapplied else []
    if rows := (*map(_row, receipt.uses), *rest):
        yield Table(_COLUMNS, rows)
    if receipt.unapplied > 0:
        yield Paragraph("The town holds what is not applied until it is applied to a case or refunded.")
    if not receipt.returned_at:
        if receipt.tender != "cash":
            yield Paragraph("If the bank returns this payment, what it paid is owed again.")
        yield Blanks("For the town:", ("Cashier",))


def _row(use: ReceiptUse) -> tuple[Cell, ...]:
    about = ", ".join(filter(None, (use.debtor, use.premises, use.number)))
    amount = -use.amount if use.kind == "returned" else use.amount
    return cell(brief(use.at)), cell(_USES[use.kind].format(use.case), small(about)), cell(dollars(amount))
