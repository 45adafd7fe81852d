"""What a frozen value works out from its own fields, once, when it is first asked."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class derived(Generic[T]):
    """As `functools.cached_property`, without the lock that Python 3.11 takes on every first use."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, owner: Any, kind: type | None = None) -> T:
        value = vars(owner)[self._name] = self._compute(owner)
        return value
