"""The report of submissions. It is never stored, and holds nothing that a sender typed."""

from collections.abc import Iterator
from typing import cast

from ms4_es.domain.zone import instant_of
from ms4_es.reports.projection import Projection, Reader, Row
from ms4_es.reports.query import TableReader
from ms4_es.reports.submissions import submissions


def _rows(reader: Reader) -> Iterator[Row]:
    question = reader.question
    for sent in submissions(cast(TableReader, reader).session, question.known_at):
        if sent.town not in reader.towns or question.case not in (None, sent.case):
            continue
        zone, now = reader.towns[sent.town].zone, reader.nows[sent.town]
        if instant_of(sent.sent) > now or not question.wants(at := zone.store(sent.sent)):
            continue
        outcome = sent.status, sent.entry, sent.decided and zone.store(sent.decided), sent.decided_by, sent.reason
        if sent.decided and instant_of(sent.decided) > now:
            outcome = "waiting", None, None, None, None
        yield sent.receipt, sent.case, sent.town, sent.party, sent.kind, at, sent.photos, *outcome, sent.sha256


SUBMISSIONS = Projection(
    "submissions",
    "What the public has sent",
    {
        **dict.fromkeys(("receipt", "case", "town", "party", "kind"), "text"),
        "sent": "when",
        "photos": "count",
        "status": "text",
        "entry": "count",
        "decided": "when",
        **dict.fromkeys(("decided_by", "reason", "sha256"), "text"),
    },
    (),
    _rows,
)
