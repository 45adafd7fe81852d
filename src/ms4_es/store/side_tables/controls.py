"""Whether the two-person rule is in force, and what waiting proposals keep beside the log."""

from collections.abc import Iterable
from hashlib import sha256

from ms4_es.domain.events import ControlsAdopted, ControlsEnded
from ms4_es.store.database import Database
from ms4_es.store.lookups.own_entries import own_entries


def controls_in_force(database: Database, known_at: int = 2**62) -> ControlsAdopted | None:
    adopted = [entry for entry in own_entries(database, ControlsAdopted) if entry.entry <= known_at]
    if adopted and not any(
        adopted[-1].entry < entry.entry <= known_at for entry in own_entries(database, ControlsEnded)
    ):
        return adopted[-1].fact
    return None


def controlled_spans(database: Database, known_at: int) -> list[range]:
    """The entries that were recorded under controls."""
    spans: list[range] = []
    endings = [entry.entry for entry in own_entries(database, ControlsEnded)]
    for start in (entry.entry for entry in own_entries(database, ControlsAdopted) if entry.entry <= known_at):
        if not (spans and start in spans[-1]):
            spans.append(range(start + 1, min([known_at, *(ending for ending in endings if ending > start)]) + 1))
    return spans


class Enclosures:
    """A proposal's files and confidential values, by hash. They go once it is decided, and are in no export."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def keep(self, proposal: int, contents: Iterable[bytes]) -> None:
        if rows := [(proposal, sha256(content).hexdigest(), content) for content in dict.fromkeys(contents)]:
            self.database.execute_many("INSERT INTO proposal_enclosures VALUES (?, ?, ?)", rows)

    def of(self, proposal: int) -> dict[str, bytes]:
        """One that was changed is left out."""
        sql = "SELECT digest, content FROM proposal_enclosures WHERE proposal = ?"
        rows = self.database.query(sql, [proposal]) if self.database.has_table("proposal_enclosures") else []
        return {digest: content for digest, content in rows if sha256(content).hexdigest() == digest}

    def discard(self, proposal: int) -> None:
        self.database.query("DELETE FROM proposal_enclosures WHERE proposal = ?", [proposal])
