"""How much one import takes. Each limit is far above what a town has, and is checked before the work that it bounds."""

from ms4_es.errors import Problem, Refused

FILE_BYTES = 400 * 2**20
ROWS = 2_000_000
COLUMNS = 500
LINE_CHARACTERS = 2**20
NESTING = 20
UNPACKED_BYTES = 400 * 2**20  # of a workbook, which is a zip
UNPACKED_RATIO = 100  # real workbooks unpack to 5 to 30 times their size
ANY_RATIO_BYTES = 10 * 2**20  # up to here the ratio does not matter
SHEET_CELLS = 20_000_000  # from A1 to the last row and column that hold a value
MAP_BYTES = 2**18


def refusal(where: str, message: str) -> Refused:
    """For a fault after which nothing more can be read."""
    return Refused([Problem(where, "", message)])


def option_refusal(option: str, message: str, where: str = "") -> Refused:
    """For a fault that one of the import's options can fix. Each interface has its own name for that option."""
    return Refused([Problem(where, option, message)])


def check_rows(count: int, where: str) -> None:
    if count > ROWS:
        raise refusal(where, f"it has more than {ROWS:,} rows, which is the limit; split the file")


def check_line(line: str, number: int) -> None:
    if len(line) > LINE_CHARACTERS:
        cause = f"it has {len(line):,} characters, and the limit is {LINE_CHARACTERS:,}"
        raise refusal(f"line {number}", f"{cause}; put each fact on its own line")
