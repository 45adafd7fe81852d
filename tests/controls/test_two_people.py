"""Under controls, a reduction changes nothing until a second person approves it."""

import json
from decimal import Decimal

import pytest

from ms4_es import Attachment, Forbidden, Ledger, LedgerError, NotFound, Refused, Unlawful
from ms4_es.access import proposals
from tests.controls.frauds import APPEAL, FRAUDS, GROUNDS, HEARD, RULING, TODAY, WAIVER, dollar_fines
from tests.support import fact, norwich_cited, opening, session_of, windsor_cited

PAID = fact("FinePaid", "2026-11-01", amount="100", receipt="R-1")


@pytest.mark.parametrize("way", ["record", "import"])
@pytest.mark.parametrize("name", FRAUDS)
def test_a_reduction_waits_and_then_takes_off_what_was_shown(staff, name, way):
    before = staff.balance()
    clerk = staff.clerk
    asked = clerk.record(FRAUDS[name], anyway="it happened") if way == "record" else clerk.import_facts([FRAUDS[name]])
    assert (asked.recorded, asked.to_dict()["pending"], staff.balance()) == (0, clerk.head(), before)
    shown = staff.boss.proposal(asked.pending)
    done = staff.boss.approve(asked.pending, amount=shown.amount)
    assert before - staff.balance() == shown.amount == done.amount > 0
    entry = next(clerk.entries(after=done.entries[0] - 1))
    assert (entry["operator"], entry["authority"]["approver"], entry["format"]) == ("clerk", "boss", 3)
    assert clerk.verify().entries == done.entry


def test_only_another_supervisor_approves_and_only_once(staff):
    number = staff.boss.record(WAIVER).pending
    for name, why in [("boss", "proposed it"), ("clerk", "needs a supervisor"), ("officer", "needs a supervisor")]:
        with pytest.raises(Forbidden, match=why):
            getattr(staff, name).approve(number)
    with pytest.raises(Forbidden, match="needs a supervisor"):
        staff.clerk.reject(number, reason="No")
    staff.deputy.approve(number)
    for again in (lambda: staff.deputy.approve(number), lambda: staff.deputy.reject(number, reason="No")):
        with pytest.raises(Refused, match="approved already, by deputy"):
            again()
    with pytest.raises(NotFound, match="no proposal"):
        staff.deputy.approve(4)


def test_the_operator_is_the_tokens_account_whatever_is_typed(staff, ledger, monkeypatch):
    with pytest.raises(Forbidden, match="needs an account"):
        ledger.record(PAID)
    monkeypatch.setenv("MS4_TOKEN", "ms4_made_up")
    with pytest.raises(Forbidden, match="no account's"):
        Ledger(staff.path, clock=staff.clock).record(PAID)
    monkeypatch.setenv("MS4_TOKEN", staff.tokens["deputy"])
    ledger = Ledger(staff.path, operator="clerk", clock=staff.clock)
    assert "pending" not in ledger.record(PAID).to_dict()
    assert ledger.statement("X-1").timeline[-1].operator == "deputy"


def test_what_is_routine_never_waits(staff):
    staff.clerk.record(PAID)
    before = staff.balance()
    assert not staff.clerk.record(fact("PaymentReturned", "2026-11-02", amount="100", receipt="R-1")).pending
    timely = fact("ReinspectionPassed", "2026-11-28T08:00")
    assert not staff.boss.import_facts([timely, fact("NoteAdded", TODAY, note="x")]).pending
    assert not staff.clerk.record(PAID | {"receipt": "R-2"}).pending
    assert staff.balance() == before - 4 * 250


def test_a_timely_inspection_hides_nothing_beside_it(staff):
    timely = fact("ReinspectionPassed", "2026-11-29T08:00")
    assert staff.clerk.import_facts([timely, FRAUDS["the state, after all"]]).pending


def test_a_charge_in_the_same_import_hides_no_waiver(staff):
    assert staff.boss.import_facts([WAIVER, fact("CostCharged", TODAY, amount="400", reason="Sampling")]).pending


def test_a_new_case_with_a_negative_adjustment_waits_whole_with_its_complainant(staff, monkeypatch):
    monkeypatch.setattr(proposals, "_ENTRY_SIZE", 300)
    complaint = opening("2026-02-20", "norwich", "ComplaintReceived", "N-1", complainant="the tenant upstairs")
    facts = [complaint, *norwich_cited("N-1"), WAIVER | {"case": "N-1", "amount": "40"}]
    assert not staff.boss.import_facts(norwich_cited("N-2")).pending
    asked = staff.boss.import_facts(facts)
    assert asked.head > asked.pending == staff.boss.import_facts(facts).pending
    assert "tenant" not in json.dumps([*staff.boss.entries()])
    assert staff.deputy.approve(asked.pending).amount == 40 and staff.balance("N-1") == 60
    assert staff.boss.import_facts(facts).duplicates == 4
    assert session_of(staff.boss).database.query("SELECT COUNT(*) FROM proposal_enclosures") == [(0,)]


def test_a_proposal_is_judged_afresh(staff, clock):
    first, second = (each.record(FRAUDS["withdrawn, with no approver"]).pending for each in (staff.clerk, staff.boss))
    seen = staff.deputy.proposal(first).amount
    clock.advance(days=2)
    with pytest.raises(Refused, match="look at it again"):
        staff.deputy.approve(first, amount=seen)
    assert staff.deputy.approve(first).amount == seen + 500
    assert "withdrawn" in staff.deputy.proposal(second).obstacle
    with pytest.raises(Refused):
        staff.deputy.approve(second)
    assert staff.boss.reject(second, reason="Done already").status == "rejected"
    assert staff.boss.controls().waiting == ()


def test_what_has_become_unlawful_needs_a_reason(staff):
    staff.boss.import_facts(norwich_cited("N-1"))
    first, second = (staff.boss.record(WAIVER | {"case": "N-1", "amount": each}).pending for each in ("70", "80"))
    staff.deputy.approve(first)
    with pytest.raises(Unlawful, match="waiver_excessive"):
        staff.deputy.approve(second)
    staff.deputy.approve(second, anyway="It was promised")
    assert staff.balance("N-1") == -50


def test_a_retry_finds_its_proposal_and_then_its_entry(staff):
    photo = [Attachment("letter.txt", b"a made-up letter")]
    number = staff.clerk.record(WAIVER | {"id": "w"}, attachments=photo).pending
    assert staff.clerk.record(WAIVER | {"id": "w"}, attachments=photo).pending == number
    with pytest.raises(Refused, match=f"taken by proposal {number}"):
        staff.clerk.record(WAIVER | {"id": "w", "amount": "4000"})
    done = staff.boss.approve(number)
    assert staff.clerk.record(WAIVER | {"id": "w"}, attachments=photo).entries == done.entries
    assert staff.clerk.verify().attachments_checked


def test_corrections_voids_refunds_and_write_offs_wait(staff):
    boss, (paid,) = staff.boss, staff.clerk.record(PAID).entries
    receipt = {"type": "ReceiptTaken", "town": "windsor", "at": TODAY, "receipt": "7", "amount": "30", "payer": "P"}
    taken = staff.clerk.record(receipt | {"tender": "cash", "applied": ["X-1=20"]}).entries[0]
    asked = [
        boss.correct(paid, {"amount": "10"}, **GROUNDS),
        boss.record({"type": "EntryVoided", "at": TODAY, "entry": taken, **GROUNDS}),
        boss.record(fact("RefundIssued", TODAY, amount="5"), anyway="It was paid"),
        boss.record(fact("DebtWrittenOff", TODAY, amount="1000", **GROUNDS)),
        boss.record(fact("AccrualExcused", TODAY, since="2026-12-02", until="2027-12-02", **GROUNDS)),
    ]
    assert [staff.deputy.approve(each.pending).amount for each in asked] == [90, 30, 5, 1000, 0]
    money = boss.statement("X-1").money
    assert (money.paid, money.written_off) == (5, 1000)


def test_a_clerks_harmless_void_waits_and_a_supervisors_does_not(staff):
    notes = [staff.clerk.record(fact("NoteAdded", TODAY, note=each)).entries[0] for each in "ab"]
    assert staff.clerk.record({"type": "EntryVoided", "at": TODAY, "entry": notes[0], **GROUNDS}).pending
    assert not staff.boss.record({"type": "EntryVoided", "at": TODAY, "entry": notes[1], **GROUNDS}).pending


def test_a_pack_and_a_closure_wait(staff):
    before, boss = staff.balance(), staff.boss
    closure = {"type": "OfficeClosed", "town": "windsor", "at": TODAY}
    assert not boss.record(closure | {"date": "2026-12-24"}).pending
    boss.import_facts(
        [
            each | {"method": "certified_and_first_class"} if "Notice" in each["type"] else each
            for each in windsor_cited("X-2")
        ]
    )
    closed = boss.record(closure | {"date": "2026-03-09"}, anyway="It snowed").pending
    assert [(each.case, each.amount) for each in boss.proposal(closed).effects] == [("X-2", 250)]
    number = boss.adopt(dollar_fines(boss))
    assert boss.controls().waiting == (closed, number) and staff.balance() == before
    assert staff.deputy.approve(number).effects[0].amount == before - staff.balance() > 60_000
    assert boss.proposal(boss.adopt(dollar_fines_later(boss), effective="2027-01-01")).status == "waiting"


def dollar_fines_later(ledger):
    return next(each.pack for each in ledger.rules() if each.town == "windsor").replace('"1.00"', '"2.00"')


def test_a_purge_waits(staff):
    (entry,) = staff.clerk.attach("X-1", [Attachment("photo.txt", b"a made-up photograph")]).entries
    asked = staff.boss.purge(entry, **GROUNDS)
    digest = staff.boss.statement("X-1").timeline[-1].fields["sha256"]
    assert asked.pending and staff.boss.attachment(digest)
    staff.deputy.approve(asked.pending)
    with pytest.raises(NotFound, match="on the approval of deputy"):
        staff.boss.attachment(digest)


def test_setting_the_clock_back_waits(staff, clock):
    clock.advance(days=365)
    (ahead,) = staff.clerk.record(fact("NoteAdded", TODAY, note="x"), anyway="The year is right").entries
    clock.advance(days=-365)
    staff.deputy.approve(staff.boss.correct_clock(ahead, **GROUNDS).pending)
    assert next(staff.boss.entries(after=staff.boss.verify().entries - 1))["recorded_at"] < "2027"


def test_switching_off_or_loosening_waits_and_cannot_be_voided(staff, ledger):
    adopted = staff.boss.controls().entry
    with pytest.raises(Refused, match="can't be voided"):
        staff.boss.record({"type": "EntryVoided", "at": TODAY, "entry": adopted, **GROUNDS})
    assert staff.boss.adopt_controls().known_at == adopted
    looser = staff.boss.adopt_controls(routine_days=20)
    assert looser.routine_days == 3 and staff.clerk.record(FRAUDS["a report dated back"]).pending
    staff.deputy.approve(looser.pending)
    assert not staff.clerk.record(FRAUDS["an inspection dated back"]).pending
    ending = staff.boss.end_controls(reason="Too slow")
    assert ending.in_force
    staff.deputy.approve(ending.pending)
    assert not ledger.record(WAIVER).pending and ledger.controls(known_at=adopted).in_force


def test_adopting_needs_a_supervisors_token(with_staff, path, ledger):
    for each in (ledger, Ledger(path, token=with_staff[1]["clerk"])):
        with pytest.raises(Forbidden):
            each.adopt_controls()
    assert not ledger.controls().in_force


def test_an_officer_rules_on_a_pending_appeal_alone_and_does_nothing_else(staff):
    officer = staff.officer
    staff.clerk.import_facts(windsor_cited("X-2"))
    staff.clerk.record(APPEAL, anyway="It came late")
    for other in (PAID, APPEAL, WAIVER, RULING | {"case": "X-2"}, RULING | {"at": "2026-10-01"}):
        with pytest.raises(LedgerError, match=r"role of officer|pending appeal"):
            officer.record(other, anyway="because")
    officer.record(HEARD, anyway="It was held")
    assert staff.clerk.record(RULING).pending
    found = fact("FactFound", "2026-11-20T10:30", entry=7, officer="officer", reason="Proved", found_at="2026-03-12")
    assert not officer.record(found, anyway="So found").pending and not officer.record(RULING).pending
    assert staff.clerk.statement("X-1", as_of="2026-11-20T11:00").money.balance == Decimal(500)
    with pytest.raises(Forbidden, match="pending appeal"):
        officer.record(RULING | {"at": TODAY, "amount": "1"}, anyway="Second thoughts")


def test_the_command_line(staff, ms4, monkeypatch, tmp_path):
    def run(name, *arguments):
        monkeypatch.setenv("MS4_TOKEN", staff.tokens[name])
        return ms4(*arguments)

    waive = ("record", "FineWaived", "X-1", "--at", "2026-04-01", "--amount", "400", "--reason", "Hardship")
    number = run("clerk", *waive, "--approved-by", "boss", "--operator", "boss", "--json").json["pending"]
    assert "would take off $400.00" in run("boss", "approve", number, "--dry-run").out
    assert run("clerk", "approve", number).code == 1
    assert "X-1: $400.00, adjustments from $0.00 to -$400.00" in run("boss", "approve", number).out
    (tmp_path / "pack.toml").write_text(dollar_fines(staff.boss), "utf-8")
    number = run("boss", "rules", "adopt", "pack.toml", "--json").json["pending"]
    assert f"ms4 approve {number}" in run("boss", "rules", "adopt", "pack.toml").out
    assert run("deputy", "reject", number, "--reason", "No vote was taken", "--json").json["status"] == "rejected"
    assert "Controls are on" in run("clerk", "controls", "show").out
