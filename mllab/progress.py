"""How far a long job has come, for whoever is listening."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Span = tuple[float, float]  # of a whole job, which runs from 0 to 1
Listener = Callable[[float], None]

listener: ContextVar[Listener] = ContextVar("listener", default=lambda share: None)


def reached(share: float) -> None:
    listener.get()(share)


def followed(items: Iterable[T], share: Callable[[Any], float | None]) -> Iterator[T]:
    """The same items. Each but None tells how far they have come."""
    for item in items:
        if item is not None and (done := share(item)) is not None:
            reached(done)
        yield item


def counted(items: Iterable[T], total: int, span: Span = (0, 1)) -> Iterator[T]:
    """The same items, of which there are about so many, all alike in cost."""
    start, end = span
    for number, item in enumerate(items, 1):
        yield item
        reached(start + (end - start) * min(number / total, 1))


def heard(hear: Listener, work: Iterator[T]) -> Generator[T, None, Any]:
    """The same work, which reports to this listener alone. That is never set across a yield, where it would leak."""
    while True:
        token = listener.set(hear)
        try:
            item = next(work)
        except StopIteration as stop:
            return stop.value
        finally:
            listener.reset(token)
        yield item


def part(start: float, end: float, work: Iterator[T]) -> Generator[T, None, Any]:
    """Work that counts its own progress from 0 to 1, and is this span of the whole. It returns what the work does."""
    outer = listener.get()
    result = yield from heard(lambda share: outer(start + (end - start) * share), work)
    reached(end)
    return result
