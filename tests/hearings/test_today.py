from email import message_from_string, policy

from ms4_es.reports.search import cases_matching
from tests.hearings.contested import appealed, scheduled
from tests.support import fact, norwich_cited, opening, session_of


def test_the_digest_is_a_mail_message_with_addresses(ledger, ms4):
    complaints = [opening("2026-11-02", type="ComplaintReceived", case=name, premises="4 Café Lane") for name in "AB"]
    ledger.import_facts([*appealed(), scheduled("2026-12-03T14:00", place="Room 2"), *complaints])
    ran = ms4("today", "--as-of", "2026-12-01", "--most", "1", "--to", "clerk@example.org")
    message = message_from_string(ran.out, policy=policy.default)
    assert message["To"] == "clerk@example.org" and message["Subject"].endswith("2 waiting, 1 hearing soon")
    for said in ("Dec 3, 2026 2:00 PM\n    X-1 · 1 Example Road · Room 2", "A · 4 Café Lane\n  And 1 more."):
        assert said in message.get_content()
    assert ms4("today", "--as-of", "2026-12-01", "--json").json == ledger.today(as_of="2026-12-01").to_dict()
    for address in ("clerk", "", "a@example.org\nBcc: b@example.org"):
        assert "is no email address" in ms4("today", "--to", address).err


def test_search_finds_what_a_caller_says(ledger):
    ledger.import_facts(
        [
            opening("2026-01-01", case="MILL", premises="12 Mill Road", respondent="Café Łódź & Sons"),
            opening("2026-01-01", type="ComplaintReceived", case="MAIN", premises="3 N. Main St", complainant="Nosy"),
            fact("RespondentIdentified", "2026-01-02", "MAIN", respondent="O'Sample Brothers"),
            *norwich_cited("N-1"),
            fact("OwnerIdentified", "2026-03-03", "N-1", owner="Placeholder Realty", owner_address="9 Fifth Ave"),
            fact("PartyAdded", "2026-03-03", "N-1", party="2", name="Fictional Paving", role="contractor"),
            fact("CostsBilled", "2026-04-03", "N-1", number="B-77", amount="10", method="hand"),
            fact("FinePaid", "2026-04-04", "N-1", amount="10", receipt="R/0042"),
        ]
    )
    found = {
        "MILL": ("Mill Rd", "mill rd.", "Cafe", "lodz and sons", "CAFÉ"),
        "MAIN": ("Main Street", "north main", "osample bros"),
        "N-1": ("placeholder", "5th avenue", "paving", "b77", "r-0042"),
    }
    for case, queries in found.items():
        assert [cases_matching(session_of(ledger), each) for each in queries] == [{case}] * len(queries)
    for nothing in ("Nosy", "Mill Street", "%", "(", "realtypaving"):
        assert not cases_matching(session_of(ledger), nothing), nothing
    assert cases_matching(session_of(ledger), "Example LLC") == {"MAIN", "N-1"}  # whoever it was before, too
