"""Which of a pruning's judgements get a step."""

from collections.abc import Iterable, Iterator
from typing import Generic

from mllab.lessonkit.lesson import S
from mllab.maths.history import checkpoints

FEW, SHOWN = 14, 30


class Abridged(Generic[S]):
    """Every judgement on a small tree; on a large one, a few that keep and a spread of those that cut."""

    def __init__(self, keep: str, *cut: str) -> None:
        self._keep, self._cut = keep, cut
        self._shown: list[S] = []

    def counted(self, states: Iterable[S]) -> Iterator[S | None]:
        """All the states. The choice depends on how many judgements there are, so they wait for the last."""
        waiting: list[S] = []
        for state in states:
            if state.phase in (self._keep, *self._cut):
                waiting.append(state)
                yield None
                continue
            if waiting:
                keeps = [s for s in waiting if s.phase == self._keep][: FEW if len(waiting) <= FEW else 3]
                cuts = [s for s in waiting if s.phase != self._keep]
                self._shown = keeps + [cuts[-n] for n in checkpoints(len(cuts), SHOWN)]
                yield from waiting
                waiting = []
            yield state

    def __contains__(self, state: S) -> bool:
        return any(state is shown for shown in self._shown)
