"""Rival versions in words, for the terminal and the page alike."""

from decimal import Decimal

from ms4_es.application.hearings.answers import Weight
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import listed, plain, quoted
from ms4_es.law.findings import Finding


def change_told(amount: Decimal | None) -> str:
    return "no change" if not amount else f"{'+' if amount > 0 else '-'}{dollars(int(abs(amount) * 100))}"


def finding_named(finding: Finding) -> str:
    return plain(finding.code)


def weight_told(weight: Weight) -> str:
    if not weight.matters:
        return "It changes nothing, alone or with any of the others."
    if not weight.most:
        return "It changes no amount, alone or with any of the others."
    others = listed(map(quoted, weight.most_with))
    if weight.alone is None:
        return f"It can't be true alone. With {others}, it {_effect(weight.most)}."
    if weight.least == weight.most:
        return f"It {_effect(weight.most)}, whatever else is found."
    said = f"Alone, it {_effect(weight.alone)}."
    said += f" With {others}, it {_effect(weight.most)}." if weight.most_with else ""
    return said + (f" With some of the others, it {_effect(weight.least)}." if weight.least != weight.alone else "")


def _effect(change: Decimal) -> str:
    amount = dollars(int(abs(change) * 100))
    return "changes no amount" if not change else f"adds {amount}" if change > 0 else f"takes {amount} off"
