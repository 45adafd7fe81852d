"""The stamp in a notice's PDF, by which the ledger knows its own draft when that draft comes back as served."""

import io
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

from ms4_es.documents.notices.kinds import NoticeKind
from ms4_es.domain.values import is_blank, read_value

_LONGEST = 16_000  # PDF/A limits the length of a string


@dataclass(frozen=True, slots=True)
class Stamp:
    details: str  # a hash of what was asked for, its time aside
    at: str
    settled: dict[str, Any]  # the fields that the ledger filled in, as the notice states them
    addressees: Sequence[str] = ()  # a mark for each, which recording compares with the case

    @property
    def text(self) -> str:
        text = json.dumps(asdict(self), sort_keys=True)
        return text if len(text) <= _LONGEST else " ".join(self.addressees)


def details_of(kind: NoticeKind, case: str, fields: Mapping[str, object]) -> str:
    """The hash is the same however the values were spelled. Only a decision prints its note."""
    said, unprinted = {}, ("at",) if kind.name == "decision" else ("at", "note")
    for spec in kind.fields:
        if spec.name not in unprinted and not is_blank(value := fields.get(spec.name)):
            with suppress(ValueError):
                value = read_value(spec, value)
            said[spec.name] = str(value)
    return sha256(json.dumps([kind.name, case, said], sort_keys=True).encode()).hexdigest()[:32]


def stamp_in(pdf: bytes) -> Stamp | None:
    from pypdf import PdfReader

    if not pdf.startswith(b"%PDF-"):
        return None
    try:
        about = PdfReader(io.BytesIO(pdf), strict=True).metadata
        stamp = Stamp(**json.loads(str(about and about.keywords)))
    except Exception:  # whatever can't be read is no draft of ours
        return None
    return stamp if isinstance(stamp.at, str) and isinstance(stamp.settled, dict) else None
