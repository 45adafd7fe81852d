"""The deposit slip, and the workpaper of a reconciliation."""

from collections.abc import Iterable, Iterator
from datetime import date

from ms4_es.accounting.deposits import DepositSlip
from ms4_es.accounting.proof import CashProof
from ms4_es.documents.rendering import content as c
from ms4_es.documents.rendering.pdf import to_pdf
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, sentence, spoken
from ms4_es.reports.office import letterhead
from ms4_es.session import LedgerSession

_SUMS = (c.Column("", 16), c.Column("Amount", 4, right=True))
_LINES = (c.Column("Date", 4), c.Column("What", 14), c.Column("Entry", 2), c.Column("Amount", 4, right=True))
_PAYMENTS = (c.Column("Receipt", 6), c.Column("Paid by", 10), c.Column("Amount", 4, right=True))


def _document(session: LedgerSession, town: str, title: str, day: date, footer: str, body: Iterable[c.Block]) -> bytes:
    with session.database.reading():
        found = session.town(town, session.log.head())
    pack = found.pack_at(found.zone.through(day))
    top = c.Letterhead(pack.name, (*filter(None, [letterhead(session, pack).office]),), title)
    return to_pdf(c.Document(title, pack.name, day, footer, (top, *body)))


def _sum(label: str, amount: str, *, total: bool) -> tuple[c.Cell, ...]:
    return tuple(c.cell(c.strong(text) if total else text) for text in (label, amount))


def printed_slip(session: LedgerSession, slip: DepositSlip) -> bytes:
    """It goes to the bank, so it names no payer and no case."""
    payments = tuple(
        (
            c.cell(payment.receipt or f"Entry {payment.entry}"),
            c.cell(None if payment.case else f"{sentence(payment.tender)} {payment.reference or ''}"),
            c.cell(dollars(payment.amount)),
        )
        for payment in slip.payments
    )
    totals = [_sum(label, dollars(amount), total=False) for label, amount in slip.totals()]
    body: list[c.Block] = [
        c.facts(("Date", spoken(slip.date)), ("Prepared by", slip.made_by)),
        c.Table(_PAYMENTS, payments),
        c.Table(_SUMS, (*totals, _sum("Deposited", dollars(slip.amount), total=True))),
        c.Blanks("Counted by:", ("Cashier", "Second person")),
    ]
    title = f"Deposit {slip.number}"
    return _document(session, slip.town, title, slip.date, f"{title}, entry {slip.entry}", body)


def printed_proof(session: LedgerSession, proof: CashProof) -> bytes:
    footer = f"Bank reconciliation through {brief(proof.end)}, as known at entry {proof.known_at}"
    return _document(session, proof.town, "Bank reconciliation", proof.end, footer, _proof(proof))


def _proof(proof: CashProof) -> Iterator[c.Block]:
    signed = proof.signed_at and f"{proof.signed_by}, {spoken(proof.signed_at)} (entry {proof.entry})"
    yield c.facts(
        ("Period", f"{brief(proof.start)} to {brief(proof.end)}"),
        ("Result", c.strong("Reconciled" if proof.reconciled else "NOT RECONCILED")),
        ("Bank's file", c.cell(proof.filename, c.small(f"SHA-256 {proof.sha256}"))),
        ("Signed off by", signed or "Nobody yet"),
    )
    yield c.Table(_SUMS, tuple(_sum(label, dollars(amount), total=total) for label, amount, total in proof.steps()))
    yield from (c.Paragraph(c.stopped(sentence(note)), "small") for note in proof.notes)
    for _, title, lines in proof.sections():
        yield c.Heading(title)
        rows = [
            (brief(line.date) if line.date else "", line.description, str(line.entry or ""), dollars(line.amount))
            for line in lines
        ]
        yield c.Table(_LINES, tuple(tuple(map(c.cell, row)) for row in rows))
    yield c.Blanks("Reviewed by:", ("Name", "Date"))
