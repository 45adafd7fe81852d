"""Whether each payment is entered once."""

from collections.abc import Iterator
from typing import Any

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact, DatedFact
from ms4_es.domain.money import cents
from ms4_es.domain.numbers import DocumentNumber
from ms4_es.law.findings import Found, case_rule
from ms4_es.law.position import Parties


@case_rule(None, e.FinePaid)
def each_receipt_once(case: Parties) -> Iterator[Found]:
    """A receipt pays a case once, and a returned payment names a receipt that the case has and has not returned.

    A receipt that the town took may be shared out within a case, and its rest applied later. Its own aggregate keeps
    those within its amount. The same sum again on the same day is taken for a slip.
    """
    parts = {entry.entry for entry in case.case.entries if entry.caused_by}
    paid: dict[DocumentNumber, DatedFact[Any]] = {}
    returned: dict[DocumentNumber, AnyFact] = {}
    for act in case.record.of(e.FinePaid, e.PaymentReturned):
        if not (receipt := act.fact.receipt):
            continue
        key = DocumentNumber(receipt)
        if type(act.fact) is e.FinePaid:
            first = paid.get(key)
            of_the_rest = (
                first and first.entry in parts and (first.day < act.day or first.fact.amount != act.fact.amount)
            )
            if key in paid and not (act.entry in parts or of_the_rest):
                message = f"Receipt {receipt} already paid this case, in entry {paid[key].entry}."
                yield Found("receipt_repeated", message, act, [paid[key]], amount=cents(act.fact.amount))
            paid[key] = paid[key] if of_the_rest else act
            returned.pop(key, None)
        elif key in returned and act.entry not in parts:
            message = f"Receipt {receipt} was returned already, in entry {returned[key].entry}."
            yield Found("receipt_unknown", message, act, [returned[key]])
        elif key in paid:
            returned[key] = act
        else:
            yield Found("receipt_unknown", f"The case has no payment under receipt {receipt}.", act)
