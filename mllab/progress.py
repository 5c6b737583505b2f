"""How far a long job has come, for whoever is listening."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[float], None]] = ContextVar("listener", default=lambda share: None)


def reached(share: float) -> None:
    listener.get()(share)
