"""A notice runs only against someone whom it names. The ledger's own drafts carry a mark for each addressee."""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.parties import Debtors, members
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.wording import normalized
from ms4_es.law.case_file import CaseFile
from ms4_es.law.findings import Finding
from ms4_es.law.ordinance.town import Town

WRONG_ADDRESSEE = "wrong_addressee"
OWNER = ""  # in place of a party's id, for a paper that goes to the owner on record
_MARK = re.compile(rb"ms4-addressee-[0-9a-f]{12}")


def mark_for(party: str, name: str | None) -> str:
    return "ms4-addressee-" + sha256(f"{party}\n{normalized(name or '')}".encode()).hexdigest()[:12]


def misaddressed(
    entries: Sequence[AnyEntry], files: Sequence[bytes], cases: Mapping[str, Case], towns: Mapping[str, Town]
) -> Iterator[Finding]:
    """For each new notice whose attached draft is made out to someone other than the person it would run against."""
    marks = {sha256(file).hexdigest(): found for file in files if (found := _MARK.findall(file))}
    served = {entry.entry: entry for entry in entries if isinstance(entry.fact, e.SERVED)} if marks else {}
    for entry in entries if served else ():
        fact = entry.fact
        if not (isinstance(fact, e.EvidenceAttached) and fact.sha256 in marks and fact.entry in served):
            continue
        notice, case = served[fact.entry], cases[entry.case or ""]
        file = CaseFile(case, towns[case.town])
        names = {party.record.debtor: party.record.particulars.respondent for party in file.latest.people}
        names = {party: names.get(party) for party in members(Debtors(file.acts).of(notice.fact))}
        names[OWNER] = file.latest.record.particulars.owner
        if {mark.decode() for mark in marks[fact.sha256]} - {mark_for(*named) for named in names.items()}:
            message = (
                f"{fact.filename} is made out to someone other than the person whom the case now names, and its time "
                "would run against someone whom it does not name. Draft the notice again, and serve that."
            )
            yield Finding(WRONG_ADDRESSEE, "unlawful", "", "reading", message, (notice.entry,))
