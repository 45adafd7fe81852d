"""Tells the format of a bank's statement, and reads it for a reconciliation."""

import re
from pathlib import Path

from ms4_es.accounting.reconciliation import BankFile
from ms4_es.importing.bank.bai import looks_like_bai, read_bai
from ms4_es.importing.bank.headings import BankColumns
from ms4_es.importing.bank.statement import StatementReader
from ms4_es.importing.files.file_conventions import DateOrder
from ms4_es.importing.files.reading import WORKBOOKS, read_file
from ms4_es.importing.files.text import decode, read_bytes
from ms4_es.importing.limits import FILE_BYTES, refusal
from ms4_es.workers import sparing_the_collector

_OFX = re.compile(r"OFXHEADER|<OFX>", re.IGNORECASE)


def read_bank_file(path: Path, *, dates: DateOrder | None = None, sheet: str | None = None) -> BankFile:
    """Raises Refused with every fault."""
    content = read_bytes(path, FILE_BYTES)  # only once, since it may be a pipe
    text = "" if content.startswith(WORKBOOKS) else decode(content, path.name)
    if _OFX.search(text, 0, 2000):
        raise refusal(path.name, "it is an OFX, QFX or QBO file; download the same statement from the bank as CSV")
    with sparing_the_collector():
        if looks_like_bai(text):
            file = read_bai(text, path.name, content)
        else:
            columns = BankColumns()
            source = read_file(path, columns, dates=dates, sheet=sheet, content=content)
            file = StatementReader(source, columns, day_first=dates == "day-first").read(path.name, content)
    return file if file.lines else file._replace(notes=(*file.notes, f"{path.name} has no transactions"))
