"""One small, made-up file of facts, and ways to write it out."""

import csv
import io
import json
import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import strategies as st

from ms4_es import Refused

CLEAN = """\
type,case,at,town,premises,respondent,method,number,amount,hazardous,violations,note
DischargeObserved,W-1,2026-03-05T09:00,windsor,"1 Example Road, rear",Café Example LLC,,,,,,made up
NoticeServed,W-1,2026-03-06T10:00,,,,hand,,,,1,
CitationIssued,W-1,2026-03-10T14:00,,,,hand,0042,,,,
FinePaid,W-1,2026-03-20,,,,,0042,1250.10,,,
SpillDiscovered,N-1,2026-04-02T08:30,norwich,2 Example Road,,,,,true,,
"""
HEADER, *ROWS = csv.reader(io.StringIO(CLEAN))
FACTS = [{name: value for name, value in zip(HEADER, row, strict=True) if value} for row in ROWS]


def delimited(separator, **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **options).writerows([HEADER, *ROWS])
    return out.getvalue()


def swapped(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def book():
    """The sample with Excel's own dates, numbers and flags. Its rows are 2 to 6."""
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row in [HEADER, *ROWS]:
        sheet.append([cell or None for cell in row])
    for (cell,) in sheet["C2:C6"]:
        cell.value = (datetime if "T" in cell.value else date).fromisoformat(cell.value)
    sheet["I5"], sheet["J6"], sheet["K3"] = 1250.1, True, 1
    return workbook


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in parts.items():
            packed.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


PIECES = [
    *b'", ; \t \n { } [ ] # = - . / : 0 99 1e9 null true \0 \xff \xc2\xb2 \\ud800 {} [] "" < &'.split(b" "),
    b" ",
    b"",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES) | st.binary(max_size=3)),
    min_size=1,
    max_size=3,
)


def damaged(content, edits):
    for place, length, piece in edits:
        start = int(place * 7919 % 1 * len(content))
        content = content[:start] + piece + content[start + length :]
    return content


class Importer:
    """Writes content to a file, and imports that: as a dry run, unless told otherwise."""

    def __init__(self, ledger, folder):
        self.ledger = ledger
        self.folder = folder

    def write(self, content, name):
        path = self.folder / name
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def __call__(self, content, name="facts.csv", *, map=None, dry_run=True, **options):
        mapping = map and self.write(map, "map.toml")
        return self.ledger.import_file(self.write(content, name), map=mapping, dry_run=dry_run, **options)

    def faults(self, *arguments, **options):
        head = self.ledger.head()
        with pytest.raises(Refused) as refusal:
            self(*arguments, **{"dry_run": False, **options})
        assert self.ledger.head() == head
        return [*map(str, refusal.value.problems)]

    def fault(self, *arguments, **options):
        (only,) = self.faults(*arguments, **options)
        return only


def export(name):
    """A made-up export, or its map."""
    return (Path(__file__).with_name("exports") / name).read_text("utf-8")


def rule(type, **fields):
    """One [[fact]] of a map."""
    return f'\n[[fact]]\ntype = "{type}"\n' + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())


def recorded(result):
    """A dry run's facts, in short."""
    return [(each["case"], each["type"], each["at"], each.get("amount")) for each in result.facts]
