"""The forms for the facts of a town's books."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, get_args

from ms4_es.accounting.chart import account_title, codes_in
from ms4_es.accounting.receipts import cash_book
from ms4_es.accounting.reconciliation import TRANSIT_DAYS
from ms4_es.documents.exports.workpaper import heading_of
from ms4_es.domain import events as e
from ms4_es.domain.catalog import fields_to_ask
from ms4_es.domain.events.books import CHARTS, LedgerAccount
from ms4_es.domain.money import decimal, dollars
from ms4_es.domain.wording import brief, sentence
from ms4_es.recording.outcome import Recorded
from ms4_es.reports import lookups, office
from ms4_es.web.auth import Visit
from ms4_es.web.forms.fields import Control, Options, Values, controls_for
from ms4_es.web.forms.flow import Form, Sent
from ms4_es.web.pages.books.desk import rows_of, town_asked
from ms4_es.web.pages.books.payments import taking
from ms4_es.web.responses.links import link

_MOST_OFFERED = 1000


def books_form(visit: Visit, kind: type[e.Bookkeeping]) -> Form:
    if kind is e.ReceiptTaken:
        return taking(visit)
    town = town_asked(visit)
    form = _FORMS[kind](visit, town.id)
    asked = {name: [value] for name in ("receipt", "amount", "year", "known_at") if (value := visit.asked(name))}
    today = visit.ledger.ask(lookups.today_in, town.id)
    form = replace(form, values={"town": [town.id], "at": [str(today)], **form.values, **asked})
    if visit.asked("town") or len(visit.ledger.ask(lookups.town_names)) == 1:
        name = visit.ledger.ask(lookups.town_names)[town.id]
        return _settled(replace(form, intro=f"{name}. {form.intro}"), town=town.id)
    return form


def _settled(form: Form, **fields: str) -> Form:
    """The same form, with these fields fixed instead of asked for."""

    def whole(sent: Sent) -> Sent:
        return replace(sent, fields=sent.fields | fields)

    leads_to = form.leads_to
    return replace(
        form,
        controls=[control for control in form.controls if control.name not in fields],
        record=lambda sent: form.record(whole(sent)),
        leads_to=(lambda sent: leads_to(whole(sent))) if leads_to else None,
    )


def _controls(visit: Visit, kind: type[e.Event], *names: str, **known: Options) -> list[Control]:
    controls = controls_for(
        [fields_to_ask(kind)[name] for name in names], {"town": visit.ledger.ask(lookups.town_names), **known}
    )
    controls = _worded(controls, by=("Done by", "Only if it was not you"))
    return [replace(c, label="Date", help="", widget="date") if c.name == "at" else c for c in controls]


def _worded(controls: Sequence[Control], **words: tuple[str, str]) -> list[Control]:
    """Gives controls their own label and help, by name."""
    return [replace(c, label=words[c.name][0], help=words[c.name][1]) if c.name in words else c for c in controls]


def _form(visit: Visit, kind: type[e.Event], title: str, controls: Sequence[Control]) -> Form:
    def record(sent: Sent) -> Recorded:
        return visit.ledger.record({**sent.fields, "type": kind.__name__, "id": sent.id}, anyway=sent.anyway)

    def after(sent: Sent) -> str:
        town, number = sent.fields["town"], sent.fields.get("receipt")
        if deposit := sent.fields.get("deposit") or sent.number:
            return link("/books/deposit", town=town, number=deposit)
        return link("/books/receipt", town=town, number=number) if number else link("/books", town=town)

    return Form(title, kind.__doc__ or "", controls, record, leads_to=after)


def _of_receipt(visit: Visit, town: str, form: Form) -> Form:
    if not (number := visit.asked("receipt")):
        return form
    receipt = visit.ledger.receipt(number, town=town)
    paid_by = " ".join(filter(None, (receipt.tender, receipt.reference)))
    about = f"Receipt {receipt.receipt} is for {dollars(receipt.amount)}, by {paid_by} from {receipt.payer}."
    return _settled(replace(form, intro=f"{about} {form.intro}"), receipt=receipt.receipt)


def _returning(visit: Visit, town: str) -> Form:
    controls = _controls(visit, e.ReceiptReturned, "town", "receipt", "at", "reason", "by", "note")
    controls = _worded(controls, at=("Date", "The day that the bank returned it"), reason=("What the bank said", ""))
    form = _form(visit, e.ReceiptReturned, "Record a payment that bounced", controls)
    return _of_receipt(visit, town, replace(form, intro="All that it paid will be owed again."))


def _refunding(visit: Visit, town: str) -> Form:
    names = "town", "receipt", "amount", "at", "reason", "approved_by", "reference", "by", "note"
    controls = _worded(_controls(visit, e.ReceiptRefunded, *names), reference=("Number of the town's check", ""))
    form = _form(visit, e.ReceiptRefunded, "Refund what is not applied", controls)
    return _of_receipt(visit, town, replace(form, intro="Only money that pays no debt can be refunded here."))


def _depositing(visit: Visit, town: str) -> Form:
    """The amount is never filled in, since it is to come from counting the money."""
    book, settling = visit.ledger.ask(cash_book, town), visit.asked("tender") == "card"
    offered = [payment for payment in book.undeposited if payment.case or (payment.tender == "card") == settling]
    labels = {payment: f"{sentence(str(payment))}, {brief(payment.day)}" for payment in offered[:_MOST_OFFERED]}
    receipts = {payment.receipt or "": label for payment, label in labels.items() if not payment.case}
    payments = {str(payment.entry): label for payment, label in labels.items() if payment.case}
    words = {
        "deposit": ("Settlement number" if settling else "Slip number", "Leave it out to be given the next one"),
        "receipts": ("Receipts", "Untick any that is not in it"),
        "payments": ("Payments recorded only in a case", ""),
        "amount": ("Amount", "What reached the bank" if settling else "Count the money, and type what you counted"),
        "fee": ("Fee", "What the card processor kept"),
        "discrepancy": ("Why it is over or short", "Only if the amount is not what the receipts add up to"),
        "by": ("Made by", "Only if it was not you"),
    }
    names = ["town", "receipts", "payments", "amount", "fee", "at", "discrepancy", "deposit", "by", "note"]
    names = [name for name in names if {"payments": payments, "fee": settling}.get(name, True)]
    known = {"town": _only(visit, town), "receipts": receipts, "payments": payments}
    changes: dict[str, dict[str, Any]] = {
        "receipts": {"widget": "ticks", "required": True, **({} if receipts else {"help": "None is waiting"})},
        "discrepancy": {"widget": "line"},
        "deposit": {"seldom": True},
    }
    controls = _worded(_controls(visit, e.DepositMade, *names, **known), **words)
    controls = [replace(control, **changes.get(control.name, {})) for control in controls]
    ticked = [payment.receipt or "" for payment in labels if payment.tender in ("cash", "check", "card")]
    form = _form(visit, e.DepositMade, "Record a card settlement" if settling else "Make a deposit", controls)
    intro = "Enter it from the processor's report." if settling else "You can print the slip once it is recorded."
    return replace(form, intro=intro, values={"receipts": ticked})


def _only(visit: Visit, town: str) -> Options:
    return {town: visit.ledger.ask(lookups.town_names)[town]}


def _banking(visit: Visit, town: str) -> Form:
    """It offers the payments that are past their days in transit."""
    book = visit.ledger.ask(cash_book, town)
    old = [payment for payment in book.undeposited if book.days_since(payment.at) > TRANSIT_DAYS]
    names = "town", "at", "through", "amount", "reason", "approved_by", "note"
    controls = _controls(visit, e.PaymentsBanked, *names, town=_only(visit, town))
    values = {"through": [str(old[-1].day)], "amount": [str(decimal(sum(p.amount for p in old)))]} if old else {}
    return replace(_form(visit, e.PaymentsBanked, "Record money that was banked before", controls), values=values)


def _explaining(visit: Visit, town: str) -> Form:
    controls = _controls(visit, e.BankRowsExplained, "town", "pattern", "reason", "date", "amount", "note")
    return _form(visit, e.BankRowsExplained, "Explain another fund's rows", controls)


def _mapping(visit: Visit, town: str) -> Form:
    codes = codes_in(visit.ledger.ask(lookups.stream, CHARTS + town))
    accounts = {
        name: account_title(name) + (f" (now {codes[name]})" if name in codes else "")
        for name in get_args(LedgerAccount)
    }
    own = {"town": _only(visit, town), "account": accounts}
    controls = _controls(visit, e.AccountMapped, "town", "account", "code", **own)
    return _form(visit, e.AccountMapped, "Give an account its code", controls)


def _fiscal_year(visit: Visit, town: str) -> Form:
    return _form(visit, e.FiscalYearSet, "Set the fiscal year", _controls(visit, e.FiscalYearSet, "town", "ends"))


def _letterhead(visit: Visit, town: str) -> Form:
    """It starts from what the town has set. An address that is only assumed has to be typed."""
    head = visit.ledger.ask(office.letterhead, visit.ledger.ask(lookups.packs_today)[town])
    names = [name for name in fields_to_ask(e.LetterheadSet) if name not in ("at", "by", "note")]
    lines = head.model_dump() | {"address": ", ".join(head.address)}
    unconfirmed = ("address", "remit_to", "appeals_to") if head.basis == "assumed" else ()
    values = {name: [lines[name]] for name in names if name in lines and name not in unconfirmed}
    controls = _controls(visit, e.LetterheadSet, *names, town=_only(visit, town))
    form = _form(visit, e.LetterheadSet, "Change the letterhead", controls)
    return replace(form, intro="Notices and receipts print this from now on.", values=values, leads_to=_to_settings)


def _numbering(visit: Visit, town: str) -> Form:
    controls = _controls(visit, e.NumberSeriesSet, "town", "series", "pattern", "first", town=_only(visit, town))
    now = visit.ledger.ask(office.number_series, town).get(visit.asked("series") or "")
    values: Values = {"series": [now.series], "pattern": [now.pattern]} if now else {}
    form = _form(visit, e.NumberSeriesSet, "Change a number series", controls)
    return replace(
        form, intro="Numbers that were given already stay as they are.", values=values, leads_to=_to_settings
    )


def _to_settings(sent: Sent) -> str:
    return link("/settings", town=sent.fields["town"])


def _allowance(visit: Visit, town: str) -> Form:
    """It starts from the proposed rates, and from the recorded ones where there is no proposal."""
    rows, kind = rows_of(visit, "allowance-rates", town=town), e.AllowanceRatesSet
    rates = {row["age"]: (row["proposed_percent"], row["recorded_percent"]) for row in rows}
    values = {age: [next((f"{rate:.2f}" for rate in both if rate is not None), "")] for age, both in rates.items()}
    own = _only(visit, town)
    controls = [replace(c, label=heading_of(c.name)) for c in _controls(visit, kind, "town", *values, "note", town=own)]
    return replace(_form(visit, kind, "Set the allowance rates", controls), values=values)


def _filing(visit: Visit, town: str) -> Form:
    controls = _controls(visit, e.AnnualReportFiled, "town", "year", "at", "known_at", "reference", "by", "note")
    return replace(
        _form(visit, e.AnnualReportFiled, "Record the filing of the annual report", controls),
        leads_to=lambda sent: link("/reports/annual-discharges", town=sent.fields["town"], year=sent.fields["year"]),
    )


_FORMS: dict[type[e.Bookkeeping], Callable[[Visit, str], Form]] = {
    e.PaymentsBanked: _banking,
    e.BankRowsExplained: _explaining,
    e.ReceiptReturned: _returning,
    e.ReceiptRefunded: _refunding,
    e.DepositMade: _depositing,
    e.AccountMapped: _mapping,
    e.FiscalYearSet: _fiscal_year,
    e.LetterheadSet: _letterhead,
    e.NumberSeriesSet: _numbering,
    e.AllowanceRatesSet: _allowance,
    e.AnnualReportFiled: _filing,
}
