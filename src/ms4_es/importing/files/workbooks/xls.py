"""Reads Excel's older .xls with xlrd. calamine would give an error cell as an empty one, and 0042 as 42."""

import io
from datetime import datetime, time, timedelta
from typing import Any

import xlrd
from xlrd.compdoc import CompDoc

from ms4_es.importing.files.source import Line
from ms4_es.importing.files.workbooks.cells import EPOCH, EPOCH_1904, ERROR, TIMED, Extent, format_effect, shown
from ms4_es.importing.limits import refusal

_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")  # an encrypted .xlsx is in the same kind of container
_LAST_SERIAL = 2_900_000  # in the year 9839


def _check_chains(content: bytes) -> None:
    """xlrd would follow for ever a small stream whose sectors run in a circle."""
    container = CompDoc(content, logfile=io.StringIO())
    names, following = ("workbook", "book"), container.SSAT
    top = map(container.dirlist.__getitem__, container.dirlist[0].children)
    streams = [stream for stream in top if stream.name.lower() in names]
    if len(streams) > len(names):
        raise ValueError("it holds one part twice")
    for stream in streams:
        sector, seen = stream.first_SID, set()
        while stream.tot_size < container.min_size_std_stream and 0 <= sector < len(following):
            if sector in seen:
                raise ValueError("its sectors run in a circle")
            seen.add(sector)
            sector = following[sector]


class Xls:
    def __init__(self, content: bytes, name: str) -> None:
        _check_chains(content)
        try:
            self.book = xlrd.open_workbook(
                file_contents=content, logfile=io.StringIO(), formatting_info=True, ragged_rows=True, on_demand=True
            )
        except xlrd.XLRDError as error:
            if "encrypted" in str(error) or _ENCRYPTED_XLSX in content:
                raise refusal(name, "the workbook has a password; save a copy that has none") from None
            raise
        self.extent = Extent()
        self.epoch = EPOCH_1904 if self.book.datemode else EPOCH
        self.visible = {sheet.name: not sheet.visibility for sheet in self.book.sheets()}
        codes = {key: style.format_str or "" for key, style in self.book.format_map.items()}
        self.effects = [format_effect(codes.get(style.format_key, "")) for style in self.book.xf_list]

    def lines(self, sheet: str) -> list[Line]:
        self.extent.start(sheet)
        lines = []
        for row, raw in enumerate(self.book.sheet_by_name(sheet).get_rows()):
            cells = [self._value(cell) for cell in raw]
            if cells.count("") < len(cells):
                self.extent.reach(row, len(cells) - 1)
                lines.append(Line(row + 1, cells))
        return lines

    def _value(self, cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return ERROR
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if isinstance(cell.value, str):
            self.extent.add_text(len(cell.value))
            return cell.value.strip()
        effect = self.effects[cell.xf_index]
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < _LAST_SERIAL:
            moment = datetime.combine(self.epoch, time()) + timedelta(seconds=round(cell.value * 86_400))
            if cell.value < 1:
                return moment.time()
            return moment if cell.value % 1 or effect == TIMED else moment.date()
        return shown(cell.value, effect)
