"""What the public sends, and what staff do with it."""

import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import pytest

from ms4_es import Forbidden, Ledger, Refused
from ms4_es.documents.digest import digest
from ms4_es.integrity.submissions import clear_decided
from ms4_es.law.ordinance.pack_file import built_in_packs
from ms4_es.public import sending
from ms4_es.reports.submissions import sender_of
from ms4_es.web.public.app import PublicApp
from tests.public.visitors import FRIDAY, RESIDENT, add_party, path_of, photo, rows, send, visitor
from tests.support import fact, session_of
from tests.web.office import PASSWORD, words
from tests.web.routes import ROUTES


def report(ledger, client, kind="compliance", **fields):
    page = send(client, f"{path_of(ledger)}?send={kind}", **{"words": "We capped the pipe", **fields})
    assert page.status_code == 200, words(page)
    return page, next(row["receipt"] for row in rows(ledger) if row["receipt"] in page.text)


def faults(ledger):
    return next(test for test in ledger.audit().tests if test.name == "submissions").faults


def test_a_report_counts_from_when_it_was_sent_and_two_clerks_record_it_once(ledger, client, clock, path):
    owed, head = ledger.statement("X-1").unpaid, ledger.head()
    page, receipt = report(ledger, client, photos=[photo()])
    lines = [
        receipt,
        str(int(FRIDAY.timestamp())),
        sha256(photo()).hexdigest(),
        page.url.params["receipt"],
        "We capped the pipe",
    ]
    assert sha256("\n".join(lines).encode()).hexdigest() in page.text
    assert ledger.head() == head
    assert [task.submission for task in ledger.today().lists["submissions"]] == [receipt]
    clock.advance(hours=62)
    assert ledger.statement("X-1").unpaid > owed
    with ThreadPoolExecutor(2) as pool:
        clerks = [Ledger(path, operator=name, clock=clock) for name in ("one", "two")]
        assert sorted(pool.map(lambda clerk: clerk.accept_submission(receipt).recorded, clerks)) == [0, 2]
    statement = ledger.statement("X-1")
    assert (statement.unpaid, statement.timeline[-2].at) == (owed, FRIDAY)
    assert ledger.attachment(lines[2]) == photo()
    assert "Accepted" in client.get(page.url).text and not ledger.today().lists["submissions"]
    assert (ledger.submission(receipt).words, ledger.submission(receipt).photos) == ("", {})
    with pytest.raises(Refused, match="void entry"):
        ledger.refuse_submission(receipt, reason="Too late")
    ledger.record({"type": "EntryVoided", "entry": head + 1, "reason": "A test", "approved_by": "Another"})
    assert "later canceled" in client.get(page.url).text


def test_a_late_acceptance_is_a_proposal_that_keeps_the_time_and_a_rejection_puts_it_back(ledger, client, clock, path):
    accounts, staff = ledger.accounts(), {}
    for role in ("supervisor", "clerk", "cashier"):
        accounts.add(role, role, PASSWORD)
        staff[role] = Ledger(path, clock=clock, token=accounts.new_token(role))
    owed, (_, receipt) = ledger.statement("X-1").unpaid, report(ledger, client, photos=[photo()])
    clock.advance(days=9)
    for act in (lambda: staff["cashier"].accept_submission(receipt), lambda: staff["cashier"].link("X-1")):
        with pytest.raises(Forbidden):
            act()
    first = staff["clerk"].accept_submission(receipt).pending
    assert (rows(ledger)[0]["status"], staff["supervisor"].accept_submission(receipt).pending) == ("proposed", first)
    staff["supervisor"].reject(first, reason="Look again")
    assert rows(ledger)[0]["status"] == "waiting" and len(faults(ledger)) == 1
    staff["supervisor"].approve(staff["clerk"].accept_submission(receipt).pending)
    assert (rows(ledger)[0]["status"], ledger.statement("X-1").unpaid, faults(ledger)) == ("accepted", owed, ())
    assert ledger.report("submissions", as_of="2026-03-14").to_dicts()[0]["status"] == "waiting"


def test_a_refusal_needs_a_reason_is_in_the_case_and_can_be_overruled(ledger, client, clock):
    add_party(ledger)
    page, receipt = report(ledger, client, photos=[photo()])
    with pytest.raises(Refused, match="say why"):
        ledger.refuse_submission(receipt, reason=" ")
    assert [ledger.refuse_submission(receipt, reason="<b>Wrong</b> pipe").recorded for _ in range(2)] == [1, 0]
    assert "&lt;b&gt;Wrong" in client.get(page.url).text
    assert "Wrong" not in client.get(path_of(ledger, "2")).text
    assert receipt.encode() in ledger.packet("X-1", format="html") and "capped" not in json.dumps([*ledger.entries()])
    clock.advance(days=91)
    assert ledger.submission(receipt).photos
    ledger.ask(clear_decided)
    assert not ledger.submission(receipt).photos and not faults(ledger)
    ledger.accept_submission(receipt)
    assert rows(ledger)[0]["status"] == "accepted"


def test_a_party_says_which_violations_and_sending_a_form_twice_stores_it_once(ledger, client):
    ledger.record(fact("ViolationFound", "2026-03-11", provision="3-169(b)", violation="new"))
    again = send(client, f"{path_of(ledger)}?send=plan", words="By Monday")
    assert again.status_code == 422 and "By Monday" in again.text
    said = {"violations": "2", "form": "one", "words": f"By Monday. See {ledger.link('X-1')}"}
    (receipt,) = {report(ledger, client, "plan", **said)[1] for _ in range(2)}
    ledger.accept_submission(receipt)
    plan = ledger.statement("X-1").timeline[-1]
    assert (plan.type, plan.fields["violations"]) == ("PlanSubmitted", ("2",))
    assert plan.fields["description"].endswith("[private link]")


def test_a_hearing_is_demanded_online_where_the_pack_allows_it(ledger, client):
    pack = next(text for text in built_in_packs() if 'town = "windsor"' in text)
    online = '[hearings]\nonline_requests = { law = "A made-up rule", basis = "assumed" }'
    ledger.adopt(pack.replace("[hearings]", online), effective="2026-03-12")
    ledger.accept_submission(report(ledger, client, "hearing", words="")[1])
    assert ledger.statement("X-1").standing.contested


def test_a_residents_name_is_sealed_and_a_purge_reaches_what_still_waits(ledger, client, path):
    pages = [send(client, "/report", [photo()], **RESIDENT) for _ in range(2)]
    first, second = (row["receipt"] for row in rows(ledger))
    shown = [*(page.text for page in pages), *digest(ledger.today()), str(rows(ledger)), str(ledger.submission(first))]
    recorded = ledger.accept_submission(first)
    shown.append(json.dumps([*ledger.entries()]))
    assert not any(part in "".join(shown) for part in ("Quimby", "Zelda", "555-0142"))
    complaint, file = ledger.statement(case := rows(ledger)[0]["case"]).timeline
    assert (complaint.at, ledger.statement(case).premises) == (FRIDAY, "9 Sample Street")
    assert b"Quimby" not in ledger.attachment(file.fields["sha256"])
    assert b"Zelda Quimby, 860-555-0142" in ledger.packet(case, format="html", reveal_complainant=True)
    for entry in recorded.entries:
        ledger.purge(entry, reason="Asked to", approved_by="Counsel")
    assert (ledger.ask(sender_of, second), ledger.submission(second).photos) == ("", {})
    assert b"Quimby" not in Path(path).read_bytes()
    ledger.accept_submission(second, case="X-1", words="Suds")
    assert ledger.statement("X-1").premises == "1 Example Road"
    assert ledger.statement("X-1").timeline[-1].fields["description"] == "Suds\nPlace: 9 Sample Street"


def test_a_refused_report_is_erased_and_only_its_refusal_is_in_the_log(ledger, client, tmp_path):
    page = send(client, "/report", [photo()], **RESIDENT)
    ledger.refuse_submission(receipt := rows(ledger)[0]["receipt"], reason="Zelda, that is a state road")
    assert "The complainant, that is a state road" in client.get(page.url).text
    review = ledger.submission(receipt)
    assert (review.words, review.place, review.photos, review.has_sender) == ("", "", {}, False)
    with pytest.raises(Refused, match="erased"):
        ledger.accept_submission(receipt)
    ledger.export(tmp_path / "export.jsonl")
    with Ledger(tmp_path / "export.jsonl") as export:
        assert export.verify().entries == ledger.head() and rows(export) == [] and not faults(export)


@pytest.mark.parametrize(
    ("changes", "photos", "status"),
    [
        ({"words": ""}, [], 422),
        ({"words": "x" * 4001}, [], 422),
        ({"words": "a\0b"}, [], 422),
        ({"town": "nowhere"}, [], 422),
        ({"words": "x" * 70_000}, [], 413),
        ({}, [b"<svg/>"], 422),
        ({}, [photo()[:700]], 422),
        ({}, [photo(str(number)) for number in range(6)], 422),
        ({}, [bytes(26 * 2**20)], 413),
    ],
    ids=lambda value: str(value)[:12] if isinstance(value, dict | int) else len(value),
)
def test_bad_input_is_refused_and_nothing_is_stored(ledger, client, changes, photos, status):
    assert send(client, "/report", photos, **RESIDENT | changes).status_code == status
    assert rows(ledger) == []


def test_strangers_cannot_use_up_a_partys_rate_or_room(ledger, monkeypatch):
    monkeypatch.setattr(sending, "RESIDENTS_WAITING", 2)
    monkeypatch.setattr(sending, "RESIDENTS_BYTES", 10)
    app = PublicApp(ledger)
    app.strangers.requests.in_all, client = 70, visitor(ledger, "2001:db8::1", app)
    assert send(client, "/report", [photo()], **RESIDENT).status_code == 507
    assert [send(client, "/report", **RESIDENT).status_code for _ in range(10)] == [200] * 2 + [507] * 7 + [429]
    assert [client.get("/none").status_code for _ in range(48)][-2:] == [404, 429]
    assert visitor(ledger, "2001:db8::2", app).get("/").status_code == 429
    other = visitor(ledger, "192.0.2.9", app)
    assert [other.get("/none").status_code for _ in range(11)][-2:] == [404, 429]
    report(ledger, client, photos=[photo()])
    monkeypatch.setattr(sending, "PARTY_BYTES", 10)
    assert send(client, f"{path_of(ledger)}?send=plan", [photo()], words="Soon").status_code == 507
    report(ledger, client)


def test_the_public_port_has_no_staff_route(ledger):
    ledger.accounts().add("boss", "supervisor", PASSWORD)
    headers = {"Authorization": f"Bearer {ledger.accounts().new_token('boss')}"}
    app = PublicApp(ledger)
    for number, ((method, _), (address, _)) in enumerate(ROUTES.items()):
        response = visitor(ledger, f"192.0.2.{number}", app).request(method, address, headers=headers)
        assert response.status_code == (200 if address == "/" else 404) and "Example" not in response.text


def test_a_failure_logs_and_shows_neither_the_link_nor_its_message(ledger, client, monkeypatch, caplog):
    link = path_of(ledger)
    monkeypatch.setattr(type(session_of(ledger)), "case", lambda *_: {}[link])
    page = client.get(link)
    assert page.status_code == 500 and "KeyError" in caplog.text and link[4:] not in page.text + caplog.text


def test_the_commands(ledger, client, ms4):
    receipt = report(ledger, client, photos=[photo()])[1]
    assert ms4("link", "X-1").out.strip() == ledger.link("X-1")
    assert f"ms4 submission show {receipt}" in ms4("today").out
    assert (
        "We capped the pipe" in ms4("submission", "show", receipt.replace("-", ""), "--photo", 1, "--out", "a.jpg").out
    )
    assert ms4("submission", "refuse", receipt, "1", "--reason", "No").code != 0
    assert ms4("submission", "accept", receipt, "--json").json["recorded"] == 2
    assert ms4("report", "submissions", "--format", "json").json[0]["status"] == "accepted"
    assert ms4("link", "X-1", "--revoke").code == 0 and ms4("link", "X-1", "--party", "7").code != 0
