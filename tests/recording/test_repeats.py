"""A fact like one that is stored or waiting is stopped until a reason is given, however it is sent."""

import pytest

from ms4_es import LikelyRepeat, Refused, Unlawful
from tests.support import fact, opening, windsor_cited

PAID = fact("FinePaid", "2026-04-01", amount="500")
NOTICE = fact("NoticeServed", "2026-03-06T15:00", method="hand")
RECEIPT = {"type": "ReceiptTaken", "town": "windsor", "at": "2026-04-01", "receipt": "R-1", "amount": "100"}
RECEIPT |= {"payer": "Example LLC", "tender": "check", "reference": "555"}
WAIVER = fact("FineWaived", "2026-04-01", amount="50", reason="Hardship", approved_by="director")


@pytest.fixture
def cited(ledger):
    ledger.import_facts([*windsor_cited(), *windsor_cited("X-2")])
    return ledger


@pytest.mark.parametrize("way", ["record", "import"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PAID, PAID | {"at": "2026-04-01T15:00", "note": "at the counter"}),
        (PAID, PAID | {"id": "bank-2"}),
        (PAID | {"receipt": "R-9"}, PAID | {"receipt": "r 9", "at": "2026-05-01", "amount": "20"}),
        (PAID | {"receipt": "R-9", "id": "bank-1"}, PAID | {"receipt": "R-9", "id": "bank/part/2"}),
        (PAID | {"receipt": "R-9"}, PAID | {"receipt": "R9", "case": "X-2"}),
        (PAID, RECEIPT | {"amount": "500", "applied": ["X-1=500"]}),
        (RECEIPT, RECEIPT | {"receipt": "R-2", "at": "2026-04-09", "payer": "EXAMPLE, LLC", "reference": "#0555"}),
        (WAIVER, WAIVER | {"reason": "Other words"}),
        (None, NOTICE),
        (None, opening("2026-04-01", case="x 1")),
        (None, fact("CitationIssued", "2026-04-01", "X-2", number="c1", method="hand")),
    ],
)
def test_a_likely_repeat_is_stopped_and_names_what_it_resembles(cited, first, second, way):
    if first:
        cited.record(first)
    head = cited.head()
    send = cited.record if way == "record" else lambda fact, **options: cited.import_facts([fact], **options)
    for dry_run in (True, False):
        with pytest.raises(Unlawful) as stopped:
            send(second, dry_run=dry_run)
        (like,) = [stop.entries[0] for stop in stopped.value.findings if stop.code == "likely_repeat"]
        assert like <= cited.head() == head and f"entry {like}" in str(stopped.value)
    assert send(second, anyway="It is another").recorded
    assert "It is another" in [entry.get("override") for entry in cited.entries(after=head)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PAID | {"id": "bank-1"}, PAID | {"id": "bank-2"}),
        (PAID | {"receipt": "R-1"}, PAID | {"receipt": "R-2"}),
        (PAID, PAID | {"at": "2026-04-02"}),
        (PAID, PAID | {"amount": "499"}),
        (PAID, PAID | {"case": "X-2"}),
        (RECEIPT, RECEIPT | {"receipt": "R-2", "reference": "556"}),
        (RECEIPT, fact("FinePaid", "2026-04-02", amount="60", receipt="r1")),
        (fact("PartyAdded", "2026-03-05T10:00", party="2", name="Other LLC", role="owner"), NOTICE | {"party": "2"}),
    ],
)
def test_what_ids_or_numbers_tell_apart_is_recorded(cited, first, second):
    cited.record(first)
    assert cited.record(second).recorded == 1


def test_a_voided_or_corrected_fact_is_no_repeat(cited):
    (paid,) = cited.record(PAID | {"receipt": "R-9"}).entries
    corrected = cited.correct(paid, {"note": "at the counter"}, reason="Left out", approved_by="director").entries[0]
    cited.record({"type": "EntryVoided", "entry": corrected, "reason": "Wrong case", "approved_by": "director"})
    assert cited.record(PAID | {"receipt": "R-9"}).recorded == 1


def test_a_receipts_number_is_one_however_it_is_written(cited):
    cited.record(RECEIPT)
    with pytest.raises(Refused, match=r"is for \$100.00, and \$500.00 of it would be used"):
        cited.record(PAID | {"receipt": "r-1"})
    with pytest.raises(Refused, match="taken already"):
        cited.record(RECEIPT | {"receipt": "r 1", "reference": "9"})
    retried = PAID | {"receipt": "r-1", "amount": "40", "id": "rest"}
    assert [cited.record(retried).recorded for _ in range(2)] == [1, 0]
    assert cited.receipt("r1").unapplied == 60


def test_a_spreadsheet_whose_amount_was_edited_is_stopped_before_it_is_stored(ledger):
    ledger.import_facts([*windsor_cited(), PAID])
    with pytest.raises(LikelyRepeat, match='amount is "550.00" here and "500.00" there'.replace('"', ".")):
        ledger.import_facts([*windsor_cited(), PAID | {"amount": "550"}])
    assert ledger.statement("X-1").money.paid == 500


@pytest.mark.parametrize(
    "unlawful",
    [
        fact("DecisionEntered", "2026-04-01", outcome="liable", amount="275000"),
        fact("PaymentReturned", "2026-04-02", amount="5", receipt="never taken"),
    ],
)
def test_an_unlawful_act_is_stopped_with_no_accounts_and_only_reported_by_an_import(cited, unlawful):
    cited.record(PAID)
    with pytest.raises(Unlawful):
        cited.record(unlawful)
    assert "unlawful" in [found.finding.level for found in cited.import_facts([unlawful]).findings]


def test_a_clock_that_has_leapt_a_year_stops_every_write_until_someone_gives_a_reason(cited, clock):
    clock.advance(days=365)
    note = fact("NoteAdded", "now", note="Still here")
    with pytest.raises(Unlawful, match="365 days after the last entry"):
        cited.record(note)
    with pytest.raises(Refused, match="365 days after the last entry"):
        cited.close_books(town="windsor", through="2026-11-30")
    assert cited.record(note, anyway="The ledger lay unused").recorded == 1
    assert cited.close_books(town="windsor", through="2026-11-30").entry
