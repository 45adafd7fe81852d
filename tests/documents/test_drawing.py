from itertools import pairwise
from xml.etree import ElementTree

from ms4_es.documents.rendering.drawing import LEFT, RIGHT, timeline_svg
from ms4_es.documents.rendering.scale import Scale
from tests.documents.samples import record_long_case
from tests.support import fact, opening, windsor_cited

SVG = "{http://www.w3.org/2000/svg}"


def words(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def test_each_period_has_its_status_in_words(ledger):
    ledger.import_facts(windsor_cited())
    shown = words(timeline_svg(ledger.statement("X-1", as_of="2026-03-14")))
    assert shown[shown.index("Correct the violation") + 1] == "missed"
    assert shown[shown.index("Re-inspect") + 1] == "met"
    assert shown[shown.index("Violation 1, still running") + 1] == "5 charged"


def test_a_long_case_stays_in_bounds_with_no_amounts_and_nothing_that_a_strict_policy_blocks(ledger):
    record_long_case(ledger)
    svg = timeline_svg(ledger.statement("X-1"))
    root = ElementTree.fromstring(svg)
    assert root.get("role") == "img"
    tags = {each.tag.removeprefix(SVG) for each in root.iter()}
    assert tags == {"svg", "title", "desc", "rect", "path", "text", "circle"}
    assert not any("style" in each.attrib or "href" in each.attrib for each in root.iter())
    assert "$" not in svg
    assert "Note added, voided" in words(svg)
    assert all(LEFT <= float(each.get("cx")) <= RIGHT for each in [*root.iter(f"{SVG}circle")][:-1])


def test_names_stay_text_and_a_time_before_the_case_still_draws(ledger):
    ledger.record(opening("2026-03-05", case="<b>&\"'"))
    root = ElementTree.fromstring(timeline_svg(ledger.statement("<b>&\"'", as_of="2020-01-01")))
    assert "<b>&\"'" in root.find(f"{SVG}title").text


def test_spans_of_accrual_leave_out_excused_time(ledger):
    excuse = {"since": "2026-03-11T11:00", "until": "2026-03-13T11:00", "reason": "Flood", "approved_by": "manager"}
    ledger.import_facts([*windsor_cited(), fact("AccrualExcused", "2026-03-13T12:00", **excuse)])
    spans = ledger.statement("X-1", as_of="2026-03-16").violations[0].spans
    assert [(each.since.day, each.until.day, each.periods, each.charged) for each in spans] == [
        (9, 11, 2, True),
        (11, 13, 2, False),
        (13, 16, 3, True),
    ]


def test_a_busy_week_keeps_its_room_beside_three_quiet_years():
    start = 739_000
    scale = Scale([*range(start, start + 8), start + 1100], 0, 500)
    assert scale.x(start + 7) > 150
    assert scale.cuts == [(start + 7, start + 1100)]
    assert all(later[0] - earlier[0] >= 46 for earlier, later in pairwise(scale.ticks()))
