"""All that one person owes. The office's case X-1 is Example LLC's, and stands at $1,250 on March 13."""

from tests.support import fact, norwich_cited
from tests.web.office import words


def party(case, **fields):
    return fact("PartyAdded", "2026-03-03", case, party="2", name="Example Realty LLC", role="owner", **fields)


def owned(case, amount, **fields):
    """A case of Example LLC's, with a fine of $100 and a bill that it owes with its landlord."""
    opening, citation = norwich_cited(case)
    bill = fact("CostsBilled", "2026-03-04", case, number=f"B-{case}", amount=amount, method="hand", parties=["1", "2"])
    return [opening, citation | {"number": f"C-{case}"}, party(case, **fields), bill]


def test_the_page_adds_up_a_persons_cases_in_both_towns(office, reader):
    office.ledger.import_facts(owned("N-1", "3000"))
    text = words(reader.get("/people", params={"name": "example  llc", "as_of": "2026-03-13"}))
    assert "X-1" in text and "N-1" in text and "In all$0.00$4,350.00" in text
    text = words(reader.get("/people", params={"name": "Example Realty LLC"}))
    assert "X-1" not in text and "In all$0.00$3,000.00" in text


def test_namesakes_are_told_apart_by_their_ids(office, reader):
    office.ledger.import_facts([*owned("N-1", "3000", respondent_id="P-1"), *owned("N-2", "40", respondent_id="P-2")])
    assert "Several people have this name" in words(reader.get("/people", params={"name": "Example Realty LLC"}))
    text = words(reader.get("/people", params={"name": "Example Realty LLC", "id": "P-2"}))
    assert "N-1" not in text and "In all$0.00$40.00" in text


def test_a_name_stays_text_and_a_stranger_is_asked_to_sign_in(office, reader):
    page = reader.get("/people", params={"name": "<b>Nobody</b>"})
    assert "No case has a party" in words(page) and "<b>Nobody" not in page.text
    assert "X-1" not in office.client().get("/people", params={"name": "Example LLC"}).text
