"""Today's law gives the first release's answers on a walk that it stored, but for those that have been corrected."""

import json
import lzma

from ms4_es import Ledger
from ms4_es.law.ordinance.rules import SINCE_RELEASE_1
from tests.law.first_release.asking import answers
from tests.law.first_release.corrections import CORRECTIONS
from tests.support import ROOT

FOLDER = ROOT / "tests" / "law" / "first_release"


def is_new(item):
    """A finding of a new code, or a row that keeps a voided receipt in sight and is in no sum."""
    if not isinstance(item, dict):
        return False
    return item.get("code") in SINCE_RELEASE_1 or bool(item.get("voided_by") and item.get("amount") == "0.00")


def differences(old, new, where):
    """A later release may add fields, and has its own number for its engine."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in [name for name in old if name != "engine"]:
            yield from differences(old[name], new.get(name, "no such field"), f"{where} {name}")
    elif isinstance(old, list) and isinstance(new, list):
        new = [each for each in new if not is_new(each)]
        if len(old) != len(new):
            yield f"{where}: lost {[x for x in old if x not in new]}, gained {[x for x in new if x not in old]}"[:600]
        else:
            for place, pair in enumerate(zip(old, new, strict=True)):
                yield from differences(*pair, f"{where} {place}")
    elif old != new:
        yield f"{where}: {old!r} is now {new!r}"


def test_every_answer_is_the_first_releases_or_a_listed_correction():
    expected = json.loads(lzma.decompress((FOLDER / "answers.json.xz").read_bytes()))
    for question, answer in expected.items():
        for correct in CORRECTIONS:
            correct(question, answer)
    with Ledger(FOLDER / "walk.jsonl") as ledger:
        given = dict(answers(ledger))
    assert len(expected) == 345
    assert [*differences(expected, given, "")][:10] == []
