"""What a finding of fact does to an account (reading).

From its own time the case is worked out with the fact as found. What had been charged up to then stays charged, and the
difference is one adjustment on that day.
"""

from collections import Counter

from msgspec.structs import replace

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.money import Cents
from ms4_es.law.receivables.account import CaseAccount, posted
from ms4_es.law.receivables.adjustments import Adjustment
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.record import CaseRecord

Key = tuple[str, int, str | None]  # the same charge in two versions of the facts


def _key(charge: Charge) -> Key:
    return charge.kind, charge.act.entry, charge.violation


def _owed(account: CaseAccount, finding: AnyFact, earlier: set[int]) -> Counter[Key]:
    owed = Counter[Key]()
    for charge in account.charges:
        owed[_key(charge)] += charge.gross(finding.at) if charge.act.entry in earlier else 0
    for adjustment in account.adjustments:
        for charge, share in adjustment.shares.items() if adjustment.act.entry in earlier else ():
            owed[_key(charge)] += share
    return owed


def as_found(
    recorded: CaseAccount, found: CaseAccount, record: CaseRecord, finding: AnyFact, earlier: set[int]
) -> CaseAccount:
    """`record` is that of `found`, and `earlier` has the entries of the facts that came before the finding."""
    acts = {(act.entry, act.at): act for act in record.acts}

    def placed(act: AnyFact) -> AnyFact:
        """The same act among the facts as found, which have places of their own."""
        return acts.get((act.entry, act.at), act)

    charges = {_key(charge): charge for charge in found.charges}
    for key, each in charges.items():
        if each.act.entry in earlier:
            later = [rest for run in each.runs for rest in run.without(run.before(finding.at + 1))]
            charges[key] = replace(each, runs=later, found_by=finding)
    for each in recorded.charges:
        if each.act.entry in earlier:
            charge = charges.get(_key(each)) or replace(each, act=placed(each.act), runs=[], found_by=finding)
            before = [short for run in each.runs if (short := run.before(finding.at + 1)).times]
            charges[_key(each)] = replace(charge, runs=[*before, *charge.runs])
    was, now = _owed(recorded, finding, earlier), _owed(found, finding, earlier)
    difference: dict[Charge, Cents] = {
        charge: now[key] - was[key] for key, charge in charges.items() if now[key] != was[key]
    }

    def carried(account: CaseAccount, *, before: bool) -> list[Adjustment]:
        own = [adjustment for adjustment in account.adjustments if (adjustment.act.entry in earlier) == before]
        return [
            replace(
                adjustment,
                act=placed(adjustment.act),
                shares={charges[_key(c)]: share for c, share in adjustment.shares.items()},
            )
            for adjustment in own
        ]

    ruling = Adjustment(finding, difference, sum(difference.values()), was.total(), now.total())
    adjustments = [*carried(recorded, before=True), *([ruling] if difference else []), *carried(found, before=False)]
    return posted(record, sorted(charges.values(), key=lambda charge: charge.act.index), adjustments)
