"""What a transaction took off a case. It is judged by its effect at the moment of recording, whatever its types."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ms4_es.access import routine
from ms4_es.domain.case import Case
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.events import EntryVoided, EvidenceAttached, NoteAdded, OfficeClosed, RulesAdopted, WithholdingMarked
from ms4_es.domain.money import Cents, dollars
from ms4_es.domain.wording import listed, plain
from ms4_es.domain.zone import Instant, instant_of
from ms4_es.law.case_file import CaseFile, CasePosition
from ms4_es.law.ordinance.town import Town
from ms4_es.law.receivables.postings import Totals

_NO_LAW_READS = (NoteAdded, EvidenceAttached, WithholdingMarked)


class Reduction(NamedTuple):
    entry: AnyEntry  # of several in one transaction, the one that took off most
    case: str
    town: str
    amount: Cents
    undid: str  # in words
    routine: bool
    approver: str | None
    delay_days: int  # from the day on which it takes effect to the day of recording

    @property
    def recorded(self) -> datetime:
        return datetime.fromisoformat(self.entry.recorded_at).replace(microsecond=0)

    @property
    def authenticated(self) -> bool:
        """Whether the approver is an account that approved a proposal. Otherwise it is a name that someone typed."""
        return bool(self.entry.authority and self.entry.authority.approver)


def reductions_in(file: CaseFile) -> Iterator[Reduction]:
    """Over the case's whole history, the town's entries too, in the order of the log."""
    case, town = file.case, file.town
    own = case.in_its_town()  # it had no money in any other
    first = own[0].transaction
    of_town = [entry for entry in town.entries if entry.transaction >= first and changes_the_law(entry, town)]
    last = max(entry.entry for entry in (case.entries[-1], *of_town))
    known = len(case.entries) - len(own)  # the case's entries so far
    worked_at = 0  # the entry that `before` was worked out at
    before: CaseFile | None = None

    def file_at(count: int, through: int) -> CaseFile:
        return file if through >= last else CaseFile(Case(case.entries[:count]), _town_at(town, through))

    in_order = sorted([*own, *of_town], key=lambda entry: entry.entry) if of_town else own
    passed = 0  # the last entry so far that the law reads
    for (start, end), together in groupby(in_order, key=lambda entry: entry.transaction):
        new = [*together]
        count = known + sum(entry.case is not None for entry in new)
        if not all(isinstance(entry.fact, _NO_LAW_READS) for entry in new):
            if before is None or count > known or may_touch(new, before):
                before = file_at(known, start - 1) if known and worked_at < passed else before
                after, worked_at = file_at(count, end), end
                yield from reductions_by(new, before, after)
                before = after
            passed = end
        known = count


def reductions_by(new: Sequence[AnyEntry], before: CaseFile | None, after: CaseFile) -> list[Reduction]:
    """Each new negative adjustment is one. Whatever else the transaction took off is one more."""
    now = instant_of(datetime.fromisoformat(new[0].recorded_at))
    earlier, position = before.at(now) if before else None, after.at(now)
    was, stands = earlier.totals(now) if earlier else Totals(), position.totals(now)
    fall, own = _fall(was, stands), _newly_negative(new, earlier, position)
    if not (fall or own):
        return []
    acting = [entry for entry in new if not isinstance(entry.fact, _NO_LAW_READS)] or [*new]
    ordinary = {entry.entry for entry in acting if routine.is_routine(entry, after)}
    amounts = {entry.entry: own.pop(entry.entry) for entry in acting if entry.entry in own}
    if fall and len(acting) == 1:
        amounts = {acting[0].entry: fall}
    elif (rest := (fall - sum(amounts.values()) if fall else sum(own.values()))) > 0:
        lead = _chiefly(acting, ordinary, was, after, now, sum(amounts.values()))
        amounts[lead] = amounts.get(lead, 0) + rest
    return [
        Reduction(
            entry=entry,
            case=after.case.id,
            town=after.town.id,
            amount=amount,
            undid=_describe_changes(was, stands)
            if before and amount == fall
            else f"an adjustment of {dollars(-amount)}",
            routine=entry.entry in ordinary and not (entry.authority and entry.authority.proposal),
            approver=routine.second_person(entry, after),
            delay_days=routine.delay_of(entry, after),
        )
        for entry in acting
        if (amount := amounts.get(entry.entry))
    ]


def changes_the_law(entry: AnyEntry, town: Town) -> bool:
    """Whether an entry of a town adopts a pack, closes its offices for a day, or voids such a closure."""
    return type(entry.fact) is RulesAdopted or _closure_in(entry, town) is not None


def may_touch(of_town: Sequence[AnyEntry], file: CaseFile) -> bool:
    """A closure bears only on a case that was counting days on that day."""
    closures = [_closure_in(entry, file.town) for entry in of_town]
    if not file.acts or None in closures:
        return bool(file.acts)
    days = [date.fromisoformat(closure.date).toordinal() for closure in closures if closure]
    return any(file.acts[0].day <= day <= file.counted_to for day in days)


def _closure_in(entry: AnyEntry, town: Town) -> OfficeClosed | None:
    fact = entry.fact
    if type(fact) is EntryVoided:
        fact = next((entry.fact for entry in town.entries if entry.entry == fact.entry), fact)
    return fact if type(fact) is OfficeClosed else None


def _town_at(town: Town, through: int) -> Town:
    count = sum(entry.entry <= through for entry in town.entries)
    return town if count == len(town.entries) else _town_after(town, count)


@lru_cache(maxsize=256)
def _town_after(town: Town, count: int) -> Town:
    return Town(town.entries[:count])


def _fall(was: Totals, stands: Totals) -> Cents:
    charged = (was.balance + was.paid) - (stands.balance + stands.paid)
    return max(max(charged, 0) + max(was.paid - stands.paid, 0), stands.written_off - was.written_off)


def _negative(position: CasePosition | None) -> dict[int, Cents]:
    sums: dict[int, Cents] = {}
    for posting in position.account.postings if position else ():
        if posting.account == "adjustments":
            sums[posting.entry] = sums.get(posting.entry, 0) - posting.run.each * posting.run.times
    return {entry: amount for entry, amount in sums.items() if amount > 0}


def _newly_negative(new: Sequence[AnyEntry], earlier: CasePosition | None, position: CasePosition) -> dict[int, Cents]:
    """By entry. A corrected one counts for what it adds. An older one counts if it only now takes something off."""
    if not (negative := _negative(position)):
        return {}
    before, replaced = _negative(earlier), {entry.entry: entry.replaces or 0 for entry in new}
    added = {entry: amount - before.get(replaced.get(entry, 0), 0) for entry, amount in negative.items()}
    return {entry: amount for entry, amount in added.items() if amount > 0 and entry not in before}


def _chiefly(
    acting: Sequence[AnyEntry], ordinary: set[int], was: Totals, after: CaseFile, now: Instant, adjusted: Cents
) -> int:
    """The entry that took off most. It is a routine one only if the others alone take off no more than `adjusted`."""

    def totals(leaving_out: set[int]) -> Totals:
        entries = [entry for entry in after.case.entries if entry.entry not in leaving_out]
        of_town = [entry for entry in after.town.entries if entry.entry not in leaving_out]
        town = after.town if len(of_town) == len(after.town.entries) else Town(of_town)
        return CaseFile(Case(entries), town).at(now).totals(now) if entries else Totals()

    numbers = [entry.entry for entry in acting]
    others = [number for number in numbers if number not in ordinary]
    is_routine = not others or (bool(ordinary) and _fall(was, totals(ordinary)) <= adjusted)
    suspects = sorted(ordinary) if is_routine else others
    if len(suspects) == 1:
        return suspects[0]
    places = {number: place for place, number in enumerate(numbers)}
    return max(suspects, key=lambda n: _fall(totals({*numbers[places[n] :]}), totals({*numbers[places[n] + 1 :]})))


def _describe_changes(was: Totals, stands: Totals) -> str:
    pairs = zip(was._fields, was, stands, strict=True)
    return listed(f"{plain(name)} from {dollars(old)} to {dollars(new)}" for name, old, new in pairs if old != new)
