"""A bank's statement, with the bytes that it was read from, as a reconciliation takes it."""

from pathlib import Path

from ms4_es.accounting.reconciliation import BankFile, BankLine
from ms4_es.domain.money import decimal
from ms4_es.files import open_file
from ms4_es.importing.bank.statement import read_bank_statement
from ms4_es.importing.files.file_conventions import DateOrder


def read_bank_file(path: Path, *, dates: DateOrder | None, sheet: str | None) -> BankFile:
    read = read_bank_statement(path, dates=dates, sheet=sheet)
    lines = [
        BankLine(row.date, row.description, row.reference, decimal(row.amount), row.where, row.check_number)
        for row in read.rows
    ]
    with open_file(path) as file:
        return BankFile(path.name, file.read(), lines, read.notes, read.opening, read.closing, read.start, read.end)
