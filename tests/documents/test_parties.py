"""Each party gets its own papers, and a packet shows them all."""

import io
import re
from dataclasses import replace
from decimal import Decimal

import pytest
from pypdf import PdfReader

from ms4_es import Refused
from ms4_es.documents.packet.parties import parts_of
from tests.documents.samples import seen, text_of
from tests.support import fact, norwich_cited, windsor_cited

REALTY = {"party": "2", "name": "Example Realty", "role": "owner", "address": "7 Realty Row"}


@pytest.fixture
def two(ledger):
    """Party 1's time to correct ended on March 9. Party 2 was noticed later, and its time ended on March 15."""
    added, noticed = fact("PartyAdded", "2026-03-11", **REALTY), {"method": "hand", "party": "2"}
    later = [fact("NoticeServed", "2026-03-12T10:00", **noticed), fact("ReinspectionFailed", "2026-03-16T09:00")]
    ledger.import_facts([seen(), *windsor_cited()[1:], added, *later])
    return ledger


def cite(ledger):
    notice = ledger.notice("citation", "X-1", {"at": "2026-03-17T12:00", "number": "C-2", "method": "hand", "party": 2})
    ledger.record(notice.fact, attachments=[notice.attachment])
    return text_of(notice.pdf)


def test_a_notice_has_its_partys_name_address_and_figures_and_no_others(two):
    citation = cite(two)
    assert re.search(r"To Example Realty 7 Realty Row.*2 periods.*\$500.00 Balance.* \$750.00", citation)
    assert not re.search("Example LLC|Example Street|C-1", citation)
    theirs, first = (two.notice("demand", "X-1", {"at": "2026-03-20T12:00", **each}) for each in ({"party": "2"}, {}))
    assert (theirs.fact["amount"], first.fact["amount"]) == ("1500.00", "3000.00")
    assert "C-2" not in text_of(first.pdf) and "Example LLC" in text_of(first.pdf)
    assert ["several parties" in " ".join(each.cautions) for each in (theirs, first)] == [False, True]


def test_a_party_never_borrows_anothers_address(two):
    two.record(fact("PartyAdded", "2026-03-11", party="3", name="Example Paving", role="contractor"))
    with pytest.raises(Refused, match=r"respondent's address.*for party 3"):
        two.notice("correction", "X-1", {"method": "certified_and_first_class", "remedy": "Stop", "party": "3"})


def test_a_joint_bill_has_a_letter_for_each_party(ledger):
    done = [fact("AbatementCompleted", "2026-04-01"), fact("PartyAdded", "2026-04-02", **REALTY)]
    ledger.import_facts([norwich_cited()[0] | {"respondent_address": "2 Example Street"}, norwich_cited()[1], *done])
    bill = {"at": "2026-04-10", "number": "B-1", "amount": "3000", "method": "certified_mail", "parties": "1,2"}
    notice = ledger.notice("costs", "X-1", bill)
    pages = [" ".join(each.extract_text().split()) for each in PdfReader(io.BytesIO(notice.pdf)).pages]
    assert [re.search("To (.*) Party", each)[1] for each in pages] == [
        "Example LLC 2 Example Street",
        "Example Realty 7 Realty Row",
    ]
    assert all("Each of you owes all of it" in each for each in pages)
    ledger.record(notice.fact)
    assert re.search(
        r"(?s)\$3,100.00.*What each party owes.*\$3,100.00.*\$3,000.00.*owed in full by each", page(ledger)
    )


def page(ledger, **question):
    return ledger.packet("X-1", format="html", **question).decode()


def test_each_party_has_its_own_decision_with_the_findings_that_concern_it(two):
    cite(two)
    found = {"entry": 9, "found_at": "2026-03-13T10:00", "officer": "A. Example", "reason": "The delivery log"}
    two.import_facts(
        [
            fact("ReinspectionPassed", "2026-03-20T12:00"),
            fact("FactFound", "2026-04-22T11:00", **found),
            fact("DecisionEntered", "2026-04-24", outcome="liable", party="2"),
            fact("DecisionEntered", "2026-04-25", outcome="liable", amount="100"),
        ]
    )
    second, first = (text_of(two.notice("decision", "X-1", {"party": each}).pdf) for each in "21")
    finding = r"entry 9 says .notice served. on Thursday, March 12.*happened on Friday, March 13.*The delivery log"
    assert re.search(
        r"Example Realty.*\$1,250.00 is assessed.*March 13.*town's version: On March 12.*delivery log.*4 days", second
    )
    assert "$100.00 is assessed" in first and not re.search("Realty|delivery log|C-2|as it was sent", first)
    assert re.search(rf"(?s)found otherwise, in entry 14.*Findings of fact.*{finding}", page(two))


def test_a_write_off_is_in_the_packets_money_and_never_in_a_notice(two):
    two.record(fact("ReinspectionPassed", "2026-03-20T12:00"))
    two.record(fact("DebtWrittenOff", "2026-09-01", amount="2000", reason="Uncollectable", approved_by="director"))
    conduct, money = page(two).split("Money</h2>")
    assert (
        "Party 2" in conduct and "7 Realty Row" in conduct and not re.search("(?i)written off|Uncollectable", conduct)
    )
    assert "$2,000.00 is written off" in money and "Uncollectable" in money
    demand = text_of(two.notice("demand", "X-1").pdf)
    assert "$3,000.00 unpaid" in demand and not re.search("(?i)written|2,000", demand.replace("written demand", ""))


def test_penalties_and_interest_are_named_only_where_there_are_any(two):
    money = two.statement("X-1").money
    assert not [*parts_of(money)]
    assert [*parts_of(replace(money, penalties=Decimal("25.00"), interest=Decimal("1.10")))] == [
        "The fines include $25.00 in late penalties.",
        "The costs include $1.10 in interest.",
    ]


def test_a_confirmation_is_dated_and_addressed_as_of_the_day_it_is_sent(two):
    def confirmation():
        return text_of(two.notice("statement", "X-1", {"as_of": "2026-06-30", "confirm": True, "party": "2"}).pdf)

    cite(two)
    moved = {"party": "2", "respondent": "Example Realty", "respondent_address": "9 New Street"}
    two.record(fact("RespondentIdentified", "2026-08-01", **moved))
    letter = confirmation()
    assert re.search(r"To Example Realty 9 New Street.*Date Tuesday, December 1, 2026.*June 30, 2026, you owe", letter)
    assert "Citation C-2 $250.00" in letter and "(party 2)" not in letter
    successor = moved | {"respondent": "Another LLC", "another": True}
    two.record(fact("RespondentIdentified", "2026-09-01", **successor), anyway="A test")
    assert "To Example Realty" in confirmation()


def test_a_packet_puts_office_work_in_plain_words_and_does_not_draw_it(two, ms4, tmp_path):
    two.record({"type": "CaseAssigned", "case": "X-1", "to": "inspector"})
    two.record({"type": "CaseAssigned", "case": "X-1"})
    two.revoke_link("X-1", party="2")
    ms4("packet", "X-1", "--public", "--out", "p.html")
    page = (tmp_path / "p.html").read_text(encoding="utf-8")
    assert re.search("Case assigned to inspector.*Case left unassigned.*online page was replaced", page, re.DOTALL)
    assert page.count("Case assigned") == 1 and "Link revoked" not in page
