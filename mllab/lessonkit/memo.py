from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, Generic, TypeVar

from mllab.lessonkit.decisions import Chance
from mllab.lessonkit.job import Job
from mllab.lessonkit.pacing import Pace, Pacer
from mllab.maths.history import Round
from mllab.maths.keys import substitute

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
                if index == len(items):
                    yield None
            yield items[index]

    def paced(
        self, job: Job, but: Collection[str], pace: Pace, states: Iterator[T], complete: Callable[[T], T] = lambda s: s
    ) -> Iterator[T | None]:
        """For states too large to keep them all. They depend on every parameter `but` some.

        Those that the pace shows are completed and kept. If the user has opened the others, the work is done anew.
        """
        if job.experiment.opened or job.experiment.changes:
            return states
        return self.replay(job, [name for name in job.values if name not in but], _thinned(states, pace, complete))

    def items(self, job: Job, names: Sequence[str], source: Iterable[T | None]) -> Generator[None, None, list[T]]:
        """All the items, once they are known."""
        items, rest = self._find(job, names, source)
        yield from rest
        return items

    def _find(self, job: Job, names: Sequence[str], source: Iterable[T | None]) -> tuple[list[T], Iterator[None]]:
        if substitute.get():  # a student's functions must do the work, and what they make must reach no other run
            items: list[T] = []
            return items, Memo[T]()._continue(items, iter(source))
        given = None if job.distances is None else job.distances.tobytes()
        key: object = (job.X.tobytes(), job.X.shape, given, job.experiment.seed, [job.values[name] for name in names])
        key = object() if job.experiment.changes else key  # such a source reads its own job's values as it goes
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


def _thinned(states: Iterable[Any], pace: Pace, complete: Callable[[Any], Any]) -> Iterator[Any]:
    """A state that the pace skips is never looked at, so one that shares the last kept one's arrays holds its place."""
    pacer, kept = Pacer(pace, ()), None
    stand_ins: dict[tuple[str, Round], Any] = {}
    for state in states:
        if kept is None or pacer.usual(state.phase, state.round):
            yield (kept := complete(state))
            continue
        if (key := (state.phase, state.round[:1])) not in stand_ins:
            stand_ins[key] = replace(kept, phase=key[0], round=key[1])
        yield stand_ins[key]
