"""What pages call each field of a fact, and each part of a receipt."""

import re
from collections.abc import Callable
from decimal import Decimal

from ms4_es.domain.cashiering.shares import Share
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import plain, sentence

# A receipt's summary gives what it paid as it is stored, such as "applied W-7=250.00 for C-2 and W-8=50.00 party 2".
_APPLIED = r"(?<=; applied ).+?(?=;| \(|$)"
_SHARE = r"(.+?)=(\d+\.\d\d)(?: for (.+?))?(?: party (.+?))?(, | and |$)"
_LABELS = {
    "at": "When",
    "by": "Done or seen by",
    "case": "Case number",
    "hearing_at": "Hearing date",
    "mailed_at": "Mailed",
    "corrected_at": "Corrected",
    "respondent_kind": "Kind of respondent",
    "respondent_address": "Respondent's address",
    "owner_address": "Owner's address",
    "premises_use": "Use of the premises",
    "parcel_id": "Parcel number",
    "respondent_id": "The town's ID for them",
    "another": "Is this another person?",
    "party": "For whom",
    "parties": "Owed jointly by",
    "offence": "Offense",
    "fact_type": "What happened",
    "sha256": "The file's fingerprint",
    "known_at": "As known at",
    "series": "What is numbered",
    "first": "Go on from",
    "signer": "Signed by",
    "payment_page": "Page for paying online",
    "applied": "What it pays",
    "codes": "Account codes",
    "days": "Most days in transit",
    "to": "Assign it to",
    "payable_to": "Checks are payable to",
    "remit_to": "Payments go to",
    "appeals_to": "Appeals go to",
}


def label_of(name: str) -> str:
    return _LABELS.get(name) or sentence(plain(name))


def describe_debt(share: Share, debtor: str | None = None) -> str:
    """What one part of a receipt pays, such as "case W-7, for Example LLC"."""
    whose = f", for {debtor or f'party {share.party}'}" if share.party else ""
    return f"case {share.case}{whose}" + (f", {share.number} only" if share.number else "")


def shares_in_words(summary: str, debt_of: Callable[[Share], str] = describe_debt) -> str:
    """Puts "$250.00 to case W-7" in place of "W-7=250.00"."""

    def worded(found: re.Match[str]) -> str:
        share = Share(found[1], found[2], found[3], found[4])
        return f"{dollars(Decimal(share.amount))} to {debt_of(share)}{found[5]}"

    return re.sub(_APPLIED, lambda applied: re.sub(_SHARE, worded, applied[0]), summary)
