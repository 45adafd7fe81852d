"""What an ordinary packet withholds, and what waits for a person."""

import json

import pytest

from ms4_es import Attachment, Refused
from ms4_es.documents.packet.checking import check_packet
from ms4_es.errors import Damaged
from tests.documents.enclosures import report, with_bad_ligature
from tests.documents.samples import PHOTOGRAPHER, photograph, png, seen, text_of
from tests.documents.test_checking import members_of, without, zipped  # noqa: F401
from tests.support import fact, opening

pytestmark = pytest.mark.slow


def complain(ledger, name, **fields):
    ledger.record(opening("2026-03-04", type="ComplaintReceived", complainant=name, **fields))


def files_in(ledger, **options):
    return [name for name in members_of(ledger.packet("X-1", format="zip", **options)) if "/" in name]


def test_a_public_copy_holds_an_image_or_a_pdf_only_while_it_is_released(ledger, ms4):
    ledger.record(seen())
    files = [Attachment("form.png", png()), Attachment("lab.pdf", report("Nitrate")), Attachment("log.txt", b"Dry")]
    ledger.attach("X-1", files, at="2026-03-06")
    assert "releases them: 5 and 6" in ms4("packet", "X-1", "--public", "--out", "copy.pdf").err
    assert files_in(ledger, public=True) == ["exhibits/7-log.txt"] and len(files_in(ledger)) == 3
    assert [ms4("release", "X-1", "--exhibit", number).code for number in (5, 6)] == [0, 0]
    assert len(files_in(ledger, public=True, known_at=7)) == 3
    ledger.record(fact("EntryVoided", "2026-12-01", entry=8, reason="Too soon", approved_by="supervisor"))
    ledger.withhold("X-1", "A witness", entry=6)
    assert "stays withheld" in ms4("release", "X-1", "--exhibit", 6).err
    assert [one["state"] for one in ms4("release", "X-1", "--json").json["exhibits"]] == [
        "waiting",
        "withheld",
        "searched",
    ]
    assert files_in(ledger, public=True) == ["exhibits/7-log.txt"]


@pytest.mark.parametrize(
    "asked", [{}, {"exhibit": 4}, {"exhibit": 99}, {"text_through": 99}, {"exhibit": 4, "text_through": 4}]
)
def test_a_release_of_nothing_is_refused(ledger, asked):
    ledger.record(seen())
    with pytest.raises(Refused):
        ledger.release("X-1", **asked)
    assert ledger.head() == 4


@pytest.mark.parametrize("read_as", ["FFFD", "0000", "E001", "019F"])
def test_a_pdf_whose_text_cannot_be_read_is_never_taken_as_clean(ledger, read_as):
    complain(ledger, "Mrs. Griffin")
    ledger.attach("X-1", [Attachment("mail.pdf", with_bad_ligature(read_as))], at="2026-03-05")
    [exhibit] = ledger.review("X-1").exhibits
    assert (exhibit.state, exhibit.to_parties) == ("waiting", "waiting") and "can't be read" in exhibit.reasons[0]
    assert files_in(ledger) == files_in(ledger, public=True) == []
    assert "keep my name out" not in text_of(ledger.packet("X-1", record=True))


def test_a_party_and_a_street_keep_a_name_that_they_share_with_the_complainant(ledger):
    place = {"respondent": "John Smith", "premises": "4 Smith Street"}
    complain(ledger, "Maria Smith", description="Mrs. Smith saw John Smith on Smith Street", **place)
    ledger.record(seen(by="Maria Lopez", **place))
    for purged in (False, True):
        page = ledger.packet("X-1", format="html").decode()
        assert ("Mrs. [withheld] saw John Smith on Smith Street" in page) != purged and "Mrs. Smith" not in page
        notice = text_of(
            ledger.notice("correction", "X-1", {"method": "hand", "remedy": "Stop", "by": "Maria Lopez"}).pdf
        )
        assert all(text in notice for text in (*place.values(), "Maria Lopez")) and "withheld" not in notice
        ledger.purge(4, reason="Asked", approved_by="supervisor")


def test_someone_who_reports_their_own_spill_is_still_served_by_name(ledger):
    complain(ledger, "Maria Smith", respondent="Maria Smith", description="Maria Smith rang")
    page = ledger.packet("X-1", format="html").decode()
    assert "Maria Smith" in page and "[withheld] rang" in page


def test_any_text_or_value_can_be_redacted_or_tested(ledger):
    complain(ledger, "Maria Smith")
    redactor = ledger.redactor("X-1")
    assert redactor.value({"to": ["SMITH, M.", 3]}) == {"to": ["[withheld].", 3]}
    assert [redactor.names_complainant(text) for text in ("per smith", "a blacksmith")] == [True, False]


def test_a_mark_reaches_a_packet_only_if_it_says_so(ledger):
    complain(ledger, "Maria Smith", description="Mimi, of the blue house")
    ledger.withhold("X-1", "A home", phrase="blue house")
    ledger.withhold("X-1", "Her nickname", phrase="Mimi", everywhere=True)
    assert b"[withheld], of the blue house" in ledger.packet("X-1", format="html")
    assert b"Mimi, of" in ledger.packet("X-1", format="html", reveal_complainant=True)


def test_a_zip_verifies_with_an_entry_given_by_its_hash_and_an_exhibit_cleaned(ledger, ms4, zipped):  # noqa: F811
    complain(ledger, PHOTOGRAPHER, description="Lensholder saw suds")
    ledger.attach("X-1", [Attachment("drain.jpg", photograph()), Attachment("map.png", png())], at="2026-03-05")
    members = members_of(ledger.packet("X-1", format="zip"))
    assert [name for name in members if "/" in name] == ["copies/5-drain.jpeg", "exhibits/6-map.png"]
    said = " ".join(ms4("verify", zipped(members)).out.split())
    assert "words are withheld: entry 4." in said and "original file of entry 5 is withheld" in said
    proofs = json.loads(members["proofs.json"])
    for forged in (
        members | {"proofs.json": json.dumps(proofs | {"leaves": {"4": "0" * 64}}).encode()},
        members | {"proofs.json": json.dumps(proofs | {"withheld_exhibits": []}).encode()},
        members | {"redacted.jsonl": members["redacted.jsonl"].replace(b"suds", b"oil")},
        members | {"entries.jsonl": members["entries.jsonl"] + members["redacted.jsonl"]},
        without(members, "redacted.jsonl"),
    ):
        with pytest.raises(Damaged):
            check_packet(zipped(forged, rehash=True))
