"""A plain text exhibit is read in the encoding that it was saved in, so that a name in it is found."""

import pytest

from ms4_es.privacy.files import contents_of, text_in


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["", "Zoë", "José", "Ann Lee rang\r\n", "charset=windows-1252 Peña", "1,2,3\n" * 5000 + "Müller"],
    ids=range(6),
)
def test_the_words_come_back_as_they_were_saved(text, encoding):
    assert text_in(text.encode(encoding), "call.txt") == text


@pytest.mark.parametrize("content", ["Ann Lee".encode("utf-16-le"), b"Ann \x81\xff Lee", b"Ann\0Lee"])
def test_what_is_in_no_known_encoding_is_not_taken_for_text(content):
    assert text_in(content, "call.txt") is None


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_an_accented_name_is_seen_in_a_file_of_any_other_kind(encoding):
    found = contents_of(b"\x01\x02" + "From: José Vásquez".encode(encoding) + b"\x03", "mail.eml")
    assert found.kind == "other" and any("José Vásquez" in text for text in found.shown)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Zoë Peña ± ½ § said", "© ™ ¶ • Zoë Peña — €5 °C ### ½"], ids=range(2))
def test_a_name_among_symbols_is_still_searched(text, encoding):
    assert any("Zoë Peña" in shown for shown in contents_of(text.encode(encoding), "call.txt").shown)
