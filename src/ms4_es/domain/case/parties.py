"""Who and where a case is about, and whose each fact is. Parties share a violation, but not its process."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.events import Event, Opening, OwnerIdentified, PremisesIdentified, RespondentIdentified

RESPONDENT = "1"  # the first party's id
_ISSUED = (e.NoticeServed, e.CitationIssued, e.CostsBilled, e.CostCharged)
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


def debtor_label(debtor: str) -> str:
    """For instance: "party 2", or "parties 1,2"."""
    return f"{'parties' if ',' in debtor else 'party'} {debtor}"


class Debtors:
    """Says whose each fact of a case is: the party that it names, else that of the number named, else the first.

    It goes through the facts in order, so no later fact moves an earlier one to another account.
    """

    def __init__(self, acts: Sequence[AnyFact]) -> None:
        self.of_document: dict[str | None, str] = {}
        self._of_receipt: dict[str | None, str] = {}
        self._of_decision: dict[int, str] = {}
        self._last_billed: dict[str, str] = {}
        self._charged: set[str] = set()
        self._settled: dict[Event, str] = {}
        self._payers: dict[Event, str] = {}
        self.in_doubt: set[int] = set()  # agreements that name no debt, of parties who have debts in two accounts
        for fact in [act.fact for act in acts if isinstance(act.fact, _ISSUED)]:
            if number := named_in(fact)[1]:
                self.of_document[number] = self.of(fact)
        for act in acts:
            if is_personal(act.fact):
                self._note(act, act.fact)

    def _note(self, act: AnyFact, fact: Event) -> None:
        self._settled[fact] = debtor = self.of(fact)
        if isinstance(fact, e.Cash):
            self._payers[fact] = payer = self.payer(fact)
            self._of_receipt |= {fact.receipt: payer} if fact.receipt and type(fact) is e.FinePaid else {}
        elif isinstance(fact, e.DecisionEntered):
            self._of_decision[act.entry] = debtor
        elif isinstance(fact, (e.CitationIssued, e.CostsBilled, e.CostCharged)):
            self._charged.add(debtor)
            self._last_billed |= dict.fromkeys(members(debtor), debtor) if isinstance(fact, e.CostsBilled) else {}
        elif isinstance(fact, e.InstallmentsAgreed) and not fact.number:
            owed = [account for account in self._charged if (fact.party or RESPONDENT) in members(account)]
            self.in_doubt |= {act.entry} if len(owed) > 1 else set()

    def of(self, fact: Event) -> str:
        """The debtor of a personal fact."""
        if fact in self._settled:
            return self._settled[fact]
        party, number = named_in(fact)
        if isinstance(fact, e.CostsBilled) and fact.parties:
            return ",".join(fact.parties)
        if isinstance(fact, e.DecisionVacated):
            return self._of_decision.get(fact.entry, RESPONDENT)
        if isinstance(fact, (*_ISSUED, RespondentIdentified)):
            return party or RESPONDENT
        if holder := self.of_document.get(number):
            return holder
        party = self.payer(fact) if isinstance(fact, e.Cash) else party or RESPONDENT
        on_costs = isinstance(fact, (e.AppealFiled, e.InAppeal)) and fact.kind == "abatement_cost"
        only_billed = party not in self._charged and isinstance(fact, e.InstallmentsAgreed)
        return self._last_billed.get(party, party) if on_costs or only_billed else party

    def payer(self, fact: Event) -> str:
        """The one party whose money a fact moves. A payment that is returned by its receipt goes back to its payer."""
        party, number = named_in(fact)
        holder = self._payers.get(fact) or self.of_document.get(number)
        if isinstance(fact, e.PaymentReturned) and fact.receipt in self._of_receipt and not party:
            holder = self._payers.get(fact) or self._of_receipt[fact.receipt]
        return party or members(holder or RESPONDENT)[0]
