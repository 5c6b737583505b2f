"""A column of text, held as its distinct cells and a number for each row."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints


def numbering() -> defaultdict[str, int]:
    """Gives each new key the next number."""
    return defaultdict(count().__next__)


@dataclass(frozen=True, eq=False)
class Coded(Sequence[str]):
    distinct: list[str]  # in the order in which they first appear
    codes: Ints

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Coded":
        if isinstance(cells, Coded):
            return cells
        numbers = numbering()
        codes = np.fromiter(map(numbers.__getitem__, cells), int, len(cells))
        return cls(list(numbers), codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, at: Any) -> Any:
        return (
            [self.distinct[code] for code in self.codes[at]] if isinstance(at, slice) else self.distinct[self.codes[at]]
        )

    def __iter__(self) -> Iterator[str]:
        return map(self.distinct.__getitem__, self.codes)

    def counts(self) -> Counter[str]:
        return Counter(dict(zip(self.distinct, np.bincount(self.codes).tolist(), strict=True)))

    def spread(self, meanings: Mapping[str, float]) -> Floats:
        """Each row's meaning; NaN where its cell has none."""
        return np.array([meanings.get(cell, np.nan) for cell in self.distinct], float)[self.codes]
