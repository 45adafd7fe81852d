"""What pages call each field of a fact, and each party."""

import re

from ms4_es.domain.wording import listed, plain, sentence
from ms4_es.law.statement.model import Statement

# The ledger's titles and summaries say whose they are in a part of their own, such as "party 2" or "parties 1,2".
_PARTY = r"part(?:y|ies) ([\w.-]+(?:(?:, ?| and )[\w.-]+)*)(?=[;)]| \(| from -?\$|$)"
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
