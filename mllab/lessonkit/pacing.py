"""Which of an algorithm's steps are kept. It yields them all; early rounds stay fine, and later ones thin out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mllab.maths.history import Round, checkpoints, thinning


@dataclass(frozen=True)
class Keep:
    """The rounds in which a phase gets a step. `Keep()` is none."""

    first: int = 0
    of: int = 0  # how many rounds there are, or can be
    spread: int = 0  # about so many in all, close together at first, when most changes
    growth: float = 0.0  # or each this many times as late as the one before: for a run that may stop early
    last: int = 0
    counted: bool = False  # go by how often the phase has come, and not by its outermost round

    @cached_property
    def _later(self) -> set[int]:
        spread = checkpoints(self.of, self.spread) if self.spread else set()
        return spread | (thinning(max(self.first, 1), self.growth, self.of) if self.growth else set())

    def __contains__(self, number: int) -> bool:
        return number <= self.first or number in self._later or (self.last > 0 and number > self.of - self.last)


Pace = Mapping[str, Keep]  # by phase; one that is not named is always kept


class Stretch(NamedTuple):
    """Steps that are kept whatever the pace, by their places among all that the algorithm yields."""

    start: int
    stop: int
    stride: int = 1


EVERY_STEP = Stretch(0, 2**53)


class Pacer:
    def __init__(self, pace: Pace, opened: tuple[Stretch, ...]) -> None:
        self._pace, self._opened = pace, [range(*stretch) for stretch in opened]
        self._seen: Counter[str] = Counter()

    def usual(self, phase: str, round: Round) -> bool:
        """Whether the pace keeps this, the next step."""
        self._seen[phase] += 1
        keep = self._pace.get(phase)
        return keep is None or (self._seen[phase] if keep.counted or not round else round[0]) in keep

    def opened(self, place: int) -> bool:
        return bool(self._opened) and any(place in stretch for stretch in self._opened)

    def close(self) -> None:
        self._opened = []
