"""Who and where a case is about, and whose each fact is. A violation is physical, and process is personal."""

from collections.abc import Iterable
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.events import Event, Opening, OwnerIdentified, PremisesIdentified, RespondentIdentified

RESPONDENT = "1"  # the first party's id
IDENTIFYING = (RespondentIdentified, OwnerIdentified, PremisesIdentified)


class Particulars(Struct, frozen=True, gc=False):
    premises: str = ""
    parcel_id: str | None = None
    premises_use: str | None = None
    respondent: str | None = None
    respondent_kind: str | None = None
    respondent_address: str | None = None
    respondent_id: str | None = None
    owner: str | None = None
    owner_address: str | None = None

    def after(self, fact: Event) -> "Particulars":
        """These particulars, with whatever the fact says about them."""
        if isinstance(fact, RespondentIdentified) and fact.another:
            return self.naming(fact.respondent, fact.respondent_kind, fact.respondent_address, fact.respondent_id)
        return replace(self, **said) if (said := particulars_in(fact)) else self

    def naming(self, name: str | None, kind: str | None, address: str | None, id: str | None) -> "Particulars":
        """The same premises with another person, who inherits nothing."""
        return replace(self, respondent=name, respondent_kind=kind, respondent_address=address, respondent_id=id)


@cache
def _said_by(kind: type[Event]) -> list[str]:
    fields = kind.__struct_fields__ if issubclass(kind, (Opening, *IDENTIFYING)) else ()
    return [name for name in fields if name in Particulars.__struct_fields__]


def particulars_in(fact: Event) -> dict[str, str]:
    names = _said_by(type(fact))
    return {name: value for name in names if (value := getattr(fact, name))}


@cache
def _naming_fields(kind: type[Event]) -> tuple[bool, bool]:
    return "party" in kind.__struct_fields__ and kind is not e.PartyAdded, "number" in kind.__struct_fields__


def is_personal(fact: Event) -> bool:
    """A type of fact is one party's own by having the field `party`. All others concern everyone."""
    return _naming_fields(type(fact))[0]


def named_in(fact: Event) -> tuple[str | None, str | None]:
    """The party and the document's number that a fact names."""
    party, number = _naming_fields(type(fact))
    return fact.party if party else None, fact.number if number else None  # type: ignore[attr-defined]


def members(debtor: str) -> list[str]:
    """A debtor is a party's id or, for a joint bill, several with commas between."""
    return debtor.split(",")


class Debtors:
    """Says whose each fact of a case is: the party that it names, else that of the number named, else the first."""

    def __init__(self, acts: Iterable[AnyFact]) -> None:
        self.of_document: dict[str | None, str] = {}
        self._of_receipt: dict[str | None, str] = {}
        self._of_decision: dict[int, str] = {}
        self._last_billed: dict[str, str] = {}
        self._charged: set[str] = set()
        later = []
        for act in acts:
            if isinstance(fact := act.fact, (e.NoticeServed, e.CitationIssued, e.CostsBilled, e.CostCharged)):
                self._charged |= set() if isinstance(fact, e.NoticeServed) else {self.of(fact)}
                if number := named_in(fact)[1]:
                    self.of_document[number] = self.of(fact)
                if isinstance(fact, e.CostsBilled):
                    self._last_billed |= dict.fromkeys(members(self.of(fact)), self.of(fact))
            else:
                later.append(act)
        for act in later:
            if isinstance(fact := act.fact, e.FinePaid) and fact.receipt:
                self._of_receipt[fact.receipt] = self.payer(fact)
            elif isinstance(fact, e.DecisionEntered):
                self._of_decision[act.entry] = self.of(fact)

    def of(self, fact: Event) -> str:
        """The debtor of a personal fact."""
        party, number = named_in(fact)
        if isinstance(fact, e.CostsBilled) and fact.parties:
            return ",".join(fact.parties)
        if isinstance(fact, e.DecisionVacated):
            return self._of_decision.get(fact.entry, RESPONDENT)
        if isinstance(fact, (e.NoticeServed, e.CitationIssued, e.CostsBilled, e.CostCharged, RespondentIdentified)):
            return party or RESPONDENT
        if holder := self.of_document.get(number):
            return holder
        party = self.payer(fact) if isinstance(fact, e.Cash) else party or RESPONDENT
        on_costs = isinstance(fact, (e.AppealFiled, e.InAppeal)) and fact.kind == "abatement_cost"
        only_billed = party not in self._charged and isinstance(
            fact, (e.FineWaived, e.InstallmentsAgreed, e.DebtWrittenOff)
        )
        return self._last_billed.get(party, party) if on_costs or only_billed else party

    def payer(self, fact: e.Cash) -> str:
        """A returned payment that names nothing but its receipt goes back to whoever paid that."""
        holder = self.of_document.get(fact.number) or (
            self._of_receipt.get(fact.receipt) if type(fact) is e.PaymentReturned else None
        )
        return fact.party or members(holder or RESPONDENT)[0]
