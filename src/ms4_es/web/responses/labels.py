"""What pages call each field of a fact."""

from ms4_es.domain.wording import plain, sentence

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
    "to": "Assign it to",
    "payable_to": "Checks are payable to",
    "remit_to": "Payments go to",
    "appeals_to": "Appeals go to",
}


def label_of(name: str) -> str:
    return _LABELS.get(name) or sentence(plain(name))
