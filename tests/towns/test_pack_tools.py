"""Checking a pack, running its examples, and printing it as sentences."""

from typing import get_args

import pytest

from ms4_es import Refused, check_pack
from ms4_es.law.ordinance.pack import PeriodName, SectionName
from ms4_es.law.ordinance.pack_file import built_in_packs, read_new_pack, read_pack
from ms4_es.law.ordinance.phrases import PERIODS, SECTIONS
from ms4_es.law.ordinance.sentences import rules_in
from tests.towns.packs import FILES, PACKS


@pytest.mark.parametrize("file", FILES[:-1], ids=lambda file: file.stem)
def test_an_example_pack_passes_its_own_examples(ms4, file):
    assert "Example passed" in ms4("rules", "check", file).out
    assert "not that town's whole law" in PACKS[file.stem] or PACKS[file.stem].startswith("# A made-up town.")


def test_a_pack_that_fails_its_example_is_not_adopted(ms4, ledger, tmp_path):
    (tmp_path / "wrong.toml").write_text(PACKS["kokomo"].replace('percent = "8"', 'percent = "80"'), "utf-8")
    head, ran = ledger.head(), ms4("rules", "adopt", "wrong.toml")
    assert ran.code and ledger.head() == head
    assert "examples.0.expect.0.money.interest" in ran.err and "gives 21.92, not 2.19" in ran.err


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ('due = "2026-05-01"', 'due = "2026-05-02"', "examples.1.expect.0.deadlines.cost_protest"),
        ('findings = ["lien_premature"]', 'no_findings = ["lien_premature"]', "examples.1.expect.0.no_findings"),
        ('"lien_premature"', '"overpaid"', "examples.1.expect.0.findings"),
        ('number = "B-1", ', "", "examples.1.facts"),
    ],
)
def test_each_kind_of_expectation_can_fail(old, new, key):
    with pytest.raises(Refused) as refusal:
        check_pack(PACKS["mashpee"].replace(old, new))
    assert [each.field for each in refusal.value.problems] == [key]


@pytest.mark.parametrize(
    ("old", "new", "key", "fix"),
    [
        ("counts_from", "count_from", "daily.count_from", "did you mean counts_from"),
        ('"violation"', '"violations"', "daily.counts_from", "did you mean violation"),
        ("counts_from", 'part_period = "charged"\ncounts_from', "daily.part_period", "belongs in [readings]"),
        ("\nhearing = ", "\nmeeting = ", "periods.meeting", "[steps]"),
        ('"7.125"', "7.125", "collections.interest.percent", "in quotes"),
        ('"7.125"', '"8%"', "collections.interest.percent", "no sign"),
        ("\ncost_payment =", "\ncost_protest =", "periods.cost_payment", "when a bill is due"),
        ('amount = "35.00"', 'amount = "35.00", percent = "1"', "collections.late_penalties.2", "either"),
        ('provisions = ["7-20"]', 'provisions = ["7-21"]', "fine.special.0.provisions", "[provisions]"),
        ('"SampleTaken"', '"SampleTook"', "steps.sample.starts", "did you mean SampleTaken"),
        ('kind = "correction"', 'kind = "warning"', "steps.conference.starts", "correction or order"),
        ('kind = "correction"', 'sort = "order"', "steps.conference.starts", "narrowed"),
        ('step = "conference"', 'step = "conferense"', "steps.cooling_off.starts", "did you mean conference"),
        ('length = 3\nunit = "days"', "", "steps.sample.length", "needs an end"),
        ('length = 3\nunit = "days"', "as_stated = true", "steps.sample.as_stated", "states no `until`"),
        ('owed_by = "respondent"', "", "steps.sample.owed_by", '"town" or "respondent"'),
        ('"City of Everytown"', "\u201cCity\u201d", "", "straight quotes"),
        ('"City of Everytown"', "City", "", "in quotes"),
        ("[sections]", "[periods]", "", "given before"),
        ("steps.sample", "steps.payment", "steps.payment", "[periods]"),
    ],
)
def test_an_error_names_the_key_and_the_fix(old, new, key, fix):
    assert old in PACKS["everytown"]
    with pytest.raises(Refused) as refusal:
        read_new_pack(PACKS["everytown"].replace(old, new, 1))
    assert [fix in each.message for each in refusal.value.problems if each.field == key] == [True]


def sources(keys):
    if isinstance(keys, dict) and "law" in keys:
        yield keys["law"], keys["basis"], keys["note"]
    for each in keys.values() if isinstance(keys, dict) else keys if isinstance(keys, tuple) else ():
        yield from sources(each)


@pytest.mark.parametrize("text", [*PACKS.values(), *built_in_packs()], ids=lambda text: read_pack(text).town)
def test_the_sentences_leave_out_no_section_and_no_assumption(text):
    pack = read_pack(text)
    assert {(each.law, each.basis, each.note) for each in rules_in(pack)} >= {*sources(pack.model_dump())}
    assert (PERIODS.keys(), SECTIONS.keys()) == ({*get_args(PeriodName)}, {*get_args(SectionName)})


def test_counsel_can_print_an_adopted_pack_or_a_file(ms4):
    printed = " ".join(ms4("rules", "explain", "kokomo").out.split())
    assert "An overdue bill bears simple interest of 8% a year" in printed and "Assumed: 5, 6 and 11." in printed
    assert ms4("rules", "explain", FILES[0], "--json").json == ms4("rules", "explain", "kokomo", "--json").json
