"""Notices, the packet and the first page say what each town's pack provides."""

import io

import pytest
from pypdf import PdfReader

from tests.support import fact, opening
from tests.towns.test_steps import NOTICED

SEEN = {"description": "Wash water", "respondent_address": "2 Example Road"}
ORDER = {"remedy": "Stop it.", "until": "2026-03-09"}


def words(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).split())


@pytest.mark.parametrize(
    ("town", "kind", "fields", "said"),
    [
        ("whiteville", "order", ORDER, "after that deadline can bring a fine of $250.00, or more for a repeat"),
        ("pullman", "citation", {"daily_amount": "400"}, "with a new fine of $400.00"),
        ("mashpee", "citation", {}, "No day is charged twice"),
        ("templecity", "citation", {"amount": "75"}, "a late penalty of 100% of what is unpaid"),
        ("kokomo", "order", ORDER, "a contractor will do the work"),
        ("kokomo", "costs", {"amount": "900"}, "bears interest of 8% a year"),
    ],
)
def test_a_notice_warns_of_what_the_pack_charges(given, ledger, town, kind, fields, said):
    given(opening("2026-03-02T09:00", town, **SEEN), fact("OwnerIdentified", "2026-03-02", owner="Example Owner"))
    if kind == "costs":
        given(fact("AbatementCompleted", "2026-03-02T09:30"))
    assert said in words(
        ledger.notice(kind, "X-1", {"at": "2026-03-02T10:00", "method": "hand", "number": "N-1", **fields}).pdf
    )


def test_the_packet_has_an_own_step_among_its_deadlines_and_its_rules(given, ledger):
    given(*NOTICED)
    text = words(ledger.packet("X-1", as_of="2026-04-01", format="pdf"))
    assert text.count("Confer with the respondent") >= 2 and "It runs for 5 business days" in text
