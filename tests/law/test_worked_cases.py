"""The worked cases, through the command line."""

import json
import tomllib

import pytest

from ms4_es.domain.catalog import FACT_TYPES
from tests.support import OPENING, ROOT

CASES = sorted((ROOT / "tests" / "cases").rglob("*.toml"))


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_worked_case(file, ms4, tmp_path):
    case = tomllib.loads(file.read_text(encoding="utf-8"))
    facts = [
        ({"town": case["town"]} if FACT_TYPES[fact["type"]].of_town else {"case": "X-1"}) | fact
        for fact in case["facts"]
    ]
    facts[0] = {"town": case["town"], **OPENING, **facts[0]}
    if "pack" in case:
        assert ms4("rules", "adopt", ROOT / case["pack"]).code == 0
    heads, start = {}, 0
    for end in sorted({expect.get("known", len(facts)) for expect in case["expect"]} | {len(facts)}):
        (tmp_path / "facts.jsonl").write_text("".join(json.dumps(each) + "\n" for each in facts[start:end]))
        heads[end], start = ms4("import", "facts.jsonl", "--json").json["head"], end
    for expect in case["expect"]:
        options = ["--as-of", expect["as_of"], "--known-at", heads[expect.get("known", len(facts))]]
        options += [f"--reading={name}={value}" for name, value in expect.get("readings", {}).items()]
        statement = ms4("show", "X-1", "--json", *options).json
        assert expect.get("money", {}).items() <= statement["money"].items(), expect.get("why")
        if "standing" in expect:
            assert {name: sum for name, sum in statement["standing"].items() if sum != "0.00"} == expect["standing"]
        balances = {each["id"]: each["money"]["balance"] for each in statement["parties"]}
        assert expect.get("parties", {}).items() <= balances.items()
        periods = {each["id"]: each["continuing"] for each in statement["violations"]}
        assert expect.get("continuing", {}).items() <= periods.items(), expect.get("why")
        for rule, fields in expect.get("deadlines", {}).items():
            assert fields in [{name: d[name] for name in fields} for d in statement["deadlines"] if d["rule"] == rule]
        codes = {each["code"] for each in statement["findings"]}
        assert codes.issuperset(expect.get("findings", [])) and codes.isdisjoint(expect.get("no_findings", []))
        assert ms4("explain", "X-1", *options).code == 0
