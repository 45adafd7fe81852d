"""The cases' payments, returns and refunds, read from the log so that no stored projection can hide one."""

from typing import cast

from ms4_es.domain.cashiering.payments import CaseCash, originals_of
from ms4_es.domain.entry import Entry
from ms4_es.domain.events import Cash, EntryVoided
from ms4_es.store.codec import decode_all, topic_of
from ms4_es.store.log import Log

_TYPES = ("FinePaid", "PaymentReturned", "RefundIssued", "EntryVoided")
_OF_TYPES = "SELECT topic, state FROM stored_events WHERE notification_id <= ? AND topic IN"
_FIRST = "SELECT originator_id, notification_id FROM stored_events WHERE originator_version = 1 AND originator_id IN"


def case_cash(log: Log, known_at: int) -> CaseCash:
    entries = decode_all(log.database.query_in(_OF_TYPES, map(topic_of, _TYPES), known_at, order="notification_id"))
    voided = {entry.fact.entry for entry in entries if type(entry.fact) is EntryVoided}
    cash = [cast(Entry[Cash], entry) for entry in entries if isinstance(entry.fact, Cash)]
    imported = [entry for entry in cash if entry.channel == "import"]
    opened = dict[str, int](log.database.query_in(_FIRST, {entry.originator_id for entry in imported}))
    history = {entry.entry for entry in imported if opened[entry.originator_id] >= entry.transaction[0]}
    return CaseCash([entry for entry in cash if entry.entry not in voided], originals_of(cash), history)
