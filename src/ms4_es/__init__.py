"""An event-sourced enforcement ledger for illicit discharges into storm sewers.

The names in `__all__` are the whole public API: the `Ledger`, its errors, what it takes, and the types that it returns,
which are for reading and not for constructing. Every module under this package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ms4_es.access.controls import Controls
    from ms4_es.accounting.closing import Close
    from ms4_es.accounting.proof import CashProof
    from ms4_es.accounting.receipts import Receipt
    from ms4_es.accounting.reconciliation import Reconciliation
    from ms4_es.approvals import Proposal, Verdict
    from ms4_es.audit.diff import Restatement
    from ms4_es.audit.results import Audit
    from ms4_es.documents.notices.drafting import Notice
    from ms4_es.errors import Damaged, Forbidden, LedgerError, NotFound, Problem, Refused, Unavailable
    from ms4_es.hearings.answers import WhatIf
    from ms4_es.importing.import_file import Imported
    from ms4_es.integrity.clocks import ClockCorrection
    from ms4_es.integrity.purge import Purge
    from ms4_es.integrity.repair import Repair
    from ms4_es.integrity.replay import Replay
    from ms4_es.integrity.reviews import FaultReview
    from ms4_es.integrity.verify import Checkpoint, Proof, Verification
    from ms4_es.law.ordinance.sentences import PackInWords
    from ms4_es.law.statement.model import Explanation, Finding, Statement
    from ms4_es.ledger import Ledger
    from ms4_es.operations.doctor import Checkup
    from ms4_es.operations.setup import NewAccount, Setup, SetupResult
    from ms4_es.pack_check import CheckedPack, check_pack
    from ms4_es.recording.adoption import AdoptedRules
    from ms4_es.recording.corrections import Attachment
    from ms4_es.recording.outcome import LikelyRepeat, Preview, Recorded, Unlawful
    from ms4_es.reports.plugins import CaseView, define_projection
    from ms4_es.reports.projection import Report
    from ms4_es.reports.steps import Step
    from ms4_es.reports.today import Today

__all__ = [
    "AdoptedRules",
    "Attachment",
    "Audit",
    "CaseView",
    "CashProof",
    "CheckedPack",
    "Checkpoint",
    "Checkup",
    "ClockCorrection",
    "Close",
    "Controls",
    "Damaged",
    "Explanation",
    "FaultReview",
    "Finding",
    "Forbidden",
    "Imported",
    "Ledger",
    "LedgerError",
    "LikelyRepeat",
    "NewAccount",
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
    "Setup",
    "SetupResult",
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
    "errors": ("Damaged", "Forbidden", "LedgerError", "NotFound", "Problem", "Refused", "Unavailable"),
    "importing.import_file": ("Imported",),
    "law.statement.model": ("Explanation", "Finding", "Statement"),
    "law.ordinance.sentences": ("PackInWords",),
    "ledger": ("Ledger",),
    "operations.doctor": ("Checkup",),
    "operations.setup": ("NewAccount", "Setup", "SetupResult"),
    "pack_check": ("CheckedPack", "check_pack"),
    "reports.plugins": ("CaseView", "define_projection"),
    "reports.projection": ("Report",),
    "recording.adoption": ("AdoptedRules",),
    "approvals": ("Proposal", "Verdict"),
    "access.controls": ("Controls",),
    "accounting.closing": ("Close",),
    "accounting.proof": ("CashProof",),
    "accounting.receipts": ("Receipt",),
    "accounting.reconciliation": ("Reconciliation",),
    "integrity.clocks": ("ClockCorrection",),
    "integrity.purge": ("Purge",),
    "integrity.reviews": ("FaultReview",),
    "integrity.repair": ("Repair",),
    "hearings.answers": ("WhatIf",),
    "recording.corrections": ("Attachment",),
    "recording.outcome": ("LikelyRepeat", "Preview", "Recorded", "Unlawful"),
    "integrity.verify": ("Checkpoint", "Proof", "Verification"),
    "integrity.replay": ("Replay",),
    "reports.today": ("Today",),
    "reports.steps": ("Step",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"ms4_es.{home}"), name)
        raise AttributeError(f"module 'ms4_es' has no attribute {name!r}")
