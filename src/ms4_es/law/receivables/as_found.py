"""What findings of fact do to an account (reading).

From a finding's time on, the case is worked out with the fact as found. What had been charged up to then stays charged,
and the difference is one adjustment on that day.
"""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from ms4_es.domain.case.chronology import AnyFact
from ms4_es.domain.money import Cents
from ms4_es.law.receivables.account import CaseAccount, posted
from ms4_es.law.receivables.adjustments import Adjustment
from ms4_es.law.receivables.charges import Charge
from ms4_es.law.record import CaseRecord
from ms4_es.law.time.runs import Run

Key = tuple[str, int, str | None]  # the same charge in two versions of the facts
Precedes = Callable[[AnyFact, AnyFact], bool]  # whether a fact, as recorded, came no later than a finding


def _key(charge: Charge) -> Key:
    return charge.kind, charge.act.entry, charge.violation


class AccountHistory:
    """One debtor's account through successive versions of the facts. Each version is read once."""

    def __init__(self, recorded: CaseAccount, precedes: Precedes) -> None:
        self._precedes = precedes
        self._current = recorded
        self._finding: AnyFact | None = None  # the one that began the current version
        self._charges: dict[Key, Charge] = {}
        self._runs: dict[Key, list[Run]] = {}  # charged under the earlier versions
        self._adjustments: list[Adjustment] = []

    def add(self, finding: AnyFact, found: CaseAccount) -> bool:
        """End the current version at a finding. Return whether that moved a charge, an adjustment or a payment."""
        recorded = self._current
        for charge in recorded.charges:
            if self._precedes(charge.act, finding):
                self._charges[_key(charge)] = charge
                runs = [run.before(finding.at + 1) for run in self._later_runs(charge)]
                self._runs.setdefault(_key(charge), []).extend(run for run in runs if run.times)
        self._adjustments += [later for later in self._later_adjustments() if self._precedes(later.act, finding)]
        was, now = self._owed(recorded, finding), self._owed(found, finding)
        charges = {_key(charge): charge for charge in (*recorded.charges, *found.charges)}
        shares: dict[Charge, Cents] = {
            charge: now[key] - was[key] for key, charge in charges.items() if now[key] != was[key]
        }
        if shares:
            self._adjustments.append(Adjustment(finding, shares, sum(shares.values()), was.total(), now.total()))
        self._current, self._finding = found, finding
        return self._times(recorded, finding) != self._times(found, finding)

    def account(self, record: CaseRecord) -> CaseAccount:
        """The whole account. `record` is that of the last version."""
        acts = {(act.entry, act.at): act for act in record.acts}
        charges = {_key(charge): replace(charge, runs=self._later_runs(charge)) for charge in self._current.charges}
        for key, charge in self._charges.items():
            charges.setdefault(
                key, replace(charge, act=acts.get((charge.act.entry, charge.act.at), charge.act), runs=[])
            )
        for key, charge in charges.items():
            if self._is_past(charge.act):
                charges[key] = replace(charge, runs=[*self._runs.get(key, ()), *charge.runs], found_by=self._finding)
        as_found = {adjustment.act.entry: adjustment.would_fix for adjustment in self._current.adjustments}
        adjustments = [
            replace(
                adjustment,
                act=acts.get((adjustment.act.entry, adjustment.act.at), adjustment.act),
                shares={charges[_key(charge)]: share for charge, share in adjustment.shares.items()},
                would_fix=as_found.get(adjustment.act.entry),
            )
            for adjustment in (*self._adjustments, *self._later_adjustments())
        ]
        return posted(record, sorted(charges.values(), key=lambda charge: charge.act.index), adjustments)

    def _is_past(self, act: AnyFact) -> bool:
        return self._finding is not None and self._precedes(act, self._finding)

    def _later_runs(self, charge: Charge) -> list[Run]:
        """The part of a charge that falls in the current version."""
        if self._finding and self._is_past(charge.act):
            return [rest for run in charge.runs if (rest := run.after(self._finding.at)).times]
        return [*charge.runs]

    def _later_adjustments(self) -> list[Adjustment]:
        return [adjustment for adjustment in self._current.adjustments if not self._is_past(adjustment.act)]

    def _owed(self, account: CaseAccount, finding: AnyFact) -> Counter[Key]:
        owed = Counter[Key]()
        for charge in account.charges:
            if self._precedes(charge.act, finding):
                owed[_key(charge)] += charge.gross(finding.at)
        for adjustment in account.adjustments:
            if self._precedes(adjustment.act, finding):
                for charge, share in adjustment.shares.items():
                    owed[_key(charge)] += share
        return owed

    def _times(self, account: CaseAccount, finding: AnyFact) -> set[tuple[int, int]]:
        acts = [charge.act for charge in account.charges] + [adjustment.act for adjustment in account.adjustments]
        acts += [act for act, _ in account.cash] + [write_off.act for write_off in account.write_offs]
        return {(act.entry, act.at) for act in acts if self._precedes(act, finding)}
