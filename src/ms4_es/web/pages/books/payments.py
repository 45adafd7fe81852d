"""Taking a payment, applying what a receipt has left, and correcting what it paid. Each asks whose debt it is."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from hashlib import sha256
from typing import NamedTuple

from ms4_es.domain import events as e
from ms4_es.domain.case.parties import RESPONDENT
from ms4_es.domain.cashiering.shares import Share, stored_share
from ms4_es.domain.catalog import fields_to_ask
from ms4_es.domain.money import dollars
from ms4_es.domain.values import read_money
from ms4_es.domain.wording import sentence
from ms4_es.errors import Problem, Refused
from ms4_es.law.statement.model import Statement
from ms4_es.recording.outcome import Preview, Recorded
from ms4_es.reports import lookups
from ms4_es.reports.search import cases_matching
from ms4_es.web.auth import Visit
from ms4_es.web.forms.fields import Control, Values, controls_for, debt_of
from ms4_es.web.forms.flow import Form, Sent, recorded_as
from ms4_es.web.pages.books.desk import town_asked
from ms4_es.web.responses.links import link

MOST_CASES = 25  # offered at once
_HOLD, _CREDIT = "hold", "credit"
_UNKNOWN = "Someone not yet identified"
_PAPERS = ("CitationIssued", "CostsBilled")
_WORDS = {  # each field's label and help
    "amount": ("Amount", ""),
    "tender": ("Paid by", ""),
    "reference": ("Check or reference number", ""),
    "payer": ("Received from", "The name on the check, or of whoever pays"),
    "at": ("Date", ""),
    "receipt": ("Receipt number", "Only for a paper receipt. Otherwise the ledger gives the next number"),
    "by": ("Taken by", "Only if it was not you"),
    "note": ("Note", ""),
}
Fact = dict[str, object]


class Debt(NamedTuple):
    case: str
    party: str
    name: str
    premises: str
    unpaid: Decimal
    credit: Decimal
    alone: bool  # the case has no other party
    papers: tuple[str, ...]  # the numbers of the party's citations and bills

    @property
    def key(self) -> str:
        return f"{self.case} party {self.party}"

    @property
    def label(self) -> str:
        credit = f", and has a credit of {dollars(self.credit)}" if self.credit else ""
        return f"{self.name} owes {dollars(self.unpaid)}{credit} (case {self.case}, {self.premises})"


@dataclass(frozen=True, slots=True)
class PaymentPreview(Preview):
    changes: tuple[tuple[Debt, Debt], ...] = ()  # each party of each case that is paid, before and after
    unapplied: Decimal = Decimal(0)


def _debts_in(statement: Statement) -> list[Debt]:
    alone, debts = len(statement.parties) == 1, []
    served = [entry for entry in statement.timeline if entry.type in _PAPERS and not entry.voided]
    for party in statement.parties:
        papers = tuple(entry.fields["number"] for entry in served if party.id in (entry.party or "1").split(","))
        name = party.name or _UNKNOWN
        debts.append(
            Debt(statement.case, party.id, name, statement.premises, party.unpaid, party.credit, alone, papers)
        )
    return debts


def _debts_asked(visit: Visit, town: str, otherwise: str | None = None) -> dict[str, Debt]:
    """The debts of the case in the URL, or of the cases that its search finds. The cases that owe come first."""
    case, said = visit.asked("case"), visit.asked("find") or (None if visit.asked("again") else otherwise)
    cases = [case] if case else []
    if said and not case:
        found = visit.ledger.ask(cases_matching, said, town)
        rows = visit.ledger.report("parties", town=town).to_dicts() if len(found) > MOST_CASES else []
        owing = {row["case"] for row in rows if Decimal(row["balance"]) > 0}
        cases = sorted(found, key=lambda name: (name not in owing, name))[:MOST_CASES]
    statements = [statement for statement in map(visit.ledger.statement, cases) if statement.town == town]
    statements.sort(key=lambda statement: not statement.unpaid)
    return {debt.key: debt for statement in statements for debt in _debts_in(statement)}


def _cases_of(debts: Mapping[str, Debt]) -> list[str]:
    return [*dict.fromkeys(debt.case for debt in debts.values())]


def _amount_in(sent: Sent, name: str = "amount") -> Decimal:
    try:
        if not sent.fields[name]:
            raise ValueError("it is empty; give the sum that was paid")
        return Decimal(read_money(sent.fields[name]))
    except ValueError as error:
        raise Refused([Problem("", name, str(error))]) from None


def _controls(*names: str) -> list[Control]:
    specs, controls = fields_to_ask(e.ReceiptTaken), []
    for control in controls_for((specs[name] for name in names), {}):
        label, help = _WORDS[control.name]
        widget = "date" if control.name == "at" else control.widget
        seldom = control.name in ("receipt", "by", "note")
        controls.append(replace(control, label=label, help=help, widget=widget, seldom=seldom))
    return controls


def _parts(debts: Mapping[str, Debt]) -> Iterator[tuple[Control, Share]]:
    """For a payment that is split by hand: a box for each debt, and for each of a party's several papers."""
    for debt in debts.values():
        for number in (None, *(debt.papers if len(debt.papers) > 1 else ())):
            share = Share(debt.case, "", number, None if debt.alone else debt.party)
            label = f"{debt.name}, for {number} only" if number else debt.label
            yield _box(share, label), share


def _box(share: Share, label: str) -> Control:
    name = f"part-{sha256(str(share).encode()).hexdigest()[:12]}"
    return Control(name, label, "money", help="The part that goes to this")


def _after(visit: Visit, receipt: Fact, shares: Sequence[Share], case: str) -> Sequence[Debt]:
    """A case's debts once a receipt has paid its shares."""
    of_case = [str(share) for share in shares if share.case == case]
    statement = visit.ledger.preview(receipt | {"applied": of_case}).after if of_case else None
    return _debts_in(statement or visit.ledger.statement(case))


def _shares_typed(sent: Sent, parts: Iterable[tuple[Control, Share]], *, required: bool = True) -> list[Share]:
    typed = [(control.name, share) for control, share in parts if sent.fields[control.name]]
    shares = [share._replace(amount=str(_amount_in(sent, name))) for name, share in typed]
    if required and not shares:
        raise Refused([Problem("", "", "no debt has a part of it; give each its amount")])
    if (total := sum(Decimal(share.amount) for share in shares)) > _amount_in(sent):
        raise Refused([Problem("", "amount", f"the parts add up to {dollars(total)}, which is more; check them")])
    return [share for share in shares if Decimal(share.amount)]


def _shares_ticked(visit: Visit, receipt: Fact, sent: Sent, debts: Mapping[str, Debt]) -> list[Share]:
    """Pays the ticked debts in order. One party's share may settle a joint bill, so each is worked out afresh."""
    ticked = [debt for key, debt in debts.items() if key in _ticks(sent)]
    if not (ticked or _HOLD in _ticks(sent)):
        raise Refused([Problem("", "debts", "nothing is ticked; tick whose debt this pays")])
    shares, left = list[Share](), _amount_in(sent)
    for debt in ticked:
        unpaid = next(now.unpaid for now in _after(visit, receipt, shares, debt.case) if now.key == debt.key)
        amount = min(left, unpaid)
        if debt is ticked[-1] and left > unpaid and _HOLD not in _ticks(sent):
            if sent.fields["over"] not in (_HOLD, _CREDIT):
                raise Refused([Problem("", "over", f"it is {dollars(left - unpaid)} more than is owed; choose one")])
            amount = left if sent.fields["over"] == _CREDIT else unpaid
        if amount > 0:
            shares.append(Share(debt.case, str(amount), None, None if debt.alone else debt.party))
            left -= amount
    return shares


def _ticks(sent: Sent) -> list[str]:
    ticks = sent.fields["debts"]
    return ticks if isinstance(ticks, list) else []


def _with_changes(preview: Preview, before: Sequence[Debt], after: Sequence[Debt], left: Decimal) -> PaymentPreview:
    shown = None, None, preview.findings, preview.stops, preview.duplicate, preview.needs_approval
    return PaymentPreview(*shown, changes=tuple(zip(before, after, strict=False)), unapplied=left)


def taking(visit: Visit) -> Form:
    case, split = visit.asked("case"), bool(visit.asked("split"))
    town = visit.ledger.statement(case).town if case else town_asked(visit).id
    debts = _debts_asked(visit, town)
    payers = {debt.name: "" for debt in debts.values() if debt.name != _UNKNOWN}
    own = [replace(c, options=payers) if c.name == "payer" else c for c in _controls(*_WORDS)]
    options = {key: debt.label for key, debt in debts.items()} | {_HOLD: "Nobody's yet: hold it, to apply later"}
    order = "If you tick several, they are paid in this order" if len(debts) > 1 else ""
    over = {_HOLD: "Hold the rest, to apply or refund later", _CREDIT: "Credit the rest to the last party ticked"}
    if split:  # the page finds the debts in the first control
        controls = [
            replace(own[0], label="Whole amount", options=options),
            *(control for control, _ in _parts(debts)),
            *own[1:],
        ]
    else:
        controls = [Control("debts", "Whose debt is it?", "ticks", True, order, options), *own]
        controls += (
            [Control("over", "If it is more than is owed", "select", options=over, seldom=True)] if debts else []
        )

    def fact(sent: Sent) -> tuple[Fact, list[Share]]:
        receipt = {name: sent.fields[name] for name in _WORDS} | {"type": "ReceiptTaken", "town": town, "id": sent.id}
        earlier = recorded_as(visit, sent.id)
        if earlier and type(stored := visit.ledger.ask(lookups.entry, earlier).fact) is e.ReceiptTaken:
            shares = [*map(stored_share, stored.applied)]  # the debts have changed since, by this very payment
        else:
            shares = _shares_typed(sent, _parts(debts)) if split else _shares_ticked(visit, receipt, sent, debts)
        return receipt | {"applied": [*map(str, shares)]}, shares

    def preview(sent: Sent) -> Preview:
        receipt, shares = fact(sent)
        found, cases = visit.ledger.preview(receipt), [*dict.fromkeys(share.case for share in shares)]
        before = [debt for case in cases for debt in _after(visit, receipt, (), case)]
        after = [debt for case in cases for debt in _after(visit, receipt, shares, case)]
        return _with_changes(found, before, after, _amount_in(sent) - sum(Decimal(share.amount) for share in shares))

    def record(sent: Sent) -> Recorded:
        return visit.ledger.record(fact(sent)[0], anyway=sent.anyway)

    values: Values = {"at": [str(visit.ledger.ask(lookups.today_in, town))], "debts": [] if debts else [_HOLD]}
    if len(debts) == 1:
        values |= {"debts": [*debts], "payer": [*payers]}
    values |= {name: [value] for name in ("amount", "payer", "tender", "reference") if (value := visit.asked(name))}
    return Form(
        "Take a payment",
        visit.ledger.ask(lookups.town_names)[town],
        controls,
        record,
        preview,
        values=values,
        button="Take the payment",
        leads_to=lambda sent: link("/books/receipt", town=town, number=sent.number or sent.fields["receipt"]),
        template="books/payment",
        cases=_cases_of(debts),
    )


def applying(visit: Visit) -> Form:
    visit.account.require_type("FinePaid")
    receipt = visit.ledger.receipt(visit.asked("number") or "", town=visit.asked("town"))
    debts = _debts_asked(visit, receipt.town, receipt.payer)
    amount = "By default, what that party owes, or as much of it as the receipt has left"
    controls = [
        Control("debt", "Whose debt is it?", "select", True, options={key: debt.label for key, debt in debts.items()}),
        *_controls("at"),
        Control("amount", "Amount", "money", help=amount),
        Control("over", "If it is more than is owed", "select", options={_CREDIT: "Make a credit"}, seldom=True),
        *_controls("note"),
    ]

    def fact(sent: Sent) -> Fact:
        if (debt := debts.get(str(sent.fields["debt"]))) is None:
            raise Refused([Problem("", "debt", "nobody is chosen; choose whose debt this pays")])
        amount = _amount_in(sent) if sent.fields["amount"] else min(debt.unpaid, receipt.unapplied) or receipt.unapplied
        earlier = recorded_as(visit, sent.id)
        if earlier and type(stored := visit.ledger.ask(lookups.entry, earlier).fact) is e.FinePaid:
            amount = _amount_in(sent) if sent.fields["amount"] else Decimal(stored.amount)
        elif amount > debt.unpaid and sent.fields["over"] != _CREDIT:
            message = f"it is {dollars(amount - debt.unpaid)} more than is owed; apply less, or choose to make a credit"
            raise Refused([Problem("", "over", message)])
        payment = {"case": debt.case, "party": None if debt.alone else debt.party, "receipt": receipt.receipt}
        return {"type": "FinePaid", "id": sent.id, "amount": amount, **payment} | {
            name: sent.fields[name] for name in ("at", "note")
        }

    def preview(sent: Sent) -> Preview:
        found = visit.ledger.preview(payment := fact(sent))
        before, after = (_debts_in(statement) if statement else [] for statement in (found.before, found.after))
        return _with_changes(found, before, after, receipt.unapplied - Decimal(str(payment["amount"])))

    return Form(
        f"Apply receipt {receipt.receipt}",
        f"Of {dollars(receipt.amount)} from {receipt.payer}, {dollars(receipt.unapplied)} is not yet applied.",
        controls,
        lambda sent: visit.ledger.record(fact(sent), anyway=sent.anyway),
        preview,
        values={
            "at": [str(visit.ledger.ask(lookups.today_in, receipt.town))],
            "debt": [*debts] if len(debts) == 1 else [],
        },
        button="Apply it",
        leads_to=lambda _: link("/books/receipt", town=receipt.town, number=receipt.receipt),
        template="books/payment",
        cases=_cases_of(debts),
    )


class ReceiptParts:
    """For correcting a receipt: a box for each debt that it paid, for the rest of those cases, and for any found."""

    def __init__(self, visit: Visit, receipt: e.ReceiptTaken) -> None:
        self._receipt, paid = receipt, [*map(stored_share, receipt.applied)]
        statements = map(visit.ledger.statement, dict.fromkeys(share.case for share in paid))
        self._debts = {debt.key: debt for statement in statements for debt in _debts_in(statement)}
        self._debts |= _debts_asked(visit, receipt.town)
        parts = {_debt_paid(share): (box, share) for box, share in _parts(self._debts)}
        self._values: Values = {}
        for share in paid:
            blank, known = share._replace(amount=""), parts.pop(_debt_paid(share), None)
            box = _box(blank, known[0].label if known else sentence(debt_of(visit, share)))
            parts[share], self._values[box.name] = (box, blank), [share.amount]
        self._parts = sorted(parts.values(), key=lambda part: part[0].name not in self._values)

    def changes(self, sent: Sent) -> Fact:
        applied = sorted(map(str, _shares_typed(sent, self._parts, required=False)))
        return {} if applied == sorted(self._receipt.applied) else {"applied": applied}

    def added_to(self, form: Form) -> Form:
        """The boxes go under the amount. The other fields are labeled as they were when the payment was taken."""
        controls = []
        for control in form.controls:
            label, help = _WORDS.get(control.name, (control.label, control.help))
            controls.append(replace(control, label=label, help="" if control.name == "receipt" else help))
            if control.name == "amount":
                controls += [box for box, _ in self._parts]
        return replace(
            form,
            intro=f"{form.intro} Whatever goes to no debt is held, to apply or refund later.",
            controls=controls,
            values=form.values | self._values,
            leads_to=lambda sent: link("/books/receipt", town=self._receipt.town, number=sent.fields["receipt"]),
            template="books/correction",
            cases=_cases_of(self._debts),
        )


def _debt_paid(share: Share) -> Share:
    return share._replace(amount="", party=share.party or RESPONDENT)
