"""Uploaded files, where the readers of files can find them."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ms4_es.errors import Problem, Refused
from ms4_es.recording.corrections import Attachment


@contextmanager
def saved(files: Mapping[str, Attachment]) -> Iterator[dict[str, Path]]:
    """Each field's file for the time being, under a safe form of its own name, since messages quote it.

    The field `file` is required.
    """
    if "file" not in files:
        raise Refused([Problem("", "file", "none was chosen; choose the file to import")])
    with tempfile.TemporaryDirectory() as folder:
        paths = {}
        for name, file in files.items():
            safe = re.sub(r"[^A-Za-z0-9._ -]", "_", file.filename)[-100:].strip(". ") or "file"
            paths[name] = Path(folder, name, safe)
            paths[name].parent.mkdir()
            paths[name].write_bytes(file.content)  # never a ledger
        yield paths
