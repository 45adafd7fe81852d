"""Money is whole cents. It is stored as a decimal string with two places."""

from decimal import Decimal

Cents = int


def cents(stored: str) -> Cents:
    return int(stored.replace(".", ""))


def decimal(amount: Cents) -> Decimal:
    return Decimal(f"{amount}e-2")  # exact, whatever the caller's decimal context


def dollars(amount: Cents | Decimal) -> str:
    """For people: -$1,250.00."""
    value = amount if isinstance(amount, Decimal) else decimal(amount)
    return f"{'-' if value < 0 else ''}${value.copy_abs():,.2f}"
