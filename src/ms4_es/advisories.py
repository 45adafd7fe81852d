"""What a user should hear at once, though nothing has failed: a write is waiting, say, or the clock looks wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Topic = Literal["waiting", "clock", "storage", "controls"]
Listener = Callable[[Topic, str], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def advise(topic: Topic, message: str) -> None:
    """With no listener, it is a warning of the logger `ms4_es`, which Python prints to standard error by default."""
    if listener := _listener.get():
        listener(topic, message)
        return
    import logging

    logging.getLogger("ms4_es").warning("%s", message)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
