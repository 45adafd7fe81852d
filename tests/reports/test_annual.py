"""The table that a town files, its map, and what changes after the filing."""

import json

import pytest

from ms4_es import Refused
from ms4_es.domain.coordinates import read_degrees
from tests.books.desk import GROUNDS
from tests.support import fact, opening

WHERE = {"outfall": "27", "receiving_water": "Example Brook", "latitude": 41.8525, "longitude": "72.6437 W"}
FILED = {"type": "AnnualReportFiled", "town": "windsor", "at": "2026-03-30", "year": 2025}


@pytest.fixture
def found(ledger):
    ledger.import_facts(
        [
            opening("2025-05-01T09:00", category="oil", volume="5 gallons", cause="A split drum"),
            fact("PartyAdded", "2025-05-01T10:00", party="2", name="Sample Owner", role="owner"),
            fact("ReinspectionPassed", "2025-05-04T09:00", action="Drum removed"),
            fact("DischargeLocated", "2026-02-01", **WHERE),
            fact("DischargeLocated", "2026-02-02", outfall="28"),
            opening("2025-12-30T09:00", case="X-2"),
            fact("ReinspectionPassed", "2026-01-05T09:00", "X-2"),
            opening("2026-08-01T09:00", case="X-3"),
        ]
    )
    return ledger


def test_each_discharge_is_one_row_as_it_stood_at_the_years_end(found):
    first, second = found.report("annual-discharges", year=2025).to_dicts()
    assert first | {"discharge": None} == {
        "town": "windsor",
        "case": "X-1",
        "violation": "1",
        "place": "1 Example Road",
        "outfall": "28",
        "receiving_water": "Example Brook",
        "latitude": 41.8525,
        "longitude": -72.6437,
        "discharge": None,
        "found": "2025-05-01",
        "eliminated": "2025-05-04",
        "days": 3,
        "status": "eliminated",
        "volume": "5 gallons",
        "cause": "A split drum",
        "remedy": "Drum removed",
    }
    assert (second["case"], second["status"], second["eliminated"]) == ("X-2", "open", None)


def test_dates_are_honoured_or_else_it_says_so(found):
    def discharges(**question):
        report = found.report("annual", town="windsor", **question)
        return next(row[-1] for row in report.rows if row[2] == "Illicit discharges found"), len(report.notes)

    assert discharges(start="2025-07-01", end="2026-06-30") == discharges(period="FY2026") == ("X-2", 0)
    assert discharges(year=2026, end="2025-12-31") == ("X-3", 1)


def test_a_filed_year_shows_what_changed_since(found):
    filing = found.record(FILED).entries[0]
    assert found.report("annual-changes").rows == [] and "unchanged" in found.report("annual", year=2025).notes[0]
    found.correct(4, {"volume": "50 gallons"}, **GROUNDS)
    found.import_facts([opening("2025-11-01T09:00", case="X-4"), opening("2026-09-01T09:00", case="X-5")])
    found.correct(filing, {"reference": "DEEP-1"}, **GROUNDS)
    assert {row[3:] for row in found.report("annual-changes", year=2025).rows if row[5] != "cases"} == {
        ("Illicit discharges found", None, "count", 2, 3),
        ("Discharges still open", None, "count", 1, 2),
        ("Discharge 1", "X-1", "volume", "5 gallons", "50 gallons"),
        ("Discharge 1", "X-4", "row", "not listed", "listed"),
    }
    assert "6 changes" in found.report("annual-discharges", year=2025).notes[0]
    found.record(FILED | {"at": "2026-10-01"})
    assert found.report("annual-changes").rows == []


@pytest.mark.parametrize("name", ["annual", "annual-discharges", "annual-changes"])
def test_a_year_gives_the_same_whether_it_is_asked_as_a_year_or_as_a_period(found, name):
    found.record(FILED)
    found.correct(4, {"volume": "50 gallons"}, **GROUNDS)
    by_year, by_period = found.report(name, year=2025), found.report(name, period="2025")
    assert by_year.rows and (by_period.rows, by_period.notes) == (by_year.rows, by_year.notes)


def test_a_report_goes_on_the_map(found, ms4, tmp_path):
    assert ms4("report", "annual-discharges", "--year", "2025", "--out", "map.geojson").code == 0
    features = json.loads((tmp_path / "map.geojson").read_text())["features"]
    assert [each["geometry"] for each in features] == [{"type": "Point", "coordinates": [-72.6437, 41.8525]}, None]
    assert json.loads(ms4("report", "balances", "--format", "geojson").out)["features"][0]["properties"]["balance"] == 0
    assert "no place on a map" in ms4("report", "day-sheet", "--format", "geojson").err


def test_a_slip_in_a_place_or_a_filing_is_refused(found):
    assert [read_degrees("longitude", each) for each in ("72°38'37.32\"W", "\u221272.50", -100)] == [
        *("-72.6437", "-72.5", "-100")
    ]
    for bad, cause in [
        (fact("DischargeLocated", "2026-03-01"), "nothing is located"),
        (fact("DischargeLocated", "2026-03-01", latitude="41"), "give both"),
        (fact("DischargeLocated", "2026-03-01", latitude="41", longitude="72.6"), "minus sign"),
        (fact("DischargeLocated", "2026-03-01", latitude="91", longitude="-72"), "is no latitude"),
        (fact("DischargeLocated", "2026-03-01", latitude="41 W", longitude="-72"), "is no latitude"),
        (FILED | {"year": 2026}, "had ended"),
        (FILED | {"known_at": 999}, "entries 1 to"),
    ]:
        with pytest.raises(Refused, match=cause):
            found.record(bad)
