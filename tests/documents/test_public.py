import io
import json
import re
import zipfile
from hashlib import sha256

import pytest

from ms4_es import Ledger, LedgerError, Refused
from ms4_es.privacy.names import phrases_for, phrases_for_name, withhold
from ms4_es.recording.corrections import Attachment
from tests.documents.enclosures import report, scan, stamped
from tests.documents.samples import PHOTOGRAPHER, everything_in, photograph, png, seen, text_of
from tests.support import Clock, fact, opening, windsor_cited

pytestmark = pytest.mark.slow

NAME, CASE = "Mar\u00eda Okonkwo-Reyes", "Okonkwo-1"
GROUNDS = {"reason": "Mistyped", "approved_by": "supervisor"}
SECRETS = re.compile(
    f"okonk|reyes|mar[i\u00ed]a|brightwater|555.?0100|informant|hidden lane|{PHOTOGRAPHER}".encode(), re.I
)
FILES = {
    "from_MOkonkwo.jpg": photograph(),
    "call.txt": "Ms. REYES rang about the suds".encode("utf-16"),
    "letter.pdf": report("Yours truly, Maria Okon\\\nkwo"),
    "form.pdf": report("A form", change=stamped("M. Reyes")),
    "lab.pdf": report("Nitrate result"),
    "scan.pdf": scan(),
    "minutes.docx": b"PK made up",
    "informant.png": png(),
}


@pytest.mark.parametrize(
    ("name", "typed", "left"),
    [
        (NAME, "MARIA  OKONKWO REYES called", "[] called"),
        (NAME, "per Mari\u0301a, and Mrs. Okonkwo's son", "per [], and Mrs. []'s son"),
        (NAME, "Reyes, M. and M. Reyes", "[]. and []"),
        (NAME, "mariaokonkwo2.jpg mreyes@example.com photoReyes_1", "[]2.jpg []@example.com photo[]_1"),
        (NAME, "O k o n k w o, Okon\u200bkwo; \uff2f\uff2b\uff2f\uff2e\uff2b\uff37\uff2f", "[]; []"),
        (NAME, "Some arias are yesterday's", "Some arias are yesterday's"),
        ("Ann Lee", "The Lees, annlee.png, ALee; a fleet, planned", "The [].png, []; a fleet, planned"),
        ("J\u00f8rn M\u00fcller", "Jorn or Mueller or MULLER", "[] or [] or []"),
        ("Pat O'Brien", "OBrien or O\u2019Brien or Brien", "[] or [] or []"),
        (NAME, "mrsreyes, and M.O. or M. O. R. at 5 P.M.", "[], and []. or []. at 5 P.M."),
        ("Sample, Chris", "chris SAMPLE, on Christmas; C.S. too", "[], on Christmas; []. too"),
        ("May Brown", "brown water may run on May 5", "brown water may run on May 5"),
        ("May Brown", "Brown; per brown; brown called; brown_1.jpg", "[]; per []; [] called; []_1.jpg"),
        ("A neighbor", "A neighbor saw the neighbor's hose", "A neighbor saw the neighbor's hose"),
        ("A woman walking her dog", "Kept walking by the dog park", "Kept walking by the dog park"),
        ("Ann Street", "Ms Street rang", "Ms [] rang"),
        ("Dr. Li, 14 Elm St, (860) 555-0100", "Dr Li of Main St: 555 0100, line 14", "Dr [] of Main St: [], line 14"),
        ("\u738b\u5c0f\u660e", "\u636e\u738b\u5148\u751f\u8bf4", "\u636e[]\u5148\u751f\u8bf4"),
    ],
)
def test_a_name_is_found_however_it_was_typed(name, typed, left):
    assert withhold(typed, phrases_for_name(name, "why"))[0] == left.replace("[]", "[withheld]")


def test_a_phrase_is_withheld_whole_and_its_words_alone_are_not():
    assert withhold("Blue  HOUSE; a blue car", phrases_for("blue house", "why")) == ("[withheld]; a blue car", ["why"])


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    """The name is typed in every kind of place, and there is a mark of each kind."""
    ledger = Ledger.create(tmp_path_factory.mktemp("asked") / "a.ms4", operator="clerk", clock=Clock())
    ledger.record({"type": "OfficeClosed", "town": "windsor", "at": "2026-03-12", "date": "2026-03-12", "reason": NAME})
    ledger.record(opening("2026-03-04", type="ComplaintReceived", case=CASE, complainant="Pat Brightwater", id="first"))
    ledger.correct("first", {"complainant": NAME, "description": f"{'x' * 64} Okonkwo rang"}, **GROUNDS)
    both = "Okonkwo,Reyes"
    ledger.import_facts(
        [
            seen(
                case=CASE, violation="Okonkwo", category="okonkwo suds", description="Seen by Brightwater", id="reyes"
            ),
            seen(case=CASE, violation="Reyes", cause="Runs from 9 Hidden Lane", id="second"),
            fact("NoticeServed", "2026-03-06T10:00", CASE, method="hand", violations=both, note="9 hidden lane"),
            fact("FinePaid", "2026-03-20", CASE, amount="5", receipt="Reyes", note="Rang 555 0100"),
        ]
    )
    ledger.record(fact("CitationIssued", "2026-03-10", CASE, number="REYES", method="hand"), anyway="Okonkwo asked")
    attached = ledger.attach(CASE, [Attachment(*each) for each in FILES.items()], at="2026-03-21").entries
    ledger.withhold(CASE, "It shows a witness", entry=attached[-1])
    ledger.withhold(CASE, "Okonkwo's telephone", phrase="555-0100")
    ledger.withhold(CASE, "A home address", phrase="9 Hidden Lane")
    ledger.withhold(CASE, "Counsel's advice", entry="second", field="cause")
    for exhibit in attached:
        ledger.release(CASE, exhibit=exhibit)
    return ledger


@pytest.fixture(scope="module")
def archive(asked):
    return zipfile.ZipFile(io.BytesIO(asked.packet(CASE, format="zip", public=True)))


def test_nothing_withheld_survives_in_any_file_of_the_zip(asked, archive):
    full = everything_in(asked.packet(CASE, format="zip", reveal_complainant=True))
    assert len({each.lower() for each in SECRETS.findall(full)}) >= 8
    for name in archive.namelist():
        assert not SECRETS.findall(name.encode() + everything_in(archive.read(name)).replace(b"\0", b"")), name


@pytest.mark.parametrize("question", [{"record": True}, {"format": "html", "known_at": 21, "as_of": "2026-03-21"}])
def test_nor_in_the_record_nor_at_a_time_before_the_marks(asked, question):
    assert not SECRETS.findall(everything_in(asked.packet(CASE, public=True, **question)))


def test_no_hash_confirms_a_guess(asked, archive):
    everything = b"".join(map(archive.read, archive.namelist()))
    hashes = [sha256(FILES[name]).hexdigest() for name in ("call.txt", "letter.pdf", "informant.png")]
    hashes += [each["previous"] for each in asked.entries(after=4)]
    hashes += [each["id"] for each in asked.entries() if each["id"].startswith("h1-")]
    assert not [each for each in hashes if each.encode() in everything]


def test_each_thing_withheld_is_listed_with_its_reason(archive):
    listed = {(each["entry"], each["what"]): each["reason"] for each in json.loads(archive.read("withheld.json"))}
    assert "complainant" in listed[None, "part of the case's number"] == listed[15, "the exhibit"]
    assert listed[16, "the exhibit"] == listed[14, "part of the exhibit"] == listed[6, "the complainant's name"]
    assert "could not be searched" in listed[19, "the exhibit"]
    assert listed[20, "the exhibit, with its name and caption"] == "It shows a witness"
    assert listed[9, "its cause"] == "Counsel's advice"
    assert listed[11, "part of its note"] == "[withheld]'s telephone"
    for text in (text_of(archive.read("packet.pdf")), archive.read("packet.html").decode()):
        assert "It shows a witness" in text and "A home address" in text


def test_the_rest_is_given_and_the_figures_are_the_full_records(asked, archive):
    exhibits = [name.partition("-")[2] for name in archive.namelist() if name.startswith("exhibits/")]
    assert exhibits == ["from-withheld-.jpeg", "call.txt", "lab.pdf", "scan.pdf"]
    assert archive.read("exhibits/14-call.txt") == b"Ms. [withheld] rang about the suds"
    assert text_of(archive.read("exhibits/17-lab.pdf")) == "Nitrate result"
    statement = json.loads(archive.read("statement.json"))
    assert statement["money"] == asked.statement(CASE).to_dict()["money"]
    assert [each["id"] for each in statement["violations"]] == ["[withheld]", "[withheld] (2)"]


def test_the_ledgers_own_words_do_not_give_a_name_away(ledger):
    ledger.record(opening("2026-05-05", type="ComplaintReceived", complainant="May Town", description="May rang"))
    page = ledger.packet("X-1", format="html", public=True).decode()
    assert "May 5, 2026" in page and "Town of Windsor" in page and "[withheld] rang" in page


def test_a_mark_follows_a_correction_and_a_void_lifts_it(ledger, ms4, tmp_path):
    ledger.record(seen(description="First words"))
    mark = ms4("withhold", "X-1", "--entry", 4, "--field", "Description", "--reason", "Pending case", "--json").json
    ledger.correct(4, {"description": "Second words"}, **GROUNDS)
    assert "as withheld" in ms4("packet", "X-1", "--public", "--out", "copy.html").err
    assert not re.search("(First|Second) words", (tmp_path / "copy.html").read_text())
    ledger.record(fact("EntryVoided", "2026-12-01", entry=mark["entries"][0], **GROUNDS))
    assert b"Second words" in ledger.packet("X-1", format="html", public=True)


def test_a_public_zip_verifies_as_what_it_is(ledger, ms4):
    ledger.record(opening("2026-03-04", type="ComplaintReceived", complainant=NAME))
    key = ms4("checkpoint", "--out", "checkpoint").out.strip()
    ms4("packet", "X-1", "--public", "--out", "copy.zip")
    ran = ms4("verify", "copy.zip", "--key", key)
    assert (ran.code, "public copy" in ran.out) == (0, True)


@pytest.mark.parametrize(
    ("mark", "fault"),
    [
        ({}, "one thing at a time"),
        ({"entry": 4, "phrase": "words"}, "one thing at a time"),
        ({"phrase": "--"}, "two letters"),
        ({"entry": 4}, "no exhibit, so it needs a field; name its premises"),
        ({"entry": 7, "field": "remedy"}, "has no 'remedy'"),
        ({"entry": 7, "field": "at"}, "worked from it"),
        ({"entry": 2, "field": "pack"}, "not in case X-1"),
        ({"entry": 99}, "no entry has"),
    ],
)
def test_a_mark_that_would_withhold_nothing_is_refused(ledger, mark, fault):
    ledger.import_facts(windsor_cited())
    with pytest.raises(Refused, match=fault):
        ledger.withhold("X-1", "A reason", **mark)
    assert ledger.head() == 7


def test_no_public_copy_is_made_that_names_the_complainant_or_cannot_look_for_the_name(ledger, ms4, tmp_path):
    ledger.record(opening("2026-03-04", type="ComplaintReceived", complainant=NAME))
    with pytest.raises(Refused, match="never names"):
        ledger.packet("X-1", public=True, reveal_complainant=True)
    (tmp_path / "alone").mkdir()
    ms4("export", "--out", "export.jsonl")
    moved = (tmp_path / "export.jsonl").rename(tmp_path / "alone" / "export.jsonl")
    with Ledger(moved) as alone, pytest.raises(LedgerError, match="lacks the complainant of entry 4"):
        alone.packet("X-1", public=True)
