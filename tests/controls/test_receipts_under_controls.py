"""A cashier alone can take a receipt and bounce it, but can't make its money vanish."""

from tests.books.desk import GROUNDS, deposited, refunded, returned, taken, void

WINDSOR = {"town": "windsor"}


def test_a_refund_a_correction_and_a_void_of_a_receipt_each_wait_for_a_second_person(staff):
    entry = staff.clerk.record(taken(applied="X-1=100", at="2026-03-11") | WINDSOR).entries[0]
    grounds = GROUNDS | {"approved_by": "boss"}
    for act, unapplied in [
        (lambda: staff.clerk.record(refunded("50") | WINDSOR | grounds), 100),
        (lambda: staff.clerk.correct(entry, {"applied": "X-1=70"}, **grounds), 130),
    ]:
        before, pending = staff.clerk.receipt("R-1").unapplied, act().pending
        assert pending and staff.clerk.receipt("R-1").unapplied == before
        staff.boss.approve(pending)
        assert staff.clerk.receipt("R-1").unapplied == unapplied
    deposit = staff.clerk.record(deposited() | WINDSOR).entries[0]
    assert staff.clerk.record(void(deposit) | grounds).pending
    assert staff.clerk.record(returned() | WINDSOR).pending is None
    assert staff.clerk.statement("X-1").money.paid == 0
