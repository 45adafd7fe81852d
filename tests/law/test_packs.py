import random
import re
import sys

import pytest

from ms4_es import LedgerError, Refused
from ms4_es.law.ordinance.pack_file import built_in_packs, read_pack
from tests.support import ROOT, fact, opening, windsor_cited

WINDSOR = built_in_packs()[0]
EXAMPLETON = (ROOT / "examples" / "exampleton.toml").read_text(encoding="utf-8")
DAILY = '[daily]\namounts = ["250.00"]'


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def test_an_amendment_charges_each_period_at_the_rate_then_in_force(given, ledger):
    then = given(*windsor_cited())
    head, before = ledger.head(), ledger.statement("X-1", as_of="2026-03-14")
    ledger.adopt(changed(WINDSOR, DAILY, '[daily]\namounts = ["400.00"]'), effective="2026-03-13")
    assert then("2026-03-14").balance == "1800.00"
    assert ledger.statement("X-1", as_of="2026-03-14", known_at=head) == before
    assert str(ledger.report("balances", as_of="2026-03-14").rows[0][-1]) == "1800.00"


def test_a_period_takes_the_rule_in_force_at_its_trigger(given, ledger):
    ledger.adopt(
        changed(changed(WINDSOR, "length = 72", "length = 24"), "payment = { length = 10", "payment = { length = 5"),
        effective="2026-03-07",
    )
    seen = given(*windsor_cited())()
    assert (seen.deadline("cure")["due"][:16], seen.deadline("payment")["due"]) == ("2026-03-09T11:00", "2026-03-17")


def test_adopting_the_same_pack_again_adds_nothing(ledger):
    assert (ledger.adopt(WINDSOR), ledger.head()) == (2, 3)


def test_an_upgrade_of_holidays_moves_no_deadline(given, monkeypatch):
    monkeypatch.setitem(sys.modules, "holidays", None)
    assert given(*windsor_cited())().deadline("payment")["due"] == "2026-03-24"


def offence(case, day, respondent="Example LLC", **citation):
    return [
        opening(f"{day}T08:00", "exampleton", case=case, respondent=respondent),
        fact("CitationIssued", f"{day}T09:00", case, **{"number": "E-1", "method": "hand", **citation}),
    ]


def test_repeats_within_the_look_back_are_tiered_and_stored(given, ledger):
    ledger.adopt(EXAMPLETON)
    days = {"A": "2024-03-01", "B": "2025-01-10", "C": "2026-03-01", "D": "2028-03-02"}
    facts = [each for case, day in days.items() for each in offence(case, day)] + offence(
        "other", "2026-04-01", "Other Inc."
    )
    then = given(*reversed(facts))
    assert [then("2029-01-01", case).balance for case in (*days, "other")] == [
        "100.00",
        "300.00",
        "750.00",
        "100.00",
        "100.00",
    ]
    assert then(case="C").data["timeline"][-1]["fields"]["prior_citations"] == ["A/E-1", "B/E-1"]
    given(*offence("late", "2024-06-01", number="E-2"))
    assert then(case="B").balance == "300.00"  # one case never reprices another
    [test] = [each for each in ledger.audit().tests if each.name == "offence_numbers"]
    assert [each.case for each in test.faults] == ["B", "C"]


def test_calendar_days_accrue_across_a_clock_change_up_to_the_cap(given, ledger):
    ledger.adopt(EXAMPLETON)
    seen, citation = offence("X-1", "2026-02-20")
    then = given(
        seen, fact("NoticeServed", "2026-02-20", method="first_class_mail"), citation | {"at": "2026-03-04T09:00"}
    )
    assert then().deadline("cure")["due"] == "2026-03-03"  # day ten is Casimir Pulaski Day in Illinois
    assert [then(at).continuing["1"] for at in ("2026-03-08", "2026-03-09T00:00:01", "2026-03-09T05:30Z")] == [5, 6, 6]
    assert [then(day).balance for day in ("2026-06-08", "2026-06-09", "2030-01-01")] == [
        "4950.00",
        "5000.00",
        "5000.00",
    ]
    days = ledger.report("daily-violations", as_of="2026-04-01", start="2026-03-05").to_dicts()
    assert {each["continuing"] for each in days} == {1}


def test_periods_run_from_the_postmark_or_from_deemed_receipt(given, ledger):
    ledger.adopt(EXAMPLETON)
    seen = given(*offence("X-1", "2026-08-10", method="first_class_mail", postmarked="2026-08-12"))()
    assert seen.deadline("hearing_request")["due"] == "2026-08-26"
    assert seen.deadline("payment")["due"] == "2026-09-08"  # received on the 18th, after Founders' Day


def test_an_officer_may_choose_a_weekly_fine_within_a_range(given, ledger):
    scale = 'minimums = ["1000.00", "2500.00"]\nmaximum = { amount = "2600.00", law = "§ 9", basis = "text" }'
    pack = changed(EXAMPLETON, 'amounts = ["50.00", "150.00"]\nunit = "calendar_day"', scale + '\nunit = "week"')
    ledger.adopt(re.sub(r"\ncure = .*", "", pack))
    with pytest.raises(Refused, match="daily_amount"):
        given(*offence("A", "2026-01-05"))
    then = given(*offence("A", "2026-01-05", daily_amount="2000"), *offence("B", "2026-02-02", daily_amount="2000"))
    assert [then(day, "A").balance for day in ("2026-01-11", "2026-01-12", "2026-01-19")] == [
        "2100.00",
        "4100.00",
        "5000.00",
    ]
    assert (then(case="A").codes, then(case="B").codes) == (set(), {"under_minimum"})


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("America/New_York", "America/Windsor", "zone"),
        ("America/New_York", "America/Chicago", "zone"),
        (DAILY, "[daily]\namounts = [250.0]", "daily.amounts.0"),
        ("length = 72", "length = 0", "periods.cure.length"),
        ("length = 72", "lenght = 72", "periods.cure.lenght"),
        ("\ncure = ", "\ncurr = ", "periods.curr"),
        ("\npayment = ", "\n# ", "periods.payment"),
        ('part_period = "ignored"', 'part_period = "half"', "readings.part_period"),
        ('country = "US"', 'country = "XX"', "holidays.country"),
        ("Juneteenth", "Junteenth", "holidays.drop"),
        ("through = 2060", "through = 2030", "holidays.through"),
        ("effective = 2009-04-06", 'effective = "soon"', "effective"),
    ],
)
def test_a_wrong_pack_gets_an_error_that_names_the_key(ledger, old, new, key):
    with pytest.raises(Refused) as refusal:
        ledger.adopt(changed(WINDSOR, old, new))
    assert key in [each.field for each in refusal.value.problems] and ledger.head() == 3


def test_a_mangled_pack_is_read_or_refused_and_nothing_else():
    chance, refused = random.Random(3), 0
    pieces = [
        "",
        '"',
        "[",
        "]]",
        "{",
        "=",
        "\n",
        "-1",
        "1e999",
        "9" * 5000,
        "[" * 3000,
        "true",
        "\0",
        "0001-01-01",
        "inf",
    ]
    for _ in range(400):
        text = chance.choice([WINDSOR, EXAMPLETON])
        found = chance.choice([*re.finditer(r'"[^"]*"|[\w-]+|\W', text)])
        try:
            read_pack(text[: found.start()] + chance.choice(pieces) + text[found.end() :])
        except LedgerError:
            refused += 1
    assert refused > 200


def test_the_rules_commands(ms4, tmp_path):
    (tmp_path / "amended.toml").write_text(
        changed(ms4("rules", "show", "windsor").out, DAILY, '[daily]\namounts = ["300.00"]'), "utf-8-sig"
    )
    assert "sound pack" in ms4("rules", "check", "amended.toml").out
    assert "entry 4" in ms4("rules", "adopt", "amended.toml", "--effective", "2040-07-01").out
    assert [each["effective"] for each in ms4("rules", "list", "--json").json] == [
        "2009-04-06",
        "2040-07-01",
        "2018-07-28",
    ]
    assert ms4("rules", "show", "windsor", "--as-of", "2040-07-01", "--json").json["daily"]["amounts"] == ["300.00"]
    assert "2022-06-20" not in ms4("rules", "show", "windsor", "--holidays", "2022").out
    assert "2023-06-19" in ms4("rules", "show", "windsor", "--holidays", "2023").out
