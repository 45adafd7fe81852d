import os
import re
from hashlib import sha256

import pytest

from ms4_es.documents.notices.drafting import NOTICES, kinds_for
from ms4_es.documents.rendering.fonts import typeface_for
from ms4_es.errors import NotFound, Refused
from tests.documents.samples import seen, text_of
from tests.support import fact, norwich_cited, opening, session_of, windsor_cited

CITE = {"at": "2026-03-10 14:00", "number": "C-1", "method": "hand"}
NORWICH = CITE | {"amount": "200", "costs": "45", "remedy": "Remove the oil", "until": "2026-03-20"}
OTHER_TOWN = """
town = "example"
name = "Village of Example"
ordinance = "Example Code ch. 9"
zone = "America/Chicago"
effective = 2020-01-01
holidays = { through = 2040 }
fine = { amounts = ["100.00", "200.00"], law = "Example Code § 9-1", basis = "text" }
daily = { amounts = ["35.00"], unit = "week", law = "Example Code § 9-2", basis = "text" }
periods.payment = { length = 21, unit = "days", runs_from = "date", law = "Example Code § 9-3", basis = "text" }
letterhead = { payable_to = "the Village", remit_to = "1 Example Square", basis = "text" }
"""


@pytest.fixture
def noticed(ledger):
    ledger.import_facts([seen(), *windsor_cited()[1:3]])
    return ledger


def says(notice, *phrases):
    text = text_of(notice.pdf)
    assert [each for each in phrases if each not in text] == []


def missing(ledger, kind, fields):
    with pytest.raises(Refused) as refusal:
        ledger.notice(kind, "X-1", fields)
    return {each.field for each in refusal.value.problems}


def test_a_windsor_citation_has_each_item_that_the_sections_require(noticed):
    notice = noticed.notice("citation", "X-1", CITE)
    says(
        notice,
        *("Gray wash water", "a fine of $250.00", "within 10 business days after you receive this citation"),
        *("Tuesday, March 24, 2026", "out to Town of Windsor", "275 Broad Street", "Each 24-hour period"),
        *("is a new violation, with a new fine of $250.00", "right to appeal this citation", "3-178"),
    )
    assert "assumed" not in text_of(notice.pdf)
    assert "letterhead" in notice.cautions[0]
    assert (notice.stops, noticed.head()) == ((), 6)


def test_a_norwich_citation_has_its_eight_items(ledger):
    ledger.record(seen("norwich"))
    says(
        ledger.notice("citation", "X-1", NORWICH),
        *("Example LLC 2 Example Street", "1 Example Road", "Gray wash water", "Remove the oil", "March 20, 2026"),
        *("$200.00", "$45.00", "before a hearing officer", "within 10 days after you receive this citation"),
        *("an assessment and a judgment will be entered", "no further notice"),
    )


def test_every_missing_item_is_named_at_once(ledger):
    ledger.record(opening("2026-03-05", "norwich", respondent=None))
    assert missing(ledger, "citation", {}) == {
        *("method", "amount", "respondent", "respondent_address", "description", "remedy", "until")
    }


def test_a_notice_needs_the_step_that_comes_before_it(noticed):
    assert missing(noticed, "demand", {}) == {"citation"}
    assert missing(noticed, "assessment", {}) == {"decision"}
    assert missing(noticed, "costs", {"number": "B-1", "amount": "5", "method": "hand"}) == {"abatement"}
    assert missing(noticed, "order", {"method": "hand", "remedy": "Stop", "until": "2026-01-01"}) == {"until"}
    assert missing(noticed, "demand", {"amount": "5", "case": "X-2"}) == {"amount", "case"}


def test_the_time_to_correct_follows_the_way_of_service(ledger):
    ledger.record(seen())
    fields = {"at": "2026-03-06 10:00", "remedy": "Stop washing trucks"}
    by_hand = ledger.notice("correction", "X-1", fields | {"method": "hand"})
    says(by_hand, "72 hours", "Monday, March 9, 2026 at 11:00 AM EDT", "written plan", "Stop washing", "3-178")
    mailed = ledger.notice("correction", "X-1", fields | {"method": "certified_and_first_class"})
    says(mailed, "3 business days allowed for the mail", "the end of Saturday, March 14, 2026")


def test_an_order_sets_its_deadline_and_warns_of_the_towns_work(noticed):
    notice = noticed.notice("order", "X-1", {"method": "hand", "remedy": "Clean the basin", "until": "2026-12-15"})
    says(notice, "the end of Tuesday, December 15, 2026", "will do the work", "you will be charged", "3-178")
    assert notice.fact["kind"] == "order"


def test_a_demand_states_and_records_the_sum_that_it_covers(ledger):
    ledger.import_facts([seen(), *windsor_cited()[1:], fact("FinePaid", "2026-03-20", amount="100")])
    notice = ledger.notice("demand", "X-1", {"at": "2026-04-01"})
    assert notice.fact["amount"] == "5650.00"  # $250, and the 22 periods that had ended when the day began, less $100
    says(notice, "$5,650.00 unpaid", "C-1 $150.00", "Monday, April 13, 2026", "no further notice")


def test_hearing_and_assessment_notices_take_their_dates_from_the_law(ledger):
    ledger.import_facts([seen(), *windsor_cited()[1:], fact("AppealFiled", "2026-03-12")])
    hearing = {"at": "2026-03-13", "place": "Room 2", "hearing_at": "2026-03-20 10:00"}
    early = ledger.notice("hearing", "X-1", hearing)
    says(early, "Friday, March 20, 2026 at 10:00 AM EDT", "Room 2", "by default")
    assert [each.code for each in early.stops] == ["hearing_outside_window"]
    assert missing(ledger, "hearing", hearing | {"hearing_at": "2026-04-01"}) == {"hearing_at"}
    assert missing(ledger, "hearing", {}) == {"hearing_at", "place"}
    ledger.record(fact("DecisionEntered", "2026-04-01", outcome="liable", amount="700"))
    first = ledger.notice("assessment", "X-1", {"at": "2026-04-01"})
    says(first, "an assessment of $700.00", "Friday, May 1, 2026", "$8.00")
    ledger.record(first.fact)
    says(ledger.notice("assessment", "X-1", {"at": "2026-04-15"}), "the first notice", "Friday, May 1, 2026")


def test_the_bill_for_abatement_goes_to_the_owner(ledger):
    ledger.import_facts([*norwich_cited(), fact("AbatementCompleted", "2026-04-01")])
    bill = {"at": "2026-04-06", "number": "B-1", "amount": "1800", "method": "certified_mail"}
    assert missing(ledger, "costs", bill) == {"owner", "owner_address"}
    ledger.record(fact("OwnerIdentified", "2026-04-02", owner="Example Holdings LLC", owner_address="3 Example Lane"))
    notice = ledger.notice("costs", "X-1", bill)
    says(notice, "Example Holdings LLC", "$1,800.00", "protest within 30 days", "within 60 days", "lien")
    assert "You have until" not in text_of(notice.pdf)  # its receipt is not known yet


def test_each_town_is_offered_what_its_pack_provides(ledger):
    ledger.import_facts([seen(), seen("norwich", case="X-2")])
    assert [each.name for each in kinds_for(session_of(ledger), "X-1")] == [*NOTICES]
    assert [each.name for each in kinds_for(session_of(ledger), "X-2")] == [
        "citation",
        "hearing",
        "decision",
        "assessment",
        "costs",
    ]
    with pytest.raises(Refused, match="provide no correction notice"):
        ledger.notice("correction", "X-2")
    with pytest.raises(NotFound, match="did you mean citation"):
        ledger.notice("citaton", "X-2")


def test_another_towns_citation_is_worded_from_its_pack(ledger):
    ledger.adopt(OTHER_TOWN)
    ledger.import_facts(
        [
            seen("example"),
            seen("example", case="X-0"),
            fact("CitationIssued", "2026-03-06", "X-0", number="0", method="hand"),
        ]
    )
    notice = ledger.notice("citation", "X-1", CITE)
    says(
        notice, "Village of Example", "$200.00", "offense number 2", "21 days after the date of", "Each week", "$35.00"
    )
    assert not re.search("Windsor|Norwich|Conn|appeal", text_of(notice.pdf))
    assert (notice.fact["offence"], notice.cautions) == (2, ())


def test_the_same_draft_gives_the_same_bytes_even_for_a_day_to_come(noticed, clock):
    fields = CITE | {"at": "2026-12-08 09:00"}
    first = noticed.notice("citation", "X-1", fields)
    clock.advance(days=30)
    noticed.import_facts(norwich_cited("X-2"))
    assert noticed.notice("citation", "X-1", fields).pdf == first.pdf


def test_the_sender_is_told_of_characters_that_the_fonts_lack(ledger):
    ledger.record(seen("norwich", respondent="\U0005fffd LLC"))
    notice = ledger.notice("citation", "X-1", NORWICH)
    says(notice, "[U+5FFFD] LLC")
    assert any("fonts lack" in each for each in notice.cautions)


@pytest.mark.parametrize("name", ["\u738b\u5c0f\u660e", "\u0645\u062d\u0645\u062f"])
def test_a_name_in_another_script_is_printed_in_the_systems_fonts(ledger, name):
    if not (os.environ.get("CI") or typeface_for(name).shows(name)):
        pytest.skip("no font has this script; on Debian, install fonts-wqy-microhei and fonts-dejavu-core")
    ledger.record(seen("norwich", respondent=name, description="Oil \U0005fffd"))
    text = text_of(ledger.notice("citation", "X-1", NORWICH).pdf)
    assert set(name) <= set(text)
    assert re.findall(r"\[U\+\w+", text) == ["[U+5FFFD"]


def test_serving_keeps_the_draft_at_out_though_the_case_has_changed(noticed, ms4, tmp_path):
    command = ("notice", "citation", "X-1", "--number", "C-1", "--method", "hand", "--out", "c.pdf", "--at")
    ms4(*command, "2026-03-13 14:00")
    sent = (tmp_path / "c.pdf").read_bytes()
    noticed.record(fact("ComplianceReported", "2026-03-10T12:00"))
    assert "The case has changed since c.pdf was drafted" in ms4(*command, "2026-03-13T14:00", "--serve").err
    assert noticed.attachment(sha256(sent).hexdigest()) == sent == (tmp_path / "c.pdf").read_bytes()
    assert "$1,250.00" in text_of(sent)


def test_serving_does_not_take_another_notice_at_out_for_its_draft(noticed, ms4, tmp_path):
    command = ("notice", "citation", "X-1", "--method", "hand", "--out", "c.pdf")
    for number, day, *serve in (("C-1", 12), ("C-1", 13, "--serve"), ("C-2", 13, "--serve")):
        assert ms4(*command, "--number", number, "--at", f"2026-03-{day} 14:00", *serve).code == 0
        assert re.search(f"Citation {number} .* Date \\w+, March {day}", text_of((tmp_path / "c.pdf").read_bytes()))


def test_serving_records_the_fact_with_the_very_bytes_and_a_retry_adds_nothing(noticed, ms4, tmp_path):
    command = ("notice", "citation", "X-1", "--number", "C-1", "--method", "hand", "--out", "c.pdf", "--serve")
    assert ms4(*command, "--id", "once", "--json").json["recorded"] == 2
    sent = (tmp_path / "c.pdf").read_bytes()
    citation, attached = noticed.entries(after=6)
    assert (citation["type"], citation["transaction"], attached["fact"]["entry"]) == ("CitationIssued", [7, 8], 7)
    assert noticed.attachment(sha256(sent).hexdigest()) == sent
    assert ms4(*command, "--id", "once", "--json").json["recorded"] == 0
    assert (tmp_path / "c.pdf").read_bytes() == sent


def test_a_guard_warns_a_draft_and_stops_serving(ledger, ms4, tmp_path):
    ledger.record(seen())
    command = ("notice", "citation", "X-1", "--number", "C-1", "--method", "hand", "--at", "2026-03-06", "--out")
    drafted = ms4(*command, "draft.pdf")
    assert (drafted.code, "citation_without_notice" in drafted.err) == (0, True)
    stopped = ms4(*command, "served.pdf", "--serve")
    assert (stopped.code, "--anyway" in stopped.err, (tmp_path / "served.pdf").exists()) == (1, True, False)
    assert ms4(*command, "no/such/folder.pdf", "--serve", "--anyway", "It was served").code == 1
    assert ledger.head() == 4
    assert ms4(*command, "served.pdf", "--serve", "--anyway", "It was served").code == 0
    assert (tmp_path / "served.pdf").read_bytes() == (tmp_path / "draft.pdf").read_bytes()


def test_no_file_is_made_when_an_item_is_missing(noticed, ms4, tmp_path):
    ran = ms4("notice", "order", "X-1", "--method", "hand", "--out", "order.pdf")
    assert (ran.code, (tmp_path / "order.pdf").exists()) == (1, False)
    assert re.findall(r"^  (\w+):", ran.err, re.M) == ["remedy", "until"]
