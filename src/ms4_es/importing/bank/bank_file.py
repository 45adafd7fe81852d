"""A bank's statement, with the bytes that it was read from, as a reconciliation takes it."""

from pathlib import Path

from ms4_es.accounting.reconciliation import BankFile, BankLine
from ms4_es.domain.money import decimal
from ms4_es.importing.bank.statement import read_bank_statement
from ms4_es.importing.files.file_conventions import DateOrder
from ms4_es.importing.files.text import read_bytes
from ms4_es.importing.limits import FILE_BYTES


def read_bank_file(path: Path, *, dates: DateOrder | None, sheet: str | None) -> BankFile:
    content = read_bytes(path, FILE_BYTES)  # only once, since it may be a pipe
    read = read_bank_statement(path, dates=dates, sheet=sheet, content=content)
    lines = [
        BankLine(row.date, row.description, row.reference, decimal(row.amount), row.where, row.check_number)
        for row in read.rows
    ]
    return BankFile(path.name, content, lines, read.notes, read.opening, read.closing, read.start, read.end)
