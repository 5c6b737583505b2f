"""Tools for algorithms that report their states without copying their whole past each time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")
Round = tuple[int, ...]  # where a step stands, outermost loop first, from 1: (2, 5) is batch 5 of epoch 2


@dataclass(frozen=True, eq=False)
class Log(Sequence[T], Generic[T]):
    """The first `length` items of a list that is only ever appended to."""

    items: list[T]
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        at = range(self.length)[index]
        return [self.items[i] for i in at] if isinstance(at, range) else self.items[at]

    def __iter__(self) -> Iterator[T]:
        return islice(self.items, self.length)


def so_far(items: list[T]) -> Log[T]:
    return Log(items, len(items))


def checkpoints(total: int, most: int) -> set[int]:
    """About `most` of the numbers 1…total: close together at first, when most changes."""
    spaced = np.ceil(total * np.linspace(0, 1, most + 1)[1:] ** 2).astype(int)
    return set(range(1, total + 1)) if total <= most else set(spaced.tolist())


def thinning(first: int, factor: float, total: int) -> set[int]:
    """The first few of 1…total, then each about `factor` times the one before: for runs that may stop early."""
    later = first * factor ** np.arange(np.log(max(total / first, 1)) / np.log(factor))
    return {*range(1, first + 1), *np.ceil(later).astype(int).tolist()}
