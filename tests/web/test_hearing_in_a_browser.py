"""A contested case, from the docket to the record on appeal, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from ms4_es import Attachment, Ledger
from ms4_es.access.roles import OFFICER
from ms4_es.operations.setup import NewAccount, Setup
from tests.documents.samples import ADDRESS, photograph, png, text_of
from tests.hearings.contested import appealed, scheduled
from tests.support import fact, opening
from tests.web.office import PASSWORD, Office
from tests.web.test_browser import WCAG, axe, browser, downloaded, fill, follow, open_page, press  # noqa: F401

STAFF = {"supervisor": "town engineer", "clerk": "front desk", OFFICER: "Ex Officio"}
JARGON = re.compile(
    r"`|[a-z]_[a-z]|\b[A-Z][a-z]+[A-Z][a-z]|--[a-z]|\bms4 |\b(pack|mend|orphan\w*|[Mm]oot|None)\b|party \d\)"
)


def prepare(ledger):
    """Both parties are cited, and only the first demands a hearing."""
    seen, *steps = appealed("H-1")
    second = {"case": "H-1", "party": "2"}
    ledger.import_facts(
        [
            opening("2026-10-07", type="ComplaintReceived", case="H-1", complainant="Ada Okonkwo", **ADDRESS),
            seen | {"description": "Gray wash water in the catch basin"},
            fact(
                "PartyAdded",
                "2026-10-08T12:00",
                name="Fictional Paving",
                role="contractor",
                address="3 Sample Way",
                **second,
            ),
            *steps,
            fact("NoticeServed", "2026-10-09T11:00", method="hand", **second),
            fact("CitationIssued", "2026-10-13T15:00", number="C-2", method="hand", **second),
            fact("DemandNoticeSent", "2026-11-05", **second),
            scheduled("2026-12-01T10:00", "H-1", place="Room 2", officer="Ex Officio"),
        ]
    )
    files = [
        Attachment("basin.jpg", photograph(), "The catch basin"),
        Attachment("outfall.png", png(480, 320), "The outfall"),
        Attachment("log.txt", b"A made-up log: delivered on October 12"),
        Attachment("rumor.txt", b"Made up"),
    ]
    ledger.attach("H-1", files, at="2026-11-20")


class TestInANewTown:
    @pytest.fixture
    def office(self, server, tmp_path, clock):
        """A town that has just been set up."""
        path, hall = tmp_path / "town.ms4", "Town Hall, 1 Example Street"
        letterhead = {"office": "Engineering", "address": hall, "payable_to": "Town of Windsor"}
        accounts = [NewAccount(name, role, PASSWORD) for role, name in STAFF.items()]
        Ledger.set_up(
            path, Setup("windsor", letterhead | {"remit_to": hall, "appeals_to": hall}, accounts), clock=clock
        )
        site = server.serve(path, clock)
        sessions = {role: site.accounts.sign_in(name, PASSWORD, "test") for role, name in STAFF.items()}
        return Office(site, server.address, Ledger(path, operator="front desk", clock=clock), sessions, {}, [])

    def test_an_officer_takes_a_case_from_the_docket_to_the_record(self, office, open_page, axe, clock):  # noqa: F811
        prepare(office.ledger)
        page, faults = open_page(OFFICER), []

        def check(name, page=page):
            """It passes axe, fits a phone, and speaks its user's words."""
            page.wait_for_load_state()
            page.evaluate(axe)
            found = page.evaluate("options => axe.run({...options, resultTypes: ['violations']})", WCAG)
            faults.extend((name, each["id"], each["nodes"][0]["html"]) for each in found["violations"])
            faults.extend((name, each[0]) for each in JARGON.finditer(page.locator("main").inner_text()))
            page.set_viewport_size({"width": 320, "height": 640})
            assert found["passes"] and page.evaluate("document.documentElement.scrollWidth") == 320, name
            page.set_viewport_size({"width": 1280, "height": 800})

        def pdf(click):
            return text_of(downloaded(page, click))

        page.goto("/docket")
        check("the docket")
        follow(page, "H-1")
        follow(page, "Open the hearing")
        check("opening")
        page.get_by_label("The respondent appeared").select_option(label="Yes")
        press(page, "Open the hearing")
        follow(page, "Enter who appeared")
        page.get_by_label("Name", exact=True).fill("Sam Sample")
        page.get_by_label("As", exact=True).select_option(label="Counsel")
        press(page, "Enter the appearance")
        follow(page, "Rule on 4 exhibits")
        expect(page.locator("#exhibit-2 img")).to_have_js_property("naturalWidth", 480)
        expect(page.locator("#exhibit-3")).to_contain_text("delivered on October 12")
        page.locator("#exhibit-4").get_by_label("Reason").fill("Nobody vouches for it")
        press(page, "Exclude exhibit 4")
        expect(page.locator("#exhibit-4 .badge")).to_have_text("Excluded")
        expect(page.locator("#exhibit-4")).to_be_in_viewport()
        check("the hearing")
        for number in (1, 2, 3):
            press(page, f"Admit exhibit {number}")

        follow(page, "Weigh rival versions")
        page.get_by_role("link", name=re.compile("^Contest .*notice served")).click()
        fill(page, "2026-10-12 10:00 AM", Name_of_the_contention="Served on the 12th")
        check("contesting a fact")
        press(page, "Add the contention")
        page.get_by_role("link", name=re.compile("^Contest .*reinspection failed")).click()
        press(page, "It never happened")
        follow(page, "The hearing")
        expect(page.locator("#findings")).to_contain_text("Served on the 12th; No reinspection failed")
        follow(page, "Weigh rival versions")
        follow(page, "The violation had been corrected")
        fill(page, "2026-10-17 12:00 PM")
        press(page, "Add the contention")
        press(page, "Daily fines count from the citation's receipt, if that is later")
        expect(page.locator("#combinations tbody tr")).to_have_count(16)
        expect(page.locator("#contentions li").first).to_contain_text("$250.00 to $750.00 less")
        assert page.locator("#combinations").bounding_box()["y"] < page.locator("#timelines").bounding_box()["y"]
        check("rival versions")
        page.locator(".lower").get_by_label(re.compile("^B: ")).uncheck()
        press(page, "Redraw the lower version")
        expect(page.locator(".lower h3")).to_have_text("If ACD are true")
        upper, lower = (page.locator(f".{lane} .track", has_text="Citation issued") for lane in ("upper", "lower"))
        expect(lower).to_contain_text("unlawful")
        assert upper.locator(".act").get_attribute("x") == lower.locator(".act").get_attribute("x")
        printed = text_of(page.pdf())
        assert "assumed in 'The violation had been corrected'" in printed and "Redraw" not in printed

        follow(page, "Adopt A C D")
        for letter, reason in zip("ACD", ("Exhibit 3", "The plumber's invoice", "The section is unclear"), strict=True):
            page.get_by_label(f"Reason for {letter}").fill(reason)
        # The correction ends its fines after five days. The reading is not its own, since it is not being heard.
        expect(page.locator("main")).to_contain_text("what Fictional Paving owes, from $2,750.00 to $1,500.00")
        check("adopting")
        clock.advance(minutes=10, seconds=8)
        press(page, "Record the findings")
        expect(page.locator("#findings")).to_contain_text("not yet adopted: No reinspection failed.")
        expect(page.locator("#decision")).to_contain_text("a decision of liable assesses $750.00")
        follow(page, "Enter the decision")
        page.get_by_label("Outcome").select_option(label="Liable")
        fill(page, Reasons="The discharge went on after the time to correct it.")
        check("deciding")
        press(page, "Draft the decision")
        expect(page.locator("#preview")).to_contain_text("Example LLC would then owe $750.00")
        check("the draft")
        assert "$750.00 is assessed" in pdf(lambda: press(page, "Download the draft (PDF)"))
        press(page, "Record the decision")
        expect(page.locator("#next")).to_contain_text("Liable: $750.00 is assessed")
        expect(page.locator("#next")).to_contain_text("The public copy leaves out 2 exhibits")
        page.get_by_text("The town's verifier key").click()
        assert page.locator("#next code").inner_text() in str(office.ledger.doctor().to_dict())
        page.get_by_text("The town's verifier key").click()
        check("decided")

        clerk = open_page("clerk")
        clerk.goto("/hearings/H-1")
        follow(clerk, "Release or withhold")
        press(clerk, "Release exhibit 1")
        check("releasing", clerk)
        follow(clerk, "Withhold exhibit 2")
        fill(clerk, Reason="It shows a child")
        check("withholding", clerk)
        press(clerk, "Withhold")

        decision = pdf(lambda: follow(page, "Written decision (PDF)"))
        record = pdf(lambda: follow(page, "Record on appeal (PDF)"))
        public = pdf(lambda: follow(page, "Public copy of the record (PDF)"))
        for said in (
            "$750.00 is assessed",
            "Sam Sample",
            "Nobody vouches for it",
            "On October 12, 2026, at 10:00 AM, the town served",
            "plumber",
        ):
            assert said in decision and said in record and said in public, said
        assert "4 rumor.txt Nov 20, 2026 Excluded" in decision and "Exhibit 4. rumor.txt" in record
        assert "It shows a child" in public and "The outfall" in record and "The outfall" not in public
        assert "Okonkwo" not in decision + record + public
        assert faults == []


def test_a_clerk_goes_from_today_to_a_whole_list_and_finds_a_callers_case(office, open_page):  # noqa: F811
    office.ledger.import_facts(
        [
            *(opening(f"2026-05-{n:02}", case=f"P-{n}", premises=f"{n} Café Road") for n in range(1, 12)),
            *(fact("ReinspectionPassed", "2026-03-10T16:00"), fact("FinePaid", "2026-03-11", amount="500")),
            *(fact("CaseClosed", "2026-03-12"), fact("PaymentReturned", "2026-03-16", amount="500")),
        ]
    )
    page = open_page("clerk")
    page.goto("/")
    expect(page.locator("#respondent")).to_contain_text("X-1")  # it is closed, and its check came back
    follow(page, "4 more")
    expect(page.locator("main li").last).to_contain_text("P-11 · 11 Café Road")
    follow(page, "Today")
    page.get_by_role("searchbox").fill("7 cafe rd.")
    press(page, "Find")
    follow(page, "P-7")
    page.get_by_role("link", name=re.compile(r"^Entry \d+$")).first.click()
    follow(page, "The case as known then")
    expect(page.get_by_label("As of", exact=True)).to_have_value("2026-12-01")
