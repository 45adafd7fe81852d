import pytest

from ms4_es import Ledger
from ms4_es.domain.catalog import FACT_TYPES, fields_of
from tests import storm


def test_the_walk_knows_every_type_of_fact():
    missing = FACT_TYPES.keys() - storm.TYPES.keys() - storm.LATER.keys()
    assert not missing, "give each a line in LATER, in tests/storm.py"


def test_the_walk_gives_each_type_the_fields_that_it_needs_and_no_others():
    for name, kind in FACT_TYPES.items():
        listed = [each.partition("=")[0] for each in (storm.TYPES | storm.LATER).get(name, ())]
        assert {each.rstrip("?") for each in listed} <= fields_of(kind).keys(), name
        required = {field for field, spec in fields_of(kind).items() if spec.required}
        assert required <= {*listed, "at", "town"} or name not in storm.TYPES | storm.LATER, name


@pytest.mark.slow
def test_a_seed_gives_the_same_facts_again_and_its_answers_agree(tmp_path):
    paths = [tmp_path / name for name in "ab"]
    for path in paths:
        storm.build(path, seed=3, cases=4, later=True)
    first, second = ([(each["type"], each["fact"]["at"]) for each in Ledger(path).entries()] for path in paths)
    assert len(first) > 40 and first == second
    assert [*storm.faults(paths[0], "2025-06-30")] == []
