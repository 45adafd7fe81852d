"""Made-up facts for a cashier's desk."""

from collections import Counter
from decimal import Decimal

GROUNDS = {"reason": "Mistyped", "approved_by": "treasurer"}


def taken(number="R-1", amount="250", applied="A=100,B=100", at="2026-03-10", **fields):
    own = {"receipt": number, "amount": amount, "applied": applied, "payer": "Example LLC", "tender": "check"}
    return {"type": "ReceiptTaken", "town": "norwich", "at": at, **own, **fields}


def returned(number="R-1", at="2026-03-20", **fields):
    return {"type": "ReceiptReturned", "town": "norwich", "at": at, "receipt": number, **fields}


def refunded(amount, number="R-1", at="2026-03-12"):
    return {"type": "ReceiptRefunded", "town": "norwich", "at": at, "receipt": number, "amount": amount, **GROUNDS}


def deposited(receipts="R-1", amount="250", number="D-1", at="2026-03-11", **fields):
    own = {"deposit": number, "receipts": receipts, "amount": amount}
    return {"type": "DepositMade", "town": "norwich", "at": at, **own, **fields}


def banking(number, amount, day, **fields):
    at = f"2026-{day}"
    return [taken(f"R-{number}", amount, None, at, **fields), deposited(f"R-{number}", amount, f"D-{number}", at)]


def void(entry):
    return {"type": "EntryVoided", "at": "2026-11-30", "entry": entry, **GROUNDS}


def paid(ledger):
    return {row["case"]: Decimal(row["paid"]) for row in ledger.report("balances").to_dicts() if row["case"] != "W"}


def problems(found):
    return [
        (line.section, line.amount) for line in found.lines if line.section in ("undeposited", "missing", "unexplained")
    ]


def accounts(lines):
    """Each account's debits less its credits, where that is not zero."""
    sums = Counter()
    for line in lines:
        sums[line["account"]] += Decimal(line["debit"]) - Decimal(line["credit"])
    return {name: amount for name, amount in sums.items() if amount}


def as_in_sql(lines):
    """A report's lines as the view has them, in some order."""
    cents = [each | {side: int(Decimal(each[side]) * 100) for side in ("debit", "credit")} for each in lines]
    return sorted((tuple((each | {"prior_period": int(each["prior_period"])}).values()) for each in cents), key=str)
