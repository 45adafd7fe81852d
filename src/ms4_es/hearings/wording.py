"""Rival versions in words, for the terminal and the page alike."""

from collections.abc import Iterable
from decimal import Decimal

from ms4_es.domain.money import dollars
from ms4_es.domain.wording import listed, plain, quoted
from ms4_es.hearings.answers import Weight
from ms4_es.law.findings import Finding


def describe_change(amount: Decimal | None) -> str:
    return "no change" if not amount else f"{'+' if amount > 0 else '-'}{dollars(amount.copy_abs())}"


def describe_worth(weight: Weight) -> str:
    """For instance: "$250.00 to $750.00 less"."""
    most = f"{dollars(weight.most.copy_abs())} {'more' if weight.most > 0 else 'less'}"
    if weight.contrary:
        return f"From {describe_change(weight.contrary)} to {describe_change(weight.most)}"
    if weight.least == weight.most:
        return most
    return f"{dollars(weight.least.copy_abs())} to {most}" if weight.least else f"Up to {most}"


def findings_named(findings: Iterable[Finding]) -> str:
    return "; ".join(dict.fromkeys(plain(finding.code) for finding in findings))


def describe_weight(weight: Weight) -> str:
    if weight.alone is None and not weight.most_with:
        return "It can't be true, alone or with any of the others."
    if not weight.matters:
        return "It changes no amount, and makes nothing unlawful or late, alone or with the others."
    if not weight.most:
        return "It changes no amount, alone or with any of the others."
    others = listed(map(quoted, weight.most_with))
    if weight.alone is None:
        return f"It can't be true alone. With {others}, it {_effect(weight.most)}."
    if weight.least == weight.most and not weight.contrary:
        return f"It {_effect(weight.most)}, whatever else is found."
    said = f"Alone, it {_effect(weight.alone)}."
    said += f" With {others}, it {_effect(weight.most)}." if weight.most_with else ""
    other = weight.contrary or weight.least
    return said + (f" With some of the others, it {_effect(other)}." if other != weight.alone else "")


def _effect(change: Decimal) -> str:
    amount = dollars(change.copy_abs())
    return "changes no amount" if not change else f"adds {amount}" if change > 0 else f"takes {amount} off"
