"""Times that could be morning or afternoon, and columns with a format of their own."""

import pytest

from ms4_es.domain.dates import read_when
from tests.importing.samples import CLEAN, export, rule, swapped

OPENING = 'key = "no"\n' + rule("DischargeObserved", at="{date} {time}", town="norwich", premises="Here")


@pytest.mark.parametrize(
    "text", ["2026-03-06 2:00", "3/6/2026 1:00:30", "March 6, 2026 at 6:59", "2026-03-06T2:00 EST"]
)
def test_an_early_hour_needs_am_or_pm(text):
    with pytest.raises(ValueError, match="AM or PM"):
        read_when(text)


@pytest.mark.parametrize(
    ("time", "hour"), [("02:00", 2), ("2:00 PM", 14), ("2:00:30a", 2), ("7:00", 7), ("12:03:04", 12), ("0200", 2)]
)
def test_other_times_are_not_in_doubt(time, hour):
    assert read_when(f"3/6/2026 {time}").hour == hour


@pytest.mark.parametrize("typed", ["2026-03-06 2:00", "3/6/2026 2:00"])
def test_a_column_on_a_24_hour_clock_settles_it(typed, load):
    text = swapped(CLEAN, "2026-03-06T10:00", typed)
    assert load(text).facts[1]["at"] == "2026-03-06T02:00:00-05:00"
    for other in ("2026-03-10T11:00", "3/10/2026 2:00 PM"):
        assert load.fault(swapped(text, "2026-03-10T14:00", other)).startswith("line 3: at: is 2:00 AM or PM?")


def test_so_does_a_column_of_times_or_its_format(load):
    text = "no,date,time\n1,3/6/2026,2:00\n"
    assert "AM or PM" in load.fault(text, map=OPENING)
    for result in (
        load(text + "2,3/6/2026,15:00\n", map=OPENING),
        load(text, map=OPENING + '[formats]\ntime = "%H:%M"'),
        load(swapped(text, "2:00", "200"), map=OPENING),
    ):
        assert result.facts[0]["at"] == "2026-03-06T02:00:00-05:00"


@pytest.mark.parametrize("format", ["day-first", "%d/%m/%Y"])
def test_a_map_gives_one_columns_order_of_dates(format, load):
    text, ticket_map = "no,date,fine,result,heard\nT1,1/15/2026,100,Dismissed,16/2/2026\n", export("dismissed-map.toml")
    assert "[formats]" in load.fault(text, map=ticket_map)
    facts = load(swapped(text, "16/2", "3/2"), map=f'{ticket_map}[formats]\nheard = "{format}"').facts
    assert [fact["at"] for fact in facts] == ["2026-01-15", "2026-01-15", "2026-02-03"]


def test_a_party_that_a_spreadsheet_made_a_decimal(load):
    text = "type,case,at,town,premises,party,name,role\nDischargeObserved,N-1,2026-03-02,norwich,Here,,,\n"
    assert load(text + "PartyAdded,N-1,2026-03-03,,,2.0,Tenant LLC,occupant\n").facts[1]["party"] == "2"


def test_a_date_with_its_year_first_and_its_month_in_letters(load):
    assert load("no,date,time\n1,2026 Jun 02 12:00:00 AM,3:00 PM\n", map=OPENING).facts[0]["at"] == (
        "2026-06-02T15:00:00-04:00"
    )
