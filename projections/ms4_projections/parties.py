"""What each person owes in each case. A joint bill is in the row of each who owes it, so the rows have no total."""

from collections.abc import Iterable, Mapping

from ms4_es.law.case_file import CasePosition
from ms4_es.law.receivables.postings import Totals
from ms4_es.reports.projection import Projection, Reader, Row, Snapshot
from ms4_projections.cases import CASES, cases_opened
from ms4_projections.postings import ACCOUNTS, POSTINGS, totals_by_debtor


def _rows(position: CasePosition) -> Iterable[Row]:
    for own in position.people:
        party, who = own.record.debtor, own.record.particulars
        debtors = " ".join([account.record.debtor for account in position.owed_by(party).parties])
        yield party, who.respondent, position.role_of(party), who.respondent_id, who.respondent_address, debtors


_PERSON = ("party", "name", "role", "respondent_id", "address")
PARTIES = Snapshot("parties", dict.fromkeys((*_PERSON, "debtors"), str), _rows)


def name_of(names: Mapping[tuple[str, str], str | None], case: str, debtor: str) -> str | None:
    """A debtor's name, from the names by case and party. A joint bill has the names of all who owe it."""
    return " and ".join(filter(None, (names.get((case, party)) for party in debtor.split(",")))) or None


def _answer(reader: Reader) -> Iterable[Row]:
    premises, totals = {row[0]: row[4] for row in cases_opened(reader)}, totals_by_debtor(reader)
    for case, town, *person, debtors in sorted(reader.rows(PARTIES), key=lambda row: row[:3]):
        if case in premises:
            own = Totals.sum(totals.get((case, debtor), Totals()) for debtor in debtors.split())
            yield case, town, *person, premises[case], *own[:4], own.balance, own.written_off


PROJECTION = Projection(
    "parties",
    "What each party owes",
    {
        **dict.fromkeys(("case", "town", *_PERSON, "premises"), "text"),
        **dict.fromkeys((*ACCOUNTS, "balance", "written_off"), "money"),
    },
    (CASES, PARTIES, POSTINGS),
    _answer,
)
