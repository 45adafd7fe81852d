"""Which contentions matter, and by how much."""

from collections.abc import Iterator, Mapping, Sequence

from ms4_es.domain.money import Cents, cents, decimal
from ms4_es.hearings.answers import Version, Weight
from ms4_es.hearings.contentions import Contention
from ms4_es.law.findings import Finding

Combination = tuple[int, ...]  # the places of the contentions that are assumed, in order
Unlawful = dict[tuple[str, int], Finding]  # by code and the act at fault


def unlawful_in(version: Version) -> Unlawful:
    return {(finding.code, finding.entries[0]): finding for finding in version.findings if finding.level == "unlawful"}


def weights_of(contentions: Sequence[Contention], versions: Mapping[Combination, Version]) -> Iterator[Weight]:
    """Each is measured against every possible version that differs in it alone. `versions` has the smallest first."""
    balances = {chosen: cents(str(version.money.balance)) for chosen, version in versions.items() if version.money}
    unlawful = {chosen: unlawful_in(versions[chosen]) for chosen in balances}
    for place, contention in enumerate(contentions):
        changes, made, cleared = dict[Combination, Cents](), Unlawful(), Unlawful()
        deadlines = set[str]()
        for chosen in [balance for balance in balances if place in balance]:
            others = tuple(other for other in chosen if other != place)
            if others in balances:
                changes[others] = balances[chosen] - balances[others]
                deadlines |= {*versions[chosen].late} ^ {*versions[others].late}
                made = {key: finding for key, finding in unlawful[chosen].items() if key not in unlawful[others]} | made
                cleared = {
                    key: finding for key, finding in unlawful[others].items() if key not in unlawful[chosen]
                } | cleared
        if not changes:  # it is possible only with others that are impossible without it, or not at all
            first = next((balance for balance in balances if place in balance), ())
            changes[tuple(other for other in first if other != place)] = balances[first] - balances[()]
        most = max(changes, key=lambda others: abs(changes[others]))
        contrary = max((change for change in changes.values() if change * changes[most] < 0), key=abs, default=0)
        yield Weight(
            name=contention.name,
            statement=contention.statement,
            matters=bool(changes[most] or made or cleared or deadlines),
            alone=decimal(changes[()]) if (place,) in balances else None,
            least=decimal(min(changes.values(), key=abs)),
            most=decimal(changes[most]),
            most_with=versions[most].assuming,
            contrary=decimal(contrary) if contrary else None,
            made_unlawful=(*made.values(),),
            made_lawful=(*cleared.values(),),
            deadlines=(*sorted(deadlines),),
        )
