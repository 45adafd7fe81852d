"""Edited rows, faults that would cause others, and history that comes late."""

import re
import shlex

import pytest

from ms4_es import LikelyRepeat, Unlawful
from ms4_es.domain.catalog import title_of
from tests.importing.samples import swapped
from tests.support import fact, opening

SHEET = """\
type,case,at,town,premises,description,method,number,amount,receipt
DischargeObserved,N-1,2026-03-02,norwich,1 Example Road,Oil,,,,
CitationIssued,N-1,2026-03-03,,,,hand,C-1,500,
FinePaid,N-1,2026-03-10,,,,,C-1,101,R-1
"""
HEAD = SHEET.split("\n")[0]
WHY = ("--reason", "A slip", "--approved-by", "A. Lee")


@pytest.mark.parametrize(
    ("old", "new", "like", "field"),
    [("101", "110", 6, "amount"), ("Oil", "Oil sheen", 4, "description"), ("03-10", "03-11", 6, "at")],
)
def test_an_edited_row_is_named_as_like_its_entry(old, new, like, field, load):
    load(SHEET, dry_run=False)
    with pytest.raises(LikelyRepeat) as stopped:
        load(swapped(SHEET, old, new))
    (found,) = stopped.value.lookalikes
    assert (found.like, [each.field for each in found.edits]) == (like, [field])


@pytest.mark.parametrize(
    "text",
    [
        SHEET + "FinePaid,N-1,2026-03-10,,,,,C-1,110,\n",
        f"{HEAD}\nFinePaid,N-1,2026-04-10,,,,,C-1,101,\n",
        f"{HEAD}\nFinePaid,N-1,2026-03-10,,,,,C-1,5,R-2\n",
        f"{HEAD},id\nFinePaid,N-1,2026-03-10,,,,,C-1,101,,again\n",
    ],
    ids=["beside the first", "the next month's", "another receipt and sum", "with an id"],
)
def test_a_row_that_is_plainly_new_is_not(text, load):
    load(SHEET, dry_run=False)
    assert (load(text).recorded, load(text).lookalikes) == (1, ())


def test_a_row_is_like_what_was_entered_by_hand(load, ledger):
    load(SHEET, dry_run=False)
    ledger.record(fact("FinePaid", "2026-04-10T09:00", "N-1", amount="7"))
    with pytest.raises(LikelyRepeat, match="entry 7"):
        ledger.import_facts([fact("FinePaid", "2026-04-10", "N-1", amount="7")])


@pytest.mark.parametrize("options", [["--dry-run"], []])
def test_the_printed_commands_fix_it_for_good(options, ms4, load, ledger):
    load(SHEET, dry_run=False)
    out = ms4("import", load.write(swapped(SHEET, "101", "110"), "edited.csv"), *options).err
    for command in re.findall("`ms4 (.*?)`", re.search("If line 4 corrects.*", out)[0]):
        assert ms4(*shlex.split(command), *WHY).code == 0
    assert ms4("import", "edited.csv", "--json").json["recorded"] == 0
    assert ledger.statement("N-1").money.paid == 110


@pytest.mark.parametrize("name", ["DischargeObserved", "CitationIssued"])
def test_a_misspelt_type_is_one_fault(name, load):
    assert f"did you mean {title_of(name)}?" in load.fault(swapped(SHEET, name, name[:-1] + "x"))


def test_so_is_a_first_row_with_no_type(load):
    assert load.fault(swapped(SHEET, "DischargeObserved", "")).startswith("line 2: type: it is missing")


def test_a_misspelt_type_hides_no_bad_value_and_no_other_case(load):
    text = swapped(SHEET, "Observed", "Obsrved", "101", "much") + "FinePaid,Z-9,2026-03-10,,,,,,5,\n"
    assert [each.split(": ")[:2] for each in load.faults(text)] == [
        ["line 2", "type"],
        ["line 4", "amount"],
        ["line 5", "case"],
    ]


def test_early_history_gets_one_message_whose_commands_bring_it_in(ms4, load, tmp_path):
    text = swapped(SHEET, "2026-03-02", "19990312", "2026-", "2001-")
    fault = load.fault(text)
    assert fault.startswith("line 2: at: 1999-03-12 is before norwich's rules") and "as are 2 other facts" in fault
    assert "effective 1999-03-12" in fault and "ms4 rules adopt" in ms4("import", load.write(text, "old.csv")).err
    (tmp_path / "earlier.toml").write_text(ms4("rules", "show", "norwich").out, "utf-8")
    assert ms4("rules", "adopt", "earlier.toml", "--effective", "1999-03-12").code == 0
    assert load(text).recorded == 3


def test_a_citation_after_the_clean_up_covers_the_uncited_violation(ledger):
    seen = [opening("2026-02-02", "norwich"), opening("2026-03-02", "norwich")]
    ledger.import_facts(seen + [fact("ReinspectionPassed", day) for day in ("2026-02-03", "2026-03-03")])
    citation = fact("CitationIssued", "2026-03-05", number="C-1", method="hand", amount="100")
    ledger.record(citation)
    assert ledger.statement("X-1").timeline[-1].fields["violations"] == ("2",)
    with pytest.raises(Unlawful, match="nothing_open"):
        ledger.record(citation | {"number": "C-2"})
