"""The demand notice, the certificate, the court's record, statements of account, and whom a notice runs against."""

import re
from datetime import date
from decimal import Decimal

import pytest

from ms4_es import Refused, Unlawful
from tests.documents.samples import ADDRESS, text_of
from tests.support import fact, norwich_cited, windsor_cited


def cited(ledger, case="X-1", corrected=True, **who):
    """Corrected, it owes $1,000: the citation's $250, and three days."""
    first, *rest = windsor_cited(case)
    passed = [fact("ReinspectionPassed", "2026-03-13T09:00", case)] if corrected else []
    ledger.import_facts([first | ADDRESS | {"description": "Gray water"} | who, *rest, *passed])


def serve(ledger, kind, at, case="X-1", **fields):
    notice = ledger.notice(kind, case, {"at": at, **fields})
    ledger.record(notice.fact, attachments=[notice.attachment])
    return notice


def assessed(ledger, case="X-1", **options):
    cited(ledger, case, **options)
    serve(ledger, "demand", "2026-04-01", case)
    ledger.record(fact("DecisionEntered", "2026-04-20", case, outcome="default"))
    return serve(ledger, "assessment", "2026-04-21", case)


def test_a_demand_states_the_four_items_and_leaves_out_what_is_assessed(ledger):
    # When April 1 began, 22 periods had ended since March 9 at 11:00. When June 1 began, 61 more had.
    assert "an assessment of $5,750.00 was entered" in text_of(assessed(ledger, corrected=False).pdf)
    second = serve(ledger, "demand", "2026-06-01")
    assert second.fact["amount"] == "15250.00"
    items = ("Gray water", r"61 daily fines.*\$15,250.00", r"\$6,000.00 that this notice does not demand")
    items += ("in person or by mail, within 10 days", "an assessment and a judgment will be", "no further notice")
    assert re.search(".*".join(items), text_of(second.pdf))
    assert not ledger.preview(fact("DecisionEntered", "2026-06-20", outcome="default")).stops


def test_a_demand_leaves_out_what_is_barred(ledger):
    cited(ledger, corrected=False)
    statement = ledger.statement("X-1", as_of="2027-06-01T12:00")
    notice = ledger.notice("demand", "X-1", {"at": "2027-06-01T12:00"})
    assert statement.standing.barred > 0
    assert Decimal(notice.fact["amount"]) == statement.unpaid - statement.standing.barred


def test_today_says_what_will_be_barred_and_which_paper_saves_it(ledger, ms4):
    cited(ledger, "X-2")
    assessed(ledger)
    demand, filing = ledger.today(as_of="2027-03-01").lists["barred"]
    assert (demand.case, demand.amount, demand.notice) == ("X-2", 1000, "demand")
    assert demand.when == ledger.statement("X-2").next_barred_on
    assert (filing.case, filing.when, filing.amount, filing.notice) == ("X-1", date(2027, 4, 22), 1000, "filing")
    printed = ms4("today", "--as-of", "2027-03-01").out
    assert "in court by Apr 21, 2027, or lose $1,000.00" in printed and "ms4 notice demand X-2" in printed
    serve(ledger, "demand", "2026-11-01", "X-2")
    assert [task.case for task in ledger.today(as_of="2027-03-01").lists["barred"]] == ["X-1"]


def test_silence_is_certified_only_once_the_time_has_lapsed_unused(ledger):
    cited(ledger, corrected=False)
    with pytest.raises(Refused, match="serve the notice"):
        ledger.notice("certificate", "X-1")
    serve(ledger, "demand", "2026-04-01")
    with pytest.raises(Refused, match="may still ask for a hearing"):
        ledger.notice("certificate", "X-1", {"as_of": "2026-04-13"})
    text = text_of(ledger.notice("certificate", "X-1", {"as_of": "2026-04-14"}).pdf)
    assert re.search(r"April 13, 2026.*No written demand.*not contested \$5,750.00", text)
    ledger.record(fact("AppealFiled", "2026-04-08"))
    with pytest.raises(Refused, match="a hearing was demanded"):
        ledger.notice("certificate", "X-1")


def test_a_citation_that_carries_its_own_notice_is_certified_without_a_demand(ledger):
    ledger.import_facts(norwich_cited())
    assert re.search(r"The citation of Monday, March 2.*\$100.00", text_of(ledger.notice("certificate", "X-1").pdf))


def test_the_certificate_asks_for_the_sum_that_the_default_then_assesses(ledger):
    ledger.import_facts([one | {"costs": "40"} if one["type"] == "CitationIssued" else one for one in norwich_cited()])
    asked = text_of(ledger.notice("certificate", "X-1", {"as_of": "2026-04-20"}).pdf)
    assert re.search(r"not contested \$100.00.*other charges, of \$40.00", asked)
    decision = ledger.notice("decision", "X-1", {"at": "2026-04-20", "outcome": "default", "by": "An officer"})
    assert re.search(r"\$100.00 is assessed.*other charges, of \$40.00", text_of(decision.pdf))


def test_one_record_gathers_one_persons_cases_for_one_fee(ledger, ms4):
    for case in ("X-1", "X-2"):
        assessed(ledger, case)
    assessed(ledger, "X-3", respondent="Another LLC")
    ledger.record(fact("FinePaid", "2026-05-01", "X-2", amount="400"))
    for fields, fault in (({"cases": "X-3"}, "one person"), ({"at": "2026-05-21"}, "may be filed from Friday, May 22")):
        with pytest.raises(Refused, match=fault):
            ledger.notice("filing", "X-1", fields)
    assert "X-2 can go in this record" in ms4("notice", "filing", "X-1").err
    notice, _ = ledger.file_assessments("X-1", {"cases": "X-2", "at": "2026-06-01", "id": "once"})
    again = ms4("notice", "filing", "X-1", "--cases", "X-2", "--id", "once", "--serve", "--json")
    assert again.json["recorded"] == 0
    assert re.search(
        r"\$1,600.00 Court costs \$8.00 Judgment sought \$1,608.00.*case X-1.*case X-2", text_of(notice.pdf)
    )
    for case in ("X-1", "X-2"):
        ledger.record(fact("JudgmentEntered", "2026-06-05", case))
    assert [ledger.statement(case).standing.secured for case in ("X-1", "X-2")] == [1008, 600]
    with pytest.raises(Refused, match="can't be filed"):
        ledger.notice("filing", "X-2")


def test_a_statement_and_a_confirmation_record_nothing(ledger, ms4, tmp_path):
    cited(ledger, corrected=False)
    ledger.record(fact("ReinspectionPassed", "2026-04-05T09:00"))
    head = ledger.head()
    ms4("notice", "statement", "X-1", "--as-of", "2026-04-01", "--out", "s.pdf")
    ms4("notice", "statement", "X-1", "--as-of", "2026-04-01", "--confirm", "--out", "c.pdf")
    statement, confirmation = (text_of((tmp_path / name).read_bytes()) for name in ("s.pdf", "c.pdf"))
    parts = (r"you owe \$6,000.00", r"23 times \$250.00", "how to stop them", r"\$9,500.00 pays it off.*April 15")
    assert re.search(".*".join((*parts, "How to pay", "How to contest")), statement)
    assert (
        re.search(r"not a request for payment.*\$6,000.00.*agrees", confirmation) and "How to pay" not in confirmation
    )
    assert ledger.head() == head
    with pytest.raises(Refused, match="no party"):
        ledger.notice("statement", "X-1", {"party": "7"})


def test_a_draft_is_stopped_if_the_respondent_has_changed_since(ledger, ms4):
    cited(ledger)
    draft = ("notice", "demand", "X-1", "--at", "2026-04-01", "--out", "n.pdf")
    ms4(*draft)
    notice = ledger.notice("demand", "X-1", {"at": "2026-04-01"})
    changed = fact("RespondentIdentified", "2026-03-30", respondent="Another LLC", another=True, **ADDRESS)
    ledger.record(changed, anyway="A test")
    head = ledger.head()
    with pytest.raises(Unlawful, match="made out to someone other"):
        ledger.record(notice.fact, attachments=[notice.attachment])
    for command in (
        (*draft, "--serve"),
        ("record", "DemandNoticeSent", "X-1", "--at", "2026-04-01", "--attach", "n.pdf"),
    ):
        assert "someone other" in " ".join(ms4(*command).err.split())
    assert ledger.head() == head
    assert "Another LLC" in text_of(serve(ledger, "demand", "2026-04-01").pdf)
