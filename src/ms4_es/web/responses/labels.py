"""What pages call each field of a fact, and each party."""

import re
from collections.abc import Callable
from decimal import Decimal

from ms4_es.domain.cashiering.shares import Share
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import listed, plain, sentence
from ms4_es.law.statement.model import Statement

# The ledger's titles and summaries say whose they are in a part of their own, such as "party 2" or "parties 1,2".
_PARTY = r"part(?:y|ies) ([\w.-]+(?:(?:, ?| and )[\w.-]+)*)(?=[;)]| \(| from -?\$|$)"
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


def with_names(text: str, statement: Statement) -> str:
    """Puts the parties' names in place of their numbers. A party that has no name keeps its number."""
    names = {party.id: party.name for party in statement.parties if party.name}

    def named(found: re.Match[str]) -> str:
        ids = re.split(", ?| and ", found[2])
        return found[1] + listed(names[id] for id in ids) if names.keys() >= {*ids} else found[0]

    return re.sub(rf"(^|[,;:] |\(| of ){_PARTY}", named, text)


def without_party(text: str) -> str:
    """For a place that already says whose it is."""
    return re.sub(rf"(?<=: ){_PARTY}; |(?:^|[,;] |: (?!{_PARTY};)){_PARTY}| \({_PARTY}\)", "", text)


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
