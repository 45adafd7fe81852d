import html
import json
import re

import pytest

from ms4_es.domain.catalog import CASE_FIELDS, FACT_TYPES, fields_of
from tests.books.desk import taken
from tests.support import ROOT, fact, norwich_cited, opening, windsor_cited
from tests.web.office import NAMES, hidden, words

CHARGE = "/record/CostCharged?case=X-1"
COST = {"at": "2026-04-01", "at_time": "2:30 PM", "amount": "$1,000", "reason": "Sampling"}
GROUNDS = {"_reason": "misread", "_approved_by": "treasurer"}
ADDRESSED = {"respondent": "Example LLC", "respondent_address": "1 Example Road"}
PHOTO = {"_files": ("stub.png", b"a made-up scan")}


@pytest.mark.slow
def test_every_type_of_fact_has_a_form_with_all_of_its_fields(office, supervisor):
    office.ledger.record(fact("PartyAdded", "2026-03-05T10:00", party="2", name="Example Paving", role="contractor"))
    choices = supervisor.get("/record?case=X-1").text
    offered = set(re.findall(r'href="(/(?:record|notices)/\w+\?[^"]*case=X-1)"', choices))
    for name in {name for name, kind in FACT_TYPES.items() if not kind.of_town} - {"EntryVoided", "FinePaid"}:
        form = supervisor.get(f"/record/{name}?case=X-1", follow_redirects=True)
        assert form.url.raw_path.decode() in offered
        missing = {field for field in fields_of(FACT_TYPES[name]) if f'name="{field}"' not in form.text}
        assert missing <= {*CASE_FIELDS, *{"NoticeServed": ["kind"], "PartyAdded": ["party"]}.get(name, [])}, name


def next_steps(client, case):
    card = client.get(f"/cases/{case}").text.partition('<div class="steps">')[2].partition("</div>")[0]
    return {title: html.unescape(address) for address, title in re.findall(r'href="(.*?)">(.*?)</a>', card)}


def test_the_next_step_asks_for_the_respondent_and_then_writes_the_notice_that_starts_the_clock(office, clerk):
    office.ledger.record(fact("DischargeObserved", "2026-11-30", "Y-2", town="windsor", premises="2 Example Road"))
    assert [*next_steps(clerk, "Y-2")][:2] == ["Name the respondent", "Notice to correct a violation"]
    office.ledger.record(fact("RespondentIdentified", "2026-11-30", "Y-2", **ADDRESSED))
    first = next(iter(next_steps(clerk, "Y-2").values()))
    assert first == clerk.get("/record/NoticeServed?case=Y-2").headers["location"] == "/notices/correction?case=Y-2"


def test_each_party_has_its_own_next_step_and_none_is_chosen_by_default(office, clerk):
    added = {"at": "2026-03-05", "name": "Example Realty", "role": "owner", "_id": "form-1"}
    places = [clerk.send_form("/record/PartyAdded?case=X-1", added).headers["location"] for _ in range(2)]
    assert places == ["/cases/X-1?recorded=9", "/cases/X-1?already=9"]
    steps = next_steps(clerk, "X-1")
    assert steps["Notice to correct a violation: Example Realty"] == "/notices/correction?case=X-1&party=2"
    assert "Notice to correct a violation: Example LLC" not in steps
    for address in ("/record/CostCharged?case=X-1", "/notices/demand?case=X-1", "/notices/costs?case=X-1"):
        assert "choose whose it is" in words(clerk.send_form(address, at="2026-04-01", do="preview"))
    assert '"2" selected>Example Realty (owner)' in clerk.get("/notices/costs?case=X-1").text


def test_when_starts_at_the_present_and_its_time_is_not_carried_to_another_day_in_silence(office, clerk):
    address = "/record/CostCharged?case=X-1"
    form = clerk.get(address).text
    assert 'value="2026-12-01"' in form and 'name="at_time" value="12:00 PM"' in form
    values = {"at": "2026-04-01", "at_time": "12:00 PM", "amount": "5", "reason": "Sampling"}
    queried = clerk.send_form(address, values, _opened=re.findall(r'name="_opened" value="(.*?)"', form))
    assert "the time is still 12:00 PM" in words(queried) and office.ledger.head() == 8
    assert clerk.send_form(address, values | hidden(queried)).status_code == 303


def test_a_notice_that_was_written_by_hand_is_recorded_with_no_letter(office, clerk):
    values = {"at": "2026-04-01", "amount": "500"}
    assert "works this out itself" in words(clerk.send_form("/notices/demand?case=X-1", values))
    clerk.send_form("/notices/demand?case=X-1", values, own_paper="yes")
    assert (office.ledger.head(), office.last_entry()["fact"]) == (9, {"at": "2026-04-01", "amount": "500.00"})


def test_a_preview_shows_the_change_and_stores_nothing(office, clerk):
    before = office.ledger.statement("X-1").money.balance
    shown = words(clerk.send_form(CHARGE, COST, do="preview"))
    assert f"From ${before:,} to ${before + 1000:,}" in shown
    appealed = clerk.send_form("/record/AppealFiled?case=X-1", at="2026-03-12", do="preview")
    assert "pay the citation, by Tue, Mar 24, 2026 Stayed" in words(appealed)
    assert office.ledger.head() == 8


def test_a_form_sent_twice_records_once_with_its_file(office, clerk):
    form = hidden(clerk.get(CHARGE)) | COST
    places = [clerk.send_form(CHARGE, form, files=PHOTO).headers["location"] for _ in range(2)]
    assert places == ["/cases/X-1?recorded=9", "/cases/X-1?already=9"]
    assert office.ledger.head() == 10
    assert next(office.ledger.entries(after=8))["fact"]["at"] == "2026-04-01T14:30:00-04:00"
    assert "Nothing was added" in words(clerk.get(places[1]))


def test_a_recorded_form_that_is_changed_asks_before_it_records_again(office, clerk):
    form = hidden(clerk.get(CHARGE)) | COST
    clerk.send_form(CHARGE, form)
    again = clerk.send_form(CHARGE, form, amount="7")
    assert "recorded already, as entry 9" in words(again)
    assert clerk.send_form(CHARGE, COST | hidden(again), amount="7").headers["location"].endswith("recorded=10")


def test_faults_are_all_named_and_what_was_typed_and_chosen_is_kept(office, clerk):
    refused = clerk.send_form(CHARGE, at="2026-02-30", amount="a lot", note="<b>\tkept</b>", files=PHOTO)
    assert refused.status_code == 422
    assert re.search("When: .* is no real date.*Amount: 'a lot' is no amount", words(refused))
    assert "&lt;b&gt;\tkept&lt;/b&gt;</textarea>" in refused.text
    clerk.send_form(CHARGE, COST | hidden(refused))
    assert clerk.get("/entries/10/file").content == b"a made-up scan"


def test_a_file_is_not_kept_for_ever_and_is_never_dropped_in_silence(office, clerk, clock):
    form = hidden(clerk.send_form(CHARGE, COST, files=PHOTO, do="preview"))
    clock.advance(days=5)
    clerk = office.client()
    clerk.sign_in(NAMES["clerk"])
    clerk.secret = clerk.cookies[office.site.cookie]
    del form["_token"]
    assert "choose it again" in words(clerk.send_form(CHARGE, COST | form))
    assert office.ledger.head() == 8


def test_an_unlawful_act_stops_with_its_section_and_goes_on_with_a_reason(office, clerk):
    office.ledger.import_facts(windsor_cited("Y-2")[:2])
    address, cited = "/record/CitationIssued?case=Y-2", {"at": "2026-03-07", "number": "C-2", "method": "hand"}
    stopped = clerk.send_form(address, cited, _anyway=" ")
    assert stopped.status_code == 409
    assert re.search(r"before the cure period ends.*§ 3-176\(b\)\(1\)", words(stopped))
    assert office.ledger.head() == 10
    clerk.send_form(address, cited | hidden(stopped), _anyway="It was served early")
    assert office.last_entry()["override"] == "It was served early"


def test_a_second_sighting_is_asked_about_in_the_forms_own_words(office, clerk):
    address = "/record/DischargeObserved?case=X-1"
    asked = words(clerk.send_form(address, at="2026-04-01"))
    assert "violation 1 is still open" in asked.lower()
    assert "--violation" not in asked
    clerk.send_form(address, at="2026-04-01", violation="new")
    assert [each.id for each in office.ledger.statement("X-1").violations] == ["1", "2"]


def test_a_new_case_never_joins_an_old_one(office, clerk):
    address, values = "/record/ComplaintReceived", opening("2026-04-01") | {"_id": "form-1"}
    assert "There is a case X-1 already" in words(clerk.send_form(address, values))
    places = [clerk.send_form(address, values, case="2026/7").headers["location"] for _ in range(2)]
    assert places == ["/cases/2026%2F7?recorded=9", "/cases/2026%2F7?already=9"]


def test_a_closure_moves_a_deadline_and_can_be_corrected_and_voided(office, supervisor, clock):
    def payment_due():
        return next(str(each.due) for each in office.ledger.statement("X-1").deadlines if each.rule == "payment")

    closure = {"town": "windsor", "date": "2026-03-12", "_id": "form-1"}
    for outcome in ("recorded", "already"):
        assert supervisor.send_form("/record/OfficeClosed", closure).headers["location"] == f"/entries/9?{outcome}=9"
        clock.advance(minutes=1)
    assert payment_due() == "2026-03-25"
    supervisor.send_form("/entries/9/correct", GROUNDS, at="2026-12-01", date="2026-03-13")
    assert re.search(
        "Office closures Friday, March 13, 2026 [^,]*$", words(supervisor.get("/ledger")).split("Record")[0]
    )
    supervisor.send_form("/entries/10/void", GROUNDS)
    assert payment_due() == "2026-03-24"


def test_a_void_needs_its_grounds_and_strikes_the_entry_through(office, supervisor, clock):
    assert "A void needs it" in words(supervisor.send_form("/entries/7/void"))
    assert "From cited to noticed" in words(supervisor.send_form("/entries/7/void", GROUNDS, do="preview"))
    for _ in range(2):
        clock.advance(minutes=1)
        assert supervisor.send_form("/entries/7/void", GROUNDS, _id="form-1").status_code == 303
    assert office.ledger.head() == 9
    assert "<s>Citation issued" in supervisor.get("/cases/X-1").text
    assert "Voided by entry 9" in words(supervisor.get("/entries/7"))


def test_a_correction_changes_only_what_was_changed(office, supervisor):
    office.ledger.record(fact("FinePaid", "2026-11-01T01:30-05:00", amount="30", receipt="R-1"))
    assert 'name="at_time" value="1:30 AM"' in supervisor.get("/entries/9/correct").text
    form = {"at": "2026-11-01", "at_time": "1:30 AM", "amount": "30.00", "receipt": "R-1", "_id": "form-1", **GROUNDS}
    assert "Nothing differs" in words(supervisor.send_form("/entries/9/correct", form))
    assert "What this would change" in words(supervisor.send_form("/entries/9/correct", form, amount="3", do="preview"))
    for _ in range(2):
        assert supervisor.send_form("/entries/9/correct", form, amount="300", receipt="").status_code == 303
    replacement, void = office.ledger.entries(after=9)
    assert replacement["fact"] == {"at": "2026-11-01T01:30:00-05:00", "amount": "300.00"}
    assert (void["fact"]["approved_by"], void["operator"]) == ("treasurer", NAMES["supervisor"])


def test_an_attachment_is_only_ever_a_download(office, clerk):
    assert "No file was chosen" in words(clerk.send_form("/attach?case=X-1"))
    file = {"_files": ("../résumé; x.html", b"<script>made up</script>", "text/html")}
    clerk.send_form("/attach?case=X-1", entry="#7", description="A page", files=file)
    assert office.last_entry()["fact"]["entry"] == 7
    headers = clerk.get("/entries/9/file").headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["content-disposition"] == (
        "attachment; filename=\"r_sum___x.html\"; filename*=UTF-8''r%C3%A9sum%C3%A9%3B%20x.html"
    )


def test_a_served_notice_is_attached_as_it_was_downloaded(office, clerk, clock):
    address, form = "/notices/demand?case=X-1", {"at": "2026-04-01", "_id": "form-1"}
    assert 'record it as "Respondent identified"' in words(clerk.send_form(address, form, do="download"))
    office.ledger.record(fact("RespondentIdentified", "2026-03-05", **ADDRESSED))
    assert "Download the notice" in words(clerk.send_form(address, form, do="preview"))
    sent = clerk.send_form(address, form, do="download").content
    assert sent.startswith(b"%PDF")
    assert office.ledger.head() == 9
    clock.advance(hours=3)
    for _ in range(2):
        assert clerk.send_form(address, form).status_code == 303
    assert office.ledger.head() == 11
    assert clerk.get("/entries/11/file").content == sent


def test_an_unlawful_notice_is_not_downloaded_without_a_reason(office, clerk):
    office.ledger.import_facts(windsor_cited("Y-2")[:2])
    address, form = "/notices/citation?case=Y-2", {"at": "2026-03-07", "number": "C-2", "method": "hand"}
    form["description"] = "Grey water"
    stopped = words(clerk.send_form(address, form, do="download"))
    assert "The ordinance does not allow this" in stopped and "has all that it must state" not in stopped
    assert clerk.send_form(address, form, do="download", _anyway="Ordered").content.startswith(b"%PDF")


def test_an_import_is_previewed_and_then_recorded_once(office, clerk):
    rows = [row for row in windsor_cited("Y-2") if row["type"] != "ReinspectionFailed"]
    file = {"file": ("../facts.jsonl", "\n".join(map(json.dumps, rows)))}
    preview = clerk.send_form("/import", files=file, do="preview")
    assert re.search("would record 3 facts in 1 case.*no failed re-inspection", words(preview))
    assert office.ledger.head() == 8
    assert "Recorded 3 facts" in words(clerk.send_form("/import", hidden(preview)))
    assert "Already in the ledger: 3" in words(clerk.send_form("/import", hidden(preview)))
    assert (office.ledger.head(), office.last_entry()["operator"]) == (11, NAMES["clerk"])


def test_an_import_names_each_faulty_row_and_stores_nothing(office, clerk):
    rows = "type,case,at,amount\nFinePaid,X-1,2026-04-01,5\nFinePaid,X-1,2026-04-02,-5\nFinePaid,Z-9,2026-04-03,5\n"
    refused = clerk.send_form("/import", files={"file": ("facts.csv", rows)})
    assert re.search("Line 3.*negative.*Line 4.*no case 'Z-9'", words(refused))
    assert (refused.status_code, office.ledger.head()) == (422, 8)
    assert "None was chosen" in words(clerk.send_form("/import"))


def test_another_systems_export_is_imported_with_its_map_and_reconciled(office, supervisor):
    folder = ROOT / "examples/tickets"
    files = {"file": next(folder.glob("*.csv")), "map": folder / "map.toml"}
    expected = office.ledger.import_file(files["file"], map=files["map"], dry_run=True)
    uploads = {name: (path.name, path.read_bytes()) for name, path in files.items()}
    preview = supervisor.send_form("/import", files=uploads, do="preview")
    assert f"Due here: ${expected.reconciliation.ours:,}" in words(preview)
    supervisor.send_form("/import", hidden(preview))
    assert office.ledger.head() == 8 + expected.recorded > 8


def test_a_decision_that_was_written_elsewhere_is_recorded_on_the_same_form(office, supervisor):
    office.ledger.import_facts(norwich_cited("N-1"))
    form = "/notices/decision?case=N-1"
    sent = {"at": "2026-04-20", "outcome": "default", "own_paper": "yes"}
    assert supervisor.send_form(form, hidden(supervisor.get(form)) | sent).status_code == 303
    assert office.ledger.statement("N-1").timeline[-1].type == "DecisionEntered"


def test_a_hearings_steps_and_a_filing_each_have_one_form(office, clerk):
    office.ledger.import_facts(norwich_cited("N-1"))
    assert clerk.get("/record/DecisionEntered?case=N-1").headers["location"] == "/notices/decision?case=N-1"
    assert clerk.get("/record/AssessmentFiled?case=N-1").headers["location"] == "/filings/N-1"
    office.ledger.import_facts([fact("AppealFiled", "2026-03-20", "N-1")])
    step = "/hearings/N-1?party=1&kind=hearing&step={}".format
    for name in ("HearingHeld", "HearingContinued", "AppearanceEntered", "ExhibitRuled", "DecisionEntered"):
        assert clerk.get(f"/record/{name}?case=N-1").headers["location"] == step(name)
        assert clerk.get(step(name)).status_code == 200
    assert clerk.get("/notices/decision?case=N-1").headers["location"] == step("DecisionEntered")

    office.ledger.record(fact("PartyAdded", "2026-03-21", "N-1", party="2", name="Sample Owner", role="owner"))
    assert clerk.get("/notices/decision?case=N-1&party=1").headers["location"] == step("DecisionEntered")
    for whose in ("", "&party=2"):  # the owner asked for no hearing, and may be in default
        assert clerk.get(f"/notices/decision?case=N-1{whose}").status_code == 200


def test_a_payment_has_one_form_and_the_api_still_takes_a_fine_paid(office, clerk):
    assert clerk.get("/record/FinePaid?case=X-1").headers["location"] == "/record/ReceiptTaken?town=windsor&case=X-1"
    refused = clerk.send_form("/record/FinePaid?case=X-1", at="2026-04-01", amount="5")
    assert office.ledger.head() == 8 and "Take a payment" in words(refused)
    assert office.job("clerk").post("/api/v1/facts", json=fact("FinePaid", "2026-04-01", amount="5")).status_code == 201


def test_a_clerk_proposes_to_correct_a_waiver_with_no_approver_to_type(office, clerk):
    office.ledger.record(fact("FineWaived", "2026-04-01", amount="30", reason="Hardship", approved_by="treasurer"))
    assert "approved_by" not in clerk.get("/entries/9/correct").text
    form = {"at": "2026-04-01", "amount": "50", "reason": "Hardship", "_reason": "misread"}
    proposal = clerk.get(clerk.send_form("/entries/9/correct", form).headers["location"])
    assert "Amount: from $30.00 to $50.00" in words(proposal)


def test_what_a_receipt_paid_is_in_words_on_its_void_form_and_in_a_proposal(office, clerk):
    office.ledger.record(fact("PartyAdded", "2026-03-05T10:00", party="2", name="Example Paving", role="contractor"))
    receipt = taken(amount="1300", applied="X-1=1200 for C-1; X-1=100 party 2", town="windsor", at="2026-03-12")
    entry = office.ledger.record(receipt, anyway="Made up").entries[0]
    void_form = words(clerk.get(f"/entries/{entry}/void"))
    assert "$100.00 to case X-1, for Example Paving" in void_form and "=" not in void_form
    proposal = office.site.ledger.on_the_web(NAMES["clerk"]).correct(
        entry, {"applied": "X-1=1100 for C-1; X-1=100 party 2"}, reason="misread", anyway="Made up"
    )
    for address in ("/approvals", f"/approvals/{proposal.pending}", "/cases/X-1"):
        shown = words(clerk.get(address))
        assert "$1,100.00 to case X-1" in shown and "X-1=" not in shown, address


def test_a_decided_proposal_still_names_its_party(office, supervisor):
    office.ledger.record(fact("PartyAdded", "2026-03-05T10:00", party="2", name="Example Paving", role="contractor"))
    office.ledger.record(fact("CostCharged", "2026-04-01", amount="30", reason="Sampling", party="2"))
    waiver = fact("FineWaived", "2026-04-02", amount="30", reason="Hardship", party="2")
    proposal = office.site.ledger.on_the_web(NAMES["clerk"]).record(waiver).pending
    supervisor.send_form(f"/approvals/{proposal}", do="reject", reason="No proof")
    assert "reason: Hardship; Example Paving" in words(supervisor.get("/approvals"))


def test_files_are_not_offered_to_a_voided_entry(office, supervisor):
    supervisor.send_form("/entries/7/void", GROUNDS)
    form = words(supervisor.get("/attach?case=X-1"))
    assert "5. Notice served" in form and "Citation issued" not in form
