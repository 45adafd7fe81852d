"""Files that were attached together under one id are stored as ID/1, ID/2 and so on."""

from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import EvidenceAttached
from ms4_es.domain.wording import listed, quoted
from ms4_es.store.log import Log

_MOST_NAMED = 5


def attached_under(log: Log, id: str) -> AnyEntry | None:
    """The one file that was attached under an id. Raises ValueError, naming them, if there were several."""
    names = [f"{id}/{index}" for index in range(1, _MOST_NAMED + 2)]
    stored = log.with_ids(names)
    found = [stored[name] for name in names if name in stored and type(stored[name].fact) is EvidenceAttached]
    if len(found) > 1:
        named = [f"{entry.id} (entry {entry.entry})" for entry in found[:_MOST_NAMED]] + (
            ["more"] if len(found) > _MOST_NAMED else []
        )
        raise ValueError(f"several files were attached as {quoted(id)}; name one of {listed(named)}")
    return found[0] if found else None
