"""The numbers that the ledger gives, and whose a case is."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ms4_es import Attachment, Forbidden, Ledger, NotFound, Refused, Unlawful
from tests.servers import postgres
from tests.support import fact, norwich_cited, opening, windsor_cited
from tests.web.office import PASSWORD

CITE = {"at": "2026-03-10T14:00", "method": "hand"}
DRAFT = CITE | {"description": "Paint in the drain"}


def new_case(premises, at="2026-03-05", town="windsor", **fields):
    return opening(at, town, case=None, premises=premises, **fields)


def receipt(payer, amount="10", **fields):
    return {"type": "ReceiptTaken", "town": "windsor", "at": "2026-11-30", "tender": "cash", "payer": payer} | {
        "amount": amount,
        **fields,
    }


def series(name, pattern, **fields):
    return {"type": "NumberSeriesSet", "town": "windsor", "series": name, "pattern": pattern, **fields}


def citable(ledger, *cases):
    ledger.import_facts([fact for case in cases for fact in windsor_cited(case)[:-1]])


def test_each_town_and_year_has_its_own_series(ledger):
    facts = [new_case("A"), new_case("B"), new_case("C", town="norwich"), new_case("D", "2025-12-31")]
    assert [ledger.record(fact).number for fact in facts] == ["W-2026-001", "W-2026-002", "N-2026-001", "W-2025-001"]
    assert ledger.statement("W-2026-002").premises == "B"


def test_citations_bills_receipts_and_deposits_are_numbered(ledger):
    citable(ledger, "X-1")
    ledger.import_facts([*norwich_cited("N-1"), fact("AbatementCompleted", "2026-04-01", "N-1")])
    assert ledger.record(fact("CitationIssued", **CITE)).number == "WC-2026-001"
    assert ledger.record(fact("CostsBilled", "2026-04-02", "N-1", amount="900", method="hand")).number == "NB-2026-001"
    assert ledger.record(receipt("Example LLC", applied="X-1=10")).number == "WR-2026-001"
    deposit = {"type": "DepositMade", "town": "windsor", "at": "today", "amount": "10", "receipts": "WR-2026-001"}
    assert ledger.record(deposit).number == "WD-2026-001"
    assert ledger.receipt("WR-2026-001").uses[0].case == "X-1"


def test_a_series_begins_after_history_and_steps_over_a_paper_books_numbers(ledger):
    ledger.import_facts([receipt("A", receipt="R-0040"), receipt("B", receipt="r 42")])
    ledger.record(series("receipt", "R-####"))
    assert ledger.record(receipt("C")).number == "R-0043"
    assert ledger.record(receipt("D", receipt="R-0900")).number is None
    ledger.record(receipt("E", receipt="r/0044"))
    given = ledger.record(receipt("F"))
    ledger.record({"type": "EntryVoided", "entry": given.entries[0], "reason": "Mistake", "approved_by": "director"})
    assert (given.number, ledger.record(receipt("F")).number) == ("R-0045", "R-0046")
    ledger.record(series("receipt", "R-####", first=5000))
    assert [ledger.record(receipt(payer)).number for payer in "GH"] == ["R-5000", "R-5001"]


def test_a_first_count_holds_for_its_own_year(ledger):
    ledger.record(series("case", "YYYY.###", first=14))
    assert [ledger.record(new_case("A", at)).number for at in ("2026-03-05", "2025-03-05")] == ["2026.014", "2025.001"]


def test_what_is_not_stored_uses_no_number_and_a_retry_keeps_its_own(ledger):
    with pytest.raises(Refused):
        ledger.record(new_case("A", "2030-01-01"))
    assert ledger.preview(new_case("A")).after.case == ledger.record(new_case("A"), dry_run=True).number == "W-2026-001"
    photo = [Attachment("a.jpg", b"a made-up photograph")]
    first = ledger.record(new_case("A", id="one"), attachments=photo)
    ledger.record(new_case("B"))
    again = ledger.record(new_case("A", id="one"), attachments=photo)
    assert (first.number, first.recorded, again.number, again.recorded) == ("W-2026-001", 2, "W-2026-001", 0)


def test_a_given_number_does_not_tell_a_repeat_apart(ledger):
    citable(ledger, "X-1")
    for twice in (new_case("A"), receipt("A", applied="X-1=10"), receipt("B"), fact("CitationIssued", **CITE)):
        ledger.record(twice)
        with pytest.raises(Unlawful, match="likely_repeat"):
            ledger.record(twice)
    assert ledger.record(receipt("B"), anyway="He paid twice").number == "WR-2026-003"
    assert all(ledger.record(receipt("C", tender="check", reference=number)).recorded for number in ("11", "12"))


def test_a_receipts_given_number_does_not_tell_it_from_a_payment_on_record(ledger):
    ledger.import_facts([*windsor_cited("X-1"), fact("FinePaid", "2026-11-30", amount="10", receipt="R-1")])
    with pytest.raises(Unlawful, match="is recorded for that day already"):
        ledger.record(receipt("A", applied="X-1=10"))
    assert ledger.record(receipt("A", applied="X-1=10", receipt="R-2")).recorded
    assert all(ledger.record(receipt(payer, "20", applied="X-1=20")).recorded for payer in "BC")


def test_history_must_bring_its_own_numbers(ledger):
    with pytest.raises(Refused, match="case: it is missing"):
        ledger.import_facts([new_case("A")])
    with pytest.raises(Refused, match="or a town to open a new case in"):
        ledger.record({"type": "DischargeObserved", "at": "2026-03-05"})


def test_a_proposal_gets_its_number_when_it_is_approved(ledger, path, clock):
    accounts, clerks = ledger.accounts(), {}
    for name, role in (("desk", "clerk"), ("director", "supervisor")):
        accounts.add(name, role, PASSWORD)
        clerks[name] = Ledger(path, token=accounts.new_token(name), clock=clock)
    clerks["desk"].record(receipt("A", "100"))
    short = {"type": "DepositMade", "town": "windsor", "at": "today", "amount": "90", "receipts": "WR-2026-001"}
    rejected = clerks["desk"].record(short | {"discrepancy": "Short"})
    assert rejected.pending and rejected.number is None
    clerks["director"].reject(rejected.pending, reason="Count it again")
    approved = clerks["director"].approve(clerks["desk"].record(short | {"discrepancy": "Still short"}).pending)
    assert next(ledger.entries(after=approved.entries[0] - 1))["fact"]["deposit"] == "WD-2026-001"


@pytest.mark.slow
def test_a_draft_holds_its_number_until_it_is_served(ledger):
    citable(ledger, "X-1", "X-2", "X-3")
    assert ledger.notice("citation", "X-2", DRAFT, hold_number=False).fact["number"] == "WC-2026-001"
    first, second = (ledger.notice("citation", case, DRAFT) for case in ("X-1", "X-2"))
    assert ledger.notice("citation", "X-1", DRAFT | {"by": "inspector"}).fact["number"] == "WC-2026-001"
    assert ledger.record(fact("CitationIssued", case="X-3", **CITE)).number == "WC-2026-003"
    assert (
        second.fact["number"] == "WC-2026-002" and ledger.record(second.fact, attachments=[second.attachment]).recorded
    )
    assert ledger.record(fact("CitationIssued", **CITE)).number == first.fact["number"] == "WC-2026-001"


BILL = {"at": "2026-03-12T10:00", "method": "hand", "amount": "1800"}


@pytest.fixture
def billable(ledger):
    citable(ledger, "X-1", "X-2")
    return ledger


@pytest.mark.slow
def test_a_drafts_number_does_not_tell_a_repeat_apart(billable):
    billable.import_facts([fact("AbatementCompleted", "2026-03-11")])
    first = billable.notice("costs", "X-1", BILL)
    billable.record(first.fact, attachments=[first.attachment], anyway="The work was urgent")
    again = billable.notice("costs", "X-1", BILL)
    assert again.fact["number"] == "WB-2026-002" and "likely_repeat" in [stop.code for stop in again.stops]
    assert "likely_repeat" in [stop.code for stop in billable.preview(again.fact).stops]
    from_a_book = billable.preview(again.fact | {"number": "WB-2026-050"})
    assert "likely_repeat" not in [stop.code for stop in from_a_book.stops]


def test_one_file_is_served_once_whatever_day_is_given(billable):
    scan, served = Attachment("notice.pdf", b"a made-up scan"), fact("DemandNoticeSent", "2026-04-20")
    billable.record(served, attachments=[scan])
    later = served | {"at": "2026-04-22"}
    with pytest.raises(Unlawful, match="recorded already, as served on Apr 20, 2026"):
        billable.record(later, attachments=[scan])
    assert billable.record(later, attachments=[Attachment("notice.pdf", b"another scan")]).recorded


@pytest.mark.slow
def test_a_discarded_draft_frees_its_number_and_a_served_one_never_does(billable, ms4, path, clock):
    assert billable.notice("citation", "X-1", DRAFT).fact["number"] == "WC-2026-001"
    billable.accounts().add("counter", "cashier", PASSWORD)
    with pytest.raises(Forbidden):
        Ledger(path, token=billable.accounts().new_token("counter"), clock=clock).discard_draft("WC-2026-001")
    assert ms4("notice", "discard", "wc 2026 001").code == 0
    second = billable.notice("citation", "X-2", DRAFT)
    assert second.fact["number"] == "WC-2026-001"
    billable.record(second.fact, attachments=[second.attachment])
    for number in ("WC-2026-001", "WC-2026-002"):
        with pytest.raises(NotFound, match="no draft holds"):
            billable.discard_draft(number)


def take_at_once(location, clock):
    def work(clerk):
        own = Ledger(location, operator=f"clerk {clerk}", clock=clock)
        return [
            (own.record(receipt(f"{clerk} {n}")).number, own.record(new_case(f"{clerk} {n}")).number) for n in "ABC"
        ]

    with ThreadPoolExecutor(4) as pool:
        receipts, cases = zip(*(pair for pairs in pool.map(work, range(4)) for pair in pairs), strict=True)
    assert sorted(receipts) == [f"WR-2026-{n:03}" for n in range(1, 13)]
    assert sorted(cases) == [f"W-2026-{n:03}" for n in range(1, 13)]


def test_clerks_at_once_leave_no_gap_and_no_double(path, clock):
    take_at_once(path, clock)


def test_clerks_at_once_on_postgres(clock):
    with postgres() as server:
        Ledger.create(url := server.url(server.new_database()), clock=clock)
        take_at_once(url, clock)


def test_today_can_be_narrowed_to_one_persons_cases(ledger):
    ledger.import_facts([*windsor_cited("X-1"), *windsor_cited("X-2")])
    ledger.accounts().add("Field Office", "inspector", PASSWORD)
    owed = ledger.statement("X-1").money

    def mine():
        return {task.case for tasks in ledger.today(assigned_to="field office").lists.values() for task in tasks}

    with pytest.raises(Refused, match="there is no account"):
        ledger.record({"type": "CaseAssigned", "case": "X-1", "to": "feild office"})
    assert mine() == set()
    ledger.record({"type": "CaseAssigned", "case": "X-1", "to": "FIELD OFFICE"})
    assert mine() == {"X-1"} and ledger.statement("X-1").money == owed
    dropped = ledger.record({"type": "CaseAssigned", "case": "X-1"}).entries[0]
    assert mine() == set()
    ledger.record({"type": "EntryVoided", "entry": dropped, "reason": "Wrong case", "approved_by": "director"})
    assert mine() == {"X-1"}


def test_a_number_that_waits_in_a_proposal_is_not_given(ledger, path, clock):
    accounts = ledger.accounts()
    accounts.add("director", "supervisor", PASSWORD)
    accounts.add("desk", "clerk", PASSWORD)
    desk, director = (Ledger(path, token=accounts.new_token(name), clock=clock) for name in ("desk", "director"))
    waiver = fact("FineWaived", "2026-03-20", "W-2026-001", amount="50", reason="Hardship")
    pending = desk.import_facts([*windsor_cited("W-2026-001"), waiver]).pending
    assert desk.record(new_case("Elsewhere")).number == "W-2026-002"
    assert director.approve(pending).entries


def test_a_new_pattern_does_not_take_an_old_year_for_its_count(ledger):
    ledger.record(new_case("A"))
    ledger.record(series("case", "W-####"))
    assert [ledger.record(new_case(premises)).number for premises in "BC"] == ["W-0001", "W-0002"]


@pytest.mark.slow
def test_a_draft_keeps_its_number_when_the_series_is_set_again(ledger):
    citable(ledger, "X-1", "X-2")
    drafted = ledger.notice("citation", "X-1", DRAFT).fact["number"]
    ledger.record(series("citation", "WC-YYYY-###", first=1))
    assert ledger.record(fact("CitationIssued", case="X-2", **CITE)).number == "WC-2026-002"
    assert ledger.record(fact("CitationIssued", **CITE)).number == drafted == "WC-2026-001"


def test_a_later_town_with_the_same_initial_leaves_the_first_towns_series(ledger):
    ledger.adopt(ledger.rules()[0].pack.replace('town = "windsor"', 'town = "weston"'))
    numbers = [ledger.record(new_case("A", town=town)).number for town in ("Windsor", "weston")]
    assert numbers == ["W-2026-001", "WESTON-2026-001"]
