"""The guarded reader of packs and maps."""

import tomllib

import pytest

from ms4_es import Refused
from ms4_es.domain.toml_text import KEY_PARTS, NESTING, read_toml
from ms4_es.law.ordinance.pack_file import built_in_packs, read_pack

DOTS = "a." * 100_000
QUOTED = ['"\\"{0}"', "'{0}'", '"""\n"{0}""\\"""{0}"""""', "'''\n'{0}''{0}'''''", "1 # {0}"]


@pytest.mark.parametrize(
    "text",
    [f"{DOTS}a=1", f"[{DOTS}a]", f"[[{DOTS}a]]", f"x = {{{DOTS}a=1}}", '"a" . ' * 30_000 + "a=1", "''." * 60_000, DOTS],
    ids=range(7),
)
def test_a_key_of_many_parts_is_refused_in_a_pack_and_a_map(text, load):
    with pytest.raises(Refused, match="over 12 dotted parts"):
        read_pack(text)
    assert "over 12 dotted parts" in load.fault("a,b\n1,2\n", map=text)


@pytest.mark.parametrize("value", QUOTED)
def test_quotes_and_comments_hold_anything_and_hide_nothing_after_them(value):
    text = f"x = {value.format('a.' * 50 + '[{' * 50)}\n"
    assert read_toml(text) == tomllib.loads(text)
    with pytest.raises(ValueError, match=rf"dotted parts.*at line {len(text.splitlines()) + 1}\)"):
        read_toml(f"{text}{DOTS}a = 1")


def test_the_limits_are_exact():
    key, nested = ".".join("a" * KEY_PARTS), "[" * NESTING + "]" * NESTING
    assert read_toml(f"{key} = {nested}\nb = {nested}")
    for text, cause in ((f"{key}.a = 1", "dotted parts"), (f"a = [{nested}]", "nested too deeply")):
        with pytest.raises(ValueError, match=cause):
            read_toml(text)


def test_a_pack_may_name_a_provision_with_many_dots():
    name = ".".join("1" * 40)
    text = f'{built_in_packs()[0]}\n[provisions."{name}"]\ntitle = "{name}"\nlaw = "{name}"\nbasis = "text"\n'
    assert name in read_pack(text).provisions
