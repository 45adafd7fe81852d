"""Files follow a correction of their entry, and are found by the id that they were attached under."""

import pytest

from ms4_es import Refused
from ms4_es.recording.corrections import Attachment
from tests.support import fact, opening

GROUNDS = {"reason": "Mistyped", "approved_by": "supervisor"}
FILE = Attachment("outfall.txt", b"Made up")


def files(ledger, **question):
    attached = (each for each in ledger.statement("X-1", **question).timeline if each.type == "EvidenceAttached")
    return {each.entry: (each.fields.get("entry"), each.at.isoformat()[:16]) for each in attached}


def test_files_follow_each_correction_of_a_first_fact_and_keep_their_numbers(ledger):
    ledger.record(opening("2026-03-05T09:00"), attachments=[FILE])
    ledger.attach("X-1", [FILE], at="2026-03-05T09:20")
    ledger.attach("X-1", [FILE], at="2026-03-09", entry=4)
    before = files(ledger)
    assert ledger.correct(4, {"at": "2026-03-06T10:00"}, **GROUNDS).entries == (8, 9)
    assert files(ledger) == {5: (8, "2026-03-06T10:00"), 6: (None, "2026-03-06T10:00"), 7: (8, "2026-03-09")}
    ledger.correct(8, {"at": "2026-03-04"}, **GROUNDS)
    assert files(ledger) == {5: (10, "2026-03-04"), 6: (None, "2026-03-05T09:20"), 7: (10, "2026-03-09")}
    assert files(ledger, known_at=7) == before
    assert "supports entry 10" in ledger.packet("X-1", format="html").decode()
    assert not ledger.replay().mismatches


def test_a_new_file_still_cannot_be_dated_before_the_case_opens(ledger):
    ledger.record(opening("2026-03-05T09:00"))
    ledger.correct(4, {"at": "2026-03-06T10:00"}, **GROUNDS)
    with pytest.raises(Refused, match="the case opens on"):
        ledger.attach("X-1", [FILE], at="2026-03-05")


def test_a_file_is_voided_by_the_id_that_it_was_attached_under_or_the_message_names_each(ledger):
    ledger.record(opening("2026-03-05T09:00"))
    ledger.attach("X-1", [FILE], id="ph")
    ledger.attach("X-1", [FILE, FILE], id="two")
    for _ in range(2):
        assert ledger.record(fact("EntryVoided", "2026-12-01", entry="ph", id="void", **GROUNDS)).entries == (8,)
    assert [each.entry for each in ledger.statement("X-1").timeline if each.voided] == [5]
    with pytest.raises(Refused, match=r"name one of two/1 \(entry 6\) and two/2 \(entry 7\)"):
        ledger.record(fact("EntryVoided", "2026-12-01", entry="two", **GROUNDS))
