"""The forms for the facts of a town's books."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

from ms4_es.accounting.chart import codes_in
from ms4_es.accounting.receipts import next_receipt_number, number_after
from ms4_es.domain import events as e
from ms4_es.domain.cashiering.shares import split_shares
from ms4_es.domain.catalog import fields_of
from ms4_es.domain.events.books import CHARTS, DEPOSITS, LedgerAccount
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, plain, sentence
from ms4_es.errors import Problem, Refused
from ms4_es.recording.outcome import Recorded
from ms4_es.reports import lookups
from ms4_es.web.auth import Visit
from ms4_es.web.forms.fields import Control, Options, controls_for
from ms4_es.web.forms.flow import Form, Sent
from ms4_es.web.pages.books.desk import rows_of, today_in, town_asked
from ms4_es.web.responses.links import link

_PAIRS = 3  # of a case and its amount; more are written as lines
_MOST_OFFERED = 1000
Fields = dict[str, object]


def books_form(visit: Visit, kind: type[e.Bookkeeping]) -> Form:
    town = town_asked(visit)
    form = _FORMS[kind](visit, town.id)
    asked = {name: [value] for name in ("receipt", "amount", "year", "known_at") if (value := visit.asked(name))}
    return replace(form, values={"town": [town.id], "at": [str(today_in(visit, town))], **form.values, **asked})


def _controls(visit: Visit, kind: type[e.Event], *names: str, **known: Options) -> list[Control]:
    return controls_for(
        [fields_of(kind)[name] for name in names], {"town": visit.ledger.ask(lookups.town_names), **known}
    )


def _form(
    visit: Visit,
    kind: type[e.Event],
    title: str,
    controls: Sequence[Control],
    fields: Callable[[Sent], Fields] = lambda sent: sent.fields,
) -> Form:
    def record(sent: Sent) -> Recorded:
        return visit.ledger.record({**fields(sent), "type": kind.__name__, "id": sent.id}, anyway=sent.anyway)

    def after(sent: Sent) -> str:
        town, number = sent.fields["town"], sent.fields.get("receipt")
        return link("/books/receipt", town=town, number=number) if number else link("/books", town=town)

    return Form(title, kind.__doc__ or "", controls, record, leads_to=after)


def _owing(visit: Visit, town: str) -> Options:
    rows = [row for row in rows_of(visit, "aging", town=town) if row["balance"] > 0][-_MOST_OFFERED:]
    return {row["case"]: f"{row['respondent'] or 'No name'}: owes {dollars(row['balance'])}" for row in rows}


def _taking(visit: Visit, town: str) -> Form:
    kind, owing = e.ReceiptTaken, _owing(visit, town)
    controls = _controls(visit, kind, "town", "at", "receipt", "payer", "tender", "reference", "amount")
    for place in range(1, _PAIRS + 1):
        first = "Whatever no case gets is held until it is applied or refunded" if place == 1 else ""
        controls += [
            Control(f"case_{place}", f"Case {place}", "line", help=first, options=owing),
            Control(f"amount_{place}", f"Amount for case {place}", "money"),
        ]
    more = "One to a line, as W-7=250. To name a citation or a party, write W-7=250 for C-2, or W-7=250 party 2"
    controls += [
        Control("applied", "Further cases", "text", help=more, seldom=True),
        *_controls(visit, kind, "by", "note"),
    ]

    def fields(sent: Sent) -> Fields:
        given = dict(sent.fields)
        pairs = [(n, given.pop(f"case_{n}"), given.pop(f"amount_{n}")) for n in range(1, _PAIRS + 1)]
        if halves := [
            f"amount_{n}" if case else f"case_{n}" for n, case, amount in pairs if bool(case) != bool(amount)
        ]:
            raise Refused(Problem("", name, "a case and its amount go together; give both") for name in halves)
        shares = [f"{case}={amount}" for _, case, amount in pairs if case]
        return given | {"applied": shares + split_shares(str(given["applied"]))}

    values = {"receipt": [visit.ledger.ask(next_receipt_number, town)], "case_1": [visit.asked("case") or ""]}
    return replace(_form(visit, kind, "Take a payment", controls, fields), values=values)


def _returning(visit: Visit, town: str) -> Form:
    controls = _controls(visit, e.ReceiptReturned, "town", "receipt", "at", "reason", "by", "note")
    return _form(visit, e.ReceiptReturned, "Return a payment that bounced", controls)


def _refunding(visit: Visit, town: str) -> Form:
    names = "town", "receipt", "at", "amount", "reason", "approved_by", "reference", "by", "note"
    return _form(visit, e.ReceiptRefunded, "Refund what is not applied", _controls(visit, e.ReceiptRefunded, *names))


def _depositing(visit: Visit, town: str) -> Form:
    """The amount is never filled in, since it is to come from counting the money."""
    waiting = {
        row[
            "receipt"
        ]: f"{row['receipt']}: {dollars(row['amount'])}, {row['tender']}, {row['payer']}, {brief(row['date'])}"
        for row in rows_of(visit, "receipt-book", town=town, status="taken")[:_MOST_OFFERED]
    }
    own = {"town": {town: visit.ledger.ask(lookups.town_names)[town]}, "receipts": waiting}
    names = "town", "at", "deposit", "receipts", "amount", "discrepancy", "by", "note"
    controls = [
        replace(control, help="As counted, and written on the slip") if control.name == "amount" else control
        for control in _controls(visit, e.DepositMade, *names, **own)
    ]
    made = [x.fact for x in visit.ledger.ask(lookups.stream, DEPOSITS + town)]
    last = next((fact.deposit for fact in reversed(made) if type(fact) is e.DepositMade), None)
    values = {"deposit": [number_after(last)], "receipts": [*waiting]}
    return replace(_form(visit, e.DepositMade, "Make a deposit", controls), values=values)


def _mapping(visit: Visit, town: str) -> Form:
    codes = codes_in(visit.ledger.ask(lookups.stream, CHARTS + town))
    accounts = {
        name: sentence(plain(name)) + (f" (now {codes[name]})" if name in codes else "")
        for name in get_args(LedgerAccount)
    }
    own = {"town": {town: visit.ledger.ask(lookups.town_names)[town]}, "account": accounts}
    controls = _controls(visit, e.AccountMapped, "town", "account", "code", **own)
    return _form(visit, e.AccountMapped, "Give an account its code", controls)


def _filing(visit: Visit, town: str) -> Form:
    controls = _controls(visit, e.AnnualReportFiled, "town", "year", "at", "known_at", "reference", "by", "note")
    return replace(
        _form(visit, e.AnnualReportFiled, "Record the filing of the annual report", controls),
        leads_to=lambda sent: link("/reports/annual-discharges", town=sent.fields["town"], year=sent.fields["year"]),
    )


def applying(visit: Visit) -> Form:
    visit.account.require_type("FinePaid")
    receipt = visit.ledger.receipt(visit.asked("number") or "", town=visit.asked("town"))
    case = Control("case", "Case", "line", required=True, options=_owing(visit, receipt.town))
    controls = [case, *_controls(visit, e.FinePaid, "at", "amount", "number", "party", "note")]
    today = visit.ledger.ask(lookups.today_in, receipt.town)
    here = link("/books/receipt", town=receipt.town, number=receipt.receipt)

    def fields(sent: Sent) -> Fields:
        if (name := str(sent.fields["case"])) and (other := _town_of(visit, name)) not in (None, receipt.town):
            raise Refused([Problem("", "case", f"case {name} is in {other}; choose one in {receipt.town}")])
        return sent.fields | {"receipt": receipt.receipt}

    return replace(
        _form(visit, e.FinePaid, f"Apply receipt {receipt.receipt}", controls, fields),
        intro=f"Of {dollars(receipt.amount)} from {receipt.payer}, {dollars(receipt.unapplied)} is not yet applied.",
        values={"at": [str(today)], "amount": [str(receipt.unapplied)]},
        leads_to=lambda _: here,
    )


def _town_of(visit: Visit, name: str) -> str | None:
    case = visit.ledger.ask(lookups.find_case, name)
    return case.town if case else None


_FORMS: dict[type[e.Bookkeeping], Callable[[Visit, str], Form]] = {
    e.ReceiptTaken: _taking,
    e.ReceiptReturned: _returning,
    e.ReceiptRefunded: _refunding,
    e.DepositMade: _depositing,
    e.AccountMapped: _mapping,
    e.AnnualReportFiled: _filing,
}
