"""Packets and notices."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ms4_es.ledger.part import Fact, LedgerPart, Location
from ms4_es.session import AsOf, KnownAt

if TYPE_CHECKING:
    from ms4_es.documents.notices.drafting import Notice
    from ms4_es.recording.outcome import Recorded


class Documents(LedgerPart):
    def packet(
        self,
        case: str,
        *,
        format: Literal["pdf", "html", "zip"] = "pdf",
        as_of: AsOf = None,
        known_at: KnownAt = None,
        reveal_complainant: bool = False,
        key_file: Location | None = None,
        record: bool = False,
        public: bool = False,
    ) -> bytes:
        """The hearing packet. Its checkpoint is signed if `key_file` is given.

        With `record`, it is the record on appeal. With `public`, it is the copy for a records request.
        """
        from ms4_es.documents.packet.assembly import packet

        key = None if key_file is None else Path(key_file)
        return packet(
            self._session,
            case,
            format,
            as_of=as_of,
            known_at=known_at,
            reveal_complainant=reveal_complainant,
            key_file=key,
            record=record,
            public=public,
        ).content

    def withhold(
        self,
        case: str,
        reason: str,
        *,
        entry: int | str | None = None,
        field: str | None = None,
        phrase: str | None = None,
        id: str | None = None,
    ) -> Recorded:
        """Marks an exhibit (`entry`), one `field` of an entry, or a `phrase`, to be kept out of the public copy."""
        from ms4_es.documents import withholding

        return withholding.mark(self._session, case, reason, entry=entry, field=field, phrase=phrase, id=id)

    def notice(self, kind: str, case: str, fields: Fact | None = None) -> Notice:
        """Drafts a notice, or the written decision. Once it is served, record its `fact` with its `attachment`."""
        from ms4_es.documents.notices.drafting import draft

        return draft(self._session, kind, case, fields or {})
