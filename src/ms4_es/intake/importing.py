"""Imports a file of facts."""

import json
from pathlib import Path

from ms4_es.errors import Problem
from ms4_es.service.books import Books
from ms4_es.service.recording import Progress, Recorded, record
from ms4_es.service.submission import Submission

Imported = Recorded


def import_file(
    books: Books,
    path: Path,
    *,
    mapping: Path | None = None,
    dates: str | None = None,
    sheet: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Imported:
    submissions, unread = [], []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                submissions.append(Submission(json.loads(line), f"line {number}"))
        except ValueError as error:
            unread.append(Problem(f"line {number}", "", f"it is not JSON: {error}"))
    return record(books, submissions, importing=True, dry_run=dry_run, progress=progress, unread=unread)
