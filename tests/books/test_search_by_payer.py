"""A caller is found by the name and number on a check."""

from ms4_es.reports.search import cases_matching
from tests.books.desk import taken
from tests.support import fact, norwich_cited, session_of


def test_a_check_finds_the_cases_that_it_paid_whether_at_once_or_later(ledger):
    ledger.import_facts([*norwich_cited("N-1"), *norwich_cited("N-2"), *norwich_cited("N-3")])
    ledger.record(taken(amount="200", applied="N-1=100", payer="Placeholder Realty", reference="8841"))
    ledger.record(fact("FinePaid", "2026-03-12", "N-2", amount="100", receipt="R-1"))
    for said in ("placeholder", "check 8841"):
        assert cases_matching(session_of(ledger), said) == {"N-1", "N-2"}
