"""JSON and JSON Lines."""

import json

import pytest

from tests.importing.samples import FACTS, swapped

LINES = "".join(json.dumps(fact) + "\n" for fact in FACTS)
PRETTY = json.dumps(FACTS, indent=2)
SAME = {
    "lines": LINES,
    "lines in utf-16, with gaps": LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
    "lines with commas and comments": "// made up\n" + LINES.replace("\n", ",\n# next\n"),
    "array": PRETTY,
    "array on one line": json.dumps(FACTS),
    "array with a fact a line": "[" + ",\n".join(LINES.splitlines()) + "]",
    "objects in a row": "\n".join(json.dumps(fact, indent=1) for fact in FACTS),
    "wrapped": json.dumps({"type": "export", "errors": [], "data": {"facts": FACTS}}, indent=1),
    "numbers, flags and lists": swapped(LINES, '"1250.10"', "1250.1", '"true"', "true", '"1"', "[1.0]"),
    "keys in any case": swapped(LINES, '"type"', '"Type"', '"amount"', '"AMOUNT "'),
    "nulls": swapped(LINES, '{"type"', '{"receipt": null, "by": "", "type"'),
    "a key twice, with one value": swapped(LINES, '"case": "N-1"', '"case": "N-1", "Case": "N-1"'),
    "slashed dates": swapped(LINES, "2026-03-20", "3/20/2026"),
}


@pytest.mark.parametrize("name", ["facts.jsonl", "facts.json", "facts.txt"])
def test_each_form_gives_the_same_facts_and_ids_under_any_name(name, load, clean):
    assert {form for form, content in SAME.items() if load(content, name).facts != clean} == set()


def test_one_object_is_one_fact(load, clean):
    assert load(json.dumps(FACTS[0] | {"circumstances": []}, indent=1), "fact.json").facts == clean[:1]


def test_numbers_keep_their_digits(load):
    assert load(swapped(LINES, '"1250.10"', "999999999.99"), "f.jsonl").facts[3]["amount"] == "999999999.99"
    assert "not whole cents" in load.fault(swapped(LINES, '"1250.10"', "1250.1000000000000000001"), "f.jsonl")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (swapped(LINES, '"1250.10"', '"5", "amount": "50"'), "line 4: amount: it is given twice, as '5' and '50'"),
        (swapped(LINES, '"1250.10"', "NaN"), "line 4: amount: 'NaN' is no usable number"),
        (swapped(LINES, '"1250.10"', "1e999999999"), "line 4: amount: '1e999999999' is no usable number"),
        (swapped(LINES, '"1250.10"', "9" * 5000), "line 4: a number has thousands of digits"),
        (
            swapped(LINES, '{"type"', '{"reciept": null, "type"'),
            "line 1: reciept: no fact has this field; did you mean",
        ),
        (swapped(LINES, '"note"', '"recorded_at"'), "line 1: recorded_at: only the ledger sets it"),
        (LINES + "[1]\n", "line 6: a fact is one flat object"),
        (LINES[:-9], "line 5: it is not JSON"),
        (swapped(PRETTY, "1250.10", "free"), "line 25: amount: 'free' is no amount"),
        (swapped(json.dumps(FACTS), "1250.10", "free"), "line 1, item 4: amount: 'free' is no amount"),
        (swapped(PRETTY, '"1250.10"', "'1250.10'"), "line 30: it is not JSON"),
        (json.dumps({"open": FACTS, "closed": FACTS}), "the file: 'open', 'closed' each hold a list"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_has_its_line_and_field(text, fault, load):
    assert load.fault(text, "facts.json").startswith(fault)


def test_a_broken_first_line_does_not_hide_the_other_faults(load):
    faults = load.faults("oops\n" + swapped(LINES, "1250.10", "0"), "facts.jsonl")
    assert [fault.split(":")[0] for fault in faults] == ["line 1", "line 5"]


def test_an_export_is_sent_to_restore(load, ledger, tmp_path):
    ledger.export(tmp_path / "copy.jsonl")
    assert "restore it as a new ledger" in load.fault((tmp_path / "copy.jsonl").read_bytes(), "log.jsonl")
