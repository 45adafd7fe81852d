"""The public pages on PostgreSQL, with no more than the grants that the manual gives."""

from ms4_es import Ledger
from tests.public.visitors import RESIDENT, cite, path_of, photo, rows, send, visitor
from tests.store import conftest as store

server = store.server


def test_a_writer_takes_in_accepts_refuses_and_purges(server, clock):
    database = server.new_database()
    Ledger.create(server.url(database), operator="setup", clock=clock)
    server.grant_as_documented(database)
    cite(ledger := Ledger(server.url(database, "ms4_writer"), operator="clerk", clock=clock))
    client = visitor(ledger)
    for address in ("/report", "/report", f"{path_of(ledger)}?send=compliance"):
        clock.advance(minutes=1)
        assert send(client, address, [photo()], **RESIDENT).status_code == 200
    first, second, third = (row["receipt"] for row in rows(ledger))
    ledger.purge(ledger.accept_submission(first).entries[0], reason="Asked to", approved_by="Counsel")
    assert not ledger.submission(second).has_sender and "Quimby" not in ledger.submission(third).words
    ledger.refuse_submission(second, reason="The same one")
    ledger.accept_submission(third)
    assert [row["status"] for row in rows(ledger)] == ["accepted", "refused", "accepted"]
