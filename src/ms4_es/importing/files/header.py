"""Finds a table's header among its first rows, and names its columns."""

from collections.abc import Sequence
from difflib import get_close_matches

from ms4_es.domain.wording import normalized, quoted, suggestion
from ms4_es.errors import Problem
from ms4_es.importing.files.source import Columns, Line, Source, letters_of

TITLE_ROWS = 100  # how far down the header may be
_OTHER_WORDS = {"at": ("date", "datetime", "time", "timestamp", "when"), "type": ("event", "eventtype", "fact")}


def find_header(lines: Sequence[Line], columns: Columns) -> Line | None:
    best = max(lines[:TITLE_ROWS], key=lambda line: columns.likeness(line), default=None)
    return best if best and columns.likeness(best) else None


def no_header(lines: Sequence[Line], columns: Columns) -> str:
    begins = f" (it begins with {quoted(', '.join(map(str, lines[0].cells[:8])))})" if lines else ""
    return f"no header row was found{begins}; {columns.advice()}"


def name_columns(header: Line, columns: Columns, where: str, source: Source) -> dict[int, str]:
    """Each column that is to be read, by position.

    A misspelt one is reported, and then read as what it resembles. One that resembles no field is ignored, with a note.
    """
    names: dict[int, str] = {}
    strange: dict[int, str] = {}
    for index, cell in enumerate(header.cells):
        name, heading = columns.name_of(cell), str(cell)
        if heading.startswith("#") and columns.closed and name not in ("type", "case", "at"):
            continue
        if name:
            names[index] = name
        elif heading and not heading.startswith(("#", "Unnamed: ")):
            strange[index] = heading
    for index, heading in strange.items():
        if not columns.closed:
            names[index] = heading if heading not in names.values() else f"{heading} ({letters_of(index)})"
            continue
        free = {normalized(name): name for name in columns.kinds if name not in names.values()}
        free |= {word: name for name, words in _OTHER_WORDS.items() if name in free for word in words}
        if near := _nearest(heading, free):
            names[index] = near
        if near := near or _nearest(heading, {normalized(name): name for name in columns.kinds}):
            fix = f"did you mean {near}? If not, put # before its name to leave it out"
            cause = f"column {letters_of(index)} is no field of any fact"
            source.problems.append(Problem(where, heading[:60], f"{cause}; {fix}"))
        else:
            source.note(f"column {quoted(heading)} is no field of any fact, and was ignored")
    for name, why in columns.required.items():
        if name not in names.values():
            hint = "add it, or rename the column that holds it"
            if not columns.closed:
                hint = suggestion(name, strange.values(), most=30)
            source.problems.append(Problem(where, name, f"there is no such column, and {why}; {hint}"))
    return names


def _nearest(heading: str, known: dict[str, str]) -> str | None:
    return next((known[match] for match in get_close_matches(normalized(heading[:200]), known, 1, 0.7)), None)
