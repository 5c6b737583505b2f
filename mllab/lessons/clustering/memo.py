from collections.abc import Generator, Iterable, Sequence
from typing import Generic, TypeVar

from mllab.engine.job import Job

T = TypeVar("T")


class Memo(Generic[T]):
    """Keeps the slow part of the last run, so that dragging a cut does not repeat it."""

    def __init__(self) -> None:
        self._key: object = None
        self._items: list[T] = []

    def items(self, job: Job, names: Sequence[str], source: Iterable[T | None]) -> Generator[None, None, list[T]]:
        """All that `source` yields. It depends on the points, and on the parameters named."""
        key = (job.X.tobytes(), job.X.shape, [job.values[name] for name in names])
        if key != self._key:
            found = []
            for item in source:
                if item is not None:
                    found.append(item)
                yield None
            self._key, self._items = key, found
        return self._items
