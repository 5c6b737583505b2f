from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import count
from typing import Generic, TypeVar

from mllab.lessonkit.decisions import Chance
from mllab.lessonkit.job import Job

T = TypeVar("T")


class Memo(Generic[T]):
    """Keeps the slow part of the last run, so that dragging a cut or drawing a digit does not repeat it.

    A source depends on the points, the seed and the parameters named. One that was left half done goes on.
    """

    def __init__(self) -> None:
        self._key: object = None
        self._items: list[T] = []
        self._chance = Chance()  # of the run that began the source
        self._source: Iterator[T | None] = iter(())

    def replay(self, job: Job, names: Sequence[str], source: Iterable[T | None]) -> Iterator[T | None]:
        """Each item, as soon as it is known."""
        items, rest = self._find(job, names, source)
        for index in count():
            while index == len(items):
                if next(rest, False) is False and index == len(items):
                    return
                yield None
            yield items[index]

    def items(self, job: Job, names: Sequence[str], source: Iterable[T | None]) -> Generator[None, None, list[T]]:
        """All the items, once they are known."""
        items, rest = self._find(job, names, source)
        yield from rest
        return items

    def _find(self, job: Job, names: Sequence[str], source: Iterable[T | None]) -> tuple[list[T], Iterator[None]]:
        key = (job.X.tobytes(), job.X.shape, job.experiment.seed, [job.values[name] for name in names])
        if key != self._key:
            self._key, self._items, self._source, self._chance = key, [], iter(source), job.chance
        job.chance.inherit(self._chance)
        return self._items, self._continue(self._items, self._source)

    def _continue(self, items: list[T], source: Iterator[T | None]) -> Iterator[None]:
        try:
            for item in source:
                if item is not None:
                    items.append(item)
                yield None
        except Exception:
            self._key = None  # or the next run would take the broken source for a finished one
            raise
