"""Reads a BAI2 file, the format in which banks report to their business customers."""

import re
from typing import Any

from bai2 import bai2
from bai2.constants import GroupStatus, TypeCodeTransaction
from bai2.exceptions import IntegrityException, NotSupportedYetException, ParsingException

from ms4_es.accounting.reconciliation import BankFile, BankLine
from ms4_es.domain.money import Cents, cents, decimal
from ms4_es.domain.wording import counted, listed
from ms4_es.importing.limits import check_rows, refusal

_FILE_HEADER = re.compile(r"\s*01,[^,\n]*,[^,\n]*,[0-9]{6},[^\n]*\n(88,[^\n]*\n)*\s*02,")
_SIGNS = {TypeCodeTransaction.credit: 1, TypeCodeTransaction.debit: -1}
_OPENING_LEDGER, _CLOSING_LEDGER = "010", "015"
_CHECKS = ("474", "475", "555")  # the customer's reference is the number of a check that was paid or returned


def looks_like_bai(text: str) -> bool:
    return bool(_FILE_HEADER.match(text))


def read_bai(text: str, name: str, content: bytes) -> BankFile:
    check_rows(text.count("\n"), name)
    try:
        groups = bai2.parse_from_string(text).children
    except (IntegrityException, NotSupportedYetException, ParsingException, ValueError, LookupError) as error:
        raise refusal(name, f"it is a BAI2 file that can't be read ({error}); download it again, or as CSV") from None
    if any(
        group.header.group_status not in (None, GroupStatus.update) or not group.header.as_of_date for group in groups
    ):
        raise refusal(name, "it is a BAI2 file with test, corrected or undated reports; download the statement as CSV")
    reports = [(group.header.as_of_date, account) for group in groups for account in group.children]
    if len(accounts := {str(account.header.customer_account_number) for _, account in reports}) > 1:
        endings = listed(number[-4:] for number in sorted(accounts))
        raise refusal(name, f"it holds several accounts, ending in {endings}; download one account's file")
    numbers = (number for number, line in enumerate(text.splitlines(), 1) if line.lstrip().startswith("16,"))
    lines, skipped = [], []
    for day, account in reports:
        for detail in account.children:
            where = f"line {next(numbers)}"
            if not detail.amount:
                skipped.append(where)
            elif not detail.type_code or detail.type_code.transaction not in _SIGNS:
                raise refusal(where, "its type code is neither a credit nor a debit; download the statement as CSV")
            else:
                words = " ".join(f"{detail.type_code.description} {detail.text or ''}".split()).rstrip(",")
                ours = detail.customer_reference if (detail.customer_reference or "").strip("0") else ""
                amount = decimal(detail.amount * _SIGNS[detail.type_code.transaction])
                check = ours if detail.type_code.code in _CHECKS else ""
                lines.append(BankLine(day, words, ours or detail.bank_reference or "", amount, where, check))
    reports.sort(key=lambda report: report[0])
    (start, first), (end, last) = reports[0], reports[-1]
    opening, closing = _balance(first, _OPENING_LEDGER), _balance(last, _CLOSING_LEDGER)
    if opening is None and (first_closing := _balance(first, _CLOSING_LEDGER)) is not None:
        opening = first_closing - sum(cents(str(line.amount)) for line in lines if line.date == start)
    notes = [f"{counted(len(skipped), 'row')} skipped for having no amount (first: {skipped[0]})"] if skipped else []
    return BankFile(name, content, lines, tuple(notes), opening, closing, start, end)


def _balance(account: Any, code: str) -> Cents | None:
    items = account.header.summary_items
    return next((item.amount for item in items if item.type_code and item.type_code.code == code), None)
