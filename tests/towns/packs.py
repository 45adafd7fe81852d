"""The example packs, and one that uses every shape."""

from tests.support import ROOT, fact, opening

FILES = [*sorted((ROOT / "examples" / "packs").glob("*.toml")), ROOT / "tests" / "towns" / "everytown.toml"]
PACKS = {each.stem: each.read_text(encoding="utf-8") for each in FILES}


def cited(town, day="2026-03-02", case="X-1", seen=(), **citation):
    """Seen at nine, and cited by hand at ten."""
    return [
        opening(f"{day}T09:00", town, case=case, **dict(seen)),
        fact("CitationIssued", f"{day}T10:00", case, **{"number": "C-1", "method": "hand", **citation}),
    ]
