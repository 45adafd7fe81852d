"""Takes what is withheld out of the entries themselves, and works the statement out again from what is left.

So no later step ever sees it, and none can print it, clip it or draw it. The ledger's own words are left alone: a
marker in "May 5" would tell everyone that the complainant's name is May.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import structs

from ms4_es.documents.packet.dossier import Dossier, Withheld
from ms4_es.documents.packet.public.files import search
from ms4_es.documents.packet.public.marks import Marks
from ms4_es.documents.packet.public.phrases import MARKER, folded, withhold
from ms4_es.domain.case import Case
from ms4_es.domain.case.found import reworded
from ms4_es.domain.catalog import CONFIDENTIAL_FIELD, FieldSpec, fields_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import EvidenceAttached, OfficeClosed
from ms4_es.domain.wording import plain
from ms4_es.errors import LedgerError
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import explain, state
from ms4_es.law.statement.model import Statement


def public_copy(dossier: Dossier, marks: Marks) -> Dossier:
    """It has no stored lines or proofs, since the hash of a line would confirm a guess at what was withheld."""
    redactor, asked = _Redactor(dossier, marks), dossier.statement
    case_id = redactor.text(None, "the case's number", dossier.case.id)
    case = Case([structs.replace(redactor.entry(entry), case=case_id) for entry in dossier.case.entries])
    town = Town(
        [redactor.entry(entry) if type(entry.fact) is OfficeClosed else entry for entry in dossier.town.entries]
    )
    statement = state(case, town, asked.as_of, asked.known_at)
    if _figures(statement) != _figures(asked):
        raise LedgerError("the case's figures turn on words that are marked to be withheld; void the mark")
    shown = {None, *(entry.entry for entry in statement.timeline), *(void.entry for void in case.voids.values())}
    withheld = [fromkey for fromkey in dict.fromkeys(redactor.withheld) if fromkey.entry in shown]
    return replace(
        dossier,
        explanation=explain(case, town, statement),
        case=case,
        town=town,
        proven=[],
        exhibits=redactor.exhibits,
        complainants=None,
        as_stored=None,
        withheld=tuple(replace(item, reason=withhold(item.reason, marks.phrases)[0]) for item in withheld),
    )


def _figures(statement: Statement) -> object:
    deadlines = sorted(
        (deadline.entries[0], deadline.rule, str(deadline.due), deadline.status) for deadline in statement.deadlines
    )
    return statement.money, deadlines, sorted(violation.status for violation in statement.violations)


class _Redactor:
    def __init__(self, dossier: Dossier, marks: Marks) -> None:
        self.dossier, self.marks = dossier, marks
        packs = [adoption.pack for adoption in dossier.town.adoptions]
        self.categories = {name for pack in packs for name in pack.exempt}
        attached = {entry.entry for entry in dossier.case.entries if isinstance(entry.fact, EvidenceAttached)}
        self.purged_files = attached & dossier.purged.keys()
        self.withheld: list[Withheld] = []
        self.exhibits: dict[int, bytes] = {}
        self._names: dict[str, list[str]] = {}

    def entry(self, entry: AnyEntry) -> AnyEntry:
        """Its id goes with any of its words, since an imported entry's id is a hash of them."""
        number, fact, count = entry.entry if entry.case else None, entry.fact, len(self.withheld)
        changes = self._exhibit(entry.entry, fact) if isinstance(fact, EvidenceAttached) else {}
        for name, spec in fields_of(type(fact)).items():
            if name not in changes and (value := getattr(fact, name)):
                changes[name] = self._value(number, spec, value)
        own_id = MARKER if self.marks.unsearchable else self.text(number, "its id", entry.id)
        return structs.replace(
            entry,
            fact=structs.replace(fact, **changes),
            id=own_id if len(self.withheld) == count else MARKER,
            operator=self.text(number, "who entered it", entry.operator),
            override=entry.override and self.text(number, "the reason for entering it anyway", entry.override),
        )

    def text(self, entry: int | None, what: str, text: str) -> str:
        left, reasons = withhold(text, self.marks.phrases)
        self._note(entry, what if left == MARKER else f"part of {what}", reasons)
        return left

    def _value(self, entry: int | None, spec: FieldSpec, value: Any) -> Any:
        what = f"its {plain(spec.name)}" if entry else f"a closure's {plain(spec.name)}"
        if spec.name == CONFIDENTIAL_FIELD:
            self._note(entry, "the complainant's name", [self.marks.complainant])
            return MARKER
        if spec.name == "particulars":
            return reworded(value, partial(self._value, entry))
        if spec.kind == "names":
            return tuple(self._distinct(each, self.text(entry, what, each)) for each in value)
        typed = spec.kind in ("name", "text") or (spec.name == "category" and value not in self.categories)
        if not typed or spec.name in ("sha256", "fact_type"):
            return value
        free = entry and entry not in self.purged_files and (spec.kind == "text" or spec.name == "filename")
        if reason := self.marks.values.get((spec.name, value)) or (self.marks.unsearchable if free else None):
            self._note(entry, what, [reason])
            left = MARKER
        else:
            left = self.text(entry, what, value)
        return self._distinct(value, left) if spec.name in ("number", "violation", "party", "receipt") else left

    def _distinct(self, name: str, left: str) -> str:
        """Two citations or violations must not become one."""
        if left == name:
            return name
        alike = self._names.setdefault(folded(left), [])
        alike += [name] if name not in alike else []
        return f"{left} ({alike.index(name) + 1})" if alike.index(name) else left

    def _exhibit(self, entry: int, fact: EvidenceAttached) -> dict[str, Any]:
        """Keeps what may be shown of the file, and returns the fields that go with what may not."""
        if entry in self.purged_files:
            return {"sha256": MARKER}
        if reason := self.marks.files.get(fact.sha256) or self.marks.unsearchable:
            self._note(entry, "the exhibit, with its name and caption", [reason])
            return {"sha256": MARKER, "filename": MARKER, "size": 0, "description": None, "note": None}
        if entry not in self.dossier.exhibits:
            return {"sha256": MARKER}
        found = search(self.dossier.exhibits[entry], fact.filename, self.marks.phrases)
        self._note(entry, "the exhibit" if found.content is None else "part of the exhibit", found.reasons)
        if found.content is not None:
            self.exhibits[entry] = found.content
        return {"sha256": MARKER, "size": len(found.content or b"")} if found.reasons else {}

    def _note(self, entry: int | None, what: str, reasons: Iterable[str]) -> None:
        self.withheld += [Withheld(entry, what, reason) for reason in reasons]
