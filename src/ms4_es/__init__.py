"""An event-sourced enforcement ledger for illicit discharges into storm sewers.

The names in `__all__` are the whole public API: the `Ledger`, its errors, what it takes, and the types that it returns,
which are for reading and not for constructing. Every module under this package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ms4_es.application.adoption import AdoptedRules
    from ms4_es.application.approvals import Proposal, Verdict
    from ms4_es.application.books.closing import Close
    from ms4_es.application.books.receipts import Receipt
    from ms4_es.application.books.reconciling import Reconciliation
    from ms4_es.application.controls.switching import Controls
    from ms4_es.application.custody.clocks import ClockCorrection
    from ms4_es.application.custody.proving import Checkpoint, Proof, Verification
    from ms4_es.application.custody.purging import Purge
    from ms4_es.application.custody.repairing import Repair
    from ms4_es.application.custody.replaying import Replay
    from ms4_es.application.hearings.answers import WhatIf
    from ms4_es.application.recording.amending import Attachment, Preview
    from ms4_es.application.recording.guards import Unlawful
    from ms4_es.application.recording.outcome import Recorded
    from ms4_es.application.reporting.stepping import Step
    from ms4_es.application.reporting.today import Today
    from ms4_es.application.roles import Forbidden
    from ms4_es.audit.diff import Restatement
    from ms4_es.audit.results import Audit
    from ms4_es.documents.notices.drafting import Notice
    from ms4_es.errors import Damaged, LedgerError, NotFound, Problem, Refused, Unavailable
    from ms4_es.intake.importing import Imported
    from ms4_es.law.ordinance.sentences import PackInWords
    from ms4_es.law.statement.model import Explanation, Finding, Statement
    from ms4_es.ledger import Ledger
    from ms4_es.ledger.packs import CheckedPack, check_pack
    from ms4_es.projection import CaseView, Report, define_projection

__all__ = [
    "AdoptedRules",
    "Attachment",
    "Audit",
    "CaseView",
    "CheckedPack",
    "Checkpoint",
    "ClockCorrection",
    "Close",
    "Controls",
    "Damaged",
    "Explanation",
    "Finding",
    "Forbidden",
    "Imported",
    "Ledger",
    "LedgerError",
    "NotFound",
    "Notice",
    "PackInWords",
    "Preview",
    "Problem",
    "Proof",
    "Proposal",
    "Purge",
    "Receipt",
    "Reconciliation",
    "Recorded",
    "Refused",
    "Repair",
    "Replay",
    "Report",
    "Restatement",
    "Statement",
    "Step",
    "Today",
    "Unavailable",
    "Unlawful",
    "Verdict",
    "Verification",
    "WhatIf",
    "check_pack",
    "define_projection",
]

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "audit.diff": ("Restatement",),
    "audit.results": ("Audit",),
    "documents.notices.drafting": ("Notice",),
    "errors": ("Damaged", "LedgerError", "NotFound", "Problem", "Refused", "Unavailable"),
    "intake.importing": ("Imported",),
    "law.statement.model": ("Explanation", "Finding", "Statement"),
    "law.ordinance.sentences": ("PackInWords",),
    "ledger": ("Ledger",),
    "ledger.packs": ("CheckedPack", "check_pack"),
    "projection": ("CaseView", "Report", "define_projection"),
    "application.adoption": ("AdoptedRules",),
    "application.approvals": ("Proposal", "Verdict"),
    "application.controls.switching": ("Controls",),
    "application.roles": ("Forbidden",),
    "application.books.closing": ("Close",),
    "application.books.receipts": ("Receipt",),
    "application.books.reconciling": ("Reconciliation",),
    "application.custody.clocks": ("ClockCorrection",),
    "application.custody.purging": ("Purge",),
    "application.custody.repairing": ("Repair",),
    "application.hearings.answers": ("WhatIf",),
    "application.recording.amending": ("Attachment", "Preview"),
    "application.recording.guards": ("Unlawful",),
    "application.recording.outcome": ("Recorded",),
    "application.custody.proving": ("Checkpoint", "Proof", "Verification"),
    "application.custody.replaying": ("Replay",),
    "application.reporting.today": ("Today",),
    "application.reporting.stepping": ("Step",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"ms4_es.{home}"), name)
        raise AttributeError(f"module 'ms4_es' has no attribute {name!r}")
