"""An event-sourced enforcement ledger for illicit discharges into storm sewers.

The names in `__all__` are the whole public API. Every module under this package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ms4_es.errors import Damaged, LedgerError, NotFound, Refused, Unavailable
    from ms4_es.law.statement import Statement
    from ms4_es.ledger import Ledger
    from ms4_es.projection import CaseView, Report, define_projection
    from ms4_es.service.amending import Attachment
    from ms4_es.service.guards import Unlawful
    from ms4_es.service.outcome import Recorded

__all__ = [
    "Attachment",
    "CaseView",
    "Damaged",
    "Ledger",
    "LedgerError",
    "NotFound",
    "Recorded",
    "Refused",
    "Report",
    "Statement",
    "Unavailable",
    "Unlawful",
    "define_projection",
]

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    **dict.fromkeys(("Damaged", "LedgerError", "NotFound", "Refused", "Unavailable"), "errors"),
    **dict.fromkeys(("CaseView", "Report", "define_projection"), "projection"),
    "Attachment": "service.amending",
    "Ledger": "ledger",
    "Recorded": "service.outcome",
    "Statement": "law.statement",
    "Unlawful": "service.guards",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'ms4_es' has no attribute {name!r}")
        return getattr(import_module(f"ms4_es.{_HOMES[name]}"), name)
