"""Which contentions matter, and by how much."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from ms4_es.application.hearings.answers import Version, Weight
from ms4_es.application.hearings.contentions import Contention
from ms4_es.law.findings import Finding

Combination = tuple[int, ...]  # the places of the contentions that are assumed, in order
Unlawful = dict[tuple[str, int], Finding]  # by code and the act at fault


def unlawful_in(version: Version) -> Unlawful:
    return {(each.code, each.entries[0]): each for each in version.findings if each.level == "unlawful"}


def weights_of(contentions: Sequence[Contention], versions: Mapping[Combination, Version]) -> Iterator[Weight]:
    """Each is measured against every possible version that differs in it alone. `versions` has the smallest first."""
    balances = {chosen: each.money.balance for chosen, each in versions.items() if each.money}
    unlawful = {chosen: unlawful_in(versions[chosen]) for chosen in balances}
    for place, contention in enumerate(contentions):
        changes, made, cleared = dict[Combination, Decimal](), Unlawful(), Unlawful()
        for chosen in [each for each in balances if place in each]:
            others = tuple(each for each in chosen if each != place)
            if others in balances:
                changes[others] = balances[chosen] - balances[others]
                made = {key: each for key, each in unlawful[chosen].items() if key not in unlawful[others]} | made
                cleared = {key: each for key, each in unlawful[others].items() if key not in unlawful[chosen]} | cleared
        if not changes:  # it is possible only with others that are impossible without it
            first = next(each for each in balances if place in each)
            changes[tuple(each for each in first if each != place)] = balances[first] - balances[()]
        most = max(changes, key=lambda others: abs(changes[others]))
        yield Weight(
            name=contention.name,
            statement=contention.statement,
            matters=bool(changes[most] or made or cleared),
            alone=changes.get(()),
            least=min(changes.values(), key=abs),
            most=changes[most],
            most_with=versions[most].assuming,
            made_unlawful=(*made.values(),),
            made_lawful=(*cleared.values(),),
        )
