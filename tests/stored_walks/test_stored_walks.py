"""No amount or date moves on the walks that version 2.0.0 stored, unless a correction gives the reason."""

import json
import lzma
import tomllib
from pathlib import Path

import pytest

from ms4_es import Ledger
from tests.stored_walks.figures import figures

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).parent
STORED = json.loads(lzma.decompress((FOLDER / "figures.json.xz").read_bytes()))
CORRECTIONS = tomllib.loads((FOLDER / "corrections.toml").read_text(encoding="utf-8")).get("corrections", [])


@pytest.mark.parametrize("walk", STORED)
def test_every_figure_is_as_it_was_or_is_a_listed_correction(walk, tmp_path):
    (path := tmp_path / "walk.jsonl").write_bytes(lzma.decompress((FOLDER / f"{walk}.jsonl.xz").read_bytes()))
    corrections = [correction for correction in CORRECTIONS if correction["walk"] == walk]
    was, now = ({line for correction in corrections for line in correction[side]} for side in ("was", "now"))
    with Ledger(path) as ledger:
        found = figures(ledger)
    assert len(STORED[walk]) > 500
    assert sorted(set(STORED[walk]) - found) == sorted(was)
    assert now <= found
